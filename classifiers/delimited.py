"""Reads the rows of CSV and TSV, as programs and people save them."""

import csv
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice

from classifiers.errors import UserError
from classifiers.streams import MAX_ROW_CHARS, TextStream

LINES_ABOVE_HEADER = 20
LINES_AFTER_QUOTE = 50
"""How far to look for the end of a TSV's quotation, before taking its mark for plain text."""
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\0"

_reader = partial(csv.reader, skipinitialspace=True, strict=True)


class NoHeaderError(UserError):
    """No line near the top names the wanted columns."""


def parse_header(line: str, columns: Sequence[str]) -> tuple[str, list[str]] | None:
    """Return a line's separator and its names in lower case, if it names all the columns."""
    for separator in _SEPARATORS:
        cells = [cell.strip().strip('"').strip().lower() for cell in line.split(separator)]
        if set(columns) <= set(cells):
            # With one column nothing is separated, so a comma is only a comma.
            return (separator if len(cells) > 1 else _NO_SEPARATOR), cells
    return None


def read_rows(
    text: TextStream, columns: Sequence[str], is_tsv: bool = False
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the place of each row that is not empty, and its cells by column."""
    headers = (parse_header(line, columns) for line in islice(text, LINES_ABOVE_HEADER))
    separator, header = next(filter(None, headers), ("", []))
    if not header:
        raise NoHeaderError(f"{text.name} needs a header row that names: {', '.join(columns)}.")
    for column in columns:
        if header.count(column) > 1:
            raise UserError(f'{text.name} has two columns called "{column}". Rename one.')
    may_be_unquoted = separator == "\t" or (is_tsv and separator == _NO_SEPARATOR)
    csv.field_size_limit(2 * MAX_ROW_CHARS)
    for line in text:
        if line.isspace():
            continue
        place = text.place
        if may_be_unquoted and '"' in line and _has_plain_quotes(line, text, len(header)):
            cells = line.rstrip("\r\n").split(separator)
        else:
            try:
                cells = next(_reader(chain([line], text), delimiter=separator))
            except csv.Error as error:
                raise UserError(f"{place}: {error}. Check the quotation marks.") from None
        if "".join(cells[len(header) :]).strip():
            raise UserError(f'{place} has too many cells. Quote text that holds "{separator}".')
        if "".join(cells).strip():
            text.end_row()
            yield place, dict(zip(header, cells, strict=False))


def _has_plain_quotes(line: str, text: TextStream, width: int) -> bool:
    """Say whether a TSV line's quotation marks are part of its text.

    Spreadsheets quote a TSV's cells, and most other programs do not. The marks are text if they
    are malformed as quoting, or if as quoting they would swallow a needed tab or whole rows.
    """
    rows = _reader([line, '"'], delimiter="\t")
    try:
        cells = next(rows)
    except csv.Error:
        return True
    if line.count("\t") != width - 1:
        return False
    if rows.line_num == 1:
        return len(cells) < width
    if width == 1:
        raise UserError(
            f"{text.place} opens a quotation, so the next line may be a new row or more of this "
            "one. Add an id column, or save the file as CSV."
        )
    following = []
    for later in islice(text, LINES_AFTER_QUOTE):
        following.append(later)
        if '"' in later:
            break
    text.unread(following)
    return all(
        later.count("\t") == width - 1 and (line[0] == "\t" or later[0] != "\t")
        for later in following
        if not later.isspace()
    )
