"""Faults that keep the bot from hearing or acting, for `status`, `why` and `doctor` to show."""

from dataclasses import dataclass

from sqlalchemy import case, delete, select

from bot.policy import DAY
from bot.store.database import Database
from bot.store.schema import problems

SHOWN_FOR = 7 * DAY
"""A problem that has not recurred for this long is no longer shown."""


@dataclass(frozen=True, slots=True)
class Problem:
    """One kind of fault in one channel, or with an empty `channel`, on a whole server."""

    server: str
    channel: str
    kind: str
    cause: str
    since: float
    at: float
    """When it was last seen."""
    times: int = 1


class Problems:
    """Problems that have been reported and not cleared. They change no revision."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def report(self, server: str, channel: str, kind: str, cause: str, at: float) -> None:
        """Record a problem, or that it has recurred. `cause` must hold no member's text."""
        ongoing = problems.c.at > at - SHOWN_FOR
        again = {
            "cause": cause,
            "at": at,
            "since": case((ongoing, problems.c.since), else_=at),
            "times": case((ongoing, problems.c.times + 1), else_=1),
        }
        upsert = self._database.insert(problems).on_conflict_do_update(
            index_elements=list(problems.primary_key), set_=again
        )
        first = upsert.values(
            server=server, channel=channel, kind=kind, cause=cause, since=at, at=at, times=1
        )
        async with self._database.write(server) as connection:
            await connection.execute(first)

    async def clear(self, server: str, channel: str, kind: str) -> None:
        """Record that a problem is over. If there was none, this takes no write lock."""
        which = {"server": server, "channel": channel, "kind": kind}
        async with self._database.read() as connection:
            if not await connection.scalar(select(select(problems).filter_by(**which).exists())):
                return
        async with self._database.write(server) as connection:
            await connection.execute(delete(problems).filter_by(**which))

    async def lasting(self, server: str | None, now: float) -> list[Problem]:
        """List one server's problems, or every server's, the most recently seen first."""
        query = select(problems).where(problems.c.at > now - SHOWN_FOR)
        query = query.filter_by(server=server) if server else query
        async with self._database.read() as connection:
            rows = await connection.execute(query.order_by(problems.c.at.desc()))
            return [Problem(**row._asdict()) for row in rows]
