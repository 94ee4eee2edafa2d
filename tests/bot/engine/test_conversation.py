"""Looking before speaking."""

import asyncio
import logging
from dataclasses import replace

import pytest

from bot.engine.conversation import UNKNOWN_TIME, Transcript, read_conversation
from bot.events import History, Message, Place, PlatformError
from bot.policy import DAY
from classifiers.guard.conversation import EARLIER_MESSAGES
from tests.bot.community import MAIN, SIDE, Community
from tests.bot.stand_ins import JOKE, PLAIN, SAD, SARCASM

AGE = "im 14 btw"


def said(id, place=MAIN, at=0.0, author="ann", **more):
    return Message(place, id, author, f"text {id}", at, **more)


def test_a_transcript_gives_the_latest_of_one_place_and_the_anchors():
    transcript, thread = Transcript(), Place("s1", "main", "opener")
    for message in (said("opener"), *(said(str(n), thread, at=n) for n in range(40)), said("x")):
        transcript.add(message)
    transcript.add(candidate := said("new", thread, at=100, reply_to="3"))
    history = transcript.history(candidate)
    earlier = read_conversation(candidate, history, lambda _: False).in_context.earlier
    assert [(each.text, each.age, each.is_anchor) for each in earlier] == [
        ("text opener", 100, True),
        ("text 3", 97, True),
        *((f"text {n}", 100 - n, False) for n in range(40 - EARLIER_MESSAGES, 40)),
    ]


def test_an_anchor_is_read_once_and_a_message_with_no_time_is_recent():
    first = said("1", at=UNKNOWN_TIME)
    conversation = read_conversation(said("2", at=9e9), History([first], [first]), lambda _: False)
    assert [(each.age, each.is_anchor) for each in conversation.in_context.earlier] == [(0, True)]


async def test_only_a_candidate_that_could_be_acted_on_costs_a_look_up(chat):
    await chat.say(PLAIN)
    await chat.say(SAD)
    assert chat.platform.look_ups == 0
    await chat.joke()
    await chat.say(JOKE, "bob")
    assert chat.platform.look_ups == 1


@pytest.mark.parametrize("where", ["recent", "anchors"])
@pytest.mark.parametrize("mode", ["reply", "preview"])
async def test_sad_news_silences_both_detectors_and_leaves_no_trace(chat, caplog, where, mode):
    caplog.set_level(logging.DEBUG, "bot")
    for line in ("enable both", "learning on", f"mode {mode}"):
        await chat.admin(line)
    chat.platform.earlier = History(**{where: [chat.message(SAD, "cy")]})
    for text in (JOKE, SARCASM):
        await chat.say(text)
    assert (chat.platform.look_ups, await chat.rows("actions")) == (2, [])
    assert not any(SAD in str(vars(record)) for record in caplog.records)


async def test_the_bundled_models_read_the_room(sqlite, classifier):
    async with Community(sqlite, classifier=classifier).enabled() as chat:
        chat.platform.earlier = History([chat.message("my dad passed away on sunday", "cy")])
        assert not await chat.replies_to()
        chat.platform.earlier = History([chat.message(PLAIN, "cy")])
        assert await chat.replies_to()


async def test_a_member_who_opted_out_is_never_read(any_chat, database):
    await any_chat.say(PLAIN)
    async with Community(database) as other_process:
        await other_process.member("optout", "cy")
    theirs = any_chat.message(SAD, "cy")
    any_chat.platform.earlier = History([theirs, any_chat.message(PLAIN, "bob")], [theirs])
    assert await any_chat.replies_to()
    assert [each.text for each in any_chat.classifier.seen[-1].earlier] == [PLAIN]


@pytest.mark.parametrize(("lasting", "tries"), [(True, 1), (False, 3)])
async def test_unreadable_history_brings_silence_and_shows_while_it_lasts(chat, lasting, tries):
    chat.platform.earlier = PlatformError("allow me Read Message History", lasting=lasting)
    for _ in range(tries):
        assert not chat.inbox.problems
        assert not await chat.replies_to()
    assert "Read Message History" in chat.inbox.problems[0]
    assert chat.metric("twss_messages_total", platform="slack", outcome="no-history") == tries
    await chat.restart()
    assert "Read Message History" in await chat.member("why")
    chat.platform.earlier = History()
    await chat.joke()
    assert not chat.inbox.problems and not await chat.store.problems.lasting(None, chat.now)


