"""Discord's objects into neutral events, and plain text into Discord's markup."""

import re

import discord

from bot import events

_SPOKEN = (discord.MessageType.default, discord.MessageType.reply)
_MARKUP = re.compile(r"(?P<emoji><a?:\w+:\d+>)|[\\*_~`|<>\[\]]|^[#-]", re.MULTILINE)


def place_of(channel: object) -> events.Place | None:
    """Locate a channel; a DM, or a channel whose parent we cannot know, is nowhere."""
    if isinstance(channel, discord.Thread):
        return events.Place(str(channel.guild.id), str(channel.parent_id), str(channel.id))
    if isinstance(channel, discord.abc.GuildChannel):
        return events.Place(str(channel.guild.id), str(channel.id))
    return None


def is_from_person(message: discord.Message) -> bool:
    """Tell a member's own words from bots, webhooks and system notices."""
    return message.type in _SPOKEN and not message.author.bot and message.webhook_id is None


def to_message(message: discord.Message, place: events.Place) -> events.Message:
    """Keep what the engine needs of a message."""
    author, sent_at = str(message.author.id), message.created_at.timestamp()
    return events.Message(place, str(message.id), author, message.content, sent_at)


def to_reaction(event: discord.RawReactionActionEvent) -> events.Reaction:
    """Translate an added or removed reaction."""
    return events.Reaction(
        server=str(event.guild_id),
        message=str(event.message_id),
        member=str(event.user_id),
        emoji=spell(event.emoji),
        added=event.event_type == "REACTION_ADD",
        burst=event.burst,
    )


def spell(emoji: discord.PartialEmoji) -> str:
    """Name a custom emoji by its id, since its name can change."""
    return str(emoji.id or emoji.name)


def escape(text: str) -> str:
    """Make text show as it was typed, custom emoji included."""
    return discord.utils.escape_mentions(_MARKUP.sub(lambda m: m["emoji"] or f"\\{m[0]}", text))
