"""`hush`: any member can quiet a channel for a while, and admins can end or forbid that."""

from bot.commands import wording
from bot.commands.context import CHANNEL_SCOPE, Context
from bot.commands.declaration import Option, subcommand
from bot.settings import values
from bot.store.summaries import HUSH

MAX_SECONDS = 3600

_NEARLY = 0.9
"""A hush that already has this share of the asked time to run is not renewed or logged again."""


def _parse_time(text: str) -> int:
    try:
        seconds = values.parse_duration(f"{text}m" if text.isdecimal() else text)
    except ValueError:
        seconds = 0
    if not seconds:
        raise ValueError("name a time up to an hour, like 10m. Only an admin can end a hush early")
    return seconds


@subcommand(
    "hush",
    "Keep the bot quiet in this channel, for an hour or less",
    Option(
        "time",
        "For how long, like 10m (default: an hour)",
        suggestions=("10m", "30m", "1h"),
        parse=_parse_time,
    ),
)
async def hush(context: Context, time: int = MAX_SECONDS) -> str:
    """Hush the channel and its threads. A shorter hush never cuts a longer one."""
    seconds = min(time, MAX_SECONDS)
    async with context.editing():
        settings = context.settings
        if not settings.detectors:
            return "I am off in this channel, so there is nothing to hush."
        if not settings.hush_allowed:
            return (
                "The admins do not allow hushing here, so nothing was changed. "
                "`/twss optout` keeps me off your own messages."
            )
        if (left := settings.hushed_until - context.now) >= _NEARLY * seconds:
            return f"I am already hushed here, for another {wording.roughly(left)}."
        length = wording.duration(seconds)
        where = await context.change(
            "channel", HUSH + length, {"hushed_until": context.now + seconds}
        )
    limit = ", which is the longest hush" if time > MAX_SECONDS else ""
    return f"I will keep quiet {where} for {length}{limit}. Only admins can see that you asked."


@subcommand(
    "hush",
    "End a member's hush, or forbid or allow hushing",
    Option("action", "What to do", True, choices=("end", "forbid", "allow")),
    CHANNEL_SCOPE,
)
async def manage(context: Context, action: str, scope: str = "channel") -> str:
    """End, forbid or allow. With `everywhere`, ending and forbidding apply to every channel."""
    everywhere = scope == "everywhere"
    if action == "allow":
        where = await context.change(scope, "allow hushing", {"hush_allowed": True})
        return f"Members can hush me {where}.{context.exceptions(scope, 'hush_allowed')}"
    if action == "forbid":
        where = await context.change(
            scope,
            "forbid hushing",
            {"hush_allowed": False},
            clear=["hush_allowed", "hushed_until"],
            in_every_scope=everywhere,
        )
        return f"Members can no longer hush me {where}, and any hush there has ended."
    scopes = context.state.overrides if everywhere else [context.scope_id(scope)]
    forbid = "To stop members from hushing me, run `/twss-admin hush forbid`."
    if not any(context.now < context.settings_in(each).hushed_until for each in scopes):
        return f"I was not hushed {'anywhere' if everywhere else 'here'}. {forbid}"
    where = await context.change(
        scope, "end hush", {}, clear=["hushed_until"], in_every_scope=everywhere
    )
    return f"The hush has ended {where}. {forbid}"
