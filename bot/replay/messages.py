"""The messages of an export."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from bot.events import Message, Place
from bot.store.spool import Spool
from classifiers.errors import UserError

MAX_TEXT_CHARS = 40_000
"""Where Slack cuts a message off. It bounds the memory that recent messages take."""
_YEAR_3000 = 32_503_680_000


@dataclass(frozen=True, slots=True, kw_only=True)
class ExportedMessage(Message):
    """A message, with the names that a reader knows it by."""

    channel_name: str
    """In a thread, the parent's."""
    author_name: str
    is_member: bool
    """False for bots and webhooks, whose messages are only read as context."""
    display_text: str | None = field(default=None, repr=False)
    """The text without the platform's markup, if that differs."""

    def __post_init__(self) -> None:
        texts = (self.text, self.author, self.author_name, self.channel_name, self.place.server)
        if not (all(isinstance(each, str) for each in texts) and 0 <= self.sent_at < _YEAR_3000):
            raise ValueError("a field has the wrong type or range")


class SortedMessages:
    """An export's messages, each once, in order of time. They wait on disk."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool

    def __len__(self) -> int:
        return len(self._spool)

    def __iter__(self) -> Iterator[ExportedMessage]:
        return map(_restored, self._spool)

    def add(self, message: ExportedMessage) -> None:
        """Keep a message, unless an overlapping file has given it already."""
        place, text = message.place, message.text[:MAX_TEXT_CHARS]
        value = [
            [place.server, place.channel, place.thread],
            [message.id, message.author, text, message.sent_at, message.reply_to],
            message.channel_name,
            message.author_name,
            message.is_member,
            message.display_text and message.display_text[:MAX_TEXT_CHARS],
        ]
        self._spool.add(message.sent_at, message.id, value)

    def find(self, message_id: str) -> ExportedMessage | None:
        """Return a message, if the export holds it."""
        value = self._spool.get(message_id)
        return _restored(value) if value else None


def _restored(value: list[Any]) -> ExportedMessage:
    place, message, channel_name, author_name, is_member, display_text = value
    return ExportedMessage(
        Place(*place),
        *message,
        channel_name=channel_name,
        author_name=author_name,
        is_member=is_member,
        display_text=display_text,
    )


@contextmanager
def well_formed(place: str) -> Iterator[None]:
    """Turn a missing or misshapen field into an error that says where it is."""
    try:
        yield
    except KeyError as error:
        raise UserError(f"{place} is damaged: the field {error} is missing.") from None
    except (TypeError, ValueError, AttributeError, ArithmeticError):
        raise UserError(f"{place} is damaged: a field holds the wrong kind of value.") from None