@pytest.mark.parametrize("change", ["optout", "disable", "edit"])
async def test_a_change_during_the_look_up_stops_the_action(chat, change):
    message, gate = chat.message(), asyncio.Event()

    async def history(*_):
        looking.set()
        await gate.wait()
        return History()

    chat.platform.history, looking = history, asyncio.Event()
    handling = asyncio.create_task(chat.inbox.handle(message))
    await looking.wait()
    if change == "edit":
        await chat.edit(message, SAD)
    else:
        await (chat.member if change == "optout" else chat.admin)(change)
    gate.set()
    await handling
    assert await chat.rows("actions") == []


@pytest.mark.parametrize("when", ["cooldown", "pause", "hush", "late", "edit", "history"])
async def test_saying_one_is_under_18_is_an_ordinary_opt_out(chat, when):
    await chat.member("optout", "adult")
    if when == "history":
        chat.platform.earlier = History([chat.message(AGE, "kid")])
        await chat.say(author="kid")
    else:
        reply = await chat.joke(author="kid")
        if when == "pause":
            await chat.admin("pause")
        if when == "hush":
            await chat.member("hush", "bob")
        if when == "edit":
            await chat.edit(chat.message(PLAIN, "kid"), AGE)
        else:
            await chat.say(AGE, "kid", age=600 * (when == "late"))
        assert chat.platform.deleted == [reply]
    adult, kid = sorted(await chat.rows("consents"))
    assert kid._asdict() == adult._asdict() | {"member": "kid"}
    assert len(chat.platform.replies) == (when != "history")


@pytest.mark.parametrize("heard", [True, False])
async def test_nobody_gets_a_joke_just_after_a_minor_states_their_age(sqlite, classifier, heard):
    async with Community(sqlite, classifier=classifier).enabled() as chat:
        statement = await chat.say(AGE, "kid") if heard else chat.message(AGE, "kid")
        chat.platform.earlier = History([statement])
        for adult in ("ann", "bob"):
            assert not await chat.replies_to(author=adult)
        chat.now += DAY
        assert await chat.replies_to()


async def test_a_minor_s_own_words_are_not_read_again(chat):
    chat.platform.earlier = History([await chat.say(text, "kid") for text in (AGE, SAD)])
    await chat.say()
    [stand_in] = chat.classifier.seen[-1].earlier
    assert stand_in.text not in (AGE, SAD)


async def test_an_age_is_not_read_where_the_bot_is_off(chat):
    await chat.say(AGE, place=SIDE)
    assert await chat.rows("consents") == []


@pytest.mark.parametrize("text", [SAD, PLAIN])
async def test_an_edit_erases_the_old_text_and_a_veto_takes_the_reply_back(any_chat, text):
    await any_chat.admin("learning on")
    message = await any_chat.say()
    for _ in range(2):
        await any_chat.edit(message, text)
    assert any_chat.platform.deleted == [f"re-{message.id}"] * (text is SAD)
    assert (await any_chat.rows("texts"), await any_chat.votes()) == ([], [])


async def test_an_edit_rereads_the_conversation_and_can_remove_a_mark(chat):
    await chat.admin("enable sarcasm")
    message = await chat.say(SARCASM)
    chat.platform.earlier = History([chat.message(SAD, "cy")])
    await chat.edit(message, f"{SARCASM}!")
    assert chat.platform.reactions == []


async def test_an_edit_during_the_post_leaves_no_reply(chat):
    chat.platform.gate.clear()
    posting = asyncio.create_task(chat.inbox.handle(message := chat.message()))
    await chat.platform.replying.wait()
    await chat.edit(message, SAD)
    chat.platform.gate.set()
    await posting
    assert chat.platform.deleted == [f"re-{message.id}"]


async def test_an_edit_into_a_joke_gets_nothing_but_may_be_flagged(chat):
    message = await chat.say(PLAIN)
    await chat.edit(message, JOKE)
    await chat.flag(replace(message, text=JOKE))
    assert (chat.platform.replies, await chat.votes()) == ({}, [("bob", 1)])
