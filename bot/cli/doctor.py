"""`twss-bot doctor`: check everything that `run` needs, and say how to fix what is wrong."""

import os
import stat
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from bot.cli.findings import diagnose, show
from bot.cli.options import ConfigOption
from bot.platforms.findings import Finding
from classifiers.errors import UserError

if TYPE_CHECKING:
    from bot.config import Config, Secrets


def doctor(config: ConfigOption = None) -> None:
    """Check the config, tokens, intents, scopes, database and models."""
    from bot.config import find_config, load_config, load_secrets
    from bot.platforms.registry import configured_platforms

    settings, secrets, path = load_config(config), load_secrets(config), find_config(config)
    source = f"{path} is valid." if path else "There is no config file, so the defaults apply."
    checks: dict[str, Callable[[], list[Finding]]] = {
        "Config": lambda: [Finding(source), *_check_secrets(secrets, config)]
    }
    for platform in configured_platforms(secrets):
        checks[platform.name.capitalize()] = partial(diagnose, platform.name, settings, secrets)
    checks["Database"] = lambda: _check_database(settings)
    checks["Models"] = lambda: _check_models(settings)

    failed = [title for title, check in checks.items() if not _run(title, check)]
    if failed:
        typer.echo(f"\nFix the lines marked FIX under {', '.join(failed)}, then run this again.")
        raise typer.Exit(1)
    typer.echo("\nAll is well. Start the bot with `twss-bot run`.")


def _run(title: str, check: Callable[[], list[Finding]]) -> bool:
    typer.secho(title, bold=True)
    try:
        return show(check())
    except UserError as error:
        return show([Finding(str(error), "problem")])


def _check_secrets(secrets: "Secrets", config_file: Path | None) -> list[Finding]:
    from bot.config import saved_secrets_path

    findings = []
    if not any(secrets.model_dump().values()):
        findings.append(Finding("No token is set. Run `twss-bot setup`.", "problem"))
    beside_config = (config_file.parent if config_file else Path()) / ".env"
    for path in sorted({p.absolute() for p in (saved_secrets_path(), Path(".env"), beside_config)}):
        if os.name == "posix" and path.is_file() and path.stat().st_mode & stat.S_IROTH:
            findings.append(Finding(f"Others can read {path}. Run `chmod 600` on it.", "warning"))
    return findings


def _check_database(config: "Config") -> list[Finding]:
    import asyncio

    from bot.store import open_store

    async def check() -> str:
        async with open_store(config.database_location) as store:
            await store.check()
            return store.database.name

    return [Finding(f"{asyncio.run(check())} is whole and writable.")]


def _check_models(config: "Config") -> list[Finding]:
    from bot.config import load_classifier

    return [Finding(f"Version {load_classifier(config).version} loads and runs.")]
