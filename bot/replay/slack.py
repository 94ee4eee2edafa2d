"""Reads Slack's exports, and slackdump's exports and dumps."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from bot.platforms.slack import translate
from bot.replay.files import ExportFile
from bot.replay.messages import ExportedMessage, well_formed
from classifiers.streams import stream_json

LISTINGS = (
    "users.json",
    "org_users.json",
    "channels.json",
    "groups.json",
    "dms.json",
    "mpims.json",
)
DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")

# Channels' names are in lower case, so none looks like the id of a DM or a canvas's comments.
_NOT_A_CHANNEL = re.compile(r"D[A-Z0-9]{6,}$|mpdm-|FC[:_]F")
_MENTION = re.compile(r"<@(\w+)>")


class SlackReader:
    """Takes the listings of members and conversations first, and then the files of messages."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._bots: set[str] = set()
        self._unheard: set[PurePath] = set()

    def read_listing(self, file: ExportFile) -> None:
        """Note members' names, bots, DMs and channels shared with other organisations."""
        kind = file.path.stem
        with file.open() as text, well_formed(file.name):
            for _, item in stream_json(text):
                if kind.endswith("users"):
                    self._names[item["id"]] = _name_in(item.get("profile")) or _name_in(item)
                    if item.get("is_bot"):
                        self._bots.add(item["id"])
                elif kind in ("dms", "mpims") or item.get("is_ext_shared"):
                    names = filter(None, (item.get("id"), item.get("name")))
                    self._unheard.update(file.path.parent / name for name in names)

    def is_heard(self, workspace: PurePath, *names: str) -> bool:
        """Say whether the bot could listen to the conversation that has this name or id."""
        return not any(
            _NOT_A_CHANNEL.match(name) or workspace / name in self._unheard for name in names
        )

    def read(
        self, file: ExportFile, workspace: PurePath, channel: str
    ) -> Iterator[ExportedMessage]:
        """Yield the messages of one day of an export, or of a dump's whole channel."""
        with file.open() as text:
            items = (
                item for key, item in stream_json(text, "messages") if key in (None, "messages")
            )
            for number, item in enumerate(filter(None, items), 1):
                with well_formed(f"{file.name}, message {number},"):
                    payloads = [item, *(item.get("slackdump_thread_replies") or ())]
                    for payload in filter(translate.is_conversation, payloads):
                        yield self._message(payload, workspace.name, channel)

    def _message(self, given: dict[str, Any], workspace: str, channel: str) -> ExportedMessage:
        payload = {key: value for key, value in given.items() if value is not None}
        message = translate.to_message(workspace, channel, payload)
        name = (
            self._names.get(message.author)
            or _name_in(payload.get("user_profile") or payload.get("bot_profile"))
            or payload.get("username")
        )
        named = _MENTION.sub(lambda m: f"@{self._names.get(m[1]) or m[1]}", message.text)
        shown = translate.as_typed(named)
        return ExportedMessage(
            message.place,
            message.id,
            message.author,
            message.text,
            message.sent_at,
            channel_name=channel,
            author_name=name or message.author or "unknown",
            is_member=translate.is_from_person(payload) and message.author not in self._bots,
            display_text=None if shown == message.text else shown,
        )


def _name_in(profile: dict[str, Any] | None) -> str:
    names = ((profile or {}).get(key) for key in ("display_name", "real_name", "name"))
    return next(filter(None, names), "")
