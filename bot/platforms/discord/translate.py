"""Discord's objects into neutral events, and plain text into Discord's markup."""

import re

import discord

from bot import events
from bot.platforms.links import escape_around_links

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


def is_admin(permissions: discord.Permissions) -> bool:
    """Say whether someone may run the admin commands."""
    return permissions.manage_guild or permissions.administrator


def kind_of(member: discord.Member) -> events.MemberKind:
    """Tell bots, admins and other members apart."""
    if member.bot:
        return events.MemberKind.BOT
    has_rights = is_admin(member.guild_permissions)
    return events.MemberKind.ADMIN if has_rights else events.MemberKind.MEMBER


def roles_of(author: discord.User | discord.Member | None) -> frozenset[str]:
    """List the ids of someone's roles. A fetched message's author comes without them."""
    # The first role is @everyone.
    roles = author.roles[1:] if isinstance(author, discord.Member) else ()
    return frozenset(str(role.id) for role in roles)


def to_message(message: discord.Message, place: events.Place) -> events.Message:
    """Keep what the engine needs of a message."""
    author, reference = message.author, message.reference
    is_reply = message.type is discord.MessageType.reply
    return events.Message(
        place=place,
        id=str(message.id),
        author=str(author.id),
        text=message.content if is_from_person(message) else _with_embeds(message),
        sent_at=message.created_at.timestamp(),
        reply_to=str(reference.message_id) if is_reply and reference else None,
        roles=roles_of(author),
    )


def _with_embeds(message: discord.Message) -> str:
    """Bots and webhooks often put their words in embeds."""
    parts = (part for embed in message.embeds for part in (embed.title, embed.description))
    return "\n".join(filter(None, (message.content, *parts)))


def to_reaction(event: discord.RawReactionActionEvent) -> events.Reaction:
    """Translate an added or removed reaction."""
    return events.Reaction(
        server=str(event.guild_id),
        message=str(event.message_id),
        member=str(event.user_id),
        emoji=spell(event.emoji),
        added=event.event_type == "REACTION_ADD",
        burst=event.burst,
        # A removal does not say who the member is.
        member_kind=kind_of(event.member) if event.member else events.MemberKind.MEMBER,
    )


def spell(emoji: discord.PartialEmoji) -> str:
    """Name a custom emoji by its id, since its name can change."""
    return str(emoji.id or emoji.name)


def escape(text: str) -> str:
    """Make text show as it was typed, custom emoji included."""
    return discord.utils.escape_mentions(_MARKUP.sub(lambda m: m["emoji"] or f"\\{m[0]}", text))


def escape_reply(text: str) -> str:
    """Escape a reply's wording, but for its links."""
    return escape_around_links(text, escape)
