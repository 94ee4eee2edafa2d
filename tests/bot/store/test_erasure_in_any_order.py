"""Seeded runs of every event that erases, in any order, against a plain model of the promises.

The database's files, its learned models and exports are searched: what is erased must be in none
of them, and what is not erased must still be stored. ERASURE_SEEDS sets the number of runs.
"""

import asyncio
import json
import os
import random
import re
import sqlite3
import time
from collections import Counter
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, replace

import pytest

from bot.events import ChannelDeleted, Deleted, Edited, Message, Place, Removed
from bot.learning.examples import read_feedback
from bot.policy import DAY
from bot.store.restore import restore
from bot.store.transfer import back_up
from tests.bot.community import Community
from tests.bot.stand_ins import JOKE
from tests.bot.store.test_erasure import on_disk, upkeep
from tests.bot.store.test_transfer import cli

STEPS = 45
MEMBERS = ("ann", "bob", "cy", "dee", "eve")
SERVERS = ("s1", "s2")
RETENTION = 180 * DAY
MARK = re.compile(r"<<\w+>>")


@dataclass(frozen=True)
class Secret:
    """A message's text or a learned model, which is found by its mark."""

    mark: str
    server: str
    members: frozenset[str]
    """Those whose `forget` erases it."""
    message: Message | None = None


