"""Putting a backup in the database's place, without undoing what members have chosen since."""

import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import select, union

from bot.settings.scopes import FOREVER, OPERATOR, SERVER_WIDE
from bot.settings.values import Audience, Mode
from bot.store import Store, open_store
from bot.store.actions import to_action
from bot.store.erasure_log import EntryKey, Erased, entry_key
from bot.store.files import copy_database, database_file, draft_beside, explained
from bot.store.later_choices import LaterChoices, read_later_choices
from bot.store.records import Change
from bot.store.schema import actions, contributors, erasures, settings, signals, texts
from bot.store.servers import SWITCHES
from classifiers.errors import UserError

_OFF = {
    **dict.fromkeys((*SWITCHES, "hush_allowed"), False),
    "audience": Audience.OPTED_IN,
    "mode": Mode.PREVIEW,
}


@dataclass(frozen=True, slots=True)
class Restored:
    """What became of the file that a backup replaced."""

    set_aside: Path
    later: LaterChoices
    """If that file was damaged, every server is now paused."""


async def restore(location: str, backup: Path) -> Restored | None:
    """Put a backup in the database's place; return None if there was no database."""
    target = database_file(location)
    with explained(f"Cannot restore {backup}"):
        if not backup.is_file():  # noqa: ASYNC240
            raise UserError(f"There is no file {backup}. Name one that `twss-bot backup` wrote.")
        with draft_beside(target) as draft:
            copy_database(backup, draft)
            later = read_later_choices(target, draft) if target.exists() else None
            async with open_store(str(draft)) as store:
                await _apply(store, later or LaterChoices())
                await store.database.scrub(retry=True)
                if store.database.scrub_pending:
                    raise UserError(f"Cannot restore {backup}. Check the free disk space.")
            aside = target.with_name(f"{target.name}.replaced-{time.time_ns()}")
            for suffix in ("", "-wal", "-shm"):
                if (part := target.with_name(target.name + suffix)).exists():
                    part.rename(f"{aside}{suffix}") if later else part.unlink()
            draft.replace(target)
    return Restored(aside, later) if later else None


async def _apply(store: Store, later: LaterChoices) -> None:
    for server in await store.servers.names():
        await _repeat_erasures(store, server, later.erased)
    for server, member in later.opt_outs:
        await store.servers.set_consent(server, member, opted_in=False)
    await _repeat_switch_offs(store, later)
    async with store.database.write(OPERATOR) as connection:
        # The log is carried over for the next restore, which may be of another backup.
        rows = [
            dict(zip(erasures.c.keys(), (*key, at), strict=True))
            for key, at in later.erasure_log.items()
        ]
        if rows:
            await connection.execute(erasures.insert().prefix_with("OR REPLACE"), rows)
    if later.damaged:
        description = "restored a backup that may lack recent opt-outs, and paused me"
        for server in await store.servers.names():
            change = Change(OPERATOR, SERVER_WIDE, description, time.time())
            await store.servers.change(server, change, {"paused_until": FOREVER})


async def _repeat_erasures(store: Store, server: str, erased: set[EntryKey]) -> None:
    """Erase each thing on a server whose hash is in `erased`."""
    if entry_key(server, Erased.SERVER) in erased:
        await store.erasure.server(server)
    if entry_key(server, Erased.LEARNING) in erased:
        await store.erasure.learning(server)
    own = actions.c.server == server
    members = union(
        select(actions.c.author).where(own),
        select(signals.c.member).join(actions).where(own),
        select(contributors.c.member).filter_by(server=server),
    )
    channels = union(select(actions.c.channel).where(own), select(actions.c.thread).where(own))
    async with store.database.read() as connection:
        for row in await connection.execute(select(actions).join(texts).where(own)):
            if entry_key(server, Erased.TEXT, row.message) in erased:
                await store.erasure.edited(to_action(row))
        for channel in await connection.scalars(channels):
            if entry_key(server, Erased.CHANNEL, channel) in erased:
                await store.erasure.channel(server, channel, keep_settings=True)
        for member in await connection.scalars(members):
            if entry_key(server, Erased.MEMBER, member) in erased:
                await store.erasure.member(server, member)


async def _repeat_switch_offs(store: Store, later: LaterChoices) -> None:
    async with store.database.read() as connection:
        rows = await connection.execute(select(settings))
        restored = {(row.server, row.scope, row.key): row.value[0] for row in rows}
    values: dict[tuple[str, str], dict[str, Any]] = defaultdict(dict)
    cleared: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (server, scope, key), value in restored.items():
        if key in SWITCHES and value and (server, scope, key) not in later.settings:
            was_reset = entry_key(server, Erased.SWITCH, scope, key) in later.erased
            if was_reset or later.settings.get((server, SERVER_WIDE, key)) is False:
                cleared[server, scope].append(key)
    for (server, scope, key), value in later.settings.items():
        before = restored.get((server, scope, key))
        if (quieter := _quieter(key, before, value)) != before:
            values[server, scope][key] = quieter
    for server, scope in sorted(values.keys() | cleared.keys()):
        change = Change(OPERATOR, scope, "restored a backup, but kept a switch-off", time.time())
        await store.servers.change(
            server, change, values[server, scope], clear=cleared[server, scope]
        )


def _quieter(key: str, restored: Any, later: Any) -> Any:
    """Pick a setting's value: the backup's, unless the later one holds the bot back more."""
    if key in ("paused_until", "hushed_until"):
        return max(restored or 0.0, later)
    if key.startswith("excluded_") and later:
        return list(dict.fromkeys([*(restored or ()), *later]))
    return later if key in _OFF and later == _OFF[key] else restored
