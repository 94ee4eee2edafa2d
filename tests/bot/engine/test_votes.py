import asyncio

import pytest

from bot.events import ReactionsCleared
from tests.bot.community import SIDE, Community
from tests.bot.stand_ins import PLAIN, SAD, SARCASM, WEAK_JOKE


async def test_a_member_has_one_vote_however_they_react(any_chat):
    reply = await any_chat.joke()
    await any_chat.restart()
    await asyncio.gather(*(any_chat.react(reply, "👍", added=n % 2 == 0) for n in range(10)))
    assert await any_chat.votes() == []
    for emoji in ("👍", "😂", "🦆"):
        await any_chat.react(reply, emoji)
    assert await any_chat.votes() == [("bob", 1)]
    await any_chat.react(reply, "grimacing")
    assert await any_chat.votes() == [("bob", -1)]
    await any_chat.react(reply, "grimacing", added=False)
    assert await any_chat.votes() == [("bob", 1)]


@pytest.mark.parametrize(
    ("first", "options"), [("👍🏿", {}), ("+1::skin-tone-2", {}), ("👍", {"burst": True})]
)
async def test_removing_one_of_two_thumbs_keeps_the_vote(chat, first, options):
    reply = await chat.joke()
    await chat.react(reply, first, **options)
    await chat.react(reply, "👍")
    await chat.react(reply, first, added=False, **options)
    assert await chat.votes() == [("bob", 1)]


async def test_a_late_or_repeated_event_does_not_undo_a_removal(any_chat):
    reply = await any_chat.joke()
    await any_chat.react(reply, "+1", added=False, at=any_chat.now + 2)
    await any_chat.react(reply, "+1", at=any_chat.now + 1)
    assert await any_chat.votes() == []


async def test_only_the_reactions_that_a_moderator_leaves_count(any_chat):
    reply = await any_chat.joke()
    await any_chat.react(reply, "👍", "bob")
    await any_chat.react(reply, "👎", "cy")
    await any_chat.inbox.handle(ReactionsCleared("s1", reply, "👍"))
    assert await any_chat.votes() == [("cy", -1)]
    await any_chat.inbox.handle(ReactionsCleared("s1", reply))
    assert await any_chat.votes() == []


async def test_a_vote_that_beats_the_reply_s_confirmation_is_kept(chat):
    chat.platform.gate.clear()
    message = chat.message()
    posting = asyncio.create_task(chat.inbox.handle(message))
    await chat.platform.replying.wait()
    voting = asyncio.create_task(chat.react(f"re-{message.id}", "👍"))
    await chat.member("stats")
    chat.platform.gate.set()
    await asyncio.gather(posting, voting)
    assert await chat.votes() == [("bob", 1)]


async def test_only_the_author_can_cross_a_reply_out(chat):
    reply = await chat.joke()
    await chat.react(reply, "❌", "bob")
    assert (chat.platform.deleted, await chat.votes()) == ([], [])
    await chat.react(reply, "x", "ann")
    assert (chat.platform.deleted, await chat.votes()) == ([reply], [("ann", -1)])


async def test_a_thumb_on_the_member_s_own_message_is_no_vote(chat):
    await chat.admin("enable both")
    for message in (await chat.say(), await chat.say(SARCASM)):
        await chat.react(message.id, "👍")
    assert await chat.votes() == []


async def test_joining_the_mark_agrees_and_the_message_action_disagrees(chat):
    await chat.admin("enable sarcasm")
    message = await chat.say(SARCASM)
    await chat.react(message.id, "upside_down_face", "bob")
    assert "against" in await chat.flag(message, "cy")
    assert await chat.votes() == [("bob", 1), ("cy", -1)]
    assert chat.platform.reactions == [(message.id, "🙃")]
    await chat.flag(message, "ann")
    assert chat.platform.reactions == []


async def test_a_call_out_or_a_flag_is_a_vote_for_a_missed_joke(any_chat):
    any_chat.platform.previous = missed = await any_chat.say(WEAK_JOKE)
    await any_chat.say("That’s what SHE said!! 😂", "bob")
    await any_chat.say("twss", "bob")
    await any_chat.flag(missed, "cy")
    assert await any_chat.votes() == [("bob", 1), ("cy", 1)]
    [row] = await any_chat.rows("actions")
    assert (row.kind, row.twss, any_chat.platform.replies) == ("flagged", 0.95, {})
    assert await any_chat.replies_to()


async def test_a_flag_stores_and_reveals_nothing_past_an_opt_out_or_the_guard(chat):
    await chat.admin("learning on")
    await chat.member("optout", "cy")
    answers = {await chat.flag(chat.message(PLAIN, "cy")), await chat.flag(chat.message(SAD))}
    await chat.flag(chat.message(PLAIN, place=SIDE))
    await chat.flag(chat.message(PLAIN), by_bot=True)
    assert await chat.rows("actions") == []
    assert answers == {await chat.flag(chat.message(PLAIN))}
    assert [row.text for row in await chat.rows("texts")] == [PLAIN]


async def test_the_emoji_are_configurable(sqlite):
    feedback = {"up": [":party_parrot:", "<:kek:123>"], "down": ["👎"]}
    async with Community(sqlite, feedback=feedback).enabled() as chat:
        reply = await chat.joke()
        for member, emoji in {"a": "party_parrot", "b": "123", "c": "👍"}.items():
            await chat.react(reply, emoji, member)
        assert await chat.votes() == [("a", 1), ("b", 1)]
        assert chat.platform.reactions == [(reply, "👎")]


async def test_an_objection_never_turns_into_approval(chat):
    chat.platform.previous = message = await chat.say()
    for member in ("ann", "ann", "bob"):
        assert "against" in await chat.flag(message, member)
    await chat.say("twss", "bob")
    assert await chat.votes() == [("ann", -1), ("bob", -1)]


async def test_one_s_own_call_out_or_flag_is_no_vote(chat):
    chat.platform.previous = message = await chat.say(WEAK_JOKE)
    await chat.say("twss")
    assert "your own message" in await chat.flag(message, "ann")
    assert await chat.rows("actions") == []


@pytest.mark.parametrize("text", ["", "<:kek:123> 😂", "https://example.com/cat.gif"])
async def test_a_message_without_words_gets_no_vote(sqlite, classifier, text):
    async with Community(sqlite, classifier=classifier).enabled() as chat:
        chat.platform.previous = message = chat.message(text)
        await chat.say("twss", "bob")
        await chat.flag(message)
        assert await chat.rows("actions") == []


async def test_a_vote_is_withdrawn_even_after_the_clock_steps_back(any_chat):
    reply = await any_chat.joke()
    await any_chat.react(reply, "👍")
    any_chat.now -= 120
    await any_chat.restart()
    await any_chat.react(reply, "👍", added=False)
    assert await any_chat.votes() == []
