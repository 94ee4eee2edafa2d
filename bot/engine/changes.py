"""Recent deletions and edits, so that nothing is done with a message that they have overtaken."""

import math

from cachetools import LRUCache

from bot.events import Message
from bot.settings.scopes import SERVER_WIDE


class RecentChanges:
    """Covers the time before a claim is stored. After it, the change finds the action."""

    def __init__(self) -> None:
        # By server and message: the hash of its latest text, or None if it is deleted.
        self._messages: LRUCache[tuple[str, str], int | None] = LRUCache(20_000)
        self._removed_at: LRUCache[tuple[str, str | None], float] = LRUCache(2_000)

    def message_deleted(self, server: str, message: str) -> None:
        """Note a deleted message."""
        self._messages[server, message] = None

    def message_edited(self, server: str, message: Message) -> None:
        """Note a message's new text, without keeping it."""
        if self._messages.get((server, message.id), 0) is not None:
            self._messages[server, message.id] = hash(message.text)

    def place_removed(self, server: str, scope: str, now: float) -> None:
        """Note that a channel, a thread or (`SERVER_WIDE`) a server is gone. It may come back."""
        self._removed_at[server, scope] = now

    def is_outdated(self, server: str, message: Message) -> bool:
        """Say whether a message is gone, or no longer reads this way."""
        text, place = hash(message.text), message.place
        scopes = (SERVER_WIDE, place.channel, place.thread)
        return self._messages.get((server, message.id), text) != text or any(
            message.sent_at <= self._removed_at.get((server, scope), -math.inf) for scope in scopes
        )
