"""Checks of the token, the intent and the servers, without opening a gateway session."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

import discord

from bot.commands import GROUPS
from bot.config import Config, Secrets
from bot.events import Place
from bot.platforms.discord import access
from bot.platforms.discord.calls import describe
from bot.platforms.findings import Finding, check_clock
from bot.platforms.network import NETWORK_ERRORS, Network, ProxyConnector
from classifiers.errors import UserError

TIMEOUT_SECONDS = 30


async def diagnose(config: Config, secrets: Secrets, enabled: Sequence[Place]) -> list[Finding]:
    """Report what is left to fix; raise `UserError` if the token cannot be confirmed."""
    access.configure_library(config.discord)
    network, token = Network("Discord"), access.token_of(secrets)
    bot = discord.Client(
        intents=access.INTENTS, connector=ProxyConnector(), http_trace=network.trace
    )
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS), bot:
            await bot.login(token)
            assert bot.application is not None
            app = bot.application
            # The library's own Guild drops the permissions that come with this list.
            servers = await bot.http.get_guilds(limit=200, with_counts=False)
            commands = await _check_commands(bot, app.id)
            channels = []
            for server in dict.fromkeys(place.server for place in enabled):
                channels += await _check_channels(bot, server, enabled)
    except discord.LoginFailure:
        raise UserError(access.BAD_TOKEN) from None
    except discord.HTTPException as error:
        raise UserError(f"Discord refused the request ({describe(error)}).") from None
    except NETWORK_ERRORS as error:
        raise UserError(str(network.failure(error))) from None

    findings = [Finding(f"The token belongs to {app.name}.")]
    if app.flags.gateway_message_content or app.flags.gateway_message_content_limited:
        findings.append(Finding("Message Content Intent is on."))
    else:
        findings.append(Finding(access.NO_INTENT, "problem"))
    if app.interactions_endpoint_url:
        findings.append(Finding(access.ENDPOINT_SET, "problem"))
    findings += commands + channels + check_clock("Discord", network.now())
    findings += filter(None, map(_check_permissions, servers))
    link = access.invite_link(app.id)
    if not servers:
        return [*findings, Finding(f"The bot is in no server yet. Invite it: {link}", "warning")]
    return [*findings, Finding(f"The bot is in a server. To add it to another: {link}")]


async def _check_commands(bot: discord.Client, application: int) -> list[Finding]:
    try:
        published = {each["name"] for each in await bot.http.get_global_commands(application)}
    except discord.HTTPException as error:
        return [Finding(f"Discord would not list the slash commands ({describe(error)}).", "note")]
    if published >= {group.name for group in GROUPS}:
        return [Finding("The slash commands are published.")]
    return [Finding("The slash commands are not published yet. `twss-bot run` does that.", "note")]


async def _check_channels(
    bot: discord.Client, server: str, enabled: Sequence[Place]
) -> list[Finding]:
    """Check the bot's permissions in a server's enabled channels."""
    assert bot.user is not None
    try:
        guild = await bot.fetch_guild(int(server), with_counts=False)
        me, channels = await asyncio.gather(guild.fetch_member(bot.user.id), guild.fetch_channels())
    except discord.HTTPException as error:
        return [Finding(f"Server {server} could not be checked ({describe(error)}).", "note")]
    findings = []
    for channel in channels:
        to_post = (
            access.POST_IN_THREAD if isinstance(channel, discord.ForumChannel) else access.POST
        )
        is_enabled = Place(server, str(channel.id)) in enabled
        if is_enabled and (reason := access.why_lacking(channel, me, access.REACT | to_post)):
            findings.append(Finding(f"In #{channel.name} of {guild.name!r}: {reason}", "problem"))
    return findings


def _check_permissions(server: Mapping[str, Any]) -> Finding | None:
    granted, name = discord.Permissions(int(server.get("permissions", 0))), repr(server["name"])
    if granted.administrator:
        return None
    if missing := access.name_missing(access.REQUIRED, granted):
        advice = f"{name} does not grant {missing}. Allow that, or invite the bot again."
        return Finding(advice, "warning")
    if not granted.embed_links:
        advice = f"{name} does not grant Embed Links, so a link in a reply shows no preview."
        return Finding(advice, "note")
    return None
