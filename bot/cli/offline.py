"""What `score` and `replay` share."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bot.config import Config
    from classifiers.adaptation.adjustment import Adjustment
    from classifiers.core import Classifier


def operators_adjustment(config: "Config", classifier: "Classifier") -> "Adjustment | None":
    """Read what `retrain --examples` has taught, without creating a database."""
    database = config.database_location
    # Checked before the imports below, which take longer than scoring a small file.
    if "://" not in database and not Path(database).expanduser().exists():
        return None
    import asyncio

    from bot.learning.cache import ModelCache
    from bot.learning.schedule import refit_outdated
    from bot.settings.scopes import OPERATOR
    from bot.store import open_store
    from bot.store.database import sqlite_path

    async def read() -> "Adjustment | None":
        async with open_store(database) as store:
            await refit_outdated(config, store, classifier, OPERATOR)
            return await ModelCache(store, classifier).operators()

    path = sqlite_path(database)
    return None if path and not path.exists() else asyncio.run(read())


def printable(line: str) -> str:
    """Keep a message's line breaks and escape codes from acting on the terminal."""
    return line if line.isprintable() else "".join(c if c.isprintable() else " " for c in line)
