"""Builds the default model: the encoder, its screen, the stacked SVM and the manifest."""

from pathlib import Path

from classifiers.bert.device import resolve_device
from classifiers.bert.encoder import Encoder
from classifiers.deviant.model import DEVIANT_FILES
from classifiers.errors import UserError
from training.calibrate import calibrate
from training.data import DataFolder
from training.encoder.lessons import Lessons
from training.encoder.screen import train_screen
from training.encoder.student import cached, train_student
from training.stack import stacked_weights

SCREEN_CHAT = 220_000


def train_default(data: DataFolder, bundle: Path, work: Path, seed: int, device: str) -> None:
    """Complete a bundle folder that holds DEviaNT's files, resuming from what `work` holds."""
    for name in DEVIANT_FILES:
        if not (bundle / name).is_file():
            raise UserError(f"{bundle / name} is missing. Run `twss-bot train all` instead.")
    work.mkdir(parents=True, exist_ok=True)
    lessons = Lessons.gather(data, seed)
    folds = train_student(lessons, bundle, work, resolve_device(device), seed)

    examples = (*lessons.jokes, *lessons.labelled, *lessons.unlabelled, *lessons.chat[:SCREEN_CHAT])
    texts = [example.text for example in examples]
    logits = cached(work / "student-logits.npy", lambda: Encoder.load(bundle).logits(texts))
    train_screen(texts, logits, bundle, work, seed)

    calibrate(data, bundle, stacked_weights(data, bundle, folds, seed), seed)
