"""Finding an admin's excluded words in a message."""

import html
import unicodedata
from collections.abc import Iterable

import regex

from classifiers.text import MAX_MESSAGE_CHARS

_WORD_OR_EMOJI = regex.compile(r"[^\W_]+|\p{So}")
_ACCENT_OR_INVISIBLE = regex.compile(r"[\p{Mn}\p{Cf}]+")
_EMPHASIS = regex.compile(r"[*_~|`\\]+")
_ENDINGS = ("", "s", "es")


def searchable(text: str) -> str:
    """Reduce text to its words and emoji, without case, accents or punctuation."""
    plain = _ACCENT_OR_INVISIBLE.sub("", unicodedata.normalize("NFKD", html.unescape(text)))
    return " ".join(_WORD_OR_EMOJI.findall(plain.casefold()))


def contains_any(text: str, phrases: Iterable[str]) -> bool:
    """Say whether a text holds one of the phrases as whole words, or with a plural ending."""
    if len(text) > MAX_MESSAGE_CHARS:
        # The guard vetoes such a text anyway, and searching it could be slow.
        return True
    # Markup can separate two words or interrupt one, so both readings are searched.
    words = f" {searchable(text)} | {searchable(_EMPHASIS.sub('', text))} "
    return any(
        f" {phrase}{ending} " in words for phrase in map(searchable, phrases) for ending in _ENDINGS
    )
