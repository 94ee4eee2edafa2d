"""What a command's handler works with."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TypeVar
from weakref import WeakValueDictionary

from bot.commands import wording
from bot.commands.declaration import Option
from bot.commands.parser import Mistake
from bot.config import Config
from bot.engine.outcomes import RecentOutcomes
from bot.engine.scoring import MessageScorer
from bot.engine.sending import ActionSender
from bot.engine.states import StateCache
from bot.events import Command, Place, Platform, PlatformError
from bot.settings.scopes import SERVER_WIDE, ServerState, Settings
from bot.store import Store
from bot.store.records import Change
from bot.store.summaries import Summaries
from classifiers.verdict import Detector

SCOPE = Option(
    "scope", "Where it applies (default: this channel)", choices=("channel", "thread", "everywhere")
)
CHANNEL_SCOPE = Option(SCOPE.name, SCOPE.description, choices=("channel", "everywhere"))
DETECTOR = Option(
    "detector",
    "Jokes or sarcasm (default: jokes)",
    choices=("jokes", "sarcasm"),
    parse=lambda word: Detector.TWSS if word == "jokes" else Detector.SARCASM,
)

RESETTABLE = {
    "enable": ["twss", "sarcasm"],
    "threshold": ["twss_threshold", "sarcasm_threshold"],
    **{key: [key] for key in ("cooldown", "cap", "mode", "audience", "reply")},
    "hush": ["hush_allowed", "hushed_until"],
}
"""The stored keys behind each setting that `reset` can name."""

LOOK_UP_SECONDS = 5.0
"""How long one answer waits for the platform to say who can read or post where."""

T = TypeVar("T")

_MAX_LOOK_UPS = 20
_editing: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


@dataclass(slots=True)
class Context:
    """One command, and its server's current state."""

    config: Config
    defaults: Settings
    store: Store
    states: StateCache
    scorer: MessageScorer
    outcomes: RecentOutcomes
    platform: Platform
    platform_problems: Sequence[str]
    sender: ActionSender
    now: float
    command: Command
    server: str
    state: ServerState

    @property
    def settings(self) -> Settings:
        """What is in force where the command was typed."""
        return self.state.settings(self.defaults, self.command.place)

    @property
    def summaries(self) -> Summaries:
        """The store's counts and lists for answers."""
        return Summaries(self.store.database)

    def settings_in(self, scope_id: str) -> Settings:
        """Return what is in force in a scope. Only the current thread's channel is known."""
        place = self.command.place
        if scope_id == place.thread:
            return self.settings
        return self.state.settings(self.defaults, Place(place.server, scope_id))

    def scope_id(self, scope: str) -> str:
        """Turn a `SCOPE` choice into the id that settings are stored under."""
        place = self.command.place
        if scope != "thread":
            return SERVER_WIDE if scope == "everywhere" else place.channel
        if place.thread is None:
            raise Mistake("This is not a thread.")
        return place.thread

    def where(self, scope_id: str) -> str:
        """Name a scope as "in #channel" or "everywhere"."""
        return f"in {self.platform.mention_channel(scope_id)}" if scope_id else "everywhere"

    def ago(self, moment: float) -> str:
        """Say how long ago something happened."""
        return f"{wording.roughly(self.now - moment)} ago"

    def quote(self, text: str, limit: int = 100) -> str:
        """Show the start of someone's text, in quotation marks and without markup."""
        return f'"{self.platform.escape(wording.shorten(text, limit))}"'

    async def change(
        self,
        scope: str,
        description: str,
        values: Mapping[str, object],
        *,
        clear: Collection[str] = (),
        in_every_scope: bool = False,
    ) -> str:
        """Store and log a change of settings; return `where` it applies."""
        change = Change(self.command.member, self.scope_id(scope), description, self.now)
        await self.store.servers.change(
            self.server, change, values, clear=clear, in_every_scope=in_every_scope
        )
        await self.reload()
        return self.where(change.scope)

    @asynccontextmanager
    async def editing(self) -> AsyncIterator[None]:
        """Read a setting and write it back, with no other such edit by this process in between."""
        async with _editing.setdefault(self.server, asyncio.Lock()):
            await self.reload()
            yield

    def exceptions(self, scope: str, *keys: str) -> str:
        """Name the channels whose own settings override a change for everywhere."""
        own = [s for s, values in self.state.overrides.items() if s and values.keys() & set(keys)]
        if scope != "everywhere" or not own:
            return ""
        named = wording.some([self.platform.mention_channel(each) for each in own], 5)
        setting = next(name for name, stored in RESETTABLE.items() if keys[0] in stored)
        return f"\nOwn settings still hold in {named}, until `/twss-admin reset {setting}` there."

    async def readable(
        self, items: Iterable[T], place_of: Callable[[T], Place], limit: int
    ) -> list[T]:
        """Return the first items that lie where the asker is known to be allowed to read."""
        may_read: dict[Place, bool] = {}
        kept: list[T] = []
        try:
            async with asyncio.timeout(LOOK_UP_SECONDS):
                for item in items:
                    place = place_of(item)
                    if place not in may_read and len(may_read) < _MAX_LOOK_UPS:
                        may_read[place] = await self.platform.can_read(place, self.command.member)
                    if may_read.get(place):
                        kept.append(item)
                    if len(kept) == limit:
                        break
        except (PlatformError, TimeoutError):
            pass
        return kept

    async def reload(self) -> None:
        """Make a change that was just stored take effect at once."""
        self.state = await self.states.reload(self.server)
