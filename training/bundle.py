"""Builds the default model: the encoder, its screen, the stacked SVM and the manifest."""

from pathlib import Path

from classifiers.bert.device import resolve_device
from classifiers.deviant.model import DEVIANT_FILES
from classifiers.errors import UserError
from training.calibrate import calibrate
from training.data import DataFolder
from training.encoder.distillation import with_teacher_targets
from training.encoder.screen import train_screen
from training.encoder.stages import train_encoder
from training.encoder.training_set import TrainingSet
from training.reference import write_reference
from training.stack import stacked_weights

SCREEN_CHAT = 90_000


def has_deviant(bundle: Path) -> bool:
    """Say whether the folder holds a finished tagger, lexicon and paper SVM."""
    return all((bundle / name).is_file() for name in DEVIANT_FILES)


def train_default(data: DataFolder, bundle: Path, seed: int, device: str) -> None:
    """Complete a bundle folder that holds DEviaNT's files, resuming from its checkpoints."""
    if not has_deviant(bundle):
        raise UserError(f"{bundle} lacks DEviaNT's files. Run `twss-bot train all` instead.")
    checkpoints, where = bundle / "checkpoints", resolve_device(device)
    examples = with_teacher_targets(TrainingSet.gather(data, seed), data, checkpoints, where, seed)
    folds = train_encoder(examples, bundle, checkpoints, where, seed)
    seen = (*examples.jokes, *examples.sarcasm, *examples.others, *examples.chat[-SCREEN_CHAT:])
    train_screen(list(dict.fromkeys(each.message for each in seen)), bundle, checkpoints, seed)
    calibrate(data, bundle, stacked_weights(data, bundle, folds, seed), seed)
    write_reference(data, bundle, seed)
