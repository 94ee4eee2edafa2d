"""Classifies the rows of a data set as conversations."""

from collections.abc import Sequence

from classifiers.core import Classifier
from classifiers.guard.conversation import EARLIER_MESSAGES, EarlierMessage, MessageInContext
from classifiers.verdict import Detector, Verdict
from training.data import Row


def earlier_messages(rows: Sequence[Row], at: int) -> list[EarlierMessage]:
    """Return what came before a row in its conversation. A row with no time is recent."""
    row = rows[at]
    return [
        EarlierMessage(each["text"], row.get("time", 0) - each.get("time", 0))
        for each in rows[max(0, at - EARLIER_MESSAGES) : at]
        if "conversation" in row and each.get("conversation") == row["conversation"]
    ]


def action_of(verdict: Verdict, classifier: Classifier) -> Detector | None:
    """Return the detector that acts at the default thresholds. The joke comes first."""
    firing = (each for each in Detector if verdict.fires(each, classifier.default_threshold(each)))
    return next(firing, None)


def classify_in_context(classifier: Classifier, rows: Sequence[Row]) -> list[Verdict]:
    """Classify as the bot does: each row alone, then each candidate with its conversation."""
    verdicts = classifier.classify([row["text"] for row in rows])
    candidates = [at for at, verdict in enumerate(verdicts) if action_of(verdict, classifier)]
    again = [MessageInContext(rows[at]["text"], earlier_messages(rows, at)) for at in candidates]
    for at, verdict in zip(candidates, classifier.classify(again), strict=True):
        verdicts[at] = verdict
    return verdicts
