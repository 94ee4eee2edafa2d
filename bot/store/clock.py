"""The time that expiry goes by. One wrong reading of the clock must erase nothing."""

from sqlalchemy import delete, select

from bot.policy import DAY
from bot.store.database import Database
from bot.store.schema import actions, times

TOLERANCE = 2 * 3600.0
"""Two readings this close agree. A running bot takes one every hour."""

WAIT_FOR_CORRECTION = 7 * DAY
"""A jump that no platform confirms is trusted once the clock has run on from it for this long."""


async def trusted_time(database: Database, machine: float, platform: float | None) -> float:
    """Take a reading of the clocks, and return the latest time that is known to have come.

    A reading is trusted if the two clocks agree, or if it is close to the last trusted one.
    """
    reading = machine if platform is None else platform
    confirmed = platform is not None and abs(machine - platform) <= TOLERANCE
    readings = times.c.name.in_(["trusted", "doubted"])
    async with database.write("expiry") as connection:
        rows = await connection.execute(select(times).where(readings))
        stored: dict[str, float] = {row.name: row.at for row in rows}
        trusted = stored.get("trusted", reading)
        doubted = min(stored.get("doubted", reading), reading)
        if confirmed or reading <= trusted + TOLERANCE:
            new = {"trusted": reading}
        elif reading >= doubted + WAIT_FOR_CORRECTION:
            new = {"trusted": doubted, "doubted": reading}
        else:
            new = {"trusted": trusted, "doubted": doubted}
        await connection.execute(delete(times).where(readings))
        await connection.execute(times.insert(), [{"name": n, "at": at} for n, at in new.items()])
        if confirmed:
            # Rows that a wrong clock dated in the future would be kept for too long.
            ahead = actions.update().where(actions.c.created_at > reading + DAY)
            await connection.execute(ahead.values(created_at=reading))
    return new["trusted"]
