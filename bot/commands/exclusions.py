"""`exclude`, `unexclude` and `exclusions`: members, roles and words that the bot leaves alone."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from bot import policy
from bot.commands import wording
from bot.commands.context import Context
from bot.commands.declaration import Option, subcommand
from bot.commands.guesses import echo
from bot.commands.parser import Mistake
from bot.settings.values import UNPRINTABLE
from bot.settings.words import searchable

KEYS = {"member": "excluded_members", "role": "excluded_roles", "word": "excluded_words"}
MAX_OF_EACH_KIND = 200
MAX_PHRASE_CHARS = 40

_PAGE_LINES = 20
_NAMED_IN_ANSWER = 10
_MAX_TYPED_CHARS = 4000
_MENTION = re.compile(r"<@([!&]?)(\w{1,32})>")
_ID = re.compile(r"\d{15,20}|[UW](?=[A-Z]*\d)[A-Z0-9]{6,15}")
_KIND = re.compile(r"(member|user|role|word|phrase)s?:?(?:\s+|$)", re.IGNORECASE)
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')
_UNDOING = ("remove", "undo", "delete", "clear", "off", "none", "reset", "stop", "not", "no")


class Exclusion(NamedTuple):
    """One member id, role id or phrase."""

    kind: str
    value: str

    @property
    def identity(self) -> tuple[str, str]:
        """What two exclusions share when they match the same messages."""
        return self.kind, searchable(self.value) if self.kind == "word" else self.value

    def __str__(self) -> str:
        """Spell it for the log, from which `show` restores the mentions."""
        return {"member": "<@{}>", "role": "<@&{}>", "word": '"{}"'}[self.kind].format(self.value)


def _target(verb: str) -> Option:
    return Option("target", f"A @member, a @role, or words to {verb}", required=True, prose=True)


@subcommand("exclude", "Never joke about a member, a role or some words", _target("leave alone"))
async def exclude(context: Context, target: str) -> str:
    """Add exclusions, which hold on the whole server for jokes and sarcasm marks alike."""
    typed = target.lower().split()
    if typed in (["list"], ["show"]):
        return await exclusions.run(context)
    for word in (typed[0], typed[-1]):
        if word in _UNDOING:
            raise Mistake(
                f"To undo an exclusion, use unexclude. To exclude {echo(word)}, put it in quotes."
            )
    named = _parse(context, re.sub(r"(?i)^add\s+", "", target))
    async with context.editing():
        current = _current(context)
        new = {identity: each for identity, each in named.items() if identity not in current}
        if not new:
            return f"Already excluded: {_names(context, named.values())}."
        await _store(context, "exclude", new.values(), (current | new).values())
    lines = []
    if people := [each for each in new.values() if each.kind != "word"]:
        lines.append(f"I will leave all messages from {_names(context, people)} alone.")
    if words := [each for each in new.values() if each.kind == "word"]:
        which = "any of " if len(words) > 1 else ""
        lines.append(f"I will leave alone every message with {which}{_names(context, words)}.")
    lines.append("That holds on the whole server. `/twss-admin unexclude` undoes it.")
    return "\n".join(lines)


@subcommand("unexclude", "Undo an exclusion", _target("allow again"))
async def unexclude(context: Context, target: str) -> str:
    """Remove exclusions. A member's own opt-out is not one, and is never mentioned."""
    async with context.editing():
        current = _current(context)
        phrase = Exclusion("word", target[:_MAX_TYPED_CHARS])
        is_phrase = phrase.identity in current and not target.startswith(("<@", "@"))
        named = {phrase.identity: phrase} if is_phrase else _parse(context, target)
        gone = [current.pop(identity) for identity in named if identity in current]
        if not gone:
            return (
                f"Not excluded, so nothing was changed: {_names(context, named.values())}. "
                "`/twss-admin exclusions` shows what is."
            )
        await _store(context, "unexclude", gone, current.values())
    return f"No longer excluded: {_names(context, gone)}."


def _parse_page(text: str) -> int:
    if not re.fullmatch(r"[1-9]\d{0,2}", text):
        raise ValueError("a page is a number from 1")
    return int(text)


@subcommand(
    "exclusions",
    "List what is excluded",
    Option("page", "Which page of a long list", parse=_parse_page),
)
async def exclusions(context: Context, page: int = 1) -> str:
    """List the exclusions, a page at a time."""
    current = list(_current(context).values())
    if not current:
        return "Nothing is excluded. `/twss-admin exclude` takes a @member, a @role or words."
    pages = math.ceil(len(current) / _PAGE_LINES)
    page = min(page, pages)
    shown = current[(page - 1) * _PAGE_LINES : page * _PAGE_LINES]
    lines = [
        "I leave these alone on the whole server:",
        *(f"• {each.kind.capitalize()}: {show(context, str(each))}" for each in shown),
    ]
    if page < pages:
        lines.append(f"Page {page} of {pages}. Next: `/twss-admin exclusions {page + 1}`.")
    return "\n".join(lines)


