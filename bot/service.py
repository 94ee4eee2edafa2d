"""The running bot: one engine, its jobs, and the platforms side by side."""

import asyncio
import logging
import signal
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from typing import TYPE_CHECKING, Any, cast

from bot.commands.dispatch import is_consent_request, run_command
from bot.config import Config
from bot.engine.inbox import Commands, Engine
from bot.engine.queue import TextClassifier
from bot.events import Platform, PlatformError
from bot.learning.schedule import learning_jobs
from bot.monitoring.endpoints import serve_endpoints
from bot.monitoring.health import HealthCheck, PlatformHealth
from bot.monitoring.memory import release_free_memory
from bot.platforms.registry import Connector
from bot.policy import Clock
from bot.store import StoreError, open_store
from bot.store.upkeep import upkeep_jobs
from classifiers.errors import UserError

if TYPE_CHECKING:
    from classifiers.core import Classifier

log = logging.getLogger(__name__)

DRAIN_SECONDS = 3.0
CLOSE_SECONDS = 1.0
REFRESH_SECONDS = 1.0
PROBLEMS_SECONDS = 5.0
REMOVALS_SECONDS = 30.0
CHANNELS_SECONDS = 600.0
MEMORY_SECONDS = 5.0
SETTLE_SECONDS = 30.0
FIRST_RETRY = 1.0
LONGEST_RETRY = 300.0
"""Slow enough to stay far from Discord's limit of 1,000 logins a day."""


@asynccontextmanager
async def open_engine(
    config: Config, classifier: TextClassifier, clock: Clock = time.time
) -> AsyncIterator[Engine]:
    """Open the store and start the engine's jobs; on the way out, drain and close."""
    async with open_store(config.database_location) as store:
        # A crash can leave erased rows in the log. On a slow disk, emptying it any later would
        # keep the first events waiting until they fail.
        await store.database.scrub()
        engine = Engine(config, store, classifier, Commands(run_command, is_consent_request), clock)
        stopping = asyncio.Event()
        jobs = [
            *upkeep_jobs(config, store, clock, engine.platform_time),
            (REFRESH_SECONDS, engine.states.refresh),
            (PROBLEMS_SECONDS, engine.store_problems),
            (REMOVALS_SECONDS, engine.retry_removals),
        ]
        async with (
            running(engine.scorer.queue.run()),
            running(*(repeat(seconds, job, stopping) for seconds, job in jobs)) as tasks,
        ):
            try:
                yield engine
            finally:
                if not engine.tracker.draining:
                    await engine.tracker.drain(DRAIN_SECONDS)
                # Cancelling a query costs its connection, so jobs get a moment to finish.
                stopping.set()
                await asyncio.wait(tasks, timeout=0.25)
                await engine.states.close()


async def serve(
    config: Config,
    classifier: TextClassifier,
    connectors: Sequence[Connector],
    on_stop: Callable[[], None] = lambda: None,
) -> None:
    """Run until SIGTERM or Ctrl-C, or until no platform is left."""
    stop = asyncio.Event()
    with stopped_by_signals(stop):
        async with open_engine(config, classifier) as engine:
            platforms = Platforms(engine)
            thread = engine.scorer.queue.thread
            jobs = learning_jobs(config, engine.store, cast("Classifier", classifier), thread)
            jobs += [
                (CHANNELS_SECONDS, platforms.check_channels),
                (MEMORY_SECONDS, release_free_memory),
            ]
            async with serve_endpoints(config.metrics, engine.metrics, platforms.report_health):
                log.info("started", extra={"model": classifier.version})
                async with (
                    running(platforms.run(connectors), stop.wait()) as tasks,
                    running(*(repeat(seconds, job, stop) for seconds, job in jobs)),
                ):
                    done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                    on_stop()
                    await engine.tracker.drain(DRAIN_SECONDS)
                log.info("stopped")
                done.pop().result()


