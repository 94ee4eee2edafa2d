"""Copies of a whole database: backup, restore, and the move from SQLite to PostgreSQL."""

import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Table, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.settings.scopes import OPERATOR
from bot.store import open_store
from bot.store.database import LOCK_WAIT, sqlite_path
from bot.store.schema import metadata, servers
from classifiers.errors import UserError


def back_up(location: str, target: Path) -> None:
    """Write a consistent copy of an SQLite database, which may be in use, to a new file."""
    source = _existing(location)
    if target.exists():
        raise UserError(f"{target} already exists. Name a new file.")
    with _explained(f"Cannot back up to {target}"), _draft(target) as draft:
        _copy(source, draft)
        draft.replace(target)


def restore(location: str, backup: Path) -> Path | None:
    """Put a backup in the database's place; return where the replaced file was set aside.

    Opt-outs made since the backup are carried over.
    """
    target = _file(location)
    if not backup.is_file():
        raise UserError(f"There is no file {backup}. Name one that `twss-bot backup` wrote.")
    with _explained(f"Cannot restore {backup}"), _draft(target) as draft:
        _copy(backup, draft)
        aside = None
        if target.exists():
            with closing(sqlite3.connect(draft)) as restored, restored:
                restored.executemany(
                    "INSERT OR REPLACE INTO consents (server, member, opted_in) VALUES (?, ?, 0)",
                    _opt_outs(target),
                )
            aside = target.with_name(f"{target.name}.replaced-{time.time_ns()}")
        for suffix in ("", "-wal", "-shm"):
            if (part := Path(f"{target}{suffix}")).exists():
                part.rename(f"{aside}{suffix}") if aside else part.unlink()
        draft.replace(target)
    return aside


async def move(location: str, destination: str) -> int:
    """Copy an SQLite database into an empty PostgreSQL one, all or nothing; count the rows."""
    path = _existing(location)
    if sqlite_path(destination):
        raise UserError("The destination must be a URL like postgresql://user@host/name.")
    _connect_alone(path).close()
    async with (
        open_store(location) as old,
        open_store(destination) as new,
        new.database.write(OPERATOR) as target,
        old.database.write(OPERATOR) as source,
    ):
        await target.execute(servers.delete().filter_by(server=OPERATOR))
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


def _file(location: str) -> Path:
    if path := sqlite_path(location):
        return path
    raise UserError("The database is PostgreSQL already. Use pg_dump and pg_restore on it.")


def _existing(location: str) -> Path:
    if not (path := _file(location)).is_file():
        raise UserError(f"There is no database at {path}. Check --config.")
    return path


def _copy(source: Path, draft: Path) -> None:
    """Copy live rows only, and make sure that the result is a whole database of ours."""
    with closing(sqlite3.connect(source)) as database:
        database.execute("VACUUM INTO ?", (str(draft),))
    with closing(sqlite3.connect(draft)) as copy:
        tables = {name for (name,) in copy.execute("SELECT name FROM sqlite_master")}
        whole = copy.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        if not whole or not {"alembic_version", "actions", "consents"} <= tables:
            raise UserError(f"{source} is not a whole twss-bot database. Use another backup.")


def _connect_alone(path: Path) -> sqlite3.Connection:
    """Connect, unless a bot has the database open."""
    connection = sqlite3.connect(path, timeout=LOCK_WAIT)
    try:
        connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            connection.close()
            raise UserError(f"{path} is in use. Stop the bot first.") from None
    return connection


def _opt_outs(path: Path) -> list[tuple[str, str]]:
    with closing(_connect_alone(path)) as database:
        try:
            query = "SELECT server, member FROM consents WHERE NOT opted_in"
            return database.execute(query).fetchall()
        except sqlite3.DatabaseError:
            # Damage is the usual reason for a restore.
            return []


@contextmanager
def _draft(target: Path) -> Iterator[Path]:
    """Lend a private file beside the target, so that the target appears whole or not at all."""
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder) / "draft.db"
        draft.touch(mode=0o600)
        yield draft


@contextmanager
def _explained(failure: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise UserError(f"{failure}: {error}. Check the path and the free disk space.") from None
