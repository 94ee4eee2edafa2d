import numpy as np
import pytest

from classifiers.deviant.features import FEATURES
from classifiers.deviant.model import DEVIANT_FILES, Deviant, PaperScorer
from classifiers.deviant.phrases import Parts
from classifiers.deviant.tagger import Tagger
from classifiers.errors import UserError
from tests.training.toy_world import tagged, write_rows
from training.data import DataFolder
from training.deviant.corpora import balanced_training_set, domain_texts
from training.deviant.folds import LexiconSource
from training.deviant.svm import calibrated, logistic_svm, svm_weights
from training.deviant.tagger import accuracy, read_treebank
from training.deviant.train import lexicon_source, out_of_fold_features

UNKNOWN_VERB = [feature.high for feature in FEATURES].index("a verb unknown in racy talk")


def test_the_tagger_learns_the_treebank(toy_data, toy_bundle):
    assert accuracy(Tagger.load(toy_bundle), read_treebank(toy_data, "dev")) > 0.98


def test_the_bundle_serves_and_holds_no_path(toy_bundle):
    texts = ["it is so big and you push rod", "the new report ended on monday"]
    (joke, _), (plain, _) = PaperScorer.load(toy_bundle).score(texts)
    assert joke > 0.5 > plain
    for name in DEVIANT_FILES:
        assert str(toy_bundle.parent).encode() not in (toy_bundle / name).read_bytes()


def test_no_word_for_a_child_or_a_body_part_gets_a_noun_sexiness(toy_bundle):
    nouns = Deviant.load(toy_bundle).lexicon.nouns
    assert {"rod", "door"} <= nouns.keys()
    assert not {"toddler", "arm", "penis"} & nouns.keys()


def test_the_same_data_and_seed_rebuild_the_bundled_lexicon(toy_data, toy_bundle):
    deviant, unread = Deviant.load(toy_bundle), ["you push the door"]
    assert lexicon_source(toy_data, deviant, 0).lexicon() == deviant.lexicon
    assert (out_of_fold_features(toy_data, toy_bundle, unread, 0) == deviant.features(unread)).all()


def test_a_text_in_the_corpus_is_measured_without_itself():
    sentence = tagged("i/PRP yank/VBP it/PRP")
    contrast = {str(number): Parts.of(tagged("hello/UH")) for number in range(9)}
    source = LexiconSource({"i yank it": Parts.of(sentence)}, contrast)
    rows = source.out_of_fold(["i yank it", "an unread text"], [sentence, sentence])
    assert rows[:, UNKNOWN_VERB].tolist() == [1, 0]


def test_the_training_set_is_balanced(toy_data):
    _, labels = balanced_training_set(toy_data, 0)
    assert (labels.count(1), labels.count(0)) == (200, 200)


def test_advice_joins_the_domain_only_with_a_sexual_noun(toy_data):
    domain = domain_texts(toy_data)
    assert "the big penis moved" in domain
    assert "the big rod moved" not in domain


def test_exported_weights_rank_as_the_svm_does_and_calibrate_at_even_odds():
    rng = np.random.default_rng(0)
    # The true log-odds are twice the first feature over 50; the second is noise.
    jokes, chat = (rng.normal([mean, 0], [50, 1], (n, 2)) for mean, n in ((50, 400), (-50, 4000)))
    svm = logistic_svm(0).fit(np.vstack([jokes, chat[:400]]), np.repeat([1, 0], 400))
    model = calibrated(FEATURES[:2], svm_weights(svm), 0, jokes, chat)
    assert (model.log_odds(jokes).argsort() == svm.predict_proba(jokes)[:, 1].argsort()).all()
    assert model.log_odds(np.array([[0, 0], [50, 0]])) == pytest.approx([0, 2], abs=0.25)


@pytest.mark.parametrize(
    ("lines", "message"), [(["# ok", "1 word NN"], "row 2: expected ten"), ([""], "no sentences")]
)
def test_a_malformed_treebank_is_named(tmp_path, lines, message):
    write_rows(tmp_path / "corpora/en_ewt-ud-train.conllu.gz", lines)
    with pytest.raises(UserError, match=f"en_ewt-ud-train.conllu.gz.*{message}"):
        read_treebank(DataFolder(tmp_path), "train")
