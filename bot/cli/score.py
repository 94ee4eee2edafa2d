"""`twss-bot score`: what the bot would do with each message in a file."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.offline import operators_adjustment, printable
from bot.cli.options import ConfigOption
from classifiers.verdict import Detector, Verdict

_ACTIONS = {Detector.TWSS: "reply", Detector.SARCASM: "react", None: "none"}
_BY_MINOR = ["The bot leaves this author alone: they have said that they are under 18."]


def score(
    file: Annotated[
        Path,
        typer.Argument(
            help="Text lines, or CSV or JSON with a text field, gzipped or not. - reads a pipe.",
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
    from bot.replay.batches import MESSAGES_PER_BATCH, batches
    from bot.replay.rows import CONVERSATION_FIELDS, RowJudge, to_row
    from classifiers.explain import explain as explanation_of
    from classifiers.records import STANDARD_INPUT, read_records

    settings = load_config(config)
    classifier = load_classifier(settings)
    adjustment = operators_adjustment(settings, classifier)
    judge = RowJudge(classifier, adjustment, configured_thresholds(classifier, settings))
    render = _json_line if as_json else _table_row
    if not as_json:
        print(f"{'joke':<7} {'sarcasm':<7} {'action':<6} {'veto':<12} text")
    size = 1 if file == STANDARD_INPUT and sys.stdin.isatty() else MESSAGES_PER_BATCH
    records = read_records(file, "text", optional=CONVERSATION_FIELDS)
    for rows in batches(map(to_row, records), size):
        lines = []
        for row, (verdict, detector, is_by_minor) in zip(rows, judge.judge(rows), strict=True):
            why = (_BY_MINOR if is_by_minor else explanation_of(verdict)) if explain else None
            lines.append(render(row.text, verdict, _ACTIONS[detector], why))
        print("\n".join(lines), flush=True)


def _json_line(text: str, verdict: Verdict, action: str, why: list[str] | None) -> str:
    scores = {"twss": verdict.twss, "sarcasm": verdict.sarcasm}
    explained = {} if why is None else {"explanation": why}
    return json.dumps({"text": text, **scores, "action": action, "veto": verdict.veto, **explained})


def _table_row(text: str, verdict: Verdict, action: str, why: list[str] | None) -> str:
    row = (
        f"{verdict.twss:<7.4f} {verdict.sarcasm:<7.4f} {action:<6} {verdict.veto or '-':<12} {text}"
    )
    return f"\n{'':<36}".join(map(printable, [row, *(why or ())]))
