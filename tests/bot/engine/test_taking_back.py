"""When a joke goes wrong, or its message goes away."""

import asyncio
from contextlib import contextmanager
from dataclasses import replace

import pytest

from bot.engine.sending import OPT_OUT_REACH
from bot.events import ChannelDeleted, Deleted, Edited, MemberKind, PlatformError, Removed
from bot.store import StoreError
from tests.bot.community import MAIN, SIDE, THREAD, Community
from tests.bot.stand_ins import SARCASM


@contextmanager
def full_disk(chat):
    def refuse(*_, **__):
        raise StoreError("The disk is full.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chat.store.database, "write", refuse)
        yield


async def test_a_reply_goes_when_the_votes_against_lead_by_three(any_chat):
    reply = await any_chat.joke()
    await any_chat.react(reply, "👍", "fan")
    for member in "abc":
        await any_chat.react(reply, "👎", member)
        await any_chat.react(reply, "😬", member)
    assert any_chat.platform.deleted == []
    await any_chat.react(reply, "👍", "fan", added=False)
    await any_chat.inbox.handle(Deleted("s1", (reply,)))
    assert any_chat.platform.deleted == [reply]
    assert await any_chat.votes() == [(member, -1) for member in "abc"]


async def test_three_flags_remove_a_mark(chat):
    await chat.admin("enable sarcasm")
    message = await chat.say(SARCASM)
    for member in "abc":
        assert chat.platform.reactions
        await chat.flag(message, member)
    assert chat.platform.reactions == []


async def test_an_admin_s_cross_removes_any_reply_and_a_bot_s_thumb_is_no_vote(chat):
    chat.platform.member_kinds = {"boss": MemberKind.ADMIN, "robot": MemberKind.BOT}
    reply = await chat.joke()
    await chat.react(reply, "👍", "robot", member_kind=None)
    await chat.react(reply, "x", "bob", member_kind=None)
    assert chat.platform.deleted == []
    await chat.react(reply, "x", "boss", member_kind=None)
    assert (chat.platform.deleted, await chat.votes()) == ([reply], [("boss", -1)])


async def test_an_opt_out_takes_back_the_last_hour(any_chat):
    await any_chat.admin("cooldown 0")
    await any_chat.joke()
    any_chat.now += OPT_OUT_REACH
    recent, _ = await any_chat.joke(), await any_chat.joke(author="bob")
    await any_chat.restart()
    await any_chat.member("optout")
    await any_chat.engine.idle()
    assert any_chat.platform.deleted == [recent]


@pytest.mark.parametrize(("others", "votes"), [((), [("moderator", -1)]), (("a", "b"), [])])
async def test_a_moderator_s_deletion_is_a_vote_unless_it_is_a_purge(chat, others, votes):
    reply = await chat.joke()
    for _ in range(2):
        await chat.inbox.handle(Deleted("s1", (reply, *others)))
    assert await chat.votes() == votes


async def test_our_own_deletion_is_no_moderator_s_to_another_process(chat, sqlite):
    message = await chat.say()
    async with Community(sqlite) as other:

        async def delete_and_echo(place, reply):
            await other.inbox.handle(Deleted("s1", (reply,)))

        chat.platform.delete = delete_and_echo
        await chat.flag(message, "ann")
        await chat.engine.idle()
    assert await chat.votes() == [("ann", -1)]


async def test_a_removal_that_failed_is_tried_again_at_the_next_objection(chat, monkeypatch):
    async def refuse(*_):
        raise PlatformError("HTTP 500")

    message = await chat.say()
    with monkeypatch.context() as patch:
        patch.setattr(chat.platform, "delete", refuse)
        await chat.flag(message, "ann")
        await chat.engine.idle()
    await chat.flag(message, "ann")
    await chat.engine.idle()
    assert chat.platform.deleted == [f"re-{message.id}"]


@pytest.mark.parametrize("during_the_post", [False, True])
async def test_a_removal_that_failed_is_tried_again_unasked(chat, monkeypatch, during_the_post):
    async def refuse(*_):
        raise PlatformError("HTTP 429")

    chat.platform.gate.clear()
    posting = asyncio.create_task(chat.inbox.handle(message := chat.message()))
    await chat.platform.replying.wait()
    with monkeypatch.context() as patch:
        patch.setattr(chat.platform, "delete", refuse)
        if not during_the_post:
            chat.platform.gate.set()
            await posting
        await chat.inbox.handle(Deleted("s1", (message.id,)))
        chat.platform.gate.set()
        await chat.engine.idle()
    for _ in range(2):
        await chat.engine.retry_removals()
    assert chat.platform.deleted == [f"re-{message.id}"]
    assert [row.status for row in await chat.rows("actions")] == ["removed"]


async def test_on_a_full_disk_the_reply_goes_at_once_and_the_text_when_it_can(chat):
    await chat.admin("learning on")
    message = await chat.say()
    with full_disk(chat):
        deleting = asyncio.create_task(chat.inbox.handle(Deleted("s1", (message.id,))))
        async with asyncio.timeout(10):
            while not chat.platform.deleted:  # noqa: ASYNC110
                await asyncio.sleep(0.005)
        await chat.inbox.handle(Deleted("s1", tuple(chat.platform.deleted)))
        assert await chat.rows("texts")
    await deleting
    await chat.engine.idle()
    assert (await chat.rows("texts"), await chat.votes()) == ([], [])
    assert chat.platform.deleted == [f"re-{message.id}"]


@pytest.mark.parametrize(("deleted", "left"), [("t1", 2), ("main", 1)])
async def test_a_deleted_channel_or_thread_takes_its_text_along(chat, deleted, left):
    for line in ("learning on", "enable everywhere", "cooldown 0 everywhere"):
        await chat.admin(line)
    for place in (MAIN, THREAD, SIDE):
        await chat.joke(place=place)
    under_way = chat.message(place=THREAD)
    await chat.inbox.handle(ChannelDeleted("s1", deleted))
    await chat.inbox.handle(under_way)
    assert len(await chat.inbox.places_with_text()) == left
    assert len(await chat.rows("texts")) == left


async def test_a_message_from_before_a_removal_stores_nothing_after_it(sqlite):
    async with Community(sqlite, defaults={"enabled": "jokes"}) as chat:
        message = chat.message()
        await chat.inbox.handle(Removed("s1"))
        await chat.inbox.handle(message)
        assert await chat.rows("servers") == []
        assert await chat.replies_to()


@pytest.mark.parametrize("change", ["deletion", "edit", "channel", "removal"])
async def test_overload_drops_messages_and_votes_but_never_an_erasure(chat, monkeypatch, change):
    await chat.admin("learning on")
    message = await chat.say()
    monkeypatch.setattr("bot.engine.tracking.EventTracker.pending", 10**9)
    await chat.say()
    await chat.react(f"re-{message.id}", "👍")
    assert await chat.votes() == []
    events = {
        "deletion": Deleted("s1", (message.id,)),
        "edit": Edited(replace(message, text="(removed)")),
        "channel": ChannelDeleted("s1", MAIN.channel),
        "removal": Removed("s1"),
    }
    await chat.inbox.handle(events[change])
    assert chat.metric("twss_messages_total", platform="slack", outcome="late") == 1
    assert await chat.rows("texts") == []
