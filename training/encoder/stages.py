"""The stages of the encoder's training. A stage that has finished is not run again."""

import copy
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from classifiers.bert.batches import Floats
from classifiers.bert.heads import JOKE
from classifiers.spelling import Speller
from training.encoder.examples import Example, endings_of, last_stage_examples
from training.encoder.export import export_encoder
from training.encoder.trainable import TrainableEncoder
from training.encoder.training_set import TrainingSet, as_inputs, as_negatives, repeated
from training.encoder.variations import longer_messages
from training.finetune import Recipe
from training.labels import LAST_STAGE_LABELS, model_targets, text_hash

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
BASE = Recipe(epochs=1, batch_size=64, learning_rate=2e-4)
FOLD = Recipe(epochs=1, batch_size=48, learning_rate=1.2e-4)
LAST_STAGE = Recipe(epochs=1, batch_size=48, learning_rate=7e-5)
FOLDS = 3
PLAIN_CHAT = 12_000
"""Unlabelled messages read as negatives by the base, and as many again by the folds."""
REHEARSED_SHARE = 0.15
"""Of the base's examples, each fold reads this share again, so that it forgets nothing."""
JOKE_SOURCES = ("noisy", "setups", "near_misses")
"""Read by every fold, as the SVM does not learn from them."""
MINED_REPEATS = 2
RANGE_SAMPLE = 1500


@dataclass(frozen=True)
class OutOfFold:
    """Training rows for the SVM, each scored by an encoder that never read it."""

    examples: list[Example]
    joke_logits: Floats


def train_encoder(
    training_set: TrainingSet, bundle: Path, checkpoints: Path, device: torch.device, seed: int
) -> OutOfFold:
    """Train a base on all but the real jokes, then a copy for each fold, then their mean."""
    rng = random.Random(seed)
    base = TrainableEncoder(PRETRAINED, device, seed)
    speller = Speller(base.tokenizer.backend_tokenizer.token_to_id)
    plain = as_negatives(training_set.chat[: 2 * PLAIN_CHAT])
    shared = repeated([*training_set.sarcasm, *training_set.others])
    texts, targets = as_inputs([*shared, *plain[:PLAIN_CHAT]], speller, rng)
    base.train(texts, targets, BASE, checkpoints / "base")

    folds, held_out, held_out_texts, logits = [], [], [], []
    for fold in range(FOLDS):
        left_out = [each for each in training_set.jokes if _fold_of(each) == fold]
        chosen = repeated([each for each in training_set.jokes if _fold_of(each) != fold])
        chosen += [each for each in training_set.others if each.source in JOKE_SOURCES]
        chosen += _sample(shared, REHEARSED_SHARE, rng) + plain[PLAIN_CHAT + fold :: FOLDS]
        encoder = copy.deepcopy(base)
        encoder.train(*as_inputs(chosen, speller, rng), FOLD, checkpoints / f"fold-{fold}")
        unseen = [speller.correct(each.text) for each in left_out]
        folds.append(encoder)
        held_out += left_out
        held_out_texts += unseen
        logits.append(encoder.logits(unseen)[:, JOKE])

    base.become_mean_of(folds)
    chosen = _last_stage(training_set, rng)
    last = copy.deepcopy(base)
    last.train(*as_inputs(chosen, speller, rng), LAST_STAGE, checkpoints / "last")
    # Halfway between the two, the guard gains most of the recall and few of the false alarms.
    base.become_mean_of([base, last])
    sample = rng.sample(texts + held_out_texts, min(RANGE_SAMPLE, len(texts)))
    export_encoder(base, sample, bundle)
    return OutOfFold(held_out, np.concatenate(logits))


def _last_stage(training_set: TrainingSet, rng: random.Random) -> list[Example]:
    """Choose mostly the guard's examples, which averaging blunts, with some of everything else."""
    written = list(last_stage_examples())
    harmless = [each for each in training_set.others if each.source == "setups"]
    harmless += _sample(
        [each for each in training_set.sarcasm if each.source == "sincere"], 0.2, rng
    )
    return [
        *repeated(written),
        *_mined(training_set.chat),
        *longer_messages([*written, *harmless], rng),
        *endings_of(each for each in training_set.jokes if each.source == "twss"),
        *_sample(repeated(training_set.others), 0.33, rng),
        *_sample(repeated(training_set.jokes), 0.4, rng),
        *_sample(repeated(training_set.sarcasm), REHEARSED_SHARE, rng),
        *as_negatives(training_set.chat[2 * PLAIN_CHAT :][: PLAIN_CHAT // 2]),
    ]


def _mined(chat: Sequence[Example]) -> Iterator[Example]:
    for each in chat:
        if known := model_targets(each.text, LAST_STAGE_LABELS):
            source = "toned" if "sarcasm" in known else "chat"
            yield from [Example(each.message, source, known)] * MINED_REPEATS


def _sample(examples: Sequence[Example], share: float, rng: random.Random) -> list[Example]:
    return rng.sample(examples, round(share * len(examples)))


def _fold_of(example: Example) -> int:
    return int(text_hash(example.text)[:8], 16) % FOLDS
