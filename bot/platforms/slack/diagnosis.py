"""Checks of the tokens and scopes, without taking events from a running bot."""

from bot.config import Config, Secrets
from bot.events import PlatformError
from bot.platforms.findings import Finding
from bot.platforms.slack.api import credentials, open_api
from bot.platforms.slack.manifest import EVENTS_PATH, PRIVATE_SCOPES
from classifiers.errors import UserError


async def diagnose(config: Config, secrets: Secrets) -> list[Finding]:
    """Report what is left to fix; raise `UserError` if the tokens cannot be confirmed."""
    slack = config.slack
    token, transport_secret = credentials(slack, secrets)
    try:
        async with open_api(slack, token) as api:
            installation = await api.sign_in(transport_secret if slack.mode == "socket" else None)
    except PlatformError as error:
        advice = "Check the network and slack.api_url."
        raise UserError(f"Cannot reach Slack ({error}). {advice}") from None

    findings = [Finding(f"The bot token belongs to {installation.team_name}.")]
    if slack.mode == "socket":
        findings.append(Finding("The app token opens Socket Mode."))
    else:
        address = f"http://{slack.host}:{slack.port}{EVENTS_PATH}"
        note = f"Only Slack can test the signing secret. Your HTTPS proxy must forward to {address}"
        findings.append(Finding(note, "warning"))
    try:
        installation.check_scopes()
    except UserError as error:
        return [*findings, Finding(str(error), "problem")]
    reach = "public and private" if installation.scopes >= set(PRIVATE_SCOPES) else "public"
    return [*findings, Finding(f"The scopes cover {reach} channels.")]
