"""The erasures, opt-outs and switch-offs since a backup, read from the file that it replaces."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bot.store.erasure_log import EntryKey, Erased, entry_key
from bot.store.files import connect_alone, is_whole

SettingKey = tuple[str, str, str]
"""A server, a scope and a setting's name."""

_ERASURE_LOG = "SELECT server_hash, kind, hash, at FROM erasures"
_SETTINGS = """
    SELECT server, scope, key, value FROM settings WHERE json_valid(value) AND value LIKE '[_%]'
"""
_MESSAGES = "SELECT server, message FROM actions"
# Each thing that is held about a message, with the kind of erasure that removes it.
_HELD = """
    SELECT actions.server, message, 'text', message FROM actions JOIN texts ON action = id
    UNION SELECT server, message, 'member', author FROM actions WHERE author IS NOT NULL
    UNION SELECT server, message, 'member', member FROM actions JOIN signals ON action = id
"""


@dataclass
class LaterChoices:
    """What the replaced file records, as far as it can be read."""

    erased: set[EntryKey] = field(default_factory=set)
    """What has been erased since the backup."""
    erasure_log: dict[EntryKey, float] = field(default_factory=dict)
    opt_outs: list[tuple[str, str]] = field(default_factory=list)
    settings: dict[SettingKey, Any] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)
    """Which of `erasures`, `opt-outs` and `switch-offs` could not be read in full."""
    damaged: bool = False


def read_later_choices(replaced: Path, backup: Path) -> LaterChoices:
    """Compare a database, which may be damaged, with a whole backup of it."""
    later = LaterChoices()
    with closing(connect_alone(replaced)) as old, closing(sqlite3.connect(backup)) as restored:

        def readable(query: str, what: str) -> Iterator[Any]:
            try:
                yield from (row for row in old.execute(query) if _is_sound(row))
            except (sqlite3.DatabaseError, UnicodeError):
                later.unreadable.append(what)

        whole = is_whole(old)
        # With this, SQLite reads what it can of a truncated file or a damaged schema.
        old.execute("PRAGMA writable_schema = ON")
        query = "SELECT server, member FROM consents NOT INDEXED WHERE NOT opted_in"
        later.opt_outs = list(readable(query, "opt-outs"))
        for server, scope, key, value in readable(_SETTINGS, "switch-offs"):
            later.settings[server, scope, key] = json.loads(value)[0]
        if not _predates_erasure_log(old):
            later.erasure_log = {row[:3]: row[3] for row in readable(_ERASURE_LOG, "erasures")}
        later.damaged = bool(later.unreadable) or not whole

        # Entries are compared and never ordered by time, so a wrong clock does not matter.
        known = set() if _predates_erasure_log(restored) else set(restored.execute(_ERASURE_LOG))
        later.erased = {key for key, at in later.erasure_log.items() if (*key, at) not in known}
        if _predates_erasure_log(restored) or "erasures" in later.unreadable:
            try:
                later.erased |= _missing_rows(old, restored)
            except (sqlite3.DatabaseError, UnicodeError):
                later.unreadable += [] if "erasures" in later.unreadable else ["erasures"]
                later.damaged = True
    return later


def _missing_rows(old: sqlite3.Connection, restored: sqlite3.Connection) -> set[EntryKey]:
    """Infer erasures from what the backup holds about a message, and the old file does not."""
    messages, held = set(old.execute(_MESSAGES)), set(old.execute(_HELD))
    return {
        entry_key(server, Erased(kind), subject)
        for server, message, kind, subject in set(restored.execute(_HELD)) - held
        if (server, message) in messages
    }


def _predates_erasure_log(database: sqlite3.Connection) -> bool:
    try:
        return database.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]
    except (sqlite3.DatabaseError, UnicodeError):
        return False


def _is_sound(row: tuple[object, ...]) -> bool:
    """Say whether a row could be one of ours; a damaged page can yield NULLs and raw bytes."""
    return all(isinstance(value, str) for value in row[:3]) and isinstance(row[-1], str | float)
