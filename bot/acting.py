"""From a message to an action: decide, score, claim."""

import asyncio
from functools import partial

from cachetools import LRUCache

from bot import policy
from bot.delivery import Courier
from bot.events import Message
from bot.policy import Kind, Pace, Silence
from bot.runtime import QUERIES_AT_ONCE, Runtime, Scored, patiently
from bot.settings import ServerState, Settings
from bot.store.actions import Refusal
from bot.store.records import Action
from classifiers.verdict import Detector

Holds = dict[Detector, Silence | None]

_ATTEMPTS = 4


class Responder:
    """Takes one platform's messages to an action or to a reason for silence."""

    def __init__(self, runtime: Runtime, courier: Courier) -> None:
        self._runtime = runtime
        self._courier = courier
        self._claims = asyncio.Semaphore(QUERIES_AT_ONCE)
        # What claims have shown of the pace. It saves scoring; only the database ever says yes.
        self._times: LRUCache[tuple[object, ...], float] = LRUCache(60_000)

    async def respond(self, server: str, message: Message) -> Kind | Silence | None:
        """Act on a message if everything allows it; None if it has been dealt with already."""
        runtime = self._runtime
        state = await runtime.states.get(server)
        scored = None
        for _ in range(_ATTEMPTS):
            settings = state.settings(runtime.defaults, message.place)
            holds = self._holds(server, state, settings, message)
            if isinstance(holds, Silence):
                return holds
            seconds = policy.seconds_left(message.sent_at, runtime.clock())
            scored = scored or await runtime.score(server, state, message.text, seconds)
            if scored is None:
                return Silence.LATE
            outcome = await self._act(server, state, settings, message, scored, holds)
            if outcome is not Refusal.OUTDATED:
                return None if isinstance(outcome, Refusal) else outcome
            state = await runtime.states.reload(server)
        return Silence.LATE

    def _holds(
        self, server: str, state: ServerState, settings: Settings, message: Message
    ) -> Holds | Silence:
        """Say what each enabled detector waits for, or why scoring would be wasted."""
        now = self._runtime.clock()
        if silence := policy.closed(settings, now):
            return silence
        if policy.seconds_left(message.sent_at, now) <= 0:
            return Silence.LATE
        holds = {}
        for detector in settings.detectors:
            keys = _pace_keys(server, state, settings, message, detector)
            holds[detector] = policy.held(settings, Pace(*map(self._times.get, keys)), now)
        if all(holds.values()):
            return holds[settings.detectors[0]] or Silence.COOLING
        # Consent comes last, so that the reason given never depends on who has opted out.
        if not policy.may_target(settings, state.consent.get(message.author)):
            return Silence.PASSED
        return holds

    async def _act(
        self,
        server: str,
        state: ServerState,
        settings: Settings,
        message: Message,
        scored: Scored,
        holds: Holds,
    ) -> Kind | Silence | Refusal:
        """Let the first detector that fires, and wins its claim, act."""
        runtime = self._runtime
        if scored.verdict.veto:
            runtime.metrics.vetoes.labels(scored.verdict.veto).inc()
        silence = Silence.PASSED
        for detector, hold in holds.items():
            if not scored.verdict.fires(detector, runtime.cutoff(settings, detector)):
                continue
            if hold:
                silence = hold
                continue
            claim = await patiently(
                partial(self._claim, server, state, settings, message, scored, detector),
                policy.seconds_left(message.sent_at, runtime.clock()),
            )
            if isinstance(claim, Refusal | Silence):
                return claim
            keys = _pace_keys(server, state, settings, message, detector)
            if isinstance(claim, Pace):
                self._remember(keys, claim)
                silence = policy.held(settings, claim, runtime.clock()) or Silence.COOLING
                continue
            if detector is Detector.TWSS:
                runtime.reasons[claim.id] = scored.verdict.reasons
            if not await self._courier.deliver(claim, message, settings.reply):
                for key in keys:
                    self._times.pop(key, None)
                return Silence.FAILED
            if settings.cooldown:
                self._remember(keys, Pace(claim.created_at, claim.created_at))
            return claim.kind
        return silence

    async def _claim(
        self,
        server: str,
        state: ServerState,
        settings: Settings,
        message: Message,
        scored: Scored,
        detector: Detector,
    ) -> Action | Pace | Refusal | Silence:
        runtime = self._runtime
        async with self._claims:
            if self._courier.was_deleted(server, message.id):
                return Silence.PASSED
            if policy.seconds_left(message.sent_at, runtime.clock()) <= 0:
                return Silence.LATE
            kind = policy.kind_of_action(settings, detector)
            action, text = runtime.draft(server, message, scored, settings, detector, kind)
            return await runtime.store.actions.claim(action, text, settings, state.revision)

    def _remember(self, keys: list[tuple[object, ...]], pace: Pace) -> None:
        times = (pace.in_channel, pace.on_member, pace.cap_filled)
        self._times.update((key, time) for key, time in zip(keys, times, strict=True) if time)


def _pace_keys(
    server: str, state: ServerState, settings: Settings, message: Message, detector: Detector
) -> list[tuple[object, ...]]:
    """Name the three times of a `Pace`. A new revision leaves the old ones behind."""
    whose = (server, state.revision, detector, policy.kind_of_action(settings, detector))
    return [(*whose, "in", message.place.channel), (*whose, "on", message.author), whose]
