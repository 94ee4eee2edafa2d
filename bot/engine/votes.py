"""Reactions, flags and call-outs into stored votes."""

import asyncio
from weakref import WeakValueDictionary

from bot import policy
from bot.engine.claims import Claims, Proposal
from bot.engine.emoji import REMOVE, VoteEmoji, canonical, is_call_out
from bot.engine.scoring import MessageScorer
from bot.engine.sending import REACTION, ActionSender
from bot.engine.states import StateCache
from bot.events import Flag, Message, Platform, Reaction, ReactionsCleared
from bot.monitoring.metrics import Metrics
from bot.policy import ActionKind, Clock
from bot.settings.scopes import Settings
from bot.store import Store
from bot.store.records import Action, Signal
from bot.store.retries import QUERIES_AT_ONCE, retry_on_store_error
from classifiers.verdict import Detector

_SCORING_WAIT = 2.0
_MISSED = "Thanks. That counts as a joke I missed, wherever I am allowed to keep it."


class VoteRecorder:
    """Counts one platform's feedback."""

    def __init__(
        self,
        platform: Platform,
        defaults: Settings,
        store: Store,
        states: StateCache,
        scorer: MessageScorer,
        claims: Claims,
        sender: ActionSender,
        emoji: VoteEmoji,
        metrics: Metrics,
        clock: Clock,
    ) -> None:
        self._platform, self._defaults, self._store, self._states = (
            platform,
            defaults,
            store,
            states,
        )
        self._scorer, self._claims, self._sender, self._emoji = scorer, claims, sender, emoji
        self._metrics, self._clock = metrics, clock
        self._writes = asyncio.Semaphore(QUERIES_AT_ONCE)
        self._turns: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    async def reaction(self, server: str, event: Reaction | ReactionsCleared) -> None:
        """Apply a change of reactions, in order with the others on that message."""
        emoji = None if event.emoji is None else canonical(event.emoji)
        if emoji is not None and not self._emoji.matters(emoji):
            return
        now = self._clock()

        async def apply() -> None:
            for action in await self._sender.find(server, event.message):
                if isinstance(event, Reaction):
                    await self._react(action, event, emoji or "", event.at or now)
                elif event.message == (action.reply or action.message):
                    await self._store.votes.clear(action, event.emoji, now)

        async with self._turns.setdefault((server, event.message), asyncio.Lock()):
            await retry_on_store_error(apply)

    async def flag(self, server: str, flag: Flag) -> str:
        """Disagree with an action, or report a missed joke; return the private answer."""
        found = await self._store.actions.find(server, [flag.message.id])
        if found and found[0].visible:
            action = found[0]
            signal = Signal(flag.member, action.detector, "flag", -1, self._clock())
            await self._record(action, signal)
            if flag.member == action.author:
                await self._sender.withdraw(action)
            return "Thanks. That counts as a vote against what I did there."
        if flag.by_bot:
            return "I only judge what people write, so nothing was recorded."
        state = await self._states.get(server)
        settings = state.settings(self._defaults, flag.message.place)
        if not settings.twss or policy.why_not_listening(settings, self._clock()):
            return "I am not making jokes here, so nothing was recorded."
        await self._missed(server, flag.message, flag.member)
        # The same answer whether or not it was kept, which would give away an opt-out or a veto.
        return _MISSED

    async def call_out(self, server: str, message: Message) -> None:
        """Count a member's own "that's what she said" as a vote for the message it answers."""
        state = await self._states.get(server)
        settings = state.settings(self._defaults, message.place)
        listening = settings.twss and not policy.why_not_listening(settings, self._clock())
        if listening and state.consent.get(message.author) is not False:
            async with asyncio.timeout(policy.MAX_AGE):
                target = await self._platform.call_out_target(message)
            if target:
                await retry_on_store_error(lambda: self._missed(server, target, message.author))

    async def _react(self, action: Action, event: Reaction, emoji: str, at: float) -> None:
        on_reply = event.message == action.reply
        if not on_reply and action.kind is not ActionKind.REACTION:
            return
        removes = emoji == REMOVE and event.member == action.author
        if removes:
            value = -1
        else:
            # On a member's own message, any emoji but ours is about the message, not about us.
            value = self._emoji.value(emoji) if on_reply else emoji == REACTION[action.detector]
        if value:
            source = f"{event.emoji} burst" if event.burst else event.emoji
            signal = Signal(
                event.member, action.detector, source, int(value), at, event.emoji, event.added
            )
            async with self._writes:
                await self._record(action, signal)
        if removes and event.added:
            await self._sender.withdraw(action)

    async def _missed(self, server: str, message: Message, member: str) -> None:
        """Store a vote for the joke, unless consent or the guard rules the message out."""
        actions = self._store.actions
        state = await self._states.reload(server)
        settings = state.settings(self._defaults, message.place)
        if not policy.may_target(settings, state.consent.get(message.author)):
            return
        scored = await self._scorer.score(server, member, state, message.text, _SCORING_WAIT)
        if not scored or scored.verdict.veto or is_call_out(message.text):
            return
        if settings.twss and not self._sender.was_deleted(server, message.id):
            threshold = self._scorer.cutoff(settings, Detector.TWSS)
            await self._claims.claim(
                Proposal(
                    server,
                    message,
                    scored,
                    Detector.TWSS,
                    ActionKind.FLAGGED,
                    threshold,
                    settings,
                    state.revision,
                )
            )
        for action in await actions.find(server, [message.id]):
            await self._record(action, Signal(member, Detector.TWSS, "flag", 1, self._clock()))

    async def _record(self, action: Action, signal: Signal) -> None:
        await self._store.votes.record(action, signal)
        self._metrics.votes.labels(self._platform.name).inc()
