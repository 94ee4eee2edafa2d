"""`twss-bot run`."""

from bot.cli.options import ConfigOption


def run(config: ConfigOption = None) -> None:
    """Load the models, then connect to each platform that has tokens."""
    import asyncio

    from bot.config import find_config, load_config, load_secrets
    from bot.logs import configure_logging
    from bot.scoring import load_classifier
    from bot.service import connectors, serve

    settings = load_config(config)
    configure_logging(settings.log)
    platforms = connectors(settings, load_secrets(find_config(config)))
    asyncio.run(serve(settings, load_classifier(settings), platforms))
