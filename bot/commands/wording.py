"""Figures and settings, in words."""

from collections.abc import Iterable, Sequence

from bot.policy import Calibration, cutoff
from bot.settings.scopes import FOREVER
from bot.settings.values import Threshold
from classifiers.verdict import Detector

NAME = {Detector.TWSS: "jokes", Detector.SARCASM: "sarcasm"}
"""What an admin types for each detector."""

ACTION = {Detector.TWSS: "joke", Detector.SARCASM: "sarcasm mark"}
"""What one action of each detector is called."""

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))


def count(number: int, noun: str) -> str:
    """Put a number before a regular noun."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def actions(detectors: Iterable[Detector]) -> str:
    """Name what some detectors do, as in "jokes and sarcasm marks"."""
    return " and ".join(f"{ACTION[detector]}s" for detector in detectors)


def some(items: Sequence[str], limit: int) -> str:
    """List the first items, and count the rest."""
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + more


def shorten(text: str, limit: int) -> str:
    """Cut a text that is longer than the limit."""
    return text if len(text) <= limit else f"{text[:limit]}…"


def duration(seconds: int) -> str:
    """Give a length of time exactly, in the largest unit that divides it."""
    name, size = next(unit for unit in _UNITS if seconds % unit[1] == 0)
    return count(seconds // size, name) if seconds else "none"


def roughly(seconds: float) -> str:
    """Give a length of time to the nearest large unit."""
    name, size = next((unit for unit in _UNITS if seconds >= 1.5 * unit[1]), _UNITS[-1])
    return count(max(1, round(seconds / size)), name)


def percent(score: float) -> str:
    """Give a score with enough digits to tell it from certainty."""
    digits = next((n for n in range(2, 10) if round(100 * score, n) < 100), 0)
    return f"{100 * score:.{digits}f}".rstrip("0").rstrip(".") + "%" if digits else "100%"


def threshold(calibration: Calibration, detector: Detector, value: Threshold) -> str:
    """Give a threshold by how often the bot acts at it, and then as a figure."""
    score = cutoff(calibration, detector, value)
    rate = float(f"{calibration.rate(detector, score):.2g}")
    figure = f"about {rate:g}" if rate >= 0.1 else "under 0.1"
    noun = ACTION[detector] + ("" if rate == 1 else "s")
    preset = f"{value}, " if isinstance(value, str) else ""
    return f"{preset}{figure} {noun} per 1,000 messages (when I am over {percent(score)} sure)"


def cap(value: int | None) -> str:
    """Give the daily cap."""
    if value is None:
        return "off, so there is no daily limit"
    return f"{count(value, 'joke')} a day on this server, and as many sarcasm marks"


def pause(until: float, now: float) -> str:
    """Say how long a pause lasts."""
    if until >= FOREVER:
        return "until an admin runs `/twss-admin resume`"
    return f"for another {roughly(until - now)}"


def votes(up: int, down: int) -> str:
    """Give the votes for and against."""
    return f"{up:,} for, {down:,} against"
