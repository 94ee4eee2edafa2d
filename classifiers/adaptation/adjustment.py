"""What feedback has taught the bot: a change to the weights of the heads and the SVM."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from classifiers.calibration import Scores, logit, sigmoid
from classifiers.deviant.linear import WORTH_MENTIONING
from classifiers.verdict import Detector, Reason, Verdict

LEARNED = "learned from feedback"


@dataclass(frozen=True)
class Adjustment:
    """For each detector, weights over a message's vector that add to the bundled log-odds.

    Both models are linear in that vector, so this is the same as refitting them.
    """

    weights: Mapping[Detector, Scores]

    def __add__(self, other: Self) -> Self:
        both = {at: mine + other.weights.get(at, 0) for at, mine in self.weights.items()}
        return replace(self, weights={**other.weights, **both})

    def revise(self, verdict: Verdict, vector: Scores) -> Verdict:
        """Move a verdict's scores. Its veto is the guard's alone."""
        if not verdict.sentence:
            return verdict
        for detector, weights in self.weights.items():
            move = float(vector @ weights)
            score = float(sigmoid(logit(verdict.score(detector)) + move))
            if detector is Detector.SARCASM:
                verdict = replace(verdict, sarcasm=score)
                continue
            reasons = verdict.reasons
            # A message that reads like no set-up needs no reasons, unless feedback made it one.
            if abs(move) >= WORTH_MENTIONING and (reasons or score > 0.5):
                with_move = (*reasons, Reason(LEARNED, move))
                reasons = tuple(sorted(with_move, key=lambda reason: -abs(reason.weight)))
            verdict = replace(verdict, twss=score, reasons=reasons)
        return verdict
