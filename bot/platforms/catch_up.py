"""Finding deletions and edits that came with no event, as while the bot was stopped.

Votes are not read again, since that would bring back those of members who asked to be forgotten.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import TypeVar

from bot.events import Event, Inbox, PlatformError

PAUSE_SECONDS = 3.0
"""Before each request, so that the platform's rate limits are left to live messages."""

Suspect = TypeVar("Suspect")


async def report_missed(
    inbox: Inbox, suspects: Iterable[Suspect], check: Callable[[Suspect], Awaitable[Event | None]]
) -> None:
    """Ask the platform about each suspect in turn, and send in the event that was missed."""
    for suspect in dict.fromkeys(suspects):
        await asyncio.sleep(PAUSE_SECONDS)
        with suppress(PlatformError):
            if event := await check(suspect):
                await inbox.handle(event)
