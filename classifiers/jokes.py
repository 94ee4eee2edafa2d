"""The two joke detectors: the stacked SVM, and DEviaNT as published."""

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
from classifiers.parts import MessageParts
from classifiers.verdict import Reason

STACKED_MODEL_FILE = "stacked.json"
STACKED_FEATURES = (*FEATURES, Feature("reads like a set-up", "does not read like a set-up"))
PLAUSIBLE_LOG_ODDS = 1.0
"""Tagging is slow, so only texts that the encoder puts above this reach the SVM."""


class Explanation(NamedTuple):
    """How an SVM came to a message's score."""

    sentence: str
    reasons: tuple[Reason, ...]
    features: Scores | None = None
    """What the stacked SVM read."""


class JokeScores(NamedTuple):
    """A score for each message, and an explanation for each that reached an SVM."""

    scores: Scores
    explanations: dict[int, Explanation]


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

    def score(self, messages: Sequence[MessageParts], reading: Reading) -> JokeScores:
        """Give each message its best set-up's score by the SVM, or else the networks' score."""
        log_odds = self.scale.log_odds(reading.logits[:, JOKE])
        logits = np.array([setup.logit for setup in reading.setups])
        kept = np.flatnonzero(self.scale.log_odds(logits) > PLAUSIBLE_LOG_ODDS)
        if not len(kept):
            return JokeScores(sigmoid(log_odds), {})
        setups = [reading.setups[at] for at in kept]
        rows = stacked_rows(self.deviant, [setup.read for setup in setups], logits[kept])
        margins = self.svm.log_odds(rows)
        best = {setups[at].message: at for at in np.argsort(margins, kind="stable").tolist()}
        log_odds[list(best)] = margins[list(best.values())]
        explanations = {
            message: Explanation(setups[at].shown, self.svm.reasons(rows[at]), rows[at])
            for message, at in best.items()
        }
        return JokeScores(sigmoid(log_odds), explanations)


@dataclass(frozen=True)
class PaperJokeDetector:
    """The published classifier, which owes nothing to the encoder."""

    scorer: PaperScorer

    def score(self, messages: Sequence[MessageParts], reading: Reading) -> JokeScores:
        """Score whole messages only, which is what it is calibrated on."""
        scores, reasons = zip(*self.scorer.score([each.words for each in messages]), strict=True)
        explanations = map(Explanation, (each.cleaned for each in messages), reasons)
        return JokeScores(np.array(scores), dict(enumerate(explanations)))
