"""Distils the teacher into the small encoder that ships."""

import copy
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
from training.encoder.lessons import Lessons, blended, hardest, labels, varied
from training.encoder.teacher import train_teacher
from training.finetune import Recipe

STUDENT = "sentence-transformers/all-MiniLM-L6-v2"
SCOUTING = Recipe(epochs=1, batch_size=64, learning_rate=2.5e-4)
DISTILLING = Recipe(epochs=2, batch_size=64, learning_rate=2e-4)
FINISHING = Recipe(epochs=1, batch_size=48, learning_rate=1.2e-4)
FOLDS = 4
JOKE_REPEATS = 3
REVISED_PER_FOLD = 9000
"""Rows of the distillation that each fold reads again, so that it forgets nothing."""
SHORT_CHARS = 120
RANGE_SAMPLE = 1500


@dataclass(frozen=True)
class OutOfFold:
    """Training rows for the SVM, each scored by an encoder that never read it."""

    examples: list[Example]
    joke_logits: Floats


def train_student(
    lessons: Lessons, bundle: Path, work: Path, device: torch.device, seed: int
) -> OutOfFold:
    """Write the encoder into the bundle. A finished stage in `work` is not run again."""
    folded = [*lessons.jokes, *filter(_is_folded, lessons.labelled)]
    labelled = [example for example in lessons.labelled if not _is_folded(example)]
    student = Learner(STUDENT, device, seed)
    rng = random.Random(seed)
    first = [*labelled, *lessons.plain_chat(8000)]
    first_texts = varied(first, rng)
    student.learn(first_texts, labels(first), SCOUTING, work / "student-scouting")
    range_sample = rng.sample(first_texts, min(RANGE_SAMPLE, len(first_texts)))

    short = [example for example in lessons.chat if len(example.text) <= SHORT_CHARS]

    def scout() -> Floats:
        export_encoder(student, range_sample, work / "scout")
        return Encoder.load(work / "scout").logits([example.text for example in short])

    hard = hardest(cached(work / "scouted.npy", scout), jokes=14_000, sarcasm=12_000, each_veto=900)
    second = [
        *labelled,
        *(short[row] for row in hard),
        *lessons.chat[:9000],
        *lessons.unlabelled[::6],
    ]
    texts = varied([*second, *folded], rng)
    opinions = cached(
        work / "opinions.npy", lambda: train_teacher(lessons, work, device, seed).logits(texts)
    )
    targets = blended([*second, *folded], opinions)
    student.learn(
        texts[: len(second)], targets[: len(second)], DISTILLING, work / "student-distilled"
    )

    joke_logits = _finish(student, folded, texts, targets, work, rng)
    export_encoder(student, range_sample, bundle)
    return OutOfFold(folded, joke_logits)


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


def _finish(
    student: Learner,
    folded: list[Example],
    texts: list[str],
    targets: Floats,
    work: Path,
    rng: random.Random,
) -> Floats:
    """Train a copy per fold on the last texts, score the fold left out, and average the copies."""
    start = len(texts) - len(folded)
    fold_of = np.array([int(text_hash(example.text)[:8], 16) % FOLDS for example in folded])
    repeats = np.where(labels(folded)[:, JOKE] > 0.5, JOKE_REPEATS, 1)
    joke_logits = np.empty(len(folded), np.float32)
    distilled = copy.deepcopy(student.network.state_dict())
    average = {name: torch.zeros_like(weight) for name, weight in distilled.items()}
    for fold in range(FOLDS):
        student.network.load_state_dict(distilled)
        kept, left_out = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        revised = rng.sample(range(start), min(REVISED_PER_FOLD, start))
        rows = [*(start + kept.repeat(repeats[kept])), *revised]
        student.learn([texts[row] for row in rows], targets[rows], FINISHING, work / f"fold-{fold}")
        joke_logits[left_out] = student.logits([folded[row].text for row in left_out])[:, JOKE]
        for name, weight in student.network.state_dict().items():
            average[name] += weight / FOLDS
    student.network.load_state_dict(average)
    return joke_logits
