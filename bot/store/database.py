"""Connections and transactions: the only code that tells SQLite from PostgreSQL."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Table, event, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from bot.store.schema import PAGE_SIZE
from classifiers.errors import UserError

log = logging.getLogger(__name__)

LOCK_WAIT = 1.0
"""Seconds to wait for another process's lock."""

TURN_WAIT = 1.5
"""Seconds to wait for a connection. With `LOCK_WAIT`, it keeps a command under three seconds."""

_PRAGMAS = (
    f"page_size = {PAGE_SIZE}",
    "journal_mode = WAL",
    "synchronous = FULL",
    "secure_delete = ON",
    "foreign_keys = ON",
)


class StoreError(UserError):
    """The database is locked, full, damaged or out of reach. The transaction was rolled back."""


def database_url(location: str) -> URL:
    """Read the `database` setting, which is a path or a URL."""
    try:
        url = make_url(location) if "://" in location else URL.create("sqlite", database=location)
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        # Hosts hand out URLs in libpq's spelling; asyncpg calls this option `ssl`.
        query = {"ssl" if key == "sslmode" else key: value for key, value in url.query.items()}
        return url.set(drivername="postgresql+asyncpg", query=query)
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return URL.create("sqlite+aiosqlite", database=str(Path(url.database or "").expanduser()))
    raise UserError("The database must be a file's path or a postgresql://user@host/name URL.")


def sqlite_path(location: str) -> Path | None:
    """Return the database's file, or None for PostgreSQL."""
    url = database_url(location)
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def create_private(path: Path) -> None:
    """Make sure that a file exists; a new one is for its owner's eyes only."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)


class Database:
    """Hands out connections, and turns the drivers' errors into `StoreError`."""

    def __init__(self, location: str) -> None:
        url = database_url(location)
        self.path = sqlite_path(location)
        self.name = str(self.path or f"postgresql://{url.host or ''}/{url.database}")
        self.scrub_pending = False
        self._turn = asyncio.Lock()
        self._errors: tuple[type[Exception], ...] = (SQLAlchemyError, sqlite3.Error, OSError)
        options: dict[str, Any] = {"hide_parameters": True, "pool_timeout": TURN_WAIT}
        if self.path:
            with self._translated():
                create_private(self.path)
            options |= {"connect_args": {"timeout": LOCK_WAIT}, "max_overflow": 0}
            self._writer = create_async_engine(url, pool_size=1, **options)
            self._reader = create_async_engine(url, pool_size=3, **options)
            event.listen(self._writer.sync_engine, "connect", _prepare_sqlite)
            event.listen(self._reader.sync_engine, "connect", _prepare_sqlite)
            # Taking the lock at the start makes check-then-insert atomic across processes.
            event.listen(
                self._writer.sync_engine, "begin", lambda c: c.exec_driver_sql("BEGIN IMMEDIATE")
            )
        else:
            self._errors += _postgres_errors()
            limits = {"lock_timeout": f"{LOCK_WAIT * 1000:.0f}"}
            options["connect_args"] = {
                "timeout": 5,
                "command_timeout": 30,
                "server_settings": limits,
            }
            self._writer = create_async_engine(url, pool_pre_ping=True, **options)
            self._reader = self._writer.execution_options(isolation_level="AUTOCOMMIT")

    @asynccontextmanager
    async def read(self) -> AsyncIterator[AsyncConnection]:
        """Lend a connection for queries, which never wait for a writer."""
        with self._translated():
            async with self._reader.connect() as connection:
                yield connection

    @asynccontextmanager
    async def write(self, server: str) -> AsyncIterator[AsyncConnection]:
        """Run a transaction while no other, in any process, writes for that server."""
        with self._translated():
            if self.path:
                async with self._in_turn(), self._writer.begin() as connection:
                    yield connection
            else:
                async with self._writer.begin() as connection:
                    lock = func.pg_advisory_xact_lock(func.hashtextextended(server, 0))
                    await connection.execute(select(lock))
                    yield connection

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """Start an INSERT that can take an ON CONFLICT clause."""
        return sqlite.insert(table) if self.path else postgresql.insert(table)

    async def scrub(self) -> None:
        """Empty SQLite's write-ahead log, where erased rows live on; retried if it is in use."""
        if not self.path:
            return
        self.scrub_pending = True
        try:
            async with self._in_turn(), self.read() as connection:
                result = await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
                self.scrub_pending = bool(result.scalar())
        except StoreError as error:
            log.warning("erased data is still in the write-ahead log", extra={"cause": str(error)})

    async def close(self) -> None:
        """Close every connection."""
        await self._reader.dispose()
        await self._writer.dispose()

    @asynccontextmanager
    async def _in_turn(self) -> AsyncIterator[None]:
        """Queue this process's writers in order, as SQLite's own lock would not."""
        with self._translated():
            async with asyncio.timeout(TURN_WAIT):
                await self._turn.acquire()
        try:
            yield
        finally:
            self._turn.release()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except self._errors as error:
            # Lines after the first can quote a row.
            cause = str(getattr(error, "orig", None) or error).partition("\n")[0] or "it is busy"
            raise StoreError(
                f"Cannot use the database {self.name}: {cause}. "
                "Check the `database` setting, free disk space, and other programs that use it."
            ) from None


def _prepare_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None
    cursor = connection.cursor()
    for pragma in _PRAGMAS:
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()


def _postgres_errors() -> tuple[type[Exception], ...]:
    try:
        import asyncpg
    except ImportError:
        raise UserError("PostgreSQL needs asyncpg. Install `twss-bot[postgres]`.") from None
    return asyncpg.PostgresError, asyncpg.InterfaceError
