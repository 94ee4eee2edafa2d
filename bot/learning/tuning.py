"""Finds the threshold at which a server approves of enough of what the bot does."""

import asyncio
import math
from collections.abc import Sequence
from typing import NamedTuple

from bot import policy
from bot.config import Config
from bot.learning.labels import MIN_LABELS, Label, labels_of
from bot.store import Store
from bot.store.records import ModelVersion
from classifiers.verdict import Detector

DEFAULT_APPROVAL = 0.8
MAX_MESSAGES = 800
"""Only the latest messages with votes are read."""
MIN_KEPT = 10
"""A threshold is only proposed if this many labelled actions would have passed it."""


class Outcome(NamedTuple):
    """The approval that a threshold would have had."""

    threshold: float
    approval: float


async def recent_labels(store: Store, server: str) -> list[Label]:
    """Return the labels of a server's latest messages with votes."""
    return await asyncio.to_thread(labels_of, await store.learning.votes(server, MAX_MESSAGES))


def on_actions(
    labels: Sequence[Label], detector: Detector, scored_by: ModelVersion | None = None
) -> list[Label]:
    """Keep the labels on what a detector did, with any models or only with `scored_by`.

    Reported misses are left out: they are all liked, and would inflate the approval.
    """
    return [
        label
        for label in labels
        if label.detector is label.action.detector is detector
        and label.action.kind in policy.SHOWN
        and scored_by in (None, label.action.scored_by)
    ]


def approval_at(labels: Sequence[Label], threshold: float, least: int = MIN_KEPT) -> float | None:
    """Return the liked share of the actions that pass a threshold; None if under `least` do.

    Nobody voted below the threshold of the day, so an action made under a higher threshold
    than this one is left out: counting it would make the lower one look too good.
    """
    kept = [each for each in labels if each.action.threshold <= threshold < each.action.score]
    if len(kept) < least:
        return None
    liked = sum(each.weight for each in kept if each.wanted)
    return round(liked / sum(each.weight for each in kept), 9)


def outcomes(labels: Sequence[Label]) -> list[Outcome]:
    """Try every threshold that there are enough votes to judge, lowest first."""
    if len(labels) < MIN_LABELS:
        return []
    # Approval only rises where a disliked action drops out, or where a threshold was in force.
    thresholds = {_rounded_up(label.action.score) for label in labels if not label.wanted}
    thresholds |= {label.action.threshold for label in labels}
    approvals = ((each, approval_at(labels, each)) for each in sorted(thresholds))
    return [Outcome(each, approval) for each, approval in approvals if approval is not None]


def lowest_reaching(tried: Sequence[Outcome], target: float) -> Outcome | None:
    """Pick the first outcome that reaches an approval."""
    return next((each for each in tried if each.approval >= target), None)


def loses_most_liked(labels: Sequence[Label], current: float, higher: float) -> bool:
    """Say whether raising a threshold would drop over half of the liked actions."""
    liked = [each.action.score for each in labels if each.wanted and each.action.score > current]
    return sum(score <= higher for score in liked) > len(liked) / 2


def can_learn(config: Config, server: str, detector: Detector) -> bool:
    """Say whether `learning on` is allowed on a server, and could change a detector."""
    is_fixed = config.twss.model == "paper" if detector is Detector.TWSS else config.sarcasm.model
    return policy.text_permitted(config, server) and not is_fixed


def _rounded_up(score: float) -> float:
    """Round to three digits of the distance from certainty, so that an admin can type it."""
    scale = 10 ** min(12, 2 - math.floor(math.log10(max(1 - score, 1e-12))))
    return float(math.ceil(score * scale) / scale)
