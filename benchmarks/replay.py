"""Times `twss-bot replay`, and takes its peak memory, on exports of two sizes made from real chat.

python -m benchmarks.replay --data DIR [--messages 100000] [--docs docs]
"""

import json
import os
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from classifiers.records import read_objects
from training.tables import Cell, Table

CHANNELS = 10
MESSAGES_A_DAY = 100
"""In each channel."""
START = 1_704_067_200


def channel_days(data: Path, count: int) -> Iterator[tuple[int, list[dict[str, Any]]]]:
    """Deal real chat out to channels, a day's run of messages at a time."""
    files = (data / "rooms" / f"{split}.jsonl.gz" for split in ("train", "dev", "test"))
    rows = islice(chain.from_iterable(map(read_objects, files)), count)
    for run in range(count // MESSAGES_A_DAY):
        day, channel = divmod(run, CHANNELS)
        yield (
            channel,
            [
                row | {"time": START + day * 86_400 + at * 300 + channel}
                for at, (_, row) in enumerate(islice(rows, MESSAGES_A_DAY))
            ],
        )


def write_slack(folder: Path, data: Path, count: int) -> Path:
    """Write a zip with a file for each channel and day."""
    with zipfile.ZipFile(path := folder / "slack.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for channel, rows in channel_days(data, count):
            day = datetime.fromtimestamp(rows[0]["time"], UTC).date()
            messages = [
                {"user": f"U{channel}{row['author']}", "text": row["text"], "ts": str(row["time"])}
                for row in rows
            ]
            archive.writestr(f"channel-{channel}/{day}.json", json.dumps(messages))
    return path


def write_discord(folder: Path, data: Path, count: int) -> Path:
    """Write one JSON file, whose one channel runs through each day's runs in turn."""
    with (path := folder / "discord.json").open("w") as file:
        file.write('{"guild": {"id": "1"}, "channel": {"id": "2", "name": "all"}, "messages": [')
        rows = chain.from_iterable(rows for _, rows in channel_days(data, count))
        for at, row in enumerate(rows):
            sent = datetime.fromtimestamp(START + at * 86, UTC).isoformat()
            message = {"id": at, "timestamp": sent, "content": row["text"]}
            file.write("," * bool(at) + json.dumps(message | {"author": {"id": row["author"]}}))
        file.write("]}")
    return path


def measure(export: Path) -> list[Cell]:
    """Return a whole run's seconds, CPU-seconds and peak megabytes, with the report written."""
    command = [
        sys.executable,
        "-m",
        "bot",
        "replay",
        export,
        "--report",
        export.with_suffix(".html"),
    ]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("twss-bot replay failed.")
    figures = time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    return [*map(round, figures)]


def main(
    data: Annotated[Path, typer.Option()], messages: int = 100_000, docs: Path | None = None
) -> None:
    """Replay a quarter of the messages and then all of them, so that memory can be compared."""
    runs = [
        ("Slack zip", write_slack, messages // 4),
        ("Slack zip", write_slack, messages),
        ("One Discord JSON file", write_discord, messages),
    ]
    with TemporaryDirectory() as folder:
        rows = [[name, n, *measure(write(Path(folder), data, n))] for name, write, n in runs]
    columns = ["Export", "Messages", "Seconds", "CPU-seconds", "Peak MB"]
    Table("replay", "Replaying an export", columns, rows).publish(Path("out"), docs)


if __name__ == "__main__":
    typer.run(main)
