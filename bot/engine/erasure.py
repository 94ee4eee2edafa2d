"""Following edits, deletions and removals: our actions go at once, stored text when it can."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from bot import policy
from bot.engine.changes import RecentChanges
from bot.engine.reading import ConversationReader
from bot.engine.scoring import MessageScorer
from bot.engine.sending import ActionSender
from bot.engine.states import StateCache
from bot.engine.votes import VoteRecorder
from bot.events import ChannelDeleted, Deleted, Message
from bot.policy import Clock, Silence
from bot.settings.scopes import SERVER_WIDE, Settings
from bot.store import Store, StoreError
from bot.store.records import Action, Status
from bot.store.retries import retry_on_store_error

log = logging.getLogger(__name__)

T = TypeVar("T")


async def _until_stored(server: str, call: Callable[[], Awaitable[T]]) -> T:
    """Never give an erasure up, however long the disk stays full."""
    try:
        return await call()
    except StoreError as error:
        log.warning("an erasure is waiting", extra={"server": server, "cause": str(error)})
    try:
        return await retry_on_store_error(call, math.inf)
    except asyncio.CancelledError:
        log.error("stopped before an erasure was stored", extra={"server": server})
        raise


@dataclass(frozen=True)
class ChangeFollower:
    """Keeps the store and the bot's actions in step with one platform."""

    defaults: Settings
    store: Store
    states: StateCache
    scorer: MessageScorer
    reader: ConversationReader
    sender: ActionSender
    votes: VoteRecorder
    changes: RecentChanges
    clock: Clock

    async def edited(self, server: str, message: Message) -> None:
        """Take the action on a message back if it is now vetoed, and erase its old text."""
        self.changes.message_edited(server, message)
        for action in await _until_stored(server, partial(self.sender.find, server, message.id)):
            try:
                if self.sender.is_showing(action) and await self._is_wrong_now(action, message):
                    await self.sender.take_back(action, "edit")
            finally:
                await _until_stored(server, partial(self.store.erasure.edited, action))
        state = await self.states.get(server)
        settings = state.settings(self.defaults, message.place)
        await self.reader.notice_minor(server, state, settings, message)

    async def deleted(self, server: str, event: Deleted) -> None:
        """Remove our replies to deleted messages, and erase their text."""
        for message in event.messages:
            self.changes.message_deleted(server, message)
        found = await _until_stored(server, partial(self.sender.find, server, *event.messages))
        for action in found:
            if action.kind is policy.ActionKind.REPLY and action.reply not in event.messages:
                await self.sender.take_back(action, "deletion")
        for action in found:
            if action.message in event.messages:
                await _until_stored(server, partial(self.store.erasure.deleted, action))
            elif self.sender.is_showing(action):
                await _until_stored(
                    server, partial(self.store.actions.mark, action, Status.REMOVED)
                )
                # Clearing many messages at once says nothing about any one of them.
                if len(event.messages) == 1:
                    await self.votes.moderator_deleted(action)

    async def channel_deleted(self, server: str, event: ChannelDeleted) -> None:
        """Erase the text and settings of a channel or thread."""
        self.changes.place_removed(server, event.channel, self.clock())
        erase = partial(
            self.store.erasure.channel, server, event.channel, keep_settings=not event.certain
        )
        await _until_stored(server, erase)
        await self.states.reload(server)

    async def removed(self, server: str) -> None:
        """Erase everything about a server."""
        self.changes.place_removed(server, SERVER_WIDE, self.clock())
        await _until_stored(server, partial(self.store.erasure.server, server))
        await self.states.reload(server)
        log.info("erased a server", extra={"server": server})

    async def _is_wrong_now(self, action: Action, message: Message) -> bool:
        """Check an edited message again. One that may not or cannot be read counts as wrong."""
        state = await self.states.reload(action.server)
        settings = state.settings(self.defaults, message.place)
        if state.consent.get(message.author) is False or settings.excludes_text(message.text):
            return True
        server, seconds = action.server, policy.MAX_AGE
        scored = await self.scorer.score(server, message.author, state, message.text, seconds)
        if scored is None:
            return True
        veto = scored.verdict.veto
        if not (veto and veto.silences(action.detector)):
            reviewed = await self.reader.review(server, message, scored, seconds)
            # The conversation allowed the action when it was taken, so unreadable is no veto.
            veto = None if isinstance(reviewed, Silence) else reviewed.verdict.veto
        return veto is not None and veto.silences(action.detector)
