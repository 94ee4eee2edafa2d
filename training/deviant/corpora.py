"""Chooses the sentences that stand in for the paper's corpora and training set."""

import random
from collections import defaultdict
from collections.abc import Iterable

from classifiers.deviant.tokens import tokenise
from classifiers.deviant.words import SEXUAL_NOUNS
from classifiers.errors import UserError
from classifiers.text import prepare
from training.data import DataFolder

RACY_SOURCES = ("tfln", "fml")
CONTRAST_SENTENCES = 57_000
"""As many as Brown has."""


def domain_texts(data: DataFolder) -> list[str]:
    """Return S_E: noisy and training jokes, and racy rows and advice with a sexual noun."""
    rows = data.rows("twss/train", "source", "label")
    jokes = data.texts("twss/noisy_positives") + [row["text"] for row in rows if row["label"]]
    racy = [row["text"] for row in rows if row["source"] in RACY_SOURCES]
    candidates = _distinct(racy + data.texts("corpora/adult_advice"))
    explicit = [text for text in candidates if not SEXUAL_NOUNS.isdisjoint(tokenise(text))]
    return _distinct(jokes + explicit)


def contrast_texts(data: DataFolder, seed: int) -> list[str]:
    """Return S_B: a sample of ordinary chat."""
    chat = data.texts("chat/train")
    return _distinct(random.Random(seed).sample(chat, min(CONTRAST_SENTENCES, len(chat))))


def balanced_training_set(data: DataFolder, seed: int) -> tuple[list[str], list[int]]:
    """Return every training joke and as many other rows, drawn evenly from their sources."""
    texts, labels = prepared(data, "twss/train")
    jokes: list[str] = []
    by_source: defaultdict[str, list[str]] = defaultdict(list)
    for row, text, label in zip(data.rows("twss/train", "source"), texts, labels, strict=True):
        (jokes if label else by_source[row["source"]]).append(text)
    rng = random.Random(seed)
    share = len(jokes) // len(by_source)
    others = [text for pool in by_source.values() for text in rng.sample(pool, len(pool))[:share]]
    return jokes + others, [1] * len(jokes) + [0] * len(others)


def prepared(data: DataFolder, name: str) -> tuple[list[str], list[int]]:
    """Read a labelled set as the models see it."""
    texts, labels = data.labelled(name)
    if len(set(labels)) < 2:
        raise UserError(f"{data.file(f'{name}.jsonl.gz')} needs rows of both labels, 0 and 1.")
    return [prepare(text) for text in texts], labels


def _distinct(raw_texts: Iterable[str]) -> list[str]:
    return [text for text in dict.fromkeys(map(prepare, raw_texts)) if text]
