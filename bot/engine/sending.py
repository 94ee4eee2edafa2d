"""Sending a claimed action, and taking one back."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from cachetools import LRUCache, TTLCache

from bot import policy
from bot.engine.problems import Ability, ProblemLog, cause_of
from bot.engine.tracking import EventTracker
from bot.events import Emoji, Message, Platform, PlatformError
from bot.monitoring.metrics import Metrics
from bot.policy import ActionKind, Clock
from bot.store import Store, StoreError
from bot.store.records import Action, Status
from bot.store.retries import QUERIES_AT_ONCE, retry_on_store_error
from classifiers.verdict import Detector

log = logging.getLogger(__name__)

REACTION = {Detector.TWSS: Emoji.JOKE, Detector.SARCASM: Emoji.SARCASM}

OPT_OUT_REACH = 3600.0
"""An opt-out takes back the actions of this many seconds before it."""

RETRY_REMOVALS_FOR = 900.0
"""Seconds for which a removal that failed is tried again unasked."""

_REPLY_ID_WAIT = 5.0
_ANSWER_WAIT = 1.0


@dataclass(eq=False, slots=True)
class _Delivery:
    """An action between its claim and its confirmation."""

    action: Action
    limit: asyncio.Timeout | None = None
    finished: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass
class ActionSender:
    """Everything that the bot shows, or removes, on one platform."""

    platform: Platform
    store: Store
    problems: ProblemLog
    tracker: EventTracker
    metrics: Metrics
    seeds: Sequence[Emoji]
    """What the bot puts on its own replies, to invite votes."""
    clock: Clock

    def __post_init__(self) -> None:
        self._queries = asyncio.Semaphore(QUERIES_AT_ONCE)
        self._deliveries: dict[str, set[_Delivery]] = {}
        # The store says so too, but not while it cannot be written.
        self._taken_back: LRUCache[int, bool] = LRUCache(5_000)
        self._to_retry: TTLCache[int, tuple[Action, str]] = TTLCache(1_000, RETRY_REMOVALS_FOR)

    async def send(self, action: Action, message: Message, wordings: Sequence[str]) -> bool:
        """Send an action, once, and record the result; False if it certainly was not sent."""
        mark_failed = partial(self.store.actions.mark, action, Status.FAILED)
        if policy.seconds_left(message.sent_at, self.clock()) <= 0:
            await retry_on_store_error(mark_failed)
            return False
        if action.kind is not ActionKind.PREVIEW:
            where = (action.server, message, Ability.POSTING)
            try:
                action = await self._deliver(action, message, wordings)
            except (PlatformError, TimeoutError) as error:
                self._log_failure(action, error)
                await self.problems.failed(*where, error)
                # When in doubt, the claim stands and the cooldown runs: silence beats a repeat.
                if isinstance(error, TimeoutError) or error.maybe_done:
                    return True
                await retry_on_store_error(mark_failed)
                return False
            await self.problems.worked(*where)
        self.metrics.actions.labels(self.platform.name, action.detector, action.kind).inc()
        log.info("acted", extra=_fields(action) | {"score": round(action.score, 4)})
        for emoji in self.seeds:
            if action.reply and self.is_showing(action):
                await self._try(action, self.platform.react(action.place, action.reply, emoji))
        return True

    async def find(self, server: str, *messages: str) -> list[Action]:
        """Look messages up, waiting for replies whose ids may be about to be stored."""
        deliveries = list(self._deliveries.get(server, ()))
        async with self._queries:
            found = await self.store.actions.find(server, messages)
        if deliveries and not found:
            waits = [asyncio.create_task(delivery.finished.wait()) for delivery in deliveries]
            await asyncio.wait(waits, timeout=_REPLY_ID_WAIT)
            async with self._queries:
                found = await self.store.actions.find(server, messages)
        return found

    def is_showing(self, action: Action) -> bool:
        """Say whether members can see an action."""
        return action.visible and action.id not in self._taken_back

    async def take_back(self, action: Action, reason: str) -> None:
        """Remove a reply or reaction. A database in trouble is updated later."""
        if not self.is_showing(action):
            return
        self._taken_back[action.id] = True
        mark = partial(self.store.actions.mark, action)
        # Stored first, so that no process mistakes the deletion for a moderator's, and so that a
        # delivery that is still under way removes its own reply.
        try:
            await mark(Status.REMOVED)
            if action.status is Status.CLAIMED:
                [action] = await self.store.actions.find(action.server, [action.message]) or [
                    action
                ]
            is_stored = True
        except StoreError:
            is_stored = False
        if await self._remove(action):
            log.info("took an action back", extra=_fields(action) | {"reason": reason})
            self.metrics.taken_back.labels(reason).inc()
            self._to_retry.pop(action.id, None)
            if not is_stored:
                self._store_later(action, Status.REMOVED)
        else:
            self._removal_failed(action, reason)

    async def retry_removals(self) -> None:
        """Try again to take back what a rate limit or an outage has left showing."""
        for action, reason in list(self._to_retry.values()):
            await self.take_back(action, reason)

    async def take_back_promptly(self, actions: Sequence[Action], reason: str) -> None:
        """Take actions back, but hold up the answer to a command for a second at most."""
        tasks = [self.tracker.start("removal", self.take_back(each, reason)) for each in actions]
        if tasks:
            await asyncio.wait(tasks, timeout=_ANSWER_WAIT)

    async def follow_opt_out(self, server: str, member: str) -> int:
        """Stop the held-up actions on a member; take back the recent ones, and count them."""
        for delivery in self._deliveries.get(server, ()):
            if delivery.action.author == member and delivery.limit and not delivery.limit.expired():
                # A moment's grace lets a call that is on the wire return the id to delete.
                soon = asyncio.get_running_loop().time() + 0.25
                delivery.limit.reschedule(min(soon, delivery.limit.when() or soon))
        recent = await self.store.actions.on_member(server, member, self.clock() - OPT_OUT_REACH)
        showing = [action for action in recent if self.is_showing(action)]
        await self.take_back_promptly(showing, "opt-out")
        return len(showing)

    async def _deliver(self, action: Action, message: Message, wordings: Sequence[str]) -> Action:
        delivery = _Delivery(action)
        deliveries = self._deliveries.setdefault(action.server, set())
        deliveries.add(delivery)
        try:
            action = await self._post(delivery, message, wordings)
            confirm = partial(self.store.actions.confirm, action)
            if action.id not in self._taken_back and await retry_on_store_error(confirm):
                return replace(action, status=Status.DONE)
            # A deletion, an edit or an opt-out came while the call was on the wire.
            self._taken_back[action.id] = True
            if not await self._remove(action):
                self._removal_failed(action, "overtaken")
            return replace(action, status=Status.REMOVED)
        finally:
            delivery.finished.set()
            deliveries.discard(delivery)
            if not deliveries:
                del self._deliveries[action.server]

    async def _post(self, delivery: _Delivery, message: Message, wordings: Sequence[str]) -> Action:
        action, turn = delivery.action, 0
        if action.kind is ActionKind.REPLY and len(wordings) > 1:
            with suppress(StoreError):
                turn = await self.store.actions.count_replies_before(action) % len(wordings)
        seconds = policy.seconds_left(message.sent_at, self.clock())
        try:
            async with asyncio.timeout(seconds) as delivery.limit:
                if action.kind is ActionKind.REPLY:
                    return replace(action, reply=await self.platform.reply(message, wordings[turn]))
                await self.platform.react(message.place, message.id, REACTION[action.detector])
                return action
        finally:
            delivery.limit = None

    async def _remove(self, action: Action) -> bool:
        if action.kind is ActionKind.REACTION:
            call = self.platform.unreact(action.place, action.message, REACTION[action.detector])
            return await self._try(action, call)
        if action.reply:
            return await self._try(action, self.platform.delete(action.place, action.reply))
        return True

    def _removal_failed(self, action: Action, reason: str) -> None:
        """Count the action as showing again, so that a retry or the next objection removes it."""
        self._taken_back.pop(action.id, None)
        self._to_retry.setdefault(action.id, (replace(action, status=Status.DONE), reason))
        self._store_later(action, Status.DONE)

    def _store_later(self, action: Action, status: Status) -> None:
        mark = partial(self.store.actions.mark, action, status)
        self.tracker.start("removal", retry_on_store_error(mark, math.inf))

    async def _try(self, action: Action, call: Awaitable[None]) -> bool:
        try:
            async with asyncio.timeout(policy.MAX_AGE):
                await call
        except (PlatformError, TimeoutError) as error:
            self._log_failure(action, error)
            return False
        return True

    def _log_failure(self, action: Action, error: PlatformError | TimeoutError) -> None:
        self.metrics.errors.labels(self.platform.name).inc()
        fields = _fields(action) | {"cause": cause_of(error)}
        log.warning("a call to the platform failed", extra=fields)


def _fields(action: Action) -> dict[str, object]:
    return {name: getattr(action, name) for name in ("server", "channel", "detector", "kind")}
