"""Nothing is lost to a wrong clock."""

import pytest

from bot.events import ReactionsCleared
from bot.policy import DAY
from bot.store import open_store
from bot.store.clock import trusted_time
from bot.store.upkeep import upkeep_jobs
from tests.bot.community import Community
from tests.bot.store.test_erasure import populate, upkeep, words

START = 1_800_000_000.0


@pytest.mark.parametrize(
    ("readings", "trusted"),
    [
        pytest.param([(0.04, None)], 0.04, id="an hour later"),
        pytest.param([(365, None)] * 3, 0, id="a year ahead"),
        pytest.param([(365, 3)], 0, id="a year ahead of the platform"),
        pytest.param([(3, 365)], 0, id="the platform a year ahead"),
        pytest.param([(365, None), (0.04, None), (373, None)], 0.04, id="corrected in between"),
        pytest.param([(365, 365)], 365, id="a long stop that the platform confirms"),
        pytest.param([(365, None), (373, None)], 365, id="a long stop with no platform"),
        pytest.param([(3, None), (365, None)], 3, id="a short stop, then a year ahead"),
        pytest.param([(365, None), (3, None), (11, None)], 3, id="a year ahead, then a stop"),
        pytest.param([(365, 3), (373, 11)], 3, id="always a year ahead"),
    ],
)
async def test_the_trusted_time_after_readings_of_machine_and_platform(sqlite, readings, trusted):
    async with open_store(sqlite) as store:
        for days in [(0, 0), *readings]:
            machine, platform = (None if day is None else START + day * DAY for day in days)
            result = await trusted_time(store.database, machine, platform)
    assert result == START + trusted * DAY


async def test_a_start_a_year_ahead_erases_nothing_until_a_platform_agrees(any_chat):
    await populate(any_chat)
    await upkeep(any_chat)
    any_chat.now += 365 * DAY
    await any_chat.restart()
    platform_time = None
    jobs = upkeep_jobs(any_chat.config, any_chat.store, lambda: any_chat.now, lambda: platform_time)
    for _, job in jobs:
        await job()
    assert len(await words(any_chat)) == len(await any_chat.votes()) == 4
    platform_time = any_chat.now
    for _, job in jobs:
        await job()
    assert not await words(any_chat)


async def test_an_action_dated_a_year_ahead_neither_silences_nor_outstays(chat):
    chat.now += 365 * DAY
    await chat.joke()
    chat.now -= 365 * DAY
    await chat.joke()
    await upkeep(chat, platform_time=chat.now)
    assert max(row.created_at for row in await chat.rows("actions")) <= chat.now


async def test_votes_follow_the_order_of_events_when_the_clock_steps_back(database):
    async with Community(database, "discord").enabled() as chat:
        reply = await chat.joke()
        for emoji, added, votes in (("👍", True, [1]), ("👎", True, [-1]), ("👎", False, [1])):
            await chat.react(reply, emoji, added=added)
            assert [value for _, value in await chat.votes()] == votes
            chat.now -= 120
        await chat.inbox.handle(ReactionsCleared("s1", reply))
        assert await chat.votes() == []
