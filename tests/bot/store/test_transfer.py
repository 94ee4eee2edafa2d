import asyncio
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.store import open_store, transfer
from bot.store.files import draft_beside
from bot.store.schema import metadata
from classifiers.errors import UserError
from tests.bot.community import Community
from tests.bot.store.test_erasure import on_disk, populate, words
from tests.bot.votes import stored_rows


async def cli(database, *arguments):
    """Run a command, which starts an event loop of its own, and return what it printed."""
    environment = {"TWSS_BOT_DATABASE": database}
    result = await asyncio.to_thread(
        CliRunner().invoke, app, list(map(str, arguments)), env=environment, catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return result.output


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


async def contents(location):
    async with open_store(location) as store:
        return {name: set(map(repr, await stored_rows(store, name))) for name in metadata.tables}


@pytest.mark.parametrize(
    ("name", "cause"),
    [("twss-bot.db", "already exists"), ("x" * 300, "too long"), ("twss-bot.db/in.db", "Cannot")],
    ids=["existing", "long", "inside a file"],
)
async def test_a_bad_backup_name_is_refused_and_leaves_nothing(filled, tmp_path, name, cause):
    with pytest.raises(UserError, match=cause):
        transfer.back_up(filled, tmp_path / name)
    assert names_in(tmp_path) == ["twss-bot.db"]


STOPPED_WHILE_COPYING = """
import os, pathlib, sys, time
from bot.store import transfer

def copy_then_stop(source, draft, copy=transfer.copy_database):
    copy(source, draft)
    os.kill(os.getpid(), int(sys.argv[3]))
    time.sleep(60)

transfer.copy_database = copy_then_stop
transfer.back_up(sys.argv[1], pathlib.Path(sys.argv[2]))
"""


def test_a_stopped_backup_leaves_no_draft_and_the_next_clears_a_killed_ones(filled, tmp_path):
    folder = tmp_path / "backups"
    for number, drafts in ((signal.SIGTERM, 0), (signal.SIGKILL, 1)):
        command = [sys.executable, "-c", STOPPED_WHILE_COPYING, filled, folder / "a", f"{number:d}"]
        assert subprocess.run(command, capture_output=True, check=False).returncode < 0
        assert len(names_in(folder)) == drafts
    with draft_beside(folder / "b") as in_use:
        transfer.back_up(filled, folder / "c")
        assert names_in(folder) == [in_use.parent.name, "c"]
    with closing(sqlite3.connect(folder / "c")) as backup:
        assert backup.execute("SELECT count(*) FROM texts").fetchone() == (4,)


async def test_erase_removes_one_server_while_the_bot_runs(any_chat, database):
    await populate(any_chat)
    with pytest.raises(UserError, match=r"Stored servers: slack:s1\."):
        await cli(database, "erase", "S1")
    assert "Erased everything about slack:s1" in await cli(database, "erase", "slack:s1")
    assert await words(any_chat) == {"ann-s2", "bob-s2"}
    assert not await any_chat.replies_to()
    assert await any_chat.store.servers.names() == ["slack:s2"]
    if any_chat.store.database.path:
        assert b"ann-s1" not in on_disk(database)


async def test_a_move_to_postgresql_keeps_every_row_and_carries_on(filled, postgres):
    before = await contents(filled)
    async with open_store(postgres) as empty:
        await empty.check()
    assert await transfer.move(filled, postgres) == sum(map(len, before.values()))
    after = await contents(postgres)
    assert after | {"texts": None} == before | {"texts": None}
    with pytest.raises(UserError, match="already holds data"):
        await transfer.move(filled, postgres)
    async with Community(postgres) as chat:
        await chat.admin("cap 9")
        await chat.joke()
        assert len(await chat.rows("actions")) == len(await chat.rows("texts")) == 5
