"""Quality measures. Each takes the scores of the positives, then those of the negatives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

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
    # scikit-learn's weighted curve is the same, but 25 times slower, and a run draws 50,000.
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
    labels = np.repeat([True, False], [len(positives), len(negatives)])
    return float(roc_auc_score(labels, np.concatenate([positives, negatives])))


def accuracy(positives: Scores, negatives: Scores, threshold: float = 0.5) -> float:
    """Return the share of all rows on the right side of the threshold."""
    classes = _per_class(positives, negatives, threshold)
    return float(np.average(classes.recall, weights=classes.rows))


def precision(positives: Scores, negatives: Scores, threshold: float = 0.5) -> float:
    """Return the share of the rows above the threshold that are positive; 0 if there are none."""
    return float(_per_class(positives, negatives, threshold).precision[1])


def recall(positives: Scores, negatives: Scores, threshold: float = 0.5) -> float:
    """Return the share of the positives above the threshold."""
    return float(_per_class(positives, negatives, threshold).recall[1])


def f1(positives: Scores, negatives: Scores, threshold: float = 0.5) -> float:
    """Return the positive class's F1."""
    return float(_per_class(positives, negatives, threshold).f1[1])


def macro_f1(positives: Scores, negatives: Scores, threshold: float = 0.5) -> float:
    """Return the mean of both classes' F1."""
    return float(_per_class(positives, negatives, threshold).f1.mean())


def by_label(scores: ArrayLike, labels: ArrayLike) -> tuple[Scores, Scores]:
    """Split scores into those of the positives and those of the negatives."""
    values, positive = np.asarray(scores, dtype=np.float64), np.asarray(labels, dtype=bool)
    return values[positive], values[~positive]


class _PerClass(NamedTuple):
    """Each measure for the negative class, then for the positive class."""

    precision: Scores
    recall: Scores
    f1: Scores
    rows: Scores


def _per_class(positives: Scores, negatives: Scores, threshold: float) -> _PerClass:
    found, mistaken = (int(np.sum(scores > threshold)) for scores in (positives, negatives))
    return _from_counts(found, len(positives) - found, mistaken, len(negatives) - mistaken)


# With one seed, every measure in a table's row draws the same resamples, so they share this work.
@lru_cache(maxsize=2 * BOOTSTRAP_ROUNDS)
def _from_counts(*counts: int) -> _PerClass:
    truth, answers = [1, 1, 0, 0], [1, 0, 1, 0]
    return _PerClass(
        *precision_recall_fscore_support(truth, answers, sample_weight=counts, zero_division=0)
    )


def _share_reaching(scores: Scores, thresholds: Scores) -> Scores:
    return 1 - np.searchsorted(np.sort(scores), thresholds) / len(scores)
