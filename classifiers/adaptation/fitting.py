"""Refits one detector on labelled vectors, anchored to the reference set."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from classifiers.adaptation.reference import CHAT, Mask, Reference, column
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
ROWS_AT_ONCE = 256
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

    def __getitem__(self, rows: Mask) -> "LabelledVectors":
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
        self._steps = reference.steps

        def read(picked: Mask) -> LabelledVectors:
            vectors: np.ndarray = reference.vectors[picked]
            scores = reference.log_odds[picked, column(detector)] + self._moves(vectors, beneath)
            signs = np.where(reference.kinds[picked] == CHAT, -1.0, 1.0)
            return LabelledVectors(vectors, scores - threshold, signs, reference.stands_for[picked])

        self._positives, self._chat = (
            read(reference.rows(detector, kind, anchors=False)) for kind in (detector, CHAT)
        )
        anchors = read(
            reference.rows(detector, detector, anchors=True)
            | reference.rows(detector, CHAT, anchors=True)
        )
        steps = np.asarray(self._steps, np.float32)
        self._anchors = replace(anchors, vectors=anchors.vectors * steps)
        for sign, total in ((1, POSITIVES_WEIGHT), (-1, CHAT_WEIGHT)):
            side = self._anchors.signs == sign
            self._anchors.weights[side] *= total / self._anchors.weights[side].sum()
        self._basis = _whitening(self._anchors.vectors, reference.meaning_width, detector)
        self._whiten(self._anchors)

    def fit(self, labelled: LabelledVectors, used: Mask, firmness: float = 1) -> Scores:
        """Return the change in weights that the `used` labels ask for, at unchanged recall."""
        own, anchors = labelled[used], self._anchors
        growth = max(1.0, own.weights.sum() / MOST_LABELS)
        self._whiten(own)
        needs = (
            MARGIN - own.signs * own.margins,
            DRIFT * np.minimum(0, MARGIN - anchors.signs * anchors.margins),
        )
        found = minimise_hinge(
            [own.vectors, anchors.vectors],
            needs,
            [own.weights / growth / firmness, anchors.weights],
            ridge=firmness * RIDGE / growth**0.5,
        )
        return self.levelled(moves(self._basis, found))

    def levelled(self, change: Scores) -> Scores:
        """Shift a model to the reference recall that there was before, so silence gains nothing."""
        before = self._positives.margins
        after = before + self._moves(self._positives.vectors, change)
        at = bisect(SHIFTS, _recall(before), key=lambda by: _recall(after + by * SHIFT_UNIT))
        shifted = change.copy()
        shifted[-1] += SHIFTS[at - 1] * SHIFT_UNIT
        return shifted

    def measure(self, change: Scores) -> ReferenceResult:
        """Measure a model on rows that no fit sees."""
        positives, chat = self._positives, self._chat
        after = positives.margins + self._moves(positives.vectors, change)
        alarms = chat.margins + self._moves(chat.vectors, change) > 0
        return ReferenceResult(
            recall=_recall(after),
            false_alarms=float(1000 * np.average(alarms, weights=chat.weights)),
            lost=float(np.mean((positives.margins > 0) & (after <= 0))),
        )

    def _moves(self, stored: Floats, change: Scores) -> Scores:
        """Like `moves`, for rows as the reference set stores them. `einsum` makes no wider copy."""
        found: Scores = np.einsum("ij,j->i", stored, self._steps * change)
        return found

    def _whiten(self, rows: LabelledVectors) -> None:
        """Overwrite the vectors with what the loss reads: whitened, and times their signs."""
        for part in _chunks(np.arange(len(rows.signs))):
            rows.vectors[part] = rows.vectors[part] @ self._basis * rows.signs[part, None]


def moves(vectors: Floats, change: Scores) -> Scores:
    """Return how far a change in weights moves each row, without a float64 copy of the rows."""
    return (vectors @ change.astype(np.float32)).astype(np.float64)


def minimise_hinge(
    blocks: Sequence[Floats], needs: Sequence[Scores], weights: Sequence[Scores], ridge: float
) -> Scores:
    """Find the weights that best move each block's rows by what they need, by Newton's method.

    The loss is a Huber loss on each row's shortfall, plus a ridge. SciPy could minimise it, but
    would add 140 MB to the install. The blocks are never joined, to spare a running bot's memory.
    """

    def shortfalls(at: Scores) -> Iterator[tuple[Floats, Scores, Scores]]:
        for rows, need, weight in zip(blocks, needs, weights, strict=True):
            yield rows, np.maximum(0, need - moves(rows, at)), weight

    def loss(at: Scores) -> float:
        total = ridge * at @ at / 2
        for _, shortfall, weight in shortfalls(at):
            slope = np.minimum(shortfall, BEND)
            total += weight @ (slope * (shortfall - slope / 2))
        return float(total)

    found = np.zeros(blocks[0].shape[1])
    for _ in range(ITERATIONS):
        gradient, hessian = ridge * found, np.diag(np.full(len(found), ridge, np.float32))
        for rows, shortfall, weight in shortfalls(found):
            gradient -= moves(rows.T, weight * np.minimum(shortfall, BEND))
            # Past the bend the loss is straight. Its quadratic bound's curvature keeps steps short.
            scales = np.sqrt(weight * BEND / np.maximum(shortfall, BEND)).astype(np.float32)
            for part in _chunks(np.flatnonzero(shortfall)):
                scaled = rows[part] * scales[part, None]
                hessian += scaled.T @ scaled
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step <= TOLERANCE * loss(found):
            break
        found = min((found - step * 2.0**-halvings for halvings in range(-1, 8)), key=loss)
    return found


def _chunks(indices: np.ndarray) -> list[np.ndarray]:
    return np.array_split(indices, 1 + len(indices) // ROWS_AT_ONCE)


def _whitening(vectors: Floats, width: int, detector: Detector) -> Floats:
    """Return the matrix that centres vectors and evens out their first `width` directions."""
    meanings = vectors[:, :width]
    mean = meanings.mean(0)
    covariance = meanings.T @ meanings / len(meanings) - np.outer(mean, mean)
    variances, directions = np.linalg.eigh(covariance)
    basis = np.eye(vectors.shape[1], dtype=np.float32)
    basis[:width, :width] = directions / np.sqrt(variances + SHRINKAGE * variances.mean())
    features = np.arange(width, len(basis) - 1)
    largest = np.maximum(1, np.abs(vectors[:, width:-1]).max(0))
    basis[features, features] = FEATURE_SCALE / largest * (detector is Detector.TWSS)
    basis[-1, :width] = -mean @ basis[:width, :width]
    return basis


def _recall(margins: Scores) -> float:
    return float(sigmoid(margins / SOFTNESS).mean())
