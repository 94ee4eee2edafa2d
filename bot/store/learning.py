"""What learning reads, which is votes and text, and what it writes, which is models."""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Integer, Row, cast, delete, exists, func, select, union
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.policy import DAY, ActionKind
from bot.settings.scopes import OPERATOR, SERVER_WIDE, ServerState
from bot.store.actions import MAX_TALLIED, to_action
from bot.store.database import Database
from bot.store.records import Action, ModelStatus, Status
from bot.store.schema import actions, contributors, models, settings, signals, texts, times, votes
from bot.store.servers import Servers
from bot.store.state import read_states
from classifiers.errors import UserError
from classifiers.verdict import Detector

HISTORY = 50
"""Of each owner, this many promoted models are kept, and as many refusals."""

_ROUND = "learning"
_LISTED = [column for column in models.c if column is not models.c.blob]


@dataclass(frozen=True, slots=True)
class MessageVotes:
    """The votes on whether one detector should fire on one message."""

    action: Action
    detector: Detector
    votes: Mapping[str, int]
    """By member: 1 or -1."""


@dataclass(frozen=True, slots=True)
class ModelRecord:
    """A learned model or a refused candidate, without its weights."""

    id: int
    server: str
    base_version: str
    status: ModelStatus
    figures: dict[str, Any]
    created_at: float


class DailyCount(NamedTuple):
    """How many actions of one sort a channel had in a day."""

    channel: str
    detector: Detector
    kind: ActionKind
    day: int
    """Since the epoch."""
    actions: int


