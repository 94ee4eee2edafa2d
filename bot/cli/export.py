"""`twss-bot export`."""

import sys
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import ConfigOption, ServerOption
from classifiers.errors import UserError


class Format(StrEnum):
    """What an export can be written as."""

    JSONL = "jsonl"
    CSV = "csv"


def export(
    file: Annotated[
        Path | None,
        typer.Argument(help="The new file to write. Without it: standard output.", allow_dash=True),
    ] = None,
    form: Annotated[
        Format | None,
        typer.Option(
            "--format", case_sensitive=False, help="Without it: csv for a .csv file, else jsonl."
        ),
    ] = None,
    server: ServerOption = None,
    config: ConfigOption = None,
) -> None:
    """Write the labelled feedback, with its text, as JSON Lines or CSV."""
    import asyncio

    from bot.config import load_config
    from bot.learning.examples import read_feedback
    from bot.learning.export import Row, to_row, write_csv, write_json_lines
    from bot.learning.history import describe_left_out
    from bot.store import open_store

    settings = load_config(config)
    rows: list[Row] = []
    left_out: Counter[str] = Counter()

    async def gather() -> None:
        async with open_store(settings.database_location) as store:
            for name in await store.learning.active_servers(server, voted=True):
                state = (await store.servers.load([name]))[name]
                feedback = await read_feedback(store, settings, name, state, left_out)
                rows.extend(to_row(*pair) for pair in feedback)

    asyncio.run(gather())
    is_csv = form is Format.CSV or (not form and file and file.suffix.lower() == ".csv")
    write = write_csv if is_csv else write_json_lines
    if file is None or str(file) == "-":
        write(rows, sys.stdout)
    else:
        try:
            file.touch(mode=0o600, exist_ok=False)
            with file.open("w", encoding="utf-8", newline="") as opened:
                write(rows, opened)
        except OSError as error:
            raise UserError(f"Cannot write {file}: {error.strerror}. Name a new file.") from None
    typer.echo(
        "\n".join([f"Exported {len(rows):,} labels.", *describe_left_out(left_out)]), err=True
    )
