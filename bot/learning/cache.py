"""Learned models in memory, ready for the messages that need them."""

import asyncio
import logging
from typing import NamedTuple

from cachetools import LRUCache

from bot.learning.model import LearnedModel, Versioned, current_versions
from bot.settings.scopes import OPERATOR, ServerState
from bot.store import Store
from bot.store.records import ModelVersion
from classifiers.adaptation.adjustment import Adjustment
from classifiers.verdict import Detector

log = logging.getLogger(__name__)

CAPACITY = 2_000
"""Models held, at up to 10 kB each."""


class ServerModel(NamedTuple):
    """What a server's messages are scored with."""

    adjustment: Adjustment | None
    versions: dict[Detector, ModelVersion]
    set_aside: bool = False
    """Some of the server's own model is not used: it is damaged, or for another version."""


class ModelCache:
    """A stored model never changes, so it is read once.

    A server always gets the same `Adjustment` object, since the classifier groups by identity.
    """

    def __init__(self, store: Store, classifier: Versioned) -> None:
        self._store = store
        self._versions = current_versions(classifier)
        self._bundled = ServerModel(
            None, {at: ModelVersion(version, None) for at, version in self._versions.items()}
        )
        self._stacks: LRUCache[tuple[int | None, int], ServerModel] = LRUCache(CAPACITY)
        self._reading = asyncio.Lock()

    async def for_server(self, state: ServerState) -> ServerModel:
        """Add a server's own model to the operator's, as far as each can be used."""
        shared = await self._stack(self._bundled, None, state.shared_model)
        if state.model:
            return await self._stack(shared, state.shared_model, state.model)
        return shared._replace(set_aside=False) if shared.set_aside else shared

    async def operators(self) -> Adjustment | None:
        """Return what the operator has taught the bot."""
        model = (await self._store.servers.load([OPERATOR]))[OPERATOR].shared_model
        return (await self._stack(self._bundled, None, model)).adjustment

    async def _stack(self, beneath: ServerModel, under: int | None, top: int | None) -> ServerModel:
        """Put the model `top` on `beneath`, whose id is `under`."""
        if top is None:
            return beneath
        if (under, top) not in self._stacks:
            async with self._reading:
                if (under, top) not in self._stacks:
                    self._stacks[under, top] = await self._add(beneath, top)
        return self._stacks[under, top]

    async def _add(self, beneath: ServerModel, model: int) -> ServerModel:
        learned = await LearnedModel.read(self._store, model)
        weights, versions = learned.usable(self._versions), dict(beneath.versions)
        if set_aside := not weights or len(weights) < len(learned.weights):
            log.warning(
                "Learned model %d is set aside, as it %s. See `twss-bot models list`.",
                model,
                "was fitted for other models" if learned.weights else "is damaged or erased",
            )
        for detector in weights:
            version = "+".join(str(part) for part in versions[detector] if part)
            versions[detector] = ModelVersion(version, learned.fitted_in[detector])
        adjustment = beneath.adjustment
        if weights:
            adjustment = (adjustment or Adjustment({})) + Adjustment(weights)
        return ServerModel(adjustment, versions, set_aside)
