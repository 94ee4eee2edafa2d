"""Turning typed options, or a platform's native ones, into a subcommand's arguments."""

from collections.abc import Mapping

from bot.commands.declaration import Group, Option, Subcommand
from bot.commands.guesses import echo, guess, unknown

_SYNONYMS = {
    "joke": "jokes",
    "twss": "jokes",
    "here": "channel",
    "server": "everywhere",
    "opt-in": "opted-in",
    "optin": "opted-in",
    "optedin": "opted-in",
    "off": "end",
    "stop": "end",
    "disallow": "forbid",
    "delete": "remove",
}


class Mistake(Exception):
    """A command that cannot be carried out as typed. The message is plain text."""


def split_options(subcommand: Subcommand, text: str) -> dict[str, str]:
    """Assign a line's words to options: choices in any order, and the rest to the free option."""
    free = next((option for option in subcommand.options if not option.choices), None)
    if free and free.prose:
        return _split_prose(subcommand, free, text.strip())
    values: dict[str, str] = {}
    rest = [word for word in text.split() if not _take_choice(subcommand, word, values)]
    # Joining the leftover words reads "opted in" and "every where".
    if not rest or _take_choice(subcommand, "".join(rest), values):
        return values
    if free is None:
        choices = [choice for option in subcommand.options for choice in option.choices]
        raise Mistake(unknown(rest[0], guess(rest[0], choices)))
    return values | {free.name: " ".join(rest)}


def parse_options(subcommand: Subcommand, values: Mapping[str, str]) -> dict[str, object]:
    """Check every value, and turn it into the handler's argument."""
    arguments: dict[str, object] = {}
    for option in subcommand.options:
        value = values.get(option.name, "").strip()
        if not value:
            if option.required:
                raise Mistake(f"The {option.name} is missing.")
            continue
        choice = _choice(option, value)
        if option.choices and not choice:
            raise Mistake(unknown(value, guess(value, option.choices)))
        try:
            arguments[option.name] = option.parse(choice or value)
        except ValueError as error:
            raise Mistake(f"I cannot use {echo(value)}: {error}.") from None
    return arguments


def usage(group: Group, subcommand: Subcommand) -> str:
    """Show how a subcommand is typed."""
    words = [f"/{group.name}", subcommand.name]
    for option in subcommand.options:
        word = "|".join(option.choices) or option.name.upper()
        words.append(word if option.required else f"[{word}]")
    return f"`{' '.join(words)}`"


def listing(group: Group) -> str:
    """List a group's subcommands, one a line."""
    lines = []
    for each in group.subcommands:
        needed = "".join(f" {option.name.upper()}" for option in each.options if option.required)
        lines.append(f"• `/{group.name} {each.name}{needed}`: {each.summary}")
    return "\n".join(lines)


def _take_choice(subcommand: Subcommand, word: str, values: dict[str, str]) -> bool:
    """Store a word under the option that has it as a choice, and say whether one does."""
    option = next((each for each in subcommand.options if _choice(each, word)), None)
    if option is None:
        return False
    if option.name in values:
        raise Mistake(f"Give only one {option.name}.")
    values[option.name] = word
    return True


def _split_prose(subcommand: Subcommand, free: Option, text: str) -> dict[str, str]:
    """Take free text whole, except a choice that is declared before it and an `everywhere`.

    The scope may be the first or last word. In quotation marks it is part of the text.
    """
    if len(subcommand.options) == 1:
        return {free.name: text}
    values, words, first = {}, text.split(), subcommand.options[0]
    for edge in (0, -1):
        if len(words) > free.required and words[edge].lower() == "everywhere":
            values["scope"] = words.pop(edge)
            break
    if words and first.choices:
        values[first.name] = words.pop(0)
    return values | {free.name: " ".join(words)}


def _choice(option: Option, word: str) -> str | None:
    word = word.lower().replace("_", "-")
    return next((each for each in (word, _SYNONYMS.get(word)) if each in option.choices), None)