class Run:
    def __init__(self, seed, database, folder):
        self.chance = random.Random(seed)
        self.database, self.folder = database, folder
        self.chat = Community(
            database, "discord", discord={"training_permitted": True}, defaults={"cooldown": 0}
        )
        self.secrets, self.erased, self.stored = [], set(), set()
        self.opted_out, self.backups = set(), []
        self.deleted_places = {}
        self.training, self.exported = None, 0

    def pick(self, options):
        return self.chance.choice(list(options))

    def erase(self, applies):
        marks = {secret.mark for secret in self.secrets if applies(secret)}
        self.erased |= marks
        self.stored -= marks

    def add(self, server, members, message=None):
        self.secrets.append(secret := Secret(self.next_mark, server, frozenset(members), message))
        self.stored.add(secret.mark)

    @property
    def next_mark(self):
        return f"<<n{len(self.secrets)}>>"

    def stored_messages(self):
        return [each for each in self.secrets if each.message and each.mark in self.stored]

    def place(self):
        """Pick a channel or a thread. A deleted one's id is never used again."""
        server, channel = self.pick(SERVERS), self.pick("ab")
        channel += str(self.deleted_places.get((server, channel), 0))
        thread = f"{channel}t{self.deleted_places.get((server, channel + 't'), 0)}"
        return Place(server, channel, self.pick([None, thread]))

    async def handle(self, event):
        """Send an event in, at times during a long read or while no write can succeed."""
        trouble = self.pick([None, None, self.long_read, self.full_disk])
        if trouble is None:
            await self.chat.inbox.handle(event)
            return
        async with trouble():
            handling = asyncio.create_task(self.chat.inbox.handle(event))
            while not (handling.done() or self.chat.store.database.write_failure):  # noqa: ASYNC110
                await asyncio.sleep(0.005)
        await handling
        await self.chat.engine.tracker.idle()

    @asynccontextmanager
    async def long_read(self):
        with closing(sqlite3.connect(self.database)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM texts").fetchall()
            yield

    @asynccontextmanager
    async def full_disk(self):
        database = self.chat.store.database
        async with database.write("") as connection:
            writer = (await connection.get_raw_connection()).driver_connection
        await writer.execute("PRAGMA query_only = ON")
        yield
        await writer.execute("PRAGMA query_only = OFF")

    async def post(self):
        place, author, *voters = self.place(), *self.chance.sample(MEMBERS, 3)
        for line in ("enable", "learning on"):
            await self.chat.admin(line, place)
        message = await self.chat.say(f"{JOKE} {self.next_mark}", author, place)
        answered = message.id in self.chat.platform.replies
        assert answered == ((place.server, author) not in self.opted_out)
        if answered:
            self.add(place.server, [author], message)
            for voter in voters:
                await self.chat.react(f"re-{message.id}", "👍", voter, server=place.server)

    async def train(self):
        """Store the model that the last call began, unless it is refused, and begin another."""
        if self.training:
            server, state, used = self.training
            members = {name for each in used for name in (each.action.author, *each.votes)}
            blob, learning = self.next_mark.encode(), self.chat.store.learning
            if used and await learning.add_model(f"discord:{server}", state, "1", {}, blob, used):
                kept = {secret.message.id for secret in self.stored_messages()}
                assert all(each.action.message in kept for each in used)
                self.add(server, members)
        server = self.pick([each.server for each in self.stored_messages()] or SERVERS)
        store, name = self.chat.store, f"discord:{server}"
        state = (await store.servers.load([name]))[name]
        feedback = await read_feedback(store, self.chat.config, name, state, Counter())
        self.training = server, state, [label for label, _ in feedback]

    async def edit_or_delete(self):
        if candidates := self.stored_messages():
            secret = self.pick(candidates)
            edit = Edited(replace(secret.message, text="(removed)"))
            await self.handle(self.pick([edit, Deleted(secret.server, (secret.message.id,))]))
            self.erase(lambda each: each is secret)

    async def delete_channel(self):
        place = self.place()
        gone = place.thread or place.channel
        name = place.server, gone.rstrip("0123456789")
        self.deleted_places[name] = self.deleted_places.get(name, 0) + 1
        await self.handle(ChannelDeleted(place.server, gone))
        self.erase(
            lambda each: (
                each.server == place.server
                and each.message
                and gone in (each.message.place.channel, each.message.place.thread)
            )
        )

    async def forget(self):
        recent = self.pick(self.secrets[-4:])
        member = self.pick(sorted(recent.members))
        await self.chat.member("forget", member, Place(recent.server, "anywhere"))
        self.erase(lambda each: each.server == recent.server and member in each.members)

    async def opt_out(self):
        place, member = self.place(), self.pick(MEMBERS)
        await self.chat.member("optout", member, place)
        self.opted_out.add((place.server, member))

    async def learning_off(self):
        place = self.place()
        await self.chat.admin("learning off", place)
        self.erase(lambda each: each.server == place.server)

    async def uninstall(self):
        server = self.pick(SERVERS)
        if f"discord:{server}" in await self.chat.store.servers.names() and self.pick([0, 1]):
            await cli(self.database, "erase", f"discord:{server}")
        else:
            await self.handle(Removed(server))
        self.erase(lambda each: each.server == server)
        self.opted_out = {each for each in self.opted_out if each[0] != server}

    async def forbid_training(self):
        await self.chat.__aexit__()
        async with Community(self.database, "discord") as forbidden:
            await upkeep(forbidden)
        await self.chat.__aenter__()
        self.erase(lambda _: True)

    async def wait_for_months(self):
        """The export comes first, as it would with the bot stopped."""
        await self.chat.__aexit__()
        self.chat.now += 100 * DAY
        self.erase(lambda each: each.message and each.message.sent_at < self.chat.now - RETENTION)
        await self.export()
        await self.chat.__aenter__()
        await upkeep(self.chat, platform_time=self.chat.now)

    async def start_with_a_wrong_clock(self):
        now = self.chat.now
        await self.chat.__aexit__()
        self.chat.now += self.pick([365, -365]) * DAY
        async with self.chat:
            await upkeep(self.chat, platform_time=self.pick([None, now]))
        self.chat.now = now
        await self.chat.__aenter__()

    async def back_up(self):
        back_up(self.database, path := self.folder / f"backup-{len(self.backups)}")
        self.backups.append((path, set(self.stored)))

    async def restore(self):
        path, stored = self.pick(self.backups)
        await self.chat.__aexit__()
        (await restore(self.database, path)).set_aside.unlink()
        self.stored, self.training = stored - self.erased, None
        await self.chat.__aenter__()
        await upkeep(self.chat, platform_time=self.chat.now)

    async def export(self):
        (path := self.folder / "export.jsonl").unlink(missing_ok=True)
        (config := self.folder / "config.toml").write_text("discord.training_permitted = true")
        await cli(self.database, "export", path, "--config", config)
        texts = [json.loads(line)["text"] for line in path.read_text().splitlines()]
        assert set(MARK.findall(" ".join(texts))) <= self.stored
        self.exported += len(texts)

    async def check(self):
        if self.chat.store.database.scrub_pending:
            await self.chat.store.database.scrub(retry=True)
        texts = {MARK.search(row.text)[0] for row in await self.chat.rows("texts")}
        models = {row.blob.decode() for row in await self.chat.rows("models") if row.blob}
        assert not (texts | models) & self.erased
        assert texts == {secret.mark for secret in self.stored_messages()}
        assert not set(MARK.findall(on_disk(self.database).decode("latin-1"))) & self.erased


WEIGHTS = {
    Run.post: 14,
    Run.train: 8,
    Run.edit_or_delete: 4,
    Run.forget: 4,
    Run.back_up: 3,
    Run.restore: 3,
    Run.delete_channel: 2,
    Run.wait_for_months: 2,
    Run.export: 1,
    Run.opt_out: 1,
    Run.learning_off: 1,
    Run.uninstall: 1,
    Run.start_with_a_wrong_clock: 1,
    Run.forbid_training: 0.5,
}


@pytest.mark.parametrize("seed", range(int(os.environ.get("ERASURE_SEEDS", "2"))))
async def test_what_is_erased_stays_erased_and_nothing_else_is_lost(
    seed, sqlite, tmp_path, monkeypatch
):
    run = Run(seed, sqlite, tmp_path)
    monkeypatch.setattr(time, "time", lambda: run.chat.now)
    monkeypatch.setattr("bot.store.database.SCRUB_WAIT", 0.01)
    steps = run.chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS)
    start = [*[Run.post] * 4, Run.train, Run.train, Run.export, Run.back_up]
    async with run.chat:
        for step in [*start, *steps, Run.restore, Run.export]:
            print(step.__name__)
            run.chat.now += 1
            await step(run)
            await run.check()
    assert run.erased and run.exported
