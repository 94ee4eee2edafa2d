"""Settings, opt-outs and the admins' log."""

import secrets
import time
from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.settings.scopes import OPERATOR, ServerState
from bot.store.database import Database
from bot.store.erasure_log import Erased, log_erasure
from bot.store.records import Change, ModelStatus
from bot.store.schema import (
    accounts,
    changes,
    consents,
    contributors,
    greetings,
    models,
    servers,
    settings,
    texts,
)
from bot.store.state import read_states
from classifiers.verdict import Detector

SWITCHES = (*map(str, Detector), "learning")
"""The settings that turn something on."""


class Servers:
    """What admins and members have decided, server by server."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def load(self, names: Collection[str]) -> dict[str, ServerState]:
        """Read several servers' state at once."""
        async with self._database.read() as connection:
            return await read_states(connection, names)

    async def names(self) -> list[str]:
        """List the servers that have anything stored."""
        query = select(servers.c.server).where(servers.c.server != OPERATOR)
        async with self._database.read() as connection:
            return sorted(await connection.scalars(query))

    async def changed_since(self, moment: float) -> dict[str, str]:
        """Return the revision of every server that has changed since then."""
        query = select(servers.c.server, servers.c.revision).where(servers.c.changed_at > moment)
        async with self._database.read() as connection:
            return {row.server: row.revision for row in await connection.execute(query)}

    async def of_account(self, platform: str, account: str) -> list[str]:
        """List the platform's ids of stored servers, if this is the account that first asked."""
        first = self._database.insert(accounts).values(platform=platform, account=account)
        same = select(accounts).filter_by(platform=platform, account=account).exists()
        query = select(servers.c.server).where(servers.c.server.startswith(f"{platform}:"), same)
        async with self._database.write(OPERATOR) as connection:
            await connection.execute(first.on_conflict_do_nothing())
            return [name.partition(":")[2] for name in await connection.scalars(query)]

    async def change(
        self,
        server: str,
        change: Change,
        values: Mapping[str, Any],
        *,
        clear: Collection[str] = (),
        in_every_scope: bool = False,
    ) -> None:
        """Drop the `clear` keys, set `values` in the change's scope, and log it, all or nothing.

        Text that was kept for learning does not outlive the setting that allowed it.
        """
        here = settings.c.scope == change.scope
        cleared = settings.c.key.in_(clear) if in_every_scope else settings.c.key.in_(clear) & here
        replaced = settings.c.key.in_(values) & here
        stops_learning = "learning" in clear or values.get("learning") is False
        async with self._database.write(server) as connection:
            drop = delete(settings).where(settings.c.server == server, cleared | replaced)
            for scope, key in await connection.execute(
                drop.returning(settings.c.scope, settings.c.key)
            ):
                if key in SWITCHES:
                    await log_erasure(connection, server, Erased.SWITCH, scope, key)
            for key, value in values.items():
                # In a list, because SQLite would store a bare JSON number as a number and round it.
                row = {"server": server, "scope": change.scope, "key": key, "value": [value]}
                await connection.execute(settings.insert(), row)
            await connection.execute(changes.insert(), {"server": server, **asdict(change)})
            if stops_learning:
                await self.erase_learning(connection, server)
            await self.touch(connection, server)
        if stops_learning:
            await self._database.scrub()

    async def set_consent(self, server: str, member: str, opted_in: bool) -> None:
        """Opt a member in or out. Repeating a choice writes nothing."""
        stored = select(consents.c.opted_in).filter_by(server=server, member=member)
        async with self._database.read() as connection:
            if await connection.scalar(stored) == opted_in:
                return
        insert = self._database.insert(consents).on_conflict_do_update(
            index_elements=list(consents.primary_key), set_={"opted_in": opted_in}
        )
        async with self._database.write(server) as connection:
            await connection.execute(insert.values(server=server, member=member, opted_in=opted_in))
            await self.touch(connection, server)

    async def claim_greeting(self, server: str, channel: str) -> bool:
        """Say whether the bot has yet to introduce itself there, and note that it now has."""
        insert = self._database.insert(greetings).values(server=server, channel=channel)
        async with self._database.write(server) as connection:
            await self.touch(connection, server)
            return bool((await connection.execute(insert.on_conflict_do_nothing())).rowcount)

    async def touch(self, connection: AsyncConnection, server: str) -> None:
        """Give a server a new revision, so that every running bot reloads its state."""
        fresh = {"revision": secrets.token_hex(8), "changed_at": time.time()}
        insert = self._database.insert(servers).values(server=server, **fresh)
        await connection.execute(
            insert.on_conflict_do_update(index_elements=[servers.c.server], set_=fresh)
        )

    async def withdraw_models(self, connection: AsyncConnection, server: str) -> None:
        """Erase what was learned from a server's text, keeping only the models' figures."""
        learned = models.update().where(models.c.server == server, models.c.blob.is_not(None))
        await connection.execute(learned.values(blob=None, status=ModelStatus.WITHDRAWN))
        await connection.execute(delete(contributors).filter_by(server=server))
        await self.touch(connection, server)

    async def erase_learning(self, connection: AsyncConnection, server: str) -> None:
        """Erase all of a server's text, and the models learned from it."""
        await connection.execute(delete(texts).filter_by(server=server))
        await self.withdraw_models(connection, server)
        await log_erasure(connection, server, Erased.LEARNING)
