"""Slack's payloads into neutral events, and plain text into Slack's markup."""

import html
import re
from typing import Any

from bot import events
from bot.platforms.links import escape_around_links

Payload = dict[str, Any]

EMOJI_NAMES = {
    events.Emoji.UP: "+1",
    events.Emoji.DOWN: "-1",
    events.Emoji.JOKE: "smirk",
    events.Emoji.SARCASM: "upside_down_face",
}
_SPOKEN = (None, "thread_broadcast", "file_share")
SYSTEM_USERS = ("USLACK", "USLACKBOT")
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
    is_bot = message.get("bot_id") or message.get("bot_profile") or not message.get("user")
    return message.get("subtype") in _SPOKEN and not is_bot and message["user"] not in SYSTEM_USERS


def is_conversation(message: Payload) -> bool:
    """Tell what people and bots say from channel notices and deleted messages."""
    return message.get("subtype") in (*_SPOKEN, "bot_message", "me_message", "file_comment")


def to_message(team: str, channel: str, message: Payload) -> events.Message:
    """Keep what the engine needs of a message. A thread's first message is in the channel."""
    ts = message["ts"]
    root = message.get("thread_ts") or ts
    place = events.Place(team, channel, message_id(channel, root) if root != ts else None)
    author, text = message.get("user") or message.get("bot_id") or "", message.get("text") or ""
    if not is_from_person(message):
        # Bots and webhooks often put their words in attachments.
        attached = (
            each.get("text") or each.get("fallback") for each in message.get("attachments", ())
        )
        text = "\n".join(filter(None, (text, *attached)))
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
        case {"subtype": "message_changed", "message": message, "channel": channel}:
            if is_from_person(message) and _is_edit(message, event.get("previous_message")):
                edited = to_message(team, channel, message)
                # A shared channel is never read, but text from before it was shared must go.
                return events.Deleted(team, (edited.id,)) if is_shared else events.Edited(edited)
        case {"type": "channel_deleted" | "group_deleted", "channel": channel}:
            return events.ChannelDeleted(team, channel)
        case {"type": "message", "channel_type": "channel" | "group", "channel": channel}:
            if is_from_person(event) and not is_shared:
                return to_message(team, channel, event)
        case {"reaction": emoji, "user": member, "item": {"channel": channel, "ts": ts}}:
            if member != me:
                message, added = message_id(channel, ts), event["type"] == "reaction_added"
                at = float(event["event_ts"])
                return events.Reaction(team, message, member, emoji, added, at=at, member_kind=None)
        case {"type": "member_joined_channel", "user": member, "channel": channel}:
            if member == me and not is_shared:
                return events.Joined(events.Place(team, channel))
    return None


def _is_edit(message: Payload, before: Payload | None) -> bool:
    """Link previews and new replies also arrive as changes, but leave these two fields alone."""
    if before is None:
        return "edited" in message
    return any(message.get(key) != before.get(key) for key in ("text", "edited"))


def as_typed(text: str) -> str:
    """Restore a command's text: mentions and links as the member saw them, entities decoded."""

    def label(token: re.Match[str]) -> str:
        target, shown = token[1], token[2]
        # Slack shortens a pasted link's label, and turns a bare name.com into a link.
        if target.startswith(("http://", "https://")) and target != f"http://{shown}":
            return target
        sigil = {"@": "@", "#": "#", "!": "@"}.get(target[:1])
        return sigil + (shown or target[1:]).removeprefix(sigil) if sigil else shown or target

    plain = _TOKEN.sub(label, text)
    return plain.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def mentions_in(text: str) -> dict[str, str]:
    """Return the ids of the members that a command names, by what `as_typed` leaves of each."""
    tokens = (token for token in _TOKEN.finditer(text) if token[1].startswith("@"))
    return {as_typed(token[0]): token[1][1:] for token in tokens}


def escape(text: str) -> str:
    """Make text show as it was typed. Slack has no escape for its marks, so they are defused."""
    defused = _OPENING_MARK.sub("\N{SOFT HYPHEN}", text)
    return html.escape(defused.replace("`", "\N{MODIFIER LETTER GRAVE ACCENT}"), quote=False)


def escape_reply(text: str) -> str:
    """Escape a reply's wording, but for its links."""
    return escape_around_links(text, escape, lambda link: f"<{html.escape(link, quote=False)}>")
