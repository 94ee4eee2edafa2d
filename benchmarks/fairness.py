"""One member sends the costliest input through every entry point, while others talk on.

Exits 1 unless 99% of the others' jokes and commands are answered within two seconds.
"""

import asyncio
import itertools
import sys
import time

from benchmarks.traffic import ADAPTERS, at_rate, cpu_seconds, main, milliseconds, sentence_tested
from tests.bot.processes.load import COSTLY, SWELLING
from tests.bot.processes.process import BotProcess
from tests.bot.stand_ins import JOKE, SAD
from tests.loopback import fake
from training.tables import Table

KINDS = ("discord", "slack-socket")
PROMPT_SECONDS = 2.0
TARGET = 0.99
OTHERS_PER_SECOND = 3
OTHER_CHANNELS = 10


class Pest:
    """An admin, so that every command is open to them. They have channels of their own."""

    def __init__(self, chat, channels):
        self._chat, self._member = chat, chat.add_member(admin=True)
        self._channel, self._sombre = channels
        # Each text differs from the last, so that no cache can help.
        self._texts = (
            f"{number} {text[10:]}"
            for number, text in enumerate(itertools.cycle([COSTLY, SWELLING]))
        )
        self._lines = itertools.cycle(
            ["/twss optin", "/twss stats", "/twss why", "/twss-admin tune", "/twss-admin status"]
        )

    async def arrive(self):
        self._joke = await self._chat.say(JOKE, self._member, self._channel)
        self._reply = await self._chat.reply_to(self._joke)

    def moves(self):
        chat, member, channel = self._chat, self._member, self._channel
        victim = chat.compose(next(self._texts), chat.member, channel)
        chat.compose(SAD, member, self._sombre)
        return [
            chat.say(next(self._texts), member, channel),
            chat.say(JOKE, member, self._sombre),
            chat.say("twss", member, channel, reply_to=victim),
            chat.edit(self._joke, next(self._texts)),
            chat.flag(victim, member),
            chat.react(self._reply, "👍", member),
            chat.unreact(self._reply, "👍", member),
            chat.command(f"/twss test {next(self._texts)}", member, channel),
            chat.command(next(self._lines), member, channel),
            chat.command("/twss forget", member, channel),
        ]


async def joke_answered(chat, channel):
    await chat.reply_to(await chat.say(JOKE, chat.add_member(), channel))


async def seconds_taken(call):
    """Time a call. One that fails or is turned away takes for ever."""
    started = time.perf_counter()
    try:
        await call
    except (TimeoutError, RuntimeError):
        return float("inf")
    return time.perf_counter() - started


async def endure(folder, kind, options):
    async with fake(kind) as chat:
        own = [chat.add_channel(), chat.add_channel()]
        # The pest's own server, and on Discord other servers too.
        places = [chat.add_channel() for _ in range(OTHER_CHANNELS)]
        if kind == "discord":
            places += [chat.add_server().channels[0] for _ in range(OTHER_CHANNELS)]
        channels, pest = itertools.cycle(places), Pest(chat, own)
        noise, jokes, commands = [], [], []

        async def pester():
            noise.extend(map(asyncio.create_task, pest.moves()))

        async def carry_on():
            channel = next(channels)
            jokes.append(asyncio.create_task(seconds_taken(joke_answered(chat, channel))))
            commands.append(asyncio.create_task(seconds_taken(sentence_tested(chat, channel))))

        async with BotProcess(folder / kind, chat) as bot:
            await pest.arrive()
            cpu_before = cpu_seconds(bot)
            await asyncio.gather(
                at_rate(options.rate, options.seconds, pester),
                at_rate(OTHERS_PER_SECOND, options.seconds, carry_on),
            )
            load = (cpu_seconds(bot) - cpu_before) / options.seconds
            waits = [await asyncio.gather(*tasks) for tasks in (jokes, commands)]
            for result in await asyncio.gather(*noise, return_exceptions=True):
                if isinstance(result, Exception) and not isinstance(result, TimeoutError):
                    raise result
    return len(noise), load, waits


async def measure(folder, options):
    rows = []
    for kind in KINDS:
        sent, load, waits = await endure(folder, kind, options)
        for name, each in zip(("Jokes", "Commands"), waits, strict=True):
            prompt = sum(wait <= PROMPT_SECONDS for wait in each)
            answered = [wait for wait in each if wait < float("inf")] or [0]
            figures = [len(each), prompt, milliseconds(answered, 99), f"{load:.2f}"]
            rows.append([ADAPTERS[kind], sent, name, *figures])
    columns = ["Adapter", "Hostile events", "Others'", "Sent", "Answered in 2 s", "p99 of answers"]
    title = f"{options.rate} a second through each entry point, for {options.seconds} seconds"
    return [Table("fairness", title, [*columns, "Cores in use"], rows)]


if __name__ == "__main__":
    (table,) = main(measure, __doc__, rate=10, seconds=60)
    sys.exit(any(row[4] < TARGET * row[3] for row in table.rows))
