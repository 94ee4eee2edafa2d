"""Every feature of section 3.3, as one row of numbers per sentence."""

from collections.abc import Sequence

import numpy as np

from classifiers.deviant.lexicon import UNSEXY, Lexicon
from classifiers.deviant.linear import Feature, Floats
from classifiers.deviant.phrases import Parts
from classifiers.deviant.structure import STRUCTURE_FEATURES, structure_features
from classifiers.deviant.tokens import Sentence
from classifiers.deviant.words import BODY_PARTS, SEXUAL_NOUNS

FEATURE_GROUPS = {
    "noun euphemisms": (
        Feature("a sexual noun", "no sexual noun"),
        Feature("a body part", "no body part"),
        Feature("a noun that cannot be a euphemism", "no noun that rules out a euphemism"),
        Feature("nouns that could be euphemisms", "no noun that sounds like a euphemism"),
    ),
    "structural elements": (
        Feature("a verb unknown in racy talk", "no verb unknown in racy talk"),
        Feature("a phrase unknown in racy talk", "no phrase unknown in racy talk"),
        Feature("phrases typical of racy talk", "no phrase typical of racy talk"),
        Feature("adjectives typical of racy talk", "no adjective typical of racy talk"),
        Feature("an adjective unknown in racy talk", "no adjective unknown in racy talk"),
    ),
    "basic structure": STRUCTURE_FEATURES,
}
FEATURES = tuple(feature for group in FEATURE_GROUPS.values() for feature in group)


def feature_rows(sentences: Sequence[Sentence], lexicon: Lexicon) -> Floats:
    """Measure tagged sentences; the columns are `FEATURES`."""
    rows = np.empty((len(sentences), len(FEATURES)))
    for row, sentence in zip(rows, sentences, strict=True):
        parts = Parts.of(sentence)
        row[:] = (
            _noun_euphemisms(parts, lexicon)
            + _structural_elements(parts, lexicon)
            + structure_features(sentence)
        )
    return rows


def _noun_euphemisms(parts: Parts, lexicon: Lexicon) -> list[float]:
    sexiness = [
        lexicon.noun_sexiness(noun)
        for noun in parts.nouns
        if noun not in SEXUAL_NOUNS and noun not in BODY_PARTS
    ]
    has_body_part = not BODY_PARTS.isdisjoint(parts.nouns)
    return [parts.has_sexual_noun, has_body_part, UNSEXY in sexiness, _mean(sexiness)]


def _structural_elements(parts: Parts, lexicon: Lexicon) -> list[float]:
    sexiness = [lexicon.verb_sexiness(phrase) for phrase in parts.verb_phrases]
    return [
        any(verb not in lexicon.verbs for verb in parts.verbs),
        0 in sexiness,
        _mean(sexiness),
        _mean([lexicon.adjective_sexiness(adjective) for adjective in parts.adjectives]),
        any(adjective not in lexicon.adjectives for adjective in parts.adjectives),
    ]


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else 0.0
