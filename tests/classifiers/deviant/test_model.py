import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifiers.deviant.features import FEATURES
from classifiers.deviant.model import MAX_WORDS, PaperScorer
from classifiers.manifest import BUNDLED


@pytest.fixture(scope="module")
def scorer():
    return PaperScorer.load(BUNDLED)


def test_the_bundled_model_was_trained_on_todays_features(scorer):
    assert tuple(scorer.model.features) == FEATURES


def test_the_bundled_tagger_reads_lower_case_chat(scorer):
    (sentence,) = scorer.deviant.tagger.tag(["i cant hold the big box"])
    assert [token.tag for token in sentence] == ["PRP", "MD", "RB", "VB", "DT", "JJ", "NN"]


def test_noun_sexiness_agrees_with_the_papers_examples(scorer):
    lexicon = scorer.deviant.lexicon
    high = np.percentile(list(lexicon.nouns.values()), 90)
    assert min(lexicon.noun_sexiness("rod"), lexicon.noun_sexiness("meat")) > high
    assert lexicon.noun_sexiness("banana") > lexicon.noun_sexiness("door")


def test_a_set_up_outscores_plain_chat_and_says_why(scorer):
    texts = ["it's too big, it won't fit", "the meeting moved to tuesday"]
    (joke, reasons), (plain, _) = scorer.score(texts)
    assert joke > 0.9 > 0.5 > plain
    assert "adjectives typical of racy talk" in [reason.feature for reason in reasons]


@settings(max_examples=20)
@given(st.lists(st.text(max_size=40), max_size=5))
def test_any_text_scores_the_same_alone_and_in_a_batch(scorer, texts):
    alone = [scorer.score([text])[0][0] for text in texts]
    assert [probability for probability, _ in scorer.score(texts)] == pytest.approx(alone)


def test_only_the_end_of_a_very_long_text_is_measured(scorer):
    end = "it is big , " * (MAX_WORDS // 4)
    long, short = scorer.deviant.features(["the door closed . " * 900 + end, end])
    assert long.tolist() == short.tolist()
