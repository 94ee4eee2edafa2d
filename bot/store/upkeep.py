"""What a running bot does to its database on a timer."""

import logging
from collections.abc import Awaitable, Callable

from bot.config import Config
from bot.policy import DAY, Clock
from bot.store import Store

log = logging.getLogger(__name__)

Job = tuple[float, Callable[[], Awaitable[None]]]
"""The seconds between runs, and what to run. The first run is at start-up."""


def upkeep_jobs(config: Config, store: Store, clock: Clock) -> list[Job]:
    """List the jobs that erase what has expired."""

    async def expire() -> None:
        if count := await store.erasure.expire(clock() - config.retention_days * DAY):
            log.info("erased expired actions", extra={"count": count})

    async def scrub() -> None:
        if store.database.scrub_pending:
            await store.database.scrub()

    return [(3600.0, expire), (10.0, scrub)]
