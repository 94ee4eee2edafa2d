"""The chat services that `run`, `setup` and `doctor` know. A new one is added here."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name

from bot.config import Config, Secrets
from bot.events import Place, Platform
from bot.platforms.findings import Finding
from classifiers.errors import UserError

Connector = Callable[[], Platform]


@dataclass(frozen=True)
class Registration:
    """A chat service. Its package is imported only if it has a token, since SDKs are large."""

    name: str
    """Its package under `bot.platforms`, and the prefix of its fields in `Secrets`."""
    class_name: str

    def has_token(self, secrets: Secrets) -> bool:
        """Say whether any of its secrets is set."""
        return any(value for key, value in secrets if key.startswith(f"{self.name}_"))

    def connector(self, config: Config, secrets: Secrets) -> Connector:
        """Return a function that builds the platform, anew for each connection."""
        platform = resolve_name(f"bot.platforms.{self.name}:{self.class_name}")
        return partial(platform, config, secrets)

    def diagnose(
        self, config: Config, secrets: Secrets, enabled: Sequence[Place] = ()
    ) -> list[Finding]:
        """Check the tokens and the enabled channels; raise `UserError` if a token is unusable."""
        check = resolve_name(f"bot.platforms.{self.name}:diagnose")
        findings: list[Finding] = asyncio.run(check(config, secrets, enabled))
        return findings


PLATFORMS = (Registration("discord", "DiscordPlatform"), Registration("slack", "SlackPlatform"))


def configured_platforms(secrets: Secrets) -> list[Registration]:
    """List the platforms that have a token."""
    return [platform for platform in PLATFORMS if platform.has_token(secrets)]


def connectors(config: Config, secrets: Secrets) -> list[Connector]:
    """Return a way to build each platform that has a token."""
    if not (platforms := configured_platforms(secrets)):
        raise UserError(
            "No Discord or Slack token was found. Run `twss-bot setup`, "
            "or try the bot without one: `twss-bot chat`."
        )
    return [platform.connector(config, secrets) for platform in platforms]
