"""Copies of a whole database: a backup, and the move from SQLite to PostgreSQL."""

import os
from pathlib import Path

from sqlalchemy import Table, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.settings.scopes import OPERATOR
from bot.store import open_store
from bot.store.database import sqlite_path
from bot.store.files import (
    connect_alone,
    copy_database,
    draft_beside,
    existing_database,
    explained,
)
from bot.store.schema import metadata, servers, times
from classifiers.errors import UserError


def back_up(location: str, target: Path) -> None:
    """Write a consistent copy of an SQLite database, which may be in use, to a new file."""
    source = existing_database(location)
    with explained(f"Cannot back up to {target}"):
        if target.exists():
            raise UserError(f"{target} already exists. Name a new file.")
        with draft_beside(target) as draft:
            copy_database(source, draft)
            with draft.open("r+b") as written:
                os.fsync(written)
            draft.replace(target)


async def move(location: str, destination: str) -> int:
    """Copy an SQLite database into an empty PostgreSQL one, all or nothing; count the rows."""
    path = existing_database(location)
    if sqlite_path(destination):
        raise UserError("The destination must be a URL like postgresql://user@host/name.")
    with explained(f"Cannot read {path}"):
        connect_alone(path).close()
    async with (
        open_store(location) as old,
        open_store(destination) as new,
        new.database.write(OPERATOR) as target,
        old.database.write(OPERATOR) as source,
    ):
        # `doctor` leaves these rows in an empty database.
        await target.execute(servers.delete().filter_by(server=OPERATOR))
        await target.execute(times.delete())
        for table in metadata.sorted_tables:
            if (await target.execute(select(table).limit(1))).first():
                raise UserError(f"{new.database.name} already holds data. Name an empty database.")
        return sum([await _copy_table(table, source, target) for table in metadata.sorted_tables])


async def _copy_table(table: Table, source: AsyncConnection, target: AsyncConnection) -> int:
    count = 0
    query = select(*(column for column in table.c if column.name != "padding"))
    async for rows in (await source.stream(query)).partitions(1000):
        await target.execute(table.insert(), [row._asdict() for row in rows])
        count += len(rows)
    if count and "id" in table.c:
        sequence = func.pg_get_serial_sequence(table.name, "id")
        await target.execute(select(func.setval(sequence, func.max(table.c.id))))
    return count
