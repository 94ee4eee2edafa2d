"""A replay's progress and results, in the terminal."""

import sys
from collections.abc import Generator, Iterable
from typing import TypeVar

import rich.table
from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.text import Text

from bot.cli.offline import printable
from bot.replay.summary import Summary

T = TypeVar("T")

_STEPS_LOGGED = 10
_FEWEST_LOGGED = 1_000


def with_progress(
    items: Iterable[T], total: int, label: str, as_bar: bool
) -> Generator[T, None, None]:
    """Pass items on, and show on standard error how many: as a bar, or in a few lines."""
    if as_bar:
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            yield from bar.track(items, total, description=label)
        return
    step = max(_FEWEST_LOGGED, total // _STEPS_LOGGED)
    for done, item in enumerate(items, 1):
        yield item
        if done % step == 0 or done == total:
            print(f"{label}: {done:,} of {total:,}", file=sys.stderr)


def print_summary(summary: Summary) -> None:
    """Print the figures, and then each action."""
    console = Console()

    def show(line: str, style: str = "") -> None:
        console.print(Text(printable(line), style), soft_wrap=True)

    for number, line in enumerate(summary.overview()):
        show(line, "" if number else "bold")
    for title, (name, *figures), rows in summary.tables():
        columns = [rich.table.Column(each, justify="right") for each in figures]
        first = rich.table.Column(name, overflow="fold")
        table = rich.table.Table(first, *columns, box=box.SIMPLE_HEAD, show_edge=False)
        for row in rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        console.print()
        show(title, "bold")
        console.print(table)
    for excerpt in summary.excerpts():
        console.print()
        show(excerpt.heading, "bold")
        *earlier, target = (f"{author}: {text}" for author, text in excerpt.lines)
        for line in earlier:
            show(f"  {line}", "dim")
        show(f"> {target}")
        show(f"  twss-bot: {excerpt.response}", "magenta")
