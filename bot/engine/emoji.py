"""What members' emoji and words mean as votes."""

import re

import emoji as emoji_names

from bot.config import FeedbackConfig
from bot.events import Emoji
from classifiers.errors import UserError
from classifiers.text import clean

REMOVE = "❌"
"""From a message's author, it takes the bot's action back."""

_TONES = re.compile("[\U0001f3fb-\U0001f3ff\ufe0f]|::skin-tone-\\d")
_CUSTOM = re.compile(r"<a?:\w+:(\d+)>")
_LAUGH = r"(?:(?:lol|lmao|(?:ha|he){1,9}h?) ?)?"
_CALL_OUT = re.compile(rf"{_LAUGH}(?:twss|that ?i?s what she said) ?{_LAUGH}")
_LONGEST_CALL_OUT = 200


def canonical(spelling: str) -> str:
    """Reduce an emoji, a Slack name or a custom emoji to one spelling, without skin tone."""
    name = _CUSTOM.sub(r"\1", _TONES.sub("", spelling.strip())).strip(":").lower()
    symbol = emoji_names.emojize(f":{name}:", language="alias")
    return name if symbol.startswith(":") else _TONES.sub("", symbol)


def is_call_out(text: str) -> bool:
    """Say whether a message is a member making the joke, and little else."""
    lower = text.lower()
    if len(text) > _LONGEST_CALL_OUT or ("twss" not in lower and "she said" not in lower):
        return False
    words = re.findall(r"[^\W_]+", clean(text).lower().replace("'", ""))
    return _CALL_OUT.fullmatch(" ".join(words)) is not None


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
