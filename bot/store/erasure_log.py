"""A record of what was erased, so that a restore can erase it from the backup too.

It holds hashes of ids, since the ids are among what is erased.
"""

import hashlib
import time
from enum import StrEnum

from sqlalchemy import delete
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.store.schema import erasures


class Erased(StrEnum):
    """What an entry is about."""

    SERVER = "server"
    LEARNING = "learning"
    """All of a server's text, and the models learned from it."""
    MEMBER = "member"
    CHANNEL = "channel"
    """The text of a channel or thread."""
    TEXT = "text"
    """One message's text."""
    SWITCH = "switch"
    """The setting that turned a detector, or learning, on or off in one scope."""


EntryKey = tuple[str, str, str]


def entry_key(server: str, kind: Erased, *ids: str) -> EntryKey:
    """Return the primary key of the entry about something on a server."""
    return hash_ids(server), kind, hash_ids(server, *ids)


def hash_ids(*ids: str) -> str:
    """Hash a sequence of ids."""
    return hashlib.sha256(ascii([*map(str, ids)]).encode()).hexdigest()[:32]


async def log_erasure(connection: AsyncConnection, server: str, kind: Erased, *ids: str) -> None:
    """Add an entry in the caller's transaction, in place of an earlier one on the same thing."""
    key = dict(zip(erasures.primary_key.columns.keys(), entry_key(server, kind, *ids), strict=True))
    await connection.execute(delete(erasures).filter_by(**key))
    await connection.execute(erasures.insert().values(**key, at=time.time()))
