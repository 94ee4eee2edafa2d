"""The baselines of Kiddon and Brun's section 4.2, and variations on DEviaNT."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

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
from training.deviant.corpora import balanced_training_set
from training.deviant.folds import LexiconSource, parse_corpus, tag_all
from training.deviant.svm import logistic_svm, with_metacost
from training.deviant.train import lexicon_source
from training.metrics import Scores
from training.papers.brown import read_brown
from training.papers.peer import peer_scores

Systems = dict[str, Callable[[], Scores]]
"""Each system's name, and a call that trains it and scores the test texts."""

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
        systems: Systems = {"Basic Structure": partial(self._groups, "basic structure")}
        for name, (learner, longest) in learners.items():
            systems[name] = partial(self._ngrams, learner, longest)
            costly = with_metacost(learner, self._seed)
            systems[f"{name}, MetaCost"] = partial(self._ngrams, costly, longest)
        return systems

    def ablations(self) -> Systems:
        """Return DEviaNT, then DEviaNT with one thing changed at a time."""
        systems: Systems = {"Nothing changed": partial(self._groups, *FEATURE_GROUPS)}
        for group in FEATURE_GROUPS:
            rest = [other for other in FEATURE_GROUPS if other != group]
            systems[f"Without {group}"] = partial(self._groups, *rest)
        for group in FEATURE_GROUPS:
            systems[f"Only {group}"] = partial(self._groups, group)
        return systems | {
            "Without MetaCost": lambda: self._scores(*self._features, logistic_svm(self._seed)),
            "Noun sexiness counted": lambda: self._from(replace(self.source, estimated_nouns=None)),
            "No training jokes in the domain": self._without_training_jokes,
        }

    def with_brown(self) -> Scores:
        """Score with DEviaNT, with Brown as the contrast corpus."""
        texts = read_brown(self._data.file("corpora/brown.zip"))
        return self._from(replace(self.source, contrast=parse_corpus(self._deviant.tagger, texts)))

    def peer(self, peers: Path) -> Scores:
        """Score with twss.js."""
        return peer_scores(peers, self._training, self._labels, self._texts)

    @cached_property
    def source(self) -> LexiconSource:
        """The corpora of the bundled lexicon."""
        return lexicon_source(self._data, self._deviant, self._seed)

    def _ngrams(self, learner: BaseEstimator, longest: int) -> Scores:
        words = CountVectorizer(
            tokenizer=tokenise, token_pattern=None, ngram_range=(1, longest), binary=True
        )
        model = make_pipeline(words, learner).fit(self._training, self._labels)
        return np.asarray(model.predict_proba(self._texts)[:, 1])

    def _groups(self, *groups: str) -> Scores:
        kept = np.isin(_GROUP_OF_COLUMN, groups)
        training, test = self._features
        return self._scores(training[:, kept], test[:, kept])

    def _without_training_jokes(self) -> Scores:
        jokes = {text for text, label in zip(self._training, self._labels, strict=True) if label}
        domain = {text: parts for text, parts in self.source.domain.items() if text not in jokes}
        return self._from(replace(self.source, domain=domain))

    def _from(self, source: LexiconSource) -> Scores:
        return self._scores(*self._measure(source))

    def _scores(
        self, training: Floats, test: Floats, learner: BaseEstimator | None = None
    ) -> Scores:
        if learner is None:
            learner = with_metacost(logistic_svm(self._seed), self._seed)
        return np.asarray(learner.fit(training, self._labels).predict_proba(test)[:, 1])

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
