"""Builds the bundled lexicon and the published DEviaNT."""

from collections.abc import Sequence
from pathlib import Path

from sklearn.dummy import DummyClassifier

from classifiers.deviant.features import FEATURES
from classifiers.deviant.linear import Floats
from classifiers.deviant.model import PAPER_MODEL_FILE, Deviant
from classifiers.deviant.tagger import Tagger
from classifiers.errors import UserError
from classifiers.text import prepare
from training.data import DataFolder
from training.deviant.corpora import balanced_training_set, contrast_texts, domain_texts, prepared
from training.deviant.folds import Corpus, LexiconSource, parse_corpus, tag_all
from training.deviant.masked_words import MASKED_WORD_MODEL, estimate_noun_sexiness
from training.deviant.svm import calibrated, deviant_svm, svm_weights


def train_deviant(
    data: DataFolder, out: Path, seed: int, masked_word_model: str | None = MASKED_WORD_MODEL
) -> None:
    """Write the lexicon and the paper's SVM into a bundle folder that holds a tagger.

    With no masked-word model, noun sexiness is counted, which suits a large domain corpus.
    """
    texts, labels = balanced_training_set(data, seed)
    dev_jokes = [text for text, label in zip(*prepared(data, "twss/dev"), strict=True) if label]
    dev_chat = [text for text in map(prepare, data.texts("chat/dev")) if text]
    tagger = Tagger.load(out)
    domain, contrast = _corpora(data, tagger, seed)
    nouns = None
    if masked_word_model:
        nouns = estimate_noun_sexiness(
            tagger, [*domain.values(), *contrast.values()], masked_word_model
        )
    source = LexiconSource(domain, contrast, nouns)

    features = source.out_of_fold(texts, tag_all(tagger, texts))
    svm = deviant_svm(seed).fit(features, labels).estimator_
    if isinstance(svm, DummyClassifier):
        raise UserError("No training joke is 99% certain, so MetaCost kept none. Add more jokes.")
    deviant = Deviant(tagger, source.lexicon())
    jokes, chat = deviant.features(dev_jokes), deviant.features(dev_chat)
    calibrated(FEATURES, svm_weights(svm), 0.0, jokes, chat).save(out / PAPER_MODEL_FILE)
    deviant.lexicon.save(out)


def lexicon_source(data: DataFolder, deviant: Deviant, seed: int) -> LexiconSource:
    """Rebuild what `train_deviant` made a lexicon from, given the same data and seed."""
    return LexiconSource(*_corpora(data, deviant.tagger, seed), deviant.lexicon.nouns)


def out_of_fold_features(data: DataFolder, bundle: Path, texts: Sequence[str], seed: int) -> Floats:
    """Measure normalised training texts, each with a lexicon that has not read it."""
    deviant = Deviant.load(bundle)
    return lexicon_source(data, deviant, seed).out_of_fold(texts, tag_all(deviant.tagger, texts))


def _corpora(data: DataFolder, tagger: Tagger, seed: int) -> tuple[Corpus, Corpus]:
    domain, contrast = domain_texts(data), contrast_texts(data, seed)
    return parse_corpus(tagger, domain), parse_corpus(tagger, contrast)
