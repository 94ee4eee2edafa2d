"""Read-only summaries of one server, for `stats`, `best`, `status`, `why` and `log`."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, FromClause, Subquery, case, exists, func, select, true

from bot.policy import DAY, SHOWN, ActionKind, has_one_member
from bot.store.actions import MAX_TALLIED, to_action
from bot.store.database import Database
from bot.store.records import Action, Change, Status
from bot.store.schema import actions, changes, votes
from classifiers.verdict import Detector

WEEKS = 4
HUSH = "hush for "
"""How the log's description of a member's hush begins."""

_UP = func.count().filter(votes.c.value > 0)
_DOWN = func.count().filter(votes.c.value < 0)


@dataclass(frozen=True, slots=True)
class Activity:
    """One detector's actions of one kind, in one channel and week, and the votes on them."""

    detector: Detector
    kind: ActionKind
    channel: str
    weeks_ago: int
    """0 for the last seven days, and `WEEKS` for anything older than that many weeks."""
    count: int
    up: int
    down: int


class VotedAction(NamedTuple):
    """An action, and the votes for and against it."""

    action: Action
    up: int
    down: int


class Summaries:
    """Votes are counted only on actions that someone other than the author has voted on."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def activity(self, server: str, since: float, now: float) -> list[Activity]:
        """Count a server's recent actions and their votes."""
        recent = _recent(server, since)
        weeks = [(recent.c.created_at > now - 7 * DAY * (n + 1), n) for n in range(WEEKS)]
        dated = select(recent, case(*weeks, else_=WEEKS).label("weeks_ago")).subquery()
        groups = (dated.c.detector, dated.c.kind, dated.c.channel, dated.c.weeks_ago)
        query = (
            select(*groups, func.count(dated.c.id.distinct()), _UP, _DOWN)
            .select_from(dated.outerjoin(votes, _counted_votes(server, dated)))
            .group_by(*groups)
        )
        async with self._database.read() as connection:
            rows = await connection.execute(query)
            return [Activity(Detector(row[0]), ActionKind(row[1]), *row[2:]) for row in rows]

    async def best_jokes(self, server: str, since: float, limit: int) -> list[VotedAction]:
        """List the jokes that are still shown and have more votes for than against, best first."""
        recent = _recent(server, since)
        ranked = (
            select(recent.c.id, _UP.label("up"), _DOWN.label("down"))
            .select_from(recent.join(votes, _counted_votes(server, recent)))
            .where(recent.c.detector == Detector.TWSS, recent.c.kind.in_(SHOWN))
            .where(recent.c.status == Status.DONE, recent.c.author.is_not(None))
            .group_by(recent.c.id)
            .having(_UP > _DOWN)
            .order_by((_UP - _DOWN).desc(), _DOWN, recent.c.id.desc())
            .limit(limit)
        )
        async with self._database.read() as connection:
            counts = (await connection.execute(ranked)).all()
            chosen = select(actions).where(actions.c.id.in_([row.id for row in counts]))
            found = {row.id: to_action(row) for row in await connection.execute(chosen)}
        return [VotedAction(found[row.id], row.up, row.down) for row in counts if row.id in found]

    async def votes_on(self, action: Action) -> tuple[int, int]:
        """Return the votes for and against one action."""
        joined = actions.join(votes, _counted_votes(action.server, actions))
        query = select(_UP, _DOWN).select_from(joined).where(actions.c.id == action.id)
        async with self._database.read() as connection:
            up, down = (await connection.execute(query)).one()
        return up, down

    async def log(self, server: str, settings: int, hushes: int) -> list[Change]:
        """Return the latest changes and hushes, each to its own limit, newest first."""
        latest = select(changes).filter_by(server=server).order_by(changes.c.id.desc())
        is_hush = changes.c.description.startswith(HUSH)
        async with self._database.read() as connection:
            rows = [
                *await connection.execute(latest.where(~is_hush).limit(settings)),
                *await connection.execute(latest.where(is_hush).limit(hushes)),
            ]
        rows.sort(key=lambda row: -row.id)
        return [Change(row.member, row.scope, row.description, row.created_at) for row in rows]


def _counted_votes(server: str, acted: FromClause) -> ColumnElement[bool]:
    """Join actions to their votes, leaving out those on which only the author has voted."""
    other = votes.alias()
    someone_else = exists().where(
        other.c.action == acted.c.id,
        other.c.detector == acted.c.detector,
        other.c.member.is_distinct_from(acted.c.author),
    )
    has_verdict = true() if has_one_member(server) else someone_else
    return (votes.c.action == acted.c.id) & (votes.c.detector == acted.c.detector) & has_verdict


def _recent(server: str, since: float) -> Subquery:
    return (
        select(actions)
        .where(actions.c.server == server, actions.c.created_at > since)
        .where(actions.c.status != Status.FAILED)
        .order_by(actions.c.created_at.desc())
        .limit(MAX_TALLIED)
        .subquery()
    )
