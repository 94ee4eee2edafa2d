"""Lets a simulated community teach the bot, through the real classifier, store and retraining.

python -m benchmarks.learning --data DIR [--docs docs]
"""

import asyncio
import random
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import typer
from matplotlib.figure import Figure

from benchmarks.learning_community import Line, Sort, Talk
from bot.config import Config
from bot.learning.cache import ModelCache
from bot.learning.labels import labels_of
from bot.learning.retraining import Retrainer
from bot.store import open_store
from classifiers.adaptation.adjustment import Adjustment
from classifiers.core import Classifier
from classifiers.verdict import Detector
from tests.bot.learning.feedback import SERVER, put, voted
from training.data import DataFolder
from training.tables import Table

MEMBERS = [f"member-{number}" for number in range(20)]
WRONG_VOTES = 0.1
REPORTS = {Sort.PUN: 0.9, Sort.SETUP: 0.1, Sort.FOOD: 0.1, Sort.CHAT: 0.005}
"""The chance that an onlooker reports a missed joke. For food and chat, that is a wrong vote."""
BACKWARD_REPORTS = {Sort.PUN: 0, Sort.SETUP: 0, Sort.FOOD: 1, Sort.CHAT: 0.05}
RETRAIN_AT = (25, 50, 100, 200, 400)
UNSEEN = 5000
LINES_AT_ONCE = 50


class Point(NamedTuple):
    """How the model in use does on messages that it has never seen."""

    unwanted: float
    """Replies per 1,000 messages."""
    mistakes: float
    """Unwanted and missed replies per 1,000 messages."""
    setups: float
    puns: float
    recall: float
    """On the public jokes."""


class UnseenMessages:
    """Unseen messages, read once and scored under each adjustment."""

    def __init__(self, classifier: Classifier, lines: Sequence[Line], jokes: Sequence[str]) -> None:
        self._classifier, self._lines = classifier, lines
        self._read = classifier.examine([*(line.text for line in lines), *jokes])

    def measure(self, adjustment: Adjustment | None) -> Point:
        """Measure one model."""
        verdicts = map(adjustment.revise, *self._read) if adjustment else self._read[0]
        threshold = self._classifier.default_threshold(Detector.TWSS)
        fires = [verdict.fires(Detector.TWSS, threshold) for verdict in verdicts]
        fired, on_jokes = np.split(np.array(fires), [len(self._lines)])
        wanted = np.array([line.wanted for line in self._lines])
        sorts = np.array([line.sort for line in self._lines])
        # Only learning makes puns jokes, so they are the ones that the screen could hold back.
        puns = [line for line in self._lines if line.sort is Sort.PUN]
        fired[sorts == Sort.PUN] = replies(self._classifier, puns, adjustment)
        return Point(
            1000 * np.mean(fired & ~wanted),
            1000 * np.mean(fired != wanted),
            *(100 * fired[sorts == sort].mean() for sort in (Sort.SETUP, Sort.PUN)),
            100 * on_jokes.mean(),
        )


def replies(
    classifier: Classifier, lines: Sequence[Line], adjustment: Adjustment | None
) -> list[bool]:
    """Say which lines the bot answers."""
    threshold = classifier.default_threshold(Detector.TWSS)
    verdicts = classifier.classify([line.text for line in lines], [adjustment] * len(lines))
    return [verdict.fires(Detector.TWSS, threshold) for verdict in verdicts]


def votes_on(line: Line, replied: bool, backward: int, chance: random.Random) -> dict[str, int]:
    """Let two to six members judge a reply, or report a missed joke.

    The `backward` members see every line, and always vote against the community's taste.
    """
    onlookers = chance.sample(MEMBERS[backward:], chance.randint(2, 6))
    if replied:
        likes = {name: line.wanted != (chance.random() < WRONG_VOTES) for name in onlookers}
        likes |= dict.fromkeys(MEMBERS[:backward], not line.wanted)
        return {name: 1 if liked else -1 for name, liked in likes.items()}
    reporters = [name for name in onlookers if chance.random() < REPORTS[line.sort]]
    if chance.random() < BACKWARD_REPORTS[line.sort]:
        reporters += MEMBERS[:backward]
    return dict.fromkeys(reporters, 1)