class Platforms:
    """Keeps each platform connected, independently of the others."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._health = HealthCheck(engine.store)
        self._last_failure: dict[str, str] = {}

    async def run(self, connectors: Sequence[Connector]) -> None:
        """Serve until every platform has met a problem that needs the operator; raise the last."""
        left = len(connectors)

        async def run_one(connect: Connector) -> None:
            nonlocal left
            try:
                await self._reconnect_forever(connect)
            except UserError as error:
                if not (left := left - 1):
                    raise
                log.error("gave up on a platform", extra={"cause": str(error)})

        await asyncio.gather(*map(run_one, connectors))

    async def report_health(self) -> dict[str, object]:
        """Return the answer of `/health`."""
        platforms = {
            name: PlatformHealth(
                inbox.platform.connected,
                inbox.problems
                if inbox.platform.connected or name not in self._last_failure
                else [self._last_failure[name]],
            )
            for name, inbox in self._engine.inboxes.items()
        }
        return await self._health.report(platforms, self._engine.tracker.draining)

    async def check_channels(self) -> None:
        """Look for enabled channels that are out of reach, once the platforms have loaded."""
        await asyncio.sleep(SETTLE_SECONDS)
        inboxes = self._engine.inboxes.values()
        await asyncio.gather(*(inbox.channels.check_all() for inbox in inboxes))

    async def _reconnect_forever(self, connect: Connector) -> None:
        pause = FIRST_RETRY
        while True:
            started = time.monotonic()
            try:
                await self._run_once(connect())
            except UserError:
                raise
            except PlatformError as error:
                log.error("a platform failed", extra={"cause": str(error)})
            except Exception:
                log.exception("a platform failed")
            if time.monotonic() - started > LONGEST_RETRY:
                pause = FIRST_RETRY
            await asyncio.sleep(pause)
            pause = min(2 * pause, LONGEST_RETRY)

    async def _run_once(self, platform: Platform) -> None:
        inbox = self._engine.inbox(platform)
        metrics = self._engine.metrics
        metrics.connected.labels(platform.name).set_function(lambda: platform.connected)
        metrics.problems.labels(platform.name).set_function(lambda: len(inbox.problems))
        try:
            await platform.run(inbox)
        except (UserError, PlatformError) as error:
            self._last_failure[platform.name] = str(error)
            raise
        log.warning("a platform stopped", extra={"platform": platform.name})


@contextmanager
def stopped_by_signals(stop: asyncio.Event) -> Iterator[None]:
    """Set an event on SIGTERM, Ctrl-C or Windows's Ctrl-Break, for the length of a block."""
    loop = asyncio.get_running_loop()
    with ExitStack() as undo:
        for name in {"SIGTERM", "SIGINT", "SIGBREAK"} & signal.Signals.__members__.keys():
            number = signal.Signals[name]
            try:
                loop.add_signal_handler(number, stop.set)
                undo.callback(loop.remove_signal_handler, number)
            except NotImplementedError:
                # Windows's event loop has no signal handlers, but it does wake for Python's.
                before = signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
                undo.callback(signal.signal, number, before)
        yield


async def repeat(seconds: float, job: Callable[[], Awaitable[None]], stop: asyncio.Event) -> None:
    """Run a job now, and again at intervals until told to stop, whatever goes wrong."""
    while not stop.is_set():
        pause = seconds
        try:
            await job()
        except StoreError as error:
            log.error("a job failed", extra={"job": job.__name__, "cause": str(error)})
            pause = max(5.0, min(seconds, 60.0))
        except Exception:
            log.exception("a job failed", extra={"job": job.__name__})
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), pause)


@asynccontextmanager
async def running(*jobs: Coroutine[Any, Any, object]) -> AsyncIterator[list[asyncio.Task[object]]]:
    """Run jobs in the background for the length of a block."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        yield tasks
    finally:
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks, timeout=CLOSE_SECONDS)
