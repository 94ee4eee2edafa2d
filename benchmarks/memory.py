"""Memory of `run` on both platforms, from its first start through a great deal of chat."""

import contextlib
import itertools
import random
import time

from benchmarks.traffic import chatter, cpu_seconds, main, megabytes
from tests.bot.processes.process import UNPACED, BotProcess
from tests.loopback import fake
from training.tables import Table

SERVERS_PER_SHARD = 2500
CHANNELS_PER_SERVER = 10
MEMBERS = 100_000
BURST = 250
KEPT = 10_000
SLACK_SHARE = 0.2
READINGS = 5
JOKE_EVERY = 500


async def measure(folder, options):
    async with fake("discord") as discord, fake("slack-socket") as slack:
        for _ in range(options.servers - 1):
            discord.add_server()
        for server in discord.servers:
            for _ in range(CHANNELS_PER_SERVER - 1):
                discord.add_channel(server)
        for _ in range(100):
            slack.add_channel()
        shards = {"shard_count": -(-options.servers // SERVERS_PER_SHARD)}
        # A short cooldown keeps its queries in play, and stops hardly any action.
        pace = UNPACED | {"cooldown": 1}
        async with BotProcess(folder, discord, slack, discord=shards, defaults=pace) as bot:
            texts = chatter(options.data, JOKE_EVERY)
            rows = [row async for row in readings(bot, texts, options.messages)]
    columns = ["Messages", "Scored", "Actions", "Resident MB", "Peak MB", "Seconds", "CPU seconds"]
    return [Table("memory", f"Memory with {options.servers:,} servers", columns, rows)]


async def readings(bot, texts, messages):
    """Send at the pace that the bot keeps, without ever letting its queue run dry or overflow."""
    chance, started = random.Random(0), time.monotonic()
    crowds = [
        (chat, [chat.add_member() for _ in range(MEMBERS // 2)], list(chat.channels.values()))
        for chat in bot.chats
    ]
    for sent in range(0, messages + 1, BURST):
        if sent % (messages // READINGS) < BURST:
            await bot.has_handled(sent)
            actions = int(await bot.metric("twss_actions_total"))
            scored = actions + await bot.handled(outcome="passed")
            memory = [megabytes(bot, "VmRSS"), megabytes(bot, "VmHWM")]
            yield [
                sent,
                scored,
                actions,
                *memory,
                round(time.monotonic() - started),
                round(cpu_seconds(bot)),
            ]
        await bot.has_handled(sent - BURST)
        for chat, members, _ in crowds:
            while chat.posts:
                await chat.react(chat.posts.pop(), "👍", chance.choice(members))
            forget_old_messages(chat)
        for _ in range(min(BURST, messages - sent)):
            chat, members, channels = crowds[chance.random() < SLACK_SHARE]
            await chat.say(next(texts), chance.choice(members), chance.choice(channels))


def forget_old_messages(chat):
    """Keep this process small, but leave the bot the history of what it has yet to answer."""
    for old in list(itertools.islice(chat.messages, max(0, len(chat.messages) - KEPT))):
        message = chat.messages.pop(old)
        with contextlib.suppress(ValueError):
            chat.timelines[message.channel.id].remove(message)


if __name__ == "__main__":
    main(measure, __doc__, needs_data=True, messages=500_000, servers=10_000)
