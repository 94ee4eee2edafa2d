"""Finds the nouns, adjectives and verb phrases of a tagged sentence (sections 3.1 and 3.2)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import Self

from classifiers.deviant.tokens import Sentence, Token
from classifiers.deviant.words import BODY_PARTS, SEXUAL_NOUNS

COMMON_NOUN_TAGS = frozenset({"NN", "NNS"})
PROPER_NOUN_TAGS = frozenset({"NNP", "NNPS"})
PUNCTUATION_TAGS = frozenset({".", ",", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"})
_NOUN_TAGS = COMMON_NOUN_TAGS | PROPER_NOUN_TAGS
_IGNORED_TAGS = PUNCTUATION_TAGS | {"DT"}
_BORDER_PRONOUNS = frozenset({"i", "you", "it", "me"})


@dataclass(frozen=True, slots=True)
class Parts:
    """What the sexiness functions read in one sentence."""

    nouns: tuple[str, ...]
    adjectives: tuple[str, ...]
    verbs: tuple[str, ...]
    verb_phrases: tuple[str, ...]
    modifiers: tuple[tuple[str, str], ...]
    """Each noun paired with each adjective in the run just before it."""

    @classmethod
    def of(cls, sentence: Sentence) -> Self:
        """Take a tagged sentence apart."""
        # The treebank has too few sexual nouns for the tagger to know them.
        tokens = [Token(word, "NN" if word in SEXUAL_NOUNS else tag) for word, tag in sentence]
        return cls(
            nouns=tuple(word for word, tag in tokens if tag in COMMON_NOUN_TAGS),
            adjectives=tuple(word for word, tag in tokens if tag.startswith("JJ")),
            verbs=tuple(word for word, tag in tokens if tag.startswith("VB")),
            verb_phrases=tuple(
                phrase
                for _, clause in groupby(tokens, lambda token: token.tag == ".")
                for phrase in _verb_phrases([t for t in clause if t.tag not in _IGNORED_TAGS])
            ),
            modifiers=tuple(_modifiers(tokens)),
        )

    @property
    def has_sexual_noun(self) -> bool:
        """Say whether any noun is in SN."""
        return not SEXUAL_NOUNS.isdisjoint(self.nouns)


def _verb_phrases(tokens: Sentence) -> Iterator[str]:
    """Yield, for each verb, the stretch between the nearest noun or pronoun on either side."""
    words = [_generic(token) for token in tokens]
    left: int | None = None
    starts: list[tuple[int, int]] = []
    for at, (word, tag) in enumerate(tokens):
        if tag in _NOUN_TAGS or word in _BORDER_PRONOUNS:
            yield from (" ".join(words[start : at + 1]) for start, _ in starts)
            left, starts = at, []
        elif tag.startswith("VB"):
            starts.append((at if left is None else left, at))
    yield from (" ".join(words[start : verb + 1]) for start, verb in starts)


def _generic(token: Token) -> str:
    word, tag = token
    if word in SEXUAL_NOUNS:
        return "SN"
    if tag in PROPER_NOUN_TAGS:
        return "NNP"
    if tag in COMMON_NOUN_TAGS and word not in BODY_PARTS:
        return "NN"
    return "CD" if tag == "CD" else word


def _modifiers(tokens: Sentence) -> Iterator[tuple[str, str]]:
    for at, (noun, tag) in enumerate(tokens):
        if tag in COMMON_NOUN_TAGS:
            before = (tokens[earlier] for earlier in reversed(range(at)))
            run = takewhile(lambda token: token.tag.startswith("JJ") or token.tag == ",", before)
            if at and tokens[at - 1].tag != ",":
                yield from ((noun, token.word) for token in run if token.tag != ",")
