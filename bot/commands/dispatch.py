"""Checks a command, then runs it."""

from bot.commands import GROUPS
from bot.commands.context import Context
from bot.commands.parser import (
    Mistake,
    find_subcommand,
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


async def _answer(context: Context) -> str:
    command = context.command
    group = next((each for each in GROUPS if each.name == command.group.lower()), None)
    if group is None:
        return "My commands are `/twss` and `/twss-admin`. Try `/twss help`."
    if group.admin_only and not command.is_admin:
        return "Only admins can change or see my settings. For what you can do, see `/twss help`."
    name, *rest = command.text.split(maxsplit=1) or ["help"]
    if name.lower() == "help" and group.admin_only:
        return f"{listing(group)}\nSettings apply to this channel unless you add `everywhere`."
    hint = listing(group)
    try:
        subcommand = find_subcommand(group, name)
        hint = f"Usage: {usage(group, subcommand)}"
        values = command.options
        if values is None:
            values = split_options(subcommand, "".join(rest))
        return await subcommand.run(context, **parse_options(subcommand, values))
    except Mistake as mistake:
        return f"{context.platform.escape(str(mistake))} Nothing was changed.\n{hint}"
