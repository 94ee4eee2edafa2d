"""The stages of the encoder's training. A stage that has finished in `work` is not run again."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from classifiers.bert.batches import Floats
from classifiers.bert.encoder import Encoder
from classifiers.bert.heads import JOKE
from training.encoder.examples import Example, text_hash
from training.encoder.export import export_encoder
from training.encoder.learner import Learner
from training.encoder.lessons import Lessons, as_plain, labels, repeated, varied
from training.finetune import Recipe

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
SCOUTING = Recipe(epochs=1, batch_size=48, learning_rate=2e-4)
STUDYING = Recipe(epochs=1, batch_size=64, learning_rate=2e-4)
FOLDING = Recipe(epochs=1, batch_size=48, learning_rate=1.5e-4)
SCOUTED_SOURCES = ("setups", "near_misses", "noisy", "guard", "guard/safe", "sensitive", "chat")
SCOUTING_CHAT, STUDYING_CHAT, MINED_CHAT = 5000, 16_000, 12_000
MINED_CHARS = 70
"""Longer messages seldom pass for a set-up, and their closing sentences are mined separately."""
FOLDS = 3
RANGE_SAMPLE = 1500


@dataclass(frozen=True)
class OutOfFold:
    """Training rows for the SVM, each scored by an encoder that never read it."""

    examples: list[Example]
    joke_logits: Floats


@dataclass(frozen=True)
class Stages:
    """A scout finds the chat that looks most like a joke, and the encoder then studies that too."""

    lessons: Lessons
    work: Path
    device: torch.device
    seed: int

    def scout(self) -> Learner:
        """Learn jokes and the guard from everything but the SVM's training rows."""
        chosen = [
            each
            for each in self.lessons.labelled
            if each.source in SCOUTED_SOURCES and not _is_folded(each)
        ]
        chosen += as_plain(self.lessons.chat[:SCOUTING_CHAT])
        return self._teach(Learner(PRETRAINED, self.device, self.seed), chosen, SCOUTING, "scout")

    def mine(self) -> list[Example]:
        """Return the unlabelled chat that the scout likes best, as negatives for the joke."""
        short = [example for example in self.lessons.chat if len(example.text) <= MINED_CHARS]

        def score() -> Floats:
            self._export(self.scout(), self.work / "scout")
            return Encoder.load(self.work / "scout").logits([example.text for example in short])

        ranked = np.argsort(-cached(self.work / "mined.npy", score)[:, JOKE], kind="stable")
        return as_plain([short[row] for row in ranked[:MINED_CHAT]], only="joke")

    def write_encoder(self, bundle: Path) -> None:
        """Train the scout further on every lesson, and write it into the bundle."""
        chosen = [
            *repeated([*self.lessons.jokes, *self.lessons.labelled]),
            *self.mine(),
            *as_plain(self.lessons.chat[SCOUTING_CHAT:][:STUDYING_CHAT]),
        ]
        self._export(self._teach(self.scout(), chosen, STUDYING, "encoder"), bundle)

    def out_of_fold(self) -> OutOfFold:
        """Score each fold of the SVM's rows with a copy of the scout that learnt the others."""
        examples = [*self.lessons.jokes, *filter(_is_folded, self.lessons.labelled)]
        fold_of = np.array([int(text_hash(each.text)[:8], 16) % FOLDS for each in examples])
        joke_logits = np.empty(len(examples), np.float32)
        for fold in range(FOLDS):
            kept, left_out = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
            chosen = [examples[row] for row in kept]
            chosen += [each for each in chosen if each.known["joke"] > 0.5]
            learner = self._teach(self.scout(), chosen, FOLDING, f"fold-{fold}")
            joke_logits[left_out] = learner.logits([examples[at].text for at in left_out])[:, JOKE]
        return OutOfFold(examples, joke_logits)

    def _teach(self, learner: Learner, chosen: list[Example], recipe: Recipe, name: str) -> Learner:
        texts = varied(chosen, random.Random(self.seed))
        learner.learn(texts, labels(chosen), recipe, self.work / name)
        return learner

    def _export(self, learner: Learner, folder: Path) -> None:
        texts = [example.text for example in (*self.lessons.jokes, *self.lessons.labelled)]
        sample = random.Random(self.seed).sample(texts, min(RANGE_SAMPLE, len(texts)))
        export_encoder(learner, sample, folder)


def cached(path: Path, compute: Callable[[], Floats]) -> Floats:
    """Compute an array once, and keep it for a run that is resumed."""
    if not path.exists():
        partial = path.with_suffix(".partial.npy")
        np.save(partial, compute())
        partial.replace(path)
    array: Floats = np.load(path)
    return array


def _is_folded(example: Example) -> bool:
    """Keep a third of the hardest chat for the folds, to be the SVM's chat negatives."""
    return example.source == "chat" and int(text_hash(example.text), 16) % 3 == 0
