"""Sorts more items than fit in memory."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from classifiers.errors import UserError


class Spool:
    """JSON values by key, read back in order of time and then of arrival."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._count = 0
        connection.execute("CREATE TABLE items (time, key, value, UNIQUE (key, time))")
        connection.execute("CREATE INDEX by_time ON items (time)")

    def __len__(self) -> int:
        return self._count

    def add(self, time: float, key: str, value: object) -> None:
        """Keep a value, unless one with that time and key is there."""
        row = time, json.dumps(key), json.dumps(value)
        added = self._connection.execute("INSERT OR IGNORE INTO items VALUES (?, ?, ?)", row)
        self._count += added.rowcount

    def get(self, key: str) -> Any:
        """Return a value that has this key, or None."""
        found = self._connection.execute("SELECT value FROM items WHERE key = ?", [json.dumps(key)])
        return next((json.loads(value) for (value,) in found), None)

    def __iter__(self) -> Iterator[Any]:
        rows = self._connection.execute("SELECT value FROM items ORDER BY time, rowid")
        return (json.loads(value) for (value,) in rows)


@contextmanager
def open_spool() -> Iterator[Spool]:
    """Lend a spool in SQLite's nameless temporary file, which goes even if we are killed."""
    try:
        with closing(sqlite3.connect("")) as connection:
            yield Spool(connection)
    except sqlite3.OperationalError as error:
        raise UserError(
            f"Cannot use the temporary folder: {error}. Free some space, or set TMPDIR."
        ) from None
