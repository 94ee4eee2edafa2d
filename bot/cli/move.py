"""`twss-bot move`."""

from typing import Annotated

import typer

from bot.cli.options import ConfigOption


def move(
    url: Annotated[str, typer.Argument(help="An empty database: postgresql://user@host/name.")],
    config: ConfigOption = None,
) -> None:
    """Copy the SQLite database into PostgreSQL. Stop the bot first."""
    import asyncio

    from bot.config import load_config
    from bot.store import transfer

    location = load_config(config).database_location
    rows = asyncio.run(transfer.move(location, url))
    typer.echo(f"Copied {rows:,} rows. Set `database` to that URL, then delete {location}.")
