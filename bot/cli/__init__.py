"""The command line. Commands import what they need when they run, so `--help` is instant."""

import sys

import typer

from classifiers.errors import UserError

app = typer.Typer(
    help='A Discord and Slack bot that says "That\'s what she said" only when it lands.',
    no_args_is_help=True,
    add_completion=False,
    # Rich's tracebacks can show local variables, which hold tokens and message text.
    pretty_exceptions_enable=False,
)


@app.callback()
def _commands() -> None:
    pass


def main() -> None:
    """Run the command line, and show a problem that the user can fix as one line."""
    try:
        app()
    except UserError as error:
        print(f"twss-bot: {error}", file=sys.stderr)
        sys.exit(1)
