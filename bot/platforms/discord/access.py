"""What the bot asks of Discord, and what to tell an operator who has not granted it."""

import logging

import discord
import yarl
from discord.gateway import DiscordWebSocket

from bot.config import DiscordConfig, Secrets
from classifiers.errors import UserError

PORTAL = "https://discord.com/developers/applications"
INTENTS = discord.Intents(
    guilds=True, guild_messages=True, guild_reactions=True, message_content=True
)
NOTHING = discord.Permissions.none()
VIEW = discord.Permissions(view_channel=True)
READ = VIEW | discord.Permissions(read_message_history=True)
REACT = READ | discord.Permissions(add_reactions=True)
POST = VIEW | discord.Permissions(send_messages=True)
POST_IN_THREAD = VIEW | discord.Permissions(send_messages_in_threads=True)
REQUIRED = REACT | POST | POST_IN_THREAD
PERMISSIONS = REQUIRED | discord.Permissions(embed_links=True)

BAD_TOKEN = (
    f"Discord refused DISCORD_TOKEN. Reset the token on your app's Bot page at {PORTAL}, "
    "then run `twss-bot setup`."
)
NO_INTENT = (
    "Discord will not send message text. Turn on Message Content Intent on your app's Bot page "
    f"at {PORTAL}."
)
ENDPOINT_SET = (
    "Slash commands go to another address. Clear Interactions Endpoint URL on your app's "
    f"General Information page at {PORTAL}."
)


def invite_link(application_id: int) -> str:
    """Return the link that adds the bot to a server, with no permission to spare."""
    return discord.utils.oauth_url(application_id, permissions=PERMISSIONS)


def name_missing(needed: discord.Permissions, granted: discord.Permissions) -> str:
    """List the permissions not granted, as Discord's settings name them."""
    names = [name for name, wanted in needed & ~granted if wanted]
    titles = (name.replace("read_messages", "view_channel").replace("_", " ") for name in names)
    return ", ".join(title.title().replace(" In ", " in ") for title in titles)


def why_lacking(
    channel: discord.abc.GuildChannel, member: discord.Member, needed: discord.Permissions
) -> str | None:
    """Name the permissions that a member lacks in a channel, in the bot's own words."""
    has_voice = isinstance(channel, discord.VoiceChannel | discord.StageChannel)
    if has_voice and needed.read_message_history:
        needed = needed | discord.Permissions(connect=True)
    if missing := name_missing(needed, channel.permissions_for(member)):
        return f"I lack {missing} here. Allow that for my role in the channel's permissions."
    return None


def token_of(secrets: Secrets) -> str:
    """Return the token, if it could be one."""
    token = secrets.discord_token.get_secret_value() if secrets.discord_token else ""
    if not (token and token.isascii() and token.isprintable()):
        raise UserError(BAD_TOKEN)
    return token


def configure_library(config: DiscordConfig) -> None:
    """Set what discord.py only offers for the whole process."""
    discord.http.Route.BASE = config.api_url.rstrip("/")
    DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(config.gateway_url)
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    # Its debug lines hold whole payloads.
    logging.getLogger("discord").setLevel(logging.WARNING)
