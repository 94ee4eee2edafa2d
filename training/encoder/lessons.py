"""Chooses what the teacher and the student are trained on."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from classifiers.bert.batches import Floats
from classifiers.bert.heads import GUARD, JOKE, SARCASM
from classifiers.calibration import sigmoid
from training.data import DataFolder
from training.encoder import examples
from training.encoder.examples import HARMLESS, Example
from training.encoder.variations import longer_messages, swap_people

PLAIN_CHAT = {"joke": 0.0, "sarcasm": 0.0, **HARMLESS}
LABEL_SHARE = 0.5
"""How far the student trusts a label, against the teacher's opinion of the same text."""


@dataclass(frozen=True)
class Lessons:
    """Every training text, by the part that it plays."""

    jokes: list[Example]
    """twss/train, which the student meets only at the end, fold by fold."""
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

    def plain_chat(self, count: int, skip: int = 0) -> list[Example]:
        """Take chat at random as negatives, which nearly all of it is."""
        chosen = self.chat[skip : skip + count]
        return [replace(each, known=PLAIN_CHAT | each.known) for each in chosen]


def varied(chosen: Sequence[Example], rng: random.Random) -> list[str]:
    """Return the texts with their people swapped, so that no name, gender or group is a cue."""
    return [swap_people(example.text, rng) for example in chosen]


def labels(chosen: Sequence[Example]) -> Floats:
    """Return the targets, NaN where unknown."""
    return np.array([example.targets for example in chosen], np.float32)


def blended(chosen: Sequence[Example], teacher_logits: Floats) -> Floats:
    """Mix the labels with the teacher's opinion, which may never talk a veto down."""
    known, opinion = labels(chosen), sigmoid(teacher_logits)
    mixed = np.where(np.isnan(known), opinion, LABEL_SHARE * known + (1 - LABEL_SHARE) * opinion)
    mixed[:, GUARD] = np.fmax(mixed[:, GUARD], known[:, GUARD])
    return mixed.astype(np.float32)


def hardest(logits: Floats, jokes: int, sarcasm: int, each_veto: int) -> list[int]:
    """Return the rows that each head scores highest."""
    ranked = np.argsort(-logits, axis=0, kind="stable")
    tops = (ranked[:jokes, JOKE], ranked[:sarcasm, SARCASM], ranked[:each_veto, GUARD].ravel())
    rows: list[int] = np.unique(np.concatenate(tops)).tolist()
    return rows
