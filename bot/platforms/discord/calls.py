"""Calls to Discord's REST API: checked first, bounded in time, and failing in plain words."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from contextvars import ContextVar
from http import HTTPStatus

import aiohttp
import discord

from bot.events import Place, PlatformError
from bot.platforms.discord import access
from bot.platforms.network import NETWORK_ERRORS, Network, retry_after

CALL_SECONDS = 10
READ_SECONDS = 3
UNKNOWN_CHANNEL, UNKNOWN_MESSAGE = 10003, 10008
RATE_LIMITED = "Discord is limiting how often I may read messages. That passes by itself."
_LASTING = {
    UNKNOWN_CHANNEL: "This channel no longer exists.",
    50001: "I can't see this channel. Allow View Channel for my role, or add me to the thread.",
    50013: "I lack a permission here. Check my role in the channel's permissions.",
    160002: "I lack Read Message History here. Allow that for my role.",
    160005: "This thread is locked.",
    200000: "AutoMod blocked my reply. Exempt my role, or change the wording.",
}
# The channel and the deadline of the read that this task is making, if it is making one.
_reading: ContextVar[tuple[str, asyncio.Timeout] | None] = ContextVar("reading", default=None)


def describe(error: discord.HTTPException) -> str:
    """Give a refusal's status and code. Its text is left out, since it can quote a message."""
    return f"HTTP {error.status}, code {error.code}"


def id_of(place: Place) -> int:
    """Return the id that Discord knows a place by."""
    return int(place.thread or place.channel)


class Caller:
    """Makes a client's calls in one channel or thread at a time."""

    def __init__(self, client: discord.Client, network: Network) -> None:
        self._client, self._network = client, network
        network.trace.on_request_end.append(self._stop_limited_read)

    def why_forbidden(self, place: Place, needed: discord.Permissions) -> str | None:
        """Name what the cache says we lack. Threads follow their parent."""
        guild = self._client.get_guild(int(place.server))
        channel = guild and guild.get_channel(int(place.channel))
        if not guild or not guild.me or not channel:
            return None
        return access.why_lacking(channel, guild.me, needed)

    @contextlib.asynccontextmanager
    async def call(
        self, place: Place, needed: discord.Permissions = access.NOTHING
    ) -> AsyncIterator[discord.PartialMessageable]:
        """Give the channel to call. Rate limits are waited out for up to `CALL_SECONDS`."""
        # Refused requests count toward a ban of our address, so none is sent knowingly.
        if reason := self.why_forbidden(place, needed):
            raise PlatformError(reason, lasting=True)
        try:
            async with asyncio.timeout(CALL_SECONDS):
                try:
                    server = int(place.server)
                    yield self._client.get_partial_messageable(id_of(place), guild_id=server)
                except (asyncio.CancelledError, TimeoutError):
                    # Cancelled during a global rate limit, discord.py would never lift it.
                    self._client.http._global_over.set()
                    raise
        except discord.HTTPException as error:
            advice = _LASTING.get(error.code)
            reason = advice or f"Discord refused the request ({describe(error)})."
            lasting = bool(advice) or isinstance(error, discord.Forbidden)
            raise PlatformError(reason, maybe_done=error.status >= 500, lasting=lasting) from None
        except NETWORK_ERRORS as error:
            raise self._network.failure(error) from error

    @contextlib.asynccontextmanager
    async def read(self, place: Place) -> AsyncIterator[discord.PartialMessageable]:
        """Give the channel to read from. A rate limit fails the read at once."""
        key = str(id_of(place))
        if self._network.seconds_limited(key):
            raise PlatformError(RATE_LIMITED)
        deadline = asyncio.timeout(READ_SECONDS)
        token = _reading.set((key, deadline))
        try:
            async with self.call(place, access.READ) as channel, deadline:
                yield channel
        except PlatformError:
            if self._network.seconds_limited(key):
                raise PlatformError(RATE_LIMITED) from None
            raise
        finally:
            _reading.reset(token)

    async def _stop_limited_read(
        self, _: object, __: object, end: aiohttp.TraceRequestEndParams
    ) -> None:
        """End a read that met a rate limit, which discord.py would sleep through."""
        if end.response.status == HTTPStatus.TOO_MANY_REQUESTS and (reading := _reading.get()):
            key, deadline = reading
            self._network.note_rate_limit(key, retry_after(end.response.headers))
            if not deadline.expired():
                deadline.reschedule(0)
