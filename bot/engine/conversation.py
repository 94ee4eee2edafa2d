"""The conversation around a message, as `run`, `chat`, `score` and `replay` all read it."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from cachetools import LRUCache

from bot.events import History, Message, Place
from classifiers.guard.age import says_under_18
from classifiers.guard.conversation import EARLIER_MESSAGES, EarlierMessage, MessageInContext

UNKNOWN_TIME = math.nan
"""As `Message.sent_at`, it makes a message count as recent."""

_STATED_AGE = "I am 14 years old"
"""Stands in for a minor's statement, since they are opted out by it and may not be read again."""


class Conversation(NamedTuple):
    """What the messages before a candidate show."""

    in_context: MessageInContext
    """To classify. The verdict has a veto if this is not the moment."""
    age_statements: list[Message]
    """Their authors said that they are under 18, and are to be opted out."""


def read_conversation(
    message: Message,
    history: History,
    opted_out: Callable[[str], bool],
    stated_age: Callable[[str], bool] = lambda _: False,
) -> Conversation:
    """Put a candidate in its context, leaving out what members who opted out wrote.

    `stated_age` knows the ids of messages that got a minor opted out. They still count as talk of
    a child.
    """
    anchors = {anchor.id for anchor in history.anchors}
    recent = {each.id: each for each in history.recent[-EARLIER_MESSAGES:]}
    older = {each.id: each for each in history.anchors if each.id not in recent}
    readable = [
        replace(each, text=_STATED_AGE) if opted_out(each.author) else each
        for each in (older | recent).values()
        if each.text and each.id != message.id
        if stated_age(each.id) or not opted_out(each.author)
    ]
    earlier = [EarlierMessage(m.text, _age(m, message), m.id in anchors) for m in readable]
    statements = [m for m in readable if not opted_out(m.author) and says_under_18(m.text)]
    return Conversation(MessageInContext(message.text, earlier), statements)


def _age(earlier: Message, message: Message) -> float:
    seconds = message.sent_at - earlier.sent_at
    return seconds if seconds > 0 else 0.0


class Transcript:
    """Recent messages in bounded memory, for sources that have no history to fetch."""

    def __init__(self, places: int = 2_000, anchors: int = 20_000) -> None:
        self._recent: LRUCache[Place, deque[Message]] = LRUCache(places)
        self._by_id: LRUCache[tuple[str, str], Message] = LRUCache(anchors)

    def add(self, message: Message) -> None:
        """Append a message. Ask for its `history` before adding the next one in its place."""
        if message.place not in self._recent:
            self._recent[message.place] = deque(maxlen=EARLIER_MESSAGES + 1)
        self._recent[message.place].append(message)
        self._by_id[message.place.server, message.id] = message

    def history(self, message: Message, limit: int = EARLIER_MESSAGES) -> History:
        """Return what came before a message. A thread's id is that of its opening message."""
        place = message.place
        recent = [each for each in self._recent.get(place, ()) if each.id != message.id]
        wanted = filter(None, (place.thread, message.reply_to))
        anchors = (self._by_id.get((place.server, each)) for each in wanted)
        return History(recent[-limit:], [anchor for anchor in anchors if anchor])
