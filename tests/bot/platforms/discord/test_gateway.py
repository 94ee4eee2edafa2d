import asyncio
from datetime import UTC, datetime

import pytest

from bot import events
from bot.events import PlatformError
from bot.platforms.discord.access import invite_link
from bot.platforms.discord.platform import NOT_A_MEMBER
from classifiers.errors import UserError
from tests.bot.platforms.rig import Recorder, adapter_for, eventually, wired
from tests.loopback.discord_rest import respond


@pytest.fixture
def no_pause_between_shards(monkeypatch):
    async def at_once(*_, **__):
        pass

    monkeypatch.setattr("discord.Client.before_identify_hook", at_once)


def test_the_invite_asks_for_six_permissions():
    assert invite_link(42) == (
        "https://discord.com/oauth2/authorize?client_id=42"
        "&scope=bot+applications.commands&permissions=274877992000"
    )


async def test_it_asks_for_four_intents(wire, chat):
    assert [identify["intents"] for identify in chat.gateway.identifies] == [34305]


async def test_a_missing_intent_is_one_line_that_says_what_to_do(chat):
    chat.message_content_enabled = False

    with pytest.raises(UserError, match=r"^[^\n]*Turn on Message Content Intent[^\n]*$"):
        await adapter_for(chat).run(Recorder())


async def test_too_few_shards_is_one_line_that_says_what_to_do(wire, chat):
    await chat.gateway.close(4011)

    with pytest.raises(UserError, match="shard_count"):
        await asyncio.wait_for(wire.task, 10)


async def test_it_keeps_the_last_logins_of_the_day_unspent(chat, caplog):
    chat.logins_left = 5
    task = asyncio.create_task(adapter_for(chat).run(Recorder()))

    await eventually(lambda: "daily logins" in caplog.text)
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)

    assert not chat.gateway.identifies


@pytest.mark.parametrize(("status", "code"), [(400, 50035), (403, 20012), (503, 0)])
async def test_refused_commands_are_logged_and_tried_again_while_it_serves(
    chat, caplog, monkeypatch, status, code
):
    monkeypatch.setattr("bot.platforms.discord.publishing.RETRY_SECONDS", 0)
    chat.fail("sync", status, code=code)
    second_try = chat.hold("sync")

    async with wired(chat) as wire:
        await wire.hear("Good morning")
        (problem,) = wire.platform.problems
        second_try.set()
        await eventually(lambda: not wire.platform.problems)

    assert f"HTTP {status}, code {code}" in problem and chat.commands
    assert problem in [getattr(record, "cause", None) for record in caplog.records]


async def test_an_app_with_an_entry_point_still_gets_its_commands(chat, caplog):
    chat.has_entry_point = True

    async with wired(chat) as wire:
        assert (await chat.command("/twss why")).private and not wire.platform.problems

    assert "HTTP 400, code 50240" in [getattr(record, "cause", None) for record in caplog.records]


async def test_a_sync_that_hangs_holds_up_nothing(chat, monkeypatch):
    monkeypatch.setattr("bot.platforms.discord.publishing.WAIT_SECONDS", 0.01)
    chat.fail("sync", 429, retry_after=3600)

    async with wired(chat) as wire:
        await wire.hear("Good morning")

        assert "slash commands" in wire.platform.problems[0]


async def test_it_connects_without_advice_on_shards(chat):
    chat.fail("gateway", 403)

    async with wired(chat) as wire:
        assert (await wire.hear("Good morning"))[1].text == "Good morning"


async def test_a_reconnect_resumes_without_identifying_or_syncing_again(wire, chat):
    await chat.gateway.ask_to_reconnect()
    await wire.hear("Anyone there?")

    assert (chat.gateway.resumes, len(chat.gateway.identifies), chat.calls["sync"]) == (1, 1, 1)


async def test_removal_is_reported_and_an_outage_is_not(wire, chat):
    down, gone = (await chat.join()).server, (await chat.join()).server

    await chat.remove_bot(down, unavailable=True)
    await chat.remove_bot(gone)

    assert await wire.received(events.Removed) == [events.Removed(gone.id)]
    why = [await wire.platform.why_cannot_post(events.Place(s.id, "1")) for s in (down, gone)]
    assert why == [None, NOT_A_MEMBER]


async def test_a_removal_while_stopped_is_found_and_an_outage_is_not(chat):
    down, gone = chat.add_server(), chat.add_server()
    down.available = gone.installed = False

    async with wired(chat, Recorder(server.id for server in chat.servers)) as wire:
        assert await wire.received(events.Removed) == [events.Removed(gone.id)]


