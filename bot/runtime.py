"""What all of the engine's parts share."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TypeVar

from cachetools import LRUCache

from bot import policy
from bot.cache import StateCache
from bot.config import Config
from bot.events import Message
from bot.learning.shelf import Shelf
from bot.metrics import Metrics
from bot.policy import SHOWN, Kind, Silence
from bot.scoring import Judge, Scorer
from bot.settings import ServerState, Settings
from bot.store import Store, StoreError
from bot.store.records import Action, Edition, Status
from classifiers.adaptation.adjustment import Adjustment
from classifiers.verdict import Detector, Reason, Verdict

T = TypeVar("T")

Clock = Callable[[], float]

QUERIES_AT_ONCE = 2
"""Per kind of event. Few, so that a flood of one kind never queues ahead of the others."""

PATIENCE = 120.0
"""Seconds for which a vote or an erasure is retried while the database is locked or full."""


@dataclass(frozen=True, slots=True)
class Scored:
    """A verdict, and the models that gave it."""

    verdict: Verdict
    edition: Edition


class Runtime:
    """The store, the classifier and the little that is remembered between events, all bounded."""

    def __init__(
        self, config: Config, store: Store, classifier: Judge, clock: Clock = time.time
    ) -> None:
        self.config = config
        self.store = store
        self.classifier = classifier
        self.model_version = classifier.version
        self._cutoff = lru_cache(1024)(partial(policy.cutoff, classifier))
        self.clock = clock
        self.defaults = Settings.from_config(config)
        self.scorer = Scorer(classifier)
        self.states = StateCache(store)
        self.metrics = Metrics()
        self.metrics.queue_depth.set_function(lambda: self.scorer.depth)
        self.shelf = Shelf(store, self.model_version)
        self.silences: LRUCache[tuple[str, str], tuple[Silence, float]] = LRUCache(20_000)
        """The last silence and its time, by server and channel."""
        self.reasons: LRUCache[int, tuple[Reason, ...]] = LRUCache(2_000)
        """The features behind recent jokes, by action."""

    def cutoff(self, settings: Settings, detector: Detector) -> float:
        """Return the score that a detector must beat."""
        return self._cutoff(detector, settings.threshold(detector))

    async def taught(self, state: ServerState) -> tuple[Adjustment | None, Edition]:
        """Return what the operator and a server have taught the bot, as far as it can be used."""
        adjustment, edition = None, Edition(self.model_version, None)
        for model in filter(None, (state.shared_model, state.model)):
            if layer := await self.shelf.adjustment_of(model):
                beneath = f"+{edition.learned_model}" if adjustment else ""
                adjustment = adjustment + layer if adjustment else layer
                edition = Edition(self.model_version + beneath, model)
        return adjustment, edition

    async def score(
        self, server: str, state: ServerState, text: str, seconds: float, urgent: bool = False
    ) -> Scored | None:
        """Score a text with what its server has taught the bot; None if that takes too long."""
        adjustment, edition = await self.taught(state)
        verdict = await self.scorer.score(server, text, seconds, adjustment, urgent)
        return Scored(verdict, edition) if verdict else None

    def draft(
        self,
        server: str,
        message: Message,
        scored: Scored,
        settings: Settings,
        detector: Detector,
        kind: Kind,
    ) -> tuple[Action, str | None]:
        """Return the record to claim a message with, and its text if that may be kept."""
        action = Action(
            server=server,
            channel=message.place.channel,
            thread=message.place.thread,
            message=message.id,
            author=message.author,
            detector=detector,
            kind=kind,
            status=Status.CLAIMED if kind in SHOWN else Status.DONE,
            twss=scored.verdict.twss,
            sarcasm=scored.verdict.sarcasm,
            threshold=self.cutoff(settings, detector),
            model_version=scored.edition.version,
            learned_model=scored.edition.learned_model,
            created_at=self.clock(),
        )
        keeps_text = settings.learning and policy.text_permitted(self.config, server)
        return action, message.text if keeps_text else None


async def patiently(attempt: Callable[[], Awaitable[T]], seconds: float = PATIENCE) -> T:
    """Repeat a call to the store, less and less often, until it works or time runs out."""
    deadline = time.monotonic() + seconds
    pause = 0.05
    while True:
        try:
            return await attempt()
        except StoreError:
            if time.monotonic() + pause > deadline:
                raise
        await asyncio.sleep(pause)
        pause = min(2 * pause, 2.0)
