import asyncio
from dataclasses import replace

import numpy as np
import pytest

from bot.events import Deleted, Joined, PlatformError
from bot.learning.model import LearnedModel, current_versions
from bot.policy import DAY, Silence
from bot.store.records import Change
from classifiers.verdict import Detector
from tests.bot.community import ELSEWHERE, MAIN, SIDE, THREAD, Community
from tests.bot.stand_ins import BOTH, JOKE, PLAIN, SAD, SARCASM


async def test_a_joke_is_answered_seeded_and_recorded_without_its_text(any_chat):
    message = await any_chat.say(JOKE)
    await any_chat.say(PLAIN, "bob")
    reply = f"re-{message.id}"
    assert any_chat.platform.replies == {message.id: "That's what she said"}
    assert any_chat.platform.reactions == [(reply, "👍"), (reply, "👎")]
    [row] = await any_chat.rows("actions")
    assert (row.twss, row.sarcasm, row.threshold) == (0.999, 0.1, 100 / 101)
    assert (row.model_version, row.reply, row.status) == ("scripted-1", reply, "done")
    assert await any_chat.rows("texts") == []


async def test_nothing_is_scored_where_no_action_is_possible(chat):
    await chat.say(place=SIDE)
    await chat.say(age=61)
    await chat.member("optout", "cy")
    await chat.say(author="cy")
    await chat.admin("pause")
    await chat.say()
    assert chat.classifier.seen == []
    await chat.admin("resume")
    await chat.joke()
    assert len(chat.classifier.seen) == len(chat.platform.replies) == 1


async def test_a_redelivery_gets_no_second_action_even_after_a_restart(any_chat):
    await any_chat.admin("cooldown 0")
    await any_chat.admin("enable both")
    message = any_chat.message(BOTH)
    await asyncio.gather(*(any_chat.inbox.handle(message) for _ in range(5)))
    await any_chat.restart()
    await any_chat.inbox.handle(message)
    assert list(any_chat.platform.replies) == [message.id]
    assert [emoji for _, emoji in any_chat.platform.reactions] == ["👍", "👎"]


async def test_the_cooldown_holds_per_channel_and_per_member_and_across_restarts(any_chat):
    await any_chat.admin("enable everywhere")
    await asyncio.gather(*(any_chat.say(author=name, place=THREAD) for name in "abcde"))
    [row] = await any_chat.rows("actions")
    await any_chat.restart()
    assert not await any_chat.replies_to(author="new")
    assert not await any_chat.replies_to(author=row.author, place=SIDE)
    assert await any_chat.replies_to(author="new", place=SIDE)
    any_chat.now += 300
    assert await any_chat.replies_to(author=row.author)


async def test_the_cap_holds_under_concurrency_and_frees_after_a_day(any_chat):
    await any_chat.admin("cooldown 0")
    await any_chat.admin("cap 3")
    await asyncio.gather(*(any_chat.say(author=str(n)) for n in range(10)))
    assert len(any_chat.platform.replies) == 3
    assert "daily cap" in await any_chat.member("why")
    any_chat.now += DAY
    assert await any_chat.replies_to()


async def test_each_detector_keeps_its_own_pace(chat):
    await chat.admin("enable both")
    first, second, _ = [await chat.say(BOTH) for _ in range(3)]
    assert list(chat.platform.replies) == [first.id]
    assert chat.platform.reactions[2:] == [(second.id, "🙃")]


async def test_a_joke_in_its_cooldown_is_not_called_a_low_score(chat):
    await chat.admin("enable both")
    await chat.joke()
    await chat.say(JOKE, "bob")
    assert "cooling down" in await chat.member("why")


async def test_sarcasm_alone_brings_no_jokes(chat):
    await chat.admin("enable sarcasm", SIDE)
    await chat.say(JOKE, place=SIDE)
    message = await chat.say(SARCASM, place=SIDE)
    assert (chat.platform.replies, chat.platform.reactions) == ({}, [(message.id, "🙃")])


async def test_a_veto_holds_at_any_threshold(chat):
    for command in ("enable both", "threshold 0.001", "threshold 0.001 sarcasm"):
        await chat.admin(command)
    await chat.say(SAD)
    assert chat.classifier.seen == [SAD]
    assert await chat.rows("actions") == []


async def test_a_preview_posts_nothing_keeps_the_pace_and_holds_no_real_action_back(chat):
    await chat.admin("mode preview")
    message = await chat.say()
    await chat.say()
    assert (chat.platform.replies, chat.platform.reactions) == ({}, [])
    status = await chat.admin("status")
    assert "acted 1 time" in status and f"link/{message.id}" in status
    await chat.admin("mode reply")
    assert await chat.replies_to()


