"""Streams records from text lines, CSV, JSON Lines or a JSON array, as people save them."""

import gzip
import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Number
from pathlib import Path
from typing import Any

from classifiers.delimited import parse_header, read_rows
from classifiers.errors import UserError
from classifiers.streams import TextStream, naming_errors, stream_json

STANDARD_INPUT = Path("-")
_GZIP_MAGIC = b"\x1f\x8b"
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_JSON_LINE = re.compile(r'\s*\{\s*"[^"]*"\s*:')
_JSON_DOCUMENT = re.compile(r'\s*(?:[\[{]\s*$|\[\s*\{\s*(?:$|"[^"]*"\s*:))')
_COLUMN_NAME = re.compile(r"(?:[\w#.:\-]+(?: [\w#.\-]+)?)?")

_Objects = Iterator[tuple[str, dict[str, Any]]]


@dataclass(frozen=True, slots=True)
class Record:
    """The wanted columns of one row, and where it is, for error messages."""

    place: str
    fields: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.fields[column]


def read_records(path: Path, *columns: str, optional: Sequence[str] = ()) -> Iterator[Record]:
    """Yield each row that is not empty. Plain lines serve when only one column is wanted.

    An `optional` column that a row lacks reads as empty.
    """
    wanted = (*columns, *optional)
    with _opened(path) as text:
        for place, row in _rows(text, Path(path.name.lower().removesuffix(".gz")).suffix, columns):
            yield Record(place, {column: _as_text(row.get(column)) for column in wanted})


def read_objects(path: Path) -> _Objects:
    """Yield the place and the untouched object of each line of JSON Lines."""
    with _opened(path) as text:
        yield from _json_lines(text)


@contextmanager
def _opened(path: Path) -> Iterator[TextStream]:
    name = "Standard input" if path == STANDARD_INPUT else str(path)
    source = sys.stdin.fileno() if path == STANDARD_INPUT else path
    with naming_errors(name), open(source, "rb", closefd=path != STANDARD_INPUT) as raw:
        is_gzipped = raw.peek(2).startswith(_GZIP_MAGIC)
        yield TextStream(gzip.GzipFile(fileobj=raw) if is_gzipped else raw, name)


def _rows(text: TextStream, suffix: str, columns: tuple[str, ...]) -> _Objects:
    if not (first := text.peek()):
        return iter(())
    if _JSON_DOCUMENT.match(first) or (suffix in _JSON_SUFFIXES and first.lstrip()[0] == "["):
        return _with_columns(_json_items(text, columns), columns)
    if suffix in _JSON_SUFFIXES or _JSON_LINE.match(first):
        return _with_columns(_json_lines(text), columns)
    if suffix in (".csv", ".tsv") or len(columns) > 1 or _is_header(first, suffix, columns):
        return read_rows(text, columns, is_tsv=suffix == ".tsv")
    return ((text.place, {columns[0]: line.rstrip("\r\n")}) for line in _filled_lines(text))


def _filled_lines(text: TextStream) -> Iterator[str]:
    for line in text:
        if not line.isspace():
            text.end_row()
            yield line


def _json_lines(text: TextStream) -> _Objects:
    for line in _filled_lines(text):
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise UserError(f"{text.place}: expected one JSON object on each line.")
        yield text.place, row


def _json_items(text: TextStream, columns: tuple[str, ...]) -> _Objects:
    for number, (_, item) in enumerate(stream_json(text), 1):
        yield f"{text.name}, item {number}", item if isinstance(item, dict) else {columns[0]: item}


def _with_columns(objects: _Objects, columns: tuple[str, ...]) -> _Objects:
    for place, given in objects:
        row = {key.strip().lower(): value for key, value in given.items()}
        for column in columns:
            if not isinstance(row.get(column), str | Number):
                raise UserError(f'{place}: "{column}" is missing, or is not text or a number.')
        yield place, row


def _as_text(value: object) -> str:
    # pandas writes a missing value as NaN, which alone differs from itself.
    return "" if value is None or value != value else str(value)


def _is_header(line: str, suffix: str, columns: tuple[str, ...]) -> bool:
    """Tell a header from a message such as "Text, call or write"."""
    found = parse_header(line, columns)
    if not found or ", " in line:
        return False
    return all(map(_COLUMN_NAME.fullmatch, found[1])) and (len(found[1]) > 1 or suffix != ".txt")
