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
