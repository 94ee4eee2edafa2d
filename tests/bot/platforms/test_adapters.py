"""What every adapter promises the engine, whatever the network does."""

import asyncio
import logging
import sys
import time

import pytest

from bot import events
from bot.events import Emoji, PlatformError
from classifiers.errors import UserError
from tests.bot.platforms.rig import Recorder, adapter_for, eventually, wired


async def test_a_message_arrives_whole(wire, chat):
    _, heard = await wire.hear("Good morning")

    assert heard.place == events.Place(chat.server.id, chat.channel.id)
    assert (heard.author, heard.text) == (chat.member.id, "Good morning")
    assert heard.sent_at == pytest.approx(time.time(), abs=30)


async def test_a_thread_belongs_to_its_channel_and_is_answered_in_place(wire, chat):
    thread = await chat.open_channel("thread", chat.channel)
    said, heard = await wire.hear("Good morning", channel=thread)

    await wire.platform.reply(heard, "Hello")

    assert heard.place.channel == chat.channel.id
    assert heard.place.thread.endswith(thread.id)
    assert [reply.channel for reply in chat.replies_to(said)] == [thread]


async def test_previews_bots_and_our_own_doings_are_not_sent_in(wire, chat):
    said, heard = await wire.hear("Good morning")
    await chat.edit(said)
    await chat.say("Beep", chat.add_member(bot=True))
    reply = await wire.platform.reply(heard, "Hello")
    await wire.platform.react(heard.place, reply, Emoji.UP)
    await wire.platform.unreact(heard.place, reply, Emoji.UP)

    await chat.flush()
    assert wire.inbox.events == [heard]


@pytest.mark.parametrize("emoji", Emoji)
async def test_the_granted_permissions_cover_every_call(wire, chat, emoji):
    said, heard = await wire.hear("Good morning")
    platform, place = wire.platform, heard.place

    await platform.post(place, "A note")
    await platform.delete(place, await platform.reply(heard, "Hello"))
    await platform.react(place, heard.id, emoji)
    assert said.emoji_of(chat.bot) == {emoji}
    await platform.unreact(place, heard.id, emoji)

    assert await platform.why_cannot_post(place) is None
    assert [(post.text, post.deleted) for post in chat.posts] == [
        ("A note", False),
        ("Hello", True),
    ]
    assert not said.reactions
    assert not chat.refusals


async def test_the_deletion_of_our_own_reply_is_reported(wire, chat):
    _, heard = await wire.hear("Good morning")
    reply = await wire.platform.reply(heard, "Hello")

    await chat.delete(chat.posts[0])

    assert await wire.received(events.Deleted) == [events.Deleted(chat.server.id, (reply,))]
    await wire.platform.delete(heard.place, reply)


async def test_a_message_answers_what_it_replies_to_or_else_the_one_before(wire, chat):
    first, first_heard = await wire.hear("One")
    _, second = await wire.hear("Two")
    _, third = await wire.hear("Three")
    _, reply = await wire.hear("Four", reply_to=first)
    await chat.say("Beep", chat.add_member(bot=True))
    _, after_bot = await wire.hear("Five")

    assert await wire.platform.call_out_target(first_heard) is None
    assert await wire.platform.call_out_target(third) == second
    assert await wire.platform.call_out_target(reply) == first_heard
    assert await wire.platform.call_out_target(after_bot) is None


async def test_a_rate_limit_is_waited_out(wire, chat):
    said, heard = await wire.hear("Good morning")
    chat.fail("post", 429)

    await wire.platform.reply(heard, "Hello")

    assert (chat.calls["post"], len(chat.replies_to(said))) == (2, 1)


async def test_a_long_rate_limit_drops_the_reply_and_no_other(wire, chat, monkeypatch):
    _, late = await wire.hear("Good morning")
    chat.fail("post", 429, retry_after=120)
    with monkeypatch.context() as patch, pytest.raises(PlatformError):
        module = {"discord": "discord.calls", "slack": "slack.api"}[chat.name]
        patch.setattr(sys.modules[f"bot.platforms.{module}"], "CALL_SECONDS", 0.2)
        await wire.platform.reply(late, "Hello")

    _, heard = await wire.hear("Good evening")
    await wire.platform.reply(heard, "Hello again")

    assert [post.text for post in chat.posts] == ["Hello again"]


