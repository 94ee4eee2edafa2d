"""Publishing the slash commands. The bot serves whether or not Discord takes them."""

import asyncio
import logging

import discord

from bot.platforms.discord.calls import describe
from bot.platforms.discord.commands import Commands
from bot.platforms.network import NETWORK_ERRORS, Network

log = logging.getLogger(__name__)

WAIT_SECONDS = 2.0
RETRY_SECONDS = 600.0
HAS_ENTRY_POINT = 50240
SLOW = "Discord has not taken the slash commands yet, so they may be missing or out of date."


class CommandPublisher:
    """Tries in the background until it succeeds."""

    def __init__(self, tree: Commands, network: Network) -> None:
        self._tree, self._network = tree, network
        self._task: asyncio.Task[None] | None = None
        self.problem: str | None = None

    async def start(self) -> None:
        """Begin, and return after the first try or `WAIT_SECONDS`, whichever is sooner."""
        tried = asyncio.Event()
        self._task = asyncio.create_task(self._keep_trying(tried))
        try:
            await asyncio.wait_for(tried.wait(), WAIT_SECONDS)
        except TimeoutError:
            self.problem = self.problem or SLOW

    def stop(self) -> None:
        """Give up."""
        if self._task:
            self._task.cancel()

    async def _keep_trying(self, tried: asyncio.Event) -> None:
        while True:
            self.problem = await self._try()
            tried.set()
            if self.problem is None:
                return
            log.warning("the slash commands were not published", extra={"cause": self.problem})
            await asyncio.sleep(RETRY_SECONDS)

    async def _try(self) -> str | None:
        """Return why the commands could not be published, or None."""
        causes = []
        for publish in (self._tree.sync, self._publish_singly):
            try:
                await publish()
            except discord.HTTPException as error:
                causes.append(describe(error))
                log.warning("Discord refused the slash commands", extra={"cause": causes[-1]})
                if error.code != HAS_ENTRY_POINT:
                    break
            except NETWORK_ERRORS as error:
                return f"The slash commands may be missing. {self._network.failure(error)}"
            else:
                return None
        return f"Discord refused the slash commands ({causes[0]}), so they may be missing."

    async def _publish_singly(self) -> None:
        """An app with an Activity has an entry point command, which a sync may not remove."""
        client = self._tree.client
        assert client.application_id is not None
        for command in self._tree.get_commands():
            payload = command.to_dict(self._tree)
            await client.http.upsert_global_command(client.application_id, payload)  # type: ignore[arg-type]
