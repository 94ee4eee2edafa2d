"""Names a cached result after what it was computed from."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


def fingerprint(files: Iterable[Path], *settings: object) -> str:
    """Name the contents of some files and the values of some settings."""
    digest = hashlib.sha256(repr(settings).encode())
    for path in sorted(files):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def cache_file(folder: Path, *key: object) -> Path:
    """Return the file that holds the scores for a key."""
    return folder / f"{fingerprint((), *key)}.npy"
