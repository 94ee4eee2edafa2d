"""A typed line, or a platform's native options, into a subcommand's arguments."""

import difflib
from collections.abc import Iterable, Mapping

from bot.commands.declaration import Group, Option, Subcommand

_SYNONYMS = {
    "joke": "jokes",
    "twss": "jokes",
    "here": "channel",
    "server": "everywhere",
    "opt-in": "opted-in",
    "optin": "opted-in",
    "opt-out": "optout",
}
_LONGEST_ECHO = 40


class Mistake(Exception):
    """A command that cannot be carried out as typed. The message is plain text."""


def find_subcommand(group: Group, word: str) -> Subcommand:
    """Look a subcommand up by name, in any letter case."""
    by_name = {each.name: each for each in group.subcommands}
    if found := by_name.get(word.lower().replace("-", "")):
        return found
    raise Mistake(_unknown(word, by_name))


def split_options(subcommand: Subcommand, text: str) -> dict[str, str]:
    """Share a line out among the options: choices by their words, in any order, then the rest."""
    free = next((option for option in subcommand.options if not option.choices), None)
    if free and free.prose:
        return _split_prose(subcommand, free, text.strip())
    values: dict[str, str] = {}
    rest = []
    for word in text.split():
        option = next((each for each in subcommand.options if _choice(each, word)), None)
        if option is None:
            rest.append(word)
        elif option.name in values:
            raise Mistake(f"Give only one {option.name}.")
        else:
            values[option.name] = word
    if rest and free is None:
        raise Mistake(_unknown(rest[0], (c for each in subcommand.options for c in each.choices)))
    return values | ({free.name: " ".join(rest)} if rest and free else {})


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
            raise Mistake(_unknown(value, option.choices))
        try:
            arguments[option.name] = option.parse(choice or value)
        except ValueError as error:
            raise Mistake(f'"{_short(value)}" will not do: {error}.') from None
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


def _split_prose(subcommand: Subcommand, free: Option, text: str) -> dict[str, str]:
    """Take free text whole, but for an `everywhere` at either end; quotes protect even that."""
    words = text.split()
    if len(words) > 1 and any(option.name == "scope" for option in subcommand.options):
        for edge in (0, -1):
            if words[edge].lower() == "everywhere":
                del words[edge]
                return {free.name: " ".join(words), "scope": "everywhere"}
    return {free.name: text}


def _choice(option: Option, word: str) -> str | None:
    word = word.lower().replace("_", "-")
    return next((each for each in (word, _SYNONYMS.get(word)) if each in option.choices), None)


def _unknown(word: str, known: Iterable[str]) -> str:
    guesses = difflib.get_close_matches(_short(word).lower(), list(known), n=1)
    return f'I do not know "{_short(word)}".' + "".join(f" Did you mean {g}?" for g in guesses)


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_ECHO else f"{text[:_LONGEST_ECHO]}…"
