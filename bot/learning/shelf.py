"""Learned models in memory, ready for the messages that need them."""

import asyncio
import logging

from cachetools import LRUCache

from bot.learning.model import Learned
from bot.settings import OPERATOR
from bot.store import Store
from classifiers.adaptation.adjustment import Adjustment

log = logging.getLogger(__name__)

CAPACITY = 2_000
"""Models held, at 10 kB each."""


class Shelf:
    """A stored model never changes, so it is read once."""

    def __init__(self, store: Store, version: str) -> None:
        self._store = store
        self._version = version
        self._tastes: LRUCache[int, Adjustment | None] = LRUCache(CAPACITY)
        self._reading = asyncio.Lock()

    async def adjustment_of(self, model: int) -> Adjustment | None:
        """Return a model's adjustment; None if it is erased, damaged or for other models."""
        if model not in self._tastes:
            async with self._reading:
                if model not in self._tastes:
                    self._tastes[model] = await self._read(model)
        return self._tastes[model]

    async def operators(self) -> Adjustment | None:
        """Return what the operator has taught the bot."""
        model = (await self._store.servers.load([OPERATOR]))[OPERATOR].shared_model
        return await self.adjustment_of(model) if model else None

    async def _read(self, model: int) -> Adjustment | None:
        if (stored := await self._store.learning.weights(model)) is None:
            return None
        version, blob = stored
        learned = Learned.from_bytes(blob)
        if learned and version == self._version:
            return learned.adjustment
        log.warning(
            "Learned model %d is set aside: it %s. Run `twss-bot retrain` to refit it.",
            model,
            "was made for another version of the models" if learned else "is damaged",
        )
        return None
