"""The running bot: one engine, its chores, and the platforms side by side."""

import asyncio
import logging
import signal
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, cast

from bot.commands.dispatch import run_command
from bot.config import Config
from bot.engine.inbox import Engine
from bot.engine.queue import TextClassifier
from bot.events import Platform
from bot.learning.schedule import learning_jobs
from bot.monitoring.endpoints import monitoring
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
FIRST_RETRY = 1.0
LONGEST_RETRY = 300.0
"""Slow enough to stay far from Discord's limit of 1,000 logins a day."""


@asynccontextmanager
async def open_engine(
    config: Config, classifier: TextClassifier, clock: Clock = time.time
) -> AsyncIterator[Engine]:
    """Open the store and start the engine's chores; on the way out, drain and close."""
    async with open_store(config.database_location) as store:
        engine = Engine(config, store, classifier, run_command, clock)
        stopping = asyncio.Event()
        jobs = [*upkeep_jobs(config, store, clock), (REFRESH_SECONDS, engine.states.refresh)]
        async with (
            running(engine.scorer.queue.run()),
            running(*(every(seconds, job, stopping) for seconds, job in jobs)) as tasks,
        ):
            try:
                yield engine
            finally:
                if not engine.draining:
                    await engine.drain(DRAIN_SECONDS)
                # Cancelling a query costs its connection, so chores get a moment to finish.
                stopping.set()
                await asyncio.wait(tasks, timeout=0.25)
                await engine.states.close()


async def serve(
    config: Config,
    classifier: TextClassifier,
    connect: Sequence[Connector],
    on_stop: Callable[[], None] = lambda: None,
) -> None:
    """Run until SIGTERM or Ctrl-C, or until no platform is left."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    platforms: dict[str, Platform] = {}
    errors: list[UserError] = []
    async with open_engine(config, classifier) as engine, monitoring(engine, platforms):

        async def one_platform(connector: Connector) -> None:
            errors.append(await _keep_up(engine, connector, platforms))
            if len(errors) == len(connect):
                raise errors[-1]
            log.error("gave up on a platform", extra={"cause": str(errors[-1])})

        async def all_platforms() -> None:
            await asyncio.gather(*map(one_platform, connect))

        log.info("started", extra={"model": classifier.version})
        jobs = learning_jobs(
            config, engine.store, cast("Classifier", classifier), engine.scorer.queue.thread
        )
        learning = (every(seconds, job, stop) for seconds, job in jobs)
        async with running(all_platforms(), stop.wait(), *learning) as tasks:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            on_stop()
            await engine.drain(DRAIN_SECONDS)
        log.info("stopped")
        done.pop().result()


async def every(seconds: float, chore: Callable[[], Awaitable[None]], stop: asyncio.Event) -> None:
    """Do a chore now and then again and again until told to stop, whatever goes wrong."""
    while not stop.is_set():
        pause = seconds
        try:
            await chore()
        except StoreError as error:
            log.error("a chore failed", extra={"chore": chore.__name__, "cause": str(error)})
            pause = max(5.0, min(seconds, 60.0))
        except Exception:
            log.exception("a chore failed", extra={"chore": chore.__name__})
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
        await asyncio.wait(tasks, timeout=CLOSE_SECONDS)


async def _keep_up(engine: Engine, connect: Connector, platforms: dict[str, Platform]) -> UserError:
    """Restart a platform whenever it falls, until it meets a problem that needs the operator."""
    pause = FIRST_RETRY
    while True:
        started = time.monotonic()
        try:
            platform = connect()
            platforms[platform.name] = platform
            await platform.run(engine.inbox(platform))
            log.warning("a platform stopped", extra={"platform": platform.name})
        except UserError as error:
            return error
        except Exception:
            log.exception("a platform failed")
        if time.monotonic() - started > LONGEST_RETRY:
            pause = FIRST_RETRY
        await asyncio.sleep(pause)
        pause = min(2 * pause, LONGEST_RETRY)
