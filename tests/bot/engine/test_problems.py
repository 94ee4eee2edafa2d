"""A bot that cannot hear or act says so."""

import itertools

import pytest

from bot.events import PlatformError
from bot.store import StoreError


@pytest.mark.parametrize("seconds_fast", [120, -3600])
async def test_a_wrong_clock_gives_way_to_the_platform_s(chat, caplog, seconds_fast):
    fresh, stale = chat.message(), chat.message(age=61)
    chat.platform.time, chat.now = chat.now, chat.now + seconds_fast
    for message in (stale, fresh):
        await chat.inbox.handle(message)
    assert list(chat.platform.replies) == [fresh.id]
    assert caplog.text.count("clock is wrong") == 1


async def test_when_every_message_is_late_the_bot_says_so(chat, caplog):
    for _ in range(10):
        await chat.say(age=120)
    assert "clock" in chat.inbox.problems[0] and caplog.text.count("too old to answer") == 1
    await chat.joke()
    assert chat.inbox.problems == []


async def test_a_channel_that_refuses_posts_is_a_problem_until_one_works(chat):
    chat.platform.failure = PlatformError("allow me Send Messages", lasting=True)
    await chat.say()
    assert "Send Messages" in chat.inbox.problems[0]
    chat.platform.failure = None
    await chat.joke()
    assert chat.inbox.problems == []


@pytest.mark.parametrize("error", [StoreError("It is busy."), RuntimeError()])
async def test_a_message_whose_handling_fails_is_still_counted(chat, monkeypatch, error):
    async def fail(*_):
        raise error

    monkeypatch.setattr(chat.engine.states, "get", fail)
    await chat.say()
    assert chat.metric("twss_messages_total", platform="slack", outcome="error") == 1


async def test_a_platform_s_own_problem_is_stored_for_doctor_while_it_lasts(chat):
    for problems in (["The commands were refused."], []):
        chat.platform.problems = problems
        await chat.engine.store_problems()
        stored = await chat.store.problems.lasting(None, chat.now)
        assert [each.cause for each in stored] == chat.inbox.problems == problems


async def test_a_message_outlasts_a_busy_moment_of_the_database(chat, monkeypatch):
    await chat.restart()
    load, calls = chat.store.servers.load, itertools.count()

    async def busy_every_other_time(names):
        if next(calls) % 2 == 0:
            raise StoreError("It is busy.")
        return await load(names)

    monkeypatch.setattr(chat.store.servers, "load", busy_every_other_time)
    assert await chat.replies_to()


async def test_an_enabled_channel_that_is_out_of_reach_is_found_unasked(chat, caplog, monkeypatch):
    monkeypatch.setattr("bot.engine.hearing.SECONDS_PER_CHANNEL", 0)
    chat.platform.problem = "This channel is private now."
    for _ in range(2):
        await chat.inbox.channels.check_all()
    assert (chat.inbox.problems, caplog.text.count("out of reach")) == ([chat.platform.problem], 1)
    await chat.admin("disable")
    await chat.inbox.channels.check_all()
    assert chat.inbox.problems == []
