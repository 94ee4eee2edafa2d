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
    import asyncio

    from bot.config import load_config
    from bot.store.restore import restore

    restored = asyncio.run(restore(load_config(config).database_location, file))
    typer.echo(f"Restored {file}.")
    if restored is None:
        typer.echo(
            "There was no database to replace, so no opt-out, erasure or switch-off made since "
            "the backup could be kept."
        )
        return
    if not restored.later.damaged:
        typer.echo("Opt-outs, erasures and switch-offs made since the backup were kept.")
    else:
        lost = ", ".join(restored.later.unreadable)
        typer.echo(
            "The database it replaced is damaged. "
            + (
                f"Of what was done since the backup, these could not all be kept: {lost}."
                if lost
                else "Some opt-outs, erasures and switch-offs since the backup may be lost."
            )
        )
        typer.echo(
            "So every server is paused. Its admins should ask members to repeat `/twss optout` "
            "and `/twss forget`, check `/twss-admin status`, and then run `/twss-admin resume`."
        )
    typer.echo(
        f"The old file is now {restored.set_aside}. "
        "Erasure does not reach it, so delete it once all is well."
    )
