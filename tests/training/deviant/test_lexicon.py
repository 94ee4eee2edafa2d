"""The sexiness functions, against values worked out from a tiny corpus."""

from math import hypot, log

import pytest

from classifiers.deviant.lexicon import LEXICON_FILE, UNSEXY, Lexicon
from classifiers.deviant.phrases import Parts
from tests.training.toy_world import tagged
from training.deviant import lexicon as builder


def corpus(*sentences):
    return [Parts.of(tagged(sentence)) for sentence in sentences]


DOMAIN = corpus(
    "i/PRP like/VBP it/PRP ,/, a/DT hard/JJ penis/NN",
    "you/PRP hold/VBP a/DT big/JJ hard/JJ penis/NN",
)
CONTRAST = corpus(
    "i/PRP like/VBP it/PRP ./. i/PRP like/VBP it/PRP",
    "a/DT hard/JJ rod/NN",
    "a/DT big/JJ red/JJ door/NN",
    "a/DT big/JJ old/JJ dull/JJ legal/JJ form/NN",
    "we/PRP discuss/VBP safe/JJ sex/NN",
    "a/DT hard/JJ rod/NN",
)
LEXICON = builder.build_lexicon(DOMAIN, CONTRAST)


def test_noun_sexiness_is_the_tf_idf_cosine_with_a_euphemism_target():
    # Five nouns have adjectives; "hard" modifies two of them, "big" three and "red" one.
    hard, big, red = (1 + log((1 + 5) / (1 + nouns)) for nouns in (2, 3, 1))
    target = hypot(2 * hard, big)
    assert LEXICON.noun_sexiness("rod") == pytest.approx(2 * hard / target)
    assert LEXICON.noun_sexiness("door") == pytest.approx(big * big / target / hypot(big, red))


def test_a_noun_with_three_foreign_adjectives_to_one_shared_is_unsexy():
    assert LEXICON.noun_sexiness("form") == LEXICON.noun_sexiness("unseen") == UNSEXY


@pytest.mark.parametrize(
    ("paper_sentences", "kept"), [(800, {"rod"}), (799, set()), (1600, {"rod", "door"})]
)
def test_the_count_cut_offs_scale_with_the_corpus(monkeypatch, paper_sentences, kept):
    # 200 in 800 is 2 in these 8 sentences.
    monkeypatch.setattr(builder, "PAPER_SENTENCES", paper_sentences)
    assert builder.build_lexicon(DOMAIN, CONTRAST).nouns.keys() == kept


def test_adjective_sexiness_is_relative_frequency_in_the_domain():
    assert LEXICON.adjectives == pytest.approx({"hard": 2 / 3, "big": 1 / 3, "safe": 0})


def test_verb_sexiness_weighs_both_corpora_equally_and_counts_sentences():
    assert LEXICON.verb_sexiness("i like it") == pytest.approx((1 / 2) / (1 / 2 + 1 / 6))
    assert LEXICON.verb_sexiness("you hold big hard SN") == 1
    assert LEXICON.verb_sexiness("discuss safe SN") == 0
    assert LEXICON.verbs.keys() == {"like", "hold"}


def test_a_saved_lexicon_is_the_same_and_quotes_no_phrase(tmp_path):
    LEXICON.save(tmp_path)
    assert Lexicon.load(tmp_path) == LEXICON
    assert " " not in (tmp_path / LEXICON_FILE).read_text()
