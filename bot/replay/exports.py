"""Tells an export's files apart by what they hold, and sends each to its reader."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from bot.replay import discord
from bot.replay.dates import DateOrder
from bot.replay.files import ExportFile, export_files
from bot.replay.messages import ExportedMessage, well_formed
from bot.replay.slack import DAY_FILE, LISTINGS, SlackReader
from classifiers.delimited import NoHeaderError
from classifiers.errors import UserError
from classifiers.streams import stream_json

_DISCORD_HEADER = {"guild", "channel"}
_DUMP_HEADER = {"channel_id", "name"}


@dataclass
class Contents:
    """What became of an export's files."""

    read: int = 0
    has_csv: bool = False
    private: int = 0
    """Files of DMs, and of other conversations that the bot never hears."""
    unknown: list[str] = field(default_factory=list)
    """The names of the files that are in no known format."""


class ExportReader:
    """Reads all the files of one export."""

    def __init__(self, files: Sequence[ExportFile], date_order: DateOrder | None) -> None:
        self.contents = Contents()
        self._date_order = date_order
        self._slack = SlackReader()
        self._files = []
        self._slack_folders: set[PurePath] = set()
        paths = {file.path for file in files}
        for file in files:
            path = file.path
            if path.name in LISTINGS and _first_character(file) == "[":
                self._slack.read_listing(file)
                self._slack_folders.add(path.parent)
            elif not _is_attachment(path, paths) and not _has_json_twin(path, paths):
                self._files.append(file)

    def __len__(self) -> int:
        return len(self._files)

    def __iter__(self) -> Iterator[Iterator[ExportedMessage]]:
        """Yield each file's messages, in the file's own order."""
        return map(self._read, self._files)

    def _read(self, file: ExportFile) -> Iterator[ExportedMessage]:
        if not (first := _first_character(file)):
            raise UserError(f"{file.name} is damaged: it is empty.")
        suffix = file.path.suffix.lower()
        is_json = suffix == ".json" or (suffix != ".csv" and first in "[{")
        try:
            messages = self._json_reader(file, first) if is_json else self._csv_reader(file)
            yield from messages or ()
        except (NoHeaderError, _UnknownFormatError):
            # Slack puts logs and other lists beside its listings.
            if file.path.parent not in self._slack_folders:
                self.contents.unknown.append(file.name)
        else:
            self.contents.read += messages is not None
            self.contents.private += messages is None
            self.contents.has_csv |= messages is not None and not is_json

    def _csv_reader(self, file: ExportFile) -> Iterator[ExportedMessage] | None:
        channel = discord.Channel.from_path(file.path)
        return None if channel.is_direct else discord.read_csv(file, channel, self._date_order)

    def _json_reader(self, file: ExportFile, first: str) -> Iterator[ExportedMessage] | None:
        """Return a file's messages, or None if the bot would never hear them."""
        folder, is_day = file.path.parent, DAY_FILE.fullmatch(file.path.name)
        header: dict[str, Any] = {"ts": ""} if is_day and first == "[" else _header(file)
        with well_formed(file.name):
            if first == "[" and "ts" in header:
                is_heard = self._slack.is_heard(folder.parent, folder.name)
                return self._slack.read(file, folder.parent, folder.name) if is_heard else None
            if first == "{" and "channel_id" in header:
                channel_id, name = header["channel_id"], header.get("name") or header["channel_id"]
                is_heard = self._slack.is_heard(folder, channel_id, name)
                return self._slack.read(file, folder, name) if is_heard else None
            if first == "{" and header.keys() & _DISCORD_HEADER:
                channel = discord.Channel.from_json(header.get("guild", {}), header["channel"])
                return None if channel.is_direct else discord.read_json(file, channel)
        if is_day:
            raise UserError(f"{file.name} is damaged: it is not a list of messages.")
        raise _UnknownFormatError


class _UnknownFormatError(Exception):
    pass


@contextmanager
def open_export(path: Path, date_order: DateOrder | None) -> Iterator[ExportReader]:
    """Lend an export's reader, and afterwards fail if no file was in a known format."""
    with export_files(path) as files:
        yield (reader := ExportReader(files, date_order))
    if not reader.contents.read and not reader.contents.private:
        raise UserError(
            f"{path} is not a Slack export, nor DiscordChatExporter's JSON, nor its CSV with the "
            "columns Author, Date and Content. See docs/replay.md."
        )


def _is_attachment(path: PurePath, paths: set[PurePath]) -> bool:
    """slackdump keeps them in `attachments`, or in a dump in a folder named like its channel."""
    folder = path.parent
    in_dump = folder.name.isupper() and folder.parent / f"{folder.name}.json" in paths
    return in_dump or (folder.name == "attachments" and not DAY_FILE.fullmatch(path.name))


def _has_json_twin(path: PurePath, paths: set[PurePath]) -> bool:
    return path.suffix.lower() == ".csv" and path.with_suffix(".json") in paths


def _first_character(file: ExportFile) -> str:
    with file.open() as text:
        return text.peek().lstrip()[:1]


def _header(file: ExportFile) -> dict[str, Any]:
    """Return the members of a JSON object that tell its format, or an array's first object."""
    header = {}
    with file.open() as text:
        for key, value in stream_json(text, "messages"):
            if key is None:
                return value if isinstance(value, dict) else {}
            if key in _DISCORD_HEADER | _DUMP_HEADER:
                header[key] = value
            if header.keys() >= _DISCORD_HEADER or header.keys() >= _DUMP_HEADER:
                break
    return header
