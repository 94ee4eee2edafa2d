"""A learned model, as it is stored, and which of its detectors can still be used."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol, Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from bot.store import Store
from classifiers.calibration import Scores
from classifiers.verdict import Detector

_NOTES = "notes"

Versions = dict[Detector, str]


class Versioned(Protocol):
    """The part of a classifier that says which learned weights fit it."""

    def version_of(self, detector: Detector) -> str: ...


@dataclass
class LearnedModel:
    """Each detector's change in weights, and what the next retraining needs to know of it."""

    weights: dict[Detector, Scores] = field(default_factory=dict)
    versions: Versions = field(default_factory=dict)
    """The classifier's version that each detector's weights were fitted for."""
    held_out: dict[Detector, dict[str, float]] = field(default_factory=dict)
    """How it moved each label that it learned from, in the fold that left that label out."""
    examples: dict[Detector, dict[str, bool]] = field(default_factory=dict)
    """The operator's, by text. They are kept to refit from, and roll back with the model."""
    fitted_in: dict[Detector, int] = field(default_factory=dict)
    """For weights that were carried over unchanged: the model that first had them."""

    @classmethod
    async def read(cls, store: Store, model: int | None) -> Self:
        """Read a stored model. One that is missing, erased or damaged comes back empty."""
        stored = await store.learning.weights(model) if model else None
        if not (model and stored and (learned := cls.from_stored(*stored))):
            return cls()
        learned.fitted_in = dict.fromkeys(learned.weights, model) | learned.fitted_in
        return learned

    @classmethod
    def from_stored(cls, base_version: str, blob: bytes) -> Self | None:
        """Unpack the two columns, unless they are damaged."""
        try:
            arrays = safetensors.numpy.load(blob)
            notes = json.loads(arrays.pop(_NOTES).tobytes())
            made_for = parse_versions(base_version)
            parts = {**notes, "weights": arrays, "versions": {at: made_for[at] for at in arrays}}
            learned = cls(
                **{name: {Detector(at): part[at] for at in part} for name, part in parts.items()}
            )
        except (SafetensorError, ValueError, KeyError, TypeError):
            return None
        return learned if all(np.isfinite(each).all() for each in arrays.values()) else None

    def to_stored(self) -> tuple[str, bytes]:
        """Return the `base_version` column, and the rest as safetensors."""
        notes = {"held_out": self.held_out, "examples": self.examples, "fitted_in": self.fitted_in}
        arrays = {str(detector): weights for detector, weights in self.weights.items()}
        packed = np.frombuffer(json.dumps(notes).encode(), np.uint8)
        return format_versions(self.versions), safetensors.numpy.save({**arrays, _NOTES: packed})

    def usable(self, current: Versions) -> dict[Detector, Scores]:
        """Return the weights that were fitted for the classifier in use."""
        return {at: own for at, own in self.weights.items() if self.versions[at] == current[at]}


def current_versions(classifier: Versioned) -> Versions:
    """Return each detector's version."""
    return {detector: classifier.version_of(detector) for detector in Detector}


def format_versions(versions: Mapping[Detector, str]) -> str:
    """Write a `base_version` column."""
    return " ".join(f"{detector}={version}" for detector, version in versions.items())


def parse_versions(base_version: str) -> dict[str, str]:
    """Read a `base_version` column. Release 0.1 wrote one version for both detectors."""
    if "=" not in base_version:
        return dict.fromkeys(Detector, base_version)
    return dict(part.split("=", 1) for part in base_version.split())


def outdated_detectors(base_version: str, current: Versions) -> list[Detector]:
    """List the detectors whose weights in a stored model were fitted for another version."""
    made_for = parse_versions(base_version)
    return [at for at in Detector if made_for.get(at, current[at]) != current[at]]
