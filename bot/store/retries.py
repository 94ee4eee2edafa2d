"""Repeating a call while the database is locked, full or out of reach."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from tenacity import AsyncRetrying, retry_if_exception_type, stop_before_delay, wait_exponential

from bot.store.database import StoreError

T = TypeVar("T")

RETRY_SECONDS = 120.0

QUERIES_AT_ONCE = 2
"""Per kind of event. Few, so that a flood of one kind never queues ahead of the others."""


async def retry_on_store_error(
    call: Callable[[], Awaitable[T]], seconds: float = RETRY_SECONDS
) -> T:
    """Repeat a call, less and less often, until it works or the time is up."""
    try:
        # Nearly every call works at once, and tenacity's set-up costs more than a cached query.
        return await call()
    except StoreError:
        if seconds <= 0:
            raise

    # tenacity awaits only coroutine functions, and `call` may be a lambda.
    async def attempt() -> T:
        return await call()

    retrying = AsyncRetrying(
        retry=retry_if_exception_type(StoreError),
        wait=wait_exponential(multiplier=0.05, max=2.0),
        stop=stop_before_delay(seconds),
        reraise=True,
    )
    return await retrying(attempt)
