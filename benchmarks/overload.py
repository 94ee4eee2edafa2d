"""One Discord server floods the bot at ten times what it can score, and others talk on."""

import asyncio
import itertools
import time

from benchmarks.traffic import (
    at_rate,
    chatter,
    main,
    megabytes,
    milliseconds,
    sentence_tested,
    timed,
)
from tests.bot.processes.ledger import rows_of
from tests.bot.processes.load import COSTLY
from tests.bot.processes.process import BotProcess
from tests.bot.stand_ins import JOKE
from tests.loopback import fake
from training.tables import Table

QUIET_SERVERS = 20
CALIBRATION_SECONDS = 5


async def capacity(bot, chat, texts, burst):
    """Keep the queue from running dry, and see how many messages a second leave it."""
    started, sent = time.perf_counter(), 0
    while time.perf_counter() - started < CALIBRATION_SECONDS:
        for text in itertools.islice(texts, burst):
            await chat.say(text)
        await bot.has_handled(sent)
        sent += burst
    await bot.has_handled(sent)
    return sent / (time.perf_counter() - started)


async def flood(bot, chat, texts, burst, seconds):
    reached = await capacity(bot, chat, texts, burst)
    quiet = itertools.cycle(server.channels[0] for server in chat.servers[1:])
    reply = await chat.reply_to(await chat.say(JOKE, chat.add_member(), next(quiet)))
    jokes, commands = [], []

    async def carry_on():
        jokes.append(await chat.say(JOKE, chat.add_member(), next(quiet)))
        await chat.react(reply, "👍", chat.add_member())
        commands.append(asyncio.create_task(timed(sentence_tested(chat))))

    sent, votes = await asyncio.gather(
        at_rate(10 * reached, seconds, lambda: chat.say(next(texts))), at_rate(4, seconds, carry_on)
    )
    answers = await asyncio.gather(*commands, return_exceptions=True)
    answers = [wait for wait in answers if isinstance(wait, float)]
    shed, peak = await bot.handled(outcome="late"), megabytes(bot, "VmHWM")
    stop = await timed(bot.terminate())
    ages = {post.reply_to: post.at - chat.messages[post.reply_to].at for post in chat.posts}
    waits = [ages[joke.id] for joke in jokes if joke.id in ages]
    return {
        "Capacity, messages a second": round(reached),
        "Offered, messages a second": round(sent / seconds),
        "Shed": f"{shed / sent:.0%}",
        "Quiet servers' jokes answered": f"{len(waits)} of {len(jokes)}",
        "Their reply p99": milliseconds(waits, 99),
        "Commands answered": f"{len(answers)} of {len(commands)}",
        "Their answer p99": milliseconds(answers, 99),
        "Votes stored": f"{len(await rows_of(bot.database, 'votes'))} of {votes}",
        "Oldest message answered": f"{max(ages.values()):.1f} s",
        "Peak memory": f"{peak} MB",
        "SIGTERM to exit": f"{stop:.1f} s, code {bot.process.returncode}",
    }


async def measure(folder, options):
    floods = {
        "Longest messages": (itertools.repeat(COSTLY), 10),
        "Ordinary chat": (chatter(options.data), 500),
    }
    results = []
    for name, (texts, burst) in floods.items():
        async with fake("discord") as chat:
            for _ in range(QUIET_SERVERS):
                chat.add_server()
            async with BotProcess(folder / name, chat) as bot:
                results.append(await flood(bot, chat, texts, burst, options.seconds))
    rows = [[name, *(result[name] for result in results)] for name in results[0]]
    return [Table("overload", f"A flood of {options.seconds} seconds", ["", *floods], rows)]


if __name__ == "__main__":
    main(measure, __doc__, needs_data=True, seconds=30)
