"""The way of a message: from its arrival to an action, or to a reason for silence."""

from dataclasses import dataclass
from functools import partial

from bot import policy
from bot.engine.claims import Claims, Proposal
from bot.engine.outcomes import Outcome
from bot.engine.scoring import MessageScorer
from bot.engine.sending import ActionSender
from bot.engine.states import StateCache
from bot.events import Message
from bot.policy import Clock, Pace, Silence
from bot.settings.scopes import Settings
from bot.store.actions import Refusal
from bot.store.retries import retry_on_store_error


@dataclass(frozen=True)
class Responder:
    """Decides on one platform's messages."""

    defaults: Settings
    states: StateCache
    scorer: MessageScorer
    claims: Claims
    sender: ActionSender
    clock: Clock

    async def respond(self, server: str, message: Message) -> Outcome:
        """Act on a message if everything allows it."""
        state = await self.states.get(server)
        settings = state.settings(self.defaults, message.place)
        if silence := policy.why_not_listening(settings, self.clock()):
            return Outcome(silence)
        if (seconds := policy.seconds_left(message.sent_at, self.clock())) <= 0:
            return Outcome(Silence.LATE)
        if not policy.may_target(settings, state.consent.get(message.author)):
            return Outcome(Silence.PASSED)
        scored = await self.scorer.score(server, message.author, state, message.text, seconds)
        if scored is None:
            return Outcome(Silence.LATE)
        verdict, silence = scored.verdict, Silence.PASSED
        for detector in settings.detectors:
            threshold = self.scorer.cutoff(settings, detector)
            if not verdict.fires(detector, threshold) or self.sender.was_deleted(
                server, message.id
            ):
                continue
            kind = policy.kind_of_action(settings, detector)
            proposal = Proposal(
                server, message, scored, detector, kind, threshold, settings, state.revision
            )
            match await retry_on_store_error(partial(self.claims.claim, proposal), seconds):
                case Refusal.TAKEN:
                    return Outcome(Silence.REPEAT, verdict)
                case Refusal.OUTDATED:
                    await self.states.reload(server)
                    return await self.respond(server, message)
                case Pace() as pace:
                    silence = policy.why_waiting(settings, pace, self.clock()) or Silence.COOLING
                case action:
                    sent = await self.sender.send(action, message, settings.reply)
                    return Outcome(action if sent else Silence.FAILED, verdict)
        return Outcome(silence, verdict)
