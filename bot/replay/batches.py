"""Groups messages for the classifier."""

from collections.abc import Iterable, Iterator
from typing import Protocol, TypeVar

from classifiers.errors import UserError

MESSAGES_PER_BATCH = 2048
CHARS_PER_BATCH = 500_000


class HasText(Protocol):
    """A row or a message."""

    @property
    def text(self) -> str: ...


T = TypeVar("T", bound=HasText)


def batches(messages: Iterable[T], size: int) -> Iterator[list[T]]:
    """Yield up to `size` messages at a time. Those before a bad row come before its error."""
    batch: list[T] = []
    chars = 0
    problem = None
    try:
        for message in messages:
            batch.append(message)
            chars += len(message.text)
            if len(batch) >= size or chars >= CHARS_PER_BATCH:
                yield batch
                batch, chars = [], 0
    except UserError as error:
        problem = error
    if batch:
        yield batch
    if problem:
        raise problem
