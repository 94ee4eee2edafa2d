"""Finding the subcommand that a typed line names."""

import re
import unicodedata

from bot.commands.declaration import Group, Subcommand
from bot.commands.guesses import guess, unknown
from bot.commands.parser import Mistake

_ALIASES = {
    "optmein": "optin",
    "forgetme": "forget",
    "unpause": "resume",
    "include": "unexclude",
    "excluded": "exclusions",
    "wording": "wordings",
    "replies": "wordings",
}
_ADMIN_ALIASES = _ALIASES | {"unhush": "hush end"}
# Opting out is harmless and may be urgent, so polite and wordy forms of it go through.
_OPT_OUT = re.compile(
    r"(please)?(iwantto|idliketo)?(opt(me|ed|ing)?(out|off)|unsubscribe|leavemealone|ignoreme)"
    r"(please|pls|thanks|now|me|everywhere|here|of|for|from|good|this|all|jokes|the|bot|server)*"
)
_JOINERS = re.compile(r"[-_‐‑–—]")
_STOP_WORDS = ("stop", "off", "out", "no", "leave", "mute", "quiet", "silence", "shut", "shutup")
_LONGEST_NAME_WORDS = 3
_LONGEST_NAME_CHARS = 60


def match_subcommand(group: Group, line: str) -> tuple[Subcommand, str] | None:
    """Return the subcommand that a line starts with, and the rest of the line.

    Letter case, and hyphens or spaces inside a name, do not matter: `Opt out` is `optout`.
    """
    by_name = {each.name: each for each in group.subcommands}
    if "optout" in by_name and len(line) <= _LONGEST_NAME_CHARS and _OPT_OUT.fullmatch(_bare(line)):
        return by_name["optout"], ""
    aliases = _ADMIN_ALIASES if group.admin_only else _ALIASES
    for length in range(_LONGEST_NAME_WORDS, 0, -1):
        words = line.split(maxsplit=length)
        parts = [_JOINERS.sub("", word).lower() for word in words[:length]]
        typed = "".join(parts)
        name, *implied = aliases.get(typed, typed).split(" ")
        if name in by_name and all(parts) and (length == 1 or parts[0] not in _takes_text(group)):
            return by_name[name], " ".join(implied + words[length:])
    return None


def unknown_subcommand(group: Group, line: str) -> Mistake:
    """Explain that a line names no subcommand, with what it may have meant."""
    names = [each.name for each in group.subcommands]
    first, *rest = line.split(maxsplit=2)
    if _bare(first) in _STOP_WORDS:
        guesses = ["pause", "disable"] if group.admin_only else ["hush", "optout"]
    else:
        guesses = guess(first, names) or guess("".join([first, *rest[:1]]), names)
    return Mistake(unknown(first, guesses))


def _takes_text(group: Group) -> set[str]:
    """Name the subcommands whose next word may be anything, and so is no part of a name."""
    return {each.name for each in group.subcommands if any(o.prose for o in each.options)}


def _bare(text: str) -> str:
    """Keep only the letters and digits, in lower case."""
    plain = unicodedata.normalize("NFKC", text[:_LONGEST_NAME_CHARS]).casefold()
    return "".join(filter(str.isalnum, plain))
