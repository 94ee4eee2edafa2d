"""Reactions, flags and call-outs into stored votes."""

import asyncio
from weakref import WeakValueDictionary

from bot import policy
from bot.delivery import REACTION, Courier
from bot.events import Flag, Message, Platform, Reaction, ReactionsCleared
from bot.feedback import REMOVE, Ballot, canonical, is_call_out
from bot.policy import Kind
from bot.runtime import QUERIES_AT_ONCE, Runtime, patiently
from bot.store.records import Action, Signal
from classifiers.verdict import Detector

_SCORING_WAIT = 2.0
_MISSED = "Thanks. That counts as a joke I missed, wherever I am allowed to keep it."


class Teller:
    """Counts one platform's feedback."""

    def __init__(
        self, runtime: Runtime, platform: Platform, courier: Courier, ballot: Ballot
    ) -> None:
        self._runtime = runtime
        self._platform = platform
        self._courier = courier
        self._ballot = ballot
        self._writes = asyncio.Semaphore(QUERIES_AT_ONCE)
        self._turns: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    async def reaction(self, server: str, event: Reaction | ReactionsCleared) -> None:
        """Apply a change of reactions, in order with the others on that message."""
        emoji = None if event.emoji is None else canonical(event.emoji)
        if emoji is not None and not self._ballot.matters(emoji):
            return
        now = self._runtime.clock()

        async def apply() -> None:
            for action in await self._courier.find(server, event.message):
                if isinstance(event, Reaction):
                    await self._react(action, event, emoji or "", event.at or now)
                elif event.message == (action.reply or action.message):
                    await self._runtime.store.votes.clear(action, event.emoji, now)

        async with self._turns.setdefault((server, event.message), asyncio.Lock()):
            await patiently(apply)

    async def flag(self, server: str, flag: Flag) -> str:
        """Disagree with an action, or report a missed joke; return the private answer."""
        found = await self._runtime.store.actions.find(server, [flag.message.id])
        if found and found[0].visible:
            action = found[0]
            signal = Signal(flag.member, action.detector, "flag", -1, self._runtime.clock())
            await self._record(action, signal)
            if flag.member == action.author:
                await self._courier.withdraw(action)
            return "Thanks. That counts as a vote against what I did there."
        if flag.by_bot:
            return "I only judge what people write, so nothing was recorded."
        state = await self._runtime.states.get(server)
        settings = state.settings(self._runtime.defaults, flag.message.place)
        if not settings.twss or policy.closed(settings, self._runtime.clock()):
            return "I am not making jokes here, so nothing was recorded."
        await self._missed(server, flag.message, flag.member)
        # The same answer whether or not it was kept, which would give away an opt-out or a veto.
        return _MISSED

    async def call_out(self, server: str, message: Message) -> None:
        """Count a member's own "that's what she said" as a vote for the message it answers."""
        state = await self._runtime.states.get(server)
        settings = state.settings(self._runtime.defaults, message.place)
        listening = settings.twss and not policy.closed(settings, self._runtime.clock())
        if listening and state.consent.get(message.author) is not False:
            async with asyncio.timeout(policy.MAX_AGE):
                target = await self._platform.answered(message)
            if target:
                await patiently(lambda: self._missed(server, target, message.author))

    async def _react(self, action: Action, event: Reaction, emoji: str, at: float) -> None:
        on_reply = event.message == action.reply
        if not on_reply and action.kind is not Kind.REACTION:
            return
        removes = emoji == REMOVE and event.member == action.author
        if removes:
            value = -1
        else:
            # On a member's own message, any emoji but ours is about the message, not about us.
            value = self._ballot.value(emoji) if on_reply else emoji == REACTION[action.detector]
        if value:
            source = f"{event.emoji} burst" if event.burst else event.emoji
            signal = Signal(
                event.member, action.detector, source, int(value), at, event.emoji, event.added
            )
            async with self._writes:
                await self._record(action, signal)
        if removes and event.added:
            await self._courier.withdraw(action)

    async def _missed(self, server: str, message: Message, member: str) -> None:
        """Store a vote for the joke, unless consent or the guard rules the message out."""
        runtime, actions = self._runtime, self._runtime.store.actions
        state = await runtime.states.reload(server)
        settings = state.settings(runtime.defaults, message.place)
        if not policy.may_target(settings, state.consent.get(message.author)):
            return
        scored = await runtime.score(server, state, message.text, _SCORING_WAIT, urgent=True)
        if not scored or scored.verdict.veto or is_call_out(message.text):
            return
        if settings.twss and not self._courier.was_deleted(server, message.id):
            draft = runtime.draft(server, message, scored, settings, Detector.TWSS, Kind.FLAGGED)
            await actions.claim(*draft, settings, state.revision)
        for action in await actions.find(server, [message.id]):
            await self._record(action, Signal(member, Detector.TWSS, "flag", 1, runtime.clock()))

    async def _record(self, action: Action, signal: Signal) -> None:
        await self._runtime.store.votes.record(action, signal)
        self._runtime.metrics.votes.labels(self._platform.name).inc()
