"""Two bots on one PostgreSQL: a Discord shard each, and both replicas of one Slack app."""

import asyncio

import pytest
import pytest_asyncio

from tests.bot.processes.process import BotProcess, eventually
from tests.bot.stand_ins import JOKE, PLAIN
from tests.loopback import fake
from tests.loopback.slack_delivery import free_port

pytestmark = pytest.mark.asyncio(loop_scope="module")


class Pair:
    def __init__(self, folder, database, discord, slack):
        self.database, self.discord, self.slack = database, discord, slack
        discord.add_server()
        ports = [{}, {}]
        if slack.mode == "http":
            slack.delivery.ports.append(free_port())
            ports = [{"port": port} for port in slack.delivery.ports]
        self.bots = [
            BotProcess(
                folder / str(shard),
                discord,
                slack,
                database=database,
                discord={"shard_count": 2, "shards": [shard, shard]},
                slack=port,
            )
            for shard, port in enumerate(ports)
        ]

    async def handled(self):
        return [await bot.handled() for bot in self.bots]

    async def deliver(self, chat, messages):
        """Deliver messages at once, wait for the end of them, and say how many each bot took."""
        before = await self.handled()
        await asyncio.gather(*map(chat.deliver, messages))

        async def finished():
            shares = [now - then for now, then in zip(await self.handled(), before, strict=True)]
            return sum(shares) == len(messages) and shares

        return await eventually(finished)

    async def replies_from_each(self, text, channel, author=None):
        """Give each replica a Slack message of its own, and return the replies."""
        slack, replies = self.slack, []
        # Slack takes turns, and spends some on echoes of what the bots do.
        waiting = {0, 1}
        while waiting:
            await slack.flush()
            # A new author each time, as retries would use up one member's look-ups.
            message = slack.compose(text, author or slack.add_member(), channel)
            taker = (await self.deliver(slack, [message])).index(1)
            if taker in waiting:
                waiting.remove(taker)
                replies += [reply.text for reply in slack.replies_to(message)]
            else:
                await slack.flush()
        return replies


@pytest_asyncio.fixture(scope="module", loop_scope="module", params=["slack-socket", "slack-http"])
async def pair(request, tmp_path_factory, postgres_server):
    async with fake("discord") as discord, fake(request.param) as slack:
        pair = Pair(tmp_path_factory.mktemp("pair"), postgres_server(), discord, slack)
        try:
            # Together, so that they race to create the tables.
            await asyncio.gather(*(bot.start() for bot in pair.bots))
            await slack.connected(2)
            yield pair
        finally:
            await asyncio.gather(*(bot.kill() for bot in pair.bots))


async def test_each_shard_answers_its_own_servers(pair):
    chat = pair.discord
    messages = [chat.compose(JOKE, channel=server.channels[0]) for server in chat.servers * 3]
    assert await pair.deliver(chat, messages) == [3, 3]
    assert sorted(post.reply_to for post in chat.posts) == [message.id for message in messages]
    assert (chat.calls["post"], chat.calls["sync"]) == (6, 1)


async def test_a_message_that_reaches_both_replicas_gets_one_reply(pair):
    chat = pair.slack
    messages = [chat.compose(JOKE) for _ in range(20)]
    assert all(await pair.deliver(chat, [message for message in messages for _ in range(4)]))
    assert [len(chat.replies_to(message)) for message in messages] == [1] * 20


async def test_the_cooldown_is_shared(pair):
    chat, channel = pair.slack, pair.slack.add_channel()
    await chat.command("/twss-admin cooldown 5m", chat.admin, channel)
    messages = [chat.compose(JOKE, chat.add_member(), channel) for _ in range(20)]
    assert all(await pair.deliver(chat, messages))
    assert sum(len(chat.replies_to(message)) for message in messages) == 1


async def test_an_opt_out_on_one_binds_both_at_once(pair):
    chat, member = pair.slack, pair.slack.add_member()
    assert len(await pair.replies_from_each(JOKE, chat.channel, member)) == 2
    await chat.command("/twss optout", member)
    assert not await pair.replies_from_each(JOKE, chat.channel, member)


async def test_a_setting_changed_on_one_binds_both_at_once(pair):
    chat, channel = pair.slack, pair.slack.add_channel()
    await pair.replies_from_each(PLAIN, channel)
    await chat.command("/twss-admin reply Phrasing", chat.admin, channel)
    assert await pair.replies_from_each(JOKE, channel) == ["Phrasing"] * 2
    await chat.command("/twss-admin disable", chat.admin, channel)
    assert not await pair.replies_from_each(JOKE, channel)

    # No claim is made where the bot is off, so this one has to be noticed.
    await chat.command("/twss-admin enable", chat.admin, channel)

    async def both_answer():
        return len(await pair.replies_from_each(JOKE, channel)) == 2

    await eventually(both_answer)
