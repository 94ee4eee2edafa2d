"""Shows whether noun sexiness tells the nouns of jokes from the nouns of other sentences."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from classifiers.deviant.lexicon import UNSEXY
from classifiers.deviant.model import Deviant
from classifiers.deviant.phrases import Parts
from classifiers.deviant.words import BODY_PARTS, SEXUAL_NOUNS
from training.cache import cached
from training.deviant.folds import LexiconSource
from training.metrics import Scores, auc, bootstrap, by_label
from training.papers.fingerprint import cache_file
from training.tables import Cell, Table

PAPER_EXAMPLES = ("rod", "meat", "banana", "door")


def noun_table(
    deviant: Deviant,
    source: Callable[[], LexiconSource],
    test: tuple[Sequence[str], Sequence[int]],
    cache: Path,
    seed: int,
) -> Table:
    """Compare the bundled noun sexiness with the counted one, on labelled normalised texts."""
    texts, labels = test
    found = [
        (noun, label)
        for sentence, label in zip(deviant.tagger.tag(texts), labels, strict=True)
        for noun in Parts.of(sentence).nouns
        if noun not in SEXUAL_NOUNS and noun not in BODY_PARTS
    ]

    def look_up(nouns: Mapping[str, float]) -> Scores:
        wanted = [*PAPER_EXAMPLES, *(noun for noun, _ in found)]
        return np.array([nouns.get(noun, UNSEXY) for noun in wanted], dtype=np.float64)

    def counted() -> Scores:
        return look_up(replace(source(), estimated_nouns=None).lexicon().nouns)

    rows: list[list[Cell]] = []
    for name, values in {
        "Estimated by BERT (bundled)": look_up(deviant.lexicon.nouns),
        "Counted": cached(cache_file(cache, "counted nouns"), counted),
    }.items():
        examples, rest = values[: len(PAPER_EXAMPLES)], values[len(PAPER_EXAMPLES) :]
        in_jokes, in_others = by_label(rest, [label for _, label in found])
        rows.append([name, *examples.tolist(), bootstrap(auc, in_jokes, in_others, seed=seed)])
    columns = ["Adjective vectors", *PAPER_EXAMPLES, "AUC, nouns of jokes against other nouns"]
    return Table("noun-sexiness", "Noun sexiness", columns, rows)
