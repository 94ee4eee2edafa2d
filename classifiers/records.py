"""Streams records from text lines, CSV or JSON Lines, as people save them."""

import csv
import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from classifiers.errors import UserError

STANDARD_INPUT = Path("-")
LINES_ABOVE_HEADER = 20
_SEPARATORS = ",;\t|"
_GZIP_MAGIC = b"\x1f\x8b"
_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"]*"\s*:')
_COLUMN_NAME = re.compile(r"(?:[\w#.:\-]+(?: [\w#.\-]+)?)?")


@dataclass(frozen=True, slots=True)
class Record:
    """The wanted columns of one row, and where it is, for error messages."""

    place: str
    fields: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.fields[column]


def read_records(path: Path, *columns: str, optional: Sequence[str] = ()) -> Iterator[Record]:
    """Yield each row that is not empty. Plain lines serve when only one column is wanted.

    An `optional` column that a table or an object lacks reads as empty.
    """
    name = "Standard input" if path == STANDARD_INPUT else str(path)
    source = sys.stdin.fileno() if path == STANDARD_INPUT else path
    try:
        with open(source, "rb", closefd=path != STANDARD_INPUT) as raw:
            binary = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP_MAGIC) else raw
            lines = io.TextIOWrapper(binary, encoding="utf-8-sig", newline="")
            suffix = Path(path.name.lower().removesuffix(".gz")).suffix
            yield from _parse(lines, suffix, name, columns, optional)
    except UnicodeDecodeError:
        raise UserError(f"{name} is not UTF-8 text. Save it again as UTF-8.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(
            f"{name} cannot be read: {getattr(error, 'strerror', None) or error}."
        ) from None


def _parse(
    lines: Iterator[str], suffix: str, name: str, columns: tuple[str, ...], optional: Sequence[str]
) -> Iterator[Record]:
    start = []
    for line in lines:
        start.append(line)
        if line.strip():
            break
    else:
        return
    first, lines = start[-1], chain(start, lines)
    if suffix in (".jsonl", ".ndjson", ".json") or _JSON_OBJECT.match(first):
        yield from _json_lines(lines, name, columns, optional)
    elif suffix in (".csv", ".tsv") or len(columns) > 1 or _is_header(first, suffix, columns):
        yield from _table(lines, name, columns, optional)
    else:
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield Record(f"{name}, line {number}", {columns[0]: line.rstrip("\r\n")})


def _json_lines(
    lines: Iterable[str], name: str, columns: tuple[str, ...], optional: Sequence[str]
) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        place = f"{name}, line {number}"
        try:
            row = {key.strip().lower(): value for key, value in json.loads(line).items()}
        except (ValueError, AttributeError, RecursionError):
            raise UserError(f"{place}: expected one JSON object on each line.") from None
        for column in columns:
            if not isinstance(row.get(column), str | int | float):
                raise UserError(f'{place}: "{column}" is missing, or is not text or a number.')
        extra = {column: str(row.get(column) or "") for column in optional}
        yield Record(place, {column: str(row[column]) for column in columns} | extra)


def _table(
    lines: Iterator[str], name: str, columns: tuple[str, ...], optional: Sequence[str]
) -> Iterator[Record]:
    above = enumerate(islice(lines, LINES_ABOVE_HEADER), 1)
    headers = ((number, *found) for number, line in above if (found := _header(line, columns)))
    header_line, separator, header = next(headers, (0, "", []))
    if not header:
        raise UserError(f"{name} needs a header row that names: {', '.join(columns)}.")
    for column in columns:
        if header.count(column) > 1:
            raise UserError(f'{name} has two columns called "{column}". Rename one.')
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        place = f"{name}, line {header_line + rows.line_num + 1}"
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            raise UserError(f"{place}: {error}. Check the quotation marks.") from None
        if any(cell.strip() for cell in cells[len(header) :]):
            raise UserError(f'{place} has too many cells. Quote text that holds "{separator}".')
        if any(cell.strip() for cell in cells):
            row = dict(zip(header, cells, strict=False))
            yield Record(place, {column: row.get(column, "") for column in (*columns, *optional)})


def _header(line: str, columns: tuple[str, ...]) -> tuple[str, list[str]] | None:
    for separator in _SEPARATORS:
        cells = [cell.strip().strip('"').strip().lower() for cell in line.split(separator)]
        if set(columns) <= set(cells):
            # With one column nothing is separated, so a comma is only a comma.
            return (separator if len(cells) > 1 else "\0"), cells
    return None


def _is_header(line: str, suffix: str, columns: tuple[str, ...]) -> bool:
    """Tell a header from a message such as "Text, call or write"."""
    found = _header(line, columns)
    if not found or ", " in line:
        return False
    return all(map(_COLUMN_NAME.fullmatch, found[1])) and (len(found[1]) > 1 or suffix != ".txt")
