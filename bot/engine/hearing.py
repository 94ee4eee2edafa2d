"""Checking the enabled channels in turn, since one that the bot cannot hear sends it nothing."""

import asyncio
import logging
from dataclasses import dataclass, field

from bot.engine.states import StateCache
from bot.events import Place, Platform, PlatformError
from bot.settings.scopes import SERVER_WIDE, Settings
from bot.store import Store

log = logging.getLogger(__name__)

SECONDS_PER_CHANNEL = 3.0
"""On Slack each check is a call, and this keeps them under half of the rate limit."""


@dataclass
class ChannelChecker:
    """Finds one platform's enabled channels where the bot cannot hear or post, and logs them."""

    platform: Platform
    defaults: Settings
    store: Store
    states: StateCache
    _causes: dict[Place, str] = field(default_factory=dict, init=False)

    @property
    def causes(self) -> list[str]:
        """The distinct reasons that the latest checks have found."""
        return sorted(set(self._causes.values()))

    async def check_all(self) -> None:
        """Go slowly through every channel that has a setting of its own and a detector on."""
        checked = set()
        for server in await self.store.servers.changed_since(0.0):
            name, _, server_id = server.partition(":")
            if name != self.platform.name:
                continue
            state = await self.states.get(server)
            for place in (Place(server_id, scope) for scope in state.overrides):
                if place.channel != SERVER_WIDE and state.settings(self.defaults, place).detectors:
                    await asyncio.sleep(SECONDS_PER_CHANNEL)
                    await self._check(server, place)
                    checked.add(place)
        self._causes = {place: cause for place, cause in self._causes.items() if place in checked}

    async def _check(self, server: str, place: Place) -> None:
        if not self.platform.connected:
            return
        try:
            cause = await self.platform.why_cannot_post(place)
        except PlatformError:
            return
        before = self._causes.pop(place, None)
        if cause:
            self._causes[place] = cause
            if cause != before:
                fields = {"server": server, "channel": place.channel, "cause": cause}
                log.warning("an enabled channel is out of reach", extra=fields)
