"""`reply` and `wordings`: what the bot says."""

from collections.abc import Sequence

from bot.commands import wording
from bot.commands.context import SCOPE, Context
from bot.commands.declaration import Option, subcommand
from bot.commands.parser import Mistake
from bot.settings import values
from bot.settings.values import MAX_WORDINGS, Mode

_SHOWN_CHARS = 80


@subcommand(
    "reply",
    "Set what the bot says",
    Option("text", "What to say", required=True, parse=values.parse_reply, prose=True),
    SCOPE,
)
async def reply(context: Context, text: str, scope: str = "channel") -> str:
    """Make one wording the only one."""
    before = context.settings_in(context.scope_id(scope)).wordings
    where = await context.change(scope, f'reply "{text}"', {"reply": text})
    quoted = context.quote(text, values.MAX_REPLY_CHARS)
    lines = [
        f"My reply {where} is now {quoted}.{_notes(context, scope)}",
        "To take turns between several, use `/twss-admin wordings add`.",
    ]
    if len(before) > 1:
        lines += ["It replaces these:", _numbered(context, before)]
    return "\n".join(lines)


@subcommand(
    "wordings",
    "List, add or remove replies, which take turns",
    Option("action", "What to do (default: list)", choices=("list", "add", "remove")),
    Option(
        "text",
        "The reply to add, or the number of the one to remove",
        parse=values.parse_reply,
        prose=True,
    ),
    SCOPE,
)
async def wordings(
    context: Context, action: str = "list", text: str = "", scope: str = "channel"
) -> str:
    """List or edit a scope's wordings. Its first edit starts from the inherited ones."""
    scope_id = context.scope_id(scope)
    if (action == "list") == bool(text):
        raise Mistake("Say whether to add or remove it." if text else "The text is missing.")
    async with context.editing():
        current = list(context.settings_in(scope_id).wordings)
        if action != "list":
            changed = (_add if action == "add" else _remove)(current, text)
            await context.change(scope, f'{action} wording "{changed}"', {"reply": current})
    turns = "these in turn" if len(current) > 1 else "this"
    done = {"add": "Added. ", "remove": "Removed. "}.get(action, "")
    heading = f"{done}I reply with {turns} {context.where(scope_id)}:"
    return f"{heading}\n{_numbered(context, current)}{_notes(context, scope)}"


def summary(context: Context) -> str:
    """Show the first wording in force, and count the others."""
    first, *others = context.settings.wordings
    more = f" and {wording.count(len(others), 'other')}, in turn" if others else ""
    return context.quote(first) + more


def _add(current: list[str], text: str) -> str:
    if text in current:
        raise Mistake("I already have that wording.")
    if len(current) >= MAX_WORDINGS:
        raise Mistake(f"I can have {MAX_WORDINGS} wordings at most, so remove one first.")
    current.append(text)
    return text


def _remove(current: list[str], text: str) -> str:
    by_text = {each.casefold(): each for each in current}
    by_number = {str(number): each for number, each in enumerate(current, 1)}
    found = (by_text | by_number).get(text.casefold())
    if found is None:
        raise Mistake(f"I have no such wording. Give its number, from 1 to {len(current)}.")
    if len(current) == 1:
        raise Mistake("That is my only wording, so add another first.")
    current.remove(found)
    return found


def _numbered(context: Context, texts: Sequence[str]) -> str:
    return "\n".join(f"{n}. {context.quote(text, _SHOWN_CHARS)}" for n, text in enumerate(texts, 1))


def _notes(context: Context, scope: str) -> str:
    mode = context.settings_in(context.scope_id(scope)).mode
    unused = f"\nThe mode is {mode}, though, so I post no replies." if mode != Mode.REPLY else ""
    return unused + context.exceptions(scope, "reply")
