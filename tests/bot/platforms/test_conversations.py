"""Reading the room and following edits and deletions, end to end with the bundled models."""

import pytest

from tests.bot.platforms.rig import JOKE, PLAIN, Bot
from tests.bot.votes import stored_rows

NEWS = "My dad died this morning"


@pytest.fixture(params=["discord", "slack-socket"])
def kind(request):
    return request.param


@pytest.fixture
async def learning(chat, classifier, tmp_path):
    """A bot that stores the text of what it answers, in every channel."""
    settings = {"defaults": {"enabled": "jokes", "cooldown": 0}}
    settings["discord"] = {"training_permitted": True}
    async with Bot(chat, classifier, tmp_path, **settings) as bot:
        await bot.admin("learning on")
        yield bot


async def texts(bot):
    await bot.settle()
    return len(await stored_rows(bot.engine.store, "texts"))


async def test_news_that_the_bot_never_heard_silences_the_channel_and_its_thread(bot, chat):
    thread = await chat.start_thread(chat.compose(NEWS, chat.admin))
    for _ in range(20):
        chat.compose(PLAIN, channel=thread)

    assert not await bot.replies(JOKE)
    assert not await bot.replies(JOKE, channel=thread)
    assert chat.calls["history"] + chat.calls["thread"] == 2


async def test_plain_chat_costs_no_request(bot, chat):
    await bot.replies(PLAIN)

    assert not chat.calls["history"]


async def test_unreadable_history_means_silence_and_why_names_the_cause(bot, chat):
    await chat.deny(chat.channel, "history", tell=False)

    assert not await bot.replies(JOKE)
    assert "earlier messages" in (await chat.command("/twss why")).text


async def test_an_edit_takes_back_a_reply_that_is_now_wrong_and_erases_the_text(learning, chat):
    said = await chat.say(JOKE)
    reply = await chat.reply_to(said)
    assert await texts(learning) == 1

    await chat.edit(said, f"{NEWS}. {JOKE}")

    assert await texts(learning) == 0 and reply.deleted


async def test_a_deleted_channel_takes_its_threads_text_with_it(learning, chat):
    channel = await chat.open_channel()
    for place in (chat.channel, channel, await chat.open_channel("thread", channel)):
        await learning.replies(JOKE, channel=place)
    assert await texts(learning) == 3

    await chat.delete_channel(channel)

    assert await texts(learning) == 1


async def test_what_changed_while_the_bot_was_stopped_is_caught_up_with(
    learning, chat, monkeypatch
):
    monkeypatch.setattr("bot.platforms.discord.client.SERVER_WAIT_SECONDS", 0.05)
    deleted, edited, _ = said = [await chat.say(JOKE) for _ in range(3)]
    assert await texts(learning) == 3
    await chat.delete(deleted, tell=False)
    await chat.edit(edited, NEWS, tell=False)

    await learning.restart()

    await chat.until(lambda: chat.calls["delete"] == 2)
    assert await texts(learning) == 1
    assert [chat.replies_to(each)[0].deleted for each in said] == [True, True, False]


async def test_a_wordless_message_gets_no_vote(learning, chat):
    sticker = await chat.say("")
    await chat.say("twss", chat.admin)
    await chat.flag(sticker, chat.admin)

    assert await learning.votes() == [] and await texts(learning) == 0


async def test_an_excluded_member_is_left_alone(bot, chat):
    if chat.name == "slack":
        await chat.command("/twss-admin", chat.admin, text=f"exclude <@{chat.member.id}|sam>")
    else:
        chat.member.roles = [await chat.add_role()]
        await bot.admin(f"exclude <@&{chat.member.roles[0]}>")

    assert not await bot.replies(JOKE, chat.member)
    assert await bot.replies(JOKE, chat.admin)


@pytest.mark.parametrize("kind", ["slack-socket"])
async def test_status_and_why_say_that_a_channel_was_made_private(bot, chat):
    chat.channel.kind = "private"

    assert "is private" in await bot.admin("status")
    assert "is private" in (await chat.command("/twss why")).text
