"""Chooses what the encoder is trained on."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from classifiers.bert.batches import Floats
from training.data import DataFolder
from training.encoder import examples
from training.encoder.examples import HARMLESS, Example
from training.encoder.variations import longer_messages, swap_people

PLAIN_CHAT = {"joke": 0.0, "sarcasm": 0.0, **HARMLESS}
READINGS = {
    **dict.fromkeys(("joined", "sensitive", "twitter_train", "csc", "forum"), 1),
    **dict.fromkeys(("isarcasm_train", "reddit_train", "guard", "guard/safe"), 3),
}
"""How often the encoder reads a source's rows, where that is not twice."""
JOKE_READINGS = 6


@dataclass(frozen=True)
class Lessons:
    """Every training text, by the part that it plays."""

    jokes: list[Example]
    """twss/train, which is also what the SVM is trained on."""
    labelled: list[Example]
    unlabelled: list[Example]
    """Sentences of the sensitive sets that no label covers."""
    chat: list[Example]
    """Shuffled, and without labels of its own."""

    @classmethod
    def gather(cls, data: DataFolder, seed: int) -> Self:
        """Read the data and the model-written sentences."""
        rng = random.Random(seed)
        written = list(examples.written_examples())
        labelled = [
            *written,
            *longer_messages(written, rng),
            *examples.noisy_examples(data),
            *examples.sarcasm_examples(data),
        ]
        unlabelled: list[Example] = []
        chat: list[Example] = []
        for example in (*examples.sensitive_examples(data), *examples.chat_examples(data)):
            rest = chat if example.source == "chat" else unlabelled
            (labelled if examples.is_judged(example.text) else rest).append(example)
        rng.shuffle(chat)
        return cls(examples.joke_examples(data), labelled, unlabelled, chat)


def as_plain(chat: Sequence[Example], only: str | None = None) -> list[Example]:
    """Take unlabelled chat as negatives, which nearly all of it is, for one head or for all."""
    negative = {only: 0.0} if only else PLAIN_CHAT
    return [replace(each, known=negative | each.known) for each in chat]


def repeated(chosen: Sequence[Example]) -> list[Example]:
    """Repeat each example as often as it is worth reading."""
    return [each for each in chosen for _ in range(_readings(each))]


def varied(chosen: Sequence[Example], rng: random.Random) -> list[str]:
    """Return the texts with their people swapped, so that no name, gender or group is a cue."""
    return [swap_people(example.text, rng) for example in chosen]


def labels(chosen: Sequence[Example]) -> Floats:
    """Return the targets, NaN where unknown."""
    return np.array([example.targets for example in chosen], np.float32)


def _readings(example: Example) -> int:
    is_real_joke = example.source == "twss" and example.known["joke"] > 0.5
    return JOKE_READINGS if is_real_joke else READINGS.get(example.source, 2)
