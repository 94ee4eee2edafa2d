"""A message, taken apart for the models."""

from typing import NamedTuple, Self

from classifiers.text import MAX_MESSAGE_CHARS, clean, emoji_in, normalise, quoted

_MAX_CLEANED_CHARS = MAX_MESSAGE_CHARS * 11 // 10
"""A little over, since an ordinary "…" becomes three characters."""


class MessageParts(NamedTuple):
    """Any part may be empty. All are, if the message is too long."""

    cleaned: str = ""
    words: str = ""
    """The cleaned text, normalised."""
    emoji: tuple[str, ...] = ()
    quote: str = ""
    """The words of its block quotes, normalised, which only the guard reads."""
    too_long: bool = False

    @classmethod
    def of(cls, raw: str) -> Self:
        """Clean and divide a raw message."""
        if len(raw) > MAX_MESSAGE_CHARS:
            return cls(too_long=True)
        cleaned, quote = clean(raw), quoted(raw)
        # Unicode normalisation can turn one character into several.
        if len(cleaned) + len(quote) > _MAX_CLEANED_CHARS:
            return cls(too_long=True)
        return cls(cleaned, normalise(cleaned), tuple(emoji_in(raw)), quote and normalise(quote))
