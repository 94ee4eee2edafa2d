"""Why the bot cannot read or act in a channel, for `why`, `status`, `doctor` and `/health`."""

import logging
from contextlib import suppress
from enum import StrEnum

from cachetools import TTLCache

from bot.engine.changes import RecentChanges
from bot.engine.outcomes import Outcome
from bot.events import Message, PlatformError
from bot.policy import DAY, MAX_AGE, Clock, Silence
from bot.store import Store, StoreError

log = logging.getLogger(__name__)

FAILURES_IN_A_ROW = 3
"""A failure that is not known to last is a problem once it repeats this often."""


class Ability(StrEnum):
    """What the bot needs to do in a channel. The values are stored."""

    HISTORY = "history"
    POSTING = "posting"


_CANNOT = {
    Ability.HISTORY: "I cannot read earlier messages, so I stay silent",
    Ability.POSTING: "I cannot post or react",
}
_ALL_LATE = "Messages are over a minute old when I get to them. Check the clock and the load."
_Key = tuple[str, str, Ability]


def cause_of(error: PlatformError | TimeoutError) -> str:
    """Put a failed call in words."""
    return str(error) or "no answer in time"


class ProblemLog:
    """Records a problem in the store when calls fail, and clears it when one works."""

    def __init__(self, store: Store, changes: RecentChanges, clock: Clock) -> None:
        self._store = store
        self._changes = changes
        self._clock = clock
        self._failures: TTLCache[_Key, int] = TTLCache(10_000, DAY)
        self._reported: TTLCache[_Key, str] = TTLCache(1_000, DAY)

    @property
    def causes(self) -> list[str]:
        """The distinct problems that this process has met in the last day, and not seen pass."""
        return sorted(set(self._reported.values()))

    async def failed(
        self, server: str, message: Message, ability: Ability, error: PlatformError | TimeoutError
    ) -> None:
        """Note that a call failed, unless its message, channel or server is gone."""
        if self._changes.is_outdated(server, message):
            return
        key = (server, message.place.channel, ability)
        self._failures[key] = failures = self._failures.get(key, 0) + 1
        is_lasting = isinstance(error, PlatformError) and error.lasting
        if not is_lasting and failures < FAILURES_IN_A_ROW:
            return
        self._reported[key] = cause = f"{_CANNOT[ability]}: {cause_of(error)}"
        with suppress(StoreError):
            await self._store.problems.report(*key, cause, self._clock())

    async def worked(self, server: str, message: Message, ability: Ability) -> None:
        """Note that a call succeeded."""
        key = (server, message.place.channel, ability)
        self._failures.pop(key, None)
        self._reported.pop(key, None)
        with suppress(StoreError):
            await self._store.problems.clear(*key)


class LateStreak:
    """Notices when every message is too old to answer, as with a wrong clock or a slow link."""

    def __init__(self, platform: str) -> None:
        self._platform = platform
        self._count = 0

    @property
    def causes(self) -> list[str]:
        """The problem, while it lasts."""
        return [_ALL_LATE] if self._count >= FAILURES_IN_A_ROW else []

    def add(self, outcome: Outcome, age: float) -> None:
        """Note what became of a message, and how old it was by then."""
        if age < MAX_AGE:
            self._count = 0
        elif outcome.silence is Silence.LATE:
            self._count += 1
            if self._count == FAILURES_IN_A_ROW:
                fields = {"platform": self._platform, "seconds_old": round(age), "cause": _ALL_LATE}
                log.warning("messages are too old to answer", extra=fields)
