"""What a command's handler works with."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from bot.commands.declaration import Option
from bot.commands.parser import Mistake
from bot.config import Config
from bot.engine.outcomes import RecentOutcomes
from bot.engine.scoring import MessageScorer
from bot.engine.sending import ActionSender
from bot.engine.states import StateCache
from bot.events import Command, Platform
from bot.settings.scopes import SERVER_WIDE, ServerState, Settings
from bot.store import Store
from bot.store.records import Change
from classifiers.verdict import Detector

SCOPE = Option(
    "scope", "Where it applies (default: this channel)", choices=("channel", "thread", "everywhere")
)
DETECTOR = Option(
    "detector",
    "Which detector (default: jokes)",
    choices=("jokes", "sarcasm"),
    parse=lambda word: Detector.TWSS if word == "jokes" else Detector.SARCASM,
)


@dataclass(slots=True)
class Context:
    """One command, and its server's state as of now."""

    config: Config
    defaults: Settings
    store: Store
    states: StateCache
    scorer: MessageScorer
    outcomes: RecentOutcomes
    platform: Platform
    sender: ActionSender
    now: float
    command: Command
    server: str
    state: ServerState

    @property
    def settings(self) -> Settings:
        """What is in force where the command was typed."""
        return self.state.settings(self.defaults, self.command.place)

    def scope_id(self, scope: str) -> str:
        """Turn a `SCOPE` choice into the id that settings are stored under."""
        place = self.command.place
        if scope != "thread":
            return SERVER_WIDE if scope == "everywhere" else place.channel
        if place.thread is None:
            raise Mistake("This is not a thread.")
        return place.thread

    def where(self, scope_id: str) -> str:
        """Name a scope, to follow a verb."""
        return f"in {self.platform.mention_channel(scope_id)}" if scope_id else "everywhere"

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

    def exceptions(self, scope: str, *keys: str) -> str:
        """Point out narrower settings that a change for everywhere leaves standing."""
        own = [s for s, values in self.state.overrides.items() if s and values.keys() & set(keys)]
        if scope != "everywhere" or not own:
            return ""
        named = ", ".join(map(self.platform.mention_channel, own[:5]))
        more = f" and {len(own) - 5} more" if len(own) > 5 else ""
        return f"\nOwn settings still hold in {named}{more}; `/twss-admin reset` there drops them."

    async def reload(self) -> None:
        """Make a change that was just stored take effect at once."""
        self.state = await self.states.reload(self.server)
