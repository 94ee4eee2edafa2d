"""The two judges of sarcasm: the bundled head, and an outside model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from classifiers.bert.heads import SARCASM
from classifiers.bert.reader import MessageParts, Reading
from classifiers.calibration import Rates, Scale, Scores, sigmoid

if TYPE_CHECKING:
    from classifiers.bert.outside import OutsideSarcasm

ORDINARY_FILE = "ordinary.txt"


@dataclass(frozen=True)
class BundledSarcasmDetector:
    """The encoder's own sarcasm head."""

    scale: Scale
    rates: Rates

    def judge(self, messages: Sequence[MessageParts], reading: Reading) -> Scores:
        """Score each message."""
        return sigmoid(self.scale.log_odds(reading.logits[reading.whole, SARCASM]))


@dataclass(frozen=True)
class OutsideSarcasmDetector:
    """The classifier that `sarcasm.model` names."""

    model: "OutsideSarcasm"
    rates: Rates

    @classmethod
    def load(cls, name: str, device: str, folder: Path) -> Self:
        """Load it, and see how it scores ordinary lines, so that its default threshold is rare."""
        # Importing transformers costs seconds and memory that the bundled head has no use for.
        from classifiers.bert.outside import OutsideSarcasm

        model = OutsideSarcasm(name, device)
        ordinary = (folder / ORDINARY_FILE).read_text(encoding="utf-8").splitlines()
        return cls(model, Rates.measure(model.probabilities(ordinary)))

    def judge(self, messages: Sequence[MessageParts], reading: Reading) -> Scores:
        """Score each message, with its casing and punctuation, as such models expect."""
        texts = [message.whole for message in messages]
        return self.model.probabilities(texts).astype(np.float64)
