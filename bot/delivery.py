"""Sending a claimed action, and taking one back."""

import asyncio
import logging
from collections.abc import Awaitable
from dataclasses import dataclass, field, replace

from cachetools import LRUCache

from bot import policy
from bot.events import Deleted, Emoji, Message, Platform, PlatformError
from bot.feedback import Ballot
from bot.policy import Kind
from bot.runtime import QUERIES_AT_ONCE, Runtime, patiently
from bot.store.records import Action, Status
from classifiers.verdict import Detector

log = logging.getLogger(__name__)

REACTION = {Detector.TWSS: Emoji.JOKE, Detector.SARCASM: Emoji.SARCASM}

_REPLY_ID_WAIT = 5.0


@dataclass(eq=False, slots=True)
class _Flight:
    """An action between its claim and its confirmation."""

    action: Action
    limit: asyncio.Timeout | None = None
    landed: asyncio.Event = field(default_factory=asyncio.Event)


class Courier:
    """Everything that the bot shows, or removes, on one platform."""

    def __init__(self, runtime: Runtime, platform: Platform, ballot: Ballot) -> None:
        self._runtime = runtime
        self._platform = platform
        self._seeds = ballot.seeds
        self._lookups = asyncio.Semaphore(QUERIES_AT_ONCE)
        self._flights: dict[str, set[_Flight]] = {}
        self._deleted: LRUCache[tuple[str, str], bool] = LRUCache(20_000)

    async def deliver(self, action: Action, message: Message, wording: str) -> bool:
        """Send an action, once, and record the result; False if it certainly was not sent."""
        store = self._runtime.store
        if self.was_deleted(action.server, action.message):
            # The deletion came during the claim, and may have found nothing to erase.
            await patiently(lambda: store.actions.mark(action, Status.FAILED))
            await patiently(lambda: store.erasure.deleted(action))
            return False
        if action.kind is not Kind.PREVIEW:
            flight = _Flight(action)
            self._flights.setdefault(action.server, set()).add(flight)
            try:
                action = await self._send(flight, message, wording)
            except (PlatformError, TimeoutError) as error:
                self._note_failure(action, error)
                # When in doubt, the claim stands and the cooldown runs: silence beats a repeat.
                if isinstance(error, TimeoutError) or error.maybe_done:
                    return True
                await patiently(lambda: store.actions.mark(action, Status.FAILED))
                return False
            finally:
                flight.landed.set()
                self._flights[action.server].discard(flight)
                if not self._flights[action.server]:
                    del self._flights[action.server]
        labels = (self._platform.name, action.detector, action.kind)
        self._runtime.metrics.actions.labels(*labels).inc()
        log.info("acted", extra=_fields(action) | {"score": round(action.score, 4)})
        if action.reply and action.status is Status.DONE:
            for emoji in self._seeds:
                await self._try(action, self._platform.react(action.place, action.reply, emoji))
        return True

    async def find(self, server: str, *messages: str) -> list[Action]:
        """Look messages up, waiting for replies whose ids may be about to be stored."""
        flights = list(self._flights.get(server, ()))
        async with self._lookups:
            found = await self._runtime.store.actions.find(server, messages)
        if flights and not found:
            waits = [asyncio.create_task(flight.landed.wait()) for flight in flights]
            await asyncio.wait(waits, timeout=_REPLY_ID_WAIT)
            async with self._lookups:
                found = await self._runtime.store.actions.find(server, messages)
        return found

    def recall(self, server: str, member: str) -> None:
        """Give up on actions aimed at a member that are held up, as by a rate limit."""
        for flight in self._flights.get(server, ()):
            if flight.action.author == member and flight.limit and not flight.limit.expired():
                # A moment's grace lets a call that is on the wire return the id to delete.
                soon = asyncio.get_running_loop().time() + 0.25
                flight.limit.reschedule(min(soon, flight.limit.when() or soon))

    def was_deleted(self, server: str, message: str) -> bool:
        """Say whether a message is known to be gone."""
        return (server, message) in self._deleted

    async def follow_deletion(self, server: str, event: Deleted) -> None:
        """Remove our replies to deleted messages, and their stored text."""
        store = self._runtime.store
        self._deleted.update(((server, message), True) for message in event.messages)

        async def follow() -> None:
            for action in await self.find(server, *event.messages):
                if action.message not in event.messages:
                    await store.actions.mark(action, Status.REMOVED)
                elif (last := await store.erasure.deleted(action)) and last.visible and last.reply:
                    await self._take_down(last)

        await patiently(follow)

    async def withdraw(self, action: Action) -> None:
        """Take an action back at its target's wish."""
        if action.visible and await self._take_down(action):
            await self._runtime.store.actions.mark(action, Status.REMOVED)

    async def _send(self, flight: _Flight, message: Message, wording: str) -> Action:
        action, store = flight.action, self._runtime.store
        seconds = policy.seconds_left(message.sent_at, self._runtime.clock())
        if seconds <= 0:
            raise PlatformError("the message is too old")
        try:
            async with asyncio.timeout(seconds) as flight.limit:
                if action.kind is Kind.REPLY:
                    reply = await self._platform.reply(message, self._platform.escape(wording))
                    action = replace(action, reply=reply)
                else:
                    await self._platform.react(message.place, message.id, REACTION[action.detector])
        finally:
            flight.limit = None
        if await patiently(lambda: store.actions.confirm(action)):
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
        self._runtime.metrics.errors.labels(self._platform.name).inc()
        cause = str(error) or "no answer in time"
        log.warning("a call to the platform failed", extra=_fields(action) | {"cause": cause})


def _fields(action: Action) -> dict[str, object]:
    return {name: getattr(action, name) for name in ("server", "channel", "detector", "kind")}
