"""The three sexiness functions of section 3.2, as look-up tables."""

import json
from dataclasses import asdict, dataclass
from hashlib import blake2b
from pathlib import Path
from typing import Self

LEXICON_FILE = "lexicon.json"
UNSEXY = 1e-7
"""The paper's noun sexiness for nouns that are rare or unlike any sexual noun."""


def phrase_key(phrase: str) -> str:
    """Hash a verb phrase: a short sentence can be one, and the lexicon must quote nobody."""
    return blake2b(phrase.encode(errors="replace"), digest_size=6).hexdigest()


@dataclass(frozen=True)
class Lexicon:
    """What a domain corpus and a contrast corpus say about words."""

    nouns: dict[str, float]
    adjectives: dict[str, float]
    """Every adjective seen in the domain or beside a sexual noun, the latter alone scoring 0."""
    verbs: dict[str, int]
    """How many domain sentences hold each verb."""
    phrases: dict[str, float]

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read the lexicon of a bundle folder."""
        return cls(**json.loads((folder / LEXICON_FILE).read_bytes()))

    def save(self, folder: Path) -> None:
        """Write it sorted, so that the order of the corpus leaves no trace."""
        text = json.dumps(asdict(self), sort_keys=True, separators=(",", ":"))
        (folder / LEXICON_FILE).write_text(text, encoding="utf-8")

    def noun_sexiness(self, noun: str) -> float:
        """NS: how alike its adjectives are to those of the nearest euphemism target."""
        return self.nouns.get(noun, UNSEXY)

    def adjective_sexiness(self, adjective: str) -> float:
        """AS: its share of the adjectives in the domain."""
        return self.adjectives.get(adjective, 0.0)

    def verb_sexiness(self, phrase: str) -> float:
        """VS: the chance that a sentence with this phrase is from the domain, at even odds."""
        return self.phrases.get(phrase_key(phrase), 0.0)
