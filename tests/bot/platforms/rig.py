"""Ways to run an adapter against a fake platform: alone, or in front of the real engine."""

import asyncio
import contextlib

from bot import events
from bot.platforms.discord import DiscordPlatform
from bot.platforms.slack import SlackPlatform
from bot.service import open_engine
from tests.bot.votes import stored_votes
from tests.loopback import config_for, secrets_for

JOKE = "It's too big, it won't fit"
PLAIN = "The meeting moved to Tuesday"
PUNCHLINE = "That's what she said"
ADAPTERS = {"discord": DiscordPlatform, "slack": SlackPlatform}


async def eventually(condition, seconds=10):
    """Wait for a state of the bot that nothing announces."""
    async with asyncio.timeout(seconds):
        while not (result := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.005)
    return result


def adapter_for(chat, secrets=None, **settings):
    config = config_for(chat, **settings)
    return ADAPTERS[chat.name](config, secrets_for(chat, **secrets or {}))


@contextlib.asynccontextmanager
async def running(chat, platform, inbox):
    """Run an adapter until the block ends; yield its task."""
    task = asyncio.create_task(platform.run(inbox))
    try:
        await eventually(lambda: platform.connected or task.done())
        if task.done():
            task.result()
        await chat.connected()
        yield task
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


class Recorder:
    """An inbox that only keeps what it is given."""

    def __init__(self, servers=(), places=()):
        self.events, self.requests, self.servers = [], [], list(servers)
        self.places = list(places)

    async def handle(self, event):
        self.events.append(event)

    async def answer(self, request):
        self.requests.append(request)
        return "A confidential answer"

    async def known_servers(self, account=None):
        return self.servers

    async def places_with_text(self):
        return self.places

    async def watched_messages(self):
        return []

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]


class Wire:
    """An adapter between a fake platform and a `Recorder`."""

    def __init__(self, chat, platform, inbox, task):
        self.chat, self.platform, self.inbox, self.task = chat, platform, inbox, task

    async def received(self, kind):
        """Return the events of a kind, once everything sent so far has arrived."""
        await self.chat.flush()
        return self.inbox.of(kind)

    async def hear(self, *args, **kwargs):
        """Say something; return it as the platform holds it and as the engine would get it."""
        said = await self.chat.say(*args, **kwargs)

        def translated():
            return [m for m in self.inbox.of(events.Message) if m.id.endswith(said.id)]

        return said, (await eventually(translated))[0]


@contextlib.asynccontextmanager
async def wired(chat, inbox=None, **settings):
    platform, inbox = adapter_for(chat, **settings), inbox or Recorder()
    async with running(chat, platform, inbox) as task:
        yield Wire(chat, platform, inbox, task)


class Bot:
    """The whole bot on a fake platform: adapter, engine, classifier and database."""

    def __init__(self, chat, classifier, data_dir, **settings):
        self.chat, self._classifier = chat, classifier
        self._settings = settings | {"data_dir": data_dir}

    async def __aenter__(self):
        self._stack = stack = contextlib.AsyncExitStack()
        config = config_for(self.chat, **self._settings)
        self.engine = await stack.enter_async_context(open_engine(config, self._classifier))
        await self._connect(stack)
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    async def _connect(self, stack):
        platform = adapter_for(self.chat, **self._settings)
        await stack.enter_async_context(running(self.chat, platform, self.engine.inbox(platform)))

    async def restart(self):
        await self.settle()
        await self.__aexit__()
        if self.chat.name == "slack":
            await self.chat.drop_connections()
        await self.__aenter__()

    async def settle(self):
        """Wait until the bot has dealt with everything so far, and with its own echoes."""
        for _ in range(2):
            await self.chat.flush()
            await self.engine.idle()

    async def admin(self, line, channel=None):
        return (await self.chat.command(f"/twss-admin {line}", self.chat.admin, channel)).text

    async def replies(self, *args, **kwargs):
        """Say something, and return the replies that it ends up with."""
        said = await self.chat.say(*args, **kwargs)
        await self.settle()
        return [reply for reply in self.chat.replies_to(said) if not reply.deleted]

    async def votes(self):
        await self.settle()
        return sorted(await stored_votes(self.engine.store))
