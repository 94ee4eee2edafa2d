"""Decides whether a refitted detector is better than the one in use."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from classifiers.adaptation.figures import TrialFigures
from classifiers.adaptation.fitting import Fitter, LabelledVectors, ReferenceResult
from classifiers.calibration import Scores

FOLDS = 5
LEAST_Z = 1.645
"""Fixed mistakes must outnumber new ones by this many standard errors: one-sided, 95%."""
ALARM_GROWTH = 1.5
ALARM_SLACK = 1.0
"""Reference false alarms may grow by half, plus this many per 1,000, as tastes may differ."""
MOST_LOST = 0.1
FIRMNESS = (1, 3, 9)
"""A candidate that strays too far on the reference set is fitted again, more firmly."""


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
    figures: TrialFigures


def run_trial(fitter: Fitter, labelled: LabelledVectors, incumbent: Incumbent) -> Trial:
    """Cross-validate a candidate against the incumbent, both at the same reference recall."""
    start = fitter.measure(np.zeros_like(incumbent.change))
    for firmness in FIRMNESS:
        change = fitter.fit(labelled, firmness)
        if not (strays := _straying(start, after := fitter.measure(change))):
            break
    held_out = np.empty(len(labelled.signs))
    folds = np.arange(len(held_out)) % FOLDS
    for fold in range(FOLDS):
        without = fitter.fit(labelled[folds != fold], firmness)
        held_out[folds == fold] = labelled.vectors[folds == fold] @ without

    # Judged on labels that it has learned by heart, the incumbent could never be beaten.
    levelled = fitter.levelled(incumbent.change)
    recalled = incumbent.held_out + levelled[-1] - incumbent.change[-1]
    moves = np.where(np.isnan(recalled), labelled.vectors @ levelled, recalled)
    was_wrong, is_wrong = (
        labelled.signs * (labelled.margins + by) <= 0 for by in (moves, held_out)
    )
    fixed = float(labelled.weights @ (was_wrong & ~is_wrong))
    broken = float(labelled.weights @ (is_wrong & ~was_wrong))

    before = fitter.measure(levelled)
    figures = TrialFigures(
        labels=len(held_out),
        mistakes=(labelled.weights @ was_wrong, labelled.weights @ is_wrong),
        recall=(before.recall, after.recall),
        false_alarms=(before.false_alarms, after.false_alarms),
        lost=after.lost,
        objection=strays or _doubt(fixed, broken),
    )
    return Trial(change, held_out, figures)


def _straying(start: ReferenceResult, candidate: ReferenceResult) -> str | None:
    """Hold a candidate to the model before any fit, so that small slips never add up."""
    if candidate.false_alarms > ALARM_GROWTH * start.false_alarms + ALARM_SLACK:
        return "it fires too often on ordinary chat"
    if candidate.lost > MOST_LOST:
        return "it loses too many of the reference set's hits"
    return None


def _doubt(fixed: float, broken: float) -> str | None:
    if fixed <= broken:
        return "it makes no fewer mistakes"
    if fixed - broken < LEAST_Z * math.sqrt(fixed + broken):
        return "its gain could be chance"
    return None
