"""From labelled text to a candidate for one detector, and its trial. All off the event loop."""

import asyncio
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from bot.learning.history import NAME
from bot.learning.labels import MIN_LABELS
from bot.learning.model import LearnedModel, current_versions
from classifiers.adaptation.figures import TrialFigures
from classifiers.adaptation.fitting import Fitter, LabelledVectors, moves
from classifiers.adaptation.promotion import Fit, run_trial
from classifiers.adaptation.reference import Reference
from classifiers.bert.batches import Floats
from classifiers.calibration import Scores, logit
from classifiers.core import Classifier
from classifiers.text import prepare
from classifiers.verdict import Detector

TEXTS_AT_ONCE = 16
CHARS_AT_ONCE = 4000
"""Few, because a running bot's messages wait for the same thread."""

# Always the same thread, because the C library keeps freed memory for each thread that used it.
_FITTING = ThreadPoolExecutor(1, thread_name_prefix="fitting")


class LabelledText(NamedTuple):
    """A server's label or an operator's example, as the fit needs it."""

    name: str
    """The same from one retraining to the next, unless the label changes."""
    text: str
    wanted: bool
    weight: float
    threshold: float


async def try_candidate(
    classifier: Classifier,
    thread: Executor | None,
    detector: Detector,
    items: Sequence[LabelledText],
    model: LearnedModel,
    beneath: Mapping[Detector, Scores],
    left_out: Counter[str],
) -> TrialFigures | None:
    """Fit a candidate, and put it in `model` if it wins. Return None if there was no trial.

    `thread` is the one that may use the classifier, and `beneath` is the operator's weights.
    """
    name = NAME[detector]
    if detector not in classifier.teachable:
        left_out[f"for {name}, as the configured {detector}.model cannot learn"] += len(items)
        return None
    distinct = await asyncio.to_thread(_distinct, items)
    left_out["that repeat a later text"] += len(items) - len(distinct)
    usable, vectors, scores = await _examine(classifier, thread, detector, distinct)
    skipped = len(distinct) - len(usable)
    left_out["that have no words, or that the bot would never joke about"] += skipped
    if len(usable) < MIN_LABELS:
        left_out[f"for {name}, as learning takes at least {MIN_LABELS}"] += len(usable)
        return None

    nothing = np.zeros(vectors.shape[1])
    below = beneath.get(detector, nothing)
    threshold = float(np.median(logit([item.threshold for item in usable])))
    labelled = LabelledVectors(
        vectors,
        logit(scores) + moves(vectors, below) - threshold,
        np.array([1.0 if item.wanted else -1.0 for item in usable]),
        np.array([item.weight for item in usable]),
    )
    weights = model.usable(current_versions(classifier))
    seen = model.held_out.get(detector, {}) if detector in weights else {}
    in_use = Fit(
        weights.get(detector, nothing), np.array([seen.get(item.name, np.nan) for item in usable])
    )
    is_refit = detector in model.weights and detector not in weights

    def compete() -> tuple[Fit, TrialFigures]:
        # BLAS threads spin while they wait, which on a busy machine costs many times the work.
        with threadpool_limits(1, "blas"):
            # The reference set is read each time, so that it takes no memory in between.
            fitter = Fitter(Reference.load(classifier.folder), detector, threshold, below)
            return run_trial(fitter, labelled, in_use, is_refit=is_refit)

    fit, figures = await asyncio.get_running_loop().run_in_executor(_FITTING, compete)
    if not figures.objection:
        names = (item.name for item in usable)
        model.weights[detector] = fit.change
        model.versions[detector] = classifier.version_of(detector)
        model.held_out[detector] = dict(zip(names, fit.held_out.round(3).tolist(), strict=True))
        model.fitted_in.pop(detector, None)
    return figures


async def _examine(
    classifier: Classifier,
    thread: Executor | None,
    detector: Detector,
    items: Sequence[LabelledText],
) -> tuple[list[LabelledText], Floats, list[float]]:
    """Return the items that the guard allows, with their vectors and their bundled scores."""
    batches: list[list[LabelledText]] = []
    chars = CHARS_AT_ONCE
    for item in items:
        if chars >= CHARS_AT_ONCE or len(batches[-1]) == TEXTS_AT_ONCE:
            batches.append([])
            chars = 0
        batches[-1].append(item)
        chars += len(item.text)
    usable, scores, packed = [], [], bytearray()
    for batch in batches:
        examined = await asyncio.get_running_loop().run_in_executor(
            thread, classifier.examine, [item.text for item in batch]
        )
        for item, verdict, vector in zip(batch, *examined, strict=True):
            if score := verdict.allowed_score(detector):
                usable.append(item)
                packed += vector.astype(np.float32).tobytes()
                scores.append(score)
    vectors = np.frombuffer(packed, np.float32)
    return usable, vectors.reshape(len(usable), -1) if usable else vectors, scores


def _distinct(items: Sequence[LabelledText]) -> list[LabelledText]:
    """Keep the last of each text, so that none is in two folds, in a fixed shuffled order."""
    latest = {prepare(item.text): item for item in items}
    return [latest[text] for text in sorted(latest, key=lambda text: zlib.crc32(text.encode()))]
