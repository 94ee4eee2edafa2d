"""Reading the messages before one: one request, unless a thread has several pages."""

import asyncio

from bot.events import Message, PlatformError
from bot.platforms.slack.api import Api, next_cursor
from bot.platforms.slack.translate import Payload, ts_of

READ_SECONDS = 5
# Slack pages a thread from its start, so the largest page means the fewest requests.
THREAD_PAGE = 999
TOO_SLOW = "Slack took too long to send the earlier messages."


async def fetch_before(
    api: Api, message: Message, limit: int
) -> tuple[list[Payload], Payload | None]:
    """Return up to `limit` messages before one, oldest first, and its thread's opener."""
    place, ts = message.place, ts_of(message.id)
    try:
        async with asyncio.timeout(READ_SECONDS):
            if place.thread:
                return await _fetch_thread(api, place.channel, ts_of(place.thread), ts, limit)
            page = await api.conversations_history(channel=place.channel, latest=ts, limit=limit)
            return page["messages"][:limit][::-1], None
    except TimeoutError:
        raise PlatformError(TOO_SLOW) from None


async def _fetch_thread(
    api: Api, channel: str, root: str, ts: str, limit: int
) -> tuple[list[Payload], Payload | None]:
    """Page until the message itself is reached, which works from either end of the thread."""
    kept: dict[str, Payload] = {}
    opener, cursor, reached = None, None, False
    while True:
        page = await api.conversations_replies(
            channel=channel, ts=root, latest=ts, inclusive=True, limit=THREAD_PAGE, cursor=cursor
        )
        found = {each["ts"]: each for each in page["messages"]}
        opener, reached = found.get(root, opener), reached or ts in found
        kept |= {key: each for key, each in found.items() if _order(key) < _order(ts)}
        kept = {key: kept[key] for key in sorted(kept, key=_order)[-limit:]}
        cursor = next_cursor(page)
        # The opener comes with every page, so it says nothing of how far the pages have got.
        is_complete = reached and len(kept.keys() - {root}) == limit
        if is_complete or not (cursor or page.get("has_more")):
            return list(kept.values()), opener
        if not cursor:
            raise PlatformError("Slack sent only a part of this thread.")


def _order(ts: str) -> tuple[int, ...]:
    return tuple(map(int, ts.split(".")))
