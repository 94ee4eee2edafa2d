"""The way of a message: from its arrival to an action, or to a reason for silence."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from bot import policy
from bot.engine.changes import RecentChanges
from bot.engine.claims import ClaimResult, Claims, Proposal
from bot.engine.outcomes import Outcome
from bot.engine.reading import ConversationReader
from bot.engine.scoring import MessageScorer, ScoredMessage
from bot.engine.sending import ActionSender
from bot.engine.states import StateCache
from bot.events import Message
from bot.policy import Clock, Pace, Silence
from bot.settings.scopes import ServerState, Settings
from bot.store.actions import Refusal
from bot.store.records import Action
from bot.store.retries import retry_on_store_error
from classifiers.verdict import Detector


@dataclass(frozen=True)
class Responder:
    """Decides on one platform's messages."""

    defaults: Settings
    states: StateCache
    scorer: MessageScorer
    reader: ConversationReader
    claims: Claims
    sender: ActionSender
    changes: RecentChanges
    clock: Clock
    _locks: WeakValueDictionary[tuple[str, str], asyncio.Lock] = field(
        default_factory=WeakValueDictionary, init=False
    )

    async def respond(self, server: str, message: Message) -> Outcome:
        """Act on a message if everything allows it."""
        state = await self.states.get(server, self._seconds_left(message))
        settings = state.settings(self.defaults, message.place)
        if await self.reader.notice_minor(server, state, settings, message):
            return Outcome(Silence.PASSED)
        if silence := self._why_ignored(server, state, settings, message):
            return Outcome(silence)

        scored = await self.scorer.score(
            server, message.author, state, message.text, self._seconds_left(message), urgent=False
        )
        if scored is None:
            return Outcome(Silence.LATE)
        if not self._firing(settings, scored) or settings.excludes_text(message.text):
            return Outcome(Silence.PASSED, scored.verdict)

        # One candidate of a member at a time, so that a burst meets the cooldown before it can
        # cause a call to the platform.
        async with self._locks.setdefault((server, message.author), asyncio.Lock()):
            allowed = await self._propose(server, message, scored, self.claims.check)
            if isinstance(allowed, Silence):
                return Outcome(allowed, scored.verdict)

            reviewed = await self.reader.review(
                server, message, scored, self._seconds_left(message)
            )
            if isinstance(reviewed, Silence):
                return Outcome(reviewed, scored.verdict)

            action = await self._propose(server, message, reviewed, self.claims.claim)
            if isinstance(action, Silence):
                return Outcome(action, reviewed.verdict)
            self.reader.led_to_action(message)

        is_sent = await self.sender.send(action, message, settings.wordings)
        return Outcome(action if is_sent else Silence.FAILED, reviewed.verdict)

    def _why_ignored(
        self, server: str, state: ServerState, settings: Settings, message: Message
    ) -> Silence | None:
        """Apply every rule that needs no score. It runs again before each later step."""
        if silence := policy.why_not_listening(settings, self.clock()):
            return silence
        if self._seconds_left(message) <= 0:
            return Silence.LATE
        if (
            not policy.may_target(settings, state.consent.get(message.author))
            or settings.excludes_author(message.author, message.roles)
            or self.changes.is_outdated(server, message)
        ):
            return Silence.PASSED
        return None

    def _firing(self, settings: Settings, scored: ScoredMessage) -> dict[Detector, float]:
        """Return the detectors that fire, the joke first, with their thresholds."""
        cutoffs = ((each, self.scorer.cutoff(settings, each)) for each in settings.detectors)
        return {each: cutoff for each, cutoff in cutoffs if scored.verdict.fires(each, cutoff)}

    async def _propose(
        self,
        server: str,
        message: Message,
        scored: ScoredMessage,
        submit: Callable[[Proposal], Awaitable[ClaimResult]],
    ) -> Action | Silence:
        """Submit each firing detector's action to the store, until one is accepted."""

        async def attempt() -> Action | Silence | None:
            state = await self.states.get(server)
            settings = state.settings(self.defaults, message.place)
            if silence := self._why_ignored(server, state, settings, message):
                return silence
            if settings.excludes_text(message.text):
                return Silence.PASSED
            for detector, cutoff in self._firing(settings, scored).items():
                kind = policy.kind_of_action(settings, detector)
                match await submit(
                    Proposal(
                        server, message, scored, detector, kind, cutoff, settings, state.revision
                    )
                ):
                    case Action() as action:
                        return action
                    case Pace() as pace:
                        silence = policy.why_waiting(settings, pace, self.clock())
                        silence = silence or Silence.COOLING
                    case Refusal.TAKEN:
                        return Silence.REPEAT
                    case Refusal.OUTDATED:
                        await self.states.reload(server)
                        return None
            return silence or Silence.PASSED

        result = None
        while result is None:
            result = await retry_on_store_error(attempt, self._seconds_left(message))
        return result

    def _seconds_left(self, message: Message) -> float:
        return policy.seconds_left(message.sent_at, self.clock())
