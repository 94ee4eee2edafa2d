"""The hashes that choose, split and order each set's rows, so that no text is committed.

`python -m training.sources.selection DIR` rewrites them from a data folder.
"""

import hashlib
import json
import sys
from collections.abc import Iterable
from pathlib import Path

from training.data import DataFolder, Row
from training.sources.catalogue import SOURCES

HASHES = Path(__file__).with_name("hashes")
HASH_DIGITS = 10
_CANONICAL = json.JSONEncoder(sort_keys=True)


def row_hash(row: Row) -> str:
    """Hash a whole row: its text, its label and every other field."""
    return hashlib.sha256(_CANONICAL.encode(row).encode()).hexdigest()[:HASH_DIGITS]


def read_hashes(name: str) -> list[str]:
    """Return the hashes of a set such as `twss/train`, in the order of its rows."""
    return (HASHES / f"{name}.txt").read_text("ascii").split()


def write_hashes(name: str, rows: Iterable[Row]) -> None:
    """Make these rows the ones that a set is built from."""
    path = HASHES / f"{name}.txt"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{row_hash(row)}\n" for row in rows), "ascii", newline="\n")


if __name__ == "__main__":
    for set_name in {name for source in SOURCES for name in source.sets}:
        write_hashes(set_name, DataFolder(Path(sys.argv[1])).rows(set_name))
