"""The base-size teacher, whose opinions the small encoder is distilled from."""

import random
from pathlib import Path

import torch

from training.encoder.examples import Example
from training.encoder.learner import Learner
from training.encoder.lessons import Lessons, labels, varied
from training.finetune import Recipe

TEACHER = "FacebookAI/roberta-base"
FROZEN_LAYERS = 3
FIRST_PASS = Recipe(epochs=1, batch_size=48, learning_rate=6e-5)
SECOND_PASS = Recipe(epochs=1, batch_size=48, learning_rate=4e-5)
PLAIN_CHAT = 3000

# The share of each source that a pass reads: the teacher is slow, so the easy ones are sampled.
FIRST_SHARES = {"chat": 0.0, "sensitive": 0.0, "joined": 0.2, "near_misses": 0.6, "csc": 0.5}
SECOND_SHARES = {
    **dict.fromkeys(("joined", "sarcastic", "sincere", "near_misses", "rephrase", "csc"), 0.15),
    **dict.fromkeys(("setups", "noisy", "guard", "guard/safe", "twitter_train", "forum"), 0.3),
    "sensitive": 0.6,
}


def train_teacher(lessons: Lessons, work: Path, device: torch.device, seed: int) -> Learner:
    """Learn the tasks first, and then the model-labelled rows that are hard to tell apart."""
    teacher = Learner(TEACHER, device, seed)
    teacher.network.get_submodule("body.encoder.layer")[:FROZEN_LAYERS].requires_grad_(False)
    passes = {"first": (FIRST_PASS, FIRST_SHARES), "second": (SECOND_PASS, SECOND_SHARES)}
    for number, (name, (recipe, shares)) in enumerate(passes.items()):
        rng = random.Random(seed + number)
        chosen: list[Example] = [
            *lessons.jokes,
            *(each for each in lessons.labelled if rng.random() < shares.get(each.source, 1)),
            *lessons.plain_chat(PLAIN_CHAT, skip=number * PLAIN_CHAT),
        ]
        teacher.learn(varied(chosen, rng), labels(chosen), recipe, work / f"teacher-{name}")
    return teacher
