"""Keeps the bot quiet where a joke would be cruel or out of place."""

from collections.abc import Mapping

import numpy as np

from classifiers.bert.heads import GUARD, JOKE, SENSITIVE
from classifiers.bert.reader import Reading
from classifiers.guard.wordlists import listed
from classifiers.verdict import Detector, Veto

_CERTAIN = 100.0
"""The logit that a listed word counts for."""
_GRAVE = np.array([veto.silences(Detector.SARCASM) for veto in SENSITIVE])
SETUP_LOGIT = -4.0
DOUBT = 2.0
"""A wrong joke hurts most, so on anything like a set-up the grave vetoes need this much less."""


def vetoes(reading: Reading, cutoffs: Mapping[Veto, float]) -> list[Veto | None]:
    """Return each message's surest veto. One that silences both detectors comes first."""
    logits = np.maximum(reading.logits[reading.whole], reading.logits[reading.quote])[:, GUARD]
    parts = zip(reading.whole.tolist(), reading.quote.tolist(), strict=True)
    for number, rows in enumerate(parts):
        for row in set(rows):
            for veto in listed(reading.texts[row]):
                logits[number, SENSITIVE.index(veto)] = _CERTAIN
    joke = reading.logits[:, JOKE]
    doubts = np.outer(joke[reading.best(joke)] > SETUP_LOGIT, DOUBT * _GRAVE)
    raised = logits + doubts > [cutoffs[veto] for veto in SENSITIVE]
    surest = np.where(raised, logits + 10 * _CERTAIN * _GRAVE, -np.inf).argmax(1).tolist()
    return [SENSITIVE[at] if raised[row, at] else None for row, at in enumerate(surest)]
