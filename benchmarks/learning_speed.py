"""Times `twss-bot retrain`, from start to exit, on databases of more and more labels.

python -m benchmarks.learning_speed --data DIR [--docs docs]
"""

import asyncio
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.learning_community import Line, Sort, Talk
from bot.store import open_store
from classifiers.text import prepare
from tests.bot.learning.feedback import agreed, put
from training.data import DataFolder
from training.tables import Cell, Table

SIZES = (1_000, 10_000)


def distinct_lines(count: int, chat: list[str]) -> list[Line]:
    """Write lines of the sorts that get votes, which are the slowest to read, none twice."""
    talk, lines = Talk(chat, 0, 0), {}
    while len(lines) < count:
        if (line := talk.line()).sort is not Sort.CHAT:
            lines[prepare(line.text)] = line
    return list(lines.values())


async def fill(database: str, lines: list[Line]) -> None:
    """Store each line as a reply with its text and two votes."""
    async with open_store(database) as store:
        await put(store, [agreed(line.wanted) for line in lines], [line.text for line in lines])


def time_retrain(lines: list[Line]) -> list[Cell]:
    """Return the labels, wall and processor seconds, and whether a model was promoted."""
    with TemporaryDirectory() as folder:
        database = f"{folder}/bot.db"
        asyncio.run(fill(database, lines))
        environment = os.environ | {"TWSS_BOT_DATABASE": database, "TWSS_BOT_DEVICE": "cpu"}
        before = os.times()
        said = subprocess.check_output(
            [sys.executable, "-m", "bot", "retrain"], env=environment, text=True
        )
        after = os.times()
    processor = sum(after[2:4]) - sum(before[2:4])
    seconds = f"{after.elapsed - before.elapsed:.1f}", f"{processor:.1f}"
    return [len(lines), *seconds, "promoted" if "is now in use" in said else "refused"]


def main(data: Path = typer.Option(), out: Path = Path("out"), docs: Path | None = None) -> None:  # noqa: B008
    """Time each size once."""
    lines = distinct_lines(max(SIZES), DataFolder(data).texts("chat/dev"))
    rows = [time_retrain(lines[:size]) for size in SIZES]
    columns = ["Labels", "Seconds", "CPU-seconds", "Outcome"]
    Table("learning-speed", "twss-bot retrain", columns, rows).publish(out, docs)


if __name__ == "__main__":
    typer.run(main)
