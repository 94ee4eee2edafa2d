"""Permissions, greetings, deletions and the message action, end to end."""

import pytest

from tests.bot.platforms.rig import JOKE, PLAIN, PUNCHLINE, eventually
from tests.bot.votes import stored_rows


async def test_only_admins_change_settings(bot, chat):
    answer = await chat.command("/twss-admin disable", chat.member)

    assert answer.private and "Only admins" in answer.text
    assert await bot.replies(JOKE)


async def test_enable_says_why_the_bot_cannot_work_here(bot, chat):
    channel = await chat.open_channel()
    await chat.deny(channel, "view")

    answer = await bot.admin("enable", channel)

    assert {"discord": "View Channel", "slack": "/invite"}[chat.name] in answer
    assert "Nothing was changed" in answer


async def test_joining_posts_one_note_on_enabling_and_opting_out(bot, chat):
    channel = await chat.join()
    await bot.restart()
    await bot.settle()

    (note,) = chat.posts
    assert note.channel is channel
    assert "/twss-admin enable" in note.text and "/twss optout" in note.text


async def test_deleting_the_message_removes_our_reply(bot, chat):
    said = await chat.say(JOKE)
    reply = await chat.reply_to(said)

    await chat.delete(said)

    assert await chat.until(lambda: reply.deleted)


async def test_an_admin_removes_our_reply_and_a_bystander_does_not(bot, chat):
    (reply,) = await bot.replies(JOKE, chat.member)

    await chat.react(reply, "❌", chat.add_member())
    assert await bot.votes() == [] and not reply.deleted

    await chat.react(reply, "❌", chat.add_member(admin=True))
    assert await chat.until(lambda: reply.deleted)


async def test_on_a_members_message_only_our_emoji_agrees_and_the_action_disagrees(bot, chat):
    await bot.admin("mode react")
    said, fan, critic = await chat.say(JOKE), chat.add_member(), chat.add_member()
    await bot.settle()

    await chat.react(said, "👍", chat.admin)
    await chat.react(said, "😏", fan)
    answer = await chat.flag(said, critic)

    assert answer.private
    assert await bot.votes() == sorted([(fan.id, 1), (critic.id, -1)])


async def test_the_action_reports_a_missed_joke_but_not_a_bots(bot, chat):
    await chat.flag(await chat.say(PLAIN, chat.add_member(bot=True)), chat.member)
    await chat.flag(await chat.say(PLAIN), chat.admin)

    assert await bot.votes() == [(chat.admin.id, 1)]
    assert not chat.posts


async def test_removal_erases_the_server(bot, chat, caplog):
    caplog.set_level("INFO")
    (reply,) = await bot.replies(JOKE)
    await chat.react(reply, "👍")
    assert await bot.votes()

    await chat.remove_bot()
    await eventually(lambda: "erased a server" in caplog.text)

    for table in ("settings", "actions", "votes"):
        assert not await stored_rows(bot.engine.store, table)


@pytest.mark.parametrize("kind", ["discord"])
async def test_a_super_reaction_and_a_plain_one_are_one_vote(bot, chat):
    (reply,) = await bot.replies(JOKE)
    await chat.react(reply, "👍", burst=True)
    await chat.react(reply, "👍")
    await chat.unreact(reply, "👍", burst=True)

    assert await bot.votes() == [(chat.member.id, 1)]
    assert reply.text == PUNCHLINE
