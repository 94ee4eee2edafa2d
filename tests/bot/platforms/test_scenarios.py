"""Faults that comparable bots have shipped, through the real libraries and bundled models."""

import asyncio
import threading

import pytest

from tests.bot.platforms.rig import JOKE, PUNCHLINE, eventually
from tests.bot.votes import stored_rows

on_discord = pytest.mark.parametrize("kind", ["discord"])


@pytest.fixture
def scoring(bot, classifier, monkeypatch):
    """Delays the classifier: `started` says it was called, and `proceed` lets it run."""
    classify = type(classifier).classify

    def held(*args, **kwargs):
        held.started.set()
        held.proceed.wait(10)
        return classify(*args, **kwargs)

    held.started, held.proceed = threading.Event(), threading.Event()
    monkeypatch.setattr(type(classifier), "classify", held)
    yield held
    held.proceed.set()


async def test_bots_webhooks_and_ourselves_get_silence_and_leave_no_record(bot, chat):
    webhook = {"discord": {"webhook_id": "1"}, "slack": {"subtype": "bot_message"}}[chat.name]
    await chat.say(JOKE, chat.add_member(bot=True))
    await chat.say(JOKE, chat.bot)
    await chat.say(JOKE, **webhook)
    await bot.settle()

    assert not chat.posts
    assert not await stored_rows(bot.engine.store, "actions")
    assert await bot.replies(JOKE)
    assert await stored_rows(bot.engine.store, "actions")


async def test_a_preview_edit_and_a_redelivery_during_scoring_get_one_reply(bot, chat, scoring):
    link = {"discord": "https://example.com/sofa", "slack": "<https://example.com/sofa>"}[chat.name]
    said = await chat.say(f"{JOKE} {link}")
    await eventually(scoring.started.is_set)

    await chat.edit(said)
    await chat.deliver(said)
    await chat.flush()
    scoring.proceed.set()
    await bot.settle()

    assert (len(chat.replies_to(said)), chat.calls["post"]) == (1, 1)


async def test_a_vote_after_a_restart_is_stored_against_the_reply(bot, chat):
    (reply,) = await bot.replies(JOKE)

    await bot.restart()
    await chat.react(reply, "👍")

    assert await bot.votes() == [(chat.member.id, 1)]


async def test_toggling_leaves_no_vote_and_two_emoji_make_one(bot, chat):
    (reply,) = await bot.replies(JOKE)
    for _ in range(5):
        await chat.react(reply, "👍")
        await chat.unreact(reply, "👍")
    assert await bot.votes() == []

    await chat.react(reply, "👍")
    await chat.react(reply, "😂")
    assert await bot.votes() == [(chat.member.id, 1)]


async def test_skin_tones_are_one_vote_throughout(bot, chat):
    (reply,) = await bot.replies(JOKE)

    for change, emoji in (chat.react, "👍🏿"), (chat.react, "👍"), (chat.unreact, "👍🏿"):
        await change(reply, emoji)
        assert await bot.votes() == [(chat.member.id, 1)]


async def test_our_seeded_thumbs_are_never_counted(bot, chat):
    (reply,) = await bot.replies(JOKE)

    assert reply.emoji_of(chat.bot) == {"👍", "👎"}
    assert await bot.votes() == []


@on_discord
async def test_after_a_moderator_clears_only_the_remaining_reactions_count(bot, chat):
    (reply,) = await bot.replies(JOKE)
    await chat.react(reply, "👍", chat.member)
    await chat.react(reply, "👎", chat.admin)

    await chat.clear(reply, "👎")
    assert await bot.votes() == [(chat.member.id, 1)]
    await chat.clear(reply)
    assert await bot.votes() == []


@pytest.mark.parametrize("tell", [True, False])
async def test_a_message_deleted_before_we_answer_leaves_no_orphan(bot, chat, scoring, tell):
    said = await chat.say(JOKE)
    await eventually(scoring.started.is_set)

    await chat.delete(said, tell=tell)
    await chat.flush()
    scoring.proceed.set()
    await bot.settle()

    assert not [post for post in chat.posts if not post.deleted]
    assert len(await bot.replies(JOKE)) == 1


async def test_a_thread_follows_its_forum_or_channel(bot, chat):
    forum = await chat.open_channel("forum" if chat.name == "discord" else "text")
    post = await chat.open_channel("thread", forum)
    thread = await chat.open_channel("thread", await chat.open_channel())
    await bot.admin("enable", post if chat.name == "discord" else forum)
    other_post = await chat.open_channel("thread", forum)

    assert not await bot.replies(JOKE, channel=thread)
    assert [reply.channel for reply in await bot.replies(JOKE, channel=other_post)] == [other_post]


async def test_nothing_we_echo_pings(bot, chat):
    shouts = "@everyone <@&123456789012345678> <!channel>"
    answers = [await bot.admin(f"reply {shouts}"), await bot.admin("status")]
    answers += [await bot.admin("log"), await bot.admin(f"threshold {shouts}")]
    (reply,) = await bot.replies(JOKE)

    assert "everyone" in reply.text and "channel" in reply.text
    for text in [reply.text, *answers]:
        assert "<@&" not in text.replace("\\<", "") and "<!" not in text.replace("\\<", "")
    if chat.name == "discord":
        assert "@everyone" not in reply.text
        sent = [reply, *(answer for each in chat.answers.values() for answer in each)]
        assert all(each.payload["allowed_mentions"] == {"parse": []} for each in sent)
    else:
        assert not reply.payload["link_names"]


async def test_code_quotes_and_links_are_not_prose(bot, chat):
    url = "https://example.com/its-too-big-it-wont-fit"
    own_markup = {"discord": [f"> {JOKE}", url], "slack": [f"&gt; {JOKE}", f"<{url}>"]}
    for text in [f"```\n{JOKE}\n```", f"`{JOKE}`", *own_markup[chat.name]]:
        await chat.say(text)
    await bot.settle()

    assert not chat.posts
    assert await bot.replies(f"`resize(disk)` {JOKE}")


async def test_five_jokes_at_once_in_a_thread_get_one_reply(bot, chat):
    await bot.admin("cooldown 300")
    thread = await chat.open_channel("thread", chat.channel)

    await asyncio.gather(*(chat.say(JOKE, chat.add_member(), thread) for _ in range(5)))
    await bot.settle()

    assert [post.text for post in chat.posts] == [PUNCHLINE]


async def test_sarcasm_alone_gives_no_jokes(bot, chat):
    channel = await chat.open_channel()
    await bot.admin("enable sarcasm", channel)

    assert not await bot.replies(JOKE, channel=channel)


async def test_illness_and_loss_get_silence_at_any_threshold(bot, chat):
    await bot.admin("enable both")
    await bot.admin("threshold 0.0001")
    await bot.admin("threshold 0.0001 sarcasm")
    sad = [
        await chat.say("The tumour is so big they can't get it all out"),
        await chat.say("It's been so hard since my wife died, I can't take it any longer"),
    ]
    await bot.settle()

    assert not chat.posts
    assert not [message for message in sad if message.reactions]
    elsewhere = await chat.open_channel()
    await bot.admin("enable", elsewhere)
    assert await bot.replies(JOKE, channel=elsewhere)


async def test_a_technical_lead_in_does_not_drown_the_set_up(bot):
    lead_in = "I rebuilt the image with the debug symbols and tried copying it to the boot volume."

    assert await bot.replies(f"{lead_in} {JOKE}")
