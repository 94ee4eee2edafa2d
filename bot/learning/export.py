"""Labelled feedback as a file, for full training elsewhere. It names no member."""

import csv
import json
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TextIO

from bot.learning.labels import Label

COLUMNS = ("text", "label", "detector", "weight", "up", "down", "score", "model", "server", "time")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")

Row = dict[str, str | int | float]


def to_row(label: Label, text: str) -> Row:
    """Describe one label by `COLUMNS`."""
    action, votes = label.action, list(label.votes.values())
    values: tuple[str | int | float, ...] = (
        *(text, int(label.wanted), label.detector, round(label.weight, 3)),
        *(votes.count(1), votes.count(-1), getattr(action, label.detector)),
        "+".join(str(part) for part in action.scored_by if part),
        action.server,
        datetime.fromtimestamp(action.created_at, UTC).isoformat(timespec="seconds"),
    )
    return dict(zip(COLUMNS, values, strict=True))


def write_json_lines(rows: Iterable[Row], file: TextIO) -> None:
    """Write one object on each line."""
    file.writelines(json.dumps(row) + "\n" for row in rows)


def write_csv(rows: Iterable[Row], file: TextIO) -> None:
    """Write CSV that a spreadsheet reads as UTF-8, and never as formulas."""
    file.write("\ufeff")
    # Quoting every string stops a spreadsheet that splits on semicolons from cutting a text.
    writer = csv.DictWriter(file, COLUMNS, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    for row in rows:
        text = str(row["text"])
        is_risky = text[:1].isspace() or text.startswith(_FORMULA_STARTS)
        writer.writerow(row | {"text": f"'{text}"} if is_risky else row)
