"""What the bot learns unasked: a refit after an upgrade, and a daily round."""

import logging
import time
from collections.abc import Iterable
from concurrent.futures import Executor

from bot.config import Config
from bot.learning.autotune import autotune
from bot.learning.model import current_versions, outdated_detectors
from bot.learning.retraining import Retrainer
from bot.policy import Clock
from bot.settings.scopes import OPERATOR
from bot.store import Store, StoreError
from bot.store.records import ModelStatus
from bot.store.upkeep import Job
from classifiers.core import Classifier
from classifiers.errors import UserError

log = logging.getLogger(__name__)

CHECK_SECONDS = 60.0


def learning_jobs(
    config: Config, store: Store, classifier: Classifier, thread: Executor, clock: Clock = time.time
) -> list[Job]:
    """List the jobs. `thread` is the only one that may use the classifier."""
    interval = 3600 * config.retrain.every_hours
    has_refitted = False

    async def learn() -> None:
        nonlocal has_refitted
        if not has_refitted:
            await refit_outdated(config, store, classifier, thread=thread)
            has_refitted = True
        # The time is stored, and only once a round is over, so restarts neither skip nor repeat
        # one. A time far in the future came from a wrong clock.
        last = await store.learning.last_round()
        if interval and (last is None or abs(clock() - last) >= interval):
            owners = await store.erasure.servers_with_text()
            await _retrain(config, store, classifier, thread, owners)
            for server in await store.learning.servers_with_setting("autotune"):
                await autotune(config, store, classifier, server, clock())
            await store.learning.finish_round(clock())

    return [(min(CHECK_SECONDS, interval or CHECK_SECONDS), learn)]


async def refit_outdated(
    config: Config, store: Store, classifier: Classifier, *only: str, thread: Executor | None = None
) -> None:
    """Refit the models in use that were fitted for another version: all, or `only` some owners'."""
    current = current_versions(classifier)
    owners = [
        record.server
        for record in await store.learning.history(status=ModelStatus.ACTIVE)
        if (not only or record.server in only) and outdated_detectors(record.base_version, current)
    ]
    await _retrain(config, store, classifier, thread, owners)


async def _retrain(
    config: Config,
    store: Store,
    classifier: Classifier,
    thread: Executor | None,
    owners: Iterable[str],
) -> None:
    """Retrain wherever there is something new. One owner's failure does not stop the others."""
    # The operator goes first, since servers' models build on theirs.
    for owner in sorted(owners, key=lambda name: name != OPERATOR):
        try:
            retrainer = Retrainer(config, store, classifier, thread)
            result = await retrainer.retrain_one(owner, scheduled=True)
        except StoreError:
            raise
        except UserError as error:
            log.error("retraining failed", extra={"server": owner, "cause": str(error)})
        except Exception:
            log.exception("retraining failed", extra={"server": owner})
        else:
            if result and result.trials:
                level = logging.WARNING if result.gave_up else logging.INFO
                outcome = " ".join(result.lines())
                log.log(level, "retrained", extra={"server": owner, "outcome": outcome})
