"""What a running bot learns on a timer."""

from concurrent.futures import Executor

from bot.config import Config
from bot.store import Store
from bot.store.upkeep import Job
from classifiers.core import Classifier


def learning_jobs(
    config: Config, store: Store, classifier: Classifier, thread: Executor
) -> list[Job]:
    """List the jobs. `thread` is the only one that may use the classifier."""
    if not config.retrain.every_hours:
        return []
    from bot.learning.retraining import Retrainer

    retrainer = Retrainer(config, store, classifier, thread)
    return [(3600 * config.retrain.every_hours, retrainer.on_schedule)]
