from unittest.mock import AsyncMock

from bot.events import Place, PlatformError
from bot.policy import DAY
from bot.store import StoreError
from tests.bot.community import SIDE


async def answers(chat):
    return [
        await chat.member("why"),
        *[await chat.admin(f"status {s}") for s in ("", "everywhere")],
    ]


async def test_status_everywhere_lists_the_channels(chat):
    await chat.admin("enable both", SIDE)
    await chat.admin("mode preview", SIDE)
    await chat.admin("cooldown 0", Place("s1", "unused"))
    assert (await chat.admin("status everywhere")).splitlines() == [
        "I am on in 2 channels, and off in all others.",
        "• Jokes: <#main>",
        "• Jokes and sarcasm marks, in preview: <#side>",
    ]
    await chat.admin("enable everywhere")
    await chat.admin("disable", SIDE)
    assert (await chat.admin("status everywhere")).splitlines() == [
        "I am on in every channel that I can see, except as listed.",
        "• Off: <#side>",
        "• Jokes: every other channel",
    ]


async def test_a_used_up_cap_is_shown_for_as_long_as_it_holds(any_chat):
    await any_chat.admin("cap 1")
    await any_chat.joke()
    await any_chat.restart()
    any_chat.now += DAY - 7200
    for answer in await answers(any_chat):
        assert "cap of 1 joke is used up. The next can come in 2 hours" in answer
    any_chat.now += 7200
    assert "used up" not in "".join(await answers(any_chat))


async def test_unreadable_history_is_named_until_it_can_be_read(chat):
    readable = chat.platform.earlier
    chat.platform.earlier = PlatformError("Allow <Read Message History>.", lasting=True)
    await chat.say()
    await chat.restart()
    assert all("Allow &lt;Read Message History>." in answer for answer in await answers(chat))
    assert "History" not in await chat.member("why", place=SIDE)
    chat.platform.earlier = readable
    await chat.joke()
    assert "History" not in "".join(await answers(chat))


async def test_whatever_else_keeps_the_bot_from_working_is_named(chat, monkeypatch):
    chat.platform.problem = "This channel is private now."
    chat.platform.problems = ["The app lacks a scope."]
    chat.platform.connected = False
    chat.store.database.write_failure = "/secret/path is full"
    monkeypatch.setattr(chat.store, "probe_write", AsyncMock(side_effect=StoreError("/secret")))
    for answer in await answers(chat):
        assert all(cause in answer for cause in ("private now", "a scope", "is down", "database"))
        assert "secret" not in answer
    monkeypatch.undo()
    assert "database" not in await chat.member("why")


async def test_messages_that_all_come_too_late_are_named(chat):
    for _ in range(3):
        await chat.say(age=120)
    assert all("over a minute old" in answer for answer in await answers(chat))


async def test_previews_are_linked_only_where_the_admin_may_read(chat):
    await chat.admin("mode preview")
    message = await chat.say()
    assert f"link/{message.id}" in await chat.admin("status", SIDE)
    chat.platform.unreadable.add(("main", "boss"))
    assert message.id not in await chat.admin("status", SIDE)
