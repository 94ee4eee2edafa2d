"""Members' signals, and the one vote each that they add up to."""

import math
from dataclasses import asdict, replace

from sqlalchemy import delete, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.store.database import Database
from bot.store.records import Action, Signal
from bot.store.schema import actions, signals, votes


class Votes:
    """Keeps `votes` in step with `signals`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def record(self, action: Action, signal: Signal, in_order: bool = False) -> None:
        """Store a signal, unless a later event about the same one is already stored.

        `in_order` says that events arrive as they happened, so this one wins whatever its time.
        """
        latest = select(func.max(signals.c.at)).filter_by(action=action.id, member=signal.member)
        async with self._database.write(action.server) as connection:
            if not await connection.scalar(select(actions.c.id).filter_by(id=action.id)):
                return
            if in_order and (last := await connection.scalar(latest)) and last >= signal.at:
                signal = replace(signal, at=math.nextafter(last, math.inf))
            upsert = self._database.insert(signals).on_conflict_do_update(
                index_elements=list(signals.primary_key),
                set_={"value": signal.value, "active": signal.active, "at": signal.at},
                where=signals.c.at <= signal.at,
            )
            await connection.execute(upsert.values(action=action.id, **asdict(signal)))
            await _recount(connection, action=action.id, member=signal.member)

    async def clear(
        self, action: Action, emoji: str | None, at: float, in_order: bool = False
    ) -> None:
        """Withdraw everyone's reactions with one emoji, or with any. See `record` on `in_order`."""
        which = signals.c.emoji != "" if emoji is None else signals.c.emoji == emoji
        update = signals.update().where(signals.c.action == action.id, which)
        update = update if in_order else update.where(signals.c.at <= at)
        async with self._database.write(action.server) as connection:
            await connection.execute(update.values(active=False, at=at))
            await _recount(connection, action=action.id)


async def _recount(connection: AsyncConnection, **which: object) -> None:
    """Make each member's newest active signal their vote."""
    newest_first = func.row_number().over(
        partition_by=(signals.c.member, signals.c.detector),
        order_by=(signals.c.at.desc(), signals.c.value),
    )
    ranked = select(signals, newest_first.label("rank")).filter_by(active=True, **which).subquery()
    names = votes.columns.keys()
    newest = select(*(ranked.c[name] for name in names)).where(ranked.c.rank == 1)
    await connection.execute(delete(votes).filter_by(**which))
    await connection.execute(votes.insert().from_select(names, newest))
