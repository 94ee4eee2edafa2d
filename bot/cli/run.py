"""`twss-bot run`."""

import gc
import os
import threading

from bot.cli.options import ConfigOption

EXIT_SECONDS = 4.7


def run(config: ConfigOption = None) -> None:
    """Load the models, then connect to each platform that has tokens."""
    import asyncio

    from bot.config import find_config, load_classifier, load_config, load_secrets
    from bot.monitoring.logs import configure_logging
    from bot.monitoring.memory import use_one_heap
    from bot.platforms.registry import connectors
    from bot.service import serve

    use_one_heap()
    settings = load_config(config)
    configure_logging(settings.log)
    platforms = connectors(settings, load_secrets(find_config(config)))
    # Whatever was committed is safe, so a stuck connection or batch is not worth waiting for.
    last_resort = threading.Timer(EXIT_SECONDS, os._exit, [1])
    last_resort.daemon = True
    classifier = load_classifier(settings)
    # Otherwise each full collection walks the models and every import, and stalls the event loop.
    gc.freeze()
    asyncio.run(serve(settings, classifier, platforms, last_resort.start))
