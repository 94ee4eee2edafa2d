"""Refits one detector on labelled vectors, anchored to the reference set."""

from bisect import bisect
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from classifiers.adaptation.reference import CHAT, Reference, column
from classifiers.bert.batches import Floats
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
ITERATIONS = 40
TOLERANCE = 1e-4
"""The fit stops when a step would lower the loss by less than this share."""
ROWS_AT_ONCE = 1024
SOFTNESS = 0.4
"""Recall counts a row this near the threshold in part, so that no single row sets the shift."""
SHIFTS = range(-(10**9), 10**9)
SHIFT_UNIT = 1e-6


@dataclass(frozen=True)
class LabelledVectors:
    """Labelled messages, as the fit sees them."""

    vectors: Floats
    margins: Scores
    """Log-odds above the threshold, before this fit."""
    signs: Scores
    """1 where the detector should fire, and -1 where it should not."""
    weights: Scores

    def __getitem__(self, rows: np.ndarray) -> "LabelledVectors":
        return LabelledVectors(
            self.vectors[rows], self.margins[rows], self.signs[rows], self.weights[rows]
        )


class ReferenceResult(NamedTuple):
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
        vectors = reference.vectors.astype(np.float32, copy=False)
        margins = reference.log_odds[:, column(detector)] + moves(vectors, beneath) - threshold
        signs = np.where(reference.kinds == CHAT, -1.0, 1.0)
        rows = LabelledVectors(vectors, margins, signs, reference.stands_for)
        self._positives, self._chat = (
            rows[reference.rows(detector, kind, anchors=False)] for kind in (detector, CHAT)
        )
        weights = np.zeros(len(signs))
        for kind, total in ((detector, POSITIVES_WEIGHT), (CHAT, CHAT_WEIGHT)):
            picked = reference.rows(detector, kind, anchors=True)
            weights[picked] = total * rows.weights[picked] / rows.weights[picked].sum()
        self._anchors = LabelledVectors(vectors, margins, signs, weights)[weights > 0]
        self._basis = _whitening(self._anchors.vectors, reference.meaning_width, detector)

    def fit(self, labelled: LabelledVectors, firmness: float = 1) -> Scores:
        """Return the change in weights, shifted so that reference recall stays as it was."""
        growth = max(1.0, labelled.weights.sum() / MOST_LABELS)
        anchors = self._anchors
        rows = np.concatenate([labelled.vectors, anchors.vectors])
        signs = np.concatenate([labelled.signs, anchors.signs]).astype(np.float32)
        for part in _chunks(np.arange(len(rows))):
            rows[part] = signs[part, None] * rows[part] @ self._basis
        needs = (
            MARGIN - labelled.signs * labelled.margins,
            DRIFT * np.minimum(0, MARGIN - anchors.signs * anchors.margins),
        )
        weights = labelled.weights / growth / firmness, anchors.weights
        ridge = firmness * RIDGE / growth**0.5
        found = minimise_hinge(rows, np.concatenate(needs), np.concatenate(weights), ridge)
        return self.levelled(self._basis @ found)

    def levelled(self, change: Scores) -> Scores:
        """Shift a model to the reference recall that there was before, so silence gains nothing."""
        before = self._positives.margins
        after = before + moves(self._positives.vectors, change)
        at = bisect(SHIFTS, _recall(before), key=lambda by: _recall(after + by * SHIFT_UNIT))
        shifted = change.copy()
        shifted[-1] += SHIFTS[at - 1] * SHIFT_UNIT
        return shifted

    def measure(self, change: Scores) -> ReferenceResult:
        """Measure a model on rows that no fit sees."""
        positives, chat = self._positives, self._chat
        after = positives.margins + moves(positives.vectors, change)
        alarms = chat.margins + moves(chat.vectors, change) > 0
        return ReferenceResult(
            recall=_recall(after),
            false_alarms=float(1000 * np.average(alarms, weights=chat.weights)),
            lost=float(np.mean((positives.margins > 0) & (after <= 0))),
        )


def moves(vectors: Floats, change: Scores) -> Scores:
    """Return how far a change in weights moves each row, without a float64 copy of the rows."""
    return (vectors @ change.astype(np.float32)).astype(np.float64)


def minimise_hinge(rows: Floats, needs: Scores, weights: Scores, ridge: float) -> Scores:
    """Find the weights that best move each row by what it needs, by Newton's method.

    The loss is a Huber loss on each row's shortfall, plus a ridge. SciPy could minimise it, but
    would add 140 MB to the install.
    """

    def loss(at: Scores) -> float:
        shortfall = np.maximum(0, needs - moves(rows, at))
        slope = np.minimum(shortfall, BEND)
        return float(weights @ (slope * (shortfall - slope / 2)) + ridge * at @ at / 2)

    found = np.zeros(rows.shape[1])
    for _ in range(ITERATIONS):
        shortfall = np.maximum(0, needs - moves(rows, found))
        gradient = ridge * found - moves(rows.T, weights * np.minimum(shortfall, BEND))
        # Past the bend the loss has no curvature. That of its quadratic bound keeps steps short.
        scales = np.sqrt(weights * BEND / np.maximum(shortfall, BEND)).astype(np.float32)
        hessian = ridge * np.eye(len(found))
        for part in _chunks(np.flatnonzero(shortfall)):
            scaled = rows[part] * scales[part, None]
            hessian += scaled.T @ scaled
        step, before = np.linalg.solve(hessian, gradient), loss(found)
        if gradient @ step <= TOLERANCE * before:
            break
        found = min((found - step * 2.0**-halvings for halvings in range(-1, 8)), key=loss)
    return found


def _chunks(indices: np.ndarray) -> list[np.ndarray]:
    return np.array_split(indices, 1 + len(indices) // ROWS_AT_ONCE)


def _whitening(vectors: Floats, width: int, detector: Detector) -> Floats:
    """Return the matrix that centres vectors and evens out their first `width` directions."""
    meanings = vectors[:, :width]
    variances, directions = np.linalg.eigh(np.cov(meanings, rowvar=False, dtype=np.float32))
    basis = np.eye(vectors.shape[1], dtype=np.float32)
    basis[:width, :width] = directions / np.sqrt(variances + SHRINKAGE * variances.mean())
    features = np.arange(width, len(basis) - 1)
    largest = np.maximum(1, np.abs(vectors[:, features]).max(0))
    basis[features, features] = FEATURE_SCALE / largest * (detector is Detector.TWSS)
    basis[-1, :width] = -meanings.mean(0) @ basis[:width, :width]
    return basis


def _recall(margins: Scores) -> float:
    return float(sigmoid(margins / SOFTNESS).mean())
