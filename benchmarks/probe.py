"""`twss-bot`, with a task that notes how late its event loop wakes up."""

import asyncio
import json
import time
from array import array
from pathlib import Path

from bot import cli, service

LAG_FILE = "lag.json"
INTERVAL = 0.01
_serve = service.serve


async def _watch(samples):
    while True:
        due = time.monotonic() + INTERVAL
        await asyncio.sleep(INTERVAL)
        samples.extend((due, time.monotonic() - due))


async def _serve_watched(*arguments):
    samples = array("d")
    async with service.running(_watch(samples)):
        await _serve(*arguments)
    await asyncio.to_thread(Path(LAG_FILE).write_text, json.dumps(samples.tolist()))


def lags(folder, start, end):
    """Return the lags that a stopped bot saw between two readings of `time.monotonic`."""
    samples = json.loads((folder / LAG_FILE).read_text())
    return [lag for due, lag in zip(samples[::2], samples[1::2], strict=True) if start < due < end]


if __name__ == "__main__":
    service.serve = _serve_watched
    cli.main()
