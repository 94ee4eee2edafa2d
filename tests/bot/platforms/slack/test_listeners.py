import asyncio
import time

import pytest

from bot import events
from bot.platforms.slack import errors, listeners
from classifiers.errors import UserError
from tests.bot.platforms.rig import JOKE, Bot, Recorder, adapter_for, eventually, wired
from tests.loopback import fake
from tests.loopback.world import Member

in_socket_mode = pytest.mark.parametrize("kind", ["slack-socket"])


async def test_only_a_persons_words_in_our_own_channels_are_sent_in(wire, chat):
    chat.manifest["settings"]["event_subscriptions"]["bot_events"].append("message.im")
    await chat.say("A DM", channel=await chat.open_channel("dm"))
    await chat.say("Slack Connect", channel=await chat.open_channel("shared"))
    await chat.say("A topic", subtype="channel_topic")
    await chat.say("A webhook", subtype="bot_message")
    await chat.say("An automatic response", user="USLACKBOT")
    await chat.say("A system notice", user="USLACK")
    await chat.say("A workflow", bot_profile={"name": "A workflow"})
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


@in_socket_mode
async def test_it_does_not_introduce_itself_where_it_cannot_hear(bot, chat):
    private = await chat.open_channel("private")
    joining = {"type": "member_joined_channel", "user": chat.bot.id, "channel": private.id}
    await chat.publish(private, joining)
    public = await chat.join()
    await bot.settle()

    assert [post.channel for post in chat.posts] == [public]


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
        ({"is_admin": True, "deleted": True}, False),
    ],
)
async def test_admins_are_those_of_our_workspace(wire, chat, profile, is_admin):
    chat.profiles[chat.member.id] = profile

    await chat.command("/twss-admin status")

    assert wire.inbox.requests[-1].is_admin is is_admin


@pytest.mark.parametrize("team_id", [None, "TSIBLING"])
@pytest.mark.parametrize("role", [{"is_owner": True}, {"enterprise_user": {"is_admin": True}}, {}])
@in_socket_mode
async def test_on_enterprise_grid_admins_are_found_by_membership(wire, chat, team_id, role):
    stranger = chat.add_member()
    for member, teams in (chat.member, ["TSIBLING", chat.server.id]), (stranger, ["TSIBLING"]):
        grid = role.get("enterprise_user", {}) | {"teams": teams}
        chat.profiles[member.id] = role | {"team_id": team_id, "enterprise_user": grid}
        await chat.command("/twss-admin status", member)

    assert [request.is_admin for request in wire.inbox.requests] == [bool(role), False]


@in_socket_mode
async def test_a_sibling_workspaces_member_can_opt_out(chat, classifier, tmp_path):
    chat.enterprise = "EOURS"
    async with Bot(chat, classifier, tmp_path, defaults={"enabled": "jokes"}) as bot:
        foreign = await chat.command("/twss why", team_id="TOTHER", enterprise_id="EOTHER")
        await chat.command("/twss optout", team_id="TSIBLING")

        assert foreign.text == listeners.OTHER_WORKSPACE
        assert not await bot.replies(JOKE, team="TSIBLING")
        assert await bot.replies(JOKE, chat.admin, team="TSIBLING")


async def test_a_member_cannot_spam_slack_through_us_and_a_demotion_holds_at_once(wire, chat):
    said = await chat.say("Good morning")
    for _ in range(5):
        await chat.command("/twss-admin status")
        await chat.flag(said)
    assert (chat.calls["user"], chat.calls["channel"]) == (1, 1)

    await chat.command("/twss-admin status", chat.admin)
    chat.admin.admin = False
    await chat.command("/twss-admin status", chat.admin)

    assert [request.is_admin for request in wire.inbox.requests[-2:]] == [True, False]
    assert chat.calls["user"] == 3


async def test_a_command_keeps_the_ids_of_the_members_it_names(wire, chat):
    await chat.command("/twss-admin", chat.admin, text="exclude <@U1|sam> <@W2> <#C1|general>")

    (command,) = wire.inbox.requests
    assert command.text == "exclude @sam @W2 #general"
    assert command.mentions == {"@sam": "U1", "@W2": "W2"}


@in_socket_mode
async def test_other_bots_and_slack_itself_have_no_vote(bot, chat):
    (reply,) = await bot.replies(JOKE)
    for voter in (chat.add_member(bot=True), Member("USLACK"), Member("USLACKBOT"), chat.admin):
        await chat.react(reply, "👍", voter)

    assert await bot.votes() == [(chat.admin.id, 1)]


@in_socket_mode
async def test_slacks_own_emoji_names_match_the_configured_emoji(chat, classifier, tmp_path):
    settings = {"defaults": {"enabled": "jokes"}, "feedback": {"up": ["🥰"], "down": ["🤦"]}}
    async with Bot(chat, classifier, tmp_path, **settings) as bot:
        (reply,) = await bot.replies(JOKE)
        await chat.react(reply, "🥰", chat.admin)
        await chat.react(reply, "🤦", chat.member)

        assert await bot.votes() == [(chat.admin.id, 1), (chat.member.id, -1)]


@in_socket_mode
async def test_an_app_from_the_released_manifest_keeps_working(chat, classifier, tmp_path):
    chat.use_released_manifest()

    async with Bot(chat, classifier, tmp_path, defaults={"enabled": "jokes"}) as bot:
        assert await bot.replies(JOKE)
        assert not chat.refusals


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


async def test_a_notice_that_comes_after_the_token_was_refused_still_erases(
    wire, chat, monkeypatch
):
    monkeypatch.setattr("bot.platforms.slack.platform.UNINSTALL_NOTICE_SECONDS", 30)
    _, heard = await wire.hear("Good morning")
    await chat.revoke_token()
    with pytest.raises(events.PlatformError):
        await wire.platform.reply(heard, "Hello")
    await eventually(lambda: wire.platform.problems)
    assert not wire.platform.connected

    await chat.remove_bot()

    with pytest.raises(UserError, match="uninstalled"):
        await asyncio.wait_for(wire.task, 10)
    assert events.Removed(chat.server.id) in wire.inbox.events


async def test_a_notice_counts_when_our_clock_is_fast(chat):
    chat.clock_ahead = -3600
    async with wired(chat) as wire:
        await chat.remove_bot()

        assert await eventually(lambda: wire.inbox.of(events.Removed))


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
