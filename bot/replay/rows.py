"""Judges the rows of a file in their conversations, with no cooldown or cap."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count, groupby
from typing import NamedTuple

from bot.engine.conversation import UNKNOWN_TIME, Transcript, read_conversation
from bot.events import Message, Place
from classifiers.adaptation.adjustment import Adjustment
from classifiers.core import Classifier
from classifiers.errors import UserError
from classifiers.guard.age import says_under_18
from classifiers.guard.conversation import MessageInContext
from classifiers.records import Record
from classifiers.verdict import Detector, Verdict, Veto

CONVERSATION_FIELDS = ("conversation", "author", "time")
_NO_TIME = ("", "na", "n/a", "nan", "null")
_PLACE = Place("file", "conversation")
# Before exactly three digits, a comma could as well mark thousands.
_DECIMAL_COMMA = re.compile(r",(?!\d{3}$)(?=\d+$)")


class Row(NamedTuple):
    """A message. An empty conversation or author is unknown."""

    text: str
    conversation: str = ""
    author: str = ""
    time: float = UNKNOWN_TIME


class Judgement(NamedTuple):
    """A row's verdict, and the detector that acts on it."""

    verdict: Verdict
    detector: Detector | None
    is_by_minor: bool = False
    """Whether an action was dropped because the author has said that they are under 18."""


def to_row(record: Record) -> Row:
    """Read a record that has `text` and the `CONVERSATION_FIELDS`."""
    fields = record.fields
    if conversation := fields["conversation"].strip():
        return Row(fields["text"], conversation, fields["author"].strip(), _seconds(record))
    return Row(fields["text"])


def _seconds(record: Record) -> float:
    if (given := record["time"].strip()).lower() in _NO_TIME:
        return UNKNOWN_TIME
    with suppress(ValueError):
        if math.isfinite(seconds := float(_DECIMAL_COMMA.sub(".", given))):
            return seconds
    with suppress(ValueError):
        moment = datetime.fromisoformat(given)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    raise UserError(
        f"{record.place}: the time {given[:40]!r} is neither plain seconds nor an ISO 8601 date."
    )


class _Channel:
    """One conversation, as far as it has been read."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._transcript = Transcript(places=1, anchors=1)
        self._minors: set[str] = set()
        self._age_statements: set[str] = set()
        self._ids = map(str, count())

    def add(self, row: Row) -> Message | None:
        """Append a row. Return its message, or None if its author is to be left alone."""
        message = Message(_PLACE, next(self._ids), row.author, row.text, row.time)
        self._transcript.add(message)
        if row.author in self._minors:
            return None
        if not says_under_18(row.text):
            return message
        if row.author:
            self._minors.add(row.author)
            self._age_statements.add(message.id)
        return None

    def in_context(self, latest: Message) -> MessageInContext:
        """Put the latest message with those before it."""
        history = self._transcript.history(latest)
        is_minor, stated_age = self._minors.__contains__, self._age_statements.__contains__
        return read_conversation(latest, history, is_minor, stated_age).in_context


class RowJudge:
    """Takes a file's rows batch by batch. A conversation may run on from one to the next."""

    def __init__(
        self,
        classifier: Classifier,
        adjustment: Adjustment | None,
        thresholds: Mapping[Detector, float],
    ) -> None:
        self._classifier = classifier
        self._adjustment = adjustment
        self._thresholds = thresholds
        self._lowest = min(thresholds.values())
        self._channel = _Channel("")

    def judge(self, rows: Sequence[Row]) -> list[Judgement]:
        """Score every row alone, and then the candidates again in their conversations."""
        verdicts = self._classify([row.text for row in rows])
        judgements = [Judgement(verdict, self._firing(verdict)) for verdict in verdicts]
        contexts = self._contexts(rows, {at for at, each in enumerate(judgements) if each.detector})
        for at in [at for at, context in contexts.items() if context is None]:
            judgements[at] = Judgement(replace(verdicts[at], veto=Veto.CHILDREN), None, True)
        to_review = {at: each for at, each in contexts.items() if each and each.earlier}
        for at, verdict in zip(to_review, self._classify(to_review.values()), strict=True):
            if verdict.is_silenced:
                judgements[at] = Judgement(replace(verdicts[at], veto=verdict.veto), None)
        return judgements

    def _contexts(
        self, rows: Sequence[Row], candidates: set[int]
    ) -> dict[int, MessageInContext | None]:
        """Return each candidate in its context, or None if a minor wrote it."""
        contexts: dict[int, MessageInContext | None] = {}
        for name, group in groupby(range(len(rows)), lambda at: rows[at].conversation):
            run = list(group)
            if name and run[-1] == len(rows) - 1:
                needed = run  # The next batch may continue it.
            elif found := [at for at in run if at in candidates]:
                needed = run[: found[-1] - run[0] + 1] if name else found
            else:
                self._channel.name = ""
                continue
            for at in needed:
                if not name or name != self._channel.name:
                    self._channel = _Channel(name)
                message = self._channel.add(rows[at])
                if at in candidates:
                    contexts[at] = self._channel.in_context(message) if message else None
        return contexts

    def _classify(self, given: Iterable[str | MessageInContext]) -> list[Verdict]:
        messages = list(given)
        return self._classifier.classify(messages, [self._adjustment] * len(messages))

    def _firing(self, verdict: Verdict) -> Detector | None:
        if verdict.twss <= self._lowest and verdict.sarcasm <= self._lowest:
            return None
        return next((at for at in Detector if verdict.fires(at, self._thresholds[at])), None)
