"""Keeps the bot quiet where a joke would be cruel or out of place."""

from collections.abc import Mapping

import numpy as np

from classifiers.bert.heads import GUARD, SENSITIVE
from classifiers.bert.reader import Reading
from classifiers.verdict import Veto
from classifiers.wordlists import listed


def vetoes(reading: Reading, cutoffs: Mapping[Veto, float]) -> list[Veto | None]:
    """Return each message's gravest veto, from the learned heads and the word lists."""
    logits = np.maximum(reading.logits[reading.whole], reading.logits[reading.quote])
    raised = logits[:, GUARD] > [cutoffs[veto] for veto in SENSITIVE]
    for number, parts in enumerate(
        zip(reading.whole.tolist(), reading.quote.tolist(), strict=True)
    ):
        for row in set(parts):
            for veto in listed(reading.texts[row]):
                raised[number, SENSITIVE.index(veto)] = True
    gravest = zip(raised.any(1).tolist(), raised.argmax(1).tolist(), strict=True)
    return [SENSITIVE[column] if any_raised else None for any_raised, column in gravest]
