"""The shared command declarations, rendered as Discord's slash commands and context menu."""

import inspect
import logging
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any

import discord
from discord import app_commands

from bot import events
from bot.commands import FLAG_ACTION, GROUPS
from bot.commands.declaration import Group, Option, Subcommand
from bot.platforms.discord.translate import is_admin, is_from_person, place_of, to_message

log = logging.getLogger(__name__)

Answerer = Callable[[events.Command | events.Flag], Awaitable[str]]
MAX_SUGGESTIONS = 25
MAX_CHOICE_CHARS = 100
UNKNOWN_PLACE = "I can't tell which channel this is. Try again in a server's text channel."
UNSEEN_PLACE = "I can't see this channel, so I take no feedback from it."
ASKER: ContextVar[discord.User | discord.Member | None] = ContextVar("asker", default=None)
"""Who ran the command that this task is answering. It spares a request for their roles."""


class Commands(app_commands.CommandTree[discord.Client]):
    """Every command, for servers only, with private answers."""

    def __init__(self, client: discord.Client, answer: Answerer) -> None:
        super().__init__(
            client,
            allowed_contexts=app_commands.AppCommandContext(guild=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
        )
        self._answer = answer
        for group in GROUPS:
            self.add_command(self._render_group(group))
        self.add_command(app_commands.ContextMenu(name=FLAG_ACTION, callback=self._flag))

    async def on_error(
        self, interaction: discord.Interaction, error: app_commands.AppCommandError, /
    ) -> None:
        """Log the kind of failure only: its message may quote the member or a token."""
        cause = type(error.__cause__ or error).__name__
        log.warning("a Discord command failed", extra={"cause": cause})

    def _render_group(self, group: Group) -> app_commands.Group:
        rendered = app_commands.Group(name=group.name, description=group.summary, guild_only=True)
        if group.admin_only:
            # This only hides the command, and a server can overrule it; the engine checks.
            rendered.default_permissions = discord.Permissions(manage_guild=True)
        for subcommand in group.subcommands:
            rendered.add_command(self._render(group, subcommand))
        return rendered

    def _render(self, group: Group, subcommand: Subcommand) -> app_commands.Command[Any, ..., None]:
        async def run(interaction: discord.Interaction, **values: str | None) -> None:
            await interaction.response.defer(ephemeral=True)
            answer = UNKNOWN_PLACE
            if place := place_of(interaction.channel):
                ASKER.set(interaction.user)
                member, admin = str(interaction.user.id), is_admin(interaction.permissions)
                given = {name: value for name, value in values.items() if value is not None}
                answer = await self._answer(
                    events.Command(place, member, group.name, subcommand.name, admin, given)
                )
            await _send_privately(interaction, answer)

        options = subcommand.options
        # discord.py reads a command's options from its callback's signature.
        first = inspect.Parameter("interaction", inspect.Parameter.POSITIONAL_ONLY)
        run.__signature__ = inspect.Signature([first, *map(_parameter, options)])  # type: ignore[attr-defined]
        command: app_commands.Command[Any, ..., None] = app_commands.Command(
            name=subcommand.name, description=subcommand.summary, callback=run
        )
        app_commands.describe(**{option.name: option.description for option in options})(command)
        app_commands.choices(**{o.name: _choices(o.choices) for o in options if o.choices})(command)
        for option in options:
            if option.suggestions:
                command.autocomplete(option.name)(_suggester(option))
        return command

    async def _flag(self, interaction: discord.Interaction, message: discord.Message) -> None:
        await interaction.response.defer(ephemeral=True, thinking=True)
        answer, place = UNSEEN_PLACE, place_of(interaction.channel)
        if place and interaction.app_permissions.view_channel:
            member, by_bot = str(interaction.user.id), not is_from_person(message)
            answer = await self._answer(events.Flag(to_message(message, place), member, by_bot))
        await _send_privately(interaction, answer)


async def _send_privately(interaction: discord.Interaction, text: str) -> None:
    await interaction.followup.send(text, ephemeral=True, suppress_embeds=True)


def _parameter(option: Option) -> inspect.Parameter:
    default = inspect.Parameter.empty if option.required else None
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(option.name, kind, default=default, annotation=str)


def _choices(values: tuple[str, ...]) -> list[app_commands.Choice[str]]:
    return [app_commands.Choice(name=value, value=value) for value in values]


def _suggester(option: Option) -> Callable[[discord.Interaction, str], Any]:
    async def suggest(_: discord.Interaction, typed: str) -> list[app_commands.Choice[str]]:
        typed = typed.strip()
        matches = tuple(value for value in option.suggestions if typed.lower() in value.lower())
        # What was typed comes first, or Enter would turn "30" into the suggested "300".
        own = (typed,) if _is_valid(option, typed) else ()
        return _choices(tuple(dict.fromkeys(own + matches))[:MAX_SUGGESTIONS])

    return suggest


def _is_valid(option: Option, typed: str) -> bool:
    try:
        option.parse(typed)
    except ValueError:
        return False
    return 0 < len(typed) <= MAX_CHOICE_CHARS
