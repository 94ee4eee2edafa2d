"""The running bot: one engine, its chores, and the platforms side by side."""

import asyncio
import logging
import signal
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, cast

from bot.config import Config, Secrets
from bot.engine import Engine
from bot.events import Platform
from bot.monitoring import monitoring
from bot.policy import DAY
from bot.runtime import Clock, Runtime
from bot.scoring import Judge
from bot.store import StoreError, open_store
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

Connector = Callable[[], Platform]


def connectors(config: Config, secrets: Secrets) -> list[Connector]:
    """Return a way to build each platform that has tokens."""
    found: list[Connector] = []
    if secrets.discord_token:
        from bot.platforms.discord import DiscordPlatform

        found.append(lambda: DiscordPlatform(config, secrets))
    if secrets.slack_bot_token or secrets.slack_app_token or secrets.slack_signing_secret:
        from bot.platforms.slack import SlackPlatform

        found.append(lambda: SlackPlatform(config, secrets))
    if not found:
        raise UserError(
            "No Discord or Slack token was found. Run `twss-bot setup`, "
            "or try the bot without one: `twss-bot chat`."
        )
    return found


@asynccontextmanager
async def open_engine(
    config: Config, classifier: Judge, clock: Clock = time.time
) -> AsyncIterator[Engine]:
    """Open the store and start the engine's chores; on the way out, drain and close."""
    async with open_store(config.database_location) as store:
        runtime = Runtime(config, store, classifier, clock)
        engine = Engine(runtime)

        async def expire() -> None:
            if count := await store.erasure.expire(clock() - config.retention_days * DAY):
                log.info("erased expired actions", extra={"count": count})

        async def scrub() -> None:
            if store.database.scrub_pending:
                await store.database.scrub()

        stopping = asyncio.Event()
        chores = [(3600.0, expire), (10.0, scrub), (REFRESH_SECONDS, runtime.states.refresh)]
        async with (
            running(runtime.scorer.run()),
            running(*(every(seconds, chore, stopping) for seconds, chore in chores)) as tasks,
        ):
            try:
                yield engine
            finally:
                if not engine.draining:
                    await engine.drain(DRAIN_SECONDS)
                # Cancelling a query costs its connection, so chores get a moment to finish.
                stopping.set()
                await asyncio.wait(tasks, timeout=0.25)
                await runtime.states.close()


async def serve(
    config: Config,
    classifier: Judge,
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
        async with running(all_platforms(), stop.wait(), _retrain(engine.runtime, stop)) as tasks:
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


async def _retrain(runtime: Runtime, stop: asyncio.Event) -> None:
    """Retrain on the configured schedule, if there is one, until told to stop."""
    if hours := runtime.config.retrain.every_hours:
        from bot.learning.retraining import Retrainer

        classifier = cast("Classifier", runtime.classifier)
        retrainer = Retrainer(runtime.config, runtime.store, classifier, runtime.scorer.thread)
        await every(3600 * hours, retrainer.on_schedule, stop)
    await stop.wait()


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
