"""Finding channels that were deleted with no event, as while the bot was stopped."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

from bot.events import ChannelDeleted, Inbox, PlatformError

PAUSE_SECONDS = 1.0


async def report_deleted(
    inbox: Inbox, suspects: Iterable[ChannelDeleted], is_gone: Callable[[str], Awaitable[bool]]
) -> None:
    """Ask about each channel, slowly enough to leave the rate limits to members' requests."""
    for suspect in dict.fromkeys(suspects):
        with suppress(PlatformError):
            if await is_gone(suspect.channel):
                await inbox.handle(suspect)
        await asyncio.sleep(PAUSE_SECONDS)
