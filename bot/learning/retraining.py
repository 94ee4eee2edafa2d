"""Retraining, from stored labels to a promoted or refused model."""

import hashlib
import logging
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace

from bot import policy
from bot.config import Config
from bot.learning.cache import ModelCache
from bot.learning.examples import Examples, describe, read_feedback
from bot.learning.history import RetrainingSummary
from bot.learning.model import LearnedModel
from bot.learning.trainer import AdjustmentTrainer, LabelledText
from bot.settings.scopes import OPERATOR, ServerState
from bot.store import Store
from bot.store.records import ModelStatus
from classifiers.adaptation.adjustment import Adjustment
from classifiers.core import Classifier
from classifiers.verdict import Detector

log = logging.getLogger(__name__)

ATTEMPTS = 3


@dataclass
class Result:
    """What came of retraining for one server, or for the operator."""

    owner: str
    left_out: Counter[str] = field(default_factory=Counter)
    summary: RetrainingSummary = field(default_factory=RetrainingSummary)
    promoted: int | None = None
    overtaken: bool = False
    """The server's settings, consent or model changed meanwhile, so nothing was stored."""

    def lines(self) -> list[str]:
        """Say what was left out, how each trial went, and what is in use now."""
        if self.overtaken:
            return ["Its settings or its text kept changing meanwhile. Please try again."]
        ending = f"Model {self.promoted} is now in use." if self.promoted else "Nothing changed."
        return [*describe(self.left_out), *self.summary.lines(), ending]


class Retrainer:
    """Retrains the operator's model, and then each server's on top of it."""

    def __init__(
        self, config: Config, store: Store, classifier: Classifier, thread: Executor | None = None
    ) -> None:
        self._config, self._store, self._classifier = config, store, classifier
        self._version = classifier.version
        self._trainer = AdjustmentTrainer(classifier, thread)

    async def retrain(
        self, examples: Examples | None = None, server: str | None = None, *, lazily: bool = False
    ) -> AsyncIterator[Result]:
        """Yield a result for each owner. `lazily` passes over labels that were tried already."""
        for owner in (OPERATOR, *await self._store.learning.voted_servers(server)):
            for _ in range(ATTEMPTS):
                if owner == OPERATOR:
                    result = await self._for_operator(examples or {}, lazily)
                else:
                    result = await self._for_server(owner, lazily)
                if not (result and result.overtaken):
                    break
            if result:
                yield result

    async def on_schedule(self) -> None:
        """Retrain wherever there is something new, and log the outcome."""
        async for result in self.retrain(lazily=True):
            if result.summary.trials:
                outcome = " ".join(result.lines())
                log.info("retrained", extra={"server": result.owner, "outcome": outcome})

    async def _for_operator(self, new: Examples, lazily: bool) -> Result | None:
        state = (await self._store.servers.load([OPERATOR]))[OPERATOR]
        incumbent = await self._incumbent(state.shared_model)
        thresholds = policy.configured_thresholds(self._classifier, self._config)
        examples = {
            at: {**incumbent.examples.get(at, {}), **new.get(at, {})}
            for at in Detector
            # Earlier examples need no refit, unless an upgrade has set their weights aside.
            if at in new or (at in incumbent.examples and at not in incumbent.adjustment.weights)
        }
        items = {
            at: [
                LabelledText(f"{yes:d} {text}", text, yes, 1, thresholds[at])
                for text, yes in own.items()
            ]
            for at, own in examples.items()
        }
        result = Result(OPERATOR)
        if not items or not await self._is_due(result, state, items, lazily):
            return None
        learned = await self._learn(result, items, incumbent, Adjustment({}))
        if learned:
            kept = {at: own for at, own in examples.items() if result.summary.promotes(at)}
            learned = replace(learned, examples={**incumbent.examples, **kept})
        return await self._record(result, state, learned)

    async def _for_server(self, server: str, lazily: bool) -> Result | None:
        feedback = await read_feedback(self._store, self._config, server)
        state, defaults = feedback.state, self._config.default_settings()
        items: dict[Detector, list[LabelledText]] = defaultdict(list)
        for label, text in feedback.labelled:
            action, detector = label.poll.action, label.poll.detector
            setting = state.settings(defaults, action.place).threshold(detector)
            threshold = policy.cutoff(self._classifier, detector, setting)
            name = f"{label.wanted:d} {action.id}"
            items[detector].append(LabelledText(name, text, label.wanted, label.weight, threshold))
        result = Result(server, feedback.left_out)
        if not await self._is_due(result, state, items, lazily):
            return None
        beneath = state.shared_model and await ModelCache(
            self._store, self._classifier
        ).adjustment_of(state.shared_model)
        incumbent = await self._incumbent(state.model)
        learned = await self._learn(result, items, incumbent, beneath or Adjustment({}))
        return await self._record(result, state, learned)

    async def _incumbent(self, model: int | None) -> LearnedModel:
        """Read the model in use. Of one made for another version, only the examples still hold."""
        stored = await self._store.learning.weights(model) if model else None
        learned = (stored and LearnedModel.from_bytes(stored[1])) or LearnedModel()
        return (
            learned
            if stored and stored[0] == self._version
            else LearnedModel(examples=learned.examples)
        )

    async def _is_due(
        self,
        result: Result,
        state: ServerState,
        items: Mapping[Detector, Sequence[LabelledText]],
        lazily: bool,
    ) -> bool:
        """Note the labels' fingerprint in the result, and say whether they deserve a trial."""
        names = [[item.name for item in items.get(detector, ())] for detector in Detector]
        described = ascii((self._version, state.shared_model, names))
        result.summary.fingerprint = hashlib.sha256(described.encode()).hexdigest()[:16]
        return not lazily or all(
            record.figures.get("fingerprint") != result.summary.fingerprint
            for record in await self._store.learning.history(result.owner)
            if record.status is not ModelStatus.WITHDRAWN
        )

    async def _learn(
        self,
        result: Result,
        items: Mapping[Detector, Sequence[LabelledText]],
        incumbent: LearnedModel,
        beneath: Adjustment,
    ) -> LearnedModel | None:
        """Return the incumbent with each detector that won its trial, or None if none did."""
        weights, held_out = dict(incumbent.adjustment.weights), dict(incumbent.held_out)
        for detector, own in items.items():
            if taught := await self._trainer.train(
                detector, own, incumbent, beneath, result.left_out
            ):
                trial, moves = taught
                result.summary.trials[detector] = trial.figures
                if result.summary.promotes(detector):
                    weights[detector], held_out[detector] = trial.change, moves
        return (
            LearnedModel(Adjustment(weights), held_out)
            if any(map(result.summary.promotes, items))
            else None
        )

    async def _record(
        self, result: Result, state: ServerState, learned: LearnedModel | None
    ) -> Result:
        if result.summary.trials:
            figures, blob = (
                result.summary.model_dump(mode="json"),
                learned.to_bytes() if learned else None,
            )
            number = await self._store.learning.add(
                result.owner, state.revision, self._version, figures, blob
            )
            result.overtaken = number is None
            result.promoted = number if learned else None
        return result
