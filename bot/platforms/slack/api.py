"""Slack's Web API, with safe retries and errors that hold no text or token."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import aiohttp
from pydantic import SecretStr
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from slack_sdk.webhook.async_client import AsyncWebhookClient

from bot.config import Secrets, SlackConfig
from bot.events import PlatformError
from bot.platforms.network import NETWORK_ERRORS, Network, retry_after
from bot.platforms.slack.errors import RATE_LIMITED, RateLimited, SlackError
from bot.platforms.slack.manifest import APPS_PAGE, REQUIRED_SCOPES, SCOPES
from classifiers.errors import UserError

CALL_SECONDS = 10
RATE_LIMIT_RETRIES = 2
OPEN_SOCKET = "apps.connections.open"
# The SDK and Bolt put whole payloads in their log lines, at every level.
SILENT = logging.Logger("slack", logging.CRITICAL + 1)

_UNINSTALLED = {"account_inactive", "token_revoked"}
_DEAD_TOKEN = _UNINSTALLED | {
    "invalid_auth",
    "not_allowed_token_type",
    "not_authed",
    "token_expired",
}
# A late joke is worse than none, and a socket is asked for again by its own loop.
_NEVER_WAIT = {"conversations.history", "conversations.replies", OPEN_SOCKET}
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
    enterprise: str | None
    """The Enterprise Grid organisation that the workspace belongs to."""

    @property
    def hears_private(self) -> bool:
        """Whether the app was set up for private channels."""
        return "groups:history" in self.scopes

    def check_scopes(self) -> None:
        """Raise `UserError` if the app lacks a scope that the bot cannot work without."""
        if missing := ", ".join(scope for scope in REQUIRED_SCOPES if scope not in self.scopes):
            raise UserError(
                f"The Slack app lacks the scopes {missing}. Add them under OAuth & Permissions "
                f"at {APPS_PAGE}, then reinstall the app."
            )


class Api(AsyncWebClient):
    """A failed call raises `SlackError` if Slack answered, and `PlatformError` if not."""

    def __init__(
        self, config: SlackConfig, token: str, session: aiohttp.ClientSession, network: Network
    ) -> None:
        # The default retry handler resends after a lost connection, which can post twice.
        super().__init__(token, config.api_url, session=session, logger=SILENT, retry_handlers=[])
        self.proxy = None  # The session chooses it.
        self.network = network
        self.refused: asyncio.Future[UserError] = asyncio.get_running_loop().create_future()
        """Resolves once Slack has refused a token for good."""

    async def api_call(self, api_method: str, **arguments: Any) -> AsyncSlackResponse:
        """Make a call, and wait out a rate limit that ends within `CALL_SECONDS`."""
        retries = 0 if api_method in _NEVER_WAIT else RATE_LIMIT_RETRIES
        if not retries and (seconds := self.network.seconds_limited(api_method)):
            raise RateLimited(api_method, seconds)
        deadline = asyncio.get_running_loop().time() + CALL_SECONDS
        while True:
            try:
                async with asyncio.timeout_at(deadline):
                    return await super().api_call(api_method, **arguments)
            except NETWORK_ERRORS as error:
                raise self.network.failure(error) from None
            except SlackApiError as error:
                failure = self._translate(api_method, error.response)
            time_left = deadline - asyncio.get_running_loop().time()
            if not (isinstance(failure, RateLimited) and retries and failure.seconds < time_left):
                raise failure
            retries -= 1
            await asyncio.sleep(failure.seconds)

    async def answer_privately(self, response_url: str, text: str) -> None:
        """Answer a command or shortcut, for the member's eyes only."""
        hook = AsyncWebhookClient(response_url, session=self.session, logger=SILENT)
        hook.proxy = None
        async with asyncio.timeout(CALL_SECONDS):
            sent = await hook.send(text=text, response_type="ephemeral", unfurl_links=False)
        if sent.status_code != HTTPStatus.OK:
            raise PlatformError(f"HTTP {sent.status_code}")

    async def sign_in(self) -> Installation:
        """Try the bot token now: Bolt would wait for the first event."""
        with self._raising_refusal():
            me = await self.auth_test()
        headers = {name.lower(): value for name, value in me.headers.items()}
        listed = headers.get("x-oauth-scopes", ",".join(SCOPES))
        scopes = frozenset(scope.strip() for scope in listed.split(","))
        identity = me["team_id"], me["team"], me["user_id"], me["url"]
        return Installation(*identity, scopes, me.get("enterprise_id"))

    async def socket_address(self, app_token: str) -> str:
        """Try the app token now, and get an address that is good for one connection."""
        with self._raising_refusal():
            return str((await self.apps_connections_open(app_token=app_token))["url"])

    @contextlib.contextmanager
    def _raising_refusal(self) -> Iterator[None]:
        try:
            yield
        except PlatformError:
            if self.refused.done():
                raise self.refused.result() from None
            raise

    def _translate(self, method: str, response: Any) -> SlackError:
        # The SDK passes on aiohttp's own response when the body is not JSON.
        status = getattr(response, "status_code", None) or response.status
        data = getattr(response, "data", None)
        code = data.get("error") if isinstance(data, dict) else None
        if status == HTTPStatus.TOO_MANY_REQUESTS or code == RATE_LIMITED:
            seconds = retry_after(response.headers)
            self.network.note_rate_limit(method, seconds)
            return RateLimited(method, seconds)
        is_dead = code in _DEAD_TOKEN or (method == OPEN_SOCKET and code == "missing_scope")
        if is_dead and not self.refused.done():
            name = "SLACK_APP_TOKEN" if method == OPEN_SOCKET else "SLACK_BOT_TOKEN"
            cause = f"was refused by Slack ({code})"
            if code in _UNINSTALLED and method != OPEN_SOCKET:
                cause += ". If the app was uninstalled for good, `twss-bot erase` erases its data"
            self.refused.set_result(_unusable(name, cause))
        return SlackError(code or f"HTTP {status}", maybe_done=not code)


def next_cursor(page: AsyncSlackResponse) -> str | None:
    """Return what asks for the page after this one, if there is one."""
    metadata: dict[str, str] = page.get("response_metadata") or {}
    return metadata.get("next_cursor") or None


@contextlib.asynccontextmanager
async def open_api(config: SlackConfig, token: str, network: Network) -> AsyncIterator[Api]:
    """Keep connections open between calls, which saves a TLS handshake on each."""
    async with network.open_session() as session:
        yield Api(config, token, session, network)
