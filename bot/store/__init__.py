"""All SQL, on SQLite or PostgreSQL. The database is created and migrated when it is opened."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.store import migrations
from bot.store.actions import Actions
from bot.store.database import Database, StoreError
from bot.store.erasure import Erasure
from bot.store.learning import Learning
from bot.store.problems import Problems
from bot.store.schema import times
from bot.store.servers import Servers
from bot.store.votes import Votes

__all__ = ["Store", "StoreError", "open_store"]


class Store:
    """The parts of the store, on one database."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.servers = Servers(database)
        self.actions = Actions(database)
        self.votes = Votes(database)
        self.erasure = Erasure(database, self.servers)
        self.learning = Learning(database, self.servers)
        self.problems = Problems(database)

    async def probe_write(self) -> None:
        """Write one row, which updates `database.write_failure`; raise `StoreError` if it fails."""
        async with self.database.write("probe") as connection:
            await connection.execute(times.delete().filter_by(name="probe"))
            await connection.execute(times.insert().values(name="probe", at=time.time()))

    async def check(self) -> None:
        """Raise `StoreError` unless the database is whole and can be written to."""
        await self.probe_write()
        if self.database.path:
            async with self.database.read() as connection:
                if (await connection.exec_driver_sql("PRAGMA quick_check")).scalar() != "ok":
                    raise StoreError(
                        f"The database {self.database.name} is damaged. "
                        "Run `twss-bot restore` with your latest backup."
                    )


@asynccontextmanager
async def open_store(location: str) -> AsyncIterator[Store]:
    """Open an SQLite file or a PostgreSQL URL."""
    database = Database(location)
    try:
        async with database.write("migrations") as connection:
            await connection.run_sync(migrations.upgrade)
        yield Store(database)
    finally:
        await database.close()
