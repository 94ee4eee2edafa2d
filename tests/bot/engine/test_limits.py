"""One member who does everything too often."""

import asyncio

import pytest

from bot.engine import limits
from bot.engine.inbox import TOO_FAST
from bot.events import History
from tests.bot.community import Community
from tests.bot.stand_ins import SAD, WEAK_JOKE


@pytest.fixture
async def chat(sqlite):
    async with Community(sqlite, rate_limits=True).enabled() as chat:
        yield chat


@pytest.mark.parametrize("leaving", ["optout", "Opt out"])
async def test_commands_are_limited_per_member_and_never_block_leaving(chat, leaving):
    answers = [await chat.member("help") for _ in range(limits.COMMANDS.burst + 5)]
    assert answers.count(TOO_FAST) == 5
    assert TOO_FAST not in [await chat.member(line) for line in (leaving, "forget")]
    assert await chat.member("help", "bob") != TOO_FAST
    chat.now += limits.COMMANDS.seconds_each
    assert await chat.member("help") != TOO_FAST


async def test_flags_and_call_outs_are_limited_per_member(chat):
    for _ in range(20):
        await chat.flag(chat.message(WEAK_JOKE), "flagger")
        chat.platform.previous = chat.message(WEAK_JOKE)
        await chat.say("twss", "caller")
    await chat.say("twss", "cy")
    members = [member for member, _ in await chat.votes()]
    counts = [members.count(member) for member in ("flagger", "caller", "cy")]
    assert counts == [limits.FLAGS.burst, limits.CALL_OUTS.burst, 1]


async def test_a_burst_of_jokes_costs_one_look_up(chat):
    await asyncio.gather(*(chat.say() for _ in range(30)))
    assert (chat.platform.look_ups, len(chat.platform.replies)) == (1, 1)


async def test_look_ups_are_limited_only_when_most_lead_nowhere(chat):
    await chat.admin("cooldown 0")
    sombre = History([chat.message(SAD, "cy")])
    for _ in range(limits.LOOK_UPS.burst + 2):
        chat.platform.earlier = sombre
        await chat.say()
        chat.platform.earlier = History()
        await chat.joke()
    chat.platform.earlier, chat.platform.look_ups = sombre, 0
    for _ in range(30):
        await chat.say()
    assert chat.platform.look_ups == limits.LOOK_UPS.burst
    chat.platform.earlier = History()
    assert await chat.replies_to(author="bob")


async def test_the_terminal_has_no_limit(sqlite):
    async with Community(sqlite, "terminal") as chat:
        inbox = chat.engine.inbox(chat.platform)
        assert all(inbox.limiter.take(limits.FLAGS, "you", 0) for _ in range(100))
