"""Times `twss-bot score` beside an earlier release and twss.js, on two cores and on one.

python -m benchmarks.score --data DIR [--release FOLDER] [--device cuda] [--docs docs]

It needs Linux, to pin the cores.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from functools import partial
from itertools import chain, groupby, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from bot.replay.batches import MESSAGES_PER_BATCH
from training.data import DataFolder
from training.tables import Cell, Table

ROOT = Path(__file__).parent.parent
PEER = ROOT / "benchmarks" / "peers" / "twss-peer.js"
SETS = ("chat/test", "rooms/test")
RELEASE_BATCH = 2048
PEER_SHARE = 2
"""twss.js reads every second message, since it is the slowest."""


def sample(rows: list[dict[str, Any]], count: int) -> list[dict[str, Any]]:
    """Draw whole conversations at random, each in its order."""
    runs = [list(run) for _, run in groupby(rows, lambda row: row.get("conversation"))]
    random.Random(0).shuffle(runs)
    return list(islice(chain.from_iterable(runs), count))


def time_score(folder: Path, batch: int, file: Path, cores: list[int], device: str) -> float:
    """Return messages per second from the first batch of output to the last."""
    (config := file.with_name("config.toml")).write_text('data_dir = "none"')
    with subprocess.Popen(
        [sys.executable, "-m", "bot", "score", file, "--json", "--config", config],
        stdout=subprocess.PIPE,
        cwd=folder,
        env=os.environ | {"TWSS_BOT_DEVICE": device},
        preexec_fn=partial(os.sched_setaffinity, 0, cores),
    ) as process:
        assert process.stdout
        arrivals = [time.perf_counter() for _ in process.stdout]
    if process.returncode:
        raise SystemExit(f"twss-bot score failed in {folder}.")
    return (len(arrivals) - batch) / (arrivals[-1] - arrivals[batch - 1])


def time_peer(texts: list[str], file: Path) -> float:
    """Return twss.js's messages per second, once it has trained."""
    file.write_text("\n".join(" ".join(text.split()) for text in texts), "utf-8")
    return float(json.loads(subprocess.check_output(["node", PEER, "time", file]))["per_second"])


def main(
    data: Annotated[Path, typer.Option()],
    release: Annotated[Path | None, typer.Option(help="A clone of an earlier release.")] = None,
    messages: Annotated[int, typer.Option(min=2 * MESSAGES_PER_BATCH)] = 4 * MESSAGES_PER_BATCH,
    rounds: Annotated[int, typer.Option(min=1)] = 1,
    device: str = "cpu",
    docs: Path | None = None,
) -> None:
    """Time each system in turn on a sample of each set; of several rounds, take the median."""
    if release and not (release / "bot" / "__main__.py").is_file():
        raise SystemExit(f"{release} is not a clone of twss-bot.")
    cores = sorted(os.sched_getaffinity(0))
    counts = [count for count in (2, 1) if count <= len(cores)]
    systems = {"ours": (ROOT, MESSAGES_PER_BATCH)}
    if release:
        systems["release"] = (release, RELEASE_BATCH)
    rows: list[list[Cell]] = []
    for name in SETS:
        drawn = sample(DataFolder(data).rows(name), messages)
        speeds: dict[tuple[str, int], list[float]] = defaultdict(list)
        with TemporaryDirectory() as folder:
            file = Path(folder, "rows.jsonl")
            file.write_text("".join(json.dumps(row) + "\n" for row in drawn))
            for _ in range(rounds):
                texts = [row["text"] for row in drawn[::PEER_SHARE]]
                speeds["peer", 1].append(time_peer(texts, file.with_suffix(".txt")))
                for count, system in product(counts, systems):
                    speed = time_score(*systems[system], file, cores[:count], device)
                    speeds[system, count].append(speed)
        medians = {key: statistics.median(values) for key, values in speeds.items()}
        for count in counts:
            ours = medians["ours", count]
            row: list[Cell] = [f"`{name}`", count, round(ours)]
            for other in (medians.get(("release", count)), medians["peer", 1]):
                row += [round(other), f"{ours / other:.1f}×"] if other else [None, None]
            rows.append(row)
    columns = ["Set", "Cores", "`score`", "Release", "Lead on it", "twss.js", "Lead on twss.js"]
    Table("speed", f"Messages per second on {device}", columns, rows).publish(Path("out"), docs)


if __name__ == "__main__":
    typer.run(main)
