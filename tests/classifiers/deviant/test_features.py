import pytest

from classifiers.deviant.features import FEATURES, feature_rows
from classifiers.deviant.lexicon import Lexicon, phrase_key
from tests.training.toy_world import tagged

LEXICON = Lexicon(
    nouns={"rod": 0.8, "banana": 0.4},
    adjectives={"big": 0.3, "plain": 0.0},
    verbs={"hold": 2, "eat": 1},
    phrases={phrase_key("you hold big NN"): 0.9},
)


def measured(sentence):
    (row,) = feature_rows([tagged(sentence)], LEXICON)
    return {feature.high: value for feature, value in zip(FEATURES, row, strict=True) if value}


def test_every_feature_of_one_sentence():
    sentence = "you/PRP hold/VBP big/JJ rod/NN ,/, you/PRP eat/VBP plain/JJ banana/NN"
    assert measured(sentence) == pytest.approx(
        {
            "nouns that could be euphemisms": 0.6,
            "a phrase unknown in racy talk": 1,
            "phrases typical of racy talk": 0.45,
            "adjectives typical of racy talk": 0.15,
            "many words": 8,
            "much punctuation": 1,
            "at least one comma": 1,
            "the subject is “you”": 1,
        }
        | {
            f"{step} one {name}": 1
            for step in ("at least", "more than")
            for name in (
                "“you”",
                "personal pronoun",
                "present-tense verb",
                "adjective",
                "singular noun",
            )
        }
    )


@pytest.mark.parametrize(
    ("sentence", "present", "absent"),
    [
        ("condom/NN", "a sexual noun", "a noun that cannot be a euphemism"),
        ("knees/NNS", "a body part", "a noun that cannot be a euphemism"),
        ("come/VB back/RB", "a verb unknown in racy talk", "a body part"),
        ("invoice/NN", "a noun that cannot be a euphemism", "a sexual noun"),
        ("fiscal/JJ", "an adjective unknown in racy talk", "the subject is a noun"),
        ("help/VB him/PRP sam/NNP", "the subject is another pronoun", "the subject is a name"),
        ("sam/NNP it/PRP", "the subject is a name", "the subject is “it”"),
    ],
)
def test_yes_or_no_features(sentence, present, absent):
    assert present in measured(sentence)
    assert absent not in measured(sentence)


def test_an_empty_sentence_has_no_features():
    assert measured("") == {}
