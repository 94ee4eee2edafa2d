"""Which emoji are votes, in any platform's spelling."""

import re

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
    # Slack's names come from this table. It takes 6 MB, which a bot on Discord never needs.
    from emoji_data_python import emoji_short_names  # type: ignore[import-untyped]

    name = name.lower()
    if known := emoji_short_names.get(name):
        return _TONES.sub("", known.char)
    symbol = emoji_names.emojize(f":{name}:", language="alias")
    return name if symbol.startswith(":") else _TONES.sub("", symbol)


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
