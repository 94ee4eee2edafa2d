"""Sending a claimed action, and taking one back."""

import asyncio
import logging
from collections.abc import Awaitable
from dataclasses import dataclass, field, replace

from cachetools import LRUCache

from bot import policy
from bot.engine.emoji import VoteEmoji
from bot.events import Deleted, Emoji, Message, Platform, PlatformError
from bot.monitoring.metrics import Metrics
from bot.policy import ActionKind, Clock
from bot.store import Store
from bot.store.records import Action, Status
from bot.store.retries import QUERIES_AT_ONCE, retry_on_store_error
from classifiers.verdict import Detector

log = logging.getLogger(__name__)

REACTION = {Detector.TWSS: Emoji.JOKE, Detector.SARCASM: Emoji.SARCASM}

_REPLY_ID_WAIT = 5.0


@dataclass(eq=False, slots=True)
class _Sending:
    """An action between its claim and its confirmation."""

    action: Action
    limit: asyncio.Timeout | None = None
    finished: asyncio.Event = field(default_factory=asyncio.Event)


class ActionSender:
    """Everything that the bot shows, or removes, on one platform."""

    def __init__(
        self, platform: Platform, store: Store, metrics: Metrics, emoji: VoteEmoji, clock: Clock
    ) -> None:
        self._platform = platform
        self._store = store
        self._metrics = metrics
        self._seeds = emoji.seeds
        self._clock = clock
        self._lookups = asyncio.Semaphore(QUERIES_AT_ONCE)
        self._sendings: dict[str, set[_Sending]] = {}
        self._deleted: LRUCache[tuple[str, str], bool] = LRUCache(20_000)

    async def send(self, action: Action, message: Message, wording: str) -> bool:
        """Send an action, once, and record the result; False if it certainly was not sent."""
        store = self._store
        if self.was_deleted(action.server, action.message):
            # The deletion came during the claim, and may have found nothing to erase.
            await retry_on_store_error(lambda: store.actions.mark(action, Status.FAILED))
            await retry_on_store_error(lambda: store.erasure.deleted(action))
            return False
        if action.kind is not ActionKind.PREVIEW:
            sending = _Sending(action)
            self._sendings.setdefault(action.server, set()).add(sending)
            try:
                action = await self._send(sending, message, wording)
            except (PlatformError, TimeoutError) as error:
                self._note_failure(action, error)
                # When in doubt, the claim stands and the cooldown runs: silence beats a repeat.
                if isinstance(error, TimeoutError) or error.maybe_done:
                    return True
                await retry_on_store_error(lambda: store.actions.mark(action, Status.FAILED))
                return False
            finally:
                sending.finished.set()
                self._sendings[action.server].discard(sending)
                if not self._sendings[action.server]:
                    del self._sendings[action.server]
        labels = (self._platform.name, action.detector, action.kind)
        self._metrics.actions.labels(*labels).inc()
        log.info("acted", extra=_fields(action) | {"score": round(action.score, 4)})
        if action.reply and action.status is Status.DONE:
            for emoji in self._seeds:
                await self._try(action, self._platform.react(action.place, action.reply, emoji))
        return True

    async def find(self, server: str, *messages: str) -> list[Action]:
        """Look messages up, waiting for replies whose ids may be about to be stored."""
        sendings = list(self._sendings.get(server, ()))
        async with self._lookups:
            found = await self._store.actions.find(server, messages)
        if sendings and not found:
            waits = [asyncio.create_task(sending.finished.wait()) for sending in sendings]
            await asyncio.wait(waits, timeout=_REPLY_ID_WAIT)
            async with self._lookups:
                found = await self._store.actions.find(server, messages)
        return found

    async def follow_opt_out(self, server: str, member: str) -> None:
        """Give up on actions aimed at a member that are held up, as by a rate limit."""
        for sending in self._sendings.get(server, ()):
            if sending.action.author == member and sending.limit and not sending.limit.expired():
                # A moment's grace lets a call that is on the wire return the id to delete.
                soon = asyncio.get_running_loop().time() + 0.25
                sending.limit.reschedule(min(soon, sending.limit.when() or soon))

    def was_deleted(self, server: str, message: str) -> bool:
        """Say whether a message is known to be gone."""
        return (server, message) in self._deleted

    async def follow_deletion(self, server: str, event: Deleted) -> None:
        """Remove our replies to deleted messages, and their stored text."""
        store = self._store
        self._deleted.update(((server, message), True) for message in event.messages)

        async def follow() -> None:
            for action in await self.find(server, *event.messages):
                if action.message not in event.messages:
                    await store.actions.mark(action, Status.REMOVED)
                elif (last := await store.erasure.deleted(action)) and last.visible and last.reply:
                    await self._take_down(last)

        await retry_on_store_error(follow)

    async def withdraw(self, action: Action) -> None:
        """Take an action back at its target's wish."""
        if action.visible and await self._take_down(action):
            await self._store.actions.mark(action, Status.REMOVED)

    async def _send(self, sending: _Sending, message: Message, wording: str) -> Action:
        action, store = sending.action, self._store
        seconds = policy.seconds_left(message.sent_at, self._clock())
        if seconds <= 0:
            raise PlatformError("the message is too old")
        try:
            async with asyncio.timeout(seconds) as sending.limit:
                if action.kind is ActionKind.REPLY:
                    reply = await self._platform.reply(message, wording)
                    action = replace(action, reply=reply)
                else:
                    await self._platform.react(message.place, message.id, REACTION[action.detector])
        finally:
            sending.limit = None
        if await retry_on_store_error(lambda: store.actions.confirm(action)):
            return replace(action, status=Status.DONE)
        await self._take_down(action)
        return replace(action, status=Status.REMOVED)

    async def _take_down(self, action: Action) -> bool:
        if action.reply:
            return await self._try(action, self._platform.delete(action.place, action.reply))
        emoji = REACTION[action.detector]
        return await self._try(action, self._platform.unreact(action.place, action.message, emoji))

    async def _try(self, action: Action, call: Awaitable[None]) -> bool:
        try:
            async with asyncio.timeout(policy.MAX_AGE):
                await call
        except (PlatformError, TimeoutError) as error:
            self._note_failure(action, error)
            return False
        return True

    def _note_failure(self, action: Action, error: Exception) -> None:
        self._metrics.errors.labels(self._platform.name).inc()
        cause = str(error) or "no answer in time"
        log.warning("a call to the platform failed", extra=_fields(action) | {"cause": cause})


def _fields(action: Action) -> dict[str, object]:
    return {name: getattr(action, name) for name in ("server", "channel", "detector", "kind")}
