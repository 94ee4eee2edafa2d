"""`twss-bot score`: what the bot would do with each message in a file."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import ConfigOption
from classifiers.errors import UserError
from classifiers.explain import explain as explanation_of
from classifiers.records import STANDARD_INPUT, read_records
from classifiers.verdict import Detector, Verdict

if TYPE_CHECKING:
    from classifiers.adaptation.adjustment import Adjustment
    from classifiers.core import Classifier

MESSAGES_PER_BATCH = 2048
CHARS_PER_BATCH = 500_000
_ACTIONS = {Detector.TWSS: "reply", Detector.SARCASM: "react"}


def score(
    file: Annotated[
        Path,
        typer.Argument(
            help="Text lines, CSV or JSON Lines with a text field, gzipped or not. - reads a pipe.",
            allow_dash=True,
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object per record.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Say why.")] = False,
    config: ConfigOption = None,
) -> None:
    """Score each message in a file, and say what the bot would do."""
    from bot.config import load_classifier, load_config
    from bot.policy import configured_thresholds

    settings = load_config(config)
    classifier = load_classifier(settings)
    thresholds = configured_thresholds(classifier, settings)
    adjustment = _operators_adjustment(settings.database_location, classifier)
    render = _json_line if as_json else _table_row
    if not as_json:
        print(f"{'joke':<7} {'sarcasm':<7} {'action':<6} {'veto':<11} text")
    for texts in _batches(file):
        lines = []
        verdicts = classifier.classify(texts, [adjustment] * len(texts))
        for text, verdict in zip(texts, verdicts, strict=True):
            fired = (name for at, name in _ACTIONS.items() if verdict.fires(at, thresholds[at]))
            why = explanation_of(verdict) if explain else None
            lines.append(render(text, verdict, next(fired, "none"), why))
        print("\n".join(lines), flush=True)


def _operators_adjustment(database: str, classifier: "Classifier") -> "Adjustment | None":
    """Read what `retrain --examples` has taught, without creating a database."""
    # Checked before the imports below, which take longer than scoring a small file.
    if "://" not in database and not Path(database).expanduser().exists():
        return None
    import asyncio

    from bot.learning.cache import ModelCache
    from bot.store import open_store
    from bot.store.database import sqlite_path

    async def read() -> "Adjustment | None":
        async with open_store(database) as store:
            return await ModelCache(store, classifier).operators()

    path = sqlite_path(database)
    return None if path and not path.exists() else asyncio.run(read())


def _batches(file: Path) -> Iterator[list[str]]:
    """Group the texts. Those before a bad row are still scored."""
    limit = 1 if file == STANDARD_INPUT and sys.stdin.isatty() else MESSAGES_PER_BATCH
    batch: list[str] = []
    chars = 0
    problem = None
    try:
        for record in read_records(file, "text"):
            batch.append(record["text"])
            chars += len(batch[-1])
            if len(batch) >= limit or chars >= CHARS_PER_BATCH:
                yield batch
                batch, chars = [], 0
    except UserError as error:
        problem = error
    if batch:
        yield batch
    if problem:
        raise problem


def _json_line(text: str, verdict: Verdict, action: str, why: list[str] | None) -> str:
    scores = {"twss": verdict.twss, "sarcasm": verdict.sarcasm}
    explained = {} if why is None else {"explanation": why}
    return json.dumps({"text": text, **scores, "action": action, "veto": verdict.veto, **explained})


def _table_row(text: str, verdict: Verdict, action: str, why: list[str] | None) -> str:
    row = (
        f"{verdict.twss:<7.4f} {verdict.sarcasm:<7.4f} {action:<6} {verdict.veto or '-':<11} {text}"
    )
    return f"\n{'':<35}".join(map(_printable, [row, *(why or ())]))


def _printable(line: str) -> str:
    """Keep a message's line breaks and escape codes from acting on the terminal."""
    return line if line.isprintable() else "".join(c if c.isprintable() else " " for c in line)
