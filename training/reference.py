"""Builds the reference set that `twss-bot retrain` holds every learned model to."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from classifiers.adaptation.reference import CHAT, Reference
from classifiers.calibration import Scores, logit
from classifiers.core import Classifier
from classifiers.jokes import STACKED_FEATURES
from classifiers.verdict import Detector
from training.data import DataFolder
from training.encoder.examples import sarcasm_examples

JOKES = 800
SARCASTIC = 400
CHAT_READ = 22_000
CHAT_KEPT_WHOLE = 200
"""For each detector, the top scorers. Below them, the chance to be kept falls with the rank."""
LOWEST_CHANCE = 0.06


def write_reference(data: DataFolder, bundle: Path, seed: int) -> None:
    """Add the reference set to a bundle whose manifest is written."""
    classifier = Classifier.load("cpu", str(bundle))
    chance = random.Random(seed)
    parts = []
    for split in ("train", "dev"):
        jokes = [text for text, label in zip(*data.labelled(f"twss/{split}"), strict=True) if label]
        examples = sarcasm_examples(data, dev=split == "dev")
        sarcastic = [each.message.cleaned for each in examples if each.known["sarcasm"] > 0.5]
        for kind, texts, most in (
            (Detector.TWSS, jokes, JOKES),
            (Detector.SARCASM, sarcastic, SARCASTIC),
            (CHAT, data.texts(f"chat/{split}") + data.texts(f"rooms/{split}"), CHAT_READ),
        ):
            sample = chance.sample(texts, min(most, len(texts)))
            parts.append(_part(classifier, sample, kind, split == "train", seed))
    arrays = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    meaning_width = arrays["vectors"].shape[1] - len(STACKED_FEATURES) - 1
    Reference(**arrays, meaning_width=meaning_width).save(bundle)


def _part(
    classifier: Classifier, texts: Sequence[str], kind: str, is_anchor: bool, seed: int
) -> dict[str, np.ndarray]:
    verdicts, vectors = classifier.examine(texts)
    scores = np.array([[each.score(at) for at in Detector] for each in verdicts])
    allowed = np.array([[each.allowed_score(at) > 0 for at in Detector] for each in verdicts])
    chances = _chances(scores * allowed) if kind == CHAT else np.ones(len(texts))
    kept = np.random.default_rng(seed).random(len(texts)) < chances
    arrays = {
        "vectors": vectors,
        "log_odds": logit(scores),
        "allowed": allowed,
        "kinds": np.full(len(texts), str(kind)),
        "is_anchor": np.full(len(texts), is_anchor),
        "stands_for": 1 / chances,
    }
    return {name: array[kept] for name, array in arrays.items()}


def _chances(scores: Scores) -> Scores:
    ranks = 1 + (-scores).argsort(0).argsort(0).min(1)
    chances: Scores = np.clip(CHAT_KEPT_WHOLE / ranks, LOWEST_CHANCE, 1)
    return chances
