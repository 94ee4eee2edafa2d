"""Finds the threshold at which a server approves of enough of what the bot does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from bot.learning.labels import Label
from bot.policy import ActionKind
from classifiers.verdict import Detector

DEFAULT_APPROVAL = 0.8
MIN_LABELS = 20
MAX_POLLS = 800
MIN_KEPT = 10
"""A threshold is only proposed if this many labels vouch for it."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a threshold would have done with the labelled actions that are a fair test of it."""

    threshold: float
    kept: int
    approval: float


def on_actions(labels: Sequence[Label], detector: Detector) -> list[Label]:
    """Keep the labels on what a detector did. Reported misses are all liked, and would flatter."""
    return [
        label
        for label in labels
        if label.poll.detector is label.poll.action.detector is detector
        and label.poll.action.kind in (ActionKind.REPLY, ActionKind.REACTION)
    ]


def outcomes(labels: Sequence[Label]) -> list[Outcome]:
    """Try every threshold that the votes can speak for, lowest first.

    Nobody voted below the threshold of the day, so an action made under a higher threshold
    than the one on trial is left out: counting it would make the lower one look too good.
    """
    changes = []
    for label in labels:
        action = label.poll.action
        changes += [(action.threshold, 1, label), (_rounded_up(action.score), -1, label)]
    kept, weight, approved, found = 0, 0.0, 0.0, {}
    for threshold, step, label in sorted(changes, key=lambda change: change[0]):
        kept += step
        weight += step * label.weight
        approved += step * label.weight * label.wanted
        found[threshold] = Outcome(threshold, kept, round(approved / weight, 9) if kept > 0 else 0)
    return [
        outcome for outcome in found.values() if outcome.kept >= MIN_KEPT and outcome.threshold < 1
    ]


def _rounded_up(score: float) -> float:
    """Round to three digits of the distance from certainty, so that an admin can type it."""
    scale = 10 ** min(12, 2 - math.floor(math.log10(max(1 - score, 1e-12))))
    return float(math.ceil(score * scale) / scale)
