"""Two bots on one database, sharing nothing else."""

import asyncio

import pytest

from bot.events import Deleted
from tests.bot.community import SIDE, Community
from tests.bot.stand_ins import PLAIN


@pytest.fixture
async def pair(any_chat, database):
    async with Community(database) as other:
        await other.say(PLAIN)
        yield any_chat, other


async def test_each_message_gets_one_action_and_the_cap_is_shared(pair):
    await pair[0].admin("cooldown 0")
    await pair[0].admin("cap 12")
    messages = [pair[0].message(author=str(n)) for n in range(20)]
    await asyncio.gather(*(bot.inbox.handle(message) for message in messages for bot in pair))
    answered = [message for bot in pair for message in bot.platform.replies]
    assert len(answered) == len(set(answered)) == 12


async def test_the_cooldown_is_shared(pair):
    await asyncio.gather(*(bot.say(author=name) for name in "abc" for bot in pair))
    assert sum(len(bot.platform.replies) for bot in pair) == 1


async def test_an_opt_out_or_a_disable_on_one_binds_the_other_at_once(pair):
    one, other = pair
    await one.member("optout", "ann")
    assert not await other.replies_to(author="ann")
    await one.admin("disable")
    assert not await other.replies_to(author="bob")


async def test_an_enable_on_one_reaches_the_other(pair):
    one, other = pair
    await one.admin("enable", SIDE)
    await other.engine.states.refresh()
    assert await other.replies_to(place=SIDE)


async def test_a_reply_that_an_opt_out_elsewhere_overtook_is_deleted(pair):
    one, other = pair
    other.platform.gate.clear()
    posting = asyncio.create_task(other.say())
    await other.platform.replying.wait()
    await one.member("optout")
    other.platform.gate.set()
    message = await posting
    assert other.platform.deleted == [f"re-{message.id}"]


async def test_votes_and_deletions_may_reach_either(pair):
    one, other = pair
    message = await one.say()
    await other.react(f"re-{message.id}", "👍")
    await other.inbox.handle(Deleted("s1", (message.id,)))
    assert await one.votes() == [("bob", 1)]
    assert other.platform.deleted == [f"re-{message.id}"]
