import asyncio
import time

import pytest

from bot import events
from bot.platforms.slack import errors, listeners
from classifiers.errors import UserError
from tests.bot.platforms.rig import Recorder, adapter_for, wired
from tests.loopback import fake


async def test_only_a_persons_words_in_our_own_channels_are_sent_in(wire, chat):
    chat.manifest["settings"]["event_subscriptions"]["bot_events"].append("message.im")
    await chat.say("A DM", channel=await chat.open_channel("dm"))
    await chat.say("Slack Connect", channel=await chat.open_channel("shared"))
    await chat.say("A topic", subtype="channel_topic")
    await chat.say("A webhook", subtype="bot_message")
    await chat.say("An automatic response", user="USLACKBOT")
    await chat.publish(chat.channel, chat.compose("Elsewhere").payload, authorizations=[{}])
    await chat.say("A caption", subtype="file_share")
    await chat.say("A broadcast", subtype="thread_broadcast")

    heard = await wire.received(events.Message)

    assert [message.text for message in heard] == ["A caption", "A broadcast"]


async def test_private_channels_need_their_own_manifest(kind):
    for opted_in in (False, True):
        async with fake(kind, private_channels=opted_in) as chat, wired(chat) as wire:
            private = await chat.open_channel("private")
            await chat.say("Between us", channel=private)

            obstacle = await wire.platform.why_cannot_post(events.Place(chat.server.id, private.id))
            assert obstacle == (None if opted_in else errors.PRIVATE)
            assert len(await wire.received(events.Message)) == opted_in


async def test_an_event_we_have_no_use_for_is_still_acknowledged(wire, chat):
    chat.manifest["settings"]["event_subscriptions"]["bot_events"].append("emoji_changed")

    await chat.publish(chat.channel, {"type": "emoji_changed"})
    await chat.publish(chat.channel, {"type": "reaction_added", "item": {"type": "file"}})
    await chat.flush()

    await chat.until(lambda: not chat.delivery.unacknowledged)
    assert not wire.inbox.events


async def test_a_slow_engine_does_not_delay_the_acknowledgement(chat):
    release = asyncio.Event()

    class Slow(Recorder):
        async def handle(self, event):
            await release.wait()

        async def answer(self, request):
            await release.wait()
            return "At last."

    async with wired(chat, Slow()):
        asking = asyncio.create_task(chat.command("/twss why"))
        await chat.say("Good morning")
        await chat.say("Good evening")
        await chat.until(lambda: not chat.delivery.unacknowledged)
        assert not asking.done()

        release.set()
        assert (await asking).text == "At last."


async def test_a_deleted_message_with_replies_counts_as_deleted(wire, chat):
    said, heard = await wire.hear("Good morning")
    await wire.platform.reply(heard, "Hello")

    await chat.delete(said)

    assert await wire.received(events.Deleted) == [events.Deleted(chat.server.id, (heard.id,))]


async def test_only_our_own_joining_is_sent_in(wire, chat):
    joining = {"type": "member_joined_channel", "user": chat.member.id, "channel": chat.channel.id}
    await chat.publish(chat.channel, joining)
    channel = await chat.join()

    assert [event.place.channel for event in await wire.received(events.Joined)] == [channel.id]


@pytest.mark.parametrize(
    ("profile", "is_admin"),
    [
        ({}, False),
        ({"is_owner": True}, True),
        ({"is_admin": True, "team_id": "TELSEWHERE"}, False),
    ],
)
async def test_admins_are_those_of_our_workspace(wire, chat, profile, is_admin):
    chat.profiles[chat.member.id] = profile

    await chat.command("/twss-admin status")

    assert wire.inbox.requests[-1].is_admin is is_admin


async def test_a_failed_look_up_denies(wire, chat):
    chat.fail("user", 500)

    await chat.command("/twss-admin status", chat.admin)

    assert not wire.inbox.requests[-1].is_admin


async def test_a_command_from_another_workspace_is_refused(wire, chat):
    answer = await chat.command("/twss-admin status", chat.admin, team_id="TELSEWHERE")

    assert answer.text == listeners.OTHER_WORKSPACE
    assert not wire.inbox.requests


async def test_the_shortcut_takes_nothing_from_where_we_do_not_belong(wire, chat):
    uninvited = await chat.open_channel()
    await chat.deny(uninvited, "view")
    refusals = {
        await chat.open_channel("dm"): errors.NOT_VISIBLE,
        await chat.open_channel("shared"): errors.SHARED,
        await chat.open_channel("private"): errors.PRIVATE,
        uninvited: errors.NOT_INVITED,
    }

    for channel, refusal in refusals.items():
        assert (await chat.flag(chat.compose("Between us", channel=channel))).text == refusal
    assert not wire.inbox.requests


@pytest.mark.parametrize("name", ["app_uninstalled", "tokens_revoked"])
async def test_either_notice_of_removal_erases_and_stops(wire, chat, name):
    await chat.publish(chat.channel, {"type": name, "tokens": {"bot": [chat.bot.id]}})

    with pytest.raises(UserError, match="uninstalled"):
        await asyncio.wait_for(wire.task, 10)
    assert wire.inbox.events == [events.Removed(chat.server.id)]


async def test_a_members_token_or_an_earlier_installation_is_no_removal(wire, chat):
    await chat.publish(chat.channel, {"type": "tokens_revoked", "tokens": {"oauth": ["U1"]}})
    await chat.publish(chat.channel, {"type": "app_uninstalled"}, event_time=time.time() - 300)

    assert not await wire.received(events.Removed)


async def test_a_missing_scope_is_one_line_that_names_it(chat):
    chat.scopes.remove("reactions:write")

    with pytest.raises(UserError, match=r"^[^\n]*reactions:write[^\n]*reinstall the app\.$"):
        await adapter_for(chat).run(Recorder())


async def test_oauth_variables_in_the_environment_change_nothing(chat, monkeypatch, tmp_path):
    for name, value in {
        "SLACK_CLIENT_ID": "1",
        "SLACK_CLIENT_SECRET": "2",
        "HOME": tmp_path,
    }.items():
        monkeypatch.setenv(name, str(value))

    async with wired(chat) as wire:
        assert (await wire.hear("Good morning"))[1].text == "Good morning"
