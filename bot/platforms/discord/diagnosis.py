"""Checks of the token, the intent and the servers, without opening a gateway session."""

import asyncio

import aiohttp
import discord

from bot.config import Config, Secrets
from bot.platforms.discord import access
from bot.platforms.findings import Finding
from classifiers.errors import UserError

PATIENCE_SECONDS = 15


async def diagnose(config: Config, secrets: Secrets) -> list[Finding]:
    """Report what is left to fix; raise `UserError` if the token cannot be confirmed."""
    access.configure_library(config.discord)
    try:
        async with asyncio.timeout(PATIENCE_SECONDS), discord.Client(intents=access.INTENTS) as bot:
            await bot.login(access.token_of(secrets))
            assert bot.application is not None
            app = bot.application
            # The library's own Guild drops the permissions that come with this list.
            servers = await bot.http.get_guilds(limit=200, with_counts=False)
    except discord.LoginFailure:
        raise UserError(access.BAD_TOKEN) from None
    except (discord.HTTPException, aiohttp.ClientError, OSError) as error:
        raise UserError(
            f"Cannot reach Discord ({type(error).__name__}). Check the network and discord.api_url."
        ) from None

    findings = [Finding(f"The token belongs to {app.name}.")]
    if app.flags.gateway_message_content or app.flags.gateway_message_content_limited:
        findings.append(Finding("Message Content Intent is on."))
    else:
        findings.append(Finding(access.NO_INTENT, "problem"))
    if app.interactions_endpoint_url:
        advice = "Commands go elsewhere. Clear Interactions Endpoint URL in the developer portal."
        findings.append(Finding(advice, "problem"))
    for server in servers:
        granted = discord.Permissions(int(server.get("permissions", 0)))
        missing = access.name_missing(access.PERMISSIONS, granted)
        if missing and not granted.administrator:
            advice = f"{server['name']!r} does not grant {missing}. Allow that, or invite it again."
            findings.append(Finding(advice, "warning"))
    link = access.invite_link(app.id)
    if not servers:
        return [*findings, Finding(f"The bot is in no server yet. Invite it: {link}", "warning")]
    return [*findings, Finding(f"The bot is in a server. To add it to another: {link}")]
