"""Keeps each system's scores, so that a run resumes and a new model costs only its own row."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from training.metrics import Scores


def fingerprint(files: Iterable[Path], *settings: object) -> str:
    """Name the contents of some files and the values of some settings."""
    digest = hashlib.sha256(repr(settings).encode())
    for path in sorted(files):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


@dataclass(frozen=True)
class ScoreCache:
    """Scores on disk, filed under a fingerprint of what they were computed from."""

    folder: Path
    inputs: str

    def get(self, compute: Callable[[], ArrayLike], *key: object) -> Scores:
        """Return the stored scores for a key, computing them first if there are none."""
        path = self.folder / f"{fingerprint((), self.inputs, *key)}.npy"
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial.npy")
            np.save(partial, np.asarray(compute(), dtype=np.float64))
            partial.replace(path)
        return np.asarray(np.load(path))
