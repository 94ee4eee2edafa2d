"""Splits lower-case text into words the way the English Web Treebank does."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# Longer runs are key-mashing; the cap bounds the tagger's padding.
MAX_WORD_CHARS = 24

_TOKEN = re.compile(
    r"""
      \b(?:do|does|did|is|are|was|were|has|have|had|would|could|should|ca|wo|ai)(?=nt\b)
    | \b(?:i(?=(?:m|ve)\b)|(?:you|they)(?=(?:re|ve|ll)\b)|(?:that|what|there|she|he)(?=s\b))
    | \b(?:(?:gon|wan)(?=na\b)|got(?=ta\b)|can(?=not\b))
    | \b\w+(?=n't\b) | n't\b | (?<=\w)'(?:s|m|d|re|ve|ll)\b
    | \d+(?:[.,:/]\d+)+
    | \w+
    | [.!?]+ | -+ | \S
    """,
    re.VERBOSE,
)


class Token(NamedTuple):
    """A word and its Penn Treebank tag."""

    word: str
    tag: str


Sentence = Sequence[Token]


def tokenise(text: str) -> list[str]:
    """Split off punctuation and contractions, with or without their apostrophes."""
    return [word[:MAX_WORD_CHARS] for word in _TOKEN.findall(text.replace("’", "'"))]
