"""Vetoes a message for what was said before it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from classifiers.bert.batches import Floats
from classifiers.bert.heads import SENSITIVE
from classifiers.calibration import Scores, sigmoid
from classifiers.guard.wordlists import listed_phrases
from classifiers.text import MAX_MESSAGE_CHARS
from classifiers.verdict import Veto

EARLIER_MESSAGES = 15
HALF_LIFE = 3 * 3600
"""Seconds in which an earlier message loses half of its weight."""
CHARS_READ = 800
"""Of a longer earlier message, the start, the end and any listed phrase are read."""


@dataclass(frozen=True, slots=True)
class EarlierMessage:
    """Something said before the message in question."""

    text: str = field(repr=False)
    age: float = 0.0
    """Seconds before that message."""
    is_anchor: bool = False
    """Whether it opens the thread, or is the message replied to. Those never fade."""


@dataclass(frozen=True, slots=True)
class MessageInContext:
    """A message, and those before it, oldest first."""

    text: str = field(repr=False)
    earlier: Sequence[EarlierMessage] = ()


class Topic(NamedTuple):
    """Something that makes a joke wrong for a while after it comes up."""

    vetoes: tuple[Veto, ...]
    decay: float
    """The share of a message's weight that is left after each later message."""
    cutoff: float


TOPICS = (
    Topic((Veto.TROUBLE, Veto.DISTRESS, Veto.SELF_HARM), decay=0.92, cutoff=0.3),
    Topic((Veto.VIOLENCE, Veto.HATE), decay=0.8, cutoff=0.35),
    Topic((Veto.CHILDREN,), decay=0.8, cutoff=0.25),
    Topic((Veto.QUARREL,), decay=0.75, cutoff=0.35),
)
"""Chosen on support/dev, rooms/dev and the written dev conversations."""


def relevant(earlier: Sequence[EarlierMessage]) -> list[EarlierMessage]:
    """Keep the latest messages, and any anchor before them."""
    older, latest = earlier[:-EARLIER_MESSAGES], earlier[-EARLIER_MESSAGES:]
    return [*(message for message in older if message.is_anchor), *latest]


def excerpt(text: str) -> str:
    """Shorten an earlier message, which bounds the work that one candidate can cause."""
    if len(text) <= CHARS_READ:
        return text
    half = CHARS_READ // 2
    left_out = listed_phrases(text[half : half + MAX_MESSAGE_CHARS].lower())
    return "\n".join([text[:half], *left_out, text[-half:]])


def evidence(earlier: Sequence[EarlierMessage], guard_logits: Floats, topic: Topic) -> Scores:
    """Return each earlier message's faded evidence that the topic is in the air."""
    since = np.arange(len(earlier))[::-1]
    ages = np.array([max(0.0, message.age) for message in earlier])
    faded = topic.decay**since * 0.5 ** (ages / HALF_LIFE)
    weights = np.where([message.is_anchor for message in earlier], 1.0, faded)
    chances = sigmoid(guard_logits[:, [*map(SENSITIVE.index, topic.vetoes)]].max(1))
    weighted: Scores = weights * chances
    return weighted


def is_wrong_moment(earlier: Sequence[EarlierMessage], guard_logits: Floats) -> bool:
    """Say whether one or more earlier messages, given the guard's logits for each, veto a joke."""
    return any(evidence(earlier, guard_logits, topic).sum() > topic.cutoff for topic in TOPICS)
