"""What platforms send in, and what the engine asks of them.

Ids are strings. Message and thread ids must be unique within their server, so a platform whose
ids are only unique within a channel prefixes them with the channel's.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol


class Emoji(StrEnum):
    """Every emoji that the bot itself reacts with."""

    UP = "👍"
    DOWN = "👎"
    JOKE = "😏"
    SARCASM = "🙃"


@dataclass(frozen=True, slots=True)
class Place:
    """Where something happens. In a thread or forum post, `channel` is the parent."""

    server: str
    channel: str
    thread: str | None = None


@dataclass(frozen=True, slots=True)
class Message:
    """A message. As an event it is new and from a person: no DM, bot or webhook is sent in."""

    place: Place
    id: str
    author: str
    text: str = field(repr=False)
    sent_at: float
    """Seconds since the epoch, by the platform's clock."""
    reply_to: str | None = None
    """The id of the message that it replies to."""
    roles: frozenset[str] = frozenset()
    """The ids of the author's roles, on a platform that has them. A fetched message has none."""


@dataclass(frozen=True, slots=True)
class Edited:
    """A person changed their message's text. A link preview or a pin is no edit."""

    message: Message
    """As it reads now, with the time at which it was first sent."""


@dataclass(frozen=True, slots=True)
class History:
    """What came before a message. It holds other bots' and webhooks' messages, but never ours."""

    recent: Sequence[Message] = ()
    """The latest before it in its channel or thread, oldest first."""
    anchors: Sequence[Message] = ()
    """The thread's opening message and the one replied to. They may be in `recent` too."""


class MemberKind(StrEnum):
    """Who reacted."""

    BOT = "bot"
    MEMBER = "member"
    ADMIN = "admin"
    """Someone who may run `/twss-admin`."""


@dataclass(frozen=True, slots=True)
class Reaction:
    """A person added or removed an emoji on any message. The bot's own are never sent in."""

    server: str
    message: str
    member: str
    emoji: str
    """As the platform spells it, skin tone included: `👍🏿`, `+1::skin-tone-2` or a custom id."""
    added: bool
    burst: bool = False
    """Discord's super-reaction, which a member can hold beside the plain one."""
    at: float | None = None
    """The platform's time for the event, if it has one; it undoes reordering and redelivery."""
    member_kind: MemberKind | None = MemberKind.MEMBER
    """None if the event does not say. The engine then asks, when the reaction matters."""


@dataclass(frozen=True, slots=True)
class ReactionsCleared:
    """A moderator removed one emoji from a message, or all of them."""

    server: str
    message: str
    emoji: str | None = None


@dataclass(frozen=True, slots=True)
class Deleted:
    """Messages were deleted, whoever wrote them, the bot included."""

    server: str
    messages: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ChannelDeleted:
    """A channel, thread or forum post was deleted, with all its messages."""

    server: str
    channel: str
    """What its messages had as `Place.channel` or `Place.thread`."""
    certain: bool = True
    """False if the bot may only have lost access: the text goes, and the settings stay."""


@dataclass(frozen=True, slots=True)
class Joined:
    """The bot was added, and `place` is where to introduce itself, once."""

    place: Place
    whole_server: bool = False
    """Whether one introduction does for the server, not just for that channel."""


@dataclass(frozen=True, slots=True)
class Removed:
    """The bot was removed from a server for good. An outage is not a removal."""

    server: str


Event = Message | Edited | Reaction | ReactionsCleared | Deleted | ChannelDeleted | Joined | Removed


