"""Reads stretched words and common typos as the words that they are."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

COMMON_WORDS = 12_000
"""BERT's vocabulary is in order of frequency. A typo is corrected only to a word this early."""
EMOJI_READ = 3
_LONGEST_WORD = 20
_MOST_STRETCHES = 3

_WORD = re.compile(r"(?<![\w'])[a-z]{2,}(?![\w'])")
_STRETCH = re.compile(r"([a-z])\1{2,}")
_SHOUTED = re.compile(r"\b[A-Z]{2,}\b")
_CONTRACTIONS = """it's that's there's what's he's she's i'm i've you're you've you'll they're
    it'll can't won't don't doesn't didn't isn't wasn't aren't couldn't
    wouldn't shouldn't haven't"""
_TYPOS = {word.replace("'", ""): word for word in _CONTRACTIONS.split()} | {
    **{"teh": "the", "alot": "a lot", "soo": "so", "ur": "your", "tite": "tight"},
    **{"plz": "please", "pls": "please", "rly": "really", "realy": "really", "wayy": "way"},
}
_DOUBLED = frozenset({"too", "off", "loose"})
"""When stretched, these are meant more often than their commoner twins: to, of and lose."""


@dataclass(frozen=True)
class Speller:
    """Corrects against a tokenizer's vocabulary."""

    rank_of: Callable[[str], int | None]

    def correct(self, lower_case: str) -> str:
        """Return the text with each word that it can tell put right."""
        return _WORD.sub(lambda found: self._correct_word(found[0]), lower_case)

    def with_tone(self, cleaned: str, emoji: Sequence[str]) -> str:
        """Return what the sarcasm head reads: the words, with everything that carries tone.

        Punctuation stays. `^` marks capitals, `~` a stretched word, and emoji follow by name.
        """
        marked = f"{cleaned} ^" if cleaned.isupper() else _SHOUTED.sub(r"^\g<0>", cleaned)
        lower = marked.replace("\n", " ").casefold()
        stretched = " ~" if _STRETCH.search(lower) else ""
        names = "".join(f" {name.replace('_', ' ')}" for name in emoji[:EMOJI_READ])
        return self.correct(lower) + stretched + names

    def _correct_word(self, word: str) -> str:
        if word in _TYPOS:
            return _TYPOS[word]
        if self.rank_of(word) is not None:
            return word
        if _STRETCH.search(word):
            options = list(_unstretched(word))
            known = [(each not in _DOUBLED, self.rank_of(each), each) for each in options]
            best = min((each for each in known if each[1] is not None), default=None)
            shortened = best[2] if best else options[0]
            return _TYPOS.get(shortened, shortened)
        if not 4 <= len(word) <= _LONGEST_WORD:
            return word
        ranked = ((self.rank_of(each) or COMMON_WORDS, each) for each in _slips(word))
        rank, likeliest = min(ranked)
        return likeliest if rank < COMMON_WORDS else word


def _unstretched(word: str) -> Iterator[str]:
    """Yield each way to write the stretched letters once or twice, the shortest first."""
    parts = _STRETCH.split(word, _MOST_STRETCHES)
    choices = [(part, part * 2) if at % 2 else (part,) for at, part in enumerate(parts)]
    return map("".join, product(*choices))


def _slips(word: str) -> Iterator[str]:
    """Yield the word with two letters swapped back, or a doubled letter made single."""
    for at in range(1, len(word) - 1):
        first, second = word[at], word[at + 1]
        yield word[:at] + (first if first == second else second + first) + word[at + 2 :]
