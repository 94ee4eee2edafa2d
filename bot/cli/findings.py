"""Showing the results of checks, for `setup` and `doctor`."""

import typer

from bot.platforms.findings import Finding

_MARKS = {
    "ok": ("ok ", "green"),
    "note": ("i  ", "cyan"),
    "warning": ("!  ", "yellow"),
    "problem": ("FIX", "red"),
}


def show(findings: list[Finding]) -> bool:
    """Print one line for each, and return whether none is a problem."""
    for finding in findings:
        mark, colour = _MARKS[finding.level]
        typer.echo(f"  {typer.style(mark, fg=colour, bold=True)} {finding.text}")
    return all(finding.level != "problem" for finding in findings)