@dataclass(frozen=True, slots=True)
class Command:
    """A slash command."""

    place: Place
    member: str
    group: str
    """`twss` or `twss-admin`."""
    text: str = field(repr=False)
    """The rest of the line as typed; only the subcommand's name when `options` is given."""
    is_admin: bool = False
    options: Mapping[str, str] | None = field(default=None, repr=False)
    """Values by option name, on a platform that has native options."""
    mentions: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Member ids by the `@name` that stands in `text`, on a platform that rewrites mentions."""


@dataclass(frozen=True, slots=True)
class Flag:
    """The message action: it disagrees where the bot acted, and reports a missed joke elsewhere."""

    message: Message
    member: str
    by_bot: bool = False
    """Whether a bot (this one included) or a webhook wrote the message."""


@dataclass(frozen=True, slots=True)
class Watched:
    """A message whose edit or deletion would change something."""

    place: Place
    message: str
    since: float
    """When the bot read it."""


class PlatformError(Exception):
    """A call to a platform failed. The message is logged, so it holds no text or token."""

    def __init__(self, reason: str, *, maybe_done: bool = False, lasting: bool = False) -> None:
        super().__init__(reason)
        self.lasting = lasting
        """Whether it will recur in that channel until someone acts, as for a missing permission."""
        self.maybe_done = maybe_done
        """Whether the call may still have taken effect, as when the connection was lost."""


class Inbox(Protocol):
    """The engine, as one platform sees it. No method raises."""

    async def handle(self, event: Event) -> None:
        """Take an event to its end, which may be a while: acknowledge it first.

        Call it concurrently, in the order of arrival. Redeliveries are harmless.
        """

    async def answer(self, request: Command | Flag) -> str:
        """Return the private answer: under 2,000 characters, already in the platform's markup."""

    async def known_servers(self, account: str = "") -> list[str]:
        """List this platform's servers that have stored data, to find removals while offline.

        `account` is the bot's own id. For any but the first that was seen the list is empty, so
        that starting with another app's token erases nothing.
        """

    async def places_with_text(self) -> list[Place]:
        """List the channels and threads that have stored text, to find unannounced deletions."""

    async def watched_messages(self) -> list[Watched]:
        """List the latest messages that have stored text, or a recent action still showing."""


class Platform(Protocol):
    """A chat service, as the engine sees it.

    Except in `reply`, text from the engine is already escaped: send it as it is, with pings and
    link previews off. A call that fails raises `PlatformError`.
    """

    @property
    def name(self) -> str:
        """`discord`, `slack` or `terminal`."""

    @property
    def connected(self) -> bool:
        """Whether events can arrive right now."""

    @property
    def problems(self) -> Sequence[str]:
        """Faults that last but do not stop it, such as refused commands, each as one sentence."""

    def now(self) -> float | None:
        """Return the time by the platform's clock, or None if that is not known."""

    async def run(self, inbox: Inbox) -> None:
        """Connect and send events in until cancelled; raise `UserError` if that cannot go on."""

    def escape(self, text: str) -> str:
        """Make text show as itself: no markup, no mention."""

    def mention_member(self, member: str) -> str:
        """Name a member, in a private answer."""

    def mention_channel(self, channel: str) -> str:
        """Name a channel or thread, in a private answer."""

    def link(self, place: Place, message: str) -> str:
        """Point to a message, in a private answer."""

    async def why_cannot_post(self, place: Place) -> str | None:
        """Say in a sentence why the bot cannot hear, post or react there, and how to fix it."""

    async def reply(self, message: Message, text: str) -> str:
        """Answer a message, never twice, and return the reply's id.

        `text` is an admin's wording, unescaped. It pings nobody, and its links show their previews.
        """

    async def post(self, place: Place, text: str) -> None:
        """Post a message that answers nothing."""

    async def delete(self, place: Place, message: str) -> None:
        """Delete one of the bot's replies; `place` is that of the message it answered."""

    async def react(self, place: Place, message: str, emoji: Emoji) -> None:
        """Add the bot's reaction to a message."""

    async def unreact(self, place: Place, message: str, emoji: Emoji) -> None:
        """Take the bot's reaction off a message."""

    async def call_out_target(self, message: Message) -> Message | None:
        """Fetch what a message answers: the one it replies to, else the one just before it.

        Return None if there is none, or if no person wrote it.
        """

    async def history(self, message: Message, limit: int) -> History:
        """Fetch up to `limit` messages before one, and its anchors. Nothing is cached.

        A deleted anchor is left out. Any other failure raises `PlatformError`, with the remedy.
        """

    async def member_kind(self, server: str, member: str) -> MemberKind:
        """Look up who someone is. The answer may be cached for a few minutes."""

    async def roles_of(self, server: str, member: str) -> frozenset[str]:
        """Look up the ids of a member's roles."""

    async def can_read(self, place: Place, member: str) -> bool:
        """Say whether a member may read a channel or thread; False when in doubt."""
