"""Seeded traffic and platform faults, on a bot that is killed again and again.

The seed fixes every choice. Where in its work a kill finds the bot is up to the scheduler.
"""

import asyncio
import random
import signal
from collections import Counter, deque
from contextlib import asynccontextmanager

from tests.bot.processes.ledger import Ledger, message_key, server_key
from tests.bot.processes.process import BotProcess
from tests.bot.stand_ins import JOKE, PLAIN, SARCASM
from tests.loopback import fake

EVENTS_PER_SECOND = 150
RECENT = 100


class Crowd:
    """One platform's members, and that platform's bad luck."""

    def __init__(self, chat, ledger, seed):
        self.chat, self.ledger = chat, ledger
        self.done = Counter()
        self._random = random.Random(f"{seed} {chat.name}")
        more = (chat.add_server().channels[0] for _ in range(3 if chat.name == "discord" else 0))
        self._channels = [chat.channel, chat.add_channel(), *more]
        self._speakers = deque((chat.add_member() for _ in range(12)), maxlen=12)
        self._said, self._replies = deque(maxlen=RECENT), deque(maxlen=RECENT)
        self._tasks = set()
        chat.on_post = self._note_reply

    async def arrive(self):
        """Have the bot react in one channel, and leave every life something to lose."""
        await self.chat.command("/twss-admin mode react", self.chat.admin, self._channels[1])
        for deed in (self.say, self.change_setting, self.opt_out, self.flag):
            await deed()

    async def bustle(self):
        """Do one thing after another until cancelled, without waiting for the bot."""
        weights = {self.say: 45, self.redeliver: 25, self.vote: 12, self.flag: 5}
        weights |= {self.change_setting: 5, self.opt_out: 3, self.break_a_call: 2}
        try:
            while True:
                (deed,) = self._random.choices(list(weights), list(weights.values()))
                self.done[deed.__name__] += 1
                self._tasks.add(asyncio.create_task(deed()))
                await asyncio.sleep(self._random.expovariate(EVENTS_PER_SECOND))
        finally:
            for task in self._tasks:
                task.cancel()
            results = await asyncio.gather(*self._tasks, return_exceptions=True)
            self._tasks.clear()
            for result in results:
                if isinstance(result, Exception) and not isinstance(result, TimeoutError):
                    raise result

    def count_reactions(self):
        """Count and wipe what would hide a repeat: a reaction that is there, a known nonce."""
        chat = self.chat
        for message in chat.messages.values():
            if message.reactions and not message.author.bot:
                self.ledger.actions[message_key(chat, message)] += len(message.reactions)
                message.reactions.clear()
        if chat.name == "discord":
            chat.nonces.clear()

    async def say(self):
        text = self._random.choice([JOKE, JOKE, SARCASM, PLAIN])
        await self._send(text, *map(self._random.choice, (self._speakers, self._channels)))

    async def redeliver(self):
        await self.chat.deliver(self._random.choice(self._said))

    async def vote(self):
        if self._replies:
            reply, emoji = self._random.choice(self._replies), self._random.choice("👍👎")
            await self.chat.react(reply, emoji, self.chat.add_member())

    async def flag(self):
        if self._replies:
            chat, member = self.chat, self.chat.add_member()
            message = chat.messages[self._random.choice(self._replies).reply_to]
            if "a vote against" in (await chat.flag(message, member)).text:
                self.ledger.votes.add((message_key(chat, message), member.id, -1))

    async def change_setting(self):
        chat, wording = self.chat, f"Wording {self._random.getrandbits(32)}"
        channel = await chat.open_channel()
        answer = await chat.command(f"/twss-admin reply {wording}", chat.admin, channel)
        if wording in answer.text:
            self.ledger.settings[server_key(chat, channel), channel.id] = wording

    async def opt_out(self):
        """A member opts out but talks on, at once and for a while, and a new one joins."""
        member, channel = self._speakers[-4], self._random.choice(self._channels)
        self._speakers.append(self.chat.add_member())
        if "You are opted out" in (await self.chat.command("/twss optout", member, channel)).text:
            self.ledger.note_opt_out(self.chat, channel, member)
            await self._send(JOKE, member, channel)

    async def break_a_call(self):
        operation = self._random.choice(["post", "react"])
        if status := self._random.choice([None, 429, 500, 503]):
            self.chat.fail(operation, status, retry_after=0.05)
        else:
            self.chat.cut(operation)

    async def _send(self, text, author, channel):
        message = self.chat.compose(text, author, channel)
        self.ledger.note_message(self.chat, message)
        self._said.append(message)
        await self.chat.deliver(message)

    def _note_reply(self, post):
        self.ledger.actions[message_key(self.chat, self.chat.messages[post.reply_to])] += 1
        self._replies.append(post)


class Storm:
    """One bot, on Discord and Slack at once."""

    def __init__(self, folder, chats, seed, **settings):
        self.ledger = Ledger()
        self.crowds = [Crowd(chat, self.ledger, seed) for chat in chats]
        self.bot = BotProcess(folder, *chats, **settings)
        self.kills = 0
        self._random = random.Random(seed)

    async def kill_once(self):
        """Start the bot, let it get through some traffic, and kill it in the midst of more."""
        messages = self._random.randint(60, 240)
        async with self._running():
            traffic = [asyncio.create_task(crowd.bustle()) for crowd in self.crowds]
            try:
                await self.bot.has_handled(messages)
                await self.ledger.note_stored_votes(self.bot.database)
                await asyncio.sleep(self._random.uniform(0, 0.05))
                assert await self.bot.kill() == -signal.SIGKILL, "The bot had died by itself."
                self.kills += 1
                # Slack keeps what is sent meanwhile for the next life.
                await asyncio.sleep(0.1)
            finally:
                for task in traffic:
                    task.cancel()
                await asyncio.wait(traffic)
            for task in traffic:
                if not task.cancelled():
                    task.result()

    async def finish(self):
        """Let the bot recover and stop in peace, then count the breaches."""
        async with self._running():
            assert await self.bot.terminate() == 0
        return await self.ledger.audit(self.bot.database)

    @asynccontextmanager
    async def _running(self):
        await self.bot.start()
        try:
            for crowd in self.crowds:
                await crowd.arrive()
            yield
        finally:
            await self.bot.kill()
        for crowd in self.crowds:
            crowd.count_reactions()


@asynccontextmanager
async def open_storm(folder, seed, slack="slack-socket", **settings):
    async with fake("discord") as discord, fake(slack) as workspace:
        yield Storm(folder, [discord, workspace], seed, **settings)
