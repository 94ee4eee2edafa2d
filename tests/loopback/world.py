"""The servers, channels, members and messages that a fake platform holds."""

import time
from dataclasses import dataclass, field


@dataclass(eq=False, slots=True)
class Member:
    id: str
    admin: bool = False
    bot: bool = False
    roles: list[str] = field(default_factory=list)
    guest: bool = False


@dataclass(eq=False, slots=True)
class Server:
    id: str
    channels: list["Channel"] = field(default_factory=list)
    installed: bool = True
    available: bool = True
    joined_at: str | None = None
    roles: dict[str, int] = field(default_factory=dict)  # permissions by id


@dataclass(eq=False, slots=True)
class Channel:
    """`kind` is text, thread or dm; forum or voice on Discord; private or shared on Slack."""

    id: str
    server: Server
    kind: str = "text"
    parent: "Channel | None" = None
    # What the bot may not do here: any of "view", "post", "react", "history", "connect".
    denied: set[str] = field(default_factory=set)
    # The ids of the members who are not in it, or from whom it is hidden.
    hidden_from: set[str] = field(default_factory=set)
    name: str | None = None
    # For a Discord thread.
    private: bool = False
    archived: bool = False


@dataclass(eq=False, slots=True)
class Message:
    id: str
    channel: Channel
    author: Member
    text: str
    reply_to: str | None = None
    reactions: set[tuple[str, str]] = field(default_factory=set)
    deleted: bool = False
    # The event that announced a member's message, or the request that made the bot's.
    payload: dict = field(default_factory=dict)
    at: float = field(default_factory=time.perf_counter)

    def emoji_of(self, member):
        return {emoji for who, emoji in self.reactions if who == member.id}


@dataclass(slots=True)
class Answer:
    """What a member sees after a slash command or a message action."""

    text: str
    private: bool
    payload: dict
