"""`twss-bot erase`."""

import sys
from typing import Annotated

import typer

from bot.cli.options import ConfigOption
from classifiers.errors import UserError

_SCRUB_SECONDS = 10.0


def erase(
    server: Annotated[
        str, typer.Argument(metavar="PLATFORM:ID", help="The server, such as slack:T0123.")
    ],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    config: ConfigOption = None,
) -> None:
    """Erase everything about one server, as removing the bot from it does."""
    import asyncio

    from bot.config import load_config
    from bot.store import StoreError, open_store
    from bot.store.database import sqlite_path
    from bot.store.files import existing_database
    from bot.store.retries import retry_on_store_error

    location = load_config(config).database_location
    if sqlite_path(location):
        existing_database(location)
    if not yes and sys.stdin.isatty():
        question = f"Erase the text, votes, models, settings and opt-outs of {server} for good?"
        typer.confirm(question, abort=True)

    async def run() -> None:
        async with open_store(location) as store:

            async def scrub() -> None:
                await store.database.scrub(retry=True)
                if store.database.scrub_pending:
                    raise StoreError(
                        f"Erased {server}, but its rows stay in the write-ahead log while another "
                        "program reads the database. The bot empties that log every hour."
                    )

            if server not in (stored := await store.servers.names()):
                alike = [name for name in stored if server.lower() in name.lower()] or stored
                listed = ", ".join(alike[:9]) or "none"
                raise UserError(f"Nothing is stored for {server}. Stored servers: {listed}.")
            await store.erasure.server(server)
            await retry_on_store_error(scrub, _SCRUB_SECONDS)

    asyncio.run(run())
    typer.echo(f"Erased everything about {server}. Backups and exports still hold their copies.")
