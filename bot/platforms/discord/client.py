"""The gateway client: Discord's events go to the inbox."""

import logging
from datetime import timedelta

import discord

from bot import events
from bot.config import DiscordConfig
from bot.platforms.discord import translate
from bot.platforms.discord.access import INTENTS
from bot.platforms.discord.commands import Commands

log = logging.getLogger(__name__)

NEWLY_INVITED = timedelta(days=1)


class Client(discord.AutoShardedClient):
    """Listens to raw events, so that it needs no cache of messages or members."""

    def __init__(self, config: DiscordConfig, inbox: events.Inbox) -> None:
        super().__init__(
            intents=INTENTS,
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            member_cache_flags=discord.MemberCacheFlags.none(),
            shard_count=config.shard_count,
        )
        self.shard_ids = config.shard_ids
        self._inbox = inbox
        self.tree = Commands(self, inbox.answer)
        self._live_shards: set[int] = set()

    @property
    def all_shards_live(self) -> bool:
        """Whether every shard of this process is connected."""
        return len(self._live_shards) == len(self.shard_ids or range(self.shard_count or 1))

    async def setup_hook(self) -> None:
        """Publish the commands, from one process only."""
        if self.shard_ids is None or 0 in self.shard_ids:
            await self.tree.sync()

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        """Forget the shard's servers, or one that removed us meanwhile would stay cached."""
        await super().before_identify_hook(shard_id, initial=initial)
        for guild in list(self.guilds):
            if guild.shard_id == shard_id:
                self._connection._remove_guild(guild)

    async def on_shard_connect(self, shard_id: int) -> None:
        """Report removals that happened while we were away. A server in an outage is present."""
        self._live_shards.add(shard_id)
        log.info("connected to Discord", extra={"user": str(self.user), "shard": shard_id})
        present = {str(guild.id) for guild in self.guilds if guild.shard_id == shard_id}
        for server in await self._inbox.known_servers(str(self.application_id)):
            ours = (int(server) >> 22) % (self.shard_count or 1) == shard_id
            if ours and server not in present and self.get_guild(int(server)) is None:
                await self._inbox.handle(events.Removed(server))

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
