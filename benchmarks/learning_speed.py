"""Times `twss-bot retrain`, from start to exit, on databases of more and more labels.

python -m benchmarks.learning_speed --data DIR [--docs docs]
"""

import asyncio
import os
import subprocess
import sys
import time
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.learning import MEMBERS, SERVER
from benchmarks.learning_community import Line, Sort, Talk
from bot.policy import ActionKind
from bot.store import open_store, schema
from bot.store.records import Action, Status
from classifiers.text import prepare
from classifiers.verdict import Detector
from training.data import DataFolder
from training.tables import Cell, Table

SIZES = (1_000, 3_000, 10_000)
VOTERS = 4


def distinct_lines(count: int, chat: list[str]) -> list[Line]:
    """Write lines of the sorts that get votes, which are the slowest to read, none twice."""
    talk, lines = Talk(chat, 0, 0), {}
    while len(lines) < count:
        if (line := talk.line()).sort is not Sort.CHAT:
            lines[prepare(line.text)] = line
    return list(lines.values())


async def fill(database: str, lines: list[Line]) -> None:
    """Store each line as a reply with its text and votes."""
    rows: dict[str, list[dict[str, object]]] = {"actions": [], "texts": [], "votes": []}
    for number, line in enumerate(lines, 1):
        what = Detector.TWSS, ActionKind.REPLY, Status.DONE
        scores = 0.995, 0.1, 0.99, "any", None
        action = Action(
            SERVER, "main", None, str(number), "ann", *what, *scores, time.time(), id=number
        )
        rows["actions"].append(asdict(action))
        rows["texts"].append({"action": number, "server": SERVER, "text": line.text})
        vote = {
            "action": number,
            "detector": Detector.TWSS,
            "value": 1 if line.wanted else -1,
            "at": 0,
        }
        voters = (MEMBERS[(number + offset) % len(MEMBERS)] for offset in range(VOTERS))
        rows["votes"] += [vote | {"member": member} for member in voters]
    async with open_store(database) as store, store.database.write(SERVER) as connection:
        for table, values in rows.items():
            await connection.execute(schema.metadata.tables[table].insert(), values)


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
