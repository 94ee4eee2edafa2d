"""Winning the sole right to act on a message."""

import asyncio
import math
from dataclasses import dataclass
from functools import partial

from bot import policy
from bot.config import Config
from bot.engine.changes import RecentChanges
from bot.engine.scoring import ScoredMessage
from bot.events import Message
from bot.policy import SHOWN, ActionKind, Clock, Pace
from bot.settings.scopes import Settings
from bot.store import Store
from bot.store.actions import Refusal
from bot.store.records import Action, Status
from bot.store.retries import QUERIES_AT_ONCE, retry_on_store_error
from classifiers.verdict import Detector

ClaimResult = Action | Pace | Refusal
"""The action, or what prevents it."""


@dataclass(frozen=True, slots=True)
class Proposal:
    """An action that has not been claimed yet, and the settings that it was decided under."""

    server: str
    message: Message
    scored: ScoredMessage
    detector: Detector
    kind: ActionKind
    threshold: float
    settings: Settings
    revision: str


class Claims:
    """Stores proposals as actions, a few at a time."""

    def __init__(self, config: Config, store: Store, changes: RecentChanges, clock: Clock) -> None:
        self._config = config
        self._store = store
        self._changes = changes
        self._clock = clock
        self._queries = asyncio.Semaphore(QUERIES_AT_ONCE)

    async def check(self, proposal: Proposal) -> ClaimResult:
        """Say what `claim` would return now, and store nothing."""
        async with self._queries:
            action = self._action(proposal)
            refusal = await self._store.actions.check(action, proposal.settings, proposal.revision)
        return refusal or action

    async def claim(self, proposal: Proposal) -> ClaimResult:
        """Store the action, with its text if that may be kept."""
        server, message, settings = proposal.server, proposal.message, proposal.settings
        keeps_text = settings.learning and policy.text_permitted(self._config, server)
        text = message.text if keeps_text else None
        actions = self._store.actions
        async with self._queries:
            result = await actions.claim(self._action(proposal), text, settings, proposal.revision)
        if isinstance(result, Action) and self._changes.is_outdated(server, message):
            # A deletion or an edit came during the claim, and may have found nothing to erase.
            await retry_on_store_error(partial(actions.mark, result, Status.FAILED), math.inf)
            await retry_on_store_error(partial(self._store.erasure.deleted, result), math.inf)
            return Refusal.TAKEN
        return result

    def _action(self, proposal: Proposal) -> Action:
        message, verdict = proposal.message, proposal.scored.verdict
        version = proposal.scored.versions[proposal.detector]
        return Action(
            server=proposal.server,
            channel=message.place.channel,
            thread=message.place.thread,
            message=message.id,
            author=message.author,
            detector=proposal.detector,
            kind=proposal.kind,
            status=Status.CLAIMED if proposal.kind in SHOWN else Status.DONE,
            twss=verdict.twss,
            sarcasm=verdict.sarcasm,
            threshold=proposal.threshold,
            model_version=version.version,
            learned_model=version.learned_model,
            created_at=self._clock(),
        )
