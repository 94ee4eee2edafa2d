"""The events that Slack sends about messages."""

from tests.loopback.slack_api import BOT_ID, EMOJI_NAMES

CHANNEL_TYPES = {"private": "group", "dm": "im"}


class Events:
    """The part of `FakeSlack` that builds event payloads."""

    def message_event(self, message):
        event = _message_fields(message) | dict(ts=message.id, event_ts=message.id)
        event |= dict(user=message.author.id, text=message.text, team=self.server.id)
        if message.author.bot:
            event["bot_id"] = BOT_ID if message.author is self.bot else "B0000000002"
        return event | ({"thread_ts": message.reply_to} if message.reply_to else {})

    def deletion_event(self, message):
        if any(post.reply_to == message.id and not post.deleted for post in self.posts):
            stone = dict(subtype="tombstone", ts=message.id, user="USLACKBOT", text="Deleted.")
            return self._hidden_event(message, "message_changed") | {"message": stone}
        return self._hidden_event(message, "message_deleted") | {"deleted_ts": message.id}

    def change_reaction(self, message, emoji, member, adding):
        member = member or self.member
        (message.reactions.add if adding else message.reactions.discard)((member.id, emoji))
        return dict(
            type="reaction_added" if adding else "reaction_removed",
            user=member.id,
            reaction=EMOJI_NAMES.get(emoji, emoji),
            item=dict(type="message", channel=top_channel(message.channel).id, ts=message.id),
            item_user=message.author.id,
            event_ts=self._new_id(),
        )

    def _hidden_event(self, message, subtype):
        event = _message_fields(message) | dict(subtype=subtype, hidden=True, ts=self._new_id())
        return event | {"previous_message": self.message_event(message)}


def top_channel(channel):
    return channel.parent or channel


def _message_fields(message):
    channel = top_channel(message.channel)
    channel_type = CHANNEL_TYPES.get(channel.kind, "channel")
    return dict(type="message", channel=channel.id, channel_type=channel_type)
