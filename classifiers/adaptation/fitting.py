"""Refits one detector on labelled vectors, anchored to the reference set."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq, minimize

from classifiers.adaptation.reference import CHAT, Reference, column
from classifiers.calibration import Scores, sigmoid
from classifiers.verdict import Detector

MARGIN = 3.0
"""How far, in log-odds, a label asks to be on its side of the threshold."""
BEND = 2.0
"""Past this shortfall the loss grows only linearly, which bounds the pull of a wrong label."""
RIDGE = 1.0
DRIFT = 0.5
"""An anchor may use up this share of what it has to spare beyond the margin, at no cost."""
SHRINKAGE = 4.0
"""Whitening lets the fit use the encoder's faint directions, such as topic. This limits it."""
FEATURE_SCALE = 0.3
POSITIVES_WEIGHT = 100.0
CHAT_WEIGHT = 2000.0
"""Each kind of anchor weighs as much as this many labels."""
MOST_LABELS = 300
"""However many labels there are, together they weigh no more than this."""
ITERATIONS = 80
SOFTNESS = 0.4
"""Recall counts a row this near the threshold in part, so that no single row sets the shift."""
LARGEST_SHIFT = 1000.0


@dataclass(frozen=True)
class LabelledVectors:
    """Labelled messages, as the fit sees them."""

    vectors: Scores
    margins: Scores
    """Log-odds above the threshold, before this fit."""
    signs: Scores
    """1 where the detector should fire, and -1 where it should not."""
    weights: Scores

    def __getitem__(self, rows: np.ndarray) -> "LabelledVectors":
        return LabelledVectors(
            self.vectors[rows], self.margins[rows], self.signs[rows], self.weights[rows]
        )


@dataclass(frozen=True)
class ReferenceResult:
    """How a model does on the reference set's dev rows."""

    recall: float
    false_alarms: float
    """Per 1,000 ordinary messages."""
    lost: float
    """The share of the positives that it misses although the model before any fit caught them."""


class Fitter:
    """Fits a change to a detector's weights, as a linear SVM that starts from the present ones."""

    def __init__(
        self, reference: Reference, detector: Detector, threshold: float, beneath: Scores
    ) -> None:
        """`threshold` is in log-odds, and `beneath` is what the operator has learned already."""
        self._reference, self._detector = reference, detector
        margins = reference.log_odds[:, column(detector)] + reference.vectors @ beneath - threshold
        signs = np.where(reference.kinds == CHAT, -1.0, 1.0)
        rows = LabelledVectors(reference.vectors, margins, signs, reference.stands_for)
        self._positives, self._chat, *anchors = (
            rows[reference.rows(detector, kind, anchors=anchors)]
            for anchors in (False, True)
            for kind in (detector, CHAT)
        )
        self._basis = self._whitening(np.vstack([part.vectors for part in anchors]))
        self._anchors = []
        for part, total in zip(anchors, (POSITIVES_WEIGHT, CHAT_WEIGHT), strict=True):
            needs = DRIFT * np.minimum(0, MARGIN - part.signs * part.margins)
            self._anchors.append(
                (self._signed(part), needs, part.weights * total / part.weights.sum())
            )

    def fit(self, labelled: LabelledVectors, firmness: float = 1) -> Scores:
        """Return the change in weights, shifted so that reference recall stays as it was."""
        growth = max(1.0, labelled.weights.sum() / MOST_LABELS)
        learned = (
            self._signed(labelled),
            MARGIN - labelled.signs * labelled.margins,
            labelled.weights / growth / firmness,
        )
        ridge = firmness * RIDGE / growth**0.5
        rows, needs, weights = map(np.concatenate, zip(learned, *self._anchors, strict=True))

        def loss(change: Scores) -> tuple[float, Scores]:
            shortfall = np.maximum(0, needs - rows @ change.astype(np.float32))
            slope = np.minimum(shortfall, BEND)
            value = weights @ (slope * (shortfall - slope / 2)) + ridge * change @ change / 2
            return value, ridge * change - (weights * slope).astype(np.float32) @ rows

        start, options = np.zeros(rows.shape[1]), {"maxiter": ITERATIONS}
        found = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
        return self.levelled(self._basis @ found)

    def levelled(self, change: Scores) -> Scores:
        """Shift a model to the reference recall that there was before, so silence gains nothing."""
        before = self._positives.margins
        after = before + self._positives.vectors @ change
        wanted = _recall(before)
        shifted = change.copy()
        shifted[-1] += brentq(
            lambda by: _recall(after + by) - wanted, -LARGEST_SHIFT, LARGEST_SHIFT
        )
        return shifted

    def measure(self, change: Scores) -> ReferenceResult:
        """Measure a model on rows that no fit sees."""
        positives, chat = self._positives, self._chat
        after = positives.margins + positives.vectors @ change
        alarms = chat.margins + chat.vectors @ change > 0
        return ReferenceResult(
            recall=_recall(after),
            false_alarms=float(1000 * np.average(alarms, weights=chat.weights)),
            lost=float(np.mean((positives.margins > 0) & (after <= 0))),
        )

    def _signed(self, labelled: LabelledVectors) -> np.ndarray:
        signed = (labelled.vectors * labelled.signs[:, None]).astype(np.float32)
        return np.asarray(signed @ self._basis)

    def _whitening(self, vectors: Scores) -> np.ndarray:
        """Return the matrix that centres vectors and evens out their directions."""
        width = self._reference.meaning_width
        variances, directions = np.linalg.eigh(np.cov(vectors[:, :width], rowvar=False))
        basis = np.eye(vectors.shape[1])
        basis[:width, :width] = directions / np.sqrt(variances + SHRINKAGE * variances.mean())
        features = np.arange(width, len(basis) - 1)
        largest = np.maximum(1, np.abs(vectors[:, features]).max(0))
        basis[features, features] = FEATURE_SCALE / largest * (self._detector is Detector.TWSS)
        basis[-1, :width] = -vectors[:, :width].mean(0) @ basis[:width, :width]
        return basis.astype(np.float32)


def _recall(margins: Scores) -> float:
    return float(sigmoid(margins / SOFTNESS).mean())
