"""What the engine asks of Discord."""

import asyncio
import contextlib
import logging

import aiohttp
import discord

from bot.config import Config, Secrets
from bot.events import Emoji, History, Inbox, MemberKind, Message, Place, PlatformError
from bot.platforms.discord import access, translate
from bot.platforms.discord.calls import Caller, describe, id_of
from bot.platforms.discord.client import Client
from bot.platforms.discord.commands import ASKER
from bot.platforms.discord.history import fetch_call_out_target, fetch_history
from bot.platforms.network import NETWORK_ERRORS, Network
from classifiers.errors import UserError

log = logging.getLogger(__name__)

SPARE_LOGINS = 20
NOT_A_MEMBER = "I'm not a member of this server. Invite me with the link from `twss-bot doctor`."
NOT_IN_THREAD = "I'm not in this private thread, so I hear nothing in it. Mention me to add me."
_SHARDING = "Discord refused the shard settings. Raise discord.shard_count, or leave it out."
_FATAL_CLOSES = {4004: access.BAD_TOKEN, 4010: _SHARDING, 4011: _SHARDING}


class DiscordPlatform:
    """Discord as an `events.Platform`."""

    name = "discord"
    escape = staticmethod(translate.escape)
    _client: Client
    _caller: Caller

    def __init__(self, config: Config, secrets: Secrets) -> None:
        self._config = config.discord
        self._token = access.token_of(secrets)
        self._network = Network("Discord")
        self._running = self._guessed_shards = False
        self._start_problem: str | None = None

    @property
    def connected(self) -> bool:
        return self._running and self._client.all_shards_live

    @property
    def problems(self) -> list[str]:
        found = [self._start_problem, None if self.connected else self._network.last_failure]
        if self._running:
            app = self._client.application
            found.append(access.ENDPOINT_SET if app and app.interactions_endpoint_url else None)
            found.append(self._client.publisher.problem)
        return list(dict.fromkeys(filter(None, found)))

    def now(self) -> float | None:
        return self._network.now()

    def open_client(self, inbox: Inbox) -> Client:
        """Make the client, not yet connected, through which this platform will act."""
        access.configure_library(self._config)
        self._network = Network("Discord")
        self._client = Client(self._config, inbox, self._network)
        self._caller = self._client.caller
        return self._client

    async def run(self, inbox: Inbox) -> None:
        try:
            async with self.open_client(inbox) as client:
                self._running = True
                await client.login(self._token)
                await self._plan_sessions()
                await client.connect()
            failure = PlatformError("Discord closed the connection.")
        except discord.LoginFailure:
            raise UserError(access.BAD_TOKEN) from None
        except discord.PrivilegedIntentsRequired:
            raise UserError(access.NO_INTENT) from None
        except discord.ConnectionClosed as error:
            advice = _FATAL_CLOSES.get(error.code)
            if advice and not (advice is _SHARDING and self._guessed_shards):
                raise UserError(advice) from None
            failure = PlatformError(f"Discord closed the connection (code {error.code}).")
        except discord.HTTPException as error:
            failure = PlatformError(f"Discord refused to sign the bot in ({describe(error)}).")
        except NETWORK_ERRORS as error:
            failure = self._network.failure(error)
        finally:
            self._running = False
        self._start_problem = str(failure)
        raise failure

    def mention_member(self, member: str) -> str:
        return f"<@{member}>"

    def mention_channel(self, channel: str) -> str:
        return f"<#{channel}>"

    def link(self, place: Place, message: str) -> str:
        return f"https://discord.com/channels/{place.server}/{id_of(place)}/{message}"

    async def why_cannot_post(self, place: Place) -> str | None:
        if (guild := self._client.get_guild(int(place.server))) is None:
            return NOT_A_MEMBER if self._client.would_know(place.server) else None
        if guild.unavailable:
            return None
        if reason := self._caller.why_forbidden(place, access.REACT | _to_post(place)):
            return reason
        if place.thread and guild.get_thread(int(place.thread)) is None:
            # The cache holds neither archived threads nor private ones that we are not in.
            with contextlib.suppress(PlatformError):
                async with self._caller.call(place):
                    try:
                        await guild.fetch_channel(int(place.thread))
                    except discord.Forbidden:
                        return NOT_IN_THREAD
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
        async with self._caller.call(place, _to_post(place)) as channel:
            await channel.send(text, suppress_embeds=True)

    async def delete(self, place: Place, message: str) -> None:
        async with self._caller.call(place, access.VIEW) as channel:
            with contextlib.suppress(discord.NotFound):
                await channel.get_partial_message(int(message)).delete()

    async def react(self, place: Place, message: str, emoji: Emoji) -> None:
        async with self._caller.call(place, access.REACT) as channel:
            await channel.get_partial_message(int(message)).add_reaction(emoji.value)

    async def unreact(self, place: Place, message: str, emoji: Emoji) -> None:
        async with self._caller.call(place, access.READ) as channel:
            with contextlib.suppress(discord.NotFound):
                await self._client.http.remove_own_reaction(channel.id, message, emoji.value)

    async def call_out_target(self, message: Message) -> Message | None:
        async with self._caller.read(message.place) as channel:
            return await fetch_call_out_target(channel, message)

    async def history(self, message: Message, limit: int) -> History:
        async with self._caller.read(message.place) as channel:
            return await fetch_history(self._client, channel, message, limit)

    async def member_kind(self, server: str, member: str) -> MemberKind:
        async with self._caller.call(Place(server, "0")):
            found = await self._find_member(server, member)
        return translate.kind_of(found) if found else MemberKind.MEMBER

    async def roles_of(self, server: str, member: str) -> frozenset[str]:
        async with self._caller.call(Place(server, "0")):
            return translate.roles_of(await self._find_member(server, member))

    async def can_read(self, place: Place, member: str) -> bool:
        with contextlib.suppress(PlatformError):
            async with self._caller.call(place):
                reader = await self._find_member(place.server, member)
                return reader is not None and await _may_read(reader, place)
        return False

    async def _find_member(self, server: str, member: str) -> discord.Member | None:
        asker = ASKER.get()
        guild = self._client.get_guild(int(server))
        if isinstance(asker, discord.Member) and asker.guild == guild and asker.id == int(member):
            return asker
        return await guild.fetch_member(int(member)) if guild else None

    async def _plan_sessions(self) -> None:
        """Take the advised number of shards, and never let a crash loop cost the token."""
        client = self._client
        try:
            advised, _, limit = await client.http.get_bot_gateway()
        except discord.GatewayNotFound:
            log.warning("Discord gave no advice on shards")
            self._guessed_shards = client.shard_count is None
            client.shard_count = client.shard_count or 1
            return
        client.shard_count = client.shard_count or advised
        if limit["remaining"] < SPARE_LOGINS + client.shard_count:
            seconds = limit["reset_after"] / 1000
            self._start_problem = "Restarts used up Discord's daily logins. Waiting for the refill."
            log.warning("waiting for Discord's daily logins to refill", extra={"seconds": seconds})
            await asyncio.sleep(seconds)
            self._start_problem = None

    async def _send_reply(self, message: Message, text: str) -> str:
        place = message.place
        async with self._caller.call(place, access.READ | _to_post(place)) as channel:
            trigger = channel.get_partial_message(int(message.id))
            sent = await trigger.reply(translate.escape_reply(text), nonce=message.id)
        return str(sent.id)


async def _may_read(member: discord.Member, place: Place) -> bool:
    guild = member.guild
    channel = guild.get_channel(int(place.channel))
    if channel is None or access.why_lacking(channel, member, access.READ):
        return False
    if place.thread is None:
        return True
    thread = guild.get_thread(int(place.thread)) or await guild.fetch_channel(int(place.thread))
    sees_all = channel.permissions_for(member).manage_threads
    if isinstance(thread, discord.Thread) and thread.is_private() and not sees_all:
        # This raises for someone who is not in the thread.
        await thread.fetch_member(member.id)
    return True


def _to_post(place: Place) -> discord.Permissions:
    return access.POST_IN_THREAD if place.thread else access.POST
