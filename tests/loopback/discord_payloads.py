"""The JSON that Discord sends, built from the fake's world."""

from datetime import UTC, datetime

EPOCH_MS = 1_420_070_400_000
PERMISSIONS = {"react": 1 << 6, "view": 1 << 10, "post": 1 << 11, "history": 1 << 16}
POST_IN_THREADS = 1 << 38
MANAGE_SERVER = 1 << 5
CHANNEL_TYPES = {"text": 0, "dm": 1, "voice": 2, "category": 4, "thread": 11, "forum": 15}
JOINED = "2024-01-01T00:00:00+00:00"


def timestamp(snowflake):
    return datetime.fromtimestamp(((int(snowflake) >> 22) + EPOCH_MS) / 1000, UTC).isoformat()


def user(member):
    name = f"user{member.id[-4:]}"
    return dict(id=member.id, username=name, discriminator="0", avatar=None, bot=member.bot)


def guild_member(member, **extra):
    return dict(user=user(member), roles=[], joined_at=JOINED, flags=0) | extra


def denied_bits(place):
    bits = sum(PERMISSIONS[name] for name in place.denied)
    return bits | POST_IN_THREADS if "post" in place.denied else bits


def channel(place, bot):
    common = dict(
        id=place.id,
        guild_id=place.server.id,
        type=CHANNEL_TYPES[place.kind],
        name=f"{place.kind}-{place.id[-4:]}",
        parent_id=place.parent and place.parent.id,
    )
    if place.kind == "thread":
        metadata = dict(archived=False, auto_archive_duration=60, archive_timestamp=JOINED)
        counts = dict(message_count=0, member_count=0)
        return common | counts | dict(owner_id=bot.id, thread_metadata=metadata)
    overwrite = dict(id=bot.id, type=1, allow="0", deny=str(denied_bits(place)))
    return common | dict(position=0, permission_overwrites=[overwrite], bitrate=8000, user_limit=0)


def guild(server, bot, owner, permissions):
    places = [place for place in server.channels if place.kind != "dm"]
    return dict(
        id=server.id,
        name="A server",
        owner_id=owner.id,
        member_count=3,
        system_channel_id=server.channels[0].id,
        roles=[dict(id=server.id, name="@everyone", permissions=str(permissions))],
        members=[guild_member(bot, joined_at=server.joined_at or JOINED)],
        channels=[channel(place, bot) for place in places if place.kind != "thread"],
        threads=[channel(place, bot) for place in places if place.kind == "thread"],
    )


def message(sent):
    payload = dict(
        id=sent.id,
        channel_id=sent.channel.id,
        author=user(sent.author),
        content=sent.text,
        timestamp=timestamp(sent.id),
        edited_timestamp=None,
        type=19 if sent.reply_to else 0,
        tts=False,
        pinned=False,
        mention_everyone=False,
        mentions=[],
        mention_roles=[],
        attachments=[],
        embeds=[],
    )
    if sent.channel.kind != "dm":
        payload |= dict(guild_id=sent.channel.server.id, member=guild_member(sent.author))
    if sent.reply_to:
        payload["message_reference"] = dict(message_id=sent.reply_to, channel_id=sent.channel.id)
    return payload


def about(sent, **extra):
    """The fields that every reaction event has."""
    place = sent.channel
    return dict(message_id=sent.id, channel_id=place.id, guild_id=place.server.id, **extra)


def emoji(text):
    """A Unicode emoji, or a custom one written `name:id`."""
    name, _, custom_id = text.partition(":")
    return dict(name=name, id=custom_id or None)


def options(declared, line):
    """Fill a command's options from typed words, as a member would in Discord's form."""
    values, loose = {}, []
    free = [option for option in declared if not option.get("choices")]
    for word in line.split(" ") if line else []:
        offering = (
            option["name"]
            for option in declared
            if word in [choice["value"] for choice in option.get("choices", [])]
        )
        if (name := next(offering, None)) and name not in values:
            values[name] = word
        else:
            loose.append(word)
    if loose:
        if not free:
            raise LookupError(f"Discord offers no option that takes {loose}")
        values[free[0]["name"]] = " ".join(loose)
    if missing := [o["name"] for o in declared if o.get("required") and o["name"] not in values]:
        raise LookupError(f"Discord would insist on {missing}")
    return [dict(name=name, type=3, value=value) for name, value in values.items()]
