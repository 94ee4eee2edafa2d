import asyncio
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot.store import StoreError, open_store
from bot.store.database import database_url
from bot.store.schema import metadata
from classifiers.errors import UserError
from tests.bot.community import Community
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


async def test_a_connection_error_does_not_show_the_password(postgres):
    url = postgres.replace("twss@/", "twss:hunter2@/missing_")
    with pytest.raises(StoreError, match="does not exist") as raised:
        async with open_store(url):
            pass
    assert "hunter2" not in str(raised.value)


def test_locations():
    assert database_url("sqlite:////var/bot.db").database == "/var/bot.db"
    assert database_url("postgres://u@h/db?sslmode=require").query == {"ssl": "require"}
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
    await limit_pages(100_000)
    assert await chat.replies_to()


async def test_lost_postgresql_connections_are_replaced(postgres):
    async with Community(postgres).enabled() as chat, open_store(postgres) as other:
        async with other.database.read() as connection:
            await connection.exec_driver_sql(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid()"
            )
        assert await chat.replies_to()
