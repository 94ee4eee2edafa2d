"""Reads DiscordChatExporter's JSON and CSV."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, NamedTuple, Self

from bot.events import Place
from bot.replay import dates
from bot.replay.files import ExportFile
from bot.replay.messages import ExportedMessage, well_formed
from classifiers.delimited import read_rows
from classifiers.errors import UserError
from classifiers.streams import stream_json

_DIRECT_MESSAGES = "Direct Messages"
# Older versions write a number for a type that they do not know, and 19 is a reply.
_SPOKEN = ("Default", "Reply", "0", "19")
_COMMAND_ANSWERS = ("20", "23", "ChatInputCommand", "ContextMenuCommand")
_COLUMNS = ("author", "date", "content")
_NOTICES = ("Joined the server.", "Pinned a message.", "Started a thread.")
"""What the exporter writes in place of a system notice. In CSV nothing else marks one."""
_FILE_NAME = re.compile(r"(?P<server>.+?) - (?:.+? - )?(?P<channel>.+) \[(?P<id>\d+)\]")
_PART = re.compile(r"(?: \[part \d+(?: of \d+)?\])?$|^(?:\d+|part)$")


class Channel(NamedTuple):
    """Where a file's messages were sent."""

    place: Place
    name: str
    is_direct: bool

    @classmethod
    def from_json(cls, guild: dict[str, Any], channel: dict[str, Any]) -> Self:
        """Read the top of a JSON file, where a thread's `category` is its parent channel."""
        server, own = guild.get("name") or "", str(channel["id"])
        kind = str(channel.get("type"))
        if "Thread" in kind and (parent := channel.get("categoryId")):
            return cls(Place(server, str(parent), f"{parent}:{own}"), channel["category"], False)
        is_direct = kind.startswith("Direct") or str(guild.get("id")) in ("0", "@me")
        return cls(Place(server, own), channel["name"], is_direct)

    @classmethod
    def from_path(cls, path: PurePath) -> Self:
        """Read a CSV file's name. Parts that are only numbered take their folder's."""
        if found := _FILE_NAME.match(path.stem):
            place = Place(found["server"], found["id"])
            return cls(place, found["channel"], found["server"] == _DIRECT_MESSAGES)
        name = _PART.sub("", path.stem) or path.parent.name
        is_direct = name.startswith(_DIRECT_MESSAGES) or path.parent.name == _DIRECT_MESSAGES
        return cls(Place("", name), name, is_direct)


def read_json(file: ExportFile, channel: Channel) -> Iterator[ExportedMessage]:
    """Yield what members and bots said."""
    with file.open() as text:
        items = (item for key, item in stream_json(text, "messages") if key == "messages")
        for number, item in enumerate(items, 1):
            with well_formed(f"{file.name}, message {number},"):
                if str(item.get("type", "Default")) in (*_SPOKEN, *_COMMAND_ANSWERS):
                    yield _message(item, channel)


def _message(item: dict[str, Any], channel: Channel) -> ExportedMessage:
    author, text, prefix = item["author"], item["content"] or "", channel.place.channel
    is_member = not author.get("isBot") and str(item.get("type", "Default")) in _SPOKEN
    if not is_member:
        embeds = item.get("embeds") or ()
        parts = (embed.get(key) for embed in embeds for key in ("title", "description"))
        text = "\n".join(filter(None, (text, *parts)))
    reply_to = (item.get("reference") or {}).get("messageId")
    return ExportedMessage(
        channel.place,
        f"{prefix}:{item['id']}",
        str(author["id"]),
        text,
        dates.to_seconds(item["timestamp"]),
        f"{prefix}:{reply_to}" if reply_to else None,
        channel_name=channel.name,
        author_name=author.get("nickname") or author.get("name") or str(author["id"]),
        is_member=is_member,
    )


def read_csv(
    file: ExportFile, channel: Channel, order: dates.DateOrder | None
) -> Iterator[ExportedMessage]:
    """Yield each row as a member's message, since CSV does not say who is a bot."""
    last_time, repeats = 0.0, Counter[str]()
    for place, row in _rows(file):
        date, text, name = (
            row.get("date", "").strip(),
            row.get("content", ""),
            row.get("author", ""),
        )
        if not order and dates.is_ambiguous(date):
            order = dates.infer_order(each.get("date", "") for _, each in _rows(file))
            if not order:
                raise UserError(
                    f"{place}: the date {date[:40]!r} can be read two ways. "
                    "Add --dates day-first or --dates month-first."
                )
        try:
            time = dates.to_seconds(date, order)
        except (ValueError, ArithmeticError):
            raise UserError(f"{place}: {date[:40]!r} is not a date and time.") from None
        if text in _NOTICES:
            continue
        # A spreadsheet turns ids into 4.12E+17, which many members would share.
        author = member_id if (member_id := row.get("authorid", "").strip()).isdigit() else name
        # There are no message ids, so one is made that is the same in an overlapping export.
        digest = hashlib.sha256(f"{time} {author} {text}".encode()).hexdigest()[:16]
        if time != last_time:
            last_time, repeats = time, Counter()
        repeats[digest] += 1
        with well_formed(place):
            yield ExportedMessage(
                channel.place,
                f"{channel.place.channel}:{digest}-{repeats[digest]}",
                author,
                text,
                time,
                channel_name=channel.name,
                author_name=name,
                is_member=True,
            )


def _rows(file: ExportFile) -> Iterator[tuple[str, dict[str, str]]]:
    with file.open() as text:
        yield from read_rows(text, _COLUMNS)
