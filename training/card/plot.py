"""The calibration plot: does a score of 0.99 mean odds of 100 to 1?"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from classifiers.calibration import logit
from classifiers.verdict import Detector
from training.card.scored import Scorer

EDGES = (-30, -3, -1, 1, 3, 4.6, 6.5, 30)
"""Of the bins, in log-odds."""


def draw_calibration(scorer: Scorer, path: Path) -> None:
    """Plot the odds that the score claims against those seen, jokes and chat weighted equally."""
    jokes, chat = (
        logit([verdict.twss for verdict in scored.verdicts if not verdict.veto])
        for scored in (scorer.twss.where("label", 1), scorer.chat)
    )
    in_jokes, in_chat = (np.histogram(scores, EDGES)[0] for scores in (jokes, chat))
    totals = np.histogram(
        np.concatenate([jokes, chat]), EDGES, weights=np.concatenate([jokes, chat])
    )
    seen = (in_jokes > 0) & (in_chat > 0)
    in_jokes, in_chat = in_jokes[seen], in_chat[seen]
    claimed = np.exp(totals[0][seen] / (in_jokes + in_chat))
    observed = (in_jokes / len(jokes)) / (in_chat / len(chat))
    margin = np.exp(1.96 * np.sqrt(1 / in_jokes + 1 / in_chat))

    figure = Figure(figsize=(6, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.plot([1e-3, 1e4], [1e-3, 1e4], ":", color="grey", label="Perfect calibration")
    errors = [observed - observed / margin, observed * margin - observed]
    axes.errorbar(
        claimed, observed, errors, fmt="o-", color="#0072B2", label="Test data, 95% interval"
    )
    threshold = np.exp(logit(scorer.classifier.default_threshold(Detector.TWSS)))
    axes.axvline(float(threshold), color="#D55E00", linewidth=1, label="Default threshold, 100:1")
    axes.set(xscale="log", yscale="log", xlabel="Odds of a joke, by the score", ylabel="Odds seen")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110, metadata={"Software": None})
