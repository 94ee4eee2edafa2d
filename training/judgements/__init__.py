"""A blind judge's verdicts on dev and test chat, stored by hash. Nothing is trained on them."""

from pathlib import Path

from classifiers.text import prepare
from classifiers.verdict import Detector
from training.labels import read_labels, text_hash

JUDGEMENTS = Path(__file__).parent
_FILES = {Detector.TWSS: "joke.tsv", Detector.SARCASM: "sarcasm.tsv"}
LOWEST_RIGHT_GRADE = 2


def message_hash(raw: str) -> str:
    """Return the name under which a message is judged."""
    return text_hash(prepare(raw))


def is_right(detector: Detector, raw: str) -> bool | None:
    """Say whether the detector's action on a message would be right; None if it is not judged."""
    grades = read_labels(JUDGEMENTS / _FILES[detector]).get(message_hash(raw))
    return int(grades[0]) >= LOWEST_RIGHT_GRADE if grades else None


def release_action(raw: str) -> Detector | None:
    """Return what release 0.1.0 does with a message of rooms/dev or rooms/test."""
    actions = read_labels(JUDGEMENTS / "release.tsv").get(text_hash(raw))
    return Detector(actions[0]) if actions else None
