"""Out-of-fold features: no training row may be measured by a lexicon that has read it."""

import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from classifiers.deviant.features import FEATURES, feature_rows
from classifiers.deviant.lexicon import Lexicon
from classifiers.deviant.linear import Floats
from classifiers.deviant.phrases import Parts
from classifiers.deviant.tagger import Tagger
from classifiers.deviant.tokens import Sentence
from training.deviant.lexicon import build_lexicon

FOLDS = 20
TAGGED_TOGETHER = 5000

Corpus = Mapping[str, Parts]
"""Each distinct normalised text, and its parts."""


def tag_all(tagger: Tagger, texts: Sequence[str]) -> list[Sentence]:
    """Tag many texts, with a progress bar."""
    return [
        sentence
        for start in tqdm(range(0, len(texts), TAGGED_TOGETHER), "tagging")
        for sentence in tagger.tag(texts[start : start + TAGGED_TOGETHER])
    ]


def parse_corpus(tagger: Tagger, texts: Sequence[str]) -> Corpus:
    """Tag a corpus and take its sentences apart."""
    return dict(zip(texts, map(Parts.of, tag_all(tagger, texts)), strict=True))


@dataclass(frozen=True)
class LexiconSource:
    """Everything that a lexicon is built from."""

    domain: Corpus
    contrast: Corpus
    estimated_nouns: Mapping[str, float] | None = None

    def lexicon(self, without_fold: int | None = None) -> Lexicon:
        """Build the lexicon from every sentence, or from all but one fold."""
        domain, contrast = (
            [parts for text, parts in corpus.items() if _fold(text) != without_fold]
            for corpus in (self.domain, self.contrast)
        )
        return build_lexicon(domain, contrast, self.estimated_nouns)

    def out_of_fold(self, texts: Sequence[str], tagged: Sequence[Sentence]) -> Floats:
        """Measure each text with the whole lexicon or, if that has read it, without its fold."""
        by_fold = defaultdict(list)
        for row, text in enumerate(texts):
            read = text in self.domain or text in self.contrast
            by_fold[_fold(text) if read else None].append(row)
        features = np.empty((len(texts), len(FEATURES)))
        for fold, rows in tqdm(by_fold.items(), "folds"):
            features[rows] = feature_rows([tagged[row] for row in rows], self.lexicon(fold))
        return features


def _fold(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) % FOLDS
