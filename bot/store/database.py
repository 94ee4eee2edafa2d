"""Connections and transactions, on SQLite or PostgreSQL."""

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

from bot.store import postgres
from bot.store.schema import PAGE_SIZE
from classifiers.errors import UserError

log = logging.getLogger(__name__)

LOCK_WAIT = 1.0
"""Seconds to wait for another process's lock."""

TURN_WAIT = 1.5
"""Seconds to wait for a connection. With `LOCK_WAIT`, it keeps a command under three seconds."""

SCRUB_WAIT = 0.25
"""Seconds that emptying the write-ahead log waits for readers, while writers wait for it."""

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
        return url.set(drivername="postgresql")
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
        self.write_failure: str | None = None
        """Why the last write failed; None once one has worked."""
        self.scrub_pending = False
        """Whether erased rows are still in the write-ahead log."""
        self._turn = asyncio.Lock()
        self._errors: tuple[type[Exception], ...] = (SQLAlchemyError, sqlite3.Error, OSError)
        options: dict[str, Any] = {"hide_parameters": True, "pool_timeout": TURN_WAIT}
        if self.path:
            with self._translated():
                create_private(self.path)
            options |= {"connect_args": {"timeout": LOCK_WAIT}, "max_overflow": 0}
            self._writer = create_async_engine(url, pool_size=1, **options)
            self._reader = create_async_engine(url, pool_size=3, **options)
            self._scrubber = create_async_engine(url, pool_size=1, **options)
            for engine in (self._writer, self._reader, self._scrubber):
                event.listen(engine.sync_engine, "connect", _prepare_sqlite)
            # Taking the lock at the start makes check-then-insert atomic across processes.
            event.listen(
                self._writer.sync_engine, "begin", lambda c: c.exec_driver_sql("BEGIN IMMEDIATE")
            )
        else:
            self._errors += postgres.driver_errors()
            with self._translated():
                self._writer = postgres.create_engine(url, **options)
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
        try:
            with self._translated():
                async with self._transaction(server) as connection:
                    before = await self._rows_changed(connection)
                    yield connection
                    # On a full disk, a transaction that changes nothing still succeeds.
                    wrote = before is None or before != await self._rows_changed(connection)
        except StoreError as error:
            self.write_failure = str(error)
            raise
        if wrote:
            self.write_failure = None

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """Start an INSERT that can take an ON CONFLICT clause."""
        return sqlite.insert(table) if self.path else postgresql.insert(table)

    async def scrub(self, retry: bool = False) -> None:
        """Empty SQLite's write-ahead log, where erased rows live on.

        A long read, such as a backup, prevents that, and writers must not wait for it. So after
        one failure, calls do nothing until a `retry`, which does not wait, has worked.
        """
        if not self.path or (self.scrub_pending and not retry):
            return
        wait = 0 if retry else SCRUB_WAIT
        try:
            with self._translated():
                async with self._in_turn(), self._scrubber.connect() as connection:
                    if self.scrub_pending and not retry:
                        return
                    self.scrub_pending = True
                    await connection.exec_driver_sql(f"PRAGMA busy_timeout = {wait * 1000:.0f}")
                    result = await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
                    self.scrub_pending = bool(result.scalar())
        except StoreError as error:
            self.scrub_pending = True
            if not retry:
                cause = {"cause": str(error)}
                log.warning("erased data is still in the write-ahead log", extra=cause)

    async def close(self) -> None:
        """Close every connection."""
        if self.path:
            for engine in (self._reader, self._scrubber, self._writer):
                await engine.dispose()
        else:
            await self._writer.dispose()

    @asynccontextmanager
    async def _transaction(self, server: str) -> AsyncIterator[AsyncConnection]:
        if self.path:
            async with self._in_turn(), self._writer.begin() as connection:
                yield connection
        else:
            async with self._writer.begin() as connection:
                # Set for this transaction only, as PgBouncer shares its connections.
                limit = func.set_config("lock_timeout", f"{LOCK_WAIT * 1000:.0f}", True)
                lock = func.pg_advisory_xact_lock(func.hashtextextended(server, 0))
                await connection.execute(select(limit, lock))
                yield connection

    async def _rows_changed(self, connection: AsyncConnection) -> int | None:
        """Count the rows that an SQLite connection has changed since it was opened."""
        driver: Any = (await connection.get_raw_connection()).driver_connection
        return driver.total_changes if self.path else None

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
            cause = str(getattr(error, "orig", None) or error).partition("\n")[0]
            cause = cause or ("it is busy" if self.path else "it does not answer")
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
