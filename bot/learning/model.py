"""A learned model, as it is stored."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from classifiers.adaptation.adjustment import Adjustment
from classifiers.verdict import Detector

_NOTES = "notes"


@dataclass(frozen=True)
class LearnedModel:
    """An adjustment, and what the next retraining needs to know about how it was made."""

    adjustment: Adjustment = field(default_factory=lambda: Adjustment({}))
    held_out: Mapping[Detector, Mapping[str, float]] = field(default_factory=dict)
    """How it moved each label that it learned from, in the fold that left that label out."""
    examples: Mapping[Detector, Mapping[str, bool]] = field(default_factory=dict)
    """The operator's, by text. They are kept to refit from, and roll back with the model."""

    def to_bytes(self) -> bytes:
        """Pack it as safetensors."""
        notes = json.dumps({"held_out": self.held_out, "examples": self.examples}).encode()
        arrays = {str(detector): weights for detector, weights in self.adjustment.weights.items()}
        return safetensors.numpy.save({**arrays, _NOTES: np.frombuffer(notes, np.uint8)})

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self | None:
        """Unpack it, unless it is damaged."""
        try:
            arrays = safetensors.numpy.load(blob)
            notes = json.loads(arrays.pop(_NOTES).tobytes())
            weights, held_out, examples = map(
                _by_detector, (arrays, notes["held_out"], notes["examples"])
            )
        except (SafetensorError, ValueError, KeyError):
            return None
        is_sound = all(np.isfinite(each).all() for each in weights.values())
        return cls(Adjustment(weights), held_out, examples) if is_sound else None


def _by_detector(part: Mapping[str, Any]) -> dict[Detector, Any]:
    return {Detector(name): value for name, value in part.items()}
