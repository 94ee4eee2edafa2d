"""The two judges of a joke: the stacked SVM, and DEviaNT as published."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from classifiers.bert.heads import JOKE
from classifiers.bert.reader import Reading
from classifiers.calibration import Scale, Scores, sigmoid
from classifiers.deviant.features import FEATURES
from classifiers.deviant.linear import Feature, LinearModel
from classifiers.deviant.model import Deviant, PaperScorer
from classifiers.verdict import Reason

STACKED_MODEL_FILE = "stacked.json"
STACKED_FEATURES = (*FEATURES, Feature("reads like a set-up", "does not read like a set-up"))
PLAUSIBLE_LOG_ODDS = 1.0
"""Tagging is slow, so only texts that the encoder puts above this reach the SVM."""


class JokeScores(NamedTuple):
    """A score for each row of a reading, and more about the rows that reached an SVM."""

    scores: Scores
    reasons: dict[int, tuple[Reason, ...]]
    features: dict[int, Scores]
    """What the stacked SVM read."""


def stacked_rows(deviant: Deviant, texts: Sequence[str], joke_logits: Scores) -> Scores:
    """Return what the SVM reads: the columns are `STACKED_FEATURES`."""
    return np.column_stack([deviant.features(texts), joke_logits])


@dataclass(frozen=True)
class StackedJokeDetector:
    """An SVM over the paper's features and the encoder's joke logit."""

    deviant: Deviant
    svm: LinearModel
    scale: Scale

    @classmethod
    def load(cls, folder: Path, scale: Scale) -> Self:
        """Read the tagger, the lexicon and the SVM."""
        return cls(Deviant.load(folder), LinearModel.load(folder / STACKED_MODEL_FILE), scale)

    def judge(self, reading: Reading) -> JokeScores:
        """Score the plausible rows with the SVM; the others keep the earlier stage's score."""
        logits = reading.logits[:, JOKE].astype(np.float64)
        log_odds = self.scale.log_odds(logits)
        setups = np.union1d(reading.whole, reading.closing)
        plausible = setups[log_odds[setups] > PLAUSIBLE_LOG_ODDS].tolist()
        if not plausible:
            return JokeScores(sigmoid(log_odds), {}, {})
        rows = stacked_rows(
            self.deviant, [reading.texts[at] for at in plausible], logits[plausible]
        )
        log_odds[plausible] = self.svm.log_odds(rows)
        features = dict(zip(plausible, rows, strict=True))
        reasons = {at: self.svm.reasons(row) for at, row in features.items()}
        return JokeScores(sigmoid(log_odds), reasons, features)


@dataclass(frozen=True)
class PaperJokeDetector:
    """The published classifier, which owes nothing to the encoder."""

    scorer: PaperScorer

    def judge(self, reading: Reading) -> JokeScores:
        """Score whole messages only, which is what it is calibrated on."""
        whole = reading.whole.tolist()
        judged = self.scorer.score([reading.texts[row] for row in whole])
        scores = np.zeros(len(reading.texts))
        scores[whole], reasons = zip(*judged, strict=True)
        return JokeScores(scores, dict(zip(whole, reasons, strict=True)), {})
