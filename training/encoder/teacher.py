"""The sarcasm teacher: a base-size model whose scores the small encoder learns to copy."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from classifiers.bert.heads import HEADS, SARCASM
from classifiers.calibration import Scores, sigmoid
from classifiers.spelling import EMOJI_READ
from training.cache import cached
from training.encoder.examples import Example
from training.encoder.trainable import TrainableEncoder
from training.finetune import Recipe
from training.labels import text_hash

PRETRAINED = "FacebookAI/roberta-base"
FROZEN_LAYERS = 3
RECIPES = {
    "public": Recipe(epochs=1, batch_size=32, learning_rate=4e-5),
    "chat": Recipe(epochs=1, batch_size=32, learning_rate=3e-5),
}
TEXTS_PER_FILE = 10_000


class SarcasmTeacher:
    """Reads messages with their capitals, punctuation and emoji."""

    def __init__(self, checkpoints: Path, device: torch.device, seed: int) -> None:
        self._encoder = TrainableEncoder(PRETRAINED, device, seed, FROZEN_LAYERS)
        self._checkpoints = checkpoints

    def train(self, stage: str, examples: Sequence[Example]) -> None:
        """Run one of the stages in `RECIPES`."""
        targets = np.full((len(examples), len(HEADS)), np.nan, np.float32)
        targets[:, SARCASM] = [example.known["sarcasm"] for example in examples]
        path = self._checkpoints / f"teacher-{stage}"
        self._encoder.train(_texts(examples), targets, RECIPES[stage], path)

    def score(self, examples: Sequence[Example]) -> Scores:
        """Return each example's probability of sarcasm."""
        texts = _texts(examples)
        starts = range(0, len(texts), TEXTS_PER_FILE)
        return np.concatenate([self._score(texts[at : at + TEXTS_PER_FILE]) for at in starts])

    def _score(self, texts: list[str]) -> Scores:
        name = text_hash(f"{self._encoder.history} {texts}")
        path = self._checkpoints / f"teacher-scores-{name}.npy"
        return sigmoid(cached(path, lambda: self._encoder.logits(texts)[:, SARCASM]))


def _texts(examples: Sequence[Example]) -> list[str]:
    messages = (example.message for example in examples)
    return [" ".join([*each.cleaned.split(), *each.emoji[:EMOJI_READ]]) for each in messages]
