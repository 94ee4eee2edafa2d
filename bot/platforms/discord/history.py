"""Reading the messages before one, in a single round trip."""

import asyncio

import discord

from bot.events import History, Message, Place
from bot.platforms.discord.translate import is_from_person, to_message


async def fetch_history(
    client: discord.Client, channel: discord.PartialMessageable, message: Message, limit: int
) -> History:
    """Fetch the recent messages and the thread's opener side by side."""
    place = message.place
    opening = asyncio.ensure_future(_fetch_opener(client, place))
    try:
        recent, replied_to = await _fetch_before(channel, message, limit)
        opener = await opening
    finally:
        opening.cancel()

    def translated(*found: discord.Message | None) -> list[Message]:
        others = (each for each in found if each and each.author != client.user)
        spoken = (to_message(each, place) for each in others if not each.is_system())
        return [each for each in spoken if each.text and each.id != message.id]

    # A thread started from a message is named after that message, whoever started it.
    has_own_title = opener is None or opener.channel.id == channel.id
    title = _title(client, place) if has_own_title else []
    anchors = {each.id: each for each in title + translated(opener, replied_to)}
    return History(translated(*recent), list(anchors.values()))


async def fetch_call_out_target(
    channel: discord.PartialMessageable, message: Message
) -> Message | None:
    """Fetch the message replied to, or else the one before, if it is a person's words."""
    recent, replied_to = await _fetch_before(channel, message, 1)
    target = replied_to if message.reply_to else next(iter(recent), None)
    if target and target.content and is_from_person(target):
        return to_message(target, message.place)
    return None


async def _fetch_before(
    channel: discord.PartialMessageable, message: Message, limit: int
) -> tuple[list[discord.Message], discord.Message | None]:
    """Return the messages before one, oldest first, and the message that it replies to."""
    # The page includes the message itself, since that brings the one it replies to.
    own_id = int(message.id)
    newest_first = channel.history(limit=limit + 1, before=discord.Object(own_id + 1))
    page = {found.id: found async for found in newest_first}
    itself = page.pop(own_id, None)
    recent = list(page.values())[:limit][::-1]
    if message.reply_to is None:
        return recent, None
    replied_to = itself.reference.resolved if itself and itself.reference else None
    if replied_to is None:
        wanted = int(message.reply_to)
        return recent, page.get(wanted) or await _fetch_unless_deleted(channel, wanted)
    return recent, replied_to if isinstance(replied_to, discord.Message) else None


async def _fetch_opener(client: discord.Client, place: Place) -> discord.Message | None:
    """A thread has its opener's id. That is in a forum post itself, or else in the channel."""
    if place.thread is None:
        return None
    guild = client.get_guild(int(place.server))
    in_forum = guild and isinstance(guild.get_channel(int(place.channel)), discord.ForumChannel)
    home = int(place.thread if in_forum else place.channel)
    channel = client.get_partial_messageable(home, guild_id=int(place.server))
    opener = await _fetch_unless_deleted(channel, int(place.thread))
    return opener if opener and not opener.is_system() else None


async def _fetch_unless_deleted(
    channel: discord.PartialMessageable, message: int
) -> discord.Message | None:
    try:
        return await channel.fetch_message(message)
    except discord.NotFound:
        return None


def _title(client: discord.Client, place: Place) -> list[Message]:
    """Return a thread's title as a message from whoever started it."""
    guild = client.get_guild(int(place.server))
    if not (guild and place.thread and (thread := guild.get_thread(int(place.thread)))):
        return []
    started = discord.utils.snowflake_time(thread.id).timestamp()
    return [Message(place, f"{thread.id}:title", str(thread.owner_id), thread.name, started)]
