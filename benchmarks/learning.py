"""Lets a simulated community teach the bot, through the real engine and store.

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
from bot.learning.labels import labels_of
from bot.learning.retraining import Retrainer
from classifiers.adaptation.adjustment import Adjustment
from classifiers.core import Classifier
from classifiers.verdict import Detector
from tests.bot.community import Community
from training.data import DataFolder
from training.tables import Table

SERVER = "slack:s1"
MEMBERS = [f"member-{number}" for number in range(20)]
WRONG_VOTES = 0.1
REPORTS = {Sort.PUN: 0.9, Sort.SETUP: 0.1, Sort.FOOD: 0.1, Sort.CHAT: 0.005}
"""The chance that an onlooker reports a missed joke. For food and chat, that is a wrong vote."""
BACKWARD_REPORTS = {Sort.PUN: 0, Sort.SETUP: 0, Sort.FOOD: 1, Sort.CHAT: 0.05}
RETRAIN_AT = (25, 50, 100, 200, 400)
UNSEEN = 5000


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


class Exam:
    """Unseen messages, read once and scored under each adjustment as `classify` would."""

    def __init__(self, classifier: Classifier, lines: Sequence[Line], jokes: Sequence[str]) -> None:
        self._lines = lines
        self._read = classifier.examine([*(line.text for line in lines), *jokes])
        self._threshold = classifier.default_threshold(Detector.TWSS)

    def sit(self, adjustment: Adjustment | None) -> Point:
        """Measure one model."""
        verdicts = map(adjustment.revise, *self._read) if adjustment else self._read[0]
        fires = [verdict.fires(Detector.TWSS, self._threshold) for verdict in verdicts]
        fired, on_jokes = np.split(np.array(fires), [len(self._lines)])
        wanted = np.array([line.wanted for line in self._lines])
        sorts = np.array([line.sort for line in self._lines])
        return Point(
            1000 * np.mean(fired & ~wanted),
            1000 * np.mean(fired != wanted),
            *(100 * fired[sorts == sort].mean() for sort in (Sort.SETUP, Sort.PUN)),
            100 * on_jokes.mean(),
        )


async def converse(chat: Community, line: Line, backward: int, chance: random.Random) -> bool:
    """Post a line, and let two to six members judge the bot; say whether anyone did.

    The `backward` members see every line, and always vote against the community's adjustment.
    """
    message = await chat.say(line.text, chance.choice(MEMBERS))
    onlookers = chance.sample(MEMBERS[backward:], chance.randint(2, 6))
    if message.id in chat.platform.replies:
        votes = {name: line.wanted != (chance.random() < WRONG_VOTES) for name in onlookers}
        for name, likes in (votes | dict.fromkeys(MEMBERS[:backward], not line.wanted)).items():
            await chat.react(f"re-{message.id}", "👍" if likes else "👎", name)
        return True
    reporters = [name for name in onlookers if chance.random() < REPORTS[line.sort]]
    if chance.random() < BACKWARD_REPORTS[line.sort]:
        reporters += MEMBERS[:backward]
    for name in reporters:
        await chat.flag(message, name)
    return bool(reporters)


async def simulate(
    classifier: Classifier, talk: Talk, exam: Exam, backward: int, seed: int
) -> list[Point]:
    """Return the standing before any feedback, and after each retraining."""
    chance, points, labelled = random.Random(seed), [exam.sit(None)], 0
    with TemporaryDirectory() as folder:
        async with Community(f"{folder}/bot.db", classifier=classifier).enabled() as chat:
            for command in ("learning on", "cooldown 0", "cap off"):
                await chat.admin(command)
            engine = chat.engine
            retrainer = Retrainer(chat.config, chat.store, classifier, engine.scorer.queue.thread)
            for goal in RETRAIN_AT:
                while labelled < goal:
                    for _ in range(goal - labelled):
                        while not await converse(chat, talk.line(), backward, chance):
                            pass
                    labelled = len(labels_of(await chat.store.learning.polls(SERVER)))
                await retrainer.on_schedule()
                adjustment, _ = await engine.scorer.models.for_server(
                    await engine.states.reload(SERVER)
                )
                points.append(exam.sit(adjustment))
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
        exam = Exam(classifier, [later.line() for _ in range(UNSEEN)], jokes)
        for backward, found in zip((0, 3), runs.values(), strict=True):
            found.append(
                asyncio.run(simulate(classifier, Talk(heard, 0, seed), exam, backward, seed))
            )
    for table in tabulate(runs):
        table.publish(out, docs)
    draw(runs, (docs / "images" if docs else out) / "learning-curve.png")


if __name__ == "__main__":
    typer.run(main)
