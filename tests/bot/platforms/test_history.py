"""Reading the messages before one."""

import asyncio

import pytest

from bot.events import PlatformError

LIMIT = 15


@pytest.fixture(params=["discord", "slack-socket"])
def kind(request):
    return request.param


def only(kind):
    return pytest.mark.parametrize("kind", [kind])


async def read(wire, *args, **kwargs):
    """Say something; return the texts of the recent messages and of the anchors."""
    _, heard = await wire.hear(*args, **kwargs)
    history = await wire.platform.history(heard, LIMIT)
    return [each.text for each in history.recent], [each.text for each in history.anchors]


def fill(chat, count, channel=None):
    """Add messages that the bot never heard, as when it was stopped."""
    return [chat.compose(f"Line {number}", channel=channel).text for number in range(count)]


def reads(chat):
    return chat.calls["history"] + chat.calls["thread"] + chat.calls["message"]


async def test_one_request_gives_the_last_fifteen_and_nothing_later(wire, chat):
    lines = fill(chat, 20)
    chat.compose("Elsewhere", channel=await chat.open_channel())
    _, heard = await wire.hear("Now")
    chat.compose("Later")

    history = await wire.platform.history(heard, LIMIT)

    assert [each.text for each in history.recent] == lines[-LIMIT:]
    assert {each.author for each in history.recent} == {chat.member.id}
    assert (history.anchors, reads(chat)) == ([], 1)


async def test_other_bots_are_read_but_not_notices_deleted_messages_or_ourselves(wire, chat):
    _, first = await wire.hear("Good morning")
    await wire.platform.post(first.place, "Our own note")
    await chat.delete(await chat.say("Regretted"))
    on_discord = chat.name == "discord"
    chat.compose("Joined", **{"type": 7} if on_discord else {"subtype": "channel_join"})
    card = {"embeds": [{"title": "News"}]} if on_discord else {"attachments": [{"text": "News"}]}
    chat.compose("", chat.add_member(bot=True), **card)

    assert await read(wire, "Now") == (["Good morning", "News"], [])


async def test_a_long_thread_gives_its_end_and_its_opener(wire, chat):
    thread = await chat.start_thread(await chat.say("The opener"))
    lines = fill(chat, 300, thread)
    chat.compose("In the channel")

    assert await read(wire, "Now", channel=thread) == (lines[-LIMIT:], ["The opener"])
    assert reads(chat) == {"discord": 2, "slack": 1}[chat.name]


async def test_a_deleted_opener_is_left_out(wire, chat):
    opener = await chat.say("The opener")
    thread = await chat.start_thread(opener)
    await chat.delete(opener, tell=False)

    recent, anchors = await read(wire, "Now", channel=thread)

    assert "The opener" not in recent + anchors


async def test_a_rate_limit_fails_at_once_and_is_respected(wire, chat):
    _, heard = await wire.hear("Now")
    chat.fail("history", 429, retry_after=2)

    for _ in range(2):
        with pytest.raises(PlatformError, match="limit") as failure:
            await wire.platform.history(heard, LIMIT)

    assert (chat.calls["history"], failure.value.lasting) == (1, False)
    assert await wire.platform.reply(heard, "Other calls still work")


async def test_reading_works_again_once_the_limit_has_passed(wire, chat):
    _, heard = await wire.hear("Now")
    chat.fail("history", 429, retry_after=0)
    with pytest.raises(PlatformError):
        await wire.platform.history(heard, LIMIT)

    assert await read(wire, "Again") == (["Now"], [])


async def test_a_read_that_hangs_is_given_up(wire, chat, monkeypatch):
    module = {"discord": "discord.calls", "slack": "slack.history"}[chat.name]
    monkeypatch.setattr(f"bot.platforms.{module}.READ_SECONDS", 0.05)
    chat.hold("history")

    with pytest.raises(PlatformError, match=r"in time|too long"):
        await read(wire, "Now")


