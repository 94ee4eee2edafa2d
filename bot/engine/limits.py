"""How often one member may cause each kind of work that the scoring queue does not share out."""

from dataclasses import dataclass

from cachetools import LRUCache


@dataclass(frozen=True, slots=True)
class Limit:
    """So many at once, and after that one every so many seconds."""

    name: str
    burst: int
    seconds_each: float


COMMANDS = Limit("commands", 30, 1.0)
CONSENT = Limit("consent", 10, 2.0)
"""`optout` and `forget`, which no other command may use up."""
FLAGS = Limit("flags", 10, 10.0)
CALL_OUTS = Limit("call-outs", 5, 30.0)
LOOK_UPS = Limit("look-ups", 10, 20.0)
"""Readings of history that lead to no action. Slack allows the whole bot about 50 a minute."""


class RateLimiter:
    """Token buckets by limit and member, in bounded memory."""

    def __init__(self, enabled: bool = True) -> None:
        self.enabled = enabled
        self._used: LRUCache[tuple[str, str], tuple[float, float]] = LRUCache(20_000)

    def take(self, limit: Limit, member: str, now: float) -> bool:
        """Use up one of a member's allowance; False if none is left."""
        used, then = self._used.get((limit.name, member), (0.0, now))
        # A clock that steps back refills nothing, and locks nobody out.
        used = max(0.0, used - max(0.0, now - then) / limit.seconds_each)
        allowed = used + 1 <= limit.burst
        self._used[limit.name, member] = used + allowed, now
        return allowed or not self.enabled

    def give_back(self, limit: Limit, member: str, count: int) -> None:
        """Restore some of a member's allowance."""
        if entry := self._used.get((limit.name, member)):
            self._used[limit.name, member] = entry[0] - count, entry[1]
