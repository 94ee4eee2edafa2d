"""What members saw and were told, and an audit of the database against it."""

import time
from collections import Counter
from contextlib import asynccontextmanager

from bot.store import Store
from bot.store.database import Database
from tests.bot.votes import stored_rows


@asynccontextmanager
async def looking_into(location):
    """Open a database from outside the bot, without migrating it."""
    database = Database(location)
    try:
        yield Store(database)
    finally:
        await database.close()


async def rows_of(location, table):
    async with looking_into(location) as store:
        return await stored_rows(store, table)


def server_key(chat, channel):
    return f"{chat.name}:{channel.server.id}"


def message_key(chat, message):
    """Name a message as the store does."""
    prefix = f"{message.channel.id}:" if chat.name == "slack" else ""
    return server_key(chat, message.channel), prefix + message.id


class Ledger:
    """Kept on the platforms' side, so that it owes nothing to the bot's own records."""

    def __init__(self):
        self.actions = Counter()  # by message key
        self.opt_outs = {}  # (server, member): when it was confirmed
        self.off_limits = set()  # messages written after their author's opt-out was confirmed
        self.settings = {}  # (server, channel): the wording that was confirmed
        self.votes = set()  # (message key, member, value)

    def note_message(self, chat, message):
        if (server_key(chat, message.channel), message.author.id) in self.opt_outs:
            self.off_limits.add(message_key(chat, message))

    def note_opt_out(self, chat, channel, member):
        self.opt_outs[server_key(chat, channel), member.id] = time.time()

    async def note_stored_votes(self, location):
        """A reaction gets no answer; it is committed once another process can read it."""
        self.votes |= await _votes(location)

    async def audit(self, location):
        """Count the breaches of each promise."""
        actions = await rows_of(location, "actions")
        opted_out = {row[:2] for row in await rows_of(location, "consents") if not row.opted_in}
        wordings = {
            (row.server, row.scope): row.value[0]
            for row in await rows_of(location, "settings")
            if row.key == "reply"
        }
        recorded = {(row.server, row.message) for row in actions}
        claimed_too_late = {
            (row.server, row.message)
            for row in actions
            if row.created_at > self.opt_outs.get((row.server, row.author), row.created_at)
        }
        return {
            "Messages with two actions": sum(count > 1 for count in self.actions.values()),
            "Actions after an opt-out": len(self.off_limits & set(self.actions) | claimed_too_late),
            "Actions without a record": len(self.actions.keys() - recorded),
            "Opt-outs lost": len(self.opt_outs.keys() - opted_out),
            "Settings lost": len(self.settings.items() - wordings.items()),
            "Votes lost": len(self.votes - await _votes(location)),
            "Half-written changes": await _half_written(location),
            "Damaged pages, indexes and references": await _damage(location),
        }


async def _votes(location):
    votes = await rows_of(location, "votes")
    keys = {row.id: (row.server, row.message) for row in await rows_of(location, "actions")}
    return {(keys.get(row.action), row.member, row.value) for row in votes}


async def _half_written(location):
    """A signal is written with its vote, and a setting with its line in the admins' log."""
    names = ("signals", "votes", "settings", "changes")
    signals, votes, settings, changes = [await rows_of(location, name) for name in names]
    uneven_votes = {row[:2] for row in signals if row.active} ^ {row[:2] for row in votes}
    scopes = [{(row.server, row.scope) for row in rows} for rows in (settings, changes)]
    return len(uneven_votes) + len(scopes[0] ^ scopes[1])


async def _damage(location):
    async with looking_into(location) as store, store.database.read() as connection:
        if not store.database.path:
            return 0
        problems = list(await connection.exec_driver_sql("PRAGMA integrity_check"))
        problems += await connection.exec_driver_sql("PRAGMA foreign_key_check")
    return len([problem for problem in problems if problem != ("ok",)])