async def test_a_server_error_is_uncertain_and_not_resent(wire, chat):
    _, heard = await wire.hear("Good morning")
    chat.fail("post", 503)

    with pytest.raises(PlatformError) as failure:
        await wire.platform.reply(heard, "Hello")

    assert failure.value.maybe_done
    assert chat.calls["post"] == 1


async def test_a_connection_lost_mid_post_leaves_one_reply_and_we_learn_its_id(wire, chat):
    said, heard = await wire.hear("Good morning")
    chat.cut("post")

    reply = await wire.platform.reply(heard, "Hello")

    (posted,) = chat.replies_to(said)
    assert reply.endswith(posted.id)


async def test_a_reply_to_a_message_deleted_unnoticed_leaves_nothing(wire, chat):
    said, heard = await wire.hear("Good morning")
    await chat.delete(said, tell=False)

    with pytest.raises(PlatformError) as failure:
        await wire.platform.reply(heard, "Hello")

    assert not failure.value.maybe_done
    assert not [post for post in chat.posts if not post.deleted]


@pytest.mark.parametrize("tell", [True, False])
async def test_a_revoked_permission_fails_for_certain(wire, chat, tell):
    _, heard = await wire.hear("Good morning")
    await chat.deny(chat.channel, "post", tell=tell)
    await chat.flush()

    with pytest.raises(PlatformError) as failure:
        await wire.platform.reply(heard, "Hello")

    assert not failure.value.maybe_done
    assert not chat.posts


async def test_a_bad_token_is_one_line_that_says_what_to_do(chat):
    chat.valid_token = "another"

    with pytest.raises(UserError, match=r"^[^\n]*_TOKEN[^\n]*twss-bot setup`\.$") as failure:
        await adapter_for(chat).run(Recorder())

    assert chat.token not in str(failure.value)


@pytest.mark.parametrize("token", ["xoxb-with\nbreak", "xoxb-…"])
async def test_a_mangled_token_is_refused_unsent(chat, token):
    with pytest.raises(UserError, match="twss-bot setup"):
        await adapter_for(chat, {"discord_token": token, "slack_bot_token": token}).run(Recorder())

    assert not chat.calls


async def test_a_token_revoked_while_running_stops_the_platform_and_erases_nothing(wire, chat):
    _, heard = await wire.hear("Good morning")
    await chat.revoke_token()
    if chat.name == "slack":
        with pytest.raises(PlatformError):
            await wire.platform.reply(heard, "Hello")

    with pytest.raises(UserError, match="twss-bot setup"):
        await asyncio.wait_for(wire.task, 10)
    assert not wire.platform.connected
    assert not wire.inbox.of(events.Removed)


async def test_an_outage_at_start_is_worth_retrying(chat):
    chat.fail("login", 503)

    with pytest.raises(Exception) as failure:
        await adapter_for(chat).run(Recorder())

    assert not isinstance(failure.value, UserError)


async def test_what_is_said_while_the_connection_is_down_arrives_once(chat, monkeypatch):
    monkeypatch.setattr("bot.platforms.slack.transports.PING_SECONDS", 0.5)
    async with wired(chat) as wire:
        await chat.drop_connections()
        await wire.hear("Anyone there?")

        assert len(await wire.received(events.Message)) == 1
        await eventually(lambda: wire.platform.connected)


async def test_no_log_holds_text_or_a_token(chat, caplog):
    caplog.set_level(logging.DEBUG)
    async with wired(chat) as wire:
        _, heard = await wire.hear("A confidential remark")
        await chat.command("/twss test A confidential trial")
        chat.fail("post", 503)
        with pytest.raises(PlatformError) as failure:
            await wire.platform.reply(heard, "A confidential reply")

    written = f"{caplog.text} {[vars(record) for record in caplog.records]} {failure.value}"
    assert caplog.records
    assert "confidential" not in written
    assert not [secret for secret in chat.environment.values() if secret in written]
