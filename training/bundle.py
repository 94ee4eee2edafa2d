"""Builds the default model: the encoder, its screen, the stacked SVM and the manifest."""

from pathlib import Path

from classifiers.bert.device import resolve_device
from classifiers.bert.encoder import Encoder
from classifiers.deviant.model import DEVIANT_FILES
from classifiers.errors import UserError
from training.calibrate import calibrate
from training.data import DataFolder
from training.encoder.examples import text_hash
from training.encoder.lessons import Lessons
from training.encoder.screen import train_screen
from training.encoder.stages import Stages, cached
from training.reference import write_reference
from training.stack import stacked_weights

SCREEN_CHAT = 180_000


def has_deviant(bundle: Path) -> bool:
    """Say whether the folder holds a finished tagger, lexicon and paper SVM."""
    return all((bundle / name).is_file() for name in DEVIANT_FILES)


def train_default(data: DataFolder, bundle: Path, seed: int, device: str) -> None:
    """Complete a bundle folder that holds DEviaNT's files, resuming from its checkpoints."""
    if not has_deviant(bundle):
        raise UserError(f"{bundle} lacks DEviaNT's files. Run `twss-bot train all` instead.")
    lessons = Lessons.gather(data, seed)
    # Named after its inputs, so that a run on other data never resumes from this one.
    work = bundle / "checkpoints" / f"default-{text_hash(f'{seed} {lessons}')}"
    work.mkdir(parents=True, exist_ok=True)
    stages = Stages(lessons, work, resolve_device(device), seed)
    stages.write_encoder(bundle)

    examples = (*lessons.jokes, *lessons.labelled, *lessons.unlabelled, *lessons.chat[:SCREEN_CHAT])
    texts = [example.text for example in examples]
    logits = cached(work / "encoder-logits.npy", lambda: Encoder.load(bundle).logits(texts))
    train_screen(texts, logits, bundle, work, seed)

    calibrate(data, bundle, stacked_weights(data, bundle, stages.out_of_fold(), seed), seed)
    write_reference(data, bundle, seed)
