"""What the engine asks of Slack."""

import asyncio
import contextlib
import logging
from collections.abc import Iterator
from typing import Any

from bot.config import Config, Secrets
from bot.events import Emoji, History, Inbox, MemberKind, Message, Place, PlatformError
from bot.platforms.network import Network
from bot.platforms.slack import translate
from bot.platforms.slack.api import Api, Installation, credentials, open_api
from bot.platforms.slack.catch_up import catch_up
from bot.platforms.slack.directory import Directory
from bot.platforms.slack.errors import PRIVATE, RateLimited, SlackError
from bot.platforms.slack.history import fetch_before
from bot.platforms.slack.listeners import Listeners
from bot.platforms.slack.translate import EMOJI_NAMES, Payload, message_id, ts_of
from bot.platforms.slack.transports import SignedHttp, SocketMode
from classifiers.errors import UserError

log = logging.getLogger(__name__)

UNINSTALL_NOTICE_SECONDS = 8.0
UNINSTALLED = "The Slack app was uninstalled. Install it again, then run `twss-bot setup`."


class SlackPlatform:
    """One Slack workspace as an `events.Platform`."""

    name = "slack"
    escape = staticmethod(translate.escape)
    _api: Api
    _installation: Installation
    _directory: Directory

    def __init__(self, config: Config, secrets: Secrets) -> None:
        self._config = config.slack
        self._token, self._transport_secret = credentials(config.slack, secrets)
        self._network = Network("Slack")
        self._transport: SocketMode | SignedHttp | None = None
        self._failure: str | None = None

    @property
    def connected(self) -> bool:
        return self._transport is not None and self._transport.connected and not self._failure

    @property
    def problems(self) -> list[str]:
        problem = None if self.connected else self._failure or self._network.last_failure
        return [problem] if problem else []

    def now(self) -> float | None:
        return self._network.now()

    async def run(self, inbox: Inbox) -> None:
        try:
            async with open_api(self._config, self._token, self._network) as self._api:
                self._installation = await self._api.sign_in()
                self._installation.check_scopes()
                self._directory = Directory(self._api, self._installation)
                await self._serve(inbox)
        except PlatformError as error:
            self._failure = str(error)
            raise

    async def _serve(self, inbox: Inbox) -> None:
        """Take events until the transport fails, the app is uninstalled or a token is refused."""
        listeners = Listeners(self._api, self._installation, self._directory, inbox)
        app, secret = listeners.app(), self._transport_secret
        if self._config.mode == "socket":
            self._transport = SocketMode(app, self._api, secret, await self._socket_address())
        else:
            self._transport = SignedHttp(app, self._config, secret, self._network)
        log.info("signed in to Slack", extra={"team": self._installation.team})
        serving = asyncio.create_task(self._transport.serve())
        uninstalled = asyncio.create_task(listeners.uninstalled.wait())
        checking = asyncio.create_task(catch_up(self._api, self._installation.team, inbox))
        try:
            ends: list[asyncio.Future[Any]] = [serving, uninstalled, self._api.refused]
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
            if self._api.refused.done():
                # On an uninstall, Slack refuses the token a moment before it sends the notice.
                self._failure = str(self._api.refused.result())
                await asyncio.wait([uninstalled], timeout=UNINSTALL_NOTICE_SECONDS)
        finally:
            uninstalled.cancel()
            checking.cancel()
            serving.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await serving
        if listeners.uninstalled.is_set():
            raise UserError(UNINSTALLED)
        raise self._api.refused.result()

    async def _socket_address(self) -> str:
        while True:
            try:
                return await self._api.socket_address(self._transport_secret)
            except RateLimited as limit:
                self._failure = str(limit)
                log.warning("waiting to connect to Slack", extra={"cause": self._failure})
                await asyncio.sleep(max(limit.seconds, 1))
                self._failure = None

    def mention_member(self, member: str) -> str:
        return f"<@{member}>"

    def mention_channel(self, channel: str) -> str:
        return f"<#{channel.partition(':')[0]}>"

    def link(self, place: Place, message: str) -> str:
        path = f"archives/{place.channel}/p{ts_of(message).replace('.', '')}"
        thread = f"?thread_ts={ts_of(place.thread)}" if place.thread else ""
        return f"<{self._installation.url}{path}{thread}|this message>"

    async def why_cannot_post(self, place: Place) -> str | None:
        return await self._directory.why_cannot_post(place.channel)

    async def reply(self, message: Message, text: str) -> str:
        place = message.place
        try:
            root = ts_of(place.thread or message.id)
            posted = await self._send(place, translate.escape_reply(text), root, previews=True)
        except PlatformError as error:
            # Slack has no nonce, so we look for the reply and never send it again.
            if not (error.maybe_done and (found := await self._find_own_reply(message))):
                raise
            posted = found
        reply = message_id(place.channel, posted["ts"])
        if "thread_ts" not in posted:
            # The message was deleted, and Slack put our reply in the channel instead.
            await self.delete(place, reply)
            raise PlatformError("The message was deleted.")
        return reply

    async def post(self, place: Place, text: str) -> None:
        # An introduction would mislead in a private channel that the app cannot hear.
        if await self._directory.why_cannot_hear(place.channel) == PRIVATE:
            raise PlatformError(PRIVATE, lasting=True)
        await self._send(place, text, place.thread and ts_of(place.thread))

    async def delete(self, place: Place, message: str) -> None:
        with _unless("message_not_found"):
            await self._api.chat_delete(channel=place.channel, ts=ts_of(message))

    async def react(self, place: Place, message: str, emoji: Emoji) -> None:
        with _unless("already_reacted"):
            await self._api.reactions_add(
                channel=place.channel, timestamp=ts_of(message), name=EMOJI_NAMES[emoji]
            )

    async def unreact(self, place: Place, message: str, emoji: Emoji) -> None:
        with _unless("no_reaction", "message_not_found"):
            await self._api.reactions_remove(
                channel=place.channel, timestamp=ts_of(message), name=EMOJI_NAMES[emoji]
            )

    async def call_out_target(self, message: Message) -> Message | None:
        before, _ = await fetch_before(self._api, message, 1)
        if before and before[0].get("text") and translate.is_from_person(before[0]):
            return translate.to_message(message.place.server, message.place.channel, before[0])
        return None

    async def history(self, message: Message, limit: int) -> History:
        def translated(*found: Payload | None) -> list[Message]:
            return [
                translate.to_message(message.place.server, message.place.channel, each)
                for each in found
                if each and translate.is_conversation(each) and not self._is_ours(each)
            ]

        recent, opener = await fetch_before(self._api, message, limit)
        return History(translated(*recent), translated(opener))

    async def member_kind(self, server: str, member: str) -> MemberKind:
        return await self._directory.member_kind(member)

    async def roles_of(self, server: str, member: str) -> frozenset[str]:
        return frozenset()

    async def can_read(self, place: Place, member: str) -> bool:
        return await self._directory.can_read(place.channel, member)

    def _is_ours(self, message: Payload) -> bool:
        return message.get("user") == self._installation.user

    async def _send(
        self, place: Place, text: str, thread_ts: str | None, *, previews: bool = False
    ) -> Payload:
        has_preview = previews and "<http" in text.lower()
        response = await self._api.chat_postMessage(
            channel=place.channel,
            thread_ts=thread_ts,
            text=text,
            link_names=False,
            unfurl_links=has_preview,
            unfurl_media=has_preview,
        )
        return {"ts": response["ts"], **response["message"]}

    async def _find_own_reply(self, message: Message) -> Payload | None:
        """Find the one reply of ours that came after a message in its thread."""
        place = message.place
        with contextlib.suppress(PlatformError):
            page = await self._api.conversations_replies(
                channel=place.channel,
                ts=ts_of(place.thread or message.id),
                oldest=ts_of(message.id),
                limit=100,
            )
            ours = [found for found in page["messages"][1:] if self._is_ours(found)]
            return ours[0] if len(ours) == 1 and not page.get("has_more") else None
        return None


@contextlib.contextmanager
def _unless(*harmless: str) -> Iterator[None]:
    """Let a call fail with an error that means it had nothing left to do."""
    try:
        yield
    except SlackError as error:
        if error.code not in harmless:
            raise
