"""Slash commands and votes through the adapters, on a large SQLite database."""

import asyncio
import sqlite3
import time
from contextlib import closing

from benchmarks.traffic import ADAPTERS, main, milliseconds, timed
from bot.config import load_classifier
from bot.store import open_store
from tests.bot.processes.ledger import server_key
from tests.bot.processes.process import BotProcess, eventually
from tests.bot.stand_ins import JOKE
from tests.loopback import config_for, fake
from training.tables import Table

KINDS = ("discord", "slack-socket")
MEMBERS = 5000
LINES = (
    *(f"/twss {name}" for name in (f"test {JOKE}", "why", "stats", "optout", "forget")),
    *(f"/twss-admin {name}" for name in ("enable", "threshold normal", "status", "log", "tune")),
)
_ACTIONS = """
    WITH RECURSIVE counted(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < :count)
    INSERT INTO actions (server, channel, message, author, detector, kind, status, reply,
                         twss, sarcasm, threshold, model_version, created_at)
    SELECT :server, iif(n % 3, :channel, 'c' || n % 50), :channel || ':' || n,
           (SELECT id FROM members WHERE rowid = n % :members + 1), 'twss', 'reply', 'done',
           'r' || n, 0.991 + n % 89 / 10000.0, 0.1, 0.99, :version, :now - 2 * (:count - n)
    FROM counted
"""
_VOTES = """
    INSERT INTO votes (action, member, detector, value, at)
    SELECT actions.id, members.id, 'twss', iif(twss > 0.994, 1, -1), created_at
    FROM actions JOIN members ON members.rowid = (actions.id * 7 + :voter) % :members + 1
    WHERE server = :server
"""
_SIGNALS = """
    INSERT INTO signals (action, member, detector, source, emoji, value, active, at)
    SELECT action, member, detector, 'flag', '', value, 1, at FROM votes
"""


def fill(location, crowds, rows, version):
    """Put every row on the two servers that are asked, which is the worst case."""
    with closing(sqlite3.connect(location)) as database, database:
        database.executescript("PRAGMA cache_size = -500000; CREATE TEMP TABLE members (id TEXT)")
        for chat, members in crowds.items():
            database.execute("DELETE FROM members")
            database.executemany("INSERT INTO members VALUES (?)", [[each.id] for each in members])
            values = {"server": server_key(chat, chat.channel), "channel": chat.channel.id}
            values |= {"count": rows // len(crowds), "members": len(members), "now": time.time()}
            database.execute(_ACTIONS, values | {"version": version})
            for voter in range(2):
                database.execute(_VOTES, values | {"voter": voter})
        database.execute(_SIGNALS)


async def run_command(chat, line, member):
    # A new admin each time, as one alone would meet the rate limit.
    answer = await chat.command(line, chat.add_member(admin=True) if "admin" in line else member)
    assert not any(words in answer.text for words in ("Try again", "try again", "Usage")), answer


async def vote(chat, reply, database):
    """React, and wait until another process can read the vote."""
    member = chat.add_member()

    async def stored():
        return database.execute("SELECT 1 FROM signals WHERE member = ?", [member.id]).fetchone()

    await chat.react(reply, "👍", member)
    await eventually(stored, pause=0.001)


async def time_all(chat, members, location, samples):
    waits = {}
    for line in LINES:
        name = f"`{line.removesuffix(JOKE).strip()}`"
        waits[name] = [await timed(run_command(chat, line, each)) for each in members[:samples]]
    joke = await chat.say(JOKE)
    reply = await chat.reply_to(joke)
    with closing(sqlite3.connect(location)) as database:
        waits["A reaction"] = [await timed(vote(chat, reply, database)) for _ in range(samples)]
    waits["A flag"] = [await timed(chat.flag(joke, each)) for each in members[:samples]]
    return waits


async def measure(folder, options):
    async with fake(KINDS[0]) as discord, fake(KINDS[1]) as slack:
        crowds = {chat: [chat.add_member() for _ in range(MEMBERS)] for chat in (discord, slack)}
        bot = BotProcess(folder, *crowds)
        async with open_store(bot.database):
            version = load_classifier(config_for(device="cpu")).version
        await asyncio.to_thread(fill, bot.database, crowds, options.rows, version)
        async with bot:
            waits = [
                await time_all(chat, members, bot.database, options.samples)
                for chat, members in crowds.items()
            ]
    columns = ["", *(f"{ADAPTERS[kind]} p{p}" for kind in KINDS for p in (50, 99))]
    rows = [
        [name, *(milliseconds(each[name], p) for each in waits for p in (50, 99))]
        for name in waits[0]
    ]
    return [Table("commands", f"With {options.rows:,} stored actions", columns, rows)]


if __name__ == "__main__":
    main(measure, __doc__, rows=1_000_000, samples=100)
