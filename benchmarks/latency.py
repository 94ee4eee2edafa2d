"""Event in to reply out through each adapter: when idle, then under steady traffic."""

import asyncio
import contextlib
import itertools
import random
import time
from functools import partial

from benchmarks import probe
from benchmarks.traffic import ADAPTERS, at_rate, chatter, cpu_seconds, main, milliseconds
from classifiers.guard.conversation import EARLIER_MESSAGES
from tests.bot.processes.process import BotProcess
from tests.bot.stand_ins import JOKE
from tests.loopback import fake
from training.tables import Table

IDLE_SECONDS = 0.05
SILENCE_SECONDS = 1.0
LOST = ("late", "failed", "no-history", "error")
CHANNELS = 100


async def idle(chat, options):
    """Each joke follows fifteen fresh messages of real chat, which the bot fetches and reads."""
    waits, texts = [], (text for text in chatter(options.data) if text is not JOKE)
    for _ in range(options.samples):
        for text in itertools.islice(texts, EARLIER_MESSAGES):
            chat.compose(text)
        await asyncio.sleep(IDLE_SECONDS)
        message = await chat.say(JOKE, chat.add_member())
        # The guard silences the joke where that chat happens to be sombre.
        with contextlib.suppress(TimeoutError):
            [reply] = await chat.until(partial(chat.replies_to, message), SILENCE_SECONDS)
            waits.append(reply.at - message.at)
    return [f"{len(waits)} of {options.samples}", milliseconds(waits, 50), milliseconds(waits, 99)]


async def sustained(bot, chat, options):
    choose, texts, jokes = random.Random(0).choice, chatter(options.data), []
    members = [chat.add_member() for _ in range(1000)]
    before, cpu_before, started = await bot.handled(), cpu_seconds(bot), time.monotonic()
    async with asyncio.TaskGroup() as deliveries:

        async def send():
            message = chat.compose(next(texts), choose(members), choose(channels))
            if message.text is JOKE:
                jokes.append(message)
            deliveries.create_task(chat.deliver(message))

        channels = list(chat.channels.values())
        sent = await at_rate(options.rate, options.seconds, send)
    await bot.has_handled(before + sent)
    ended, cpu = time.monotonic(), cpu_seconds(bot) - cpu_before
    dropped = sum([await bot.handled(outcome=outcome) for outcome in LOST])
    await bot.terminate()
    answered_at = {post.reply_to: post.at for post in chat.posts}
    waits = [answered_at[joke.id] - joke.at for joke in jokes if joke.id in answered_at]
    return [
        round(sent / (ended - started)),
        dropped,
        f"{len(waits)} of {len(jokes)}",
        milliseconds(waits, 99),
        milliseconds(probe.lags(bot.folder, started, ended), 99),
        f"{1000 * cpu / sent:.2f} ms",
    ]


async def measure(folder, options):
    idle_rows, sustained_rows = [], []
    for kind, name in ADAPTERS.items():
        async with fake(kind) as chat:
            for _ in range(CHANNELS - 1):
                chat.add_server() if kind == "discord" else chat.add_channel()
            async with BotProcess(folder / kind, chat, module=probe.__name__) as bot:
                idle_rows.append([name, *await idle(chat, options)])
                sustained_rows.append([name, *await sustained(bot, chat, options)])
    columns = ["Adapter", "Messages a second", "Dropped", "Jokes answered", "Reply p99"]
    columns += ["Loop lag p99", "CPU a message"]
    return [
        Table(
            "idle",
            "Event in to reply out, when idle",
            ["Adapter", "Jokes answered", "p50", "p99"],
            idle_rows,
        ),
        Table("sustained", f"{options.seconds} seconds of steady chat", columns, sustained_rows),
    ]


if __name__ == "__main__":
    main(measure, __doc__, needs_data=True, samples=300, rate=500, seconds=60)
