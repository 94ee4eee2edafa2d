"""What the engine asks of Discord."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator

import aiohttp
import discord

from bot.config import Config, Secrets
from bot.events import Emoji, Inbox, Message, Place, PlatformError
from bot.platforms.discord import access, translate
from bot.platforms.discord.client import Client
from classifiers.errors import UserError

log = logging.getLogger(__name__)

CALL_SECONDS = 10
SPARE_LOGINS = 20
_READ = discord.Permissions(view_channel=True, read_message_history=True)
_REACT = _READ | discord.Permissions(add_reactions=True)
_SHARDING = "Discord refused the shard settings. Raise discord.shard_count, or leave it out."
_FATAL_CLOSES = {4004: access.BAD_TOKEN, 4010: _SHARDING, 4011: _SHARDING}


class DiscordPlatform:
    """Discord as an `events.Platform`."""

    name = "discord"
    escape = staticmethod(translate.escape)
    _client: Client

    def __init__(self, config: Config, secrets: Secrets) -> None:
        self._config = config.discord
        self._token = access.token_of(secrets)
        self._running = False

    @property
    def connected(self) -> bool:
        return self._running and self._client.all_shards_live

    def open_client(self, inbox: Inbox) -> Client:
        """Make the client, not yet connected, through which this platform will act."""
        access.configure_library(self._config)
        self._client = Client(self._config, inbox)
        return self._client

    async def run(self, inbox: Inbox) -> None:
        try:
            async with self.open_client(inbox) as client:
                self._running = True
                await client.login(self._token)
                await self._plan_sessions()
                await client.connect()
        except discord.LoginFailure:
            raise UserError(access.BAD_TOKEN) from None
        except discord.PrivilegedIntentsRequired:
            raise UserError(access.NO_INTENT) from None
        except discord.ConnectionClosed as error:
            if error.code in _FATAL_CLOSES:
                raise UserError(_FATAL_CLOSES[error.code]) from None
            raise
        finally:
            self._running = False
        raise ConnectionError("Discord closed the connection")

    def mention_member(self, member: str) -> str:
        return f"<@{member}>"

    def mention_channel(self, channel: str) -> str:
        return f"<#{channel}>"

    def link(self, place: Place, message: str) -> str:
        return f"https://discord.com/channels/{place.server}/{_id_of(place)}/{message}"

    async def why_cannot_post(self, place: Place) -> str | None:
        if missing := self._missing(place, _REACT | _to_post(place)):
            return f"I lack {missing} here. Allow that for my role in the channel's permissions."
        return None

    async def reply(self, message: Message, text: str) -> str:
        try:
            return await self._send_reply(message, text)
        except PlatformError as error:
            if not isinstance(error.__cause__, aiohttp.ClientError):
                raise
        # The nonce makes Discord return the first reply, if that one got through.
        try:
            return await self._send_reply(message, text)
        except PlatformError as error:
            raise PlatformError(str(error), maybe_done=True) from None

    async def post(self, place: Place, text: str) -> None:
        async with self._calling(place, _to_post(place)) as channel:
            await channel.send(text, suppress_embeds=True)

    async def delete(self, place: Place, message: str) -> None:
        async with self._calling(place, discord.Permissions(view_channel=True)) as channel:
            with contextlib.suppress(discord.NotFound):
                await channel.get_partial_message(int(message)).delete()

    async def react(self, place: Place, message: str, emoji: Emoji) -> None:
        async with self._calling(place, _REACT) as channel:
            await channel.get_partial_message(int(message)).add_reaction(emoji.value)

    async def unreact(self, place: Place, message: str, emoji: Emoji) -> None:
        async with self._calling(place, _READ) as channel:
            with contextlib.suppress(discord.NotFound):
                await self._client.http.remove_own_reaction(channel.id, message, emoji.value)

    async def call_out_target(self, message: Message) -> Message | None:
        async with self._calling(message.place, _READ) as channel:
            up_to = discord.Object(int(message.id) + 1)
            recent = [found async for found in channel.history(limit=2, before=up_to)]
        if not recent or str(recent[0].id) != message.id:
            return None
        reference = recent[0].reference
        target = reference.resolved if reference else next(iter(recent[1:]), None)
        if isinstance(target, discord.Message) and translate.is_from_person(target):
            return translate.to_message(target, message.place)
        return None

    async def _plan_sessions(self) -> None:
        """Take the advised number of shards, and never let a crash loop cost the token."""
        client = self._client
        advised, _, limit = await client.http.get_bot_gateway()
        client.shard_count = client.shard_count or advised
        if limit["remaining"] < SPARE_LOGINS + client.shard_count:
            seconds = limit["reset_after"] / 1000
            log.warning("waiting for Discord's daily logins to refill", extra={"seconds": seconds})
            await asyncio.sleep(seconds)

    async def _send_reply(self, message: Message, text: str) -> str:
        async with self._calling(message.place, _READ | _to_post(message.place)) as channel:
            trigger = channel.get_partial_message(int(message.id))
            sent = await trigger.reply(self.escape(text), nonce=message.id, suppress_embeds=True)
        return str(sent.id)

    def _missing(self, place: Place, needed: discord.Permissions) -> str:
        """Name what the cache says we lack. Threads follow their parent."""
        guild = self._client.get_guild(int(place.server))
        channel = guild and guild.get_channel(int(place.channel))
        if not guild or not channel:
            return ""
        granted = channel.permissions_for(guild.me)
        return access.name_missing(needed, granted)

    @contextlib.asynccontextmanager
    async def _calling(
        self, place: Place, needed: discord.Permissions
    ) -> AsyncIterator[discord.PartialMessageable]:
        """Bound a call in time, and translate its failures."""
        # Refused requests count toward a ban of our address, so none is sent knowingly.
        if missing := self._missing(place, needed):
            raise PlatformError(f"missing permission: {missing}")
        try:
            async with asyncio.timeout(CALL_SECONDS):
                try:
                    server = int(place.server)
                    yield self._client.get_partial_messageable(_id_of(place), guild_id=server)
                except asyncio.CancelledError:
                    # Cancelled during a global rate limit, discord.py would never lift it.
                    self._client.http._global_over.set()
                    raise
        except discord.HTTPException as error:
            reason = f"HTTP {error.status}, code {error.code}"
            raise PlatformError(reason, maybe_done=error.status >= 500) from None
        except (aiohttp.ClientError, OSError) as error:
            raise PlatformError(type(error).__name__, maybe_done=True) from error


def _id_of(place: Place) -> int:
    return int(place.thread or place.channel)


def _to_post(place: Place) -> discord.Permissions:
    if place.thread:
        return discord.Permissions(view_channel=True, send_messages_in_threads=True)
    return discord.Permissions(view_channel=True, send_messages=True)
