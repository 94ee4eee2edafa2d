"""Checks a command, then runs it."""

from bot.commands import ADMINS, GROUPS, MEMBERS, consent
from bot.commands.context import Context
from bot.commands.declaration import Group
from bot.commands.guesses import with_opposite
from bot.commands.names import match_subcommand, unknown_subcommand
from bot.commands.parser import (
    Mistake,
    listing,
    parse_options,
    split_options,
    usage,
)
from bot.engine.inbox import Engine, PlatformInbox
from bot.events import Command

MAX_ANSWER_CHARS = 1990
"""Discord refuses more than 2,000."""


async def run_command(engine: Engine, inbox: PlatformInbox, command: Command) -> str:
    """Answer a command. One that is mistyped, or not allowed, changes nothing."""
    server = inbox.server_key(command.place.server)
    context = Context(
        config=engine.config,
        defaults=engine.defaults,
        store=engine.store,
        states=engine.states,
        scorer=engine.scorer,
        outcomes=engine.outcomes,
        platform=inbox.platform,
        platform_problems=inbox.platform_problems,
        sender=inbox.sender,
        now=inbox.clock(),
        command=command,
        server=server,
        state=await engine.states.reload(server),
    )
    answer = await _answer(context)
    if len(answer) <= MAX_ANSWER_CHARS:
        return answer
    # Cutting between lines keeps markup and escapes whole.
    return answer[:MAX_ANSWER_CHARS].rpartition("\n")[0] + "\n…"


def is_consent_request(command: Command) -> bool:
    """Say whether a command is `optout` or `forget`, however it is spelled."""
    found = command.group.lower() == MEMBERS.name and match_subcommand(MEMBERS, command.text)
    return bool(found and found[0] in (consent.optout, consent.forget))


async def _answer(context: Context) -> str:
    command = context.command
    group = next((each for each in GROUPS if each.name == command.group.lower()), None)
    if group is None:
        return "My commands are `/twss` and `/twss-admin`. Try `/twss help`."
    line = command.text.strip() or "help"
    if group.admin_only and not command.is_admin:
        instead = _in_other_group(group, line) or "For what you can do, see `/twss help`."
        return f"Only admins can change or see my settings. {instead}"
    if group.admin_only and line.split(maxsplit=1)[0].lower() == "help":
        return f"{listing(group)}\nMost settings are for this channel, unless you add `everywhere`."
    hint = listing(group)
    try:
        if (found := match_subcommand(group, line)) is None:
            if elsewhere := _in_other_group(group, line):
                return f"{elsewhere} Nothing was changed.\n{hint}"
            raise unknown_subcommand(group, line)
        subcommand, rest = found
        # The opposite is shown too, because `optin off` may have meant `optout`.
        pair = with_opposite(subcommand.name)
        both = (usage(group, each) for each in group.subcommands if each.name in pair)
        hint = f"Usage: {' or '.join(both)}"
        values = split_options(subcommand, rest) if command.options is None else command.options
        return await subcommand.run(context, **parse_options(subcommand, values))
    except Mistake as mistake:
        return f"{context.platform.escape(str(mistake))} Nothing was changed.\n{hint}"


def _in_other_group(group: Group, line: str) -> str | None:
    """Point to the same subcommand under the other slash command, if it is there."""
    other = MEMBERS if group.admin_only else ADMINS
    if (found := match_subcommand(other, line)) is None:
        return None
    who = ", which is for admins" if other.admin_only else ""
    return f"You may want {usage(other, found[0])}{who}."
