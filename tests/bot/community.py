"""Members and an admin of one server, in front of the real engine and store."""

import time
import uuid
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace

from bot.config import Config
from bot.events import Command, Edited, Flag, Message, Place, Reaction
from bot.service import open_engine
from tests.bot.stand_ins import JOKE, NotingPlatform, ScriptedClassifier
from tests.bot.votes import stored_rows, stored_votes

MAIN = Place("s1", "main")
SIDE = Place("s1", "side")
THREAD = Place("s1", "main", "t1")
ELSEWHERE = Place("s2", "far")


class Community:
    def __init__(self, database, platform="slack", classifier=None, rate_limits=False, **config):
        """Rate limits are off unless asked for, since the clock stands nearly still."""
        self._rate_limits = rate_limits
        self.config = Config(database=database, **config)
        self.classifier = classifier or ScriptedClassifier()
        self.platform = NotingPlatform(platform)
        self.now = time.time()
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        engine = open_engine(self.config, self.classifier, lambda: self.now)
        self.engine = await self._stack.enter_async_context(engine)
        self.inbox = self.engine.inbox(self.platform)
        self.inbox.limiter.enabled = self._rate_limits
        self.store = self.engine.store
        return self

    async def __aexit__(self, *error):
        await self._stack.aclose()

    @asynccontextmanager
    async def enabled(self):
        async with self:
            await self.admin("enable")
            yield self

    async def restart(self):
        await self.__aexit__()
        await self.__aenter__()

    def message(self, text=JOKE, author="ann", place=MAIN, age=0):
        self.now += 0.001
        return Message(place, uuid.uuid4().hex, author, text, self.now - age)

    async def say(self, *arguments, **options):
        message = self.message(*arguments, **options)
        await self.inbox.handle(message)
        return message

    async def replies_to(self, *arguments, **options):
        return (await self.say(*arguments, **options)).id in self.platform.replies

    async def joke(self, *arguments, **options):
        """Get a reply, and return its id."""
        message = await self.say(*arguments, **options)
        assert message.id in self.platform.replies
        return f"re-{message.id}"

    async def edit(self, message, text):
        await self.inbox.handle(Edited(replace(message, text=text)))

    async def admin(self, text, place=MAIN):
        return await self.inbox.answer(Command(place, "boss", "twss-admin", text, is_admin=True))

    async def member(self, text, member="ann", place=MAIN):
        return await self.inbox.answer(Command(place, member, "twss", text))

    async def react(self, message, emoji, member="bob", added=True, server="s1", **options):
        self.now += 0.001
        await self.inbox.handle(Reaction(server, message, member, emoji, added, **options))

    async def flag(self, message, member="bob", **options):
        self.now += 0.001
        return await self.inbox.answer(Flag(message, member, **options))

    async def rows(self, table):
        return await stored_rows(self.store, table)

    async def votes(self):
        return await stored_votes(self.store)

    def metric(self, name, **labels):
        return self.engine.metrics.registry.get_sample_value(name, labels)
