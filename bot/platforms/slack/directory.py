"""Who members are and what channels are, with a short memory so that nobody can spam Slack."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable

from cachetools import TTLCache

from bot.events import MemberKind, PlatformError
from bot.platforms.slack import errors
from bot.platforms.slack.api import Api, Installation, next_cursor
from bot.platforms.slack.manifest import DELETION_SCOPE
from bot.platforms.slack.translate import SYSTEM_USERS, Payload

KIND_SECONDS = 300
BURST_SECONDS = 5
MEMBER_PAGES = 10
_ADMIN_FLAGS = ("is_admin", "is_owner", "is_primary_owner")


class Directory:
    """Looks up members and channels of one workspace."""

    def __init__(self, api: Api, installation: Installation) -> None:
        self._api, self._installation = api, installation
        self._lookups: TTLCache[str, tuple[float, asyncio.Future[Payload]]] = TTLCache(
            2_000, KIND_SECONDS
        )

    async def member_kind(self, member: str, max_age: float = KIND_SECONDS) -> MemberKind:
        """Tell bots, admins and other members apart."""
        if member in SYSTEM_USERS:
            return MemberKind.BOT
        return MemberKind((await self._user(member, max_age))["kind"])

    async def is_admin(self, member: str) -> bool:
        """Check afresh. Only a refusal is remembered, for a few seconds."""
        started = time.monotonic()
        if await self.member_kind(member, BURST_SECONDS) is not MemberKind.ADMIN:
            return False
        asked_at, _ = self._lookups.get(member, (0.0, None))
        return asked_at >= started or await self.member_kind(member, 0) is MemberKind.ADMIN

    async def why_cannot_hear(self, channel: str, max_age: float = 0) -> str | None:
        """Say why the bot does not work in a channel, or return None."""
        return (await self._obstacles(channel, max_age))[0]

    async def why_cannot_post(self, channel: str) -> str | None:
        """Say why the bot cannot hear or post in a channel, or return None."""
        hearing, posting = await self._obstacles(channel, 0)
        return hearing or posting

    async def can_read(self, channel: str, member: str) -> bool:
        """Full members may read any public channel; anyone else must be in it."""
        with contextlib.suppress(PlatformError):
            info, user = await asyncio.gather(
                self._channel(channel, 0), self._user(member, BURST_SECONDS)
            )
            if user["is_full_member"] and not info.get("is_private"):
                return True
            cursor = None
            for _ in range(MEMBER_PAGES):
                page = await self._api.conversations_members(
                    channel=channel, cursor=cursor, limit=999
                )
                if member in page["members"]:
                    return True
                if not (cursor := next_cursor(page)):
                    break
        return False

    async def _obstacles(self, channel: str, max_age: float) -> tuple[str | None, str | None]:
        try:
            info = await self._channel(channel, max_age)
        except PlatformError as error:
            if not error.lasting:
                return f"Slack would not tell me about this channel. {error}", None
            # An older app may not even look at a private channel. A DM's id starts with D.
            lacks_scope = DELETION_SCOPE not in self._installation.scopes and channel[:1] != "D"
            is_private = lacks_scope and getattr(error, "code", "") == "missing_scope"
            return errors.PRIVATE if is_private else errors.NOT_VISIBLE, None
        reasons = {
            errors.SHARED: info.get("is_ext_shared") or info.get("is_pending_ext_shared"),
            errors.NOT_VISIBLE: info.get("is_im") or info.get("is_mpim"),
            errors.PRIVATE: info.get("is_private") and not self._installation.hears_private,
            errors.ARCHIVED: info.get("is_archived"),
            errors.NOT_INVITED: not info.get("is_member"),
        }
        hearing = next((reason for reason, holds in reasons.items() if holds), None)
        return hearing, errors.READ_ONLY if info.get("is_read_only") else None

    async def _channel(self, channel: str, max_age: float) -> Payload:
        async def fetch() -> Payload:
            info = (await self._api.conversations_info(channel=channel))["channel"]
            return {key: value for key, value in info.items() if key.startswith("is_")}

        return await self._remembered(channel, max_age, fetch)

    async def _user(self, member: str, max_age: float) -> Payload:
        async def fetch() -> Payload:
            return self._summarise((await self._api.users_info(user=member))["user"])

        return await self._remembered(member, max_age, fetch)

    def _summarise(self, user: Payload) -> Payload:
        # On Enterprise Grid `team_id` may be absent, or name another of the member's workspaces.
        grid = user.get("enterprise_user") or {}
        teams = [user.get("team_id"), *(user.get("teams") or ()), *(grid.get("teams") or ())]
        is_guest = user.get("is_restricted") or user.get("is_ultra_restricted")
        belongs = self._installation.team in teams and not user.get("deleted")
        kind = MemberKind.MEMBER
        if user.get("is_bot") or user.get("is_workflow_bot"):
            kind = MemberKind.BOT
        elif belongs and any(user.get(flag) or grid.get(flag) for flag in _ADMIN_FLAGS):
            kind = MemberKind.ADMIN
        return {"kind": kind, "is_full_member": belongs and not is_guest}

    async def _remembered(
        self, key: str, max_age: float, fetch: Callable[[], Awaitable[Payload]]
    ) -> Payload:
        """Share one look-up among callers. One that failed is reused only within a burst."""
        asked_at, lookup = self._lookups.get(key, (0.0, None))
        if lookup and lookup.done() and (lookup.cancelled() or lookup.exception()):
            max_age = min(max_age, BURST_SECONDS if _is_lasting(lookup) else 0)
        if lookup is None or time.monotonic() - asked_at >= max_age:
            lookup = asyncio.ensure_future(fetch())
            self._lookups[key] = time.monotonic(), lookup
        return await asyncio.shield(lookup)


def _is_lasting(failed: asyncio.Future[Payload]) -> bool:
    return not failed.cancelled() and getattr(failed.exception(), "lasting", False)
