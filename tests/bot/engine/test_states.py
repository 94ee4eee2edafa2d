import asyncio

from bot.engine.states import StateCache
from bot.settings.scopes import OPERATOR
from bot.store import open_store


async def test_misses_share_queries_and_the_cache_stays_bounded(sqlite, monkeypatch):
    monkeypatch.setattr("bot.engine.states.MAX_ENTRIES", 800)
    async with open_store(sqlite) as store:
        loads, load = [], store.servers.load
        monkeypatch.setattr(store.servers, "load", lambda names: loads.append(names) or load(names))
        states = StateCache(store)
        await asyncio.gather(*(states.get(str(n % 1000)) for n in range(2000)))
        await states.get("999")
        assert len(loads) == 5
        await states.get("0")
        assert loads[5:] == [["0"]]


async def test_a_change_by_the_operator_drops_every_state(sqlite):
    async with open_store(sqlite) as store:
        states = StateCache(store)
        before = await states.get("s")
        await states.refresh()
        assert await states.get("s") is before
        async with store.database.write(OPERATOR) as connection:
            await store.servers.touch(connection, OPERATOR)
        await states.refresh()
        assert await states.get("s") is not before
