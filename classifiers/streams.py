"""Reads text and JSON of any size in bounded memory."""

import io
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any
from zipfile import BadZipFile

import ijson

from classifiers.errors import UserError

MAX_ROW_CHARS = 10_000_000
MAX_ROW_LINES = 1_100_000
"""Both count the empty rows before a row too. A spreadsheet can leave 1,048,576 of those."""
_CHUNK_CHARS = 256 * 1024

_Events = Iterator[tuple[str, Any]]


class TextStream:
    """UTF-8 text, by line or by chunk. Its reader calls `end_row` after each row."""

    def __init__(self, binary: IO[bytes] | io.BufferedIOBase, name: str) -> None:
        self.name = name
        self.line_number = 0
        self._text = io.TextIOWrapper(binary, encoding="utf-8-sig", newline="")  # type: ignore[type-var]
        self._unread: deque[str] = deque()
        self._start = ""
        self.end_row()

    @property
    def place(self) -> str:
        """The line that was read last, for error messages."""
        return f"{self.name}, line {self.line_number}"

    def peek(self) -> str:
        """Skip the empty lines at the top, and return the start of the first other one."""
        while not self._start and (start := self._text.readline(_CHUNK_CHARS)):
            self._spend(len(start))
            if start.isspace():
                self.line_number += 1
            else:
                self._start = start
        return self._start

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        if self._unread:
            line = self._unread.popleft()
        else:
            line, self._start = self._start, ""
            if not line.endswith(("\n", "\r")):
                rest = self._text.readline(self._left + 1)
                self._spend(len(rest))
                line += rest
            if not line:
                raise StopIteration
        self.line_number += 1
        return line

    def unread(self, lines: list[str]) -> None:
        """Put back the lines that were read last."""
        self._unread.extendleft(reversed(lines))
        self.line_number -= len(lines)

    def read(self, size: int) -> bytes:
        """Return the next chunk, for the JSON parser."""
        if size and self._start:
            chunk, self._start = self._start, ""
        else:
            self._spend(len(chunk := self._text.read(size)))
        return chunk.encode()

    def end_row(self) -> None:
        """Renew the allowance."""
        self._left = MAX_ROW_CHARS
        self._last_line = self.line_number + MAX_ROW_LINES

    def _spend(self, chars: int) -> None:
        self._left -= chars
        if self._left < 0 or self.line_number > self._last_line:
            limit = (
                f"{MAX_ROW_CHARS:,} characters" if self._left < 0 else f"{MAX_ROW_LINES:,} lines"
            )
            raise UserError(
                f"{self.name} goes on for over {limit} without a whole row. "
                "Look for an enormous line, endless empty lines or an unclosed quotation mark."
            )


@contextmanager
def naming_errors(name: str) -> Iterator[None]:
    """Turn a failure to open, unpack or decode a file into one line that names it."""
    try:
        yield
    except UnicodeDecodeError:
        raise UserError(f"{name} is not UTF-8 text. Save it again as UTF-8.") from None
    # zipfile takes a damaged header for a feature that it lacks.
    except (OSError, EOFError, zlib.error, BadZipFile, NotImplementedError) as error:
        cause = getattr(error, "strerror", None) or str(error) or "it ends too soon"
        raise UserError(f"{name} cannot be read: {cause}.") from None


def stream_json(text: TextStream, array_key: str | None = None) -> Iterator[tuple[str | None, Any]]:
    """Yield the items of the top-level array, or else the top-level values, each with key None.

    With `array_key`, a top-level object is yielded member by member, and that member item by item.
    """
    events: _Events = ijson.basic_parse(text, buf_size=_CHUNK_CHARS, multiple_values=True)
    count = 0
    try:
        for event, value in events:
            is_split = array_key and event == "start_map"
            for key in _keys(events) if is_split else [None]:
                start = next(events) if is_split else (event, value)
                is_streamed = start[0] == "start_array" and key in (None, array_key)
                for item in _items(events) if is_streamed else [_value(*start, events)]:
                    text.end_row()
                    count += is_streamed
                    yield key, item
    except UnicodeDecodeError:
        raise
    except (ijson.JSONError, ValueError, ArithmeticError, RecursionError):
        where = f" after item {count:,}" if count else ""
        problem = f"{text.name} is damaged: its JSON is cut short or not valid{where}."
        raise UserError(problem) from None


# ijson's own builders keep a path for each level, which takes gigabytes for deeply nested input.
def _value(event: str, value: Any, events: _Events) -> Any:
    if event == "start_map":
        return {key: _value(*next(events), events) for key in _keys(events)}
    return list(_items(events)) if event == "start_array" else value


def _keys(events: _Events) -> Iterator[str]:
    return (key for _, key in iter(events.__next__, ("end_map", None)))


def _items(events: _Events) -> Iterator[Any]:
    return (_value(*start, events) for start in iter(events.__next__, ("end_array", None)))
