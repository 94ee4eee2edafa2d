"""Every way that data leaves the database, but for `learning off`, which is a setting."""

from sqlalchemy import ColumnElement, delete, exists, select, union
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.events import Place
from bot.store.actions import to_action
from bot.store.database import Database
from bot.store.erasure_log import Erased, hash_ids, log_erasure
from bot.store.problems import SHOWN_FOR
from bot.store.records import Action, Status
from bot.store.schema import (
    ANY_MEMBER,
    actions,
    changes,
    consents,
    contributors,
    erasures,
    greetings,
    models,
    problems,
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
            await _mark_removed(connection, actions.c.id == action.id)
            erased = await _erase_text(connection, action)
        if erased:
            await self._database.scrub()
        return to_action(row) if row else None

    async def edited(self, action: Action) -> None:
        """Erase an edited message's text. Its status and its votes stay."""
        async with self._database.write(action.server) as connection:
            erased = await _erase_text(connection, action)
        if erased:
            await self._database.scrub()

    async def channel(self, server: str, channel: str, keep_settings: bool = False) -> None:
        """Erase the text and the settings of a deleted thread, or of a channel and its threads.

        `keep_settings` is for a channel that may only be out of sight: just its text goes.
        """
        inside = (actions.c.server == server) & (
            (actions.c.channel == channel) | (actions.c.thread == channel)
        )
        threads = select(actions.c.thread).where(inside)
        its_scopes = (settings.c.scope == channel) | settings.c.scope.in_(threads)
        async with self._database.write(server) as connection:
            erased = await connection.execute(
                delete(texts).where(texts.c.action.in_(select(actions.c.id).where(inside)))
            )
            await log_erasure(connection, server, Erased.CHANNEL, channel)
            if not keep_settings:
                await _mark_removed(connection, inside)
                for table in (problems, greetings):
                    await connection.execute(
                        delete(table).filter_by(server=server, channel=channel)
                    )
                its_settings = delete(settings).filter_by(server=server).where(its_scopes)
                if (await connection.execute(its_settings)).rowcount:
                    await self._servers.touch(connection, server)
        if erased.rowcount:
            await self._database.scrub()

    async def places_with_text(self, platform: str) -> list[Place]:
        """List a platform's channels and threads that have stored text."""
        query = select(actions.c.server, actions.c.channel, actions.c.thread).join(texts).distinct()
        query = query.where(actions.c.server.startswith(f"{platform}:"))
        async with self._database.read() as connection:
            rows = await connection.execute(query)
            return [Place(server.partition(":")[2], *inside) for server, *inside in rows]

    async def member(self, server: str, member: str) -> tuple[int, int]:
        """Erase a member's text, votes and authorship, and the models that learned from them.

        Returns how many texts and votes were erased.
        """
        wrote = select(actions.c.id).filter_by(server=server, author=member)
        on_this_server = exists().where(
            actions.c.id == signals.c.action, actions.c.server == server
        )
        voted_on = select(signals.c.action).where(signals.c.member == member, on_this_server)
        contributed = exists().where(
            contributors.c.server == server, contributors.c.member.in_([member, ANY_MEMBER])
        )
        async with self._database.write(server) as connection:
            if await connection.scalar(select(contributed)):
                await self._servers.withdraw_models(connection, server)
                await log_erasure(connection, server, Erased.MEMBER, ANY_MEMBER)
            their_texts = await connection.execute(delete(texts).where(texts.c.action.in_(wrote)))
            their_votes = await connection.execute(
                delete(votes).where(votes.c.member == member, votes.c.action.in_(voted_on))
            )
            await connection.execute(delete(signals).filter_by(member=member).where(on_this_server))
            await connection.execute(
                actions.update().filter_by(server=server, author=member).values(author=None)
            )
            await log_erasure(connection, server, Erased.MEMBER, member)
        await self._database.scrub()
        return their_texts.rowcount, their_votes.rowcount

    async def learning(self, server: str) -> None:
        """Erase all of a server's text, and the models learned from it."""
        async with self._database.write(server) as connection:
            await self._servers.erase_learning(connection, server)
        await self._database.scrub()

    async def servers_with_text(self) -> list[str]:
        """List the servers that have stored text, or a model learned from text."""
        learned = select(models.c.server).where(models.c.blob.is_not(None))
        async with self._database.read() as connection:
            return sorted(await connection.scalars(union(select(texts.c.server), learned)))

    async def server(self, server: str) -> None:
        """Erase everything about a server. If interrupted, it stays listed for another try."""
        tables = (settings, texts, models, contributors, changes, consents, greetings, problems)
        async with self._database.write(server) as connection:
            for table in tables:
                await connection.execute(delete(table).filter_by(server=server))
            await connection.execute(delete(erasures).filter_by(server_hash=hash_ids(server)))
            await log_erasure(connection, server, Erased.SERVER)
            await self._servers.touch(connection, server)
        await self._erase_actions(server, actions.c.server == server)
        async with self._database.write(server) as connection:
            await connection.execute(delete(servers).filter_by(server=server))
        await self._database.scrub()

    async def expire(self, now: float, retention: float) -> int:
        """Erase old actions, with their text and votes, and old log lines; count the actions."""
        before = now - retention
        count = await self._erase_actions("expiry", actions.c.created_at < before)
        async with self._database.write("expiry") as connection:
            lines = await connection.execute(delete(changes).where(changes.c.created_at < before))
            await connection.execute(delete(problems).where(problems.c.at < now - SHOWN_FOR))
            # A backup's copy of that text has expired by now.
            of_text = erasures.c.kind.in_([Erased.TEXT, Erased.CHANNEL])
            await connection.execute(delete(erasures).where(of_text, erasures.c.at < before))
        if count or lines.rowcount:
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


async def _mark_removed(connection: AsyncConnection, which: ColumnElement[bool]) -> None:
    sent = actions.update().where(which, actions.c.status != Status.FAILED)
    await connection.execute(sent.values(status=Status.REMOVED))


async def _erase_text(connection: AsyncConnection, action: Action) -> bool:
    """Erase one message's text, and say whether there was any."""
    if erased := (await connection.execute(delete(texts).filter_by(action=action.id))).rowcount:
        await log_erasure(connection, action.server, Erased.TEXT, action.message)
    return bool(erased)
