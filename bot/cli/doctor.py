"""`twss-bot doctor`: check everything that `run` needs, and say how to fix what is wrong."""

import os
import stat
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from bot.cli.findings import show
from bot.cli.options import ConfigOption
from bot.platforms.findings import Finding
from classifiers.errors import UserError

if TYPE_CHECKING:
    from bot.config import Config, Secrets


def doctor(config: ConfigOption = None) -> None:
    """Check the config, tokens, permissions, database and models, and show lasting failures."""
    from bot.cli.doctor_records import Records, read_records
    from bot.config import find_config, load_config, load_secrets
    from bot.platforms.registry import configured_platforms

    settings, secrets, path = load_config(config), load_secrets(config), find_config(config)
    source = f"{path} is valid." if path else "There is no config file, so the defaults apply."
    try:
        records = read_records(settings)
    except UserError as error:
        records = Records([Finding(str(error), "problem")])
    checks: dict[str, Callable[[], list[Finding]]] = {
        "Config": lambda: [Finding(source), *_check_secrets(secrets, config)]
    }
    for platform in configured_platforms(secrets):
        enabled = records.enabled.get(platform.name, [])
        checks[platform.name.capitalize()] = partial(platform.diagnose, settings, secrets, enabled)
    checks["Database"] = lambda: records.database
    if records.obstacles:
        checks["Servers"] = lambda: records.obstacles
    checks["Models"] = lambda: _check_models(settings)

    levels = {title: _run(title, check) for title, check in checks.items()}
    if failed := [title for title in levels if "problem" in levels[title]]:
        typer.echo(f"\nFix the lines marked FIX under {', '.join(failed)}, then run this again.")
        raise typer.Exit(1)
    if any("warning" in found for found in levels.values()):
        typer.echo("\n`twss-bot run` will start, but see the lines marked with !.")
    else:
        typer.echo("\nAll is well. Start the bot with `twss-bot run`.")


def _run(title: str, check: Callable[[], list[Finding]]) -> set[str]:
    """Show one section, and return the levels of its findings."""
    typer.secho(title, bold=True)
    try:
        findings = check()
    except UserError as error:
        findings = [Finding(str(error), "problem")]
    show(findings)
    return {finding.level for finding in findings}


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


def _check_models(config: "Config") -> list[Finding]:
    from bot.cli.doctor_records import check_learned_models
    from bot.config import load_classifier
    from classifiers.bert.device import unused_gpu

    classifier = load_classifier(config)
    findings = [Finding(f"Version {classifier.version} loads and runs.")]
    findings += check_learned_models(config, classifier)
    if gpu := unused_gpu(config.device):
        findings.append(Finding(gpu, "note"))
    return findings
