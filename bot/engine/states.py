"""Servers' state in memory, so that an ordinary message costs no query."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from itertools import islice

from cachetools import TTLCache

from bot.settings.scopes import OPERATOR, ServerState
from bot.store import Store
from bot.store.retries import retry_on_store_error

MAX_ENTRIES = 200_000
"""Servers, scopes and opt-outs held in all."""

MAX_AGE = 600
"""Seconds until a state is read again even if no change was seen."""

_CLOCK_SKEW = 30
_LOAD_AT_ONCE = 200


class StateCache:
    """May lag another process by one `refresh`; the claim catches that before any action."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._states: TTLCache[str, ServerState] = TTLCache(MAX_ENTRIES, MAX_AGE, getsizeof=_size)
        self._wanted: dict[str, asyncio.Future[ServerState]] = {}
        self._loader: asyncio.Task[None] | None = None
        self._refreshed_at = time.time()
        self._operator_revision: str | None = None

    async def get(self, server: str, seconds: float = 0.0) -> ServerState:
        """Return a server's state as last seen, waiting so long for a database in trouble."""
        cached = self._states.get(server)
        return cached or await retry_on_store_error(partial(self.reload, server), seconds)

    async def reload(self, server: str) -> ServerState:
        """Return a server's state as it is now. Requests that arrive together share a query."""
        self._states.pop(server, None)
        if server not in self._wanted:
            self._wanted[server] = asyncio.get_running_loop().create_future()
        if self._loader is None or self._loader.done():
            self._loader = asyncio.create_task(self._load_wanted())
        return await asyncio.shield(self._wanted[server])

    async def refresh(self) -> None:
        """Drop the states that another process has changed."""
        started = time.time()
        revisions = await self._store.servers.changed_since(self._refreshed_at - _CLOCK_SKEW)
        self._refreshed_at = started
        if (revision := revisions.pop(OPERATOR, None)) not in (None, self._operator_revision):
            self._operator_revision = revision
            self._states.clear()
        for server, revision in revisions.items():
            if (state := self._states.get(server)) and state.revision != revision:
                self._states.pop(server, None)

    async def close(self) -> None:
        """Let a query that is under way finish."""
        if self._loader:
            await self._loader

    async def _load_wanted(self) -> None:
        while self._wanted:
            names = list(islice(self._wanted, _LOAD_AT_ONCE))
            waiting = {name: self._wanted.pop(name) for name in names}
            try:
                states = await self._store.servers.load(names)
            except Exception as error:
                for future in waiting.values():
                    future.set_exception(error)
                continue
            for name, future in waiting.items():
                future.set_result(states[name])
                # A newer request means that this answer may be out of date already.
                if name not in self._wanted:
                    with suppress(ValueError):  # Larger than the whole cache.
                        self._states[name] = states[name]


def _size(state: ServerState) -> int:
    return 8 + 2 * len(state.overrides) + len(state.consent) // 2
