"""Reactions into stored votes, and the objections that take an action back."""

import asyncio
from dataclasses import dataclass
from functools import partial
from weakref import WeakValueDictionary

from bot.engine.emoji import REMOVE, VoteEmoji, canonical
from bot.engine.sending import REACTION, ActionSender
from bot.events import MemberKind, Platform, PlatformError, Reaction, ReactionsCleared
from bot.monitoring.metrics import Metrics
from bot.policy import ActionKind, Clock
from bot.store import Store
from bot.store.records import Action, Signal
from bot.store.retries import QUERIES_AT_ONCE, retry_on_store_error
from bot.store.summaries import Summaries

LEAD_TO_TAKE_BACK = 3
"""An action goes when the votes against outnumber those for by this many."""

MODERATOR = "moderator"
"""Stands for whoever deleted one of our replies, since the platforms do not say who."""


@dataclass
class VoteRecorder:
    """Counts one platform's votes."""

    platform: Platform
    store: Store
    sender: ActionSender
    emoji: VoteEmoji
    metrics: Metrics
    clock: Clock

    def __post_init__(self) -> None:
        self._queries = asyncio.Semaphore(QUERIES_AT_ONCE)
        self._locks: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    async def reaction(self, server: str, event: Reaction | ReactionsCleared) -> None:
        """Apply a change of reactions, in order with the others on that message."""
        if event.emoji is not None and not self.emoji.matters(canonical(event.emoji)):
            return
        now = self.clock()

        async def apply() -> None:
            for action in await self.sender.find(server, event.message):
                if not _carries_votes(action, event.message):
                    continue
                if isinstance(event, Reaction):
                    await self._react(action, event, now)
                else:
                    await self.store.votes.clear(action, event.emoji, now, in_order=True)

        async with self._locks.setdefault((server, event.message), asyncio.Lock()):
            await retry_on_store_error(apply)

    async def object_to(self, action: Action, member: str) -> None:
        """Count a flag against an action. Its target's takes it back."""
        if member == action.author:
            await self.sender.take_back_promptly([action], "target")
        await self.record(action, Signal(member, action.detector, "flag", -1, self.clock()))
        if await self._is_voted_down(action):
            await self.sender.take_back_promptly([action], "votes")

    async def moderator_deleted(self, action: Action) -> None:
        """Count the deletion of a reply as a vote against it."""
        signal = Signal(MODERATOR, action.detector, "deletion", -1, self.clock())
        await retry_on_store_error(partial(self.record, action, signal))

    async def record(self, action: Action, signal: Signal, in_order: bool = True) -> None:
        """Store a signal. Without `in_order`, its time decides whether it is the latest."""
        async with self._queries:
            await self.store.votes.record(action, signal, in_order=in_order)
        self.metrics.votes.labels(self.platform.name).inc()

    async def _react(self, action: Action, event: Reaction, now: float) -> None:
        emoji = canonical(event.emoji)
        if action.kind is ActionKind.REPLY:
            value = self.emoji.value(emoji)
        else:
            # On a member's own message, any emoji but ours is about the message, not about us.
            value = int(emoji == REACTION[action.detector])
        if not value and emoji != REMOVE:
            return
        is_target = event.member == action.author
        kind = MemberKind.MEMBER if is_target else await self._kind_of(event)
        if kind is MemberKind.BOT:
            return
        if emoji == REMOVE and (is_target or kind is MemberKind.ADMIN):
            value = -1
            if event.added:
                await self.sender.take_back(action, "target" if is_target else "admin")
        elif not value and event.added:
            return
        source = f"{event.emoji} burst" if event.burst else event.emoji
        signal = Signal(
            event.member, action.detector, source, value, event.at or now, event.emoji, event.added
        )
        await self.record(action, signal, in_order=event.at is None)
        is_against = (value < 0) == event.added
        if is_against and await self._is_voted_down(action):
            await self.sender.take_back(action, "votes")

    async def _kind_of(self, event: Reaction) -> MemberKind:
        """Find out who reacted. Anyone may withdraw a reaction, so a removal needs no look-up."""
        if event.member_kind or not event.added:
            return event.member_kind or MemberKind.MEMBER
        try:
            return await self.platform.member_kind(event.server, event.member)
        except PlatformError:
            # Nearly everyone is an ordinary member, and a vote must not be lost to a rate limit.
            self.metrics.errors.labels(self.platform.name).inc()
            return MemberKind.MEMBER

    async def _is_voted_down(self, action: Action) -> bool:
        if not self.sender.is_showing(action):
            return False
        up, down = await Summaries(self.store.database).votes_on(action)
        return down - up >= LEAD_TO_TAKE_BACK


def _carries_votes(action: Action, message: str) -> bool:
    """Say whether reactions on a message are about an action: on our reply, or beside our mark."""
    return message == action.reply or action.kind is ActionKind.REACTION