async def test_a_removal_between_two_sessions_is_found(wire, chat, no_pause_between_shards):
    gone = (await chat.join()).server
    await chat.flush()
    wire.inbox.servers, gone.installed = [chat.server.id, gone.id], False

    await chat.gateway.invalidate()
    await chat.connected()

    assert await wire.received(events.Removed) == [events.Removed(gone.id)]


async def test_shard_ranges_split_the_servers(chat, no_pause_between_shards):
    servers = [chat.server, *(chat.add_server() for _ in range(3))]
    known = [server.id for server in servers]

    def shards(first, last):
        return wired(chat, Recorder(known), discord={"shard_count": 4, "shards": (first, last)})

    async with shards(0, 1) as low, shards(2, 3) as high:
        await chat.connected(4)
        for wire, own in (low, servers[:2]), (high, servers[2:]):
            for server in own:
                await wire.hear("Good morning", channel=server.channels[0])
        assert await low.platform.why_cannot_post(high.inbox.events[0].place) is None

    assert [event.place.server for event in low.inbox.events] == known[:2]
    assert [event.place.server for event in high.inbox.events] == known[2:]
    assert chat.calls["sync"] == 1


async def test_it_says_hello_where_it_may_post_if_invited_just_before_starting(chat):
    chat.channel.denied = {"post"}
    chat.server.joined_at = datetime.now(UTC).isoformat()
    lobby = chat.add_channel()
    chat.add_server()

    async with wired(chat) as wire:
        joined = await wire.received(events.Joined)

    assert joined == [events.Joined(events.Place(chat.server.id, lobby.id), whole_server=True)]


async def test_only_a_persons_words_in_a_known_channel_are_sent_in(wire, chat):
    await chat.say("A DM", channel=await chat.open_channel("dm"))
    await chat.say("Unannounced", channel=chat.add_channel(kind="thread", parent=chat.channel))
    await chat.say("A webhook", webhook_id="1")
    await chat.say("A command's output", type=20)
    await chat.say("A poll's result", type=46)
    await chat.say("Voice chat", channel=await chat.open_channel("voice"))

    assert [message.text for message in await wire.received(events.Message)] == ["Voice chat"]


async def test_a_category_is_not_a_parent(wire, chat):
    channel = await chat.open_channel("text", await chat.open_channel("category"))

    _, heard = await wire.hear("Good morning", channel=channel)

    assert heard.place == events.Place(chat.server.id, channel.id)


async def test_reactions_keep_tone_burst_and_custom_id_and_skip_bots(wire, chat):
    said = await chat.say("Good morning")
    await chat.react(said, "👍🏿", burst=True)
    await chat.unreact(said, "party:123456789012345678")
    await chat.react(said, "👍", chat.add_member(bot=True))

    reactions = await wire.received(events.Reaction)

    assert [(r.emoji, r.added, r.burst) for r in reactions] == [
        ("👍🏿", True, True),
        ("123456789012345678", False, False),
    ]


async def test_a_bulk_deletion_names_every_message(wire, chat):
    said = [await chat.say("One"), await chat.say("Two")]

    await chat.bulk_delete(*said)

    (deleted,) = await wire.received(events.Deleted)
    assert sorted(deleted.messages) == [message.id for message in said]


async def test_a_request_known_to_be_forbidden_is_never_sent(wire, chat):
    _, heard = await wire.hear("Good morning")
    await chat.deny(chat.channel, "history", "react")
    await chat.flush()

    with pytest.raises(PlatformError):
        await wire.platform.reply(heard, "Hello")

    assert not chat.calls["post"]
    assert "Add Reactions, Read Message History" in await wire.platform.why_cannot_post(heard.place)


async def test_a_bad_gateway_is_retried_under_the_same_nonce(wire, chat):
    said, heard = await wire.hear("Good morning")
    chat.fail("post", 502)

    await wire.platform.reply(heard, "Hello")

    assert [reply.payload["nonce"] for reply in chat.replies_to(said)] == [said.id]


# This pins the one private member of discord.py that we use, `_global_over`.
async def test_giving_up_during_a_global_rate_limit_does_not_block_later_calls(
    wire, chat, monkeypatch, caplog
):
    limited = respond({"retry_after": 60, "global": True}, 429, {"Via": "1.1 loopback"})
    monkeypatch.setattr(chat, "_fault_response", lambda fault: limited)
    _, heard = await wire.hear("Good morning")
    chat.fail("post", 429)
    waiting = asyncio.create_task(wire.platform.reply(heard, "Hello"))
    await eventually(lambda: "Global rate limit" in caplog.text)

    waiting.cancel()
    await wire.platform.post(heard.place, "A note")

    assert [post.text for post in chat.posts] == ["A note"]
