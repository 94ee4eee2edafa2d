"""Every way that data leaves the database."""

from sqlalchemy import ColumnElement, delete, exists, select

from bot.store.actions import to_action
from bot.store.database import Database
from bot.store.records import Action, Status
from bot.store.schema import (
    actions,
    changes,
    consents,
    greetings,
    models,
    servers,
    settings,
    signals,
    texts,
    votes,
)
from bot.store.servers import Servers

_BATCH = 200
"""Actions erased per transaction, so that commands and votes get their turn in between."""


class Erasure:
    """Erases rows, then the traces that they leave in SQLite's write-ahead log."""

    def __init__(self, database: Database, server_store: Servers) -> None:
        self._database = database
        self._servers = server_store

    async def deleted(self, action: Action) -> Action | None:
        """Erase a deleted message's text, and return its action as it stood just before."""
        async with self._database.write(action.server) as connection:
            row = (await connection.execute(select(actions).filter_by(id=action.id))).first()
            standing = actions.update().filter_by(id=action.id)
            standing = standing.where(actions.c.status != Status.FAILED)
            await connection.execute(standing.values(status=Status.REMOVED))
            erased = await connection.execute(delete(texts).filter_by(action=action.id))
        if erased.rowcount:
            await self._database.scrub()
        return to_action(row) if row else None

    async def member(self, server: str, member: str) -> tuple[int, int]:
        """Erase a member's text, votes and authorship; return how many texts and votes went."""
        wrote = select(actions.c.id).filter_by(server=server, author=member)
        on_this_server = exists().where(
            actions.c.id == signals.c.action, actions.c.server == server
        )
        judged = select(signals.c.action).where(signals.c.member == member, on_this_server)
        async with self._database.write(server) as connection:
            taught = await connection.scalar(select(exists().where(texts.c.action.in_(judged))))
            their_texts = await connection.execute(delete(texts).where(texts.c.action.in_(wrote)))
            their_votes = await connection.execute(
                delete(votes).where(votes.c.member == member, votes.c.action.in_(judged))
            )
            await connection.execute(delete(signals).filter_by(member=member).where(on_this_server))
            await connection.execute(
                actions.update().filter_by(server=server, author=member).values(author=None)
            )
            if taught or their_texts.rowcount:
                await self._servers.withdraw_models(connection, server)
            await self._servers.touch(connection, server)
        await self._database.scrub()
        return their_texts.rowcount, their_votes.rowcount

    async def server(self, server: str) -> None:
        """Erase everything about a server. If interrupted, it stays listed for another try."""
        async with self._database.write(server) as connection:
            for table in (settings, texts, models, changes, consents, greetings):
                await connection.execute(delete(table).filter_by(server=server))
            await self._servers.touch(connection, server)
        await self._erase_actions(server, actions.c.server == server)
        async with self._database.write(server) as connection:
            await connection.execute(delete(servers).filter_by(server=server))
        await self._database.scrub()

    async def expire(self, before: float) -> int:
        """Erase old actions, with their text and votes, and old log lines; count the actions."""
        count = await self._erase_actions("expiry", actions.c.created_at < before)
        async with self._database.write("expiry") as connection:
            await connection.execute(delete(changes).where(changes.c.created_at < before))
        await self._database.scrub()
        return count

    async def _erase_actions(self, lock: str, which: ColumnElement[bool]) -> int:
        batch = select(actions.c.id).where(which).limit(_BATCH)
        total = 0
        while True:
            async with self._database.write(lock) as connection:
                result = await connection.execute(delete(actions).where(actions.c.id.in_(batch)))
            total += result.rowcount
            if result.rowcount < _BATCH:
                return total
