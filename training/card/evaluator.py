"""Scores each test set once, for every table that needs it."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import binomtest

from classifiers.calibration import Scores
from classifiers.core import Classifier
from classifiers.verdict import Detector, Verdict
from training.conversations import classify_in_context
from training.data import DataFolder, Row
from training.encoder.examples import WRITTEN
from training.metrics import Estimate, Metric, bootstrap


@dataclass(frozen=True)
class ScoredSet:
    """Rows of a test set, and their verdicts."""

    rows: list[Row]
    verdicts: list[Verdict]

    def where(self, field: str, *values: object) -> Self:
        """Keep the rows whose field has one of the values."""
        kept = [at for at, row in enumerate(self.rows) if row.get(field) in values]
        return type(self)([self.rows[at] for at in kept], [self.verdicts[at] for at in kept])

    def values(self, field: str) -> list[str]:
        """List a field's distinct values."""
        return sorted({row[field] for row in self.rows if field in row})

    def scores(self, detector: Detector) -> Scores:
        """Return the scores, with zero for a veto: a vetoed joke counts as missed."""
        return np.array([verdict.allowed_score(detector) for verdict in self.verdicts])

    def unguarded(self, detector: Detector) -> Scores:
        """Return the scores, whatever the guard says."""
        return np.array([verdict.score(detector) for verdict in self.verdicts])


@dataclass(frozen=True)
class Evaluator:
    """The classifier under test, and the data that it is tested on."""

    data: DataFolder
    classifier: Classifier
    seed: int

    @cached_property
    def twss(self) -> ScoredSet:
        """The paper's four sources."""
        return self.shared("twss/test", "label")

    @cached_property
    def chat(self) -> ScoredSet:
        """Ordinary messages."""
        return self.shared("chat/test")

    @cached_property
    def rooms(self) -> ScoredSet:
        """Hobby and social chat, read as conversations."""
        return self.shared("rooms/test")

    def shared(self, name: str, *required: str) -> ScoredSet:
        """Score a set of the data folder. Only rooms and support are read as conversations."""
        rows = self.data.rows(name, *required)
        if not name.startswith(("rooms/", "support/")):
            return ScoredSet(rows, self.classifier.classify([row["text"] for row in rows]))
        return self._score(rows)

    def written(self, name: str) -> ScoredSet:
        """Score a model-written test set."""
        return self._score(written_rows(name))

    def texts(self, texts: Sequence[str]) -> ScoredSet:
        """Score any texts."""
        return self._score([{"text": text} for text in texts])

    def fires(self, scored: ScoredSet, detector: Detector) -> NDArray[np.bool_]:
        """Say of each row whether the detector acts at its default threshold."""
        return scored.scores(detector) > self.classifier.default_threshold(detector)

    def acts(self, scored: ScoredSet) -> NDArray[np.bool_]:
        """Say of each row whether either detector acts."""
        return self.fires(scored, Detector.TWSS) | self.fires(scored, Detector.SARCASM)

    def estimate(self, metric: Metric, positives: Scores, negatives: Scores) -> Estimate:
        """Measure, with a bootstrap interval."""
        return bootstrap(metric, positives, negatives, seed=self.seed)

    def _score(self, rows: list[Row]) -> ScoredSet:
        return ScoredSet(rows, classify_in_context(self.classifier, rows))


def written_rows(name: str) -> list[Row]:
    """Read a model-written test set."""
    with (WRITTEN / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def share(happened: ArrayLike, per: int = 1) -> Estimate | None:
    """Return how often something happened, with a Wilson interval, which holds at zero too."""
    events = np.asarray(happened, bool)
    if not events.size:
        return None
    test = binomtest(int(events.sum()), events.size)
    low, high = test.proportion_ci(method="wilson")
    return Estimate(per * float(test.statistic), per * float(low), per * float(high))
