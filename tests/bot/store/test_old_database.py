"""A database that the first schema wrote. Later migrations must carry all of it along."""

import shutil
from pathlib import Path

import pytest
from alembic import command

from bot.policy import DAY
from bot.store import open_store, transfer
from bot.store.clock import trusted_time
from bot.store.schema import models
from tests.bot.community import MAIN, Community
from tests.bot.stand_ins import JOKE, SARCASM, WEAK_JOKE
from tests.bot.votes import stored_rows

RELEASED = Path(__file__).with_name("schema-0001.db")
WRITTEN_AT = 1_800_000_000


async def test_it_opens_whole(sqlite):
    shutil.copyfile(RELEASED, sqlite)
    chat = Community(sqlite)
    chat.now = WRITTEN_AT + 30
    async with chat:
        await chat.store.check()
        assert [row.text for row in await chat.rows("texts")] == [JOKE, SARCASM, WEAK_JOKE]
        assert await chat.votes() == [("bob", -1), ("bob", 1), ("bob", 1), ("dee", -1)]
        assert [row.status for row in await chat.rows("models")] == ["withdrawn"]
        assert len((await chat.admin("log")).splitlines()) == 6
        state = (await chat.store.servers.load(["slack:s1"]))["slack:s1"]
        settings = state.settings(chat.config.default_settings(), MAIN)
        assert (settings.twss_threshold, settings.cap, settings.learning) == (0.95, None, True)
        assert await chat.inbox.known_servers("another bot") == []

        [reply] = [row.reply for row in await chat.rows("actions") if row.reply]
        await chat.react(reply, "👎", "dee", added=False)
        assert "1 joke, 100% approval" in await chat.member("stats")
        assert not await chat.replies_to(author="new")
        chat.now += 60
        assert not await chat.replies_to(author="cy")
        await chat.joke(author="new")
        assert list(chat.platform.replies.values()) == ["Heh."]


async def test_it_moves_to_postgresql(sqlite, postgres):
    shutil.copyfile(RELEASED, sqlite)
    await transfer.move(sqlite, postgres)
    async with open_store(postgres) as store:
        assert len(await stored_rows(store, "texts")) == 3
        assert len(await stored_rows(store, "votes")) == 4


async def test_its_first_start_with_a_wrong_clock_trusts_its_latest_row(sqlite):
    shutil.copyfile(RELEASED, sqlite)
    async with open_store(sqlite) as store:
        trusted = await trusted_time(store.database, WRITTEN_AT + 365 * DAY, None)
        assert trusted == pytest.approx(WRITTEN_AT, abs=60)


async def test_any_members_forget_erases_a_model_of_unknown_origin(database, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(command, "upgrade", lambda config, _, up=command.upgrade: up(config, "0001"))
        async with open_store(database) as store, store.database.write("") as connection:
            model = {"status": "active", "blob": b"x", "base_version": "1", "figures": {}}
            rows = [model | {"server": name, "created_at": 1} for name in ("slack:s1", "*")]
            await connection.execute(models.insert(), rows)
    async with open_store(database) as store:
        assert all(row.blob for row in await stored_rows(store, "models"))
        await store.erasure.member("slack:s1", "ann")
        assert [row.server for row in await stored_rows(store, "models") if row.blob] == ["*"]
