"""The engine's parts, put together, and each event sent to the part that handles it."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple, TypeVar

from bot import policy
from bot.config import Config
from bot.engine import limits
from bot.engine.changes import RecentChanges
from bot.engine.claims import Claims
from bot.engine.clock import PlatformClock
from bot.engine.emoji import VoteEmoji
from bot.engine.erasure import ChangeFollower
from bot.engine.flags import FlagHandler, is_call_out
from bot.engine.hearing import ChannelChecker
from bot.engine.messages import Responder
from bot.engine.outcomes import Outcome, RecentOutcomes
from bot.engine.problems import LateStreak, ProblemLog
from bot.engine.queue import TextClassifier
from bot.engine.reading import ConversationReader
from bot.engine.scoring import MessageScorer
from bot.engine.sending import ActionSender
from bot.engine.states import StateCache
from bot.engine.tracking import EventTracker
from bot.engine.votes import VoteRecorder
from bot.events import (
    ChannelDeleted,
    Command,
    Deleted,
    Edited,
    Event,
    Flag,
    Joined,
    Message,
    Place,
    Platform,
    Reaction,
    ReactionsCleared,
    Removed,
    Watched,
)
from bot.monitoring.metrics import Metrics
from bot.policy import Clock, Silence
from bot.settings.scopes import SERVER_WIDE
from bot.store import Store, StoreError
from bot.store.retries import retry_on_store_error
from bot.store.watched import watched_messages

log = logging.getLogger(__name__)

T = TypeVar("T")

# Past so many unfinished events, as in a long database outage, new ones of each kind are dropped.
# Edits, deletions and removals never are.
MAX_PENDING_MESSAGES = 8_000
MAX_PENDING_VOTES = 20_000

GREETING = (
    'Hello! I say "That\'s what she said", rarely, and can mark sarcasm with 🙃. '
    "I only do so where an admin has run `/twss-admin enable`. "
    "To be left out of it, run `/twss optout`; for the rest, `/twss help`."
)
TOO_FAST = "That was a lot of requests at once, so I skipped this one. Try again in a few seconds."


class Commands(NamedTuple):
    """The slash commands, which are built on the engine and so are handed to it."""

    run: Callable[["Engine", "PlatformInbox", Command], Awaitable[str]]
    is_consent_request: Callable[[Command], bool]


class Engine:
    """The parts that all platforms share."""

    def __init__(
        self,
        config: Config,
        store: Store,
        classifier: TextClassifier,
        commands: Commands,
        clock: Clock,
    ) -> None:
        self.config = config
        self.defaults = config.default_settings()
        self.store = store
        self.commands = commands
        self.clock = clock
        self.states = StateCache(store)
        self.scorer = MessageScorer(classifier, store)
        self.outcomes = RecentOutcomes()
        self.changes = RecentChanges()
        self.emoji = VoteEmoji(config.feedback)
        self.metrics = Metrics()
        self.metrics.queue_depth.set_function(lambda: self.scorer.queue.depth)
        self.tracker = EventTracker(self.metrics)
        self.inboxes: dict[str, PlatformInbox] = {}
        """Each platform's latest, by its name."""

    def inbox(self, platform: Platform) -> "PlatformInbox":
        """Return what a platform sends its events to."""
        self.inboxes[platform.name] = inbox = PlatformInbox(self, platform)
        return inbox

    def platform_time(self) -> float | None:
        """Return the time by any platform's clock, if one is known."""
        return next(filter(None, (inbox.platform.now() for inbox in self.inboxes.values())), None)

    async def store_problems(self) -> None:
        """Copy each connected platform's own problems to the store, where `doctor` finds them."""
        for name, inbox in list(self.inboxes.items()):
            where = (inbox.server_key(""), "", name)
            if cause := " ".join(inbox.platform_problems):
                await self.store.problems.report(*where, cause, inbox.clock())
            elif inbox.platform.connected:
                await self.store.problems.clear(*where)

    async def retry_removals(self) -> None:
        """Take back, on each platform, what could not be removed at the first try."""
        for inbox in list(self.inboxes.values()):
            await inbox.sender.retry_removals()

    async def idle(self) -> None:
        """Wait until every event that has been handed in is finished."""
        await self.tracker.idle()


