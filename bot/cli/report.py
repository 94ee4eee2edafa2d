"""`twss-bot report`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import ConfigOption, ServerOption
from classifiers.errors import UserError


def report(
    file: Annotated[Path, typer.Argument(help="The page to write.")] = Path("report.html"),
    server: ServerOption = None,
    config: ConfigOption = None,
) -> None:
    """Write one HTML page on what to do next, and how each server and channel votes."""
    import asyncio

    from bot.config import load_classifier, load_config
    from bot.report.page import build_report
    from bot.store import open_store

    if file.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"{file} is not named like a web page. End its name in .html.")
    settings = load_config(config)
    classifier = load_classifier(settings)

    async def build() -> str:
        async with open_store(settings.database_location) as store:
            return await build_report(settings, store, classifier, server)

    page = asyncio.run(build())
    try:
        file.write_text(page, encoding="utf-8")
    except OSError as error:
        raise UserError(f"Cannot write {file}: {error.strerror}. Name another file.") from None
    typer.echo(f"Wrote {file}.")
