"""A model folder's manifest: its format, the hashes of its files, and its calibration."""

import hashlib
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from classifiers.calibration import Rates, Scale
from classifiers.errors import UserError
from classifiers.verdict import Veto

BUNDLED = Path(__file__).parent / "models"
MANIFEST_FILE = "manifest.json"
FORMAT = 2
_REPAIR = "Reinstall twss-bot, or rebuild a folder of your own with `twss-bot train all`."


class Manifest(BaseModel, frozen=True):
    """Everything about the models that is not a weight."""

    format: int = FORMAT
    sha256: dict[str, str]
    joke: Scale
    """For messages that do not reach the SVM."""
    sarcasm: Scale
    sarcasm_threshold: float | None = None
    """The score above which marks on real chat are right. Format 1 has none."""
    guard: dict[Veto, float]
    """The logit above which each sensitive head vetoes."""
    screen: tuple[float, float]
    """The screen's joke and sarcasm logits above which the encoder reads the message."""
    rates: dict[str, Rates]
    """For `default` and `paper` jokes, and for `sarcasm`."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read the manifest, and check every file against it."""
        path = folder / MANIFEST_FILE
        try:
            manifest = cls.model_validate_json(path.read_bytes())
            changed = [
                name for name, want in manifest.sha256.items() if digest(folder / name) != want
            ]
        except OSError as error:
            raise UserError(f"Cannot read {error.filename}: {error.strerror}. {_REPAIR}") from None
        except ValidationError:
            raise UserError(f"{path} is damaged, or from a newer twss-bot. {_REPAIR}") from None
        if manifest.format > FORMAT:
            raise UserError(f"{folder} is in model format {manifest.format}. Upgrade twss-bot.")
        if changed:
            raise UserError(f"{folder / changed[0]} is damaged: its hash has changed. {_REPAIR}")
        return manifest

    def save(self, folder: Path) -> None:
        """Write the manifest."""
        (folder / MANIFEST_FILE).write_text(self.model_dump_json(indent=1) + "\n", "utf-8")


def digest(path: Path) -> str:
    """Return a file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
