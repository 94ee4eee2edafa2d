"""What the engine asks of Slack."""

import asyncio
import contextlib
import logging
from collections.abc import Iterator
from typing import Any

from bot.config import Config, Secrets
from bot.events import Emoji, Inbox, Message, Place, PlatformError
from bot.platforms.slack import translate
from bot.platforms.slack.api import Api, Installation, credentials, open_api
from bot.platforms.slack.listeners import Listeners
from bot.platforms.slack.translate import EMOJI_NAMES, Payload, message_id, ts_of
from bot.platforms.slack.transports import SignedHttp, SocketMode

log = logging.getLogger(__name__)

THREAD_LOOKBACK_SECONDS = 3600
NOT_INVITED = "I'm not in this channel. Add me with /invite @twss-bot first."
NOT_VISIBLE = (
    "I can't see this conversation. I never work in DMs. In a private channel I need an "
    "invitation, and an app that was set up for private channels."
)
SHARED = "This channel is shared with another organisation, and I stay out of those."
READ_ONLY = "Posting is restricted in this channel. Allow me to post in the channel's settings."


class SlackPlatform:
    """One Slack workspace as an `events.Platform`."""

    name = "slack"
    escape = staticmethod(translate.escape)
    _api: Api
    _installation: Installation

    def __init__(self, config: Config, secrets: Secrets) -> None:
        self._config = config.slack
        self._token, self._transport_secret = credentials(config.slack, secrets)
        self._transport: SocketMode | SignedHttp | None = None

    @property
    def connected(self) -> bool:
        return self._transport is not None and self._transport.connected

    async def run(self, inbox: Inbox) -> None:
        config, secret = self._config, self._transport_secret
        async with open_api(config, self._token) as self._api:
            self._installation = await self._api.sign_in(
                secret if config.mode == "socket" else None
            )
            self._installation.check_scopes()
            app = Listeners(self._api, self._installation, inbox, self._unwelcome).app()
            if config.mode == "socket":
                self._transport = SocketMode(app, self._api, secret)
            else:
                self._transport = SignedHttp(app, config, secret)
            log.info("signed in to Slack", extra={"team": self._installation.team})
            serving = asyncio.create_task(self._transport.serve())
            try:
                ends: list[asyncio.Future[Any]] = [serving, self._api.refused]
                await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
            finally:
                serving.cancel()
                with contextlib.suppress(asyncio.CancelledError):
                    await serving
            raise self._api.refused.result()

    def mention_member(self, member: str) -> str:
        return f"<@{member}>"

    def mention_channel(self, channel: str) -> str:
        return f"<#{channel.partition(':')[0]}>"

    def link(self, place: Place, message: str) -> str:
        path = f"archives/{place.channel}/p{ts_of(message).replace('.', '')}"
        thread = f"?thread_ts={ts_of(place.thread)}" if place.thread else ""
        return f"<{self._installation.url}{path}{thread}|this message>"

    async def why_cannot_post(self, place: Place) -> str | None:
        return await self._unwelcome(place, to_post=True)

    async def reply(self, message: Message, text: str) -> str:
        place = message.place
        try:
            posted = await self._send(place, self.escape(text), ts_of(place.thread or message.id))
        except PlatformError as error:
            # Slack has no nonce, so we look for the reply and never send it again.
            if not (error.maybe_done and (found := await self._find_own_reply(message))):
                raise
            posted = found
        reply = message_id(place.channel, posted["ts"])
        if "thread_ts" not in posted:
            # The message was deleted, and Slack put our reply in the channel instead.
            await self.delete(place, reply)
            raise PlatformError("message_not_found")
        return reply

    async def post(self, place: Place, text: str) -> None:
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
        place, ts = message.place, ts_of(message.id)
        if place.thread:
            oldest = f"{message.sent_at - THREAD_LOOKBACK_SECONDS:.6f}"
            before = await self._thread(message, oldest=oldest, latest=ts)
        else:
            page = await self._api.conversations_history(channel=place.channel, latest=ts, limit=1)
            before = page["messages"]
        if before and translate.is_from_person(before[-1]):
            return translate.to_message(place.server, place.channel, before[-1])
        return None

    async def _unwelcome(self, place: Place, to_post: bool = False) -> str | None:
        try:
            channel = (await self._api.conversations_info(channel=place.channel))["channel"]
        except PlatformError as error:
            if str(error) in ("channel_not_found", "missing_scope"):
                return NOT_VISIBLE
            return f"Slack would not tell me about this channel ({error}). Try again shortly."
        if channel.get("is_ext_shared") or channel.get("is_pending_ext_shared"):
            return SHARED
        if not channel.get("is_member"):
            return NOT_INVITED
        return READ_ONLY if to_post and channel.get("is_read_only") else None

    async def _send(self, place: Place, text: str, thread_ts: str | None) -> Payload:
        response = await self._api.chat_postMessage(
            channel=place.channel,
            thread_ts=thread_ts,
            text=text,
            link_names=False,
            unfurl_links=False,
            unfurl_media=False,
        )
        return {"ts": response["ts"], **response["message"]}

    async def _find_own_reply(self, message: Message) -> Payload | None:
        with contextlib.suppress(PlatformError):
            since = await self._thread(message, oldest=ts_of(message.id))
            ours = [found for found in since[1:] if found.get("user") == self._installation.user]
            return ours[0] if len(ours) == 1 else None
        return None

    async def _thread(
        self, message: Message, oldest: str, latest: str | None = None
    ) -> list[Payload]:
        """Fetch a thread's first message and its replies between two times; none if too many."""
        root = ts_of(message.place.thread or message.id)
        page = await self._api.conversations_replies(
            channel=message.place.channel, ts=root, oldest=oldest, latest=latest, limit=100
        )
        return [] if page.get("has_more") else list(page["messages"])


@contextlib.contextmanager
def _unless(*harmless: str) -> Iterator[None]:
    """Let a call fail with an error that means it had nothing left to do."""
    try:
        yield
    except PlatformError as error:
        if str(error) not in harmless:
            raise
