"""Decides whether a refitted detector is better than the one in use."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bot.learning.figures import Figures
from bot.learning.fitting import Fitter, Lesson, Standing
from classifiers.calibration import Scores

FOLDS = 5
LEAST_Z = 1.645
"""Fixed mistakes must outnumber new ones by this many standard errors: one-sided, 95%."""
ALARM_GROWTH = 1.5
ALARM_SLACK = 1.0
"""Reference false alarms may grow by half, plus this many per 1,000, as taste may differ."""
MOST_LOST = 0.15


class Incumbent(NamedTuple):
    """The model in use."""

    change: Scores
    held_out: Scores
    """For each label: its move in the fold that left it out, or NaN if it never saw the label."""


@dataclass(frozen=True)
class Trial:
    """A candidate, and how it fared."""

    change: Scores
    held_out: Scores
    figures: Figures


def run_trial(fitter: Fitter, lesson: Lesson, incumbent: Incumbent) -> Trial:
    """Cross-validate a candidate against the incumbent, both at the same reference recall."""
    held_out = np.empty(len(lesson.signs))
    folds = np.arange(len(held_out)) % FOLDS
    for fold in range(FOLDS):
        held_out[folds == fold] = lesson.vectors[folds == fold] @ fitter.fit(lesson[folds != fold])
    change = fitter.fit(lesson)

    # Judged on labels that it has learned by heart, the incumbent could never be beaten.
    levelled = fitter.levelled(incumbent.change)
    recalled = incumbent.held_out + levelled[-1] - incumbent.change[-1]
    moves = np.where(np.isnan(recalled), lesson.vectors @ levelled, recalled)
    was_wrong, is_wrong = (lesson.signs * (lesson.margins + by) <= 0 for by in (moves, held_out))
    fixed, broken = (
        lesson.weights @ (was_wrong & ~is_wrong),
        lesson.weights @ (is_wrong & ~was_wrong),
    )

    before, after = fitter.standing(levelled), fitter.standing(change)
    figures = Figures(
        labels=len(held_out),
        mistakes=(lesson.weights @ was_wrong, lesson.weights @ is_wrong),
        recall=(before.recall, after.recall),
        false_alarms=(before.false_alarms, after.false_alarms),
        lost=after.lost,
        objection=_objection(fixed, broken, fitter.standing(np.zeros_like(change)), after),
    )
    return Trial(change, held_out, figures)


def _objection(fixed: float, broken: float, start: Standing, candidate: Standing) -> str | None:
    """Say why not to promote. Limits follow the model before any fit, so slips never add up."""
    if fixed <= broken:
        return "it makes no fewer mistakes"
    if fixed - broken < LEAST_Z * math.sqrt(fixed + broken):
        return "its gain could be chance"
    if candidate.false_alarms > ALARM_GROWTH * start.false_alarms + ALARM_SLACK:
        return "it fires too often on ordinary chat"
    if candidate.lost > MOST_LOST:
        return "it loses too many of the reference set's hits"
    return None
