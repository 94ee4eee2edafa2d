"""Retraining, from stored labels to a promoted or refused model."""

import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from concurrent.futures import Executor

from bot import policy
from bot.config import Config
from bot.learning.candidate import LabelledText, try_candidate
from bot.learning.examples import Examples, read_feedback
from bot.learning.history import Retraining
from bot.learning.labels import Label
from bot.learning.model import LearnedModel, current_versions, format_versions
from bot.settings.scopes import OPERATOR, ServerState
from bot.store import Store
from bot.store.records import ModelStatus
from classifiers.core import Classifier
from classifiers.verdict import Detector

ATTEMPTS = 3
MOST_SCHEDULED = 1_000
"""Inside `run` a detector learns from a server's newest labels only, to bound its memory."""

Items = Mapping[Detector, Sequence[LabelledText]]


class Retrainer:
    """Retrains the operator's model, and each server's on top of it."""

    def __init__(
        self, config: Config, store: Store, classifier: Classifier, thread: Executor | None = None
    ) -> None:
        """`thread` is the one that may use the classifier, if others use it too."""
        self._config, self._store = config, store
        self._classifier, self._thread = classifier, thread
        self._versions = current_versions(classifier)

    async def retrain(
        self, examples: Examples | None = None, server: str | None = None
    ) -> AsyncIterator[Retraining]:
        """Retrain for the operator, and then for one server or for all that have votes."""
        for owner in (OPERATOR, *await self._store.learning.active_servers(server, voted=True)):
            if result := await self.retrain_one(owner, examples):
                yield result

    async def retrain_one(
        self, owner: str, examples: Examples | None = None, *, scheduled: bool = False
    ) -> Retraining | None:
        """Retrain for one owner. When `scheduled`, skip labels that were tried already."""
        for _ in range(ATTEMPTS):
            result = await self._attempt(owner, examples or {}, scheduled)
            if not (result and result.gave_up):
                break
        return result

    async def _attempt(self, owner: str, new: Examples, scheduled: bool) -> Retraining | None:
        store, result = self._store, Retraining(owner=owner)
        state = (await store.servers.load([owner]))[owner]
        model = await LearnedModel.read(store, state.model)
        usable = model.usable(self._versions)
        outdated = [at for at in self._classifier.teachable if at in model.weights.keys() - usable]
        examples: Examples = {}
        feedback: list[tuple[Label, str]] = []
        if owner == OPERATOR:
            examples = {
                at: model.examples.get(at, {}) | new.get(at, {}) for at in (*new, *outdated)
            }
            if not examples:
                return None
            items, beneath = self._operators_items(examples), {}
        else:
            feedback = await read_feedback(store, self._config, owner, state, result.left_out)
            items = self._servers_items(feedback, state)
            beneath = (await LearnedModel.read(store, state.shared_model)).usable(self._versions)

        history = await store.learning.history(owner)
        # A model that `forget` erased is relearned, even if no label went with it.
        erased = max((at.id for at in history if at.status is ModelStatus.WITHDRAWN), default=0)
        result.fingerprint = self._fingerprint(items, bool(beneath) and state.shared_model, erased)
        if scheduled and any(at.figures.get("fingerprint") == result.fingerprint for at in history):
            return None

        for detector, own in items.items():
            if scheduled and owner != OPERATOR and len(own) > MOST_SCHEDULED:
                reason = f"older than the newest {MOST_SCHEDULED:,}"
                result.left_out[reason] += len(own) - MOST_SCHEDULED
                own = own[-MOST_SCHEDULED:]
            if figures := await try_candidate(
                self._classifier, self._thread, detector, own, model, beneath, result.left_out
            ):
                result.trials[detector] = figures
        winners = [at for at, figures in result.trials.items() if not figures.objection]
        model.examples |= {at: examples[at] for at in winners if at in examples}

        # A refit that had too few labels for a trial is recorded too, so that it can be looked up.
        if result.trials or outdated:
            version, blob = (
                model.to_stored() if winners else (format_versions(self._versions), None)
            )
            stored = result.model_dump(mode="json", include={"left_out", "trials", "fingerprint"})
            used = [label for label, _ in feedback]
            number = await store.learning.add_model(owner, state, version, stored, blob, used)
            result.gave_up = number is None
            result.promoted = number if winners else None
        return result

    def _operators_items(self, examples: Examples) -> Items:
        thresholds = policy.configured_thresholds(self._classifier, self._config)
        return {
            at: [
                LabelledText(f"{wanted:d} {text}", text, wanted, 1, thresholds[at])
                for text, wanted in own.items()
            ]
            for at, own in examples.items()
        }

    def _servers_items(self, feedback: Sequence[tuple[Label, str]], state: ServerState) -> Items:
        defaults = self._config.default_settings()
        items = defaultdict(list)
        for label, text in feedback:
            setting = state.settings(defaults, label.action.place).threshold(label.detector)
            threshold = policy.cutoff(self._classifier, label.detector, setting)
            name = f"{label.wanted:d} {label.action.id}"
            items[label.detector].append(
                LabelledText(name, text, label.wanted, label.weight, threshold)
            )
        return items

    def _fingerprint(self, items: Items, *others: object) -> str:
        inputs = [
            (self._versions[at], [item.name for item in items[at]])
            for at in self._classifier.teachable
            if at in items
        ]
        return hashlib.sha256(ascii((inputs, others)).encode()).hexdigest()[:16]
