"""Decides whether a refitted detector is better than the one in use."""

import math
from typing import NamedTuple

import numpy as np

from classifiers.adaptation.figures import TrialFigures
from classifiers.adaptation.fitting import Fitter, LabelledVectors, ReferenceResult, moves
from classifiers.calibration import Scores

FOLDS = 5
LEAST_Z = 1.645
"""Fixed mistakes must outnumber new ones by this many standard errors: one-sided, 95%."""
ALARM_GROWTH = 1.5
ALARM_SLACK = 1.0
"""Reference false alarms may grow by half, plus this many per 1,000, as tastes may differ."""
LEAST_FIXED_FOR_SLACK = 0.25
"""The slack is only for a candidate that fixes this share of the mistakes."""
MOST_LOST = 0.1
FIRMNESS = (1, 3, 9)
"""A candidate that fails on the reference set is fitted again with stronger regularisation."""


class Fit(NamedTuple):
    """A change to one detector's weights, with its cross-validated effect on each label."""

    change: Scores
    held_out: Scores
    """For each label: its move in the fold that left it out, or NaN if the fit never saw it."""


def run_trial(
    fitter: Fitter, labelled: LabelledVectors, in_use: Fit, *, is_refit: bool = False
) -> tuple[Fit, TrialFigures]:
    """Cross-validate a candidate against the model in use, both at the same reference recall.

    A refit restores what has already passed a trial, so any gain is enough for it.
    """
    start = fitter.measure(np.zeros_like(in_use.change))
    held_out = np.empty(len(labelled.signs))
    folds = np.arange(len(held_out)) % FOLDS
    for firmness in FIRMNESS:
        change = fitter.fit(labelled, np.ones(len(folds), bool), firmness)
        if not (objection := _reference_objection(start, after := fitter.measure(change))):
            break
    for fold in range(FOLDS):
        without = fitter.fit(labelled, folds != fold, firmness)
        held_out[folds == fold] = moves(labelled.vectors, without)[folds == fold]

    # The model in use is scored on held-out moves too, or its own training labels would flatter it.
    levelled = fitter.levelled(in_use.change)
    stored = in_use.held_out + levelled[-1] - in_use.change[-1]
    old_moves = np.where(np.isnan(stored), moves(labelled.vectors, levelled), stored)
    was_wrong, is_wrong = (
        labelled.signs * (labelled.margins + by) <= 0 for by in (old_moves, held_out)
    )
    fixed = float(labelled.weights @ (was_wrong & ~is_wrong))
    broken = float(labelled.weights @ (is_wrong & ~was_wrong))

    is_small_gain = fixed - broken < LEAST_FIXED_FOR_SLACK * (labelled.weights @ was_wrong)
    objection = objection or _gain_objection(fixed, broken, 0 if is_refit else LEAST_Z)
    before = fitter.measure(levelled)
    usual = max(before.false_alarms, ALARM_GROWTH * start.false_alarms)
    if is_small_gain and after.false_alarms > usual:
        objection = objection or "it acts more often on ordinary chat, for little gain"
    return Fit(change, held_out), TrialFigures(
        labels=len(held_out),
        mistakes=(labelled.weights @ was_wrong, labelled.weights @ is_wrong),
        recall=(before.recall, after.recall),
        false_alarms=(before.false_alarms, after.false_alarms),
        lost=after.lost,
        objection=objection,
    )


def _reference_objection(start: ReferenceResult, candidate: ReferenceResult) -> str | None:
    """Compare with the model before any fit, so that small losses never add up."""
    if candidate.false_alarms > ALARM_GROWTH * start.false_alarms + ALARM_SLACK:
        return "it acts too often on ordinary chat"
    if candidate.lost > MOST_LOST:
        return "it misses too much that the bot catches now"
    return None


def _gain_objection(fixed: float, broken: float, least_z: float) -> str | None:
    if fixed <= broken:
        return "it makes no fewer mistakes"
    if fixed - broken < least_z * math.sqrt(fixed + broken):
        return "its gain could be chance"
    return None
