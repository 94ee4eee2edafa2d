"""Quality measures. Each takes the scores of the positives, then those of the negatives."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Scores = NDArray[np.float64]
Metric = Callable[[Scores, Scores], float]

# Kiddon and Brun test 262 jokes against 20,700 other sentences; 20 of their 28 surest are right.
PAPER_NEGATIVES_PER_JOKE = 20_700 / 262
PAPER_PRECISION = 20 / 28
PAPER_RECALL = 20 / 262
BOOTSTRAP_ROUNDS = 1000


@dataclass(frozen=True)
class Estimate:
    """A measured value and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f}–{self.high:.3f})"


def bootstrap(
    metric: Metric,
    positives: ArrayLike,
    negatives: ArrayLike,
    *,
    seed: int = 0,
    rounds: int = BOOTSTRAP_ROUNDS,
) -> Estimate:
    """Measure, with a percentile interval from resampling each class on its own."""
    rng = np.random.default_rng(seed)
    classes = [np.asarray(scores, dtype=np.float64) for scores in (positives, negatives)]
    draws = [metric(*(rng.choice(each, len(each)) for each in classes)) for _ in range(rounds)]
    low, high = np.percentile(draws, [2.5, 97.5])
    return Estimate(metric(*classes), float(low), float(high))


def precision_recall(jokes: Scores, others: Scores) -> tuple[Scores, Scores]:
    """Return both at each joke's score, surest first, with negatives at the paper's ratio."""
    thresholds = np.unique(jokes)[::-1]
    recall = _share_reaching(jokes, thresholds)
    wrong = _share_reaching(others, thresholds) * PAPER_NEGATIVES_PER_JOKE
    return recall / (recall + wrong), recall


def average_precision(jokes: Scores, others: Scores) -> float:
    """Return AP at the paper's ratio."""
    precision, recall = precision_recall(jokes, others)
    return float(precision @ np.diff(recall, prepend=0))


def recall_at_paper_precision(jokes: Scores, others: Scores) -> float:
    """Return the most recall to be had at 71.4% precision or better, at the paper's ratio."""
    precision, recall = precision_recall(jokes, others)
    return float(recall.max(where=precision >= PAPER_PRECISION, initial=0))


def recall_at_rate(jokes: Scores, chat: Scores, rate: float = 1 / 1000) -> float:
    """Return recall at the lowest threshold that at most this share of chat passes."""
    threshold = np.sort(chat)[-1 - int(rate * len(chat))]
    return float(np.mean(jokes > threshold))


def auc(positives: Scores, negatives: Scores) -> float:
    """Return the area under the ROC curve; ties count half."""
    beaten = 1 - _share_reaching(negatives, positives)
    beaten_or_tied = _share_reaching(-negatives, -positives)
    return float(np.mean(beaten + beaten_or_tied) / 2)


def accuracy(positives: Scores, negatives: Scores, threshold: float = 0.5) -> float:
    """Return the share of all rows on the right side of the threshold."""
    right = np.sum(positives > threshold) + np.sum(negatives <= threshold)
    return float(right / (len(positives) + len(negatives)))


def precision(positives: Scores, negatives: Scores, threshold: float = 0.5) -> float:
    """Return the share of the rows above the threshold that are positive; 0 if there are none."""
    found, mistaken = (int(np.sum(scores > threshold)) for scores in (positives, negatives))
    return found / max(1, found + mistaken)


def recall(positives: Scores, negatives: Scores, threshold: float = 0.5) -> float:
    """Return the share of the positives above the threshold."""
    return float(np.mean(positives > threshold))


def f1(positives: Scores, negatives: Scores, threshold: float = 0.5) -> float:
    """Return the positive class's F1."""
    return _f1(positives > threshold, negatives > threshold)


def macro_f1(positives: Scores, negatives: Scores, threshold: float = 0.5) -> float:
    """Return the mean of both classes' F1."""
    negative_f1 = _f1(negatives <= threshold, positives <= threshold)
    return (f1(positives, negatives, threshold) + negative_f1) / 2


def by_label(scores: ArrayLike, labels: ArrayLike) -> tuple[Scores, Scores]:
    """Split scores into those of the positives and those of the negatives."""
    values, positive = np.asarray(scores, dtype=np.float64), np.asarray(labels, dtype=bool)
    return values[positive], values[~positive]


def _f1(found: NDArray[np.bool_], mistaken: NDArray[np.bool_]) -> float:
    return float(2 * found.sum() / (found.sum() + len(found) + mistaken.sum()))


def _share_reaching(scores: Scores, thresholds: Scores) -> Scores:
    return 1 - np.searchsorted(np.sort(scores), thresholds) / len(scores)
