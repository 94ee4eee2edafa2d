"""One bot with the bundled models, in trouble of the operating system's making."""

import resource
import shutil
import sqlite3
from contextlib import closing, contextmanager

import pytest
import pytest_asyncio

from bot.engine.queue import CAPACITY
from classifiers.bert.files import ENCODER
from classifiers.manifest import BUNDLED
from tests.bot.processes.ledger import rows_of
from tests.bot.processes.load import COSTLY
from tests.bot.processes.process import BotProcess, eventually
from tests.bot.stand_ins import JOKE
from tests.loopback import fake

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_bot(tmp_path_factory):
    async with fake("discord") as discord, fake("slack-http") as slack:
        discord.add_server()
        async with BotProcess(tmp_path_factory.mktemp("bot"), discord, slack) as bot:
            yield bot


@pytest_asyncio.fixture(loop_scope="module")
async def bot(shared_bot):
    """Starting takes seconds, so a bot that is still up serves the next test too."""
    if shared_bot.process.returncode is not None:
        await shared_bot.start()
    return shared_bot


@contextmanager
def locked(bot):
    with closing(sqlite3.connect(bot.database, isolation_level=None)) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def full(bot):
    """Have the kernel refuse the bot every write to a file."""
    if not hasattr(resource, "prlimit"):
        pytest.skip("Only Linux can limit a running process")
    before = resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE, before)


async def vote_is_stored(bot, member):
    async def stored():
        return [row for row in await rows_of(bot.database, "votes") if row.member == member.id]

    return await eventually(stored)


@pytest.mark.parametrize("trouble", [locked, full])
async def test_a_database_in_trouble_brings_silence_and_loses_no_vote(bot, trouble):
    chat = bot.chats[0]
    reply, voter = await chat.reply_to(await chat.say(JOKE)), chat.add_member()
    await chat.until(lambda: reply.emoji_of(chat.bot))
    with trouble(bot):
        assert "did not go through" in (await chat.command("/twss optout")).text
        await chat.react(reply, "👍", voter)
        joke = await chat.say(JOKE)
        assert "Joke: yes" in (await chat.command(f"/twss test {JOKE}")).text
        assert "did not go through" in (await chat.command("/twss optout")).text
        assert not chat.replies_to(joke)
        health = await bot.health()
        assert health["status"] == "down" and "database" in health["problems"][0]
    assert await vote_is_stored(bot, voter)
    assert await chat.reply_to(joke)
    assert not await rows_of(bot.database, "consents")
    assert (await bot.health())["status"] == "ok"


async def test_sigterm_finishes_a_reply_on_the_wire_and_takes_no_new_message(bot):
    chat = bot.chats[1]
    gate, posts = chat.hold("post"), chat.calls["post"]
    joke = await chat.say(JOKE)
    await chat.until(lambda: chat.calls["post"] > posts)
    bot.process.terminate()

    async def draining():
        return (await bot.health())["status"] == "down"

    await eventually(draining)
    too_late = await chat.say(JOKE)
    gate.set()
    assert await bot.exit_code() == 0
    (reply,) = chat.replies_to(joke)
    last = max(await rows_of(bot.database, "actions"), key=lambda row: row.id)
    assert (last.status, last.reply) == ("done", f"{chat.channel.id}:{reply.id}")
    assert not chat.replies_to(too_late)
    assert not any(JOKE in line or chat.token in line for line in bot.log)


async def test_a_flood_costs_only_its_own_server_and_cannot_delay_the_exit(bot):
    discord, slack = bot.chats
    flooded, quiet = (server.channels[0] for server in discord.servers)
    reply, voter = await slack.reply_to(await slack.say(JOKE)), slack.add_member()

    async def overflowing():
        for _ in range(CAPACITY // 4):
            await discord.say(COSTLY, channel=flooded)
        return await bot.handled(outcome="late")

    await eventually(overflowing)
    assert await discord.reply_to(await discord.say(JOKE, channel=quiet))
    assert await slack.reply_to(await slack.say(JOKE))
    assert "Joke: yes" in (await discord.command(f"/twss test {JOKE}", channel=flooded)).text
    await slack.react(reply, "👍", voter)
    assert await vote_is_stored(bot, voter)
    # All of that overtook most of the flood, which may fill half of the queue.
    assert CAPACITY / 4 < await bot.metric("twss_queue_depth") <= CAPACITY

    # A stop that outlasts its five seconds is cut short, with another code.
    assert await bot.terminate() == 0


async def test_a_corrupt_model_stops_the_start_before_any_login(tmp_path):
    models = shutil.copytree(BUNDLED, tmp_path / "models")
    with (models / ENCODER).open("r+b") as weights:
        weights.seek(1_000_000)
        weights.write(b"bit rot")
    async with fake("discord") as chat:
        bot = BotProcess(tmp_path, chat, twss={"model": models})
        await bot.launch()
        assert await bot.exit_code() == 1
    (line,) = bot.log
    assert f"{ENCODER} is damaged" in line
    assert not chat.calls
