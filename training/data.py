"""Reads the data folder described in docs/data.md."""

import gzip
import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from classifiers.errors import UserError

Row = dict[str, Any]


@dataclass(frozen=True)
class DataFolder:
    """The training and evaluation data."""

    root: Path

    def path(self, name: str) -> Path:
        """Return where a set such as `twss/train` belongs."""
        return self.root / f"{name}.jsonl.gz"

    def has(self, name: str) -> bool:
        """Say whether a set is there."""
        return self.path(name).is_file()

    def file(self, name: str) -> Path:
        """Return the path of a data file, which must exist."""
        path = self.root / name
        if not path.is_file():
            raise UserError(f"{path} is missing. docs/data.md says how to assemble the data.")
        return path

    def rows(self, name: str, *required: str) -> list[Row]:
        """Read a set such as `twss/train`, whose rows must hold `text` and the required fields."""
        path = self.file(f"{name}.jsonl.gz")
        try:
            with gzip.open(path, "rt", encoding="utf-8-sig") as lines:
                rows = [
                    _parse(line, required, f"{path}, row {number}")
                    for number, line in enumerate(lines, 1)
                    if line.strip()
                ]
        except (OSError, EOFError, UnicodeDecodeError, zlib.error) as error:
            raise UserError(f"{path} is not gzipped UTF-8 text: {error}") from error
        if not rows:
            raise UserError(f"{path} has no rows.")
        return rows

    def texts(self, name: str) -> list[str]:
        """Read only the texts of a set."""
        return [row["text"] for row in self.rows(name)]

    def labelled(self, name: str) -> tuple[list[str], list[int]]:
        """Read the texts of a set and their labels, each 0 or 1."""
        rows = self.rows(name, "label")
        for number, row in enumerate(rows, 1):
            if row["label"] not in (0, 1):
                path = self.file(f"{name}.jsonl.gz")
                raise UserError(f"{path}, row {number}: label is {row['label']!r}, not 0 or 1.")
        return [row["text"] for row in rows], [int(row["label"]) for row in rows]


def _parse(line: str, required: tuple[str, ...], place: str) -> Row:
    try:
        row = json.loads(line)
    except json.JSONDecodeError as error:
        raise UserError(f"{place}: not valid JSON ({error.msg}).") from error
    if not isinstance(row, dict) or not isinstance(row.get("text"), str):
        raise UserError(f'{place}: expected an object with a "text" string.')
    for field in required:
        if field not in row:
            raise UserError(f'{place}: the "{field}" field is missing.')
    return row
