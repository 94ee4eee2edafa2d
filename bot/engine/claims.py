"""Winning the sole right to act on a message."""

import asyncio
from dataclasses import dataclass

from bot import policy
from bot.config import Config
from bot.engine.scoring import ScoredMessage
from bot.events import Message
from bot.policy import SHOWN, ActionKind, Clock, Pace
from bot.settings.scopes import Settings
from bot.store import Store
from bot.store.actions import Refusal
from bot.store.records import Action, Status
from bot.store.retries import QUERIES_AT_ONCE
from classifiers.verdict import Detector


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

    def __init__(self, config: Config, store: Store, clock: Clock) -> None:
        self._config = config
        self._actions = store.actions
        self._clock = clock
        self._slots = asyncio.Semaphore(QUERIES_AT_ONCE)

    async def claim(self, proposal: Proposal) -> Action | Pace | Refusal:
        """Store the action, with its text if that may be kept, or say what prevents it."""
        settings = proposal.settings
        keeps_text = settings.learning and policy.text_permitted(self._config, proposal.server)
        text = proposal.message.text if keeps_text else None
        async with self._slots:
            action = self._action(proposal)
            return await self._actions.claim(action, text, settings, proposal.revision)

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
