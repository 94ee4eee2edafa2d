"""One event, start to finish, for any platform."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from bot.config import Config
from bot.engine.claims import Claims
from bot.engine.emoji import VoteEmoji, is_call_out
from bot.engine.messages import Responder
from bot.engine.outcomes import Outcome, RecentOutcomes
from bot.engine.queue import TextClassifier
from bot.engine.scoring import MessageScorer
from bot.engine.sending import ActionSender
from bot.engine.states import StateCache
from bot.engine.votes import VoteRecorder
from bot.events import (
    Command,
    Deleted,
    Event,
    Flag,
    Joined,
    Message,
    Platform,
    PlatformError,
    Reaction,
    ReactionsCleared,
    Removed,
)
from bot.monitoring.metrics import Metrics
from bot.policy import Clock, Silence
from bot.settings.scopes import SERVER_WIDE
from bot.store import Store, StoreError
from bot.store.retries import retry_on_store_error

log = logging.getLogger(__name__)

MAX_PENDING_MESSAGES = 8_000
MAX_PENDING_EVENTS = 20_000
"""Past this many unfinished events, as in a long database outage, new ones are dropped."""

GREETING = (
    'Hello! I say "That\'s what she said", rarely, and can mark sarcasm with 🙃. '
    "I only do so where an admin has run `/twss-admin enable`. "
    "To be left out of it, run `/twss optout`; for the rest, `/twss help`."
)


class Engine:
    """Serves every platform from one store and one classifier."""

    def __init__(
        self,
        config: Config,
        store: Store,
        classifier: TextClassifier,
        run_command: "CommandRunner",
        clock: Clock,
    ) -> None:
        self.config = config
        self.defaults = config.default_settings()
        self.store = store
        self.run_command = run_command
        self.clock = clock
        self.states = StateCache(store)
        self.scorer = MessageScorer(classifier, store)
        self.outcomes = RecentOutcomes()
        self.emoji = VoteEmoji(config.feedback)
        self.metrics = Metrics()
        self.metrics.queue_depth.set_function(lambda: self.scorer.queue.depth)
        self.draining = False
        self.pending = 0
        self._tasks: set[asyncio.Task[object]] = set()
        self._idle = asyncio.Event()
        self._idle.set()

    def inbox(self, platform: Platform) -> "PlatformInbox":
        """Return what a platform sends its events to."""
        return PlatformInbox(self, platform)

    async def idle(self) -> None:
        """Wait until every event that has been handed in is finished."""
        await asyncio.sleep(0)
        while self.pending:
            await self._idle.wait()

    async def drain(self, seconds: float) -> None:
        """Take no more messages, and give what is under way some time to finish."""
        self.draining = True
        try:
            await asyncio.wait_for(self.idle(), seconds)
        except TimeoutError:
            log.warning("stopping with events unfinished", extra={"count": self.pending})
            for task in self._tasks:
                task.cancel()

    @contextmanager
    def attending(self, event: object) -> Iterator[None]:
        """Count, time and contain the work on one event, so that no failure spreads."""
        started, task = time.monotonic(), asyncio.current_task()
        assert task
        self._tasks.add(task)
        self.pending += 1
        self._idle.clear()
        metrics, name = self.metrics, type(event).__name__.lower()
        try:
            yield
        except (StoreError, PlatformError) as error:
            metrics.errors.labels("database" if isinstance(error, StoreError) else "platform").inc()
            log.error("an event was not handled", extra={"type": name, "cause": str(error)})
        except Exception:
            metrics.errors.labels("engine").inc()
            log.exception("an event was not handled", extra={"type": name})
        finally:
            metrics.latency.labels(name).observe(time.monotonic() - started)
            self._tasks.discard(task)
            self.pending -= 1
            if not self.pending:
                self._idle.set()


class PlatformInbox:
    """The engine's side of one platform."""

    def __init__(self, engine: Engine, platform: Platform) -> None:
        self._engine = engine
        self.platform = platform
        self.clock = clock = engine.clock
        defaults, store, states, scorer = (
            engine.defaults,
            engine.store,
            engine.states,
            engine.scorer,
        )
        claims = Claims(engine.config, store, clock)
        self.sender = sender = ActionSender(platform, store, engine.metrics, engine.emoji, clock)
        self._responder = Responder(defaults, states, scorer, claims, sender, clock)
        self._votes = VoteRecorder(
            platform,
            defaults,
            store,
            states,
            scorer,
            claims,
            sender,
            engine.emoji,
            engine.metrics,
            clock,
        )

    async def handle(self, event: Event) -> None:
        """Take an event to its end."""
        if self._engine.pending >= MAX_PENDING_EVENTS:
            self._engine.metrics.errors.labels("overload").inc()
            return
        with self._engine.attending(event):
            match event:
                case Message():
                    await self.handle_message(event)
                case Reaction() | ReactionsCleared():
                    await self._votes.reaction(self.server_key(event.server), event)
                case Deleted():
                    await self.sender.follow_deletion(self.server_key(event.server), event)
                case Joined():
                    await self._greet(self.server_key(event.place.server), event)
                case Removed():
                    await self._erase(self.server_key(event.server))

    async def answer(self, request: Command | Flag) -> str:
        """Return the private answer to a command or a message action."""
        self._engine.metrics.commands.labels(self.platform.name).inc()
        answer = "Something went wrong on my side. Please try again."
        with self._engine.attending(request):
            try:
                answer = await self._answer(request)
            except StoreError:
                answer = "My database is busy or full, so that did not go through. Try again soon."
                raise
        return answer

    async def known_servers(self, account: str = "") -> list[str]:
        """List this platform's servers that have stored data."""
        try:
            return await self._engine.store.servers.of_account(self.platform.name, account)
        except StoreError as error:
            log.error("could not look for removals", extra={"cause": str(error)})
            return []

    def server_key(self, server: str) -> str:
        """Turn the platform's id of a server into the store's."""
        return f"{self.platform.name}:{server}"

    async def _answer(self, request: Command | Flag) -> str:
        if isinstance(request, Flag):
            return await self._votes.flag(self.server_key(request.message.place.server), request)
        return await self._engine.run_command(self._engine, self, request)

    async def handle_message(self, message: Message) -> Outcome:
        """Take a message to its end, and say what became of it."""
        engine, server = self._engine, self.server_key(message.place.server)
        if engine.draining or engine.pending > MAX_PENDING_MESSAGES:
            outcome = Outcome(Silence.LATE)
        elif is_call_out(message.text):
            outcome = Outcome(Silence.CALL_OUT)
            await self._votes.call_out(server, message)
        else:
            outcome = await self._responder.respond(server, message)
        engine.outcomes.add(server, message.place.channel, outcome, self.clock())
        engine.metrics.messages.labels(self.platform.name, outcome.label).inc()
        if outcome.verdict and outcome.verdict.veto:
            engine.metrics.vetoes.labels(outcome.verdict.veto).inc()
        return outcome

    async def _greet(self, server: str, event: Joined) -> None:
        servers = self._engine.store.servers
        scope = SERVER_WIDE if event.whole_server else event.place.channel
        if await retry_on_store_error(lambda: servers.claim_greeting(server, scope)):
            await self.platform.post(event.place, GREETING)

    async def _erase(self, server: str) -> None:
        await retry_on_store_error(lambda: self._engine.store.erasure.server(server))
        await self._engine.states.reload(server)
        log.info("erased a server", extra={"server": server})


CommandRunner = Callable[[Engine, PlatformInbox, Command], Awaitable[str]]