class Learning:
    """Reads votes and text, and stores learned models."""

    def __init__(self, database: Database, server_store: Servers) -> None:
        self._database = database
        self._servers = server_store

    async def active_servers(self, only: str | None = None, *, voted: bool = False) -> list[str]:
        """List the servers with actions, or with `voted` ones, or with a model in use.

        Given `only`, list that one, which must be among them.
        """
        acted = select(actions.c.server)
        acted = acted.where(actions.c.id.in_(select(votes.c.action))) if voted else acted
        learned = select(models.c.server).filter_by(status=ModelStatus.ACTIVE)
        async with self._database.read() as connection:
            found = sorted(set(await connection.scalars(union(acted, learned))) - {OPERATOR})
        if only and only not in found:
            raise UserError(
                f"{only} has no {'votes' if voted else 'actions'}. "
                f"Servers that do: {', '.join(found[:9]) or 'none'}."
            )
        return [only] if only else found

    async def servers_with_setting(self, key: str) -> list[str]:
        """List the servers that have stored a server-wide value for a setting."""
        query = select(settings.c.server).filter_by(scope=SERVER_WIDE, key=key)
        async with self._database.read() as connection:
            return sorted(await connection.scalars(query))

    async def last_round(self) -> float | None:
        """Return when scheduled learning last finished."""
        async with self._database.read() as connection:
            at: float | None = await connection.scalar(select(times.c.at).filter_by(name=_ROUND))
        return at

    async def finish_round(self, at: float) -> None:
        """Record that scheduled learning has finished."""
        async with self._database.write(OPERATOR) as connection:
            await connection.execute(delete(times).filter_by(name=_ROUND))
            await connection.execute(times.insert().values(name=_ROUND, at=at))

    async def votes(self, server: str, latest: int | None = None) -> list[MessageVotes]:
        """Return the votes on a server's actions, or on the `latest` with votes, oldest first."""
        own = select(actions).filter_by(server=server).order_by(actions.c.created_at.desc())
        searched = own.limit(latest and MAX_TALLIED).subquery()
        voted = select(searched).where(exists().where(votes.c.action == searched.c.id))
        recent = voted.order_by(searched.c.created_at.desc()).limit(latest).subquery()
        cast_votes: dict[int, dict[str, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
        async with self._database.read() as connection:
            query = select(votes).join(recent, recent.c.id == votes.c.action)
            for action, member, detector, value, _ in await connection.execute(query):
                cast_votes[action][detector][member] = value
            rows = await connection.execute(select(recent).order_by(recent.c.id))
        return [
            MessageVotes(to_action(row), Detector(detector), by_member)
            for row in rows
            for detector, by_member in sorted(cast_votes.get(row.id, {}).items())
        ]

    async def texts(self, server: str, since: float = 0.0) -> dict[int, str]:
        """Return a server's stored text, by action, without what is older than `since`."""
        query = select(texts.c.action, texts.c.text).filter_by(server=server).join(actions)
        query = query.where(actions.c.created_at >= since)
        async with self._database.read() as connection:
            return {row.action: row.text for row in await connection.execute(query)}

    async def daily(self, server: str) -> list[DailyCount]:
        """Count a server's replies, reactions and previews."""
        seconds = cast(actions.c.created_at, actions.c.id.type)
        day = cast(seconds // int(DAY), Integer).label("day")
        rows = (
            select(actions.c.channel, actions.c.detector, actions.c.kind, day)
            .filter_by(server=server)
            .where(actions.c.kind != ActionKind.FLAGGED, actions.c.status != Status.FAILED)
            .subquery()
        )
        async with self._database.read() as connection:
            counts = await connection.execute(select(rows, func.count()).group_by(*rows.c))
            return [
                DailyCount(channel, Detector(detector), ActionKind(kind), *rest)
                for channel, detector, kind, *rest in counts
            ]

    async def history(
        self, server: str | None = None, status: ModelStatus | None = None
    ) -> list[ModelRecord]:
        """List one owner's models and refusals, or everyone's, newest first."""
        query = select(*_LISTED).order_by(models.c.id.desc())
        query = query.filter_by(status=status) if status else query
        async with self._database.read() as connection:
            rows = await connection.execute(query.filter_by(server=server) if server else query)
            return [_to_record(row) for row in rows]

    async def weights(self, model: int) -> tuple[str, bytes] | None:
        """Return the version that a model was made for, and its contents, unless it is erased."""
        query = select(models.c.base_version, models.c.blob).filter_by(id=model)
        async with self._database.read() as connection:
            row = (await connection.execute(query)).first()
        return (row.base_version, row.blob) if row and row.blob else None

    async def add_model(
        self,
        server: str,
        state: ServerState,
        version: str,
        figures: dict[str, Any],
        blob: bytes | None,
        used: Collection[MessageVotes] = (),
    ) -> int | None:
        """Promote a model that learned from `used`, or with no `blob` record a refusal.

        Returns its id, or None if the work is outdated: something in `used` has been erased or
        opted out, or the models in use are no longer those of `state`.
        """
        status = ModelStatus.ACTIVE if blob else ModelStatus.REFUSED
        row = {"server": server, "base_version": version, "figures": figures, "blob": blob}
        insert = models.insert().values(**row, status=status, created_at=time.time())
        is_refusal = models.c.status == ModelStatus.REFUSED
        alike = (
            select(models.c.id).filter_by(server=server).where(~is_refusal if blob else is_refusal)
        )
        oldest = alike.order_by(models.c.id.desc()).offset(HISTORY)
        members = {name for each in used for name in (each.action.author, *each.votes) if name}
        async with self._database.write(server) as connection:
            if await _is_outdated(connection, server, state, used):
                return None
            if blob:
                await self._step_down(connection, server, ModelStatus.RETIRED)
            if blob and members:
                await connection.execute(
                    self._database.insert(contributors).on_conflict_do_nothing(),
                    [{"server": server, "member": member} for member in members],
                )
            number: int = (await connection.execute(insert.returning(models.c.id))).scalar_one()
            await connection.execute(delete(models).where(models.c.id.in_(oldest)))
        return number

    async def roll_back(self, server: str) -> tuple[int | None, int | None]:
        """Undo an owner's last promotion; return the model that left and the one that returned."""
        earlier = select(func.max(models.c.id)).filter_by(server=server, status=ModelStatus.RETIRED)
        async with self._database.write(server) as connection:
            left = await self._step_down(connection, server, ModelStatus.ROLLED_BACK)
            if returned := left and await connection.scalar(earlier):
                update = models.update().filter_by(id=returned)
                await connection.execute(update.values(status=ModelStatus.ACTIVE))
        return left, returned

    async def _step_down(
        self, connection: AsyncConnection, server: str, status: ModelStatus
    ) -> int | None:
        update = models.update().filter_by(server=server, status=ModelStatus.ACTIVE)
        await self._servers.touch(connection, server)
        left: int | None = await connection.scalar(
            update.values(status=status).returning(models.c.id)
        )
        return left


async def _is_outdated(
    connection: AsyncConnection, server: str, state: ServerState, used: Collection[MessageVotes]
) -> bool:
    current = (await read_states(connection, [server]))[server]
    if (current.model, current.shared_model) != (state.model, state.shared_model):
        return True
    # A withdrawn vote keeps its signal; only an erased one loses it.
    kept = select(signals.c.action, signals.c.member).where(
        signals.c.action.in_(select(texts.c.action).filter_by(server=server))
    )
    voters = {(row.action, row.member) for row in await connection.execute(kept)}
    return any(
        current.consent.get(each.action.author or "") is False
        or any((each.action.id, member) not in voters for member in each.votes)
        for each in used
    )


def _to_record(row: Row[Any]) -> ModelRecord:
    return ModelRecord(**{**row._asdict(), "status": ModelStatus(row.status)})
