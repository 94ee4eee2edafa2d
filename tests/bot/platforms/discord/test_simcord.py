"""The bot in simcord, a simulated Discord that was written independently of our fake."""

import contextlib
import math
from types import SimpleNamespace

import discord
import pytest
import simcord

from bot.commands import FLAG_ACTION
from bot.config import Secrets
from bot.engine.queue import ScoringQueue
from bot.events import Message, Place
from bot.platforms.discord import DiscordPlatform
from bot.service import open_engine
from tests.bot.platforms.rig import PUNCHLINE, Recorder
from tests.bot.stand_ins import JOKE, PLAIN, SARCASM, ScriptedClassifier
from tests.bot.votes import stored_votes
from tests.loopback import config_for


@pytest.fixture(autouse=True)
def no_scoring_deadline(monkeypatch):
    """simcord gives handlers a monotonic clock of their own, which the scorer does not share."""
    score = ScoringQueue.score

    def without_deadline(self, server, text, seconds, *args, **kwargs):
        return score(self, server, text, math.inf, *args, **kwargs)

    monkeypatch.setattr(ScoringQueue, "score", without_deadline)


@contextlib.asynccontextmanager
async def simulation(tmp_path):
    config = config_for(data_dir=tmp_path, defaults={"cooldown": 0}, discord={"shard_count": 1})
    platform = DiscordPlatform(config, Secrets(discord_token="simulated"))
    # The engine needs simcord's calendar, so the first client runs without it.
    async with (
        simcord.run(platform.open_client(Recorder())) as env,
        open_engine(config, ScriptedClassifier(), lambda: env.now().timestamp()) as engine,
    ):
        sim = SimpleNamespace(env=env, platform=platform, votes=lambda: stored_votes(engine.store))
        sim.restart = lambda: env.restart_bot(platform.open_client(engine.inbox(platform)))
        await sim.restart()
        sim.guild = guild = env.create_guild()
        sim.channel = guild.create_text_channel("general")
        managers = guild.create_role("Mods", permissions=discord.Permissions(manage_guild=True))
        sim.admin = guild.add_member(env.create_user("admin"), roles=[managers])
        sim.member = guild.add_member(env.create_user("member"))
        await sim.admin.slash(sim.channel, "twss-admin enable", detector="both")
        yield sim


def simulated(test):
    """Run a test inside simcord, whose clock does not carry over from a fixture."""

    async def run(tmp_path):
        async with simulation(tmp_path) as sim:
            await test(sim)

    return run


def replies(channel):
    return [message for message in channel.history() if message.content == PUNCHLINE]


@simulated
async def test_a_joke_gets_a_reply_that_pings_nobody(sim):
    await sim.member.send(sim.channel, PLAIN)
    said = await sim.member.send(sim.channel, JOKE)

    (reply,) = replies(sim.channel)
    assert reply.reference.message_id == said.id
    assert not reply.mentions
    assert [reaction.emoji for reaction in reply.reactions] == ["👍", "👎"]


@simulated
async def test_votes_come_and_go_across_a_restart(sim):
    await sim.member.send(sim.channel, JOKE)
    (reply,) = replies(sim.channel)
    await sim.restart()

    await sim.admin.react(reply, "👍")
    assert await sim.votes() == [(str(sim.admin.id), 1)]
    await sim.admin.unreact(reply, "👍")
    assert await sim.votes() == []


@simulated
async def test_sarcasm_is_marked_and_the_context_menu_disagrees(sim):
    said = await sim.member.send(sim.channel, SARCASM)
    assert [reaction.emoji for reaction in sim.channel.last_message.reactions] == ["🙃"]

    result = await sim.member.context_menu(sim.channel, FLAG_ACTION, said)

    assert result.ephemeral
    assert await sim.votes() == [(str(sim.member.id), -1)]
    assert not sim.channel.last_message.reactions


@simulated
async def test_webhooks_forwards_and_edits_get_nothing(sim):
    elsewhere = sim.guild.create_text_channel("elsewhere")
    await sim.guild.create_webhook(sim.channel).send(JOKE)
    await sim.member.forward(await sim.member.send(elsewhere, JOKE), sim.channel)
    await sim.member.edit(await sim.member.send(sim.channel, PLAIN), JOKE)

    assert not replies(sim.channel) and not replies(elsewhere)


@simulated
async def test_deleting_the_message_deletes_the_reply(sim):
    said = await sim.member.send(sim.channel, JOKE)
    assert replies(sim.channel)

    await sim.member.delete(said)

    assert not replies(sim.channel)


@simulated
async def test_the_conversation_is_read_through_a_reply_and_in_a_thread(sim):
    news = await sim.member.send(sim.channel, "The news")
    sim.env.backend.create_thread(sim.channel.id, "A title", sim.member.id, message_id=news.id)
    (thread,) = sim.channel.threads
    first = await sim.member.send(thread, "The first line")
    second = await sim.member.send(thread, "The second line")
    last = await sim.admin.send(thread, PLAIN, reply_to=first)
    place = Place(str(sim.guild.id), str(sim.channel.id), str(thread.id))

    history = await sim.platform.history(
        Message(place, str(last.id), str(sim.admin.id), PLAIN, 0, str(first.id)), 1
    )

    assert [each.id for each in history.recent] == [str(second.id)]
    assert [each.text for each in history.anchors] == ["The news", "The first line"]


@simulated
async def test_a_members_own_twss_is_a_vote_for_what_it_replies_to(sim):
    said = await sim.member.send(sim.channel, PLAIN)

    await sim.admin.send(sim.channel, "twss", reply_to=said)

    assert await sim.votes() == [(str(sim.admin.id), 1)]


@simulated
async def test_admin_commands_are_hidden_from_members_and_answers_are_private(sim):
    offered = sim.member.available_commands(sim.channel)
    result = await sim.member.slash(sim.channel, "twss test", text=JOKE)

    assert "twss optout" in offered and "twss-admin enable" not in offered
    assert result.ephemeral
    assert "Joke: yes" in (result.response or result.followups[0]).content


@simulated
async def test_a_refused_reply_does_not_stop_the_next(sim):
    sim.env.inject_error("POST", f"/channels/{sim.channel.id}/messages", status=403, code=50013)

    await sim.member.send(sim.channel, JOKE)
    said = await sim.member.send(sim.channel, JOKE)

    assert [reply.reference.message_id for reply in replies(sim.channel)] == [said.id]


@simulated
async def test_it_introduces_itself_once(sim):
    await sim.restart()

    (note,) = sim.channel.history()
    assert "/twss optout" in note.content
