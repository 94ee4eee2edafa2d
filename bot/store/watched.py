"""The messages to look at again after the bot was away."""

from sqlalchemy import exists, select

from bot.events import Place, Watched
from bot.policy import DAY, SHOWN
from bot.store.database import Database
from bot.store.records import Status
from bot.store.schema import actions, texts

MAX_WATCHED = 1_000
SHOWN_FOR = 7 * DAY


async def watched_messages(database: Database, platform: str, now: float) -> list[Watched]:
    """List the latest messages that have stored text, or a recent action that still shows."""
    action = actions.c
    has_text = exists().where(texts.c.action == action.id)
    shows = action.kind.in_(SHOWN) & (action.status == Status.DONE)
    query = (
        select(action.server, action.channel, action.thread, action.message, action.created_at)
        .where(action.server.startswith(f"{platform}:"))
        .where(has_text | (shows & (action.created_at > now - SHOWN_FOR)))
        .order_by(action.id.desc())
        .limit(MAX_WATCHED)
    )
    async with database.read() as connection:
        return [
            Watched(Place(server.partition(":")[2], channel, thread), message, since)
            for server, channel, thread, message, since in await connection.execute(query)
        ]
