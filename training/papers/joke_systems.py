"""The baselines of Kiddon and Brun's section 4.2, and variations on DEviaNT."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from classifiers.deviant.features import FEATURE_GROUPS, feature_rows
from classifiers.deviant.linear import Floats
from classifiers.deviant.model import Deviant
from classifiers.deviant.tokens import Sentence, tokenise
from classifiers.text import prepare
from training.data import DataFolder
from training.deviant.corpora import balanced_training_set, domain_texts
from training.deviant.folds import LexiconSource, parse_corpus, tag_all
from training.deviant.svm import deviant_svm, logistic_svm, with_metacost
from training.deviant.train import lexicon_source
from training.metrics import Scores
from training.papers.brown import read_brown
from training.papers.peer import peer_scores

Systems = dict[str, Callable[[], Scores]]
"""Each system's name, and a call that trains it and scores the test texts."""

BROWN = "corpora/brown.zip"
CHAT_CONTRAST = "chat/train"
OTHER_SEEDS = 4
_GROUP_OF_COLUMN = [name for name, group in FEATURE_GROUPS.items() for _ in group]


class JokeSystems:
    """Trains every system on the paper's balanced set. Nothing is tagged until it is needed."""

    def __init__(self, data: DataFolder, bundle: Path, raw_texts: Sequence[str], seed: int) -> None:
        self._data, self._seed, self._deviant = data, seed, Deviant.load(bundle)
        self._training, self._labels = balanced_training_set(data, seed)
        self._texts = [prepare(text) for text in raw_texts]

    def baselines(self) -> Systems:
        """Return the paper's seven baselines."""
        svm = logistic_svm(self._seed)
        learners = {
            "Naive Bayes": (MultinomialNB(), 1),
            "Unigram SVM": (svm, 1),
            "Unigram and bigram SVM": (svm, 2),
        }
        basic = partial(self._groups, deviant_svm(self._seed), "basic structure")
        systems: Systems = {"Basic Structure": basic}
        for name, (learner, longest) in learners.items():
            systems[name] = partial(self._ngrams, learner, longest)
            costly = with_metacost(learner, self._seed)
            systems[f"{name}, MetaCost"] = partial(self._ngrams, costly, longest)
        return systems

    def ablations(self) -> Systems:
        """Return DEviaNT, then DEviaNT with one thing changed at a time."""
        plain = partial(self._groups, logistic_svm(self._seed))
        systems: Systems = {
            "Nothing changed": partial(self._groups, deviant_svm(self._seed), *FEATURE_GROUPS),
            "Noun sexiness counted": lambda: self._deviant_scores(
                replace(self.source, estimated_nouns=None)
            ),
            "No training jokes in the domain": self._without_training_jokes,
        }
        for seed in range(self._seed + 1, self._seed + 1 + OTHER_SEEDS):
            systems[f"Negatives and bags from seed {seed}"] = partial(self._reseeded, seed)
        # Without basic structure no row is 99% certain, and MetaCost would relabel every joke away.
        systems["No MetaCost"] = partial(plain, *FEATURE_GROUPS)
        for group in FEATURE_GROUPS:
            rest = [other for other in FEATURE_GROUPS if other != group]
            systems[f"No MetaCost, no {group}"] = partial(plain, *rest)
        for group in FEATURE_GROUPS:
            systems[f"No MetaCost, only {group}"] = partial(plain, group)
        return systems

    def with_brown(self) -> Scores:
        """Score with DEviaNT, with Brown as the contrast corpus."""
        return self._deviant_scores(self._brown_source)

    def peer(self, peers: Path) -> Scores:
        """Score with twss.js."""
        return peer_scores(peers, self._training, self._labels, self._texts)

    @cached_property
    def source(self) -> LexiconSource:
        """The corpora of the bundled lexicon. Without chat, Brown is the contrast."""
        if not self._data.has(CHAT_CONTRAST):
            return self._brown_source
        return lexicon_source(self._data, self._deviant, self._seed)

    @cached_property
    def _brown_source(self) -> LexiconSource:
        tagger = self._deviant.tagger
        domain = parse_corpus(tagger, domain_texts(self._data))
        contrast = parse_corpus(tagger, read_brown(self._data.file(BROWN)))
        return LexiconSource(domain, contrast, self._deviant.lexicon.nouns)

    def _ngrams(self, learner: BaseEstimator, longest: int) -> Scores:
        words = CountVectorizer(
            tokenizer=tokenise, token_pattern=None, ngram_range=(1, longest), binary=True
        )
        model = make_pipeline(words, learner)
        return _fit_and_score(model, self._training, self._labels, self._texts)

    def _groups(self, learner: BaseEstimator, *groups: str) -> Scores:
        kept = np.isin(_GROUP_OF_COLUMN, groups)
        training, test = self._features
        return _fit_and_score(learner, training[:, kept], self._labels, test[:, kept])

    def _without_training_jokes(self) -> Scores:
        jokes = {text for text, label in zip(self._training, self._labels, strict=True) if label}
        domain = {text: parts for text, parts in self.source.domain.items() if text not in jokes}
        return self._deviant_scores(replace(self.source, domain=domain))

    def _reseeded(self, seed: int) -> Scores:
        texts, labels = balanced_training_set(self._data, seed)
        training = self.source.out_of_fold(texts, tag_all(self._deviant.tagger, texts))
        return _fit_and_score(deviant_svm(seed), training, labels, self._features[1])

    def _deviant_scores(self, source: LexiconSource) -> Scores:
        training, test = self._measure(source)
        return _fit_and_score(deviant_svm(self._seed), training, self._labels, test)

    def _measure(self, source: LexiconSource) -> tuple[Floats, Floats]:
        training, test = self._tagged
        return source.out_of_fold(self._training, training), feature_rows(test, source.lexicon())

    @cached_property
    def _features(self) -> tuple[Floats, Floats]:
        return self._measure(self.source)

    @cached_property
    def _tagged(self) -> tuple[list[Sentence], list[Sentence]]:
        tagger = self._deviant.tagger
        return tag_all(tagger, self._training), tag_all(tagger, self._texts)


def _fit_and_score(learner: BaseEstimator, rows: Any, labels: Sequence[int], test: Any) -> Scores:
    return np.asarray(learner.fit(rows, labels).predict_proba(test)[:, 1])
