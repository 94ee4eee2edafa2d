"""The gateway client: Discord's events go to the inbox."""

import asyncio
import logging
from datetime import datetime, timedelta

import discord
from cachetools import LRUCache

from bot import events
from bot.config import DiscordConfig
from bot.platforms.discord import translate
from bot.platforms.discord.access import INTENTS
from bot.platforms.discord.calls import Caller
from bot.platforms.discord.catch_up import CatchUp
from bot.platforms.discord.commands import Commands
from bot.platforms.discord.publishing import CommandPublisher
from bot.platforms.network import Network, ProxyConnector

log = logging.getLogger(__name__)

NEWLY_INVITED = timedelta(days=1)
SERVER_WAIT_SECONDS = 2.0
"""A shard is ready once Discord has described no further server for this long."""


class Client(discord.AutoShardedClient):
    """Listens to raw events, so that it needs no cache of messages or members."""

    def __init__(self, config: DiscordConfig, inbox: events.Inbox, network: Network) -> None:
        super().__init__(
            intents=INTENTS,
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            member_cache_flags=discord.MemberCacheFlags.none(),
            shard_count=config.shard_count,
            guild_ready_timeout=SERVER_WAIT_SECONDS,
            connector=ProxyConnector(),
            http_trace=network.trace,
        )
        self.shard_ids = config.shard_ids
        self._inbox = inbox
        self.tree = Commands(self, inbox.answer)
        self.publisher = CommandPublisher(self.tree, network)
        self.caller = Caller(self, network)
        self._catching_up: dict[int, asyncio.Task[None]] = {}
        self._live_shards: set[int] = set()
        self._last_edits: LRUCache[int, datetime | None] = LRUCache(1_000)
        self._earlier_guilds: dict[int | None, dict[int, discord.Guild]] = {}

    @property
    def all_shards_live(self) -> bool:
        """Whether every shard of this process is connected."""
        return len(self._live_shards) == len(self.shard_ids or range(self.shard_count or 1))

    def would_know(self, server: str) -> bool:
        """Say whether a server would be in the cache if the bot were a member of it."""
        return self._shard_of(server) in self._live_shards

    def _shard_of(self, server: str) -> int:
        return (int(server) >> 22) % (self.shard_count or 1)

    async def setup_hook(self) -> None:
        """Publish the commands, from one process only."""
        if self.shard_ids is None or 0 in self.shard_ids:
            await self.publisher.start()

    async def close(self) -> None:
        self.publisher.stop()
        for task in self._catching_up.values():
            task.cancel()
        await super().close()

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        """Note the shard's cached servers. A new session replaces those that we are still in."""
        await super().before_identify_hook(shard_id, initial=initial)
        self._earlier_guilds[shard_id] = {g.id: g for g in self.guilds if g.shard_id == shard_id}

    async def on_shard_connect(self, shard_id: int) -> None:
        """Report removals that happened while we were away. A server in an outage is present."""
        self._live_shards.add(shard_id)
        log.info("connected to Discord", extra={"user": str(self.user), "shard": shard_id})
        earlier = self._earlier_guilds.pop(shard_id, {})
        for server in await self._inbox.known_servers(str(self.application_id)):
            guild = self.get_guild(int(server))
            is_gone = guild is None or guild is earlier.get(guild.id)
            if is_gone and self._shard_of(server) == shard_id:
                await self._inbox.handle(events.Removed(server))

    async def on_shard_ready(self, shard_id: int) -> None:
        """A new session replays nothing, so look for what we missed."""
        if earlier := self._catching_up.get(shard_id):
            earlier.cancel()
        catch_up = CatchUp(self, self.caller, self._inbox, shard_id)
        self._catching_up[shard_id] = asyncio.create_task(catch_up.run())

    async def on_shard_resumed(self, shard_id: int) -> None:
        self._live_shards.add(shard_id)

    async def on_shard_disconnect(self, shard_id: int) -> None:
        self._live_shards.discard(shard_id)

    async def on_guild_join(self, guild: discord.Guild) -> None:
        """Pick where to say hello: the system channel, else the first that takes a message."""
        for channel in filter(None, [guild.system_channel, *guild.text_channels]):
            if channel.permissions_for(guild.me).send_messages:
                place = events.Place(str(guild.id), str(channel.id))
                await self._inbox.handle(events.Joined(place, whole_server=True))
                return

    async def on_guild_available(self, guild: discord.Guild) -> None:
        """Most operators invite the bot first and start it afterwards."""
        joined = guild.me and guild.me.joined_at
        if joined and discord.utils.utcnow() - joined < NEWLY_INVITED:
            await self.on_guild_join(guild)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await self._inbox.handle(events.Removed(str(guild.id)))

    async def on_message(self, message: discord.Message) -> None:
        if translate.is_from_person(message) and (place := translate.place_of(message.channel)):
            await self._inbox.handle(translate.to_message(message, place))

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        message = event.message
        # A link preview or a pin also arrives as an update, but with no new time of editing.
        is_new = message.edited_at and message.edited_at != self._last_edits.get(message.id)
        if is_new and event.guild_id and translate.is_from_person(message):
            self._last_edits[message.id] = message.edited_at
            # An edit erases stored text, so it counts even in a channel that is not cached.
            unknown = events.Place(str(event.guild_id), str(event.channel_id))
            place = translate.place_of(message.channel) or unknown
            await self._inbox.handle(events.Edited(translate.to_message(message, place)))

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await self._inbox.handle(events.ChannelDeleted(str(channel.guild.id), str(channel.id)))

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        await self._inbox.handle(events.ChannelDeleted(str(event.guild_id), str(event.thread_id)))

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._inbox.handle(events.Deleted(str(event.guild_id), (str(event.message_id),)))

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        messages = tuple(map(str, event.message_ids))
        await self._inbox.handle(events.Deleted(str(event.guild_id), messages))

    async def on_raw_reaction_add(self, event: discord.RawReactionActionEvent) -> None:
        is_ours = self.user is not None and event.user_id == self.user.id
        if not is_ours and not (event.member and event.member.bot):
            await self._inbox.handle(translate.to_reaction(event))

    on_raw_reaction_remove = on_raw_reaction_add

    async def on_raw_reaction_clear(self, event: discord.RawReactionClearEvent) -> None:
        cleared = events.ReactionsCleared(str(event.guild_id), str(event.message_id))
        await self._inbox.handle(cleared)

    async def on_raw_reaction_clear_emoji(self, event: discord.RawReactionClearEmojiEvent) -> None:
        server, message = str(event.guild_id), str(event.message_id)
        cleared = events.ReactionsCleared(server, message, translate.spell(event.emoji))
        await self._inbox.handle(cleared)