class PlatformInbox:
    """The engine's side of one platform: an `events.Inbox`."""

    def __init__(self, engine: Engine, platform: Platform) -> None:
        defaults, store, states = engine.defaults, engine.store, engine.states
        scorer, changes, metrics = engine.scorer, engine.changes, engine.metrics
        self._engine, self._metrics, self._tracker = engine, metrics, engine.tracker
        self.platform = platform
        self.clock = clock = PlatformClock(platform, engine.clock)
        self.limiter = limits.RateLimiter(enabled=not policy.has_one_member(self.server_key("")))
        self._problems = problems = ProblemLog(store, changes, clock)
        self._late = LateStreak(platform.name)
        self.channels = ChannelChecker(platform, defaults, store, states)
        self.sender = sender = ActionSender(
            platform, store, problems, engine.tracker, metrics, engine.emoji.seeds, clock
        )
        claims = Claims(engine.config, store, changes, clock)
        reader = ConversationReader(
            platform, store, states, scorer, sender, problems, self.limiter, metrics, clock
        )
        self._responder = Responder(
            defaults, states, scorer, reader, claims, sender, changes, clock
        )
        self._votes = votes = VoteRecorder(platform, store, sender, engine.emoji, metrics, clock)
        self._flags = FlagHandler(
            platform, defaults, store, states, scorer, claims, votes, changes, clock
        )
        self._follower = ChangeFollower(
            defaults, store, states, scorer, reader, sender, votes, changes, clock
        )

    @property
    def platform_problems(self) -> list[str]:
        """The problems that hold for all of this platform's servers."""
        return [*self.platform.problems, *self._late.causes]

    @property
    def problems(self) -> list[str]:
        """What keeps the bot from hearing or acting somewhere on this platform."""
        return [*self.platform_problems, *self.channels.causes, *self._problems.causes]

    def server_key(self, server: str) -> str:
        """Turn the platform's id of a server into the store's."""
        return f"{self.platform.name}:{server}"

    async def handle(self, event: Event) -> None:
        """Take an event to its end."""
        if isinstance(event, Message):
            await self.handle_message(event)
            return
        erases = isinstance(event, Edited | Deleted | ChannelDeleted | Removed)
        if erases or self._tracker.pending < MAX_PENDING_VOTES:
            with self._tracker.track(type(event).__name__.lower()):
                await self._dispatch(event)
        else:
            self._metrics.errors.labels("overload").inc()

    async def handle_message(self, message: Message) -> Outcome:
        """Take a message to its end, and say what became of it. Every message is counted."""
        server, outcome = self.server_key(message.place.server), Outcome(Silence.ERROR)
        with self._tracker.track("message"):
            if self._is_overloaded(server, message):
                outcome = Outcome(Silence.LATE)
            elif is_call_out(message.text):
                outcome = Outcome(Silence.CALL_OUT)
                if self._allows(limits.CALL_OUTS, message.author):
                    await self._flags.call_out(server, message)
            else:
                outcome = await self._responder.respond(server, message)
        now = self.clock()
        self._late.add(outcome, now - message.sent_at)
        self._engine.outcomes.add(server, message.place.channel, outcome, now)
        self._metrics.messages.labels(self.platform.name, outcome.label).inc()
        if outcome.verdict and outcome.verdict.veto:
            self._metrics.vetoes.labels(outcome.verdict.veto).inc()
        return outcome

    async def answer(self, request: Command | Flag) -> str:
        """Return the private answer to a command or a message action."""
        self._metrics.commands.labels(self.platform.name).inc()
        if not self._allows(self._limit_of(request), request.member):
            return TOO_FAST
        answer = "Something went wrong on my side. Please try again."
        with self._tracker.track(type(request).__name__.lower()):
            try:
                if isinstance(request, Flag):
                    server = self.server_key(request.message.place.server)
                    answer = await self._flags.flag(server, request)
                else:
                    answer = await self._engine.commands.run(self._engine, self, request)
            except StoreError:
                answer = "My database is busy or full, so that did not go through. Try again soon."
                raise
        return answer

    async def known_servers(self, account: str = "") -> list[str]:
        """List this platform's servers that have stored data."""
        return await _or_nothing(self._engine.store.servers.of_account(self.platform.name, account))

    async def places_with_text(self) -> list[Place]:
        """List this platform's channels and threads that have stored text."""
        return await _or_nothing(self._engine.store.erasure.places_with_text(self.platform.name))

    async def watched_messages(self) -> list[Watched]:
        """List the latest messages that have stored text, or a recent action still showing."""
        database = self._engine.store.database
        return await _or_nothing(watched_messages(database, self.platform.name, self.clock()))

    def _is_overloaded(self, server: str, message: Message) -> bool:
        """Say whether to drop a message unread. In a flood, even queueing each one is too slow."""
        return (
            self._tracker.draining
            or self._tracker.pending > MAX_PENDING_MESSAGES
            or self._engine.scorer.queue.is_flooded_by(server, message.author)
        )

    async def _dispatch(self, event: Event) -> None:
        match event:
            case Edited(message):
                await self._follower.edited(self.server_key(message.place.server), message)
            case Reaction() | ReactionsCleared():
                await self._votes.reaction(self.server_key(event.server), event)
            case Deleted():
                await self._follower.deleted(self.server_key(event.server), event)
            case ChannelDeleted():
                await self._follower.channel_deleted(self.server_key(event.server), event)
            case Joined():
                await self._greet(event)
            case Removed(server):
                await self._follower.removed(self.server_key(server))

    async def _greet(self, event: Joined) -> None:
        server = self.server_key(event.place.server)
        scope = SERVER_WIDE if event.whole_server else event.place.channel
        claim_greeting = partial(self._engine.store.servers.claim_greeting, server, scope)
        if await retry_on_store_error(claim_greeting):
            await self.platform.post(event.place, GREETING)

    def _allows(self, limit: limits.Limit, member: str) -> bool:
        if not (allowed := self.limiter.take(limit, member, self.clock())):
            self._metrics.limited.labels(limit.name).inc()
        return allowed

    def _limit_of(self, request: Command | Flag) -> limits.Limit:
        if isinstance(request, Flag):
            return limits.FLAGS
        is_consent = self._engine.commands.is_consent_request(request)
        return limits.CONSENT if is_consent else limits.COMMANDS


async def _or_nothing(query: Awaitable[list[T]]) -> list[T]:
    try:
        return await query
    except StoreError as error:
        log.error("could not look for missed deletions", extra={"cause": str(error)})
        return []
