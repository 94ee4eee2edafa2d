"""Reads the data folder described in docs/data.md."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from classifiers.errors import UserError
from classifiers.records import read_objects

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
            raise UserError(f"{path} is missing. docs/data.md says how to get it.")
        return path

    def rows(self, name: str, *required: str) -> list[Row]:
        """Read a set such as `twss/train`, whose rows must hold `text` and the required fields."""
        return [row for _, row in self._read(name, required)]

    def texts(self, name: str) -> list[str]:
        """Read only the texts of a set."""
        return [row["text"] for _, row in self._read(name, ())]

    def labelled(self, name: str) -> tuple[list[str], list[int]]:
        """Read the texts of a set and their labels, each 0 or 1."""
        texts, labels = [], []
        for place, row in self._read(name, ("label",)):
            if row["label"] not in (0, 1):
                raise UserError(f"{place}: label is {row['label']!r}, not 0 or 1.")
            texts.append(row["text"])
            labels.append(int(row["label"]))
        return texts, labels

    def _read(self, name: str, required: tuple[str, ...]) -> Iterator[tuple[str, Row]]:
        path, place = self.file(f"{name}.jsonl.gz"), None
        for place, row in read_objects(path):
            if not isinstance(row.get("text"), str):
                raise UserError(f'{place}: expected an object with a "text" string.')
            for field in required:
                if field not in row:
                    raise UserError(f'{place}: the "{field}" field is missing.')
            yield place, row
        if place is None:
            raise UserError(f"{path} has no rows.")
