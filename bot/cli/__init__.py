"""The command line. Commands import what they need when they run, so `--help` is instant."""

import io
import sys
from typing import Annotated

import typer

from bot.cli import (
    backup,
    chat,
    data,
    doctor,
    erase,
    evaluate,
    export,
    models,
    move,
    replay,
    report,
    restore,
    retrain,
    run,
    score,
    setup,
    train,
)
from classifiers.errors import UserError
from classifiers.extras import needs_extra

app = typer.Typer(
    help='A Discord and Slack bot that says "That\'s what she said" only when it lands.',
    no_args_is_help=True,
    add_completion=False,
    # Rich's tracebacks can show local variables, which hold tokens and message text.
    pretty_exceptions_enable=False,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"twss-bot {version('twss-bot')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


app.command()(chat.chat)
app.command()(run.run)
app.command()(setup.setup)
app.command()(doctor.doctor)
app.command()(score.score)
app.command()(replay.replay)
app.command()(retrain.retrain)
app.add_typer(models.app, name="models")
app.command()(export.export)
app.command()(report.report)
app.add_typer(data.app, name="data")
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(backup.backup)
app.command()(restore.restore)
app.command()(move.move)
app.command()(erase.erase)


def main() -> None:
    """Run the command line, and show a problem that the user can fix as one line."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe or a file a legacy code page, which has no emoji.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        with needs_extra("train", "This command"):
            app()
    except UserError as error:
        print(f"twss-bot: {error}", file=sys.stderr)
        sys.exit(1)
