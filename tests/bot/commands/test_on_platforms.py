"""The commands that depend on a platform's mentions, links and permissions, end to end."""

import pytest

from tests.bot.platforms.rig import Bot
from tests.bot.stand_ins import JOKE, PLAIN, ScriptedClassifier
from tests.loopback import fake


@pytest.fixture(params=["discord", "slack-socket"])
async def bot(request, tmp_path):
    async with (
        fake(request.param, private_channels=True) as chat,
        Bot(chat, ScriptedClassifier(), tmp_path, defaults={"cooldown": 0}) as started,
    ):
        await started.admin("enable")
        yield started


async def name_member(bot, verb, member):
    chat = bot.chat
    fields = {"text": f"{verb} <@{member.id}|sam>"} if chat.name == "slack" else {}
    return (await chat.command(f"/twss-admin {verb} <@{member.id}>", chat.admin, **fields)).text


async def test_hush_and_exclusions(bot):
    chat = bot.chat
    await chat.command("/twss hush 10m")
    assert not await bot.replies(JOKE)
    assert f"<@{chat.member.id}>" in await bot.admin("log")
    await bot.admin("hush end")
    assert f"<@{chat.member.id}>" in await name_member(bot, "exclude", chat.member)
    assert not await bot.replies(JOKE)
    await name_member(bot, "unexclude", chat.member)
    assert await bot.replies(JOKE)
    if chat.name == "discord":
        role = await chat.add_role()
        assert f"<@&{role}>" in await bot.admin(f"exclude <@&{role}>")
        assert not await bot.replies(JOKE, chat.add_member(roles=[role]))


@pytest.mark.parametrize("bot", ["discord"], indirect=True)
async def test_a_call_out_or_flag_stores_nothing_of_an_excluded_role(bot):
    chat = bot.chat
    role = await chat.add_role()
    await bot.admin(f"exclude <@&{role}>")
    for roles, votes in (([role], 0), ([], 2)):
        said = await chat.say(PLAIN, chat.add_member(roles=roles))
        await bot.replies("twss")
        await chat.flag(said, chat.admin)
        assert len(await bot.votes()) == votes


async def test_best_links_only_what_the_asker_may_read(bot):
    chat = bot.chat
    secret = await chat.open_channel("private" if chat.name == "slack" else "text")
    await bot.admin("enable", secret)
    (reply,) = await bot.replies(JOKE, chat.member, secret)
    await chat.react(reply, "👍", chat.admin)
    await bot.settle()
    outsider = chat.add_member()
    await chat.hide(secret, outsider)

    assert reply.id.replace(".", "") in (await chat.command("/twss best")).text
    for line in ("/twss best", "/twss stats"):
        assert secret.id not in (await chat.command(line, outsider)).text


async def test_status_everywhere_warns_only_where_the_bot_is_shut_out(bot):
    chat = bot.chat
    if chat.name == "discord":
        await bot.admin("enable sarcasm thread", await chat.open_channel("thread", chat.channel))
    shut = await chat.open_channel()
    await bot.admin("enable", shut)
    await chat.deny(shut, "view")

    (warning,) = [
        line for line in (await bot.admin("status everywhere")).splitlines() if "⚠" in line
    ]

    assert shut.id in warning