@pytest.mark.parametrize("tell", [True, False])
async def test_lost_access_is_lasting_and_comes_with_its_remedy(wire, chat, tell):
    _, heard = await wire.hear("Now")
    await chat.deny(chat.channel, "view", tell=tell)
    await chat.command("/twss help", channel=await chat.open_channel())

    with pytest.raises(PlatformError, match=r"View Channel|/invite") as failure:
        await wire.platform.history(heard, LIMIT)

    assert failure.value.lasting


async def test_a_wordless_message_is_no_call_out_target(wire, chat):
    await chat.say("Some words")
    sticker = await chat.say("")
    _, after = await wire.hear("twss")
    _, reply = await wire.hear("twss", reply_to=sticker)

    assert await wire.platform.call_out_target(after) is None
    assert await wire.platform.call_out_target(reply) is None


@only("discord")
class TestDiscord:
    async def test_an_old_message_replied_to_comes_in_the_same_request(self, wire, chat):
        target = chat.compose("Long ago")
        fill(chat, 40)

        _, anchors = await read(wire, "Now", reply_to=target)

        assert (anchors, reads(chat)) == (["Long ago"], 1)

    async def test_one_that_discord_did_not_attach_is_fetched(self, wire, chat):
        target = chat.compose("Long ago")
        fill(chat, 40)
        said, heard = await wire.hear("Now", reply_to=target)
        del said.payload["referenced_message"]

        (anchor,) = (await wire.platform.history(heard, LIMIT)).anchors

        assert (heard.reply_to, anchor.text) == (target.id, "Long ago")

    async def test_one_that_was_deleted_is_left_out(self, wire, chat):
        target = chat.compose("Regretted")
        await chat.delete(target)

        assert await read(wire, "Now", reply_to=target) == ([], [])

    async def test_a_forum_post_gives_its_title_and_first_message(self, wire, chat):
        post = await chat.start_post(await chat.open_channel("forum"), "The title", "The opener")
        lines = fill(chat, 20, post)

        assert await read(wire, "Now", channel=post) == (lines[5:], ["The title", "The opener"])
        assert not chat.refusals

    async def test_the_opener_is_fetched_beside_the_rest(self, wire, chat):
        thread = await chat.start_thread(await chat.say("The opener"))
        gate = chat.hold("history")
        reading = asyncio.create_task(read(wire, "Now", channel=thread))

        await chat.until(lambda: chat.calls["message"])
        gate.set()

        assert await reading == ([], ["The opener"])

    async def test_a_voice_channel_needs_connect(self, wire, chat):
        voice = await chat.open_channel("voice")
        _, heard = await wire.hear("First", channel=voice)
        with pytest.raises(PlatformError, match="I lack Connect"):
            await wire.platform.history(heard, LIMIT)
        assert "Connect" in await wire.platform.why_cannot_post(heard.place)
        assert not reads(chat)

        await chat.grant("connect")

        assert await read(wire, "Now", channel=voice) == (["First"], [])


@only("slack-socket")
class TestSlack:
    @pytest.mark.parametrize("from_end", [False, True])
    @pytest.mark.parametrize("length", [0, 6, 7, 14, 15, 50])
    async def test_a_thread_is_paged_from_either_end(self, wire, chat, from_end, length):
        chat.page_limit, chat.threads_page_from_end = 7, from_end
        thread = await chat.start_thread(await chat.say("The opener"))
        lines = ["The opener", *fill(chat, length, thread)]

        assert await read(wire, "Now", channel=thread) == (lines[-LIMIT:], ["The opener"])
        assert chat.calls["thread"] <= 3 or not from_end

    async def test_a_broadcast_is_in_its_thread_and_in_the_channel(self, wire, chat):
        thread = await chat.start_thread(await chat.say("The opener"))
        chat.compose("Only in the thread", channel=thread)

        in_thread, _ = await read(wire, "To all", channel=thread, subtype="thread_broadcast")
        in_channel, _ = await read(wire, "Now")

        assert in_thread == ["The opener", "Only in the thread"]
        assert in_channel == ["The opener", "To all"]
