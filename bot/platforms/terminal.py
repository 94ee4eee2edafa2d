"""A channel of one, in the terminal, where the one member is also the admin."""

import asyncio
import time
import uuid
from collections.abc import Callable
from contextlib import suppress

from rich.console import Console
from rich.text import Text

from bot.config import Config
from bot.engine.conversation import Transcript
from bot.events import Command, Emoji, Flag, History, Inbox, MemberKind, Message, Place, Reaction

HERE = Place("local", "terminal")
MEMBER = "you"

WELCOME = (
    "Type a message, such as: It's too big, it won't fit\n"
    "+1 and -1 vote, x takes my reply back, /twss help lists commands, Ctrl-D leaves."
)

_INPUT = {"+1": Emoji.UP, "-1": Emoji.DOWN, "👍": Emoji.UP, "👎": Emoji.DOWN, "x": "❌", "❌": "❌"}


def chat_config(config: Config) -> Config:
    """Enable both detectors, without cooldown or cap, until commands say otherwise."""
    defaults = config.defaults.model_copy(update={"enabled": "both", "cooldown": 0, "cap": None})
    # The terminal has its own fixed way to vote.
    return config.model_copy(update={"defaults": defaults, "feedback": type(config.feedback)()})


class TerminalPlatform:
    """Reads lines until they run out, and finishes each before the next."""

    name = "terminal"
    connected = True
    problems = ()

    def __init__(self, read_line: Callable[[], str], console: Console) -> None:
        """`read_line` blocks like `input`, and raises `EOFError` at the end."""
        self._read_line = read_line
        self._console = console
        self._transcript = Transcript()
        self._current: Message | None = None
        self._acted_on: Message | None = None
        self._reply: str | None = None
        self._reaction = Emoji.SARCASM

    def carry_on_from(self, message: str, reply: str | None, reaction: Emoji) -> None:
        """Let the member vote on the last action of an earlier run."""
        self._acted_on = Message(HERE, message, MEMBER, "", 0.0)
        self._reply, self._reaction = reply, reaction

    async def run(self, inbox: Inbox) -> None:
        """Send each line in as a command, a vote or a message."""
        with suppress(EOFError):
            while True:
                await self.enter(inbox, await asyncio.to_thread(self._read_line))

    async def enter(self, inbox: Inbox, line: str) -> None:
        """Deal with one line."""
        line = line.strip()
        if line.lower().startswith("/twss"):
            group, *rest = line[1:].split(maxsplit=1)
            command = Command(HERE, MEMBER, group, "".join(rest), is_admin=True)
            self._show(await inbox.answer(command), "dim")
        elif line in _INPUT:
            await self._vote(inbox, _INPUT[line])
        elif line:
            self._current = Message(HERE, uuid.uuid4().hex, MEMBER, line, time.time())
            self._transcript.add(self._current)
            await inbox.handle(self._current)

    def escape(self, text: str) -> str:
        """Drop control characters, which a terminal would obey."""
        return "".join(char for char in text if char >= " " and not "\x7f" <= char <= "\x9f")

    def mention_member(self, member: str) -> str:
        """Name a member."""
        return member

    def mention_channel(self, channel: str) -> str:
        """Name a channel."""
        return f"#{channel}"

    def link(self, place: Place, message: str) -> str:
        """Point to a message."""
        return "your message"

    async def why_cannot_post(self, place: Place) -> str | None:
        """Nothing stands in the way of printing."""
        return None

    async def reply(self, message: Message, text: str) -> str:
        """Print the joke."""
        self._show(self.escape(text), "bold magenta")
        self._acted_on, self._reply = message, uuid.uuid4().hex
        return self._reply

    async def post(self, place: Place, text: str) -> None:
        """Print a note."""
        self._show(text, "dim")

    async def delete(self, place: Place, message: str) -> None:
        """Say that the reply is taken back, since printing cannot be undone."""
        self._show("(taken back)", "dim")
        self._acted_on = None

    async def react(self, place: Place, message: str, emoji: Emoji) -> None:
        """Print a reaction to the member's message; the thumbs on our replies need no showing."""
        if self._current and message == self._current.id:
            self._show(emoji, "")
            self._acted_on, self._reply, self._reaction = self._current, None, emoji

    async def unreact(self, place: Place, message: str, emoji: Emoji) -> None:
        """Say that the reaction is taken back."""
        await self.delete(place, message)

    async def call_out_target(self, message: Message) -> Message | None:
        """Return the line before."""
        return next(iter(self._transcript.history(message, 1).recent), None)

    async def history(self, message: Message, limit: int) -> History:
        """Return the earlier lines."""
        return self._transcript.history(message, limit)

    async def member_kind(self, server: str, member: str) -> MemberKind:
        """The one member is the admin."""
        return MemberKind.ADMIN

    async def roles_of(self, server: str, member: str) -> frozenset[str]:
        """The terminal has no roles."""
        return frozenset()

    async def can_read(self, place: Place, member: str) -> bool:
        """The one member reads everything."""
        return True

    def now(self) -> None:
        """The terminal has no clock of its own."""

    async def _vote(self, inbox: Inbox, emoji: str) -> None:
        if (message := self._acted_on) is None:
            self._show("I have done nothing to vote on yet.", "dim")
            return
        if self._reply is None and emoji == Emoji.DOWN:
            self._show(await inbox.answer(Flag(message, MEMBER)), "dim")
            return
        given = self._reaction if self._reply is None and emoji == Emoji.UP else emoji
        await inbox.handle(Reaction(HERE.server, self._reply or message.id, MEMBER, given, True))
        if self._acted_on:
            self._show(f"(voted {emoji})", "dim")

    def _show(self, text: str, style: str) -> None:
        shown = Text(text, style)
        shown.highlight_regex(r"`[^`\n]+`", "not dim cyan")
        self._console.print(shown, soft_wrap=True)
