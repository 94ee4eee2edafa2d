"""Lets votes move a server's thresholds, where an admin has turned `autotune` on."""

import asyncio
from collections.abc import Sequence

from bot import policy
from bot.config import Config
from bot.events import Place
from bot.learning import tuning
from bot.learning.cache import ModelCache
from bot.learning.labels import MIN_LABELS, Label
from bot.settings.scopes import AUTOTUNE, SERVER_WIDE, ServerState, Settings
from bot.store import Store
from bot.store.records import Change
from classifiers.core import Classifier
from classifiers.verdict import Detector

_LOGGED_AS = {Detector.TWSS: "joke", Detector.SARCASM: "sarcasm"}


def server_wide(state: ServerState, defaults: Settings) -> Settings:
    """Return what is in force in channels without settings of their own."""
    return state.settings(defaults, Place("", SERVER_WIDE))


def under_server_threshold(labels: Sequence[Label], state: ServerState) -> list[Label]:
    """Leave out the labels from channels and threads that have their own threshold."""
    return [
        label
        for label in labels
        if not state.source(f"{label.detector}_threshold", label.action.place)
    ]


def next_threshold(
    labels: Sequence[Label], current: float, configured: float, target: float
) -> float:
    """Choose a server's threshold. It stays until enough actions have been judged under it."""
    approval = tuning.approval_at(labels, current, MIN_LABELS)
    if approval is None:
        return current
    tried = tuning.outcomes(labels)
    if approval < target:
        higher = tuning.lowest_reaching([at for at in tried if at.threshold > current], target)
        if higher is None or tuning.loses_most_liked(labels, current, higher.threshold):
            return current
        return higher.threshold
    if lower := tuning.lowest_reaching([at for at in tried if at.threshold < current], target):
        return lower.threshold
    # No votes come from below the threshold, so without this step it could only ever rise.
    step = max(configured, round(1 - 2 * (1 - current), 12))
    is_untried = tuning.approval_at(labels, step) is None
    return step if step < current and is_untried and approval >= (1 + target) / 2 else current


async def autotune(
    config: Config, store: Store, classifier: Classifier, server: str, now: float
) -> None:
    """Move each of a server's thresholds if its votes ask for that, and log it for the admins."""
    labels = await tuning.recent_labels(store, server)
    configured = policy.configured_thresholds(classifier, config)
    for detector in Detector:
        state = (await store.servers.load([server]))[server]
        settings = server_wide(state, config.default_settings())
        if not settings.autotune:
            return
        model = await ModelCache(store, classifier).for_server(state)
        own = tuning.on_actions(labels, detector, model.versions[detector])
        current = policy.cutoff(classifier, detector, settings.threshold(detector))
        chosen = await asyncio.to_thread(
            next_threshold,
            under_server_threshold(own, state),
            current,
            configured[detector],
            settings.autotune,
        )
        if chosen != current:
            key, description = f"{detector}_threshold", f"{_LOGGED_AS[detector]} threshold"
            change = Change(AUTOTUNE, SERVER_WIDE, f"{description} {100 * chosen:.8g}%", now)
            # Back at the configured threshold, the server follows the config file again.
            values = {} if chosen == configured[detector] else {key: chosen}
            await store.servers.change(server, change, values, clear=[key])
