"""Whether the bot can hear, act and remember, and if not, why."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bot.store import Store, StoreError

DATABASE_SECONDS = 3.0
PROBLEMS_SHOWN = 10


class PlatformHealth(NamedTuple):
    """One platform's state."""

    connected: bool
    problems: Sequence[str] = ()


class HealthCheck:
    """Builds the answer of `/health`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._probe: asyncio.Task[str | None] | None = None

    async def report(
        self, platforms: Mapping[str, PlatformHealth], draining: bool
    ) -> dict[str, object]:
        """Return the status, each part's state, and any problems."""
        parts = {name: platform.connected for name, platform in platforms.items()}
        problems = [
            f"{name}: {problem}"
            for name, platform in platforms.items()
            for problem in platform.problems[:PROBLEMS_SHOWN]
        ]
        # One platform down is reported, but is no reason for a supervisor to restart the other.
        is_serving = any(parts.values()) and not draining
        database_problem = await self._database_problem()
        parts["database"] = database_problem is None
        if database_problem:
            problems.append(f"database: {database_problem}")
        if not is_serving or database_problem:
            status = "down"
        else:
            status = "ok" if all(parts.values()) and not problems else "degraded"
        return {"status": status, **parts} | ({"problems": problems} if problems else {})

    async def _database_problem(self) -> str | None:
        # Cancelling a query waits for the database too, so a slow one is left to run, and reused.
        if self._probe is None or self._probe.done():
            self._probe = asyncio.create_task(self._try_database())
        probe = self._probe
        await asyncio.wait([probe], timeout=DATABASE_SECONDS)
        return probe.result() if probe.done() else f"No answer in {DATABASE_SECONDS:g} seconds."

    async def _try_database(self) -> str | None:
        try:
            await self._store.servers.load(["health"])
            if self._store.database.write_failure:
                await self._store.probe_write()
        except StoreError as error:
            return str(error)
        return None
