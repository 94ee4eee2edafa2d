"""Keeps slow results on disk, so that a stopped run resumes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def cached(path: Path, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    """Compute an array once. `path` ends in `.npy`, and must be named after the array's inputs."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial.npy")
        np.save(partial, compute())
        partial.replace(path)
    array: NDArray[Any] = np.load(path)
    return array
