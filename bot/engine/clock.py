"""The time, as one platform's messages are stamped."""

import logging

from bot.events import Platform
from bot.policy import Clock

log = logging.getLogger(__name__)

TOLERANCE = 5.0
"""Seconds. A platform's time is known only to a second or two."""


class PlatformClock:
    """Gives the machine's time, or the platform's where the two disagree."""

    def __init__(self, platform: Platform, machine: Clock) -> None:
        self._platform = platform
        self._machine = machine
        self._is_wrong = False

    def __call__(self) -> float:
        """Return the time, and log when the machine's clock goes wrong."""
        ours, theirs = self._machine(), self._platform.now()
        if theirs is None or abs(ours - theirs) <= TOLERANCE:
            self._is_wrong = False
            return ours
        if not self._is_wrong:
            self._is_wrong = True
            fields = {"platform": self._platform.name, "seconds_ahead": round(ours - theirs)}
            log.warning("this machine's clock is wrong, so the platform's is used", extra=fields)
        return theirs
