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
REVISING = Recipe(epochs=1, batch_size=48, learning_rate=8e-5)
FOLDING = Recipe(epochs=1, batch_size=48, learning_rate=1.5e-4)
SCOUTED_SOURCES = ("setups", "near_misses", "noisy", "guard", "guard/safe", "sensitive", "chat")
PLAIN_CHAT = {"scout": slice(5000), "study": slice(5000, 21_000), "revise": slice(21_000, 24_000)}
STUDIED_CHAT, REREAD_CHAT, REVISED_CHAT = 12_000, 70_000, 3000
MINED_CHARS = 70
"""Longer messages seldom pass for a set-up, and their closing sentences are mined separately."""
REVISED_SHARES = {"guard": 0.5, "guard/safe": 0.5, "joined": 0.5, "sarcastic": 0.4, "sincere": 0.25}
REVISED_SHARE = 0.1
"""Of each other source's readings, so that revising the guard forgets nothing."""
FOLDS = 3
FOLDS_SHARE = 0.3
"""The folds' weights are averaged into the encoder's, which alone knows its jokes too well."""
RANGE_SAMPLE = 1500


@dataclass(frozen=True)
class OutOfFold:
    """Training rows for the SVM, each scored by an encoder that never read it."""

    examples: list[Example]
    joke_logits: Floats


@dataclass(frozen=True)
class Stages:
    """Each stage finds the chat that looks most like a joke, and the next learns from it."""

    lessons: Lessons
    work: Path
    device: torch.device
    seed: int

    def write_encoder(self, bundle: Path) -> None:
        """Run every stage, and write the result into the bundle."""
        encoder = self.revise()
        encoder.average_in([self._fold(fold) for fold in range(FOLDS)], FOLDS_SHARE)
        self._export(encoder, bundle)

    def scout(self) -> Learner:
        """Learn jokes and the guard from everything but the SVM's training rows."""
        chosen = [
            each
            for each in self.lessons.labelled
            if each.source in SCOUTED_SOURCES and not _is_folded(each)
        ]
        return self._teach(Learner(PRETRAINED, self.device, self.seed), chosen, SCOUTING, "scout")

    def study(self) -> Learner:
        """Train the scout further, on every lesson and on the chat that fooled it most."""
        chosen = [*self._readings(), *as_plain(self._scouted()[:STUDIED_CHAT], only="joke")]
        return self._teach(self.scout(), chosen, STUDYING, "study")

    def revise(self) -> Learner:
        """Go over the guard again, and over the chat that still fools the encoder."""
        rng = random.Random(self.seed)
        chosen = [
            each
            for each in self._readings()
            if rng.random() < REVISED_SHARES.get(each.source, REVISED_SHARE)
        ]
        fooling = self._ranked(self._scouted()[:REREAD_CHAT], self.study, "study")
        chosen += as_plain(fooling[:REVISED_CHAT], only="joke")
        return self._teach(self.study(), chosen, REVISING, "revise")

    def out_of_fold(self) -> OutOfFold:
        """Score each fold of the SVM's rows with a copy of the scout that learnt the others."""
        examples: list[Example] = []
        logits = []
        for fold in range(FOLDS):
            left_out = [each for each in self._folded() if _fold_of(each) == fold]
            examples += left_out
            logits.append(self._fold(fold).logits([each.text for each in left_out])[:, JOKE])
        return OutOfFold(examples, np.concatenate(logits))

    def _fold(self, fold: int) -> Learner:
        chosen = [each for each in self._folded() if _fold_of(each) != fold]
        chosen += [each for each in chosen if each.known["joke"] > 0.5]
        return self._teach(self.scout(), chosen, FOLDING, f"fold-{fold}")

    def _folded(self) -> list[Example]:
        return [*self.lessons.jokes, *filter(_is_folded, self.lessons.labelled)]

    def _readings(self) -> list[Example]:
        return repeated([*self.lessons.jokes, *self.lessons.labelled])

    def _scouted(self) -> list[Example]:
        short = [each for each in self.lessons.chat if len(each.text) <= MINED_CHARS]
        return self._ranked(short, self.scout, "scout")

    def _ranked(self, chat: list[Example], by: Callable[[], Learner], name: str) -> list[Example]:
        """Sort chat by a stage's joke logit, highest first. Eight bits make that affordable."""

        def score() -> Floats:
            self._export(by(), self.work / name)
            return Encoder.load(self.work / name).logits([each.text for each in chat])

        logits = cached(self.work / f"{name}.npy", score)[:, JOKE]
        return [chat[row] for row in np.argsort(-logits, kind="stable")]

    def _teach(self, learner: Learner, chosen: list[Example], recipe: Recipe, name: str) -> Learner:
        chosen = [*chosen, *as_plain(self.lessons.chat[PLAIN_CHAT.get(name, slice(0))])]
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


def _fold_of(example: Example) -> int:
    return int(text_hash(example.text)[:8], 16) % FOLDS
