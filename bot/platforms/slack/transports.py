"""The two ways in: a Socket Mode connection, or a listener for signed HTTP requests."""

import asyncio
import contextlib
import time

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.signature import Clock, SignatureVerifier

from bot.config import SlackConfig
from bot.events import PlatformError
from bot.platforms.network import Network
from bot.platforms.slack.api import SILENT, Api
from bot.platforms.slack.manifest import EVENTS_PATH
from classifiers.errors import UserError

PING_SECONDS = 5.0
OFFLINE_SECONDS = 60.0
CLOSE_SECONDS = 0.5
MAX_REQUEST_BYTES = 1 << 20


class SocketMode:
    """An outgoing connection, which the SDK renews when it drops."""

    def __init__(self, app: AsyncApp, api: Api, app_token: str, address: str) -> None:
        handler = AsyncSocketModeHandler(app, app_token, SILENT, api, ping_interval=PING_SECONDS)
        self._client, self._network = handler.client, api.network
        # With an address at hand the SDK asks for none, which Slack allows once a minute.
        self._client.wss_uri = address
        self._client.proxy = None

    @property
    def connected(self) -> bool:
        socket = self._client.current_session
        return socket is not None and not socket.closed

    async def serve(self) -> None:
        """Stay connected until cancelled, or raise when the SDK cannot get back."""
        try:
            # The SDK's own session knows nothing of NO_PROXY.
            await self._client.aiohttp_client_session.close()
            self._client.aiohttp_client_session = self._network.open_session()
            last_seen = time.monotonic()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(OFFLINE_SECONDS):
                    await self._client.connect()  # type: ignore[no-untyped-call]
            # After a failed attempt the SDK retries one expired address for ever.
            while time.monotonic() - last_seen < OFFLINE_SECONDS:
                await asyncio.sleep(PING_SECONDS)
                if self.connected:
                    last_seen = time.monotonic()
            raise PlatformError(self._network.last_failure or "Slack's socket stayed down.")
        finally:
            await self._close()

    async def _close(self) -> None:
        # A dead peer never answers the close frame, so the session is closed under it.
        closing = asyncio.create_task(self._client.close())  # type: ignore[no-untyped-call]
        await asyncio.wait([closing], timeout=CLOSE_SECONDS)
        await self._client.aiohttp_client_session.close()
        await closing


class _SlackClock(Clock):
    """Judges a signature's age by Slack's time, so that a wrong clock here refuses nothing."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def now(self) -> float:
        return self._network.now() or time.time()


class SignedHttp:
    """A listener that parses nothing until the signature is right and recent."""

    def __init__(
        self, app: AsyncApp, config: SlackConfig, signing_secret: str, network: Network
    ) -> None:
        self._app, self._config = app, config
        self._verifier = SignatureVerifier(signing_secret, _SlackClock(network))
        self.connected = False

    async def serve(self) -> None:
        """Listen until cancelled."""
        server = web.Application(client_max_size=MAX_REQUEST_BYTES)
        server.router.add_post(EVENTS_PATH, self._receive)
        runner = web.AppRunner(
            server,
            logger=SILENT,
            access_log=None,
            auto_decompress=False,
            shutdown_timeout=CLOSE_SECONDS,
        )
        await runner.setup()
        try:
            await self._listen(runner)
            self.connected = True
            await asyncio.Future()
        finally:
            self.connected = False
            await runner.cleanup()

    async def _listen(self, runner: web.AppRunner) -> None:
        host, port = self._config.host, self._config.port
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise UserError(
                f"Cannot listen for Slack on {host}:{port} ({error.strerror}). "
                "Change slack.host or slack.port."
            ) from None

    async def _receive(self, request: web.Request) -> web.Response:
        if not self._verifier.is_valid_request(await request.read(), request.headers):
            raise web.HTTPUnauthorized
        try:
            parsed = await to_bolt_request(request)
        except ValueError:
            raise web.HTTPBadRequest from None
        return await to_aiohttp_response(await self._app.async_dispatch(parsed))
