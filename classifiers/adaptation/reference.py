"""Messages that every learned model is held to, as vectors and scores. It holds no text."""

import hashlib
import zipfile
import zlib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from classifiers.bert import files
from classifiers.calibration import Scores
from classifiers.errors import UserError
from classifiers.jokes import STACKED_MODEL_FILE
from classifiers.manifest import Manifest
from classifiers.verdict import Detector

REFERENCE_FILE = "reference.npz"
CHAT = "chat"
_STEPS = 127

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Reference:
    """Training rows that anchor a fit, and dev rows that check it."""

    vectors: Scores
    log_odds: Scores
    """The bundled models', with a column for each detector."""
    allowed: Mask
    """Whether the guard lets each detector act."""
    kinds: NDArray[np.str_]
    """`CHAT`, or the detector that should fire."""
    is_anchor: Mask
    stands_for: Scores
    """High-scoring chat is kept whole and the rest is sampled, so a row can stand for many."""
    meaning_width: int
    """The columns that come from the encoder. DEviaNT's features follow, then a constant."""
    steps: Scores | float = 1.0
    """Multiply `vectors` by this. Loaded ones stay in eight bits, to save memory."""

    def save(self, folder: Path) -> None:
        """Write the set, with its vectors in eight bits."""
        steps = np.abs(self.vectors).max(0) / _STEPS
        steps[steps == 0] = 1
        arrays = {**vars(self), "vectors": np.round(self.vectors / steps).astype(np.int8)}
        arrays["steps"] = steps * self.steps
        np.savez_compressed(folder / REFERENCE_FILE, **arrays, basis=_basis(folder))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read the set, which must have been made with the models beside it."""
        path = folder / REFERENCE_FILE
        advice = "Reinstall twss-bot, or rebuild a folder of your own with `twss-bot train all`."
        try:
            with path.open("rb") as file, np.load(file) as stored:
                arrays = {field.name: stored[field.name] for field in fields(cls)}
                arrays["meaning_width"] = int(arrays["meaning_width"])
                basis = str(stored["basis"])
        except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile, zlib.error):
            raise UserError(f"{path} is missing or damaged. {advice}") from None
        if basis != _basis(folder):
            raise UserError(f"{path} was made for other models. {advice}")
        return cls(**arrays)

    def rows(self, detector: Detector, kind: str, *, anchors: bool) -> Mask:
        """Pick the anchors or the checks of one kind that the guard leaves to a detector."""
        allowed = self.allowed[:, column(detector)]
        picked: Mask = (self.kinds == kind) & (self.is_anchor == anchors) & allowed
        return picked


def column(detector: Detector) -> int:
    """Return a detector's column in `log_odds` and `allowed`."""
    return list(Detector).index(detector)


def _basis(folder: Path) -> str:
    manifest = Manifest.load(folder)
    weights = [manifest.sha256[name] for name in (files.ENCODER, STACKED_MODEL_FILE)]
    return hashlib.sha256(f"{weights} {manifest.joke} {manifest.sarcasm}".encode()).hexdigest()
