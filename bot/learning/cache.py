"""Learned models in memory, ready for the messages that need them."""

import asyncio
import logging
from typing import NamedTuple, Protocol

from cachetools import LRUCache

from bot.learning.model import LearnedModel
from bot.settings.scopes import OPERATOR, ServerState
from bot.store import Store
from bot.store.records import ModelVersion
from classifiers.adaptation.adjustment import Adjustment
from classifiers.verdict import Detector

log = logging.getLogger(__name__)

CAPACITY = 2_000
"""Models held, at 10 kB each."""


class Versioned(Protocol):
    """What the cache needs of a classifier."""

    @property
    def version(self) -> str: ...


class ServerModel(NamedTuple):
    """What a server's messages are scored with."""

    adjustment: Adjustment | None
    versions: dict[Detector, ModelVersion]


class ModelCache:
    """A stored model never changes, so it is read once."""

    def __init__(self, store: Store, classifier: Versioned) -> None:
        self._store = store
        self._version = classifier.version
        self._adjustments: LRUCache[int, Adjustment | None] = LRUCache(CAPACITY)
        self._reading = asyncio.Lock()

    async def adjustment_of(self, model: int) -> Adjustment | None:
        """Return a model's adjustment; None if it is erased, damaged or for other models."""
        if model not in self._adjustments:
            async with self._reading:
                if model not in self._adjustments:
                    self._adjustments[model] = await self._read(model)
        return self._adjustments[model]

    async def for_server(self, state: ServerState) -> ServerModel:
        """Add a server's own model to the operator's, as far as each can be used."""
        adjustment, version = None, ModelVersion(self._version, None)
        for model in filter(None, (state.shared_model, state.model)):
            if layer := await self.adjustment_of(model):
                beneath = f"+{version.learned_model}" if adjustment else ""
                adjustment = adjustment + layer if adjustment else layer
                version = ModelVersion(self._version + beneath, model)
        return ServerModel(adjustment, dict.fromkeys(Detector, version))

    async def operators(self) -> Adjustment | None:
        """Return what the operator has taught the bot."""
        model = (await self._store.servers.load([OPERATOR]))[OPERATOR].shared_model
        return await self.adjustment_of(model) if model else None

    async def _read(self, model: int) -> Adjustment | None:
        if (stored := await self._store.learning.weights(model)) is None:
            return None
        version, blob = stored
        learned = LearnedModel.from_bytes(blob)
        if learned and version == self._version:
            return learned.adjustment
        log.warning(
            "Learned model %d is set aside: it %s. Run `twss-bot retrain` to refit it.",
            model,
            "was made for another version of the models" if learned else "is damaged",
        )
        return None
