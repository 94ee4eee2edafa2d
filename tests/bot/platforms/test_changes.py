"""Edits, deleted channels, members' rights and links, on both platforms."""

import dataclasses

import pytest

from bot import events
from bot.events import ChannelDeleted, MemberKind, Place
from tests.bot.platforms.rig import Recorder, eventually, wired
from tests.loopback import fake

GIF = "https://gifs.invalid/the_office_(1).gif?a=1&b=2"


@pytest.fixture(params=["discord", "slack-socket"])
def kind(request):
    return request.param


def only(kind):
    return pytest.mark.parametrize("kind", [kind])


def place_of(channel):
    if channel.kind == "thread":
        return Place(channel.server.id, channel.parent.id, channel.id)
    return Place(channel.server.id, channel.id)


async def test_an_edit_is_sent_in_once_and_a_preview_or_a_bots_edit_never(wire, chat):
    thread = await chat.open_channel("thread", chat.channel)
    said, heard = await wire.hear("Good morning", channel=thread)
    await chat.edit(said)
    await chat.edit(said, "Good evening")
    await chat.edit(said)
    await chat.edit(await chat.say("Beep", chat.add_member(bot=True)), "Boop")

    (edited,) = await wire.received(events.Edited)

    assert edited.message == dataclasses.replace(heard, text="Good evening")


async def test_an_edit_that_leaves_no_words_is_sent_in(wire, chat):
    await chat.edit(await chat.say("A caption"), "")

    assert [edit.message.text for edit in await wire.received(events.Edited)] == [""]


async def test_a_deleted_channel_is_reported(wire, chat):
    doomed = [await chat.open_channel()]
    if chat.name == "slack":
        doomed.append(await chat.open_channel("private"))
    else:
        doomed.append(await chat.open_channel("thread", await chat.open_channel("forum")))

    for channel in doomed:
        await chat.delete_channel(channel)

    expected = [ChannelDeleted(chat.server.id, channel.id) for channel in doomed]
    assert await wire.received(ChannelDeleted) == expected


async def test_a_channel_deleted_while_stopped_is_found_and_no_other(chat, monkeypatch):
    hidden, gone = chat.add_channel(), chat.add_channel()
    kept = [chat.channel, hidden]
    hidden.denied = {"view"}
    if chat.name == "discord":
        monkeypatch.setattr("bot.platforms.discord.client.SERVER_WAIT_SECONDS", 0.05)
        kept.append(chat.add_channel(kind="thread", parent=chat.channel))
        kept[-1].archived = True
    else:
        chat.use_released_manifest()
        kept.append(chat.add_channel(kind="private"))
    await chat.delete_channel(gone, tell=False)

    async with wired(chat, Recorder(places=map(place_of, [*kept, gone]))) as wire:
        found = await eventually(lambda: wire.inbox.of(ChannelDeleted))

    assert found == [ChannelDeleted(chat.server.id, gone.id, certain=chat.name == "discord")]


async def test_bots_admins_and_members_are_told_apart(wire, chat):
    members = [chat.add_member(bot=True), chat.add_member(admin=True), chat.member]

    kinds = [await wire.platform.member_kind(chat.server.id, each.id) for each in members]

    assert kinds == [MemberKind.BOT, MemberKind.ADMIN, MemberKind.MEMBER]


async def test_a_link_in_a_reply_stays_whole_and_previews_while_the_rest_is_escaped(wire, chat):
    _, heard = await wire.hear("Good morning")

    await wire.platform.reply(heard, f"*Heh* @everyone <!channel> {GIF}.")

    sent = chat.posts[0].payload
    if chat.name == "discord":
        assert sent["content"] == f"\\*Heh\\* @\u200beveryone \\<!channel\\> {GIF}."
        assert not sent.get("flags") and sent["allowed_mentions"] == {"parse": []}
    else:
        link = GIF.replace("&", "&amp;")
        assert sent["text"] == f"\xad*Heh* @everyone &lt;!channel&gt; <{link}>."
        assert sent["unfurl_links"] and sent["unfurl_media"]


async def test_a_member_may_read_only_what_the_platform_shows_them(kind):
    async with fake(kind, private_channels=True) as chat, wired(chat) as wire:
        closed = await chat.open_channel("private" if chat.name == "slack" else "text")
        await chat.hide(closed, chat.member)
        await chat.flush()

        async def readers(channel):
            people = (chat.member, chat.admin)
            return [p for p in people if await wire.platform.can_read(place_of(channel), p.id)]

        assert await readers(chat.channel) == [chat.member, chat.admin]
        assert await readers(closed) == [chat.admin]
        await chat.delete_channel(closed)
        await chat.flush()
        assert await readers(closed) == []


async def test_a_failed_look_up_means_may_not_read(wire, chat):
    chat.fail("user", 503)

    assert not await wire.platform.can_read(place_of(chat.channel), chat.member.id)


@only("discord")
class TestDiscord:
    async def test_a_message_has_its_authors_roles(self, wire, chat):
        role = await chat.add_role()

        _, heard = await wire.hear("Good morning", chat.add_member(roles=[role]))

        assert heard.roles == {role}

    async def test_a_reaction_says_who_is_an_admin_with_no_request(self, wire, chat):
        said = await chat.say("Good morning")
        for member in (chat.admin, chat.add_member(admin=True), chat.member):
            await chat.react(said, "❌", member)

        kinds = [reaction.member_kind for reaction in await wire.received(events.Reaction)]

        assert kinds == [MemberKind.ADMIN, MemberKind.ADMIN, MemberKind.MEMBER]
        assert not chat.calls["user"]

    async def test_a_private_thread_is_for_its_members(self, wire, chat):
        thread = await chat.open_channel("thread", chat.channel, private=True)
        outsider = chat.add_member()
        await chat.hide(thread, outsider)
        await chat.flush()

        assert await wire.platform.can_read(place_of(thread), chat.member.id)
        assert not await wire.platform.can_read(place_of(thread), outsider.id)

    async def test_the_askers_roles_come_with_the_command(self, chat):
        class Asking(Recorder):
            async def answer(self, request):
                return str(await wire.platform.can_read(request.place, request.member))

        async with wired(chat, Asking()) as wire:
            assert (await chat.command("/twss help")).text == "True"
        assert not chat.calls["user"]

    async def test_it_says_when_it_is_not_in_a_private_thread(self, wire, chat):
        thread = chat.add_channel(kind="thread", parent=chat.channel)
        assert await wire.platform.why_cannot_post(place_of(thread)) is None

        thread.denied = {"view"}

        assert "private thread" in await wire.platform.why_cannot_post(place_of(thread))


@only("slack-socket")
class TestSlack:
    async def test_a_guest_reads_only_the_channels_that_they_are_in(self, wire, chat):
        chat.page_limit = 2
        guest, other = chat.add_member(guest=True), await chat.open_channel()
        await chat.hide(other, guest)
        await chat.hide(other, chat.member)

        assert await wire.platform.can_read(place_of(chat.channel), guest.id)
        assert await wire.platform.can_read(place_of(other), chat.member.id)
        assert not await wire.platform.can_read(place_of(other), guest.id)

    @pytest.mark.parametrize("older_app", [False, True])
    async def test_a_channel_made_private_is_named_as_the_cause(self, chat, older_app):
        if older_app:
            chat.use_released_manifest()
        async with wired(chat) as wire:
            assert await wire.platform.why_cannot_post(place_of(chat.channel)) is None

            chat.channel.kind = "private"

            assert "is private" in await wire.platform.why_cannot_post(place_of(chat.channel))
