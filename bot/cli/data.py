"""`twss-bot data`: builds the folder that `train` and `evaluate` read."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Get the data for training and evaluation.", no_args_is_help=True)


@app.command()
def fetch(
    folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False, help="Where to write.")],
    source: Annotated[
        str,
        typer.Option(
            metavar="BASE", help="Read each repository from BASE/owner/name: a folder or a URL."
        ),
    ] = "https://github.com",
) -> None:
    """Build the public sets from their repositories, with git. Run it again to resume."""
    from training.sources.catalogue import SOURCES
    from training.sources.fetch import fetch_data

    fetch_data(folder, source, SOURCES)
