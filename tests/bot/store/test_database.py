import asyncio
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot.policy import DAY
from bot.store import StoreError, open_store
from bot.store.database import database_url
from bot.store.problems import Problem
from bot.store.schema import metadata
from classifiers.errors import UserError
from tests.bot.stand_ins import JOKE


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr("bot.store.database.LOCK_WAIT", 0.05)


async def test_the_migrations_build_exactly_the_schema(store):
    await store.check()
    async with store.database.read() as connection:
        differences = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), metadata)
        )
    assert differences == []


async def test_a_new_file_is_private_and_in_wal_mode(tmp_path):
    path = tmp_path / "new folder" / "100% bot?.db"
    async with open_store(str(path)) as store, store.database.read() as connection:
        assert (await connection.exec_driver_sql("PRAGMA journal_mode")).scalar() == "wal"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600 and path.stat().st_size


async def test_a_file_that_is_no_database_is_named_and_left_alone(sqlite):
    Path(sqlite).write_text("shopping list\n" * 20)  # noqa: ASYNC240
    with pytest.raises(StoreError, match=r"twss-bot\.db: file is not a database"):
        async with open_store(sqlite):
            pass


async def test_a_database_from_a_later_version_is_refused(sqlite):
    async with open_store(sqlite) as store, store.database.write("") as connection:
        await connection.exec_driver_sql("UPDATE alembic_version SET version_num = 'later'")
    with pytest.raises(UserError, match="Upgrade twss-bot"):
        async with open_store(sqlite):
            pass


def test_locations():
    assert database_url("sqlite:////var/bot.db").database == "/var/bot.db"
    for location in ("mysql://u:hunter2@h/db", "://", "sqlite://", ":memory:"):
        with pytest.raises(UserError, match="must be a file"):
            database_url(location)


async def test_a_locked_database_fails_commands_and_only_delays_votes(short_waits, chat, sqlite):
    reply = await chat.joke()
    with closing(sqlite3.connect(sqlite)) as other:
        other.execute("BEGIN IMMEDIATE")
        voting = asyncio.create_task(chat.react(reply, "👍"))
        for _ in range(3):
            assert "did not go through" in await chat.admin("disable")
        assert "Jokes: on" in await chat.admin("status")
        assert not voting.done()
    await voting
    assert await chat.votes() == [("bob", 1)]


async def test_a_full_database_brings_silence_and_then_recovers(chat, caplog):
    async def limit_pages(count):
        async with chat.store.database.write("") as connection:
            await connection.exec_driver_sql(f"PRAGMA max_page_count = {count}")

    await chat.admin("learning on")
    await limit_pages(1)
    assert not await chat.replies_to(age=59.8)
    [record] = [record for record in caplog.records if record.levelname == "ERROR"]
    assert "full" in record.cause and JOKE not in record.cause
    await chat.store.erasure.expire(0, 0)
    assert "full" in chat.store.database.write_failure
    await limit_pages(100_000)
    assert await chat.replies_to()
    assert chat.store.database.write_failure is None


async def test_a_problem_lasts_until_it_is_cleared_or_stops_recurring(store):
    for at, cause in ((100.0, "No access."), (200.0, "Still no access.")):
        await store.problems.report("slack:s1", "main", "history", cause, at)
    await store.problems.report("slack:s2", "", "clock", "Fast.", 150.0)
    first = Problem("slack:s1", "main", "history", "Still no access.", 100.0, 200.0, 2)
    assert await store.problems.lasting("slack:s1", 300.0) == [first]
    await store.problems.clear("slack:s2", "", "clock")
    assert await store.problems.lasting(None, 300.0) == [first]
    assert await store.problems.lasting(None, 8 * DAY) == []
    await store.problems.report("slack:s1", "main", "history", "Again.", 8 * DAY)
    [again] = await store.problems.lasting(None, 8 * DAY)
    assert (again.since, again.times) == (8 * DAY, 1)


async def test_repeating_a_choice_keeps_the_revision(store):
    revisions = []
    for opted_in in (True, True, False):
        await store.servers.set_consent("slack:s1", "ann", opted_in)
        revisions.append((await store.servers.load(["slack:s1"]))["slack:s1"].revision)
    assert revisions[0] == revisions[1] != revisions[2]
