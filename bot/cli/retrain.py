"""`twss-bot retrain`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import ConfigOption, ServerOption
from classifiers.errors import UserError
from classifiers.verdict import Detector


def retrain(
    examples: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            allow_dash=True,
            help="CSV or JSON Lines with text and label (1 or 0). They apply to every server.",
        ),
    ] = None,
    detector: Annotated[
        Detector, typer.Option(case_sensitive=False, help="What the examples are examples of.")
    ] = Detector.TWSS,
    server: ServerOption = None,
    config: ConfigOption = None,
) -> None:
    """Learn from votes and from examples. A model is used only if it proves better."""
    import asyncio

    from bot.config import load_classifier, load_config
    from bot.learning.examples import read_examples
    from bot.learning.history import owner_name
    from bot.learning.retraining import Retrainer
    from bot.store import open_store

    settings = load_config(config)
    taught = read_examples(examples, detector) if examples else None
    classifier = load_classifier(settings)

    async def work() -> None:
        async with open_store(settings.database_location) as store:
            result, gave_up = None, []
            async for result in Retrainer(settings, store, classifier).retrain(taught, server):
                typer.echo("\n  ".join([f"{owner_name(result.owner)}:", *result.lines()]))
                if result.gave_up:
                    gave_up.append(owner_name(result.owner))
        if gave_up:
            raise UserError(f"Retraining did not finish for {', '.join(gave_up)}. Run it again.")
        if result is None:
            typer.echo(
                "There is nothing to learn from yet. Give --examples FILE, "
                "or have an admin run `/twss-admin learning on` and let members vote."
            )

    asyncio.run(work())
