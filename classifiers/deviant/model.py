"""DEviaNT as it is served: features for any model, and the paper's own classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from classifiers.deviant.features import feature_rows
from classifiers.deviant.lexicon import LEXICON_FILE, Lexicon
from classifiers.deviant.linear import Floats, LinearModel
from classifiers.deviant.tagger import TAGGER_FILE, Tagger
from classifiers.deviant.tokens import tokenise
from classifiers.verdict import Reason

PAPER_MODEL_FILE = "paper.json"
DEVIANT_FILES = (TAGGER_FILE, LEXICON_FILE, PAPER_MODEL_FILE)
MAX_WORDS = 256
"""Of a longer text only the end is measured, which bounds the cost of tagging."""


@dataclass(frozen=True)
class Deviant:
    """Turns normalised texts into the paper's features."""

    tagger: Tagger
    lexicon: Lexicon

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read the tagger and the lexicon of a bundle folder."""
        return cls(Tagger.load(folder), Lexicon.load(folder))

    def features(self, texts: Sequence[str]) -> Floats:
        """Return one row per text; the columns are `FEATURES`."""
        sentences = [tokenise(text)[-MAX_WORDS:] for text in texts]
        return feature_rows(self.tagger.tag_words(sentences), self.lexicon)


@dataclass(frozen=True)
class PaperScorer:
    """The published classifier, its output recalibrated on chat."""

    deviant: Deviant
    model: LinearModel

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read the tagger, the lexicon and the SVM of a bundle folder."""
        return cls(Deviant.load(folder), LinearModel.load(folder / PAPER_MODEL_FILE))

    def score(self, texts: Sequence[str]) -> list[tuple[float, tuple[Reason, ...]]]:
        """Return each normalised text's probability and its strongest reasons."""
        rows = self.deviant.features(texts)
        probabilities = self.model.probabilities(rows).tolist()
        return list(zip(probabilities, map(self.model.reasons, rows), strict=True))
