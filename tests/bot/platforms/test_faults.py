"""The promises under faults: one action a message, none after an opt-out, no vote lost."""

import asyncio

import pytest

from bot import service
from bot.platforms import registry
from classifiers.errors import UserError
from tests.bot.platforms.rig import JOKE, eventually
from tests.loopback import config_for, fake, secrets_for


async def test_a_redelivery_after_a_restart_gets_no_second_reply(bot, chat):
    said = await chat.say(JOKE)
    await bot.restart()

    await chat.deliver(said)
    await bot.settle()

    assert chat.calls["post"] == 1


async def test_a_stale_message_is_never_answered(bot):
    assert not await bot.replies(JOKE, age=90)


async def test_a_deletion_that_overtakes_its_message_prevents_the_reply(bot, chat):
    said = chat.compose(JOKE)

    await chat.delete(said)
    await chat.deliver(said)
    await bot.settle()

    assert not chat.calls["post"]


@pytest.mark.parametrize("kind", ["slack-socket", "slack-http"])
async def test_a_removal_that_overtakes_its_reaction_leaves_no_vote(bot, chat):
    (reply,) = await bot.replies(JOKE)
    added = chat.change_reaction(reply, "👍", chat.member, adding=True)

    await chat.unreact(reply, "👍")
    await chat.publish(chat.channel, added)

    assert await bot.votes() == []


async def test_a_reply_whose_connection_was_cut_is_single_and_takes_votes(bot, chat):
    chat.cut("post")
    said = await chat.say(JOKE)
    await bot.settle()
    await chat.deliver(said)

    await chat.react(chat.posts[0], "👍")

    assert await bot.votes() == [(chat.member.id, 1)]
    assert len(chat.posts) == 1


async def test_a_server_error_costs_one_joke_even_if_it_is_redelivered(bot, chat):
    chat.fail("post", 503)
    said = await chat.say(JOKE)
    await bot.settle()
    await chat.deliver(said)

    assert len(await bot.replies(JOKE)) == len(chat.posts) == 1


async def test_an_opt_out_stops_a_reply_that_a_rate_limit_holds_up(bot, chat):
    chat.fail("post", 429, retry_after=3)
    await chat.say(JOKE)
    await chat.until(lambda: chat.calls["post"])

    await chat.command("/twss optout")
    await bot.settle()

    assert not chat.posts


async def test_a_message_deleted_while_our_reply_is_on_the_wire_leaves_no_orphan(bot, chat):
    gate = chat.hold("post")
    said = await chat.say(JOKE)
    await chat.until(lambda: chat.calls["post"])

    await chat.delete(said)
    gate.set()
    await bot.settle()

    assert not [post for post in chat.posts if not post.deleted]


async def test_a_revoked_permission_spends_no_cooldown(bot, chat):
    await bot.admin("cooldown 300")
    await chat.deny(chat.channel, "post", tell=False)
    assert not await bot.replies(JOKE)
    assert "could not post" in (await chat.command("/twss why")).text

    await chat.deny(chat.channel)

    assert await bot.replies(JOKE)


async def test_a_reply_stands_when_we_may_not_seed_it(bot, chat):
    await chat.deny(chat.channel, "react")

    (reply,) = await bot.replies(JOKE)
    await chat.react(reply, "👍")

    assert await bot.votes() == [(chat.member.id, 1)]


@pytest.mark.parametrize("kind", ["discord"])
async def test_a_vote_cast_while_disconnected_is_replayed(bot, chat):
    (reply,) = await bot.replies(JOKE)

    await chat.drop_connections()
    await chat.react(reply, "👍")

    assert await bot.votes() == [(chat.member.id, 1)]
    assert chat.gateway.resumes == 1


class TestBothPlatforms:
    @pytest.fixture
    async def chats(self):
        async with fake("discord") as discord, fake("slack-socket") as slack:
            yield {"discord": discord, "slack": slack}

    @pytest.fixture
    async def serve(self, chats, classifier, tmp_path, monkeypatch):
        monkeypatch.setattr(service, "FIRST_RETRY", 0.01)
        config = config_for(*chats.values(), data_dir=tmp_path, defaults={"enabled": "jokes"})
        connectors, tasks = registry.connectors(config, secrets_for(*chats.values())), []

        def start():
            tasks.append(asyncio.create_task(service.serve(config, classifier, connectors)))
            return tasks[0]

        yield start
        tasks[0].cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    @pytest.mark.parametrize(("broken", "sound"), [("discord", "slack"), ("slack", "discord")])
    async def test_one_failing_leaves_the_other_running(self, chats, serve, caplog, broken, sound):
        await chats[broken].revoke_token()
        serving, chat = serve(), chats[sound]
        await chat.connected()
        await eventually(lambda: "gave up" in caplog.text)

        assert await chat.reply_to(await chat.say(JOKE))
        assert not serving.done()

    async def test_an_outage_at_start_is_outlasted(self, chats, serve):
        for chat in chats.values():
            chat.fail("login", 503, times=2)
        serve()

        for chat in chats.values():
            await chat.connected()
            assert await chat.reply_to(await chat.say(JOKE))

    async def test_with_both_refused_it_stops_and_says_why(self, chats, serve, caplog):
        for chat in chats.values():
            await chat.revoke_token()

        with pytest.raises(UserError, match="twss-bot setup") as last:
            await asyncio.wait_for(serve(), 10)

        said = str([last.value, *(getattr(record, "cause", "") for record in caplog.records)])
        assert "DISCORD_TOKEN" in said and "SLACK_BOT_TOKEN" in said
