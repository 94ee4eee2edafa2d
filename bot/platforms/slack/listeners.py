"""The Bolt app: Slack's events, commands and shortcut go to the inbox."""

import asyncio
import logging
import math
import re
import time

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_client import AsyncWebClient

from bot import events
from bot.commands import GROUPS
from bot.platforms.slack import translate
from bot.platforms.slack.api import SILENT, Api, Installation
from bot.platforms.slack.directory import BURST_SECONDS, Directory
from bot.platforms.slack.manifest import FLAG_CALLBACK
from bot.platforms.slack.translate import Payload

log = logging.getLogger(__name__)

CLOCK_SKEW_SECONDS = 60
OTHER_WORKSPACE = "I only work for the workspace that installed me."
_ADMIN_GROUPS = {group.name for group in GROUPS if group.admin_only}


class Listeners:
    """Acknowledges first, and then hands over."""

    def __init__(
        self, api: Api, installation: Installation, directory: Directory, inbox: events.Inbox
    ) -> None:
        self._api, self._directory, self._inbox = api, directory, inbox
        self._team, self._me = installation.team, installation.user
        self._enterprise = installation.enterprise
        self._signed_in_at = api.network.now() or time.time()
        self.uninstalled = asyncio.Event()
        """Set once the workspace has removed the app, and its data has been erased."""

    def app(self) -> AsyncApp:
        """Build the app. Both transports authenticate what they pass to it."""
        app = AsyncApp(
            name="twss-bot",
            logger=SILENT,
            client=AsyncWebClient(base_url=self._api.base_url, logger=SILENT),
            authorize=_authorize,
            request_verification_enabled=False,
            # That filter would also hide the deletion of our own replies.
            ignoring_self_events_enabled=False,
            attaching_function_token_enabled=False,
            attaching_conversation_kwargs_enabled=False,
        )
        # Slack sends again whatever no listener takes, so this one takes everything.
        app.event(re.compile(""))(self._on_event)
        for group in GROUPS:
            app.command(f"/{group.name}")(self._on_command)
        app.message_shortcut(FLAG_CALLBACK)(self._on_flag)
        app.error(self._on_error)
        return app

    async def _on_error(self, error: Exception) -> None:
        cause = error if isinstance(error, events.PlatformError) else type(error).__name__
        log.warning("a Slack request failed", extra={"cause": str(cause)})

    async def _on_event(self, body: Payload) -> None:
        # In a shared channel the top-level team is the author's.
        installations = body.get("authorizations") or [body]
        if not any(self._is_ours(installation) for installation in installations):
            return
        if self._is_removal(body):
            await self._inbox.handle(events.Removed(self._team))
            self.uninstalled.set()
        elif event := translate.to_event(body, self._team, self._me):
            await self._inbox.handle(event)

    def _is_ours(self, installation: Payload) -> bool:
        return installation.get("team_id") == self._team or installation.get("user_id") == self._me

    def _is_removal(self, body: Payload) -> bool:
        event = body["event"]
        revoked = event["type"] == "tokens_revoked" and self._me in event["tokens"].get("bot", ())
        # One from before our token last worked is about an earlier installation.
        is_current = body.get("event_time", math.inf) > self._signed_in_at - CLOCK_SKEW_SECONDS
        return bool(is_current) and (revoked or event["type"] == "app_uninstalled")

    async def _on_command(self, ack: AsyncAck, body: Payload) -> None:
        await ack()
        answer = OTHER_WORKSPACE
        # On Enterprise Grid, members of sibling workspaces share channels with ours.
        is_sibling = self._enterprise and body.get("enterprise_id") == self._enterprise
        if body.get("team_id") == self._team or is_sibling:
            group, member = body["command"].removeprefix("/"), body["user_id"]
            place = events.Place(self._team, body["channel_id"])
            typed = body.get("text", "")
            text, mentions = translate.as_typed(typed), translate.mentions_in(typed)
            is_admin = group in _ADMIN_GROUPS and await self._is_admin(member)
            command = events.Command(place, member, group, text, is_admin, mentions=mentions)
            answer = await self._inbox.answer(command)
        await self._api.answer_privately(body["response_url"], answer)

    async def _on_flag(self, ack: AsyncAck, body: Payload) -> None:
        await ack()
        message = translate.to_message(self._team, body["channel"]["id"], body["message"])
        flag = events.Flag(
            message, body["user"]["id"], not translate.is_from_person(body["message"])
        )
        # Slack offers the shortcut everywhere, in DMs and in channels that never invited us.
        refusal = await self._directory.why_cannot_hear(message.place.channel, BURST_SECONDS)
        answer = refusal or await self._inbox.answer(flag)
        await self._api.answer_privately(body["response_url"], answer)

    async def _is_admin(self, member: str) -> bool:
        try:
            return await self._directory.is_admin(member)
        except events.PlatformError as error:
            log.warning("an admin look-up failed", extra={"cause": str(error)})
            return False


async def _authorize(team_id: str | None) -> AuthorizeResult:
    """Stand in for Bolt's own `auth.test`, which would hold up and reorder the first events."""
    return AuthorizeResult(enterprise_id=None, team_id=team_id)
