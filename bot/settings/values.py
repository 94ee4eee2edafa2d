"""Values as people type them, read the same way in slash commands and in the config file."""

import re
from enum import StrEnum

MAX_DURATION = 7 * 24 * 3600
MAX_CAP = 10_000
MAX_REPLY_CHARS = 200
MAX_REPLY_CHARS_WITH_LINKS = 600
MAX_WORDINGS = 10

PRESETS = {"rare": 0.25, "normal": 1.0, "eager": 3.0}
"""How often each preset acts, as a multiple of the rate at the detector's standard threshold."""

Threshold = float | str
"""A score to beat, or a preset's name, which follows the model from one version to the next."""

_NUMBER = r"(\d{1,9}(?:[.,]\d{1,20})?|\.\d{1,20})"
_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_LINK = re.compile(r"https?://\S+")
UNPRINTABLE = re.compile(r"[\x00-\x1f\ud800-\udfff]")
_OFF = ("off", "none", "unlimited")


class Mode(StrEnum):
    """What the bot does with a joke."""

    REPLY = "reply"
    REACT = "react"
    PREVIEW = "preview"


class Audience(StrEnum):
    """Whose messages the bot may act on."""

    EVERYONE = "everyone"
    OPTED_IN = "opted-in"


def parse_threshold(text: str) -> Threshold:
    """Read `0.99`, `99%`, `100:1` or a preset."""
    text = _tight(text)
    if text in PRESETS:
        return text
    value = 0.0
    if re.match(r"[1-9]\d{0,2},\d{3}(?!\d)", text):
        raise ValueError("leave the comma out of a threshold, as in 1000:1")
    if plain := re.fullmatch(f"{_NUMBER}(%?)", text):
        value = _number(plain[1]) / (100 if plain[2] else 1)
    elif odds := re.fullmatch(f"{_NUMBER}:{_NUMBER}", text):
        wrong, missed = _number(odds[1]), _number(odds[2])
        value = wrong / (wrong + missed) if wrong else 0.0
    if not 0 < value < 1:
        raise ValueError(
            "a threshold lies between 0 and 1, written like 0.99, 99% or 100:1, "
            "or is one of rare, normal and eager"
        )
    return value


def parse_duration(text: str) -> int:
    """Read seconds, or a time such as `5m` or `2 hours`."""
    text = _tight(text)
    if text in _OFF:
        return 0
    units = "s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?"
    if match := re.fullmatch(rf"(\d{{1,9}}(?:\.\d{{1,3}})?)({units})?", text):
        seconds = round(float(match[1]) * _SECONDS_IN[(match[2] or "s")[0]])
        if seconds <= MAX_DURATION:
            return seconds
    raise ValueError("a time is a number of seconds, or is written like 5m or 2h, up to 7d")


def parse_cap(text: str) -> int | None:
    """Read a number of actions a day, or `off` for no limit."""
    text = text.strip().lower()
    if text in _OFF:
        return None
    # Zero is refused because it reads as both "never" and "no limit".
    if re.fullmatch(r"\d{1,9}", text) and 1 <= int(text) <= MAX_CAP:
        return int(text)
    raise ValueError(f"a cap is a whole number from 1 to {MAX_CAP}, or off for no limit")


def parse_approval(text: str) -> float:
    """Read the share of actions that members should like, as `80%` or `0.8`."""
    if match := re.fullmatch(f"{_NUMBER}(%?)", _tight(text)):
        number = _number(match[1])
        share = number / 100 if match[2] or number > 1 else number
        if 0.1 <= share <= 1:
            return share
    raise ValueError("a target approval lies between 10% and 100%, written like 80% or 0.8")


def parse_reply(text: str) -> str:
    """Read the joke's wording, as one line without the quotation marks around it."""
    text = " ".join(text.split())
    if quoted := re.fullmatch(r'["“]([^"“”]*)["”]', text):
        text = quoted[1].strip()
    fits = len(text) <= MAX_REPLY_CHARS_WITH_LINKS and len(_LINK.sub("", text)) <= MAX_REPLY_CHARS
    if not text or not fits or UNPRINTABLE.search(text):
        raise ValueError(
            f"a reply is one line of 1 to {MAX_REPLY_CHARS} characters, "
            f"or {MAX_REPLY_CHARS_WITH_LINKS} with links"
        )
    return text


def _tight(text: str) -> str:
    """Remove the space in `99 %` and `5 min`, but not one between two numbers."""
    return re.sub(r" (?=[%:a-z])|(?<=:) ", "", " ".join(text.lower().split()))


def _number(text: str) -> float:
    return float(text.replace(",", "."))
