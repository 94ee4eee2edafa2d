"""The two sarcasm detectors: the bundled head, and an outside model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from classifiers.bert.heads import SARCASM
from classifiers.bert.reader import Reading
from classifiers.calibration import Rates, Scale, Scores, sigmoid
from classifiers.parts import MessageParts

if TYPE_CHECKING:
    from classifiers.bert.outside import OutsideSarcasm

ORDINARY_FILE = "ordinary.txt"


@dataclass(frozen=True)
class BundledSarcasmDetector:
    """The encoder's own sarcasm head."""

    scale: Scale
    rates: Rates

    def score(self, messages: Sequence[MessageParts], reading: Reading) -> Scores:
        """Score each message."""
        return sigmoid(self.scale.log_odds(reading.logits[:, SARCASM]))


@dataclass(frozen=True)
class OutsideSarcasmDetector:
    """The classifier that `sarcasm.model` names."""

    name: str
    model: "OutsideSarcasm"
    rates: Rates

    @classmethod
    def load(cls, name: str, device: str, folder: Path) -> Self:
        """Load it, and see how it scores ordinary lines, so that its default threshold is rare."""
        # Importing transformers costs seconds and memory that the bundled head has no use for.
        from classifiers.bert.outside import OutsideSarcasm

        model = OutsideSarcasm(name, device)
        ordinary = (folder / ORDINARY_FILE).read_text(encoding="utf-8").splitlines()
        return cls(name, model, Rates.measure(model.probabilities(ordinary)))

    def score(self, messages: Sequence[MessageParts], reading: Reading) -> Scores:
        """Score each message, with its casing and punctuation, as such models expect."""
        texts = [message.cleaned for message in messages]
        return self.model.probabilities(texts).astype(np.float64)
