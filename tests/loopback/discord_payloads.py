"""The JSON that Discord sends, built from the fake's world."""

from datetime import UTC, datetime

EPOCH_MS = 1_420_070_400_000
PERMISSIONS = {"react": 1 << 6, "view": 1 << 10, "post": 1 << 11, "history": 1 << 16}
PERMISSIONS["connect"] = 1 << 20
THREAD_STARTER, PRIVATE_THREAD = 21, 12
POST_IN_THREADS = 1 << 38
MANAGE_SERVER = 1 << 5
CHANNEL_TYPES = {"text": 0, "dm": 1, "voice": 2, "category": 4, "thread": 11, "forum": 15}
ADMIN_ROLE = "100000000000000001"
THREAD_OWNER = "100000000000000002"
JOINED = "2024-01-01T00:00:00+00:00"


def timestamp(snowflake):
    return datetime.fromtimestamp(((int(snowflake) >> 22) + EPOCH_MS) / 1000, UTC).isoformat()


def user(member):
    name = f"user{member.id[-4:]}"
    return dict(id=member.id, username=name, discriminator="0", avatar=None, bot=member.bot)


def guild_member(member, **extra):
    roles = [*member.roles, *([ADMIN_ROLE] if member.admin else [])]
    return dict(user=user(member), roles=roles, joined_at=JOINED, flags=0) | extra


def role(role_id, permissions, position=1):
    return dict(id=role_id, name="A role", permissions=str(permissions), position=position)


def denied_bits(place):
    bits = sum(PERMISSIONS[name] for name in place.denied)
    return bits | POST_IN_THREADS if "post" in place.denied else bits


def channel(place, bot):
    common = dict(
        id=place.id,
        guild_id=place.server.id,
        type=PRIVATE_THREAD if place.private else CHANNEL_TYPES[place.kind],
        name=place.name or f"{place.kind}-{place.id[-4:]}",
        parent_id=place.parent and place.parent.id,
    )
    if place.kind == "thread":
        metadata = dict(archived=place.archived, auto_archive_duration=60, archive_timestamp=JOINED)
        counts = dict(message_count=0, member_count=0)
        return common | counts | dict(owner_id=THREAD_OWNER, thread_metadata=metadata)
    denied = dict.fromkeys(place.hidden_from, PERMISSIONS["view"]) | {bot.id: denied_bits(place)}
    overwrites = [dict(id=who, type=1, allow="0", deny=str(bits)) for who, bits in denied.items()]
    return common | dict(position=0, permission_overwrites=overwrites, bitrate=8000, user_limit=0)


def guild(server, bot, owner, permissions):
    places = [place for place in server.channels if place.kind != "dm" and not place.archived]
    return dict(
        id=server.id,
        name="A server",
        owner_id=owner.id,
        member_count=3,
        system_channel_id=server.channels[0].id,
        roles=[
            role(server.id, permissions, position=0),
            role(ADMIN_ROLE, MANAGE_SERVER),
            *(role(*each) for each in server.roles.items()),
        ],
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
