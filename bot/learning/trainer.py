"""From labelled text to a candidate for each detector, and its trial."""

import asyncio
import zlib
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from bot.learning.model import LearnedModel
from bot.learning.tuning import MIN_LABELS
from classifiers.adaptation.adjustment import Adjustment
from classifiers.adaptation.fitting import Fitter, LabelledVectors
from classifiers.adaptation.promotion import Incumbent, Trial, run_trial
from classifiers.adaptation.reference import Reference
from classifiers.calibration import Scores, logit
from classifiers.core import Classifier
from classifiers.text import prepare
from classifiers.verdict import Detector

TEXTS_AT_ONCE = 64
"""Few, because a running bot's messages wait for the same thread."""


class LabelledText(NamedTuple):
    """One labelled text."""

    name: str
    """The same from one retraining to the next, unless the label changes."""
    text: str
    wanted: bool
    weight: float
    threshold: float


class AdjustmentTrainer:
    """Does the arithmetic of retraining, off the event loop."""

    def __init__(self, classifier: Classifier, thread: Executor | None = None) -> None:
        """`thread` is the one that may use the classifier, if others use it too."""
        self._classifier = classifier
        self._thread = thread
        self._reference: Reference | None = None

    async def train(
        self,
        detector: Detector,
        items: Sequence[LabelledText],
        incumbent: LearnedModel,
        beneath: Adjustment,
        left_out: Counter[str],
    ) -> tuple[Trial, dict[str, float]] | None:
        """Return a trial and its held-out moves by name, counting in `left_out` what it skips."""
        if detector not in self._classifier.teachable:
            left_out[f"for {detector}, as the configured {detector}.model cannot learn"] += len(
                items
            )
            return None
        distinct = await asyncio.to_thread(_distinct, items)
        left_out["that repeat a later text"] += len(items) - len(distinct)
        usable, vectors, scores = await self._examine(detector, distinct)
        left_out["that have no words, or that the guard vetoes"] += len(distinct) - len(usable)
        if len(usable) < MIN_LABELS:
            left_out[f"for {detector}, as learning takes at least {MIN_LABELS}"] += len(usable)
            return None

        def compete() -> Trial:
            self._reference = self._reference or Reference.load(self._classifier.folder)
            rows, nothing = np.array(vectors), np.zeros(len(vectors[0]))
            below = beneath.weights.get(detector, nothing)
            threshold = float(np.median(logit([item.threshold for item in usable])))
            lesson = LabelledVectors(
                rows,
                logit(scores) + rows @ below - threshold,
                np.array([1.0 if item.wanted else -1.0 for item in usable]),
                np.array([item.weight for item in usable]),
            )
            seen = incumbent.held_out.get(detector, {})
            rival = Incumbent(
                incumbent.adjustment.weights.get(detector, nothing),
                np.array([seen.get(item.name, np.nan) for item in usable]),
            )
            return run_trial(Fitter(self._reference, detector, threshold, below), lesson, rival)

        trial = await asyncio.to_thread(compete)
        moves = zip(usable, trial.held_out.round(3).tolist(), strict=True)
        return trial, {item.name: move for item, move in moves}

    async def _examine(
        self, detector: Detector, items: Sequence[LabelledText]
    ) -> tuple[list[LabelledText], list[Scores], list[float]]:
        usable, vectors, scores = [], [], []
        for start in range(0, len(items), TEXTS_AT_ONCE):
            batch = items[start : start + TEXTS_AT_ONCE]
            examined = await asyncio.get_running_loop().run_in_executor(
                self._thread, self._classifier.examine, [item.text for item in batch]
            )
            for item, verdict, vector in zip(batch, *examined, strict=True):
                if score := verdict.allowed_score(detector):
                    usable.append(item)
                    vectors.append(vector)
                    scores.append(score)
        return usable, vectors, scores


def _distinct(items: Sequence[LabelledText]) -> list[LabelledText]:
    """Keep the last of each text, so none is in two folds, and mix them the same way every time."""
    latest = {prepare(item.text): item for item in items}
    return [latest[text] for text in sorted(latest, key=lambda text: zlib.crc32(text.encode()))]
