"""A real `twss-bot run` in a process of its own, pointed at fake platforms."""

import asyncio
import contextlib
import json
import os
import sys
from collections import deque
from pathlib import Path

import aiohttp
from prometheus_client.parser import text_string_to_metric_families

from tests.loopback import config_text

ROOT = Path(__file__).parents[3]
UNPACED = {"enabled": "both", "cooldown": 0, "cap": "off"}
PATIENCE = 120


async def eventually(probe, pause=0.02):
    """Return the first true result of an async function."""
    async with asyncio.timeout(PATIENCE):
        while not (result := await probe()):  # noqa: ASYNC110
            await asyncio.sleep(pause)
    return result


class BotProcess:
    """Lives in `folder`, and can be started again and again. `settings` are config keys."""

    def __init__(self, folder, *chats, module="bot", **settings):
        self.folder, self.chats, self._module = Path(folder), chats, module
        self.database = settings.setdefault("database", str(self.folder / "twss-bot.db"))
        usual = {"device": "cpu", "defaults": UNPACED, "log": {"format": "json"}}
        self._settings = usual | {"metrics": {"enabled": True, "port": 0}} | settings
        self.log = deque(maxlen=10_000)  # the lines of standard error
        self.process = None

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.kill()

    async def launch(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "config.toml").write_text(config_text(*self.chats, **self._settings))
        self._port = None
        self.process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", self._module, "run", "--config", "config.toml"),
            cwd=self.folder,
            env=self._environment(),
            stderr=asyncio.subprocess.PIPE,
        )
        self._reading = asyncio.create_task(self._read_log())

    async def start(self):
        """Launch the bot, and return once it is connected to every platform."""

        async def healthy():
            if self._reading.done():
                raise RuntimeError("The bot did not start:\n" + "".join(self.log))
            return self._port and (await self.health())["status"] == "ok"

        await self.launch()
        try:
            await eventually(healthy)
            for chat in self.chats:
                await chat.connected(seconds=PATIENCE)
        except BaseException:
            await self.kill()
            raise

    async def kill(self):
        with contextlib.suppress(ProcessLookupError):
            self.process.kill()
        return await self.exit_code()

    async def terminate(self):
        self.process.terminate()
        return await self.exit_code()

    async def exit_code(self):
        async with asyncio.timeout(PATIENCE):
            await self._reading
            return await self.process.wait()

    async def health(self):
        return json.loads(await self._get("health"))

    async def metric(self, name, **labels):
        """Sum the samples of a metric that have these labels."""
        # Benchmarks ask often, and parsing the whole page would cost more than their traffic.
        lines = [
            line for line in (await self._get("metrics")).splitlines() if line.startswith(name)
        ]
        return sum(
            sample.value
            for family in text_string_to_metric_families("\n".join(lines))
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )

    async def handled(self, **labels):
        """Count the messages that the bot has finished with since it started."""
        return int(await self.metric("twss_messages_total", **labels))

    async def has_handled(self, count):
        async def reached():
            return await self.handled() >= count

        await eventually(reached)

    async def _get(self, path):
        async with aiohttp.request("GET", f"http://127.0.0.1:{self._port}/{path}") as response:
            return await response.text()

    async def _read_log(self):
        async for raw in self.process.stderr:
            self.log.append(line := raw.decode())
            if '"event": "monitoring"' in line:
                self._port = json.loads(line)["port"]

    def _environment(self):
        """Leave out the developer's own tokens, settings and proxies."""
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.upper().endswith("_PROXY")
            if not name.upper().startswith(("DISCORD_", "SLACK_", "TWSS_", "XDG_"))
        }
        tokens = {name: value for chat in self.chats for name, value in chat.environment.items()}
        return inherited | tokens | {"HOME": str(self.folder), "PYTHONPATH": str(ROOT)}