def summary(context: Context) -> str:
    """Count the exclusions of each kind."""
    counts = {kind: len(getattr(context.settings, key)) for kind, key in KEYS.items()}
    return ", ".join(wording.count(n, kind) for kind, n in counts.items() if n) or "nothing"


def show(context: Context, text: str) -> str:
    """Escape a text that names exclusions, turning its members and roles into mentions."""
    platform = context.platform
    start, *rest = _MENTION.split(text)
    shown = platform.escape(start)
    for sign, name, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        # Only Discord has roles, so this is its markup.
        shown += f"<@&{name}>" if sign == "&" else platform.mention_member(name)
        shown += platform.escape(after)
    return shown


def _current(context: Context) -> dict[tuple[str, str], Exclusion]:
    stored = ((kind, getattr(context.settings, key)) for kind, key in KEYS.items())
    return _by_identity(Exclusion(kind, value) for kind, values in stored for value in values)


def _by_identity(items: Iterable[Exclusion]) -> dict[tuple[str, str], Exclusion]:
    return {each.identity: each for each in items}


def _names(context: Context, items: Iterable[Exclusion]) -> str:
    return show(context, wording.some(list(map(str, items)), _NAMED_IN_ANSWER))


async def _store(
    context: Context, verb: str, changed: Iterable[Exclusion], kept: Iterable[Exclusion]
) -> None:
    lists: dict[str, list[str]] = {key: [] for key in KEYS.values()}
    for kind, value in kept:
        lists[KEYS[kind]].append(value)
        if len(lists[KEYS[kind]]) > MAX_OF_EACH_KIND:
            raise Mistake(f"A server can exclude {MAX_OF_EACH_KIND} {kind}s at most.")
    await context.change("everywhere", f"{verb} {wording.some(list(map(str, changed)), 3)}", lists)


def _parse(context: Context, text: str) -> dict[tuple[str, str], Exclusion]:
    """Read mentions, ids after `member` or `role`, phrases in quotes, and words."""
    if len(text) > _MAX_TYPED_CHARS:
        raise Mistake(f"That is longer than {_MAX_TYPED_CHARS:,} characters.")
    for label, member in sorted(context.command.mentions.items(), key=lambda pair: -len(pair[0])):
        text = re.sub(rf"(?<!<){re.escape(label)}(?![\w-])", f"<@{member}>", text)
    kind = ""
    if stated := _KIND.match(text):
        word = stated[1].lower()
        kind, text = {"user": "member", "phrase": "word"}.get(word, word), text[stated.end() :]
    found = [Exclusion("role" if s == "&" else "member", n) for s, n in _MENTION.findall(text)]
    has_mentions, text = bool(found), _MENTION.sub(" ", text)
    found += [_phrase(each) for each in _QUOTED.findall(text)]
    text = re.sub(r"(?i)\severywhere\s*$", "", _QUOTED.sub(" ", text))
    for part in map(str.strip, text.split(",") if "," in text else text.split()):
        if part and not (has_mentions and part.lower() in ("and", "&")):
            found.append(_unmarked(context, kind or ("member" if has_mentions else ""), part))
    if not found:
        raise Mistake("Name a member, a role or some words.")
    for each in found:
        if each.kind == "role" and context.platform.name != "discord":
            raise Mistake("Only Discord has roles. Exclude the members themselves.")
        if each == ("role", context.command.place.server):
            raise Mistake("To leave everyone alone, use disable everywhere.")
    return _by_identity(found)


def _unmarked(context: Context, kind: str, text: str) -> Exclusion:
    """Read what is neither a mention nor in quotes. A name must not be stored as a word or id."""
    if text.startswith(("#", "<#")):
        raise Mistake("To leave a channel alone, use disable in it.")
    if kind in ("member", "role"):
        is_self = policy.has_one_member(context.server) and text == context.command.member
        if _ID.fullmatch(text) or is_self:
            return Exclusion(kind, text)
    elif not text.startswith("@") and (kind or not _ID.fullmatch(text)):
        return _phrase(text)
    raise Mistake(
        f"I cannot tell who {echo(text)} is. Type @ and pick from the list, or give an id after "
        '"member" or "role". For a word, put it in quotes.'
    )


def _phrase(text: str) -> Exclusion:
    text = " ".join(text.split())
    if len(text) > MAX_PHRASE_CHARS or not searchable(text) or UNPRINTABLE.search(text):
        raise Mistake(
            f"I cannot exclude {echo(text)}: a word or phrase needs a letter, digit or emoji, "
            f"and has {MAX_PHRASE_CHARS} characters at most."
        )
    return Exclusion("word", text)
