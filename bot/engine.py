"""One event, start to finish, for any platform."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from bot.acting import Responder
from bot.commands.context import Context
from bot.commands.dispatch import execute
from bot.delivery import Courier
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
from bot.feedback import Ballot, is_call_out
from bot.policy import Silence
from bot.runtime import Runtime, patiently
from bot.settings import SERVER_WIDE
from bot.store import StoreError
from bot.voting import Teller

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

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.store = runtime.store
        self.ballot = Ballot(runtime.config.feedback)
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
        metrics, name = self.runtime.metrics, type(event).__name__.lower()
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
        self._runtime = runtime = engine.runtime
        self._platform = platform
        self._courier = Courier(runtime, platform, engine.ballot)
        self._responder = Responder(runtime, self._courier)
        self._teller = Teller(runtime, platform, self._courier, engine.ballot)
        self._shed = runtime.metrics.messages.labels(platform.name, Silence.LATE)

    async def handle(self, event: Event) -> None:
        """Take an event to its end."""
        if isinstance(event, Message) and self.sheds(event.place.server, event.text):
            return
        if self._engine.pending >= MAX_PENDING_EVENTS:
            self._runtime.metrics.errors.labels("overload").inc()
            return
        with self._engine.attending(event):
            match event:
                case Message():
                    await self._message(self._key(event.place.server), event)
                case Reaction() | ReactionsCleared():
                    await self._teller.reaction(self._key(event.server), event)
                case Deleted():
                    await self._courier.follow_deletion(self._key(event.server), event)
                case Joined():
                    await self._greet(self._key(event.place.server), event)
                case Removed():
                    await self._erase(self._key(event.server))

    def sheds(self, server: str, text: str) -> bool:
        """Drop a message of a flood at the least cost, unless it is a vote."""
        if not self._runtime.scorer.is_flooded_by(self._key(server)) or is_call_out(text):
            return False
        self._shed.inc()
        return True

    async def answer(self, request: Command | Flag) -> str:
        """Return the private answer to a command or a message action."""
        self._runtime.metrics.commands.labels(self._platform.name).inc()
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
            return await self._runtime.store.servers.of_account(self._platform.name, account)
        except StoreError as error:
            log.error("could not look for removals", extra={"cause": str(error)})
            return []

    def _key(self, server: str) -> str:
        return f"{self._platform.name}:{server}"

    async def _answer(self, request: Command | Flag) -> str:
        if isinstance(request, Flag):
            return await self._teller.flag(self._key(request.message.place.server), request)
        server = self._key(request.place.server)
        state = await self._runtime.states.reload(server)
        return await execute(
            Context(self._runtime, self._platform, self._courier, request, server, state)
        )

    async def _message(self, server: str, message: Message) -> None:
        outcome: str | None
        if self._engine.draining or self._engine.pending > MAX_PENDING_MESSAGES:
            outcome = Silence.LATE
        elif is_call_out(message.text):
            outcome = "call-out"
            await self._teller.call_out(server, message)
        else:
            outcome = await self._responder.respond(server, message)
        if isinstance(outcome, Silence) and outcome is not Silence.DISABLED:
            self._runtime.silences[server, message.place.channel] = outcome, self._runtime.clock()
        self._runtime.metrics.messages.labels(self._platform.name, outcome or "repeat").inc()

    async def _greet(self, server: str, event: Joined) -> None:
        servers = self._runtime.store.servers
        scope = SERVER_WIDE if event.whole_server else event.place.channel
        if await patiently(lambda: servers.claim_greeting(server, scope)):
            await self._platform.post(event.place, GREETING)

    async def _erase(self, server: str) -> None:
        await patiently(lambda: self._runtime.store.erasure.server(server))
        await self._runtime.states.reload(server)
        log.info("erased a server", extra={"server": server})
