"""Slack's payloads into neutral events, and plain text into Slack's markup."""

import html
import re
from typing import Any

from bot import events

Payload = dict[str, Any]

EMOJI_NAMES = {
    events.Emoji.UP: "+1",
    events.Emoji.DOWN: "-1",
    events.Emoji.JOKE: "smirk",
    events.Emoji.SARCASM: "upside_down_face",
}
_SPOKEN = (None, "thread_broadcast", "file_share")
_SLACKBOT = "USLACKBOT"
_OPENING_MARK = re.compile(r"(?<!\w)(?=[*_~])")
_TOKEN = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")


def message_id(channel: str, ts: str) -> str:
    """Make an id that is unique in the workspace; a `ts` is so only in its channel."""
    return f"{channel}:{ts}"


def ts_of(message: str) -> str:
    """Undo `message_id`."""
    return message.partition(":")[2]


def is_from_person(message: Payload) -> bool:
    """Tell a member's own words from bots, Slackbot and channel notices."""
    is_spoken = message.get("subtype") in _SPOKEN and not message.get("bot_id")
    return is_spoken and message.get("user", _SLACKBOT) != _SLACKBOT


def to_message(team: str, channel: str, message: Payload) -> events.Message:
    """Keep what the engine needs of a message. A thread's first message is in the channel."""
    ts = message["ts"]
    root = message.get("thread_ts") or ts
    place = events.Place(team, channel, message_id(channel, root) if root != ts else None)
    author, text = message.get("user", ""), message.get("text") or ""
    return events.Message(place, message_id(channel, ts), author, text, float(ts))


def to_event(body: Payload, team: str, me: str) -> events.Event | None:
    """Translate an event about a channel, or return None if the engine has no use for it."""
    event, is_shared = body["event"], body.get("is_ext_shared_channel")
    match event:
        case {"subtype": "message_deleted", "deleted_ts": ts, "channel": channel}:
            return events.Deleted(team, (message_id(channel, ts),))
        # A deleted message that has replies, as every one we answered does, becomes a tombstone.
        case {"message": {"subtype": "tombstone", "ts": ts}, "channel": channel}:
            return events.Deleted(team, (message_id(channel, ts),))
        case {"type": "message", "channel_type": "channel" | "group", "channel": channel}:
            if is_from_person(event) and not is_shared:
                return to_message(team, channel, event)
        case {"reaction": emoji, "user": member, "item": {"channel": channel, "ts": ts}}:
            if member != me:
                message, added = message_id(channel, ts), event["type"] == "reaction_added"
                at = float(event["event_ts"])
                return events.Reaction(team, message, member, emoji, added, at=at)
        case {"type": "member_joined_channel", "user": member, "channel": channel}:
            if member == me and not is_shared:
                return events.Joined(events.Place(team, channel))
    return None


def as_typed(text: str) -> str:
    """Restore a command's text: mentions and links as the member saw them, entities decoded."""

    def label(token: re.Match[str]) -> str:
        target, shown = token[1], token[2]
        sigil = {"@": "@", "#": "#", "!": "@"}.get(target[:1])
        return sigil + (shown or target[1:]).removeprefix(sigil) if sigil else shown or target

    plain = _TOKEN.sub(label, text)
    return plain.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def escape(text: str) -> str:
    """Make text show as it was typed. Slack has no escape for its marks, so they are defused."""
    defused = _OPENING_MARK.sub("\N{SOFT HYPHEN}", text)
    return html.escape(defused.replace("`", "\N{MODIFIER LETTER GRAVE ACCENT}"), quote=False)
