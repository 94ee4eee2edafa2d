"""The claim that precedes every action, and the record that it leaves."""

from collections.abc import Collection
from dataclasses import asdict, replace
from enum import Enum, auto
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Row,
    ScalarSelect,
    case,
    func,
    null,
    select,
    union_all,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from bot import policy
from bot.policy import ActionKind, Pace
from bot.settings.scopes import Settings
from bot.store.database import Database
from bot.store.records import Action, Status
from bot.store.schema import actions, consents, servers, texts
from classifiers.verdict import Detector

MAX_TALLIED = 5_000
"""Summaries read no more than this many of a server's latest actions, so they stay fast."""

_CLOCK_SKEW = 3600.0
"""An action dated further ahead than this came from a wrong clock, and holds nothing back."""


class Refusal(Enum):
    """Why a claim failed, other than the pace."""

    TAKEN = auto()
    OUTDATED = auto()
    """A setting or an opt-out has changed since the decision was made."""


class Actions:
    """Messages that were acted on, previewed or flagged."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def claim(
        self, action: Action, text: str | None, settings: Settings, revision: str
    ) -> Action | Pace | Refusal:
        """Win the sole right to act on a message; return its record, or what stands in the way.

        One transaction checks everything, so it holds for any number of tasks and processes.
        """
        server = action.server
        async with self._database.write(server) as connection:
            if refusal := await _refusal(connection, action, settings, revision):
                return refusal
            if not revision:
                first = self._database.insert(servers).values(
                    server=server, revision="", changed_at=0.0
                )
                await connection.execute(first.on_conflict_do_nothing())
            row = {name: value for name, value in asdict(action).items() if name != "id"}
            result = await connection.execute(actions.insert().returning(actions.c.id), row)
            claimed: int = result.scalar_one()
            if text:
                # PostgreSQL refuses NUL, and both databases refuse half a surrogate pair.
                text = text.replace("\0", "").encode(errors="replace").decode()
                await connection.execute(
                    texts.insert(), {"action": claimed, "server": server, "text": text}
                )
            return replace(action, id=claimed)

    async def check(
        self, action: Action, settings: Settings, revision: str
    ) -> Pace | Refusal | None:
        """Say what would stop a claim right now, without taking the write lock."""
        async with self._database.read() as connection:
            return await _refusal(connection, action, settings, revision)

    async def count_replies_before(self, action: Action) -> int:
        """Count the server's earlier replies, to pick the next wording."""
        replies = select(func.count()).where(
            actions.c.server == action.server,
            actions.c.kind == ActionKind.REPLY,
            actions.c.status != Status.FAILED,
            actions.c.id < action.id,
        )
        async with self._database.read() as connection:
            return await connection.scalar(replies) or 0

    async def on_member(self, server: str, member: str, since: float) -> list[Action]:
        """Return the recent actions on a member's messages."""
        query = select(actions).filter_by(server=server, author=member)
        async with self._database.read() as connection:
            rows = await connection.execute(query.where(actions.c.created_at > since))
            return [to_action(row) for row in rows]

    async def confirm(self, action: Action) -> bool:
        """Record that an action was sent; False if a deletion or an opt-out overtook it."""
        opted_out = select(consents).filter_by(
            server=action.server, member=action.author, opted_in=False
        )
        overtaken = (actions.c.status == Status.REMOVED) | opted_out.exists()
        status = case((overtaken, Status.REMOVED.value), else_=Status.DONE.value)
        update = actions.update().filter_by(id=action.id).values(reply=action.reply, status=status)
        async with self._database.write(action.server) as connection:
            stored: str | None = await connection.scalar(update.returning(actions.c.status))
        return stored == Status.DONE

    async def mark(self, action: Action, status: Status) -> None:
        """Record that an action failed or was taken back."""
        async with self._database.write(action.server) as connection:
            await connection.execute(actions.update().filter_by(id=action.id).values(status=status))

    async def find(self, server: str, messages: Collection[str]) -> list[Action]:
        """Return the actions on these messages, and those that these messages are replies of."""
        own = select(actions).filter_by(server=server)
        query = union_all(
            own.where(actions.c.message.in_(messages)), own.where(actions.c.reply.in_(messages))
        )
        async with self._database.read() as connection:
            return [to_action(row) for row in await connection.execute(query)]

    async def latest(
        self, server: str, channel: str | None, kinds: Collection[ActionKind], limit: int = 1
    ) -> list[Action]:
        """Return the last actions of some kinds in a channel, or on the server, newest first."""
        recent = select(actions).filter_by(server=server)
        if channel:
            recent = recent.filter_by(channel=channel)
        window = recent.order_by(actions.c.created_at.desc()).limit(MAX_TALLIED).subquery()
        query = select(window).where(window.c.kind.in_(kinds), window.c.status != Status.FAILED)
        async with self._database.read() as connection:
            rows = await connection.execute(query.order_by(window.c.created_at.desc()).limit(limit))
            return [to_action(row) for row in rows]


def to_action(row: Row[Any]) -> Action:
    """Build an `Action` from a row of its table."""
    values = row._asdict()
    values.update(
        detector=Detector(row.detector), kind=ActionKind(row.kind), status=Status(row.status)
    )
    return Action(**values)


async def _refusal(
    connection: AsyncConnection, action: Action, settings: Settings, revision: str
) -> Pace | Refusal | None:
    current = select(servers.c.revision).where(servers.c.server == action.server)
    taken = select(actions.c.id).filter_by(server=action.server, message=action.message)
    facts = select(
        current.scalar_subquery(), taken.scalar_subquery(), *_pace_queries(action, settings)
    )
    stored_revision, existing, *times = (await connection.execute(facts)).one()
    if existing is not None:
        return Refusal.TAKEN
    if (stored_revision or "") != revision:
        return Refusal.OUTDATED
    pace = Pace(*times)
    return pace if policy.why_waiting(settings, pace, action.created_at) else None


def _pace_queries(action: Action, settings: Settings) -> list[ColumnElement[Any]]:
    """Ask for the fields of `Pace`, leaving out limits that are off."""
    # A preview keeps the pace that the real thing would, but never holds the real thing back.
    kinds = {*policy.SHOWN, action.kind}

    def nth_latest(n: int, window: float, **where: object) -> ScalarSelect[Any]:
        return (
            select(actions.c.created_at)
            .filter_by(server=action.server, detector=action.detector, **where)
            .where(actions.c.kind.in_(kinds), actions.c.status != Status.FAILED)
            .where(actions.c.created_at > action.created_at - window)
            .where(actions.c.created_at < action.created_at + _CLOCK_SKEW)
            .order_by(actions.c.created_at.desc())
            .offset(n - 1)
            .limit(1)
            .scalar_subquery()
        )

    paced = action.kind is not ActionKind.FLAGGED
    cooldown, cap = paced and settings.cooldown, paced and settings.cap
    return [
        nth_latest(1, cooldown, channel=action.channel) if cooldown else null(),
        nth_latest(1, cooldown, author=action.author) if cooldown else null(),
        nth_latest(cap, policy.DAY) if cap else null(),
    ]
