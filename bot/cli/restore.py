"""`twss-bot restore`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import ConfigOption


def restore(
    file: Annotated[Path, typer.Argument(help="A file that `twss-bot backup` wrote.")],
    config: ConfigOption = None,
) -> None:
    """Put a backup in the SQLite database's place. Stop the bot first."""
    from bot.config import load_config
    from bot.store import transfer

    aside = transfer.restore(load_config(config).database_location, file)
    typer.echo(f"Restored {file}.")
    if aside:
        typer.echo(f"The database it replaced is now {aside}. Delete it once all is well.")
