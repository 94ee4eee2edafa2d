"""Running the platforms' checks and showing the results, for `setup` and `doctor`."""

from typing import TYPE_CHECKING

import typer

from bot.platforms.findings import Finding

if TYPE_CHECKING:
    from bot.config import Config, Secrets

_MARKS = {
    "ok": ("ok ", "green"),
    "note": ("i  ", "cyan"),
    "warning": ("!  ", "yellow"),
    "problem": ("FIX", "red"),
}


def diagnose(platform: str, config: "Config", secrets: "Secrets") -> list[Finding]:
    """Ask a platform about our tokens; raise `UserError` if it does not accept them."""
    import asyncio

    if platform == "discord":
        from bot.platforms.discord import diagnose as check
    else:
        from bot.platforms.slack import diagnose as check
    return asyncio.run(check(config, secrets))


def show(findings: list[Finding]) -> bool:
    """Print one line for each, and return whether none is a problem."""
    for finding in findings:
        mark, colour = _MARKS[finding.level]
        typer.echo(f"  {typer.style(mark, fg=colour, bold=True)} {finding.text}")
    return all(finding.level != "problem" for finding in findings)
