"""What the benchmarks of the running bot share. They need Linux, for /proc."""

import argparse
import asyncio
import gc
import itertools
import os
import random
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.bot.stand_ins import JOKE
from training.data import DataFolder

ADAPTERS = {"discord": "Discord", "slack-socket": "Slack socket", "slack-http": "Slack HTTP"}
JOKE_EVERY = 100
_TICK = 0.002


def main(measure, description, *, needs_data=False, **numbers):
    """Run `measure(folder, options)` and publish its tables. `numbers` become options."""
    parser = argparse.ArgumentParser(description=description)
    if needs_data:
        parser.add_argument("--data", type=Path, required=True, help="see docs/data.md")
    parser.add_argument("--out", type=Path, default=Path("out"), help="where the JSON goes")
    parser.add_argument("--docs", type=Path, help="refresh the tables in this folder's pages")
    for name, default in numbers.items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default: {default}")
    options = parser.parse_args()
    # A collection in this process would be counted against the bot.
    gc.freeze()
    gc.set_threshold(100_000)
    with tempfile.TemporaryDirectory() as folder:
        tables = asyncio.run(measure(Path(folder), options))
    for table in tables:
        table.publish(options.out, options.docs)
    return tables


def chatter(data, joke_every=JOKE_EVERY):
    """Yield chat/test over and over, shuffled, with a sure joke now and then."""
    texts = DataFolder(data).texts("chat/test")
    random.Random(0).shuffle(texts)
    for number, text in enumerate(itertools.cycle(texts)):
        yield text if number % joke_every else JOKE


async def at_rate(rate, seconds, send):
    """Call `send` on a fixed schedule, whether or not the bot keeps up; return how often."""
    started, sent = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < seconds:
        for _ in range(min(int(elapsed * rate) - sent, 200)):
            await send()
            sent += 1
        await asyncio.sleep(_TICK)
    return sent


async def sentence_tested(chat, channel=None):
    """Have a new member run `/twss test`, so that no rate limit applies."""
    answer = await chat.command(f"/twss test {JOKE}", chat.add_member(), channel)
    if "try again" in answer.text.lower():
        raise RuntimeError("A command was turned away.")


async def timed(call):
    started = time.perf_counter()
    await call
    return time.perf_counter() - started


def milliseconds(seconds, percentile):
    return f"{1000 * np.percentile(seconds, percentile):,.1f} ms"


def megabytes(bot, field):
    """Read `VmRSS`, the bot's resident memory, or `VmHWM`, its peak."""
    status = Path(f"/proc/{bot.process.pid}/status").read_text()
    return round(int(status.partition(f"{field}:")[2].split()[0]) * 1024 / 1e6)


def cpu_seconds(bot):
    user, system = Path(f"/proc/{bot.process.pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
