"""What was deleted or edited on Discord before a new session began."""

import discord

from bot.events import ChannelDeleted, Deleted, Edited, Event, Inbox, Place, Watched
from bot.platforms.catch_up import report_missed
from bot.platforms.discord import access
from bot.platforms.discord.calls import UNKNOWN_CHANNEL, UNKNOWN_MESSAGE, Caller, id_of
from bot.platforms.discord.translate import to_message


class CatchUp:
    """Checks one shard's channels that have stored text, and then its watched messages."""

    def __init__(self, client: discord.Client, caller: Caller, inbox: Inbox, shard: int) -> None:
        self._client, self._caller, self._inbox, self._shard = client, caller, inbox, shard

    async def run(self) -> None:
        """Send in what was missed."""
        uncached = [
            place
            for stored in await self._inbox.places_with_text()
            if (guild := self._guild(stored))
            for place in (Place(stored.server, stored.channel), stored)
            if guild.get_channel_or_thread(id_of(place)) is None
        ]
        await report_missed(self._inbox, uncached, self._check_channel)
        watched = [each for each in await self._inbox.watched_messages() if self._guild(each.place)]
        await report_missed(self._inbox, watched, self._check_message)

    def _guild(self, place: Place) -> discord.Guild | None:
        guild = self._client.get_guild(int(place.server))
        return guild if guild and guild.shard_id == self._shard and not guild.unavailable else None

    async def _check_channel(self, place: Place) -> Event | None:
        """Ask Discord, since the cache leaves out archived threads."""
        async with self._caller.call(place, access.VIEW):
            try:
                await self._client.fetch_channel(id_of(place))
            except discord.NotFound as error:
                if error.code == UNKNOWN_CHANNEL:
                    return ChannelDeleted(place.server, str(id_of(place)))
        return None

    async def _check_message(self, watched: Watched) -> Event | None:
        place = watched.place
        async with self._caller.call(place, access.READ) as channel:
            try:
                message = await channel.fetch_message(int(watched.message))
            except discord.NotFound as error:
                is_deleted = error.code == UNKNOWN_MESSAGE
                return Deleted(place.server, (watched.message,)) if is_deleted else None
        is_edited = message.edited_at and message.edited_at.timestamp() > watched.since
        return Edited(to_message(message, place)) if is_edited else None
