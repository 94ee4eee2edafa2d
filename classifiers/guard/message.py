"""Vetoes a message for what it says itself."""

from collections.abc import Mapping, Sequence

import numpy as np

from classifiers.bert.batches import Floats
from classifiers.bert.heads import GUARD, JOKE, SARCASM, SENSITIVE
from classifiers.guard.cues import setup_cues, tells_bad_news
from classifiers.guard.wordlists import has_sad_emoji, listed
from classifiers.parts import MessageParts
from classifiers.verdict import Detector, Veto

_CERTAIN = 100.0
"""The logit that a listed word counts for."""
_MOODS = np.array([veto in (Veto.TROUBLE, Veto.QUARREL) for veto in SENSITIVE])
_SILENCES_BOTH = np.array([veto.silences(Detector.SARCASM) for veto in SENSITIVE])
_PRECEDENCE = 10 * _CERTAIN * _SILENCES_BOTH - 2 * _CERTAIN * _MOODS
SETUP_LOGIT, WRY_LOGIT = -4.0, -1.5
"""Above these, a message is anything like a set-up, or like sarcasm."""
SETUP_MARGIN = 2.0
"""A wrong joke hurts most, so on anything like a set-up the grave vetoes need this much less."""


def guard_logits(
    messages: Sequence[MessageParts], logits: Floats, *, are_earlier: bool = False
) -> Floats:
    """Return the guard's columns of the encoder's logits, made certain by a listed word or cue."""
    certain = logits[:, GUARD].copy()
    for row, message in enumerate(messages):
        for veto in listed(f"{message.quote}, {message.words}" if message.quote else message.words):
            certain[row, SENSITIVE.index(veto)] = _CERTAIN
    is_setup = logits[:, JOKE] > SETUP_LOGIT
    for row in np.flatnonzero(is_setup | (logits[:, SARCASM] > WRY_LOGIT) | are_earlier).tolist():
        words = messages[row].words
        found = setup_cues(words) if is_setup[row] and not are_earlier else []
        for veto in [*found, Veto.TROUBLE] if tells_bad_news(words) else found:
            certain[row, SENSITIVE.index(veto)] = _CERTAIN
    return certain


def vetoes(
    messages: Sequence[MessageParts], logits: Floats, cutoffs: Mapping[Veto, float]
) -> list[Veto | None]:
    """Return each message's surest veto. One that silences both detectors comes first."""
    guard = guard_logits(messages, logits)
    guard[[has_sad_emoji(each.emoji) for each in messages], SENSITIVE.index(Veto.TROUBLE)] = (
        _CERTAIN
    )
    margins = np.outer(logits[:, JOKE] > SETUP_LOGIT, SETUP_MARGIN * (_SILENCES_BOTH & ~_MOODS))
    raised = guard + margins > [cutoffs.get(veto, 0.0) for veto in SENSITIVE]
    surest = np.where(raised, guard + _PRECEDENCE, -np.inf).argmax(1).tolist()
    any_raised = np.ravel(raised.any(1)).tolist()
    return [SENSITIVE[at] if up else None for at, up in zip(surest, any_raised, strict=True)]
