"""Times `twss-bot score` beside twss.js and a stock transformers pipeline, in one run.

python -m benchmarks.score --data DIR [--device cuda] [--docs docs]
"""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from training.data import DataFolder
from training.tables import Cell, Table

PEER = Path(__file__).parent / "peers" / "twss-peer.js"
STOCK_MODEL = "google-bert/bert-base-uncased"
STOCK_SAMPLE, PEER_SAMPLE = 400, 12_000
ROUNDS = 3


def time_score(file: Path, device: str) -> float:
    """Return messages per second from the first batch of output to the last."""
    command = [sys.executable, "-m", "bot", "score", str(file), "--json"]
    environment = os.environ | {"TWSS_BOT_DEVICE": device}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout
        arrivals = [time.perf_counter() for _ in process.stdout]
    if process.returncode:
        raise SystemExit("twss-bot score failed.")
    from bot.cli.score import MESSAGES_PER_BATCH

    return (len(arrivals) - MESSAGES_PER_BATCH) / (arrivals[-1] - arrivals[MESSAGES_PER_BATCH - 1])


def time_peer(file: Path) -> float:
    """Return twss.js's messages per second, once it has trained."""
    output = subprocess.check_output(["node", PEER, "time", file])
    return float(json.loads(output)["per_second"])


def time_stock_pipeline(texts: list[str], device: str) -> float:
    """Return the messages per second of a text-classification pipeline left at its defaults."""
    from transformers import pipeline

    classify = pipeline("text-classification", STOCK_MODEL, device=device)
    classify(texts[:10], truncation=True)
    start = time.perf_counter()
    classify(texts, truncation=True)
    return len(texts) / (time.perf_counter() - start)


def main(data: Path = typer.Option(), device: str = "cpu", docs: Path | None = None) -> None:  # noqa: B008
    """Take the median of alternating rounds on the chat test set."""
    texts = [text for text in DataFolder(data).texts("chat/test") if text.strip()]
    random.Random(0).shuffle(texts)
    with TemporaryDirectory() as folder:
        records, lines = Path(folder, "chat.jsonl"), Path(folder, "chat.txt")
        records.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        lines.write_text("\n".join(" ".join(text.split()) for text in texts[:PEER_SAMPLE]), "utf-8")
        rounds = [(time_score(records, device), time_peer(lines)) for _ in range(ROUNDS)]
    ours, peer = map(statistics.median, zip(*rounds, strict=True))
    speeds = {
        "`twss-bot score`, both detectors and the guard": ours,
        "twss.js": peer,
        "A stock transformers pipeline on bert-base": time_stock_pipeline(
            texts[:STOCK_SAMPLE], device
        ),
    }
    rows: list[list[Cell]] = [
        [name, round(speed), f"{ours / speed:.1f}×"] for name, speed in speeds.items()
    ]
    columns = ["System", "Messages per second", "twss-bot's lead"]
    Table("speed", f"Scoring on {device}", columns, rows).publish(Path("out"), docs)


if __name__ == "__main__":
    typer.run(main)
