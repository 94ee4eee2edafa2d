"""The report's charts, as SVG."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from bot.commands import wording
from bot.learning.labels import Label
from bot.learning.tuning import DEFAULT_APPROVAL
from bot.policy import DAY
from classifiers.calibration import logit, sigmoid

LIKED, DISLIKED, NEUTRAL, INK = "#0072B2", "#D55E00", "#B8C2CC", "#222222"
DAILY_UP_TO = 45
WRONG_COST = round(DEFAULT_APPROVAL / (1 - DEFAULT_APPROVAL))
"""At this cost, an action just pays for itself at the default approval."""


def over_time(daily: Mapping[int, int], labels: Sequence[Label]) -> str:
    """Draw actions as bars and approval as a line, by day or by week."""
    first = min(daily)
    step = 1 if max(daily) - first < DAILY_UP_TO else 7
    actions, judged, liked = Counter[int](), Counter[int](), Counter[int]()
    for day, count in daily.items():
        actions[day - (day - first) % step] += count
    for label in labels:
        day = int(label.action.created_at // DAY)
        judged[day - (day - first) % step] += 1
        liked[day - (day - first) % step] += label.wanted
    axes = _axes(9.6, "", f"Actions a {'day' if step == 1 else 'week'}")
    axes.bar(list(actions), list(actions.values()), 0.85 * step, color=NEUTRAL)
    # Matplotlib counts dates in days since the epoch too.
    axes.set_xlim(first - 3 * step, max(actions) + 3 * step)
    axes.xaxis.set_major_locator(locator := AutoDateLocator())  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    right, days = axes.twinx(), sorted(judged)
    right.plot(days, [liked[day] / judged[day] for day in days], "o-", color=LIKED, markersize=4)
    right.set_ylim(0, 1.04)
    right.set_ylabel("Approval", color=LIKED)
    right.yaxis.set_major_formatter(PercentFormatter(1))
    right.spines["top"].set_visible(False)
    return _svg(axes)


def scores_against_votes(labels: Sequence[Label]) -> str:
    """Draw how the scores of liked and disliked actions are spread."""
    axes = _axes(4.7, "How sure the bot was", "Actions")
    axes.hist(_sides(labels), 14, color=[LIKED, DISLIKED], label=["Liked", "Disliked"])
    return _with_scores(axes)


def cost_curve(labels: Sequence[Label]) -> str:
    """Draw the mistakes that each higher threshold would have made, and their cost."""
    liked, disliked = _sides(labels)
    scores = np.concatenate([liked, disliked])
    thresholds = np.linspace(scores.min() - 0.05, scores.max(), 120)
    missed = np.searchsorted(liked, thresholds, "right")
    wrong = len(disliked) - np.searchsorted(disliked, thresholds, "right")
    axes = _axes(4.7, "Threshold", "Actions")
    axes.plot(thresholds, WRONG_COST * wrong + missed, color=INK, label="Total harm")
    axes.plot(thresholds, wrong, "--", color=DISLIKED, label="Disliked, still made")
    axes.plot(thresholds, missed, ":", color=LIKED, label="Liked, but lost")
    return _with_scores(axes)


def _sides(labels: Sequence[Label]) -> list[np.ndarray]:
    return [
        np.sort(logit([label.action.score for label in labels if label.wanted is side]))
        for side in (True, False)
    ]


def _axes(width: float, across: str, up: str) -> Axes:
    axes = Figure(figsize=(width, 3), layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _with_scores(axes: Axes) -> str:
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.xaxis.set_major_formatter(lambda log_odds, _: wording.percent(float(sigmoid(log_odds))))
    axes.legend(
        frameon=False,
        ncols=3,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        fontsize=9,
        columnspacing=1,
    )
    return _svg(axes)


def _svg(axes: Axes) -> str:
    figure, drawing = axes.get_figure(), io.StringIO()
    assert isinstance(figure, Figure)
    with rc_context({"svg.hashsalt": "report"}):
        figure.savefig(drawing, format="svg", metadata=dict.fromkeys(("Date", "Creator")))
    return drawing.getvalue()
