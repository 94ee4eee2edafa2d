"""Turns logits into scores, and thresholds into actions per 1,000 messages."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel

Scores = NDArray[np.float64]
NEAREST_CERTAINTY = 1e-12


def sigmoid(log_odds: ArrayLike) -> Scores:
    """Turn log-odds into probabilities."""
    probabilities: Scores = np.exp(-np.logaddexp(0, -np.asarray(log_odds, np.float64)))
    return probabilities


def logit(probabilities: ArrayLike) -> Scores:
    """Turn probabilities into finite log-odds."""
    inside = np.clip(
        np.asarray(probabilities, np.float64), NEAREST_CERTAINTY, 1 - NEAREST_CERTAINTY
    )
    log_odds: Scores = np.log(inside / (1 - inside))
    return log_odds


class Scale(BaseModel, frozen=True):
    """Platt scaling of one head."""

    slope: float = 1
    intercept: float = 0

    def log_odds(self, logits: ArrayLike) -> Scores:
        """Return calibrated log-odds."""
        return np.asarray(logits, np.float64) * self.slope + self.intercept


class Rates(BaseModel, frozen=True):
    """How many of 1,000 ordinary messages pass each of a rising list of log-odds."""

    log_odds: list[float]
    per_thousand: list[float]

    @classmethod
    def measure(cls, scores: ArrayLike) -> Self:
        """Summarise the scores of ordinary messages, with zero for each vetoed one."""
        values = logit(scores)
        shares = np.geomspace(1, 1 / len(values), 60)
        return cls(
            log_odds=np.quantile(values, 1 - shares).round(5).tolist(),
            per_thousand=(1000 * shares).round(5).tolist(),
        )

    def at(self, threshold: float) -> float:
        """Return the actions per 1,000 messages at a threshold."""
        return float(np.interp(logit(threshold), self.log_odds, self.per_thousand, right=0))

    def threshold_for(self, rate: float) -> float:
        """Return the threshold that gives so many actions per 1,000 messages."""
        return float(sigmoid(np.interp(rate, self.per_thousand[::-1], self.log_odds[::-1])))
