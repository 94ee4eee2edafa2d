import random
import re
import sqlite3
import subprocess
from contextlib import closing

from bot.events import Deleted, Joined, Removed
from bot.policy import DAY
from bot.store.schema import actions, contributors, metadata, models, texts
from bot.store.upkeep import upkeep_jobs
from tests.bot.community import ELSEWHERE, MAIN
from tests.bot.stand_ins import JOKE


def on_disk(location):
    """Read in another process: closing the files in this one would drop SQLite's locks."""
    return subprocess.check_output(["cat", location, f"{location}-wal"])


async def upkeep(chat, platform_time=None):
    """Run each of the jobs that a start runs."""
    for _, job in upkeep_jobs(chat.config, chat.store, lambda: chat.now, lambda: platform_time):
        await job()


async def populate(chat):
    """On each of two servers, Ann and Bob get a joke each, and vote on each other's."""
    for place in (MAIN, ELSEWHERE):
        for line in ("enable", "cooldown 0", "learning on"):
            await chat.admin(line, place)
        await chat.inbox.handle(Joined(place))
        await chat.member("optout", "cy", place)
        for author, voter in (("ann", "bob"), ("bob", "ann")):
            reply = await chat.joke(f"{JOKE} {author}-{place.server}", author, place)
            await chat.react(reply, "👍", voter, server=place.server)
        model = {"server": f"slack:{place.server}", "status": "active", "blob": b"learned"}
        async with chat.store.database.write(model["server"]) as connection:
            row = model | {"base_version": "scripted-1", "figures": {"labels": 2}, "created_at": 1}
            await connection.execute(models.insert(), row)
            members = [{"server": model["server"], "member": name} for name in ("ann", "bob")]
            await connection.execute(contributors.insert(), members)


async def test_forget_erases_one_member_on_one_server(any_chat):
    await populate(any_chat)
    assert "1 stored message and 1 vote" in await any_chat.member("forget")
    kept = {row.text.split()[-1] for row in await any_chat.rows("texts")}
    assert kept == {"bob-s1", "ann-s2", "bob-s2"}
    assert await any_chat.votes() == [("ann", 1), ("bob", 1), ("bob", 1)]
    assert [row.member for row in await any_chat.rows("signals")].count("ann") == 1
    assert [row.author for row in await any_chat.rows("actions")].count("ann") == 1
    learned = {row.server: (row.status, row.blob) for row in await any_chat.rows("models")}
    assert learned == {"slack:s1": ("withdrawn", None), "slack:s2": ("active", b"learned")}


async def test_forget_by_a_member_who_taught_nothing_keeps_the_model(chat):
    await populate(chat)
    await chat.member("forget", "cy")
    assert {row.status for row in await chat.rows("models")} == {"active"}


async def test_removal_erases_that_server_and_no_other(any_chat):
    await populate(any_chat)
    for _ in range(2):
        await any_chat.inbox.handle(Removed("s1"))
    for name, table in metadata.tables.items():
        if "server" in table.c and name != "problems":
            assert {row.server for row in await any_chat.rows(name)} == {"slack:s2"}, name
    assert len(await any_chat.votes()) == len(await any_chat.rows("signals")) == 2
    assert not await any_chat.replies_to()


async def test_old_rows_expire_by_themselves_but_settings_and_opt_outs_stay(any_chat):
    await populate(any_chat)
    any_chat.now += 179 * DAY
    await any_chat.joke(f"{JOKE} recent")
    any_chat.now += 2 * DAY
    await upkeep(any_chat, platform_time=any_chat.now)
    assert not await any_chat.rows("changes")
    assert [row.text for row in await any_chat.rows("texts")] == [f"{JOKE} recent"]
    assert await any_chat.votes() == []
    assert len(await any_chat.rows("consents")) == 2 and await any_chat.rows("settings")


async def test_erased_text_leaves_the_file_and_its_log(chat, sqlite):
    await populate(chat)
    message = await chat.say(f"{JOKE} regretted", "dee")
    for erase, marker in (
        (chat.inbox.handle(Deleted("s1", (message.id,))), b"regretted"),
        (chat.member("forget"), b"ann-s1"),
        (chat.admin("learning off"), b"bob-s1"),
        (chat.inbox.handle(Removed("s2")), b"ann-s2"),
    ):
        assert marker in on_disk(sqlite)
        await erase
        assert marker not in on_disk(sqlite)


async def test_no_stray_copy_survives_the_reshuffling_of_pages(chat, sqlite):
    await chat.joke()
    [first] = await chat.rows("actions")
    chance, ids = random.Random(0), range(2, 3000)
    rows = [first._asdict() | {"id": n, "message": str(n), "reply": None} for n in ids]
    words = [
        {
            "action": n,
            "server": "s",
            "text": f"<<{n}>>" + "x" * chance.randint(9, chance.choice([99, 600])),
        }
        for n in ids
    ]
    erased = chance.sample(ids, 2500)
    async with chat.store.database.write("s") as connection:
        await connection.execute(actions.insert(), rows)
        await connection.execute(texts.insert(), words)
        await connection.exec_driver_sql(
            "DELETE FROM texts WHERE action = ?", [(n,) for n in erased]
        )
    await chat.store.database.scrub()
    found = re.findall(rb"<<(\d+)>>", on_disk(sqlite))
    assert set(map(int, found)) == set(ids) - set(erased)


async def test_a_reader_only_delays_the_scrub(chat, sqlite):
    await populate(chat)
    with closing(sqlite3.connect(sqlite)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM texts").fetchall()
        await chat.member("forget")
        assert chat.store.database.scrub_pending
    await chat.store.database.scrub(retry=True)
    assert not chat.store.database.scrub_pending and b"ann-s1" not in on_disk(sqlite)
