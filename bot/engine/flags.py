"""Flags and call-outs: members say that an action was wrong, or that a joke was missed."""

import asyncio
import re
from dataclasses import dataclass
from functools import partial

from bot import policy
from bot.engine.changes import RecentChanges
from bot.engine.claims import Claims, Proposal
from bot.engine.scoring import MessageScorer
from bot.engine.states import StateCache
from bot.engine.votes import VoteRecorder
from bot.events import Flag, Message, Platform, PlatformError
from bot.policy import SHOWN, ActionKind, Clock
from bot.settings.scopes import Settings
from bot.store import Store
from bot.store.actions import Refusal
from bot.store.records import Action, Signal, Status
from bot.store.retries import retry_on_store_error
from classifiers.guard.age import says_under_18
from classifiers.text import clean
from classifiers.verdict import Detector

_LAUGH = r"(?:(?:lol|lmao|(?:ha|he){1,9}h?) ?)?"
_CALL_OUT = re.compile(rf"{_LAUGH}(?:twss|that ?i?s what she said) ?{_LAUGH}")
_LONGEST_CALL_OUT = 200
_SCORING_WAIT = 2.0
_ATTEMPTS = 3


def is_call_out(text: str) -> bool:
    """Say whether a message is a member making the joke, and little else."""
    if len(text) > _LONGEST_CALL_OUT:
        return False
    lower = text.lower()
    if "twss" not in lower and "she said" not in lower:
        return False
    words = re.findall(r"[^\W_]+", clean(text).lower().replace("'", ""))
    return _CALL_OUT.fullmatch(" ".join(words)) is not None


@dataclass(frozen=True)
class FlagHandler:
    """Turns one platform's flags and call-outs into votes."""

    platform: Platform
    defaults: Settings
    store: Store
    states: StateCache
    scorer: MessageScorer
    claims: Claims
    votes: VoteRecorder
    changes: RecentChanges
    clock: Clock

    async def flag(self, server: str, flag: Flag) -> str:
        """Object to an action, or report a missed joke; return the private answer."""
        message = flag.message
        for action in await self.store.actions.find(server, [message.id]):
            # Also once it is taken back, or a second objection would count as a missed joke.
            if _was_shown(action):
                await self.votes.object_to(action, flag.member)
                return "Thanks. That counts as a vote against what I did there."
        if flag.by_bot:
            return "I only judge what people write, so nothing was recorded."
        if not await self._is_joking(server, message):
            return "I am not making jokes here, so nothing was recorded."
        if _is_own_vote(server, message, flag.member):
            return "That is your own message, so it takes someone else to say that I missed a joke."
        await self._vote_for_joke(server, message, flag.member)
        # The same answer whether or not it was kept, which would give away an opt-out or a veto.
        return "Thanks for telling me that I missed a joke there."

    async def call_out(self, server: str, message: Message) -> None:
        """Count a member's "that's what she said" as a vote for the message that it answers."""
        state = await self.states.get(server)
        if state.consent.get(message.author) is False or not await self._is_joking(server, message):
            return
        async with asyncio.timeout(policy.MAX_AGE):
            target = await self.platform.call_out_target(message)
        if target and not _is_own_vote(server, target, message.author):
            await retry_on_store_error(partial(self._vote_for_joke, server, target, message.author))

    async def _is_joking(self, server: str, message: Message) -> bool:
        settings = (await self.states.get(server)).settings(self.defaults, message.place)
        return settings.twss and not policy.why_not_listening(settings, self.clock())

    async def _vote_for_joke(self, server: str, message: Message, member: str) -> None:
        if not await self._store_message(server, message, member):
            return
        for action in await self.store.actions.find(server, [message.id]):
            if action.status is not Status.REMOVED:
                signal = Signal(member, Detector.TWSS, "flag", 1, self.clock())
                await self.votes.record(action, signal)

    async def _store_message(self, server: str, message: Message, member: str) -> bool:
        """Make sure that a message has a record; False if consent or the guard rules it out."""
        if is_call_out(message.text) or says_under_18(message.text):
            return False
        scored = None
        for _ in range(_ATTEMPTS):
            state = await self.states.reload(server)
            settings = state.settings(self.defaults, message.place)
            if (
                not settings.twss
                or not policy.may_target(settings, state.consent.get(message.author))
                or settings.excludes_text(message.text)
                or await self._excludes_author(settings, message)
            ):
                return False
            scored = scored or await self.scorer.score(
                server, member, state, message.text, _SCORING_WAIT
            )
            has_words = scored and scored.verdict.sentence
            if not (scored and has_words) or scored.verdict.veto:
                return False
            if self.changes.is_outdated(server, message):
                return False
            joke, kind = Detector.TWSS, ActionKind.FLAGGED
            cutoff = self.scorer.cutoff(settings, joke)
            proposal = Proposal(
                server, message, scored, joke, kind, cutoff, settings, state.revision
            )
            if await self.claims.claim(proposal) is not Refusal.OUTDATED:
                return True
        return False

    async def _excludes_author(self, settings: Settings, message: Message) -> bool:
        """Look the author's roles up, which only new messages come with. In doubt, say yes."""
        roles = message.roles
        if settings.excluded_roles:
            try:
                roles |= await self.platform.roles_of(message.place.server, message.author)
            except PlatformError:
                return True
        return settings.excludes_author(message.author, roles)


def _was_shown(action: Action) -> bool:
    return action.kind in SHOWN and action.status is not Status.FAILED


def _is_own_vote(server: str, message: Message, member: str) -> bool:
    return member == message.author and not policy.has_one_member(server)