@pytest.mark.parametrize("maybe_done", [False, True])
async def test_only_a_post_that_certainly_failed_gives_its_cooldown_back(chat, maybe_done):
    chat.platform.failure = PlatformError("no", maybe_done=maybe_done)
    message = await chat.say()
    why = await chat.member("why")
    chat.platform.failure = None
    await chat.inbox.handle(message)
    assert chat.platform.replies == {}
    assert ("tried to answer" if maybe_done else "could not post") in why
    assert await chat.replies_to() is not maybe_done


async def test_a_held_up_reply_is_dropped_when_its_message_turns_a_minute_old(chat):
    chat.platform.gate.clear()
    assert not await chat.replies_to(age=59.95)
    assert chat.platform.replying.is_set()


async def test_a_message_deleted_before_its_turn_gets_nothing(chat):
    message = chat.message()
    await asyncio.gather(
        chat.inbox.handle(message), chat.inbox.handle(Deleted("s1", (message.id,)))
    )
    assert await chat.rows("actions") == []
    assert await chat.replies_to()


async def test_a_deletion_during_the_post_leaves_no_orphan(any_chat):
    any_chat.platform.gate.clear()
    message = any_chat.message()
    posting = asyncio.create_task(any_chat.inbox.handle(message))
    await any_chat.platform.replying.wait()
    await any_chat.inbox.handle(Deleted("s1", (message.id,)))
    any_chat.platform.gate.set()
    await posting
    assert any_chat.platform.deleted == [f"re-{message.id}"]
    assert any_chat.platform.reactions == []


async def test_an_opt_out_stops_a_reply_that_is_held_up(chat):
    chat.platform.gate.clear()
    posting = asyncio.create_task(chat.say())
    await chat.platform.replying.wait()
    await chat.member("optout")
    await posting
    assert chat.platform.replies == {}


async def test_deleting_a_message_removes_the_reply_and_the_text(any_chat):
    await any_chat.admin("learning on")
    message = await any_chat.say(f"{JOKE}\0\ud83d")
    assert [row.text for row in await any_chat.rows("texts")] == [f"{JOKE}?"]
    for _ in range(2):
        await any_chat.inbox.handle(Deleted("s1", ("other", message.id)))
    assert any_chat.platform.deleted == [f"re-{message.id}"]
    assert await any_chat.rows("texts") == []


async def test_the_greeting_is_posted_once(chat):
    for event in (Joined(MAIN), Joined(MAIN), Joined(SIDE, True), Joined(THREAD, True)):
        await chat.inbox.handle(event)
    assert [place for place, _ in chat.platform.posts] == [MAIN, SIDE]
    assert "/twss optout" in chat.platform.posts[0][1]


async def test_another_account_sees_no_servers_to_erase(any_chat):
    assert await any_chat.inbox.known_servers("bot-1") == ["s1"]
    assert await any_chat.inbox.known_servers("bot-2") == []


async def test_a_learned_model_reaches_only_its_own_server(chat):
    learned = LearnedModel({Detector.TWSS: np.ones(3)}, current_versions(chat.classifier))
    version, blob = learned.to_stored()
    state = await chat.engine.states.reload("slack:s1")
    model = await chat.store.learning.add_model("slack:s1", state, version, {}, blob)
    await chat.admin("enable", ELSEWHERE)
    await chat.engine.states.refresh()
    await chat.joke()
    await chat.joke(place=ELSEWHERE)
    assert [each is not None for each in chat.classifier.adjustments] == [True, False]
    assert [row.learned_model for row in await chat.rows("actions")] == [model, None]


async def test_discord_text_is_not_kept_once_permission_is_withdrawn(sqlite):
    async with Community(sqlite, "discord", discord={"training_permitted": True}).enabled() as chat:
        assert "Learning is on" in await chat.admin("learning on")
    async with Community(sqlite, "discord") as chat:
        await chat.joke()
        assert await chat.rows("texts") == []
        assert "training_permitted" in await chat.admin("learning on")


async def configure(chat, **values):
    await chat.store.servers.change("slack:s1", Change("boss", "", "test", chat.now), values)
    await chat.engine.states.reload("slack:s1")


async def test_a_hush_and_exclusions_are_honoured(chat):
    await configure(chat, hushed_until=chat.now + 60)
    assert (await chat.inbox.handle_message(chat.message())).silence is Silence.HUSHED
    chat.now += 60
    await configure(chat, excluded_members=["cy"], excluded_roles=["r1"], excluded_words=["rex"])
    excluded = [chat.message(author="cy"), chat.message(f"Rex! {JOKE}")]
    for message in (*excluded, replace(chat.message(), roles=frozenset({"r0", "r1"}))):
        await chat.inbox.handle(message)
        await chat.flag(message)
    assert await chat.rows("actions") == []
    assert await chat.replies_to()


async def test_wordings_are_used_in_turn_across_restarts(chat):
    await configure(chat, reply=["a", "b", "c"], cooldown=0)
    for _ in range(2):
        await chat.joke()
        await chat.joke()
        await chat.restart()
    assert list(chat.platform.replies.values()) == ["a", "b", "c", "a"]
