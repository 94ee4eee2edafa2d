"""`twss-bot backup`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import ConfigOption


def backup(
    file: Annotated[Path, typer.Argument(help="The new file to write.")],
    config: ConfigOption = None,
) -> None:
    """Copy the SQLite database to a file, even while the bot runs."""
    from bot.config import load_config
    from bot.store.transfer import back_up

    back_up(load_config(config).database_location, file)
    typer.echo(f"Backed up to {file}.")
