"""What every adapter needs of HTTP: the proxy, the service's clock, and failures in plain words."""

import email.utils
import math
import time
import urllib.request
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import aiohttp
from cachetools import TLRUCache
from yarl import URL

from bot.events import PlatformError
from classifiers.errors import UserError

NETWORK_ERRORS = (aiohttp.ClientError, OSError)
_CAUSES: dict[type[BaseException], str] = {
    aiohttp.ClientConnectorCertificateError: (
        "its certificate could not be verified. Check this machine's date, and install root "
        "certificates or point SSL_CERT_FILE at them"
    ),
    aiohttp.ClientSSLError: "the TLS handshake failed. Check any proxy or firewall on the way",
    aiohttp.ClientProxyConnectionError: "the proxy does not answer. Check HTTPS_PROXY and NO_PROXY",
    aiohttp.ClientHttpProxyError: "the proxy refused. Check HTTPS_PROXY and its password",
    aiohttp.ClientConnectorDNSError: "its name was not found. Check this machine's DNS",
    aiohttp.ClientConnectorError: "no connection could be made. Check the network and any firewall",
    aiohttp.WSServerHandshakeError: "the WebSocket was refused. Check any proxy or firewall",
    TimeoutError: "it did not answer in time. Check the network",
}


def retry_after(headers: Mapping[str, str]) -> float:
    """Return the seconds that an answer of 429 asks us to wait."""
    try:
        return float(headers["Retry-After"])
    except (KeyError, ValueError):
        return 1.0


class ProxyConnector(aiohttp.TCPConnector):
    """Applies HTTPS_PROXY and NO_PROXY to each request, whatever proxy the chat library chose.

    The libraries take one proxy for all hosts, and neither reads NO_PROXY.
    """

    def __init__(self) -> None:
        self._environment = urllib.request.getproxies_environment()
        self._secure_proxy = self._read("https") or self._read("http")
        self._plain_proxy = self._read("http") or self._secure_proxy
        super().__init__(limit=0)

    async def connect(self, req: aiohttp.ClientRequest, *args: Any, **kwargs: Any) -> Any:
        proxy = self._secure_proxy if req.is_ssl() else self._plain_proxy
        if proxy and urllib.request.proxy_bypass(f"{req.url.host}:{req.url.port}"):
            proxy = None
        req.update_proxy(proxy, None, None)
        return await super().connect(req, *args, **kwargs)

    def _read(self, scheme: str) -> URL | None:
        if not (address := self._environment.get(scheme, "").strip(" \t\"'")):
            return None
        with suppress(ValueError):
            url = URL(address if "://" in address else f"http://{address}")
            if url.scheme in ("http", "https") and url.host:
                return url
        if self._environment.get("no", "").strip() == "*":
            return None
        raise UserError(f"{scheme.upper()}_PROXY must be an address like http://proxy:3128.")


class Network:
    """Watches one service's requests, through `trace`, for its clock and the last failure."""

    def __init__(self, service: str) -> None:
        self._service = service
        self._clock_offset: float | None = None
        self._limited_until: TLRUCache[str, float] = TLRUCache(10_000, lambda _, until, __: until)
        self.last_failure: str | None = None
        """Why the latest request got no answer, or None if it got one."""
        self.trace = aiohttp.TraceConfig()
        self.trace.on_request_end.append(self._on_response)
        self.trace.on_request_exception.append(self._on_failure)

    def open_session(self) -> aiohttp.ClientSession:
        """Make a session that uses the environment's proxy and reports here."""
        return aiohttp.ClientSession(connector=ProxyConnector(), trace_configs=[self.trace])

    def now(self) -> float | None:
        """Return the service's time, to within a second, once it has answered a request."""
        return None if self._clock_offset is None else time.monotonic() + self._clock_offset

    def failure(self, error: BaseException) -> PlatformError:
        """Name a network error's cause. Its own text is left out: it can hold a proxy password."""
        cause = next((text for kind, text in _CAUSES.items() if isinstance(error, kind)), None)
        unsent = isinstance(error, aiohttp.ClientConnectorError | aiohttp.ClientHttpProxyError)
        reason = f"Cannot reach {self._service}: {cause or 'the connection was lost'}."
        return PlatformError(reason, maybe_done=not unsent)

    def note_rate_limit(self, key: str, seconds: float) -> None:
        """Remember that the service asked for no such request for a while."""
        self._limited_until[key] = time.monotonic() + seconds

    def seconds_limited(self, key: str) -> int:
        """Return how long such a request must still wait, or zero."""
        until = self._limited_until.get(key)
        return math.ceil(until - time.monotonic()) if until else 0

    async def _on_response(self, _: object, __: object, end: aiohttp.TraceRequestEndParams) -> None:
        self.last_failure = None
        if sent := email.utils.parsedate_tz(end.response.headers.get("Date")):
            # The header is rounded down to the second.
            self._clock_offset = email.utils.mktime_tz(sent) + 0.5 - time.monotonic()

    async def _on_failure(
        self, _: object, __: object, failed: aiohttp.TraceRequestExceptionParams
    ) -> None:
        if isinstance(failed.exception, NETWORK_ERRORS):
            self.last_failure = str(self.failure(failed.exception))
