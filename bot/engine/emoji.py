"""Which emoji are votes, in any platform's spelling."""

import json
import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import emoji as emoji_names

from bot.config import FeedbackConfig
from bot.events import Emoji
from classifiers.errors import UserError

REMOVE = "❌"
"""From a message's author or an admin, it takes the bot's action back."""

_TONES = re.compile("[\U0001f3fb-\U0001f3ff\ufe0f]|::skin-tone-\\d(?:-\\d)?")
_ID = re.compile(r"\d{5,}")
_CUSTOM = re.compile(r"<a?:\w+:(\d+)>")


def canonical(spelling: str) -> str:
    """Reduce an emoji, a Slack name or a custom emoji to one spelling, without skin tone."""
    name = _CUSTOM.sub(r"\1", _TONES.sub("", spelling.strip())).strip(":")
    if emoji_names.is_emoji(name) or _ID.fullmatch(name):
        return name
    name = name.lower()
    if known := _slack_names().get(name):
        return _TONES.sub("", known)
    symbol = emoji_names.emojize(f":{name}:", language="alias")
    return name if symbol.startswith(":") else _TONES.sub("", symbol)


@cache
def _slack_names() -> dict[str, str]:
    """Read the emoji-data table, which Slack uses. Importing its package would keep 5 MB of it."""
    names: dict[str, str] = {}

    def add(entry: dict[str, Any]) -> None:
        for name in entry.get("short_names", ()):
            names[name] = "".join(chr(int(code, 16)) for code in entry["unified"].split("-"))

    table = distribution("emoji-data-python").locate_file("emoji_data_python/data/emoji.json")
    json.loads(Path(str(table)).read_bytes(), object_hook=add)
    return names


class VoteEmoji:
    """The configured emoji."""

    def __init__(self, config: FeedbackConfig) -> None:
        up, down = set(map(canonical, config.up)), set(map(canonical, config.down))
        if both := up & down:
            raise UserError(f"{min(both)} is in both feedback.up and feedback.down. Keep one.")
        self._values = dict.fromkeys(up, 1) | dict.fromkeys(down, -1)
        thumbs = (Emoji.UP, Emoji.DOWN) if config.seed else ()
        self.seeds = [thumb for thumb in thumbs if thumb in self._values]
        """What the bot puts on its own replies, to invite votes."""

    def matters(self, emoji: str) -> bool:
        """Say whether an emoji could be a vote anywhere."""
        return emoji in self._values or emoji in (REMOVE, Emoji.JOKE, Emoji.SARCASM)

    def value(self, emoji: str) -> int:
        """Return what an emoji on one of the bot's replies is worth: 1, -1 or 0."""
        return self._values.get(emoji, 0)