async def simulate(
    classifier: Classifier, talk: Talk, unseen: UnseenMessages, backward: int, seed: int
) -> list[Point]:
    """Measure the model in use before any feedback, and after each retraining."""
    chance, points, adjustment = random.Random(seed), [unseen.measure(None)], None
    messages, texts = [], []
    with TemporaryDirectory() as folder:
        config = Config(database=f"{folder}/bot.db")
        async with open_store(config.database_location) as store:
            for goal in RETRAIN_AT:
                stored = len(messages)
                while len(labels_of(messages)) < goal:
                    lines = [talk.line() for _ in range(LINES_AT_ONCE)]
                    for line, replied in zip(
                        lines, replies(classifier, lines, adjustment), strict=True
                    ):
                        votes = votes_on(line, replied, backward, chance)
                        if votes and len(labels_of(messages)) < goal:
                            messages.append(voted(votes))
                            texts.append(line.text)
                await put(store, messages[stored:], texts[stored:])
                result = await Retrainer(config, store, classifier).retrain_one(SERVER)
                state = (await store.servers.load([SERVER]))[SERVER]
                adjustment = (await ModelCache(store, classifier).for_server(state)).adjustment
                points.append(unseen.measure(adjustment) if result.promoted else points[-1])
    return points


def tabulate(runs: dict[str, list[list[Point]]]) -> list[Table]:
    """Summarise the curve of the honest community, and the targets for each."""
    curve = [
        [labels, *(f"{mean(values):.1f}" for values in zip(*points, strict=True))]
        for labels, points in zip((0, *RETRAIN_AT), zip(*runs["Honest"], strict=True), strict=True)
    ]
    at, targets = RETRAIN_AT.index(200) + 1, []
    for name, seeds in runs.items():
        falls = [100 * (1 - run[at].unwanted / run[0].unwanted) for run in seeds]
        recalls = [run[at].recall - run[0].recall for run in seeds]
        steps = [(run[0], *pair) for run in seeds for pair in pairwise(run)]
        promoted = [(first, old, new) for first, old, new in steps if new != old]
        targets.append(
            [
                name,
                f"{mean(falls):.0f}% ({min(falls):.0f} to {max(falls):.0f})",
                f"{mean(recalls):+.1f} ({min(recalls):+.1f} to {max(recalls):+.1f})",
                f"{len(promoted)} of {len(steps)}",
                sum(bool(new.mistakes > first.mistakes) for first, _, new in promoted),
                sum(bool(new.mistakes > old.mistakes) for _, old, new in promoted),
            ]
        )
    by_labels = ["Labels", "Unwanted replies per 1,000", "All mistakes per 1,000"]
    by_labels += ["Welcome set-ups caught, %", "Puns caught, %", "Recall on public jokes, %"]
    by_community = ["Community", "Fall in unwanted replies", "Change in recall, points"]
    by_community += ["Promoted", "Worse than bundled", "Worse than the model before"]
    return [
        Table("learning-curve", "The learning curve", by_labels, curve),
        Table("learning-targets", "After 200 labels", by_community, targets),
    ]


def draw(runs: dict[str, list[list[Point]]], path: Path) -> None:
    """Plot the mean of the seeds, and their range."""
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    titles = {
        "unwanted": "Unwanted replies per 1,000 messages",
        "puns": "Missed kind of joke, % caught",
        "recall": "Recall on public jokes, %",
    }
    labels = (0, *RETRAIN_AT)
    for axes, (field, title) in zip(figure.subplots(1, 3), titles.items(), strict=True):
        for (name, seeds), colour in zip(runs.items(), ("#0072B2", "#D55E00"), strict=True):
            values = np.array([[getattr(point, field) for point in run] for run in seeds])
            axes.plot(labels, values.mean(0), "o-", color=colour, label=name, markersize=4)
            axes.fill_between(labels, values.min(0), values.max(0), color=colour, alpha=0.15, lw=0)
        axes.set(
            title=title, xlabel="Labelled messages", ylim=(0, None if field == "unwanted" else 100)
        )
        axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100, metadata={"Software": None})


def main(
    data: Path = typer.Option(),  # noqa: B008
    out: Path = Path("out"),
    docs: Path | None = None,
    seeds: int = 3,
    split: str = "test",
) -> None:
    """Run each community once for each seed. Develop with `--split dev`."""
    folder, classifier = DataFolder(data), Classifier.load("cpu")
    jokes = [text for text, label in zip(*folder.labelled(f"twss/{split}"), strict=True) if label]
    heard, unheard = folder.texts("chat/dev"), folder.texts(f"chat/{split}")
    runs: dict[str, list[list[Point]]] = {"Honest": [], "3 of 20 vote backwards": []}
    for seed in range(seeds):
        later = Talk(unheard, 1, seed)
        unseen = UnseenMessages(classifier, [later.line() for _ in range(UNSEEN)], jokes)
        for backward, found in zip((0, 3), runs.values(), strict=True):
            found.append(
                asyncio.run(simulate(classifier, Talk(heard, 0, seed), unseen, backward, seed))
            )
    for table in tabulate(runs):
        table.publish(out, docs)
    draw(runs, (docs / "images" if docs else out) / "learning-curve.png")


if __name__ == "__main__":
    typer.run(main)
