"""`twss-bot setup`: from nothing to checked and saved tokens."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.findings import show
from bot.cli.options import ConfigOption
from bot.platforms.findings import Finding
from classifiers.errors import UserError

if TYPE_CHECKING:
    from bot.config import Config

ATTEMPTS = 3
LABELS = {
    "discord_token": "Bot token",
    "slack_bot_token": "Bot User OAuth Token (xoxb-…)",
    "slack_app_token": "App-Level Token (xapp-…)",
    "slack_signing_secret": "Signing Secret",
}


class Service(StrEnum):
    """A platform that needs setting up."""

    DISCORD = "discord"
    SLACK = "slack"


def setup(
    platform: Annotated[
        Service | None, typer.Argument(case_sensitive=False, help="Asked for if left out.")
    ] = None,
    private_channels: Annotated[
        bool, typer.Option("--private-channels", help="Slack: also work in private channels.")
    ] = False,
    url: Annotated[
        str | None, typer.Option(help="Slack in http mode: the bot's public HTTPS address.")
    ] = None,
    manifest: Annotated[
        bool, typer.Option("--manifest", help="Slack: print the app manifest and stop.")
    ] = False,
    config: ConfigOption = None,
) -> None:
    """Create the Discord or Slack app step by step, then check and save its tokens."""
    from bot.config import load_config

    settings = load_config(config)
    if private_channels or url or manifest:
        if platform is Service.DISCORD:
            raise UserError(
                "--private-channels, --url and --manifest are for Slack. Leave them out."
            )
        platform = Service.SLACK
    platform = platform or typer.prompt("Which platform, discord or slack", value_proc=_service)
    if platform is Service.DISCORD:
        names = _guide_discord()
    else:
        app = _slack_app(settings, url, private_channels)
        if manifest:
            typer.echo(json.dumps(app, indent=2))
            return
        names = _guide_slack(settings, app)

    tokens, findings = _ask_until_accepted(platform, settings, names)
    if not show([*findings, *_save(tokens, config)]):
        typer.echo("\nFix the lines marked FIX, then check with `twss-bot doctor`.")
        raise typer.Exit(1)
    option = f' --config "{config}"' if config else ""
    invite = "`/invite @twss-bot`, then " if platform is Service.SLACK else ""
    export = "a Slack export" if platform is Service.SLACK else "a DiscordChatExporter file"
    typer.echo("\nNext:")
    _number(
        f"See what it would say before it says anything: `twss-bot replay PATH{option}` reads "
        f"{export}.",
        f"Start it: `twss-bot run{option}`.",
        f"In a channel, type {invite}`/twss-admin enable`. With no export to try, first type "
        "`/twss-admin mode preview`: the bot stays silent, and `/twss-admin status` shows what it "
        "would have done.",
    )


def _service(answer: str) -> Service:
    try:
        return Service(answer.strip().lower())
    except ValueError:
        raise typer.BadParameter("Type discord or slack.") from None


def _guide_discord() -> list[str]:
    from bot.platforms.discord.access import PORTAL

    _number(
        f"Open {PORTAL} and choose New Application.",
        "On the Bot page, turn on Message Content Intent and save.",
        "On the same page, choose Reset Token and copy it. The invite link comes next.",
    )
    return ["discord_token"]


def _slack_app(config: "Config", url: str | None, private_channels: bool) -> dict[str, object]:
    from bot.platforms.slack.manifest import EVENTS_PATH, manifest

    if config.slack.mode == "socket":
        if url:
            raise UserError('--url is for http mode. Set slack.mode = "http" in the config file.')
        return manifest(private_channels=private_channels)
    url = (url or typer.prompt("The bot's public HTTPS address", err=True)).strip()
    if not url.lower().startswith("https://") or not url[8:].strip("/"):
        raise UserError("Slack only calls HTTPS addresses. Give one like https://bot.example.com.")
    request_url = url.rstrip("/").removesuffix(EVENTS_PATH) + EVENTS_PATH
    return manifest(request_url, private_channels=private_channels)


def _guide_slack(config: "Config", app: dict[str, object]) -> list[str]:
    from bot.platforms.slack.manifest import creation_link

    first = [
        f"Open this link, pick your workspace and choose Create:\n\n{creation_link(app)}\n",
        "Under Install App, install it, and copy the Bot User OAuth Token.",
    ]
    if config.slack.mode == "socket":
        last = "Under Basic Information, generate an App-Level Token with connections:write."
        _number(*first, last)
        return ["slack_bot_token", "slack_app_token"]
    _number(
        *first,
        "Under Basic Information, copy the Signing Secret.",
        "Later, with the bot running, verify the address under Event Subscriptions.",
    )
    return ["slack_bot_token", "slack_signing_secret"]


def _number(*steps: str) -> None:
    for number, step in enumerate(steps, 1):
        typer.echo(f"{number}. {step}")


def _ask_until_accepted(
    platform: Service, config: "Config", names: list[str]
) -> tuple[dict[str, str], list[Finding]]:
    from bot.config import Secrets
    from bot.platforms.registry import PLATFORMS

    (registration,) = (each for each in PLATFORMS if each.name == platform)
    typer.echo("\nPaste below. Nothing shows as you type.")
    for _ in range(ATTEMPTS):
        pasted = {name: typer.prompt(LABELS[name], hide_input=True) for name in names}
        tokens = {name: value.strip(" \t'\"") for name, value in pasted.items()}
        try:
            return tokens, registration.diagnose(config, Secrets(**tokens))
        except UserError as error:
            show([Finding(str(error).replace("run `twss-bot setup`", "paste it here"), "problem")])
    raise UserError("Nothing was saved. Run `twss-bot setup` again when you have the tokens.")


def _save(tokens: dict[str, str], config_file: Path | None) -> list[Finding]:
    """Add the tokens to the per-user `.env` file, keeping whatever else it holds."""
    import dotenv

    from bot.config import load_secrets, saved_secrets_path

    path = saved_secrets_path()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.chmod(0o600)
        for name, value in tokens.items():
            dotenv.set_key(path, name.upper(), value, quote_mode="never")
    except (OSError, UnicodeError) as error:
        raise UserError(f"Cannot save to {path} ({error}). It must be writable UTF-8.") from None
    findings = [Finding(f"Saved in {path}, readable by you alone.")]
    in_effect = load_secrets(config_file)
    for name, value in tokens.items():
        if getattr(in_effect, name).get_secret_value() != value:
            advice = f"Another {name.upper()}, in the environment or a .env file, wins. Remove it."
            findings.append(Finding(advice, "problem"))
    return findings
