"""Options that every command shares."""

from pathlib import Path
from typing import Annotated

import typer

ConfigOption = Annotated[
    Path | None,
    typer.Option(
        "--config",
        metavar="FILE",
        envvar="TWSS_BOT_CONFIG",
        help="The config file. Without it: config.toml here or in your config folder, if any.",
        show_default=False,
    ),
]
ServerOption = Annotated[
    str | None,
    typer.Option("--server", metavar="PLATFORM:ID", help="Only this server, such as slack:T0123."),
]
DataOption = Annotated[
    Path, typer.Option("--data", metavar="DIR", help="The data folder: see docs/data.md.")
]
OutOption = Annotated[
    Path, typer.Option("--out", metavar="DIR", file_okay=False, help="Where to write.")
]
SeedOption = Annotated[int, typer.Option("--seed", min=0, help="Seeds every random choice.")]
