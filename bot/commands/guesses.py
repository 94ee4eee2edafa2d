"""What to say about a word that is no command or choice."""

import difflib
from collections.abc import Collection

from bot.commands import wording

_OPPOSITES = (
    ("optout", "optin"),
    ("disable", "enable"),
    ("pause", "resume"),
    ("exclude", "unexclude"),
    ("off", "on"),
    ("forbid", "allow"),
    ("remove", "add"),
    ("opted-in", "everyone"),
)
_NEGATIONS = ("un", "no", "dont", "don't", "don’t", "dis", "de", "anti", "never", "stop", "cancel")
_LONGEST_ECHO = 40


def with_opposite(word: str) -> tuple[str, ...]:
    """Return a word alone, or the pair that it forms with its opposite, in a fixed order."""
    return next((pair for pair in _OPPOSITES if word in pair), (word,))


def guess(word: str, known: Collection[str]) -> list[str]:
    """List what a mistyped word may have meant, never favouring one of two opposites.

    Opposites are often spelled alike, so the nearest spelling says nothing about which was meant.
    """
    word = word[:_LONGEST_ECHO].lower()
    for nearest in difflib.get_close_matches(word, known, n=1):
        pair = [each for each in with_opposite(nearest) if each in known]
        is_negated = word.startswith(_NEGATIONS) and not nearest.startswith(_NEGATIONS)
        if len(pair) > 1 or not is_negated:
            return pair
    return []


def unknown(word: str, guesses: Collection[str]) -> str:
    """Say that a word is not known, and offer the guesses."""
    offer = f" Did you mean {' or '.join(guesses)}?" if guesses else ""
    return f"I do not know {echo(word)}.{offer}"


def echo(text: str) -> str:
    """Quote the start of what was typed."""
    return f'"{wording.shorten(text, _LONGEST_ECHO)}"'
