"""A linear model that can say why, stored as JSON and served with NumPy alone."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from classifiers.verdict import Reason

Floats = NDArray[np.float64]
REASONS_GIVEN = 5
WORTH_MENTIONING = 0.05
"""A smaller move in log-odds would be shown as 0.0."""


class Feature(NamedTuple):
    """A feature in plain words: what it says of a text when high, and when low."""

    high: str
    low: str


@dataclass(frozen=True)
class LinearModel:
    """Log-odds as a weighted sum of unscaled features."""

    features: Sequence[Feature]
    weights: Floats
    bias: float
    typical: Floats
    """Each feature's mean in ordinary chat, which reasons are measured from."""

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a model written by `save`."""
        stored = json.loads(path.read_bytes())
        rows = stored["features"]
        return cls(
            features=[Feature(row["high"], row["low"]) for row in rows],
            weights=np.array([row["weight"] for row in rows]),
            bias=stored["bias"],
            typical=np.array([row["typical"] for row in rows]),
        )

    def save(self, path: Path) -> None:
        """Write JSON that a person can read."""
        columns = zip(self.features, self.weights.tolist(), self.typical.tolist(), strict=True)
        rows = [
            {**feature._asdict(), "weight": weight, "typical": typical}
            for feature, weight, typical in columns
        ]
        text = json.dumps({"bias": self.bias, "features": rows}, indent=1)
        path.write_text(text + "\n", encoding="utf-8")

    def log_odds(self, rows: Floats) -> Floats:
        """Score each row of features."""
        return rows @ self.weights + self.bias

    def probabilities(self, rows: Floats) -> Floats:
        """Score each row of features, from 0 to 1."""
        return np.exp(-np.logaddexp(0, -self.log_odds(rows)))

    def reasons(self, row: Floats) -> tuple[Reason, ...]:
        """Name the features that moved one row furthest from ordinary chat, strongest first."""
        excess = row - self.typical
        moves = excess * self.weights
        return tuple(
            Reason(self.features[at].high if excess[at] > 0 else self.features[at].low, move)
            for at in np.argsort(-np.abs(moves))[:REASONS_GIVEN]
            if abs(move := float(moves[at])) >= WORTH_MENTIONING
        )
