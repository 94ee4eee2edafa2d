"""Whether a score of 0.99 means odds of 100 to 1, on judged real chat."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from classifiers.calibration import logit
from classifiers.core import WRONG_JOKE_COST
from classifiers.verdict import Detector
from training.card.evaluator import Evaluator
from training.judgements import is_right
from training.metrics import Estimate
from training.tables import Cell, Table

EDGES = np.log(WRONG_JOKE_COST) + np.array([-35, -4, -2.25, -0.75, 0.75, 25])
"""Of the bins, in log-odds. One is centred on the threshold."""


class Bin(NamedTuple):
    """Messages of similar score."""

    messages: int
    landing: int
    claimed: float
    seen: Estimate


def calibration_bins(evaluator: Evaluator) -> list[Bin]:
    """Compare odds on rooms/test, set-ups that land and all other messages weighted equally."""
    rooms = evaluator.rooms
    log_odds = logit(rooms.unguarded(Detector.TWSS))
    lands = np.array([bool(is_right(Detector.TWSS, row["text"])) for row in rooms.rows])
    places, bins = np.digitize(log_odds, EDGES), []
    for place in np.unique(places):
        inside = places == place
        landing, others = int((inside & lands).sum()), int((inside & ~lands).sum())
        if landing and others:
            seen = float((landing / lands.sum()) / (others / (~lands).sum()))
            margin = float(np.exp(1.96 * np.sqrt(1 / landing + 1 / others)))
            claimed = float(np.exp(log_odds[inside & ~lands]).mean())
            bins.append(
                Bin(
                    landing + others, landing, claimed, Estimate(seen, seen / margin, seen * margin)
                )
            )
    return bins


def calibration_table(bins: list[Bin]) -> Table:
    """List the bins."""
    rows: list[list[Cell]] = [list(each) for each in bins]
    columns = ["Messages", "Set-ups that land", "Odds claimed", "Odds seen"]
    return Table("card-calibration", "Calibration of the joke", columns, rows)


def draw_calibration(bins: list[Bin], path: Path) -> None:
    """Plot the odds that the score claims against those seen."""
    figure = Figure(figsize=(6, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.plot([1e-2, 1e4], [1e-2, 1e4], ":", color="grey", label="Perfect calibration")
    seen = [each.seen for each in bins]
    axes.errorbar(
        [each.claimed for each in bins],
        [each.value for each in seen],
        [[each.value - each.low for each in seen], [each.high - each.value for each in seen]],
        fmt="o-",
        color="#0072B2",
        label="Test data, 95% interval",
    )
    axes.axvline(WRONG_JOKE_COST, color="#D55E00", linewidth=1, label="100:1")
    axes.set(xscale="log", yscale="log", xlabel="Odds of a joke, by the score", ylabel="Odds seen")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110, metadata={"Software": None})
