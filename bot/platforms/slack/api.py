"""Slack's Web API, with safe retries and errors that hold no text or token."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import aiohttp
from pydantic import SecretStr
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from slack_sdk.webhook.async_client import AsyncWebhookClient

from bot.config import Secrets, SlackConfig
from bot.events import PlatformError
from bot.platforms.slack.manifest import APPS_PAGE, SCOPES
from classifiers.errors import UserError

CALL_SECONDS = 10
# The SDK and Bolt put whole payloads in their log lines, at every level.
SILENT = logging.Logger("slack", logging.CRITICAL + 1)

_DEAD_TOKEN = {
    "account_inactive",
    "invalid_auth",
    "not_allowed_token_type",
    "not_authed",
    "token_expired",
    "token_revoked",
}
_UNCERTAIN = {"fatal_error", "internal_error", "request_timeout"}
_SOURCES = {
    "SLACK_BOT_TOKEN": ("xoxb-", "the Bot User OAuth Token (xoxb-…) from OAuth & Permissions"),
    "SLACK_APP_TOKEN": (
        "xapp-",
        "an App-Level Token (xapp-…) with connections:write from Basic Information",
    ),
    "SLACK_SIGNING_SECRET": ("", "the Signing Secret from Basic Information"),
}


def _unusable(name: str, cause: str) -> UserError:
    source = _SOURCES[name][1]
    return UserError(f"{name} {cause}. Copy {source} at {APPS_PAGE}, then run `twss-bot setup`.")


def _secret(name: str, secret: SecretStr | None) -> str:
    if secret is None:
        raise _unusable(name, "is not set")
    value = secret.get_secret_value()
    if not (value.startswith(_SOURCES[name][0]) and value.isascii() and value.isprintable()):
        raise _unusable(name, "is not the right kind of token")
    return value


def credentials(config: SlackConfig, secrets: Secrets) -> tuple[str, str]:
    """Return the bot token, and the app token or signing secret that the mode needs."""
    token = _secret("SLACK_BOT_TOKEN", secrets.slack_bot_token)
    if config.mode == "socket":
        return token, _secret("SLACK_APP_TOKEN", secrets.slack_app_token)
    return token, _secret("SLACK_SIGNING_SECRET", secrets.slack_signing_secret)


@dataclass(frozen=True, slots=True)
class Installation:
    """Who the bot token says we are."""

    team: str
    team_name: str
    user: str
    url: str
    scopes: frozenset[str]

    def check_scopes(self) -> None:
        """Raise `UserError` if the app lacks a scope that the manifest asks for."""
        if missing := ", ".join(scope for scope in SCOPES if scope not in self.scopes):
            raise UserError(
                f"The Slack app lacks the scopes {missing}. Add them under OAuth & Permissions "
                f"at {APPS_PAGE}, then reinstall the app."
            )


class Api(AsyncWebClient):
    """A failed call raises `PlatformError` with Slack's error code as its message."""

    def __init__(self, config: SlackConfig, token: str, session: aiohttp.ClientSession) -> None:
        # The default handler resends after a lost connection, which can post twice.
        retries = [AsyncRateLimitErrorRetryHandler(max_retry_count=2)]
        super().__init__(
            token, config.api_url, session=session, logger=SILENT, retry_handlers=list(retries)
        )
        self.refused: asyncio.Future[UserError] = asyncio.get_running_loop().create_future()
        """Resolves once Slack has refused a token for good."""

    def give_up(self, reason: UserError) -> None:
        """Record why nothing more can be done; the first reason stands."""
        if not self.refused.done():
            self.refused.set_result(reason)

    async def api_call(self, api_method: str, **arguments: Any) -> AsyncSlackResponse:
        try:
            async with asyncio.timeout(CALL_SECONDS):
                return await super().api_call(api_method, **arguments)
        except (aiohttp.ClientError, OSError) as error:
            raise PlatformError(type(error).__name__, maybe_done=True) from None
        except SlackApiError as error:
            data = getattr(error.response, "data", None)
            code = data.get("error") if isinstance(data, dict) else None
        is_app_call = api_method == "apps.connections.open"
        if code in _DEAD_TOKEN or (is_app_call and code == "missing_scope"):
            name = "SLACK_APP_TOKEN" if is_app_call else "SLACK_BOT_TOKEN"
            self.give_up(_unusable(name, f"was refused by Slack ({code})"))
        raise PlatformError(code or "unreadable answer", maybe_done=not code or code in _UNCERTAIN)

    async def answer_privately(self, response_url: str, text: str) -> None:
        """Answer a command or shortcut, for the member's eyes only."""
        hook = AsyncWebhookClient(response_url, session=self.session, logger=SILENT)
        async with asyncio.timeout(CALL_SECONDS):
            sent = await hook.send(text=text, response_type="ephemeral", unfurl_links=False)
        if sent.status_code != HTTPStatus.OK:
            raise PlatformError(f"HTTP {sent.status_code}")

    async def sign_in(self, app_token: str | None) -> Installation:
        """Try the tokens now: Bolt would wait for the first event, or retry for ever."""
        try:
            me = await self.auth_test()
            if app_token:
                await self.apps_connections_open(app_token=app_token)
        except PlatformError:
            if self.refused.done():
                raise self.refused.result() from None
            raise
        headers = {name.lower(): value for name, value in me.headers.items()}
        listed = headers.get("x-oauth-scopes", ",".join(SCOPES))
        scopes = frozenset(scope.strip() for scope in listed.split(","))
        return Installation(me["team_id"], me["team"], me["user_id"], me["url"], scopes)


@contextlib.asynccontextmanager
async def open_api(config: SlackConfig, token: str) -> AsyncIterator[Api]:
    """Keep connections open between calls, which saves a TLS handshake on each."""
    async with aiohttp.ClientSession() as session:
        yield Api(config, token, session)
