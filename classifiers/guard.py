"""Keeps the bot quiet where a joke would be cruel or out of place."""

from collections.abc import Mapping

import numpy as np

from classifiers.bert.heads import GUARD, SENSITIVE
from classifiers.bert.reader import Reading
from classifiers.verdict import Detector, Veto
from classifiers.wordlists import listed

_CERTAIN = 100.0
"""The logit that a listed word counts for."""
_RANK = np.array([10 * _CERTAIN * veto.silences(Detector.SARCASM) for veto in SENSITIVE])


def vetoes(reading: Reading, cutoffs: Mapping[Veto, float]) -> list[Veto | None]:
    """Return each message's surest veto. One that silences both detectors comes first."""
    logits = np.maximum(reading.logits[reading.whole], reading.logits[reading.quote])[:, GUARD]
    parts = zip(reading.whole.tolist(), reading.quote.tolist(), strict=True)
    for number, rows in enumerate(parts):
        for row in set(rows):
            for veto in listed(reading.texts[row]):
                logits[number, SENSITIVE.index(veto)] = _CERTAIN
    raised = logits > [cutoffs[veto] for veto in SENSITIVE]
    surest = np.where(raised, logits + _RANK, -np.inf).argmax(1).tolist()
    return [SENSITIVE[at] if raised[row, at] else None for row, at in enumerate(surest)]
