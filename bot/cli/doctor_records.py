"""What `doctor` learns from the database: where the bot is on, and what has been stopping it."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

from bot.config import Config
from bot.events import Place
from bot.learning.history import set_aside_notes
from bot.learning.model import Versioned
from bot.platforms.findings import Finding, Level
from bot.policy import DAY
from bot.settings.scopes import SERVER_WIDE, ServerState, Settings
from bot.store import StoreError, open_store
from bot.store.problems import Problem

MAX_SERVERS = 500
MAX_CHANNELS = 40
"""Per platform. Each costs requests, and Slack allows about 50 a minute."""
MAX_OBSTACLES = 20


@dataclass(frozen=True)
class Records:
    """The findings, and the channels that each platform should check."""

    database: list[Finding]
    obstacles: list[Finding] = field(default_factory=list)
    enabled: Mapping[str, list[Place]] = field(default_factory=dict)


def read_records(config: Config) -> Records:
    """Check the database and read it; raise `UserError` if it is unusable."""
    return asyncio.run(_read(config, time.time()))


def check_learned_models(config: Config, classifier: Versioned) -> list[Finding]:
    """Warn of learned models that are set aside."""

    async def read() -> list[str]:
        async with open_store(config.database_location) as store:
            return await set_aside_notes(store, classifier)

    try:
        return [Finding(note, "warning") for note in asyncio.run(read())[:MAX_OBSTACLES]]
    except StoreError:
        return []  # `read_records` reports it.


async def _read(config: Config, now: float) -> Records:
    async with open_store(config.database_location) as store:
        await store.check()
        database = [Finding(f"{store.database.name} is whole and writable.")]
        problems = await store.problems.lasting(None, now)
        names = [name for name in await store.servers.names() if not name.startswith("terminal:")]
        states = await store.servers.load(names[:MAX_SERVERS])

    defaults = config.default_settings()
    obstacles = [_describe(problem, now) for problem in problems]
    enabled: dict[str, list[Place]] = {}
    for name, state in states.items():
        platform, _, server = name.partition(":")
        places = _enabled_channels(server, state, defaults)
        enabled[platform] = (enabled.get(platform, []) + places)[:MAX_CHANNELS]
        everywhere = state.settings(defaults, Place(server, SERVER_WIDE))
        if everywhere.paused_until > now:
            obstacles.append(Finding(f"{name} is paused. `/twss-admin resume` ends that.", "note"))
        elif not places and not everywhere.detectors:
            advice = "Type `/twss-admin enable` in a channel."
            obstacles.append(Finding(f"{name} has no channel turned on. {advice}", "note"))
    if (left_out := len(obstacles) - MAX_OBSTACLES) > 0:
        obstacles[MAX_OBSTACLES:] = [Finding(f"And {left_out:,} more.", "note")]
    return Records(database, obstacles, enabled)


def _enabled_channels(server: str, state: ServerState, defaults: Settings) -> list[Place]:
    places = (Place(server, scope) for scope in state.overrides if scope != SERVER_WIDE)
    return [place for place in places if state.settings(defaults, place).detectors]


def _describe(problem: Problem, now: float) -> Finding:
    """A problem is cleared only by a success, so an old one may have been fixed already."""
    since, last = (
        f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M} UTC"
        for moment in (problem.since, problem.at)
    )
    where = problem.server.rstrip(":") + (f", channel {problem.channel}" if problem.channel else "")
    level: Level = "problem" if now - problem.at < DAY else "warning"
    return Finding(f"{where}: {problem.cause} (Since {since}; last seen {last}.)", level)
