"""A message of an export."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

from bot.events import Message, Place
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

    def to_json(self) -> list[Any]:
        """Return what `from_json` takes."""
        place = [self.place.server, self.place.channel, self.place.thread]
        message = [self.id, self.author, self.text[:MAX_TEXT_CHARS], self.sent_at, self.reply_to]
        names = [self.channel_name, self.author_name]
        shown = self.display_text and self.display_text[:MAX_TEXT_CHARS]
        return [place, message, *names, self.is_member, shown]

    @classmethod
    def from_json(cls, value: list[Any]) -> Self:
        """Undo `to_json`."""
        place, message, channel_name, author_name, is_member, display_text = value
        return cls(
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
