"""How long the bot takes to show its help, to be ready, and to stop."""

import asyncio
import statistics
import sys

from benchmarks.traffic import cpu_seconds, main, megabytes, timed
from tests.bot.processes.process import BotProcess
from tests.loopback import fake
from training.tables import Table


async def show_help():
    command = (sys.executable, "-m", "bot", "--help")
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    assert b"Usage" in (await process.communicate())[0]


async def measure(folder, options):
    helps, starts, work, stops, peaks = [], [], [], [], []
    for run in range(options.runs):
        helps.append(await timed(show_help()))
        async with fake("discord") as discord, fake("slack-socket") as slack:
            bot = BotProcess(folder / str(run), discord, slack)
            starts.append(await timed(bot.start()))
            work.append(cpu_seconds(bot))
            peaks.append(megabytes(bot, "VmHWM"))
            stops.append(await timed(bot.terminate()))
    steps = {
        "`twss-bot --help`": helps,
        "First start to ready": starts,
        "The same, in CPU time": work,
        "SIGTERM to exit": stops,
    }
    rows = [
        [step, f"{statistics.median(times):.2f} s", f"{max(times):.2f} s"]
        for step, times in steps.items()
    ]
    rows.append(["Peak memory when ready", f"{statistics.median(peaks)} MB", f"{max(peaks)} MB"])
    return [Table("startup", "Starting and stopping", ["", "Median", "Worst"], rows)]


if __name__ == "__main__":
    main(measure, __doc__, runs=5)
