"""Checks of the tokens and scopes, without taking events from a running bot."""

from collections.abc import Sequence

from bot.config import Config, Secrets
from bot.events import Place, PlatformError
from bot.platforms.findings import Finding, Level, check_clock
from bot.platforms.network import Network
from bot.platforms.slack.api import Api, Installation, credentials, open_api
from bot.platforms.slack.directory import Directory
from bot.platforms.slack.errors import ARCHIVED, NOT_VISIBLE, RateLimited
from bot.platforms.slack.manifest import DELETION_EVENTS, DELETION_SCOPE, EVENTS_PATH
from classifiers.errors import UserError


async def diagnose(config: Config, secrets: Secrets, enabled: Sequence[Place]) -> list[Finding]:
    """Report what is left to fix; raise `UserError` if the tokens cannot be confirmed."""
    slack, network = config.slack, Network("Slack")
    token, transport_secret = credentials(slack, secrets)
    try:
        async with open_api(slack, token, network) as api:
            installation = await api.sign_in()
            if slack.mode == "socket":
                transport = await _check_app_token(api, transport_secret)
            else:
                address = f"http://{slack.host}:{slack.port}{EVENTS_PATH}"
                note = "Only Slack can test the signing secret. Your HTTPS proxy must forward to"
                transport = Finding(f"{note} {address}", "note")
            channels = await _check_channels(api, installation, enabled)
    except PlatformError as error:
        raise UserError(str(error)) from None
    owner = Finding(f"The bot token belongs to {installation.team_name}.")
    clock = check_clock("Slack", network.now())
    return [owner, transport, *_check_app(installation), *channels, *clock]


async def _check_channels(
    api: Api, installation: Installation, enabled: Sequence[Place]
) -> list[Finding]:
    directory, findings = Directory(api, installation), []
    for channel in (place.channel for place in enabled if place.server == installation.team):
        if reason := await directory.why_cannot_post(channel):
            # Nobody can run `disable` in a channel that was deleted or archived.
            level: Level = "warning" if reason in (NOT_VISIBLE, ARCHIVED) else "problem"
            findings.append(Finding(f"In channel {channel}: {reason}", level))
    return findings


async def _check_app_token(api: Api, app_token: str) -> Finding:
    try:
        await api.socket_address(app_token)
    except RateLimited as limit:
        return Finding(f"The app token was not checked. {limit}", "warning")
    return Finding("The app token opens Socket Mode.")


def _check_app(installation: Installation) -> list[Finding]:
    """Check the scopes. Slack does not list an app's events, so the scopes must date the app."""
    try:
        installation.check_scopes()
    except UserError as error:
        return [Finding(str(error), "problem")]
    reach = "public and private" if installation.hears_private else "public"
    findings = [Finding(f"The scopes cover {reach} channels.")]
    events = " and ".join(DELETION_EVENTS)
    option = " --private-channels" if installation.hears_private else ""
    remedy = f"paste the output of `twss-bot setup --manifest{option}` under App Manifest"
    if DELETION_SCOPE not in installation.scopes:
        advice = (
            f"The app is from an older manifest, without the scope {DELETION_SCOPE} and the events "
            f"{events}, so a deleted channel's text is erased up to an hour late. To update it, "
            f"{remedy}, then reinstall the app."
        )
        findings.append(Finding(advice, "warning"))
    elif installation.hears_private:
        advice = f"An app made for version 0.1 lacks the events {events}. If this is one, {remedy}."
        findings.append(Finding(advice, "note"))
    return findings
