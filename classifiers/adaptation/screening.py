"""Lets the messages that an adjustment may raise get past the screen."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from classifiers.adaptation.adjustment import Adjustment
from classifiers.bert.batches import Floats
from classifiers.bert.reader import Reader
from classifiers.calibration import Scores
from classifiers.parts import MessageParts
from classifiers.sarcasm import ORDINARY_FILE
from classifiers.verdict import Detector

PASSED_SHARE = 0.25
"""The screen understates a move but ranks moves well, so it passes any in this top share of the
ordinary lines. Those vary more than real chat does, of which about 5% passes."""


@dataclass(frozen=True)
class AdjustedGates:
    """Lowers the screen's gates, from its estimate of each message's meaning."""

    reader: Reader
    folder: Path
    slope: float
    """Of the joke's calibration, to turn log-odds back into logits."""

    def lowering(
        self, adjusted: Mapping[int, Adjustment], count: int, meanings: Floats | None
    ) -> Scores:
        """Return how far to lower both gates for each of `count` messages."""
        groups: dict[int, list[int]] = {}
        for at, adjustment in adjusted.items():
            groups.setdefault(id(adjustment), []).append(at)
        amounts = np.zeros((count, len(Detector)))
        for rows in groups.values():
            # A screen of format 1 estimates no meaning, so adjusted messages go round it.
            adjustment = adjusted[rows[0]]
            amounts[rows] = np.inf if meanings is None else self._of(adjustment, meanings[rows])
        return amounts

    def _of(self, adjustment: Adjustment, meanings: Floats) -> Scores:
        amounts = np.zeros((len(meanings), len(Detector)))
        if (weights := adjustment.weights.get(Detector.TWSS)) is not None:
            of_meaning = weights[: meanings.shape[1]].astype(meanings.dtype)
            moves, ordinary = meanings @ of_meaning, np.sort(self._ordinary @ of_meaning)
            stands_out = moves > ordinary[int(len(ordinary) * (1 - PASSED_SHARE))]
            amounts[:, 0] = np.where(stands_out, np.inf, (moves + weights[-1]).clip(0) / self.slope)
        # The screen cannot rank what sarcasm has learned, so such a server goes round it.
        amounts[:, 1] = np.inf if Detector.SARCASM in adjustment.weights else 0
        return amounts

    @cached_property
    def _ordinary(self) -> Floats:
        lines = (self.folder / ORDINARY_FILE).read_text(encoding="utf-8").splitlines()
        return self.reader.estimate_meanings([*map(MessageParts.of, lines)])
