"""Chooses what the encoder is trained on, how often, and in which form."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from classifiers.bert.batches import Floats
from classifiers.spelling import Speller
from training.data import DataFolder
from training.encoder import examples
from training.encoder.examples import HARMLESS, Example
from training.encoder.variations import longer_messages, swap_people
from training.labels import text_hash

REPEATS = {
    **{"jokes": 5, "guard": 3, "guard/safe": 3, "isarcasm_train": 3},
    **dict.fromkeys(("twss", "sensitive", "reddit_train", "rephrase"), 2),
}
"""How often a source's rows are read, where that is more than once."""
CHAT_POSITIVE_REPEATS = 4
CLEAR = 0.4
"""A target above this counts as a positive."""
_READ_WITH_TONE = {
    *examples.SARCASM_SETS,
    "rephrase",
    "sarcastic",
    "sincere",
    "toned",
    "unlabelled",
}


@dataclass(frozen=True)
class TrainingSet:
    """Every training text, by the part that it plays."""

    jokes: list[Example]
    """Real texts with a joke label. The SVM learns from these too, so they are split in folds."""
    sarcasm: list[Example]
    """Texts with a sarcasm label, read with their tone."""
    others: list[Example]
    chat: list[Example]
    """Shuffled, and without labels."""

    @classmethod
    def gather(cls, data: DataFolder, seed: int) -> Self:
        """Read the data, the labels and the model-written sentences."""
        rng = random.Random(seed)
        written = list(examples.written_examples())
        labelled_chat, chat = examples.chat_examples(data)
        rng.shuffle(chat)
        jokes = examples.joke_examples(data)
        sarcasm = [*map(examples.with_model_labels, examples.sarcasm_examples(data))]
        others = [
            *longer_messages(written, rng),
            *examples.noisy_examples(data),
            *examples.sensitive_examples(data),
        ]
        for each in written:
            (sarcasm if each.source in _READ_WITH_TONE else others).append(each)
        for each in labelled_chat:
            known = each.known
            if "joke" in known:
                # A set-up that nobody marked as sensitive is what the guard must let through.
                harmless = HARMLESS if known["joke"] > 0.1 and not _is_sensitive(each) else {}
                jokes.append(replace(each, known=harmless | known))
            elif known.keys() != {"sarcasm"}:
                others.append(each)
            if "sarcasm" in known:
                sarcasm.append(replace(each, source="toned"))
        return cls(jokes, sarcasm, others, chat)


def as_negatives(chat: Sequence[Example]) -> list[Example]:
    """Take unlabelled chat as neither a set-up nor sensitive, which nearly all of it is not."""
    return [replace(each, source="plain", known={"joke": 0.0, **HARMLESS}) for each in chat]


def repeated(chosen: Sequence[Example]) -> list[Example]:
    """Repeat each example as often as it is worth reading."""
    return [each for each in chosen for _ in range(_repeats(each))]


def as_inputs(
    chosen: Sequence[Example], speller: Speller, rng: random.Random
) -> tuple[list[str], Floats]:
    """Return the texts as the encoder reads them, and their targets, NaN where unknown.

    People are swapped at random, so that no name, gender or group is a cue.
    """
    texts, targets = [], []
    for each in chosen:
        if each.source in _READ_WITH_TONE:
            text, unread = speller.with_tone(each.message.cleaned, each.message.emoji), "joke"
        else:
            text, unread = speller.correct(each.text), "sarcasm"
        # Each of those heads is served one form, so it learns no positive from the other.
        known = {head: at for head, at in each.known.items() if head != unread or not at}
        texts.append(swap_people(text, rng))
        targets.append(replace(each, known=known).targets)
    return texts, np.array(targets, np.float32)


def _is_sensitive(example: Example) -> bool:
    return any(example.known.get(head) for head in HARMLESS)


def _repeats(example: Example) -> int:
    known = example.known
    if example.source == "toned":
        if known["sarcasm"] == 0:
            # Sincere chat far outnumbers the rest, so half of it is enough.
            return int(text_hash(example.text), 16) % 2
        return CHAT_POSITIVE_REPEATS if known["sarcasm"] > CLEAR else 1
    if example.source == "chat":
        if known.get("joke", 0) > CLEAR:
            return CHAT_POSITIVE_REPEATS
        return 2 if _is_sensitive(example) or known.get("joke", 0) > 0.1 else 1
    return REPEATS.get(example.source, 1)
