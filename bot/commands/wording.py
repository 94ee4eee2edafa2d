"""Figures and settings, in words."""

from bot.policy import Calibration, cutoff
from bot.settings.scopes import FOREVER
from bot.settings.values import Threshold
from classifiers.verdict import Detector

NAME = {Detector.TWSS: "jokes", Detector.SARCASM: "sarcasm"}

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))


def count(number: int, noun: str) -> str:
    """Put a number before a regular noun."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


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
    """Give a threshold, and how often to expect it to be passed."""
    score = cutoff(calibration, detector, value)
    rate = calibration.rate(detector, score)
    figure = f"about {float(f'{rate:.2g}'):g}" if rate >= 0.1 else "under 0.1"
    actions = "replies" if detector is Detector.TWSS else "reactions"
    preset = f" ({value})" if isinstance(value, str) else ""
    return f"{percent(score)}{preset}, {figure} {actions} per 1,000 messages"


def cap(value: int | None) -> str:
    """Give the daily cap."""
    return "off" if value is None else f"{value:,} a day for each detector"


def pause(until: float, now: float) -> str:
    """Say how long a pause lasts."""
    return "until an admin resumes me" if until >= FOREVER else f"for {roughly(until - now)}"
