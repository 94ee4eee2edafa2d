import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.store import open_store, transfer
from bot.store.schema import metadata
from classifiers.errors import UserError
from tests.bot.community import Community
from tests.bot.store.test_erasure import populate
from tests.bot.votes import stored_rows


async def contents(location):
    async with open_store(location) as store:
        return {name: set(map(repr, await stored_rows(store, name))) for name in metadata.tables}


@pytest.fixture
async def filled(sqlite):
    async with Community(sqlite) as chat:
        await populate(chat)
    return sqlite


async def test_a_live_backup_restores_over_a_ruined_database(filled, tmp_path, monkeypatch):
    monkeypatch.setenv("TWSS_BOT_DATABASE", filled)
    backup = str(tmp_path / "backup.db")
    async with Community(filled) as chat:
        await chat.joke()
        before = await contents(filled)
        assert CliRunner().invoke(app, ["backup", backup]).exit_code == 0
    (tmp_path / "twss-bot.db").write_bytes(b"ruined" * 1000)
    assert "Restored" in CliRunner().invoke(app, ["restore", backup]).output
    assert await contents(filled) == before
    assert [file.read_bytes()[:6] for file in tmp_path.glob("*.replaced-*")] == [b"ruined"]


async def test_a_restore_keeps_later_opt_outs_and_waits_for_the_bot_to_stop(filled, tmp_path):
    transfer.back_up(filled, backup := tmp_path / "backup.db")
    async with Community(filled) as chat:
        await chat.member("optout", "ann")
        with pytest.raises(UserError, match="Stop the bot first"):
            transfer.restore(filled, backup)
    transfer.restore(filled, backup)
    async with Community(filled) as chat:
        assert not await chat.replies_to(author="ann")
        assert await chat.replies_to(author="bob")


async def test_bad_files_are_refused_and_nothing_is_lost(filled, tmp_path):
    before = await contents(filled)
    transfer.back_up(filled, backup := tmp_path / "backup.db")
    with pytest.raises(UserError, match="already exists"):
        transfer.back_up(filled, backup)
    for damaged in (b"", b"notes" * 100, backup.read_bytes()[:20_000]):
        backup.write_bytes(damaged)
        with pytest.raises(UserError, match=r"backup\.db"):
            transfer.restore(filled, backup)
    assert await contents(filled) == before


async def test_a_move_to_postgresql_keeps_every_row_and_carries_on(filled, postgres):
    before = await contents(filled)
    assert await transfer.move(filled, postgres) == sum(map(len, before.values()))
    after = await contents(postgres)
    assert after | {"texts": None} == before | {"texts": None}
    with pytest.raises(UserError, match="already holds data"):
        await transfer.move(filled, postgres)
    async with Community(postgres) as chat:
        await chat.admin("cap 9")
        await chat.joke()
        assert len(await chat.rows("actions")) == len(await chat.rows("texts")) == 5
