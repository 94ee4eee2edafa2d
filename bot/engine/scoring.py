"""Scoring a text with its server's models and thresholds."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, partial

from bot import policy
from bot.engine.queue import ScoringQueue, TextClassifier
from bot.learning.cache import ModelCache
from bot.settings.scopes import ServerState, Settings
from bot.store import Store
from bot.store.records import ModelVersion
from classifiers.guard.conversation import MessageInContext
from classifiers.verdict import Detector, Verdict


@dataclass(frozen=True, slots=True)
class ScoredMessage:
    """A verdict, and the models that gave it."""

    verdict: Verdict
    versions: Mapping[Detector, ModelVersion]


class MessageScorer:
    """The classifier, behind its queue, with each server's learned model."""

    def __init__(self, classifier: TextClassifier, store: Store) -> None:
        self.classifier = classifier
        self.queue = ScoringQueue(classifier)
        self.models = ModelCache(store, classifier)
        self._cutoff = lru_cache(1024)(partial(policy.cutoff, classifier))

    def cutoff(self, settings: Settings, detector: Detector) -> float:
        """Return the score that a detector must beat."""
        return self._cutoff(detector, settings.threshold(detector))

    async def score(
        self,
        server: str,
        member: str,
        state: ServerState,
        message: str | MessageInContext,
        seconds: float,
        urgent: bool = True,
    ) -> ScoredMessage | None:
        """Score a text out of a member's share of the work; None if its turn does not come in time.

        Everything is urgent but a new message, of which there can be floods.
        """
        model = await self.models.for_server(state)
        verdict = await self.queue.score(
            server, message, seconds, model.adjustment, member=member, urgent=urgent
        )
        return ScoredMessage(verdict, model.versions) if verdict else None
