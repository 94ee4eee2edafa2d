"""What a running bot does to its database on a timer."""

import logging
import math
import time
from collections.abc import Awaitable, Callable

from bot import policy
from bot.config import Config
from bot.policy import DAY, Clock
from bot.store import Store
from bot.store.clock import trusted_time

log = logging.getLogger(__name__)

EXPIRE_EVERY = 3600.0

Job = tuple[float, Callable[[], Awaitable[None]]]
"""The seconds between runs, and what to run. The first run is at start-up."""


def upkeep_jobs(
    config: Config,
    store: Store,
    clock: Clock,
    platform_time: Callable[[], float | None] = lambda: None,
) -> list[Job]:
    """List the jobs that erase what may no longer be kept. `clock` is the machine's own."""
    due = -math.inf
    awaits_platform = False

    async def expire() -> None:
        """Run every hour, and again as soon as a platform can confirm the time."""
        nonlocal due, awaits_platform
        platform = platform_time()
        if time.monotonic() < due and not (awaits_platform and platform is not None):
            return
        now = await trusted_time(store.database, clock(), platform)
        if count := await store.erasure.expire(now, config.retention_days * DAY):
            log.info("erased expired actions", extra={"count": count})
        due, awaits_platform = time.monotonic() + EXPIRE_EVERY, platform is None

    async def erase_forbidden_text() -> None:
        for server in await store.erasure.servers_with_text():
            if not policy.text_permitted(config, server):
                await store.erasure.learning(server)
                log.info("erased text, as training is not permitted", extra={"server": server})

    async def scrub() -> None:
        if store.database.scrub_pending:
            await store.database.scrub(retry=True)

    return [(1.0, expire), (EXPIRE_EVERY, erase_forbidden_text), (1.0, scrub)]
