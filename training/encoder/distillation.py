"""Trains the sarcasm teacher, and turns its scores into the encoder's targets."""

import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import torch

from training.data import DataFolder
from training.encoder.examples import Example, sarcasm_examples
from training.encoder.teacher import SarcasmTeacher
from training.encoder.training_set import CLEAR, TrainingSet

SECOND_STAGE_SHARES = {
    **{"isarcasm_train": 1.0, "rephrase": 1.0, "reddit_train": 0.4},
    **{"sarcastic": 0.3, "sincere": 0.3, "toned": 0.13},
}
"""The share of each source that the teacher's second stage reads. It reads all wry chat."""
UNLABELLED = {
    "goemotions": 14_000,
    "irc_slackware": 2000,
    "discord_meshcore": 2000,
    "sms_nus": 1000,
}
"""Unlabelled messages for the teacher to score. Reddit's are the richest in sarcasm."""
MAX_WORDS = 30
TEACHER_SHARES = {
    **{"toned": 0.4, "sarc_politics": 0.7, "forum": 0.7, "twitter_train": 0.7},
    **{"reddit_train": 0.5, "isarcasm_train": 0.4, "unlabelled": 1.0},
}
"""The teacher's weight in a source's targets, beside its labels."""


def with_teacher_targets(
    training_set: TrainingSet, data: DataFolder, checkpoints: Path, device: torch.device, seed: int
) -> TrainingSet:
    """Soften the sarcasm labels with the teacher's scores, and add messages that it labels."""
    teacher = SarcasmTeacher(checkpoints, device, seed)
    teacher.train("public", list(sarcasm_examples(data)))
    teacher.train("chat", _second_stage(training_set.sarcasm, random.Random(seed)))
    examples = [*training_set.sarcasm, *_unlabelled(training_set.chat)]
    # Chat that every pass found sincere needs no second opinion, and is most of the chat.
    scored = [
        at
        for at, each in enumerate(examples)
        if each.source in TEACHER_SHARES and (each.source != "toned" or each.known["sarcasm"])
    ]
    for at, score in zip(scored, teacher.score([examples[at] for at in scored]), strict=True):
        share, known = TEACHER_SHARES[examples[at].source], examples[at].known
        target = share * float(score) + (1 - share) * known["sarcasm"]
        examples[at] = replace(examples[at], known=known | {"sarcasm": target})
    return replace(training_set, sarcasm=examples)


def _second_stage(examples: list[Example], rng: random.Random) -> list[Example]:
    chosen = []
    for each in examples:
        if each.source == "toned" and each.known["sarcasm"] > 0.2:
            chosen += [each] * (2 if each.known["sarcasm"] > CLEAR else 1)
        elif rng.random() < SECOND_STAGE_SHARES.get(each.source, 0):
            chosen.append(each)
    return chosen


def _unlabelled(chat: list[Example]) -> list[Example]:
    room, chosen = Counter(UNLABELLED), []
    for each in chat:
        if room[each.source] and 1 <= each.text.count(" ") < MAX_WORDS:
            room[each.source] -= 1
            chosen.append(Example(each.message, "unlabelled", {"sarcasm": 0.0}))
    return chosen
