import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bot.store import open_store, transfer
from bot.store.restore import restore
from bot.store.schema import PAGE_SIZE
from classifiers.errors import UserError
from tests.bot.community import ELSEWHERE, SIDE, Community
from tests.bot.stand_ins import JOKE, SARCASM, WEAK_JOKE
from tests.bot.store.test_erasure import learned, on_disk, words
from tests.bot.store.test_old_database import RELEASED
from tests.bot.store.test_transfer import cli, contents, names_in
from tests.bot.votes import stored_rows


@pytest.fixture
def backup(filled, tmp_path):
    transfer.back_up(filled, path := tmp_path / "backup.db")
    return path


def ruin_table(location, table):
    """Overwrite the first page of a table."""
    with closing(sqlite3.connect(location)) as database:
        query = "SELECT rootpage FROM sqlite_master WHERE name = ?"
        [page] = database.execute(query, (table,)).fetchone()
    with Path(location).open("r+b") as file:
        file.seek((page - 1) * PAGE_SIZE)
        file.write(b"\xff" * PAGE_SIZE)


async def test_a_live_backup_restores_whole_on_a_new_machine(filled, tmp_path):
    async with Community(filled) as chat:
        await chat.joke()
        await cli(filled, "backup", tmp_path / "live.db")
    elsewhere = str(tmp_path / "new" / "twss-bot.db")
    assert "no database to replace" in await cli(elsewhere, "restore", tmp_path / "live.db")
    assert await contents(elsewhere) | {"times": None} == await contents(filled) | {"times": None}


async def test_a_restore_over_a_fresh_database_brings_everything_back(filled, backup, tmp_path):
    fresh = str(tmp_path / "fresh.db")
    async with Community(fresh) as chat:
        await chat.admin("enable", SIDE)
    await restore(fresh, backup)
    assert await contents(fresh) | {"times": None} == await contents(filled) | {"times": None}


async def test_a_restore_keeps_erasures_and_opt_outs_but_undoes_other_changes(filled, backup):
    async with Community(filled) as chat:
        await chat.member("forget", "ann")
        await chat.member("optout", "dee")
        await chat.admin("learning off", ELSEWHERE)
        await chat.admin("cooldown 1h")
        with pytest.raises(UserError, match="Stop the bot first"):
            await restore(filled, backup)
    assert "were kept" in await cli(filled, "restore", backup)
    async with Community(filled) as chat:
        assert await words(chat) == {"bob-s1"} and not await learned(chat)
        assert b"ann-s1" not in on_disk(filled)
        assert not await chat.replies_to(author="dee")
        await chat.joke(f"{JOKE} kept", "bob")
        await chat.joke(f"{JOKE} dropped", "bob", ELSEWHERE)
        assert await words(chat) == {"bob-s1", "kept"}


@pytest.mark.parametrize(
    "line",
    [
        "disable",
        "disable everywhere",
        "reset",
        "pause",
        "mode preview",
        "audience opted-in",
        "exclude word big",
    ],
)
async def test_a_restore_keeps_a_switch_off(filled, backup, line):
    async with Community(filled) as chat:
        await chat.admin(line)
    await restore(filled, backup)
    async with Community(filled) as chat:
        chat.now += 3600
        assert not await chat.replies_to(f"{JOKE} big")
        assert await chat.replies_to(place=ELSEWHERE)


async def test_erasures_are_inferred_for_a_backup_that_predates_their_log(sqlite):
    shutil.copyfile(RELEASED, sqlite)
    with closing(sqlite3.connect(sqlite)) as released, released:
        released.execute("DELETE FROM texts WHERE text = ?", (SARCASM,))
        for table in ("signals", "votes"):
            released.execute(f"DELETE FROM {table} WHERE member = 'dee'")
    assert not (await restore(sqlite, RELEASED)).later.damaged
    async with open_store(sqlite) as store:
        assert [row.text for row in await stored_rows(store, "texts")] == [JOKE, WEAK_JOKE]
        assert {row.member for row in await stored_rows(store, "votes")} == {"bob"}


@pytest.mark.parametrize(
    ("ruined", "said", "forgotten"),
    [
        ("consents", "could not all be kept: opt-outs.", True),
        ("erasures", "could not all be kept: erasures.", True),
        ("actions_by_age", "may be lost", True),
        (b"ruined" * 1000, "could not all be kept: opt-outs, switch-offs, erasures.", False),
        (b"", "could not all be kept: opt-outs, switch-offs, erasures.", False),
    ],
    ids=["opt-outs", "erasures", "an index", "all", "empty"],
)
async def test_over_a_damaged_file_it_names_the_loss_and_pauses(
    filled, backup, tmp_path, ruined, said, forgotten
):
    async with Community(filled) as chat:
        await chat.member("forget", "ann")
    if isinstance(ruined, str):
        ruin_table(filled, ruined)
    else:
        (tmp_path / "twss-bot.db").write_bytes(ruined)
    output = await cli(filled, "restore", backup)
    assert said in output and "every server is paused" in output
    assert len(list(tmp_path.glob("*.replaced-*"))) == 1
    async with Community(filled) as chat:
        assert ("ann-s1" not in await words(chat)) == forgotten
        assert not await chat.replies_to() and not await chat.replies_to(place=ELSEWHERE)
        assert "restore" in await chat.admin("log")
        await chat.admin("resume")
        assert await chat.replies_to()


async def test_a_bad_backup_is_refused_and_nothing_is_lost(filled, backup, tmp_path):
    before = await contents(filled)
    for damaged in (b"", b"notes" * 100, backup.read_bytes()[:20_000]):
        backup.write_bytes(damaged)
        with pytest.raises(UserError, match=r"backup\.db"):
            await restore(filled, backup)
    with pytest.raises(UserError, match="too long"):
        await restore(filled, tmp_path / ("x" * 300))
    assert await contents(filled) == before
    assert names_in(tmp_path) == ["backup.db", "twss-bot.db"]
