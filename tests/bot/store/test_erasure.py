import asyncio
import random
import re
import sqlite3
import subprocess
from contextlib import closing

import pytest

from bot.events import ChannelDeleted, Deleted, Joined, Removed
from bot.policy import DAY
from bot.store.schema import actions, metadata, texts
from bot.store.upkeep import upkeep_jobs
from tests.bot.community import ELSEWHERE, MAIN, SIDE, THREAD, Community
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
        assert await learn(chat, chat.inbox.server_key(place.server))


async def learn(chat, server, blob=b"learned", meanwhile=None):
    """Store a model as a retraining does that has used every message with votes."""
    state = (await chat.store.servers.load([server]))[server]
    used = await chat.store.learning.votes(server)
    if meanwhile:
        await meanwhile
    return await chat.store.learning.add_model(server, state, "scripted-1", {}, blob, used)


async def learned(chat):
    return {row.server for row in await chat.rows("models") if row.blob}


async def words(chat):
    """Return the last word of each stored text."""
    return {row.text.split()[-1] for row in await chat.rows("texts")}


async def test_forget_erases_one_member_on_one_server(any_chat):
    await populate(any_chat)
    assert "1 stored message and 1 vote" in await any_chat.member("forget")
    assert await words(any_chat) == {"bob-s1", "ann-s2", "bob-s2"}
    assert await any_chat.votes() == [("ann", 1), ("bob", 1), ("bob", 1)]
    assert [row.member for row in await any_chat.rows("signals")].count("ann") == 1
    assert [row.author for row in await any_chat.rows("actions")].count("ann") == 1
    models = {row.server: (row.status, row.blob) for row in await any_chat.rows("models")}
    assert models == {"slack:s1": ("withdrawn", None), "slack:s2": ("active", b"learned")}


async def test_forget_by_a_member_who_taught_nothing_keeps_the_model(chat):
    await populate(chat)
    await chat.member("forget", "cy")
    assert {row.status for row in await chat.rows("models")} == {"active"}


@pytest.mark.parametrize("how", ["deleted", "expired"])
@pytest.mark.parametrize("member", ["ann", "voter"])
async def test_forget_finds_the_models_after_the_messages_are_gone(any_chat, how, member):
    await any_chat.admin("learning on")
    message = await any_chat.say()
    await any_chat.react(f"re-{message.id}", "👍", "voter")
    for _ in range(2):
        await learn(any_chat, "slack:s1")
    if how == "deleted":
        await any_chat.inbox.handle(Deleted("s1", (message.id,)))
    else:
        await any_chat.store.erasure.expire(any_chat.now + 2 * DAY, DAY)
    assert not await words(any_chat) and await learned(any_chat)
    await any_chat.member("forget", member)
    assert not await learned(any_chat) and not await any_chat.rows("contributors")


@pytest.mark.parametrize(
    ("line", "member", "stored"),
    [
        ("forget", "ann", False),
        ("optout", "ann", False),
        ("optin", "ann", True),
        ("forget", "dee", True),
        ("optout", "dee", True),
    ],
)
async def test_only_a_change_to_what_it_used_overtakes_a_retraining(chat, line, member, stored):
    await chat.admin("learning on")
    await chat.react(await chat.joke(), "👍")
    assert bool(await learn(chat, "slack:s1", meanwhile=chat.member(line, member))) == stored


async def test_a_deleted_channel_takes_its_threads_text_and_settings_along(any_chat):
    await populate(any_chat)
    await any_chat.admin("enable", SIDE)
    await any_chat.admin("cooldown 0 everywhere")
    await any_chat.admin("enable thread", THREAD)
    await any_chat.joke(f"{JOKE} side", place=SIDE)
    await any_chat.joke(f"{JOKE} thread", place=THREAD)
    assert set(await any_chat.inbox.places_with_text()) == {MAIN, SIDE, THREAD, ELSEWHERE}
    await any_chat.inbox.handle(ChannelDeleted("s1", MAIN.channel))
    assert await words(any_chat) == {"side", "ann-s2", "bob-s2"}
    await any_chat.inbox.handle(ChannelDeleted("s1", SIDE.channel, certain=False))
    assert await any_chat.inbox.places_with_text() == [ELSEWHERE]
    assert {row.scope for row in await any_chat.rows("settings")} == {"", "side", "far"}


async def test_turning_training_permitted_off_erases_discords_text_and_models(sqlite):
    async with Community(sqlite, "discord", discord={"training_permitted": True}) as chat:
        await populate(chat)
        await upkeep(chat)
        assert await learned(chat) == {"discord:s1", "discord:s2"}
    async with Community(sqlite) as chat:
        await populate(chat)
        await upkeep(chat)
        assert {row.server for row in await chat.rows("texts")} == {"slack:s1", "slack:s2"}
        assert await learned(chat) == {"slack:s1", "slack:s2"}
        assert len(await chat.votes()) == 8


async def test_removal_erases_that_server_and_no_other(any_chat):
    await populate(any_chat)
    for server in ("slack:s1", "slack:s2"):
        await any_chat.store.problems.report(server, "", "deaf", "No access.", any_chat.now)
    for _ in range(2):
        await any_chat.inbox.handle(Removed("s1"))
    for name, table in metadata.tables.items():
        if "server" in table.c:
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


async def test_a_long_read_delays_only_the_scrub(chat, sqlite):
    await populate(chat)
    messages = [await chat.say(f"{JOKE} regretted", "dee") for _ in range(12)]
    with closing(sqlite3.connect(sqlite)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM texts").fetchall()
        deletions = [chat.store.erasure.deleted(row) for row in await chat.rows("actions")]
        *_, answer = await asyncio.gather(*deletions, chat.member("optout"))
        assert "You are opted out" in answer and len(deletions) > len(messages)
        assert chat.store.database.scrub_pending
    await upkeep(chat)
    assert not chat.store.database.scrub_pending and b"regretted" not in on_disk(sqlite)
