"""Turning the bot on and off."""

from bot.commands import obstacles, wording
from bot.commands.context import SCOPE, Context
from bot.commands.declaration import Option, subcommand
from bot.settings import values
from bot.settings.scopes import FOREVER
from bot.settings.values import Audience, Mode
from classifiers.verdict import Detector

TRIALS = {
    Detector.TWSS: "It's too big, it won't fit",
    Detector.SARCASM: "Yeah, because obviously more meetings is exactly what we need",
}

_DETECTORS = {"jokes": [Detector.TWSS], "sarcasm": [Detector.SARCASM], "both": list(Detector)}


def _which(default: str) -> Option:
    description = f"Jokes, sarcasm or both (default: {default})"
    return Option("detector", description, choices=tuple(_DETECTORS))


@subcommand("enable", "Turn on jokes, sarcasm or both", _which("jokes"), SCOPE)
async def enable(context: Context, detector: str = "jokes", scope: str = "channel") -> str:
    """Enable detectors if the bot can work here, and name whatever would silence a first try."""
    problem = await obstacles.cannot_post(context, context.command.place)
    if problem and scope != "everywhere":
        return f"{problem} Nothing was changed."
    keys = _DETECTORS[detector]
    where = await context.change(scope, f"enable {detector}", dict.fromkeys(keys, True))
    settings = context.settings
    pace = ["I speak up rarely."]
    if settings.cooldown:
        wait = wording.duration(settings.cooldown)
        pace.append(f"After each time, I leave that channel and that member alone for {wait}.")
    if settings.cap:
        limits = (wording.count(settings.cap, wording.ACTION[each]) for each in keys)
        pace.append(f"I stop at {' and '.join(limits)} a day.")
    lines = [
        f"{wording.actions(keys).capitalize()} are on {where}.{context.exceptions(scope, *keys)}",
        " ".join(pace),
        *(f"Try it: `{TRIALS[each]}`" for each in keys),
        *obstacles.quiet_times(context, settings),
        *await obstacles.used_up_caps(context, settings, keys),
        *_caveats(context),
        problem,
    ]
    return "\n".join(filter(None, lines))


def _caveats(context: Context) -> list[str]:
    settings, member, notes = context.settings, context.command.member, []
    if settings.mode == Mode.PREVIEW:
        notes.append("This is preview mode, so I post nothing: watch `/twss-admin status`.")
    if settings.audience == Audience.OPTED_IN:
        notes.append("I only answer members who have run `/twss optin`, and that includes you.")
    elif context.state.consent.get(member) is False:
        notes.append("I will skip your own messages until you run `/twss optin`.")
    if member in settings.excluded_members:
        notes.append("You are excluded, so I will skip your own messages.")
    return notes


@subcommand("disable", "Turn off jokes, sarcasm or both", _which("both"), SCOPE)
async def disable(context: Context, detector: str = "both", scope: str = "channel") -> str:
    """Disable detectors. With `everywhere`, no channel keeps its own `enable`."""
    keys = _DETECTORS[detector]
    where = await context.change(
        scope,
        f"disable {detector}",
        dict.fromkeys(keys, False),
        clear=keys,
        in_every_scope=scope == "everywhere",
    )
    answer = f"{wording.actions(keys).capitalize()} are off {where}."
    if set(keys) & set(context.settings.detectors):
        answer += " This thread has its own setting: add `thread` to turn that off too."
    return answer


@subcommand(
    "pause",
    "Go quiet on the whole server, keeping all settings",
    Option(
        "time",
        "For how long, like 30m or 2h (default: until resumed)",
        suggestions=("30m", "2h", "1d"),
        parse=values.parse_duration,
    ),
)
async def pause(context: Context, time: int | None = None) -> str:
    """Pause the server. A time of zero ends the pause."""
    if time == 0:
        return await resume.run(context)
    until = context.now + time if time else FOREVER
    length = f" for {wording.duration(time)}" if time else ""
    await context.change("everywhere", f"pause{length}", {"paused_until": until})
    return f"I am paused on the whole server{length}. `/twss-admin resume` ends the pause."


@subcommand("resume", "End a pause, and any hush in this channel")
async def resume(context: Context) -> str:
    """End the server's pause and this channel's hush."""
    settings, lines = context.settings, []
    if context.now < settings.paused_until:
        await context.change("everywhere", "resume", {}, clear=["paused_until"])
        lines.append("I am back, wherever I was enabled.")
    if context.now < settings.hushed_until:
        where = await context.change("channel", "end hush", {}, clear=["hushed_until"])
        lines.append(f"The hush has ended {where}.")
    return " ".join(lines) or "I was not paused. `/twss-admin status` shows what is on here."
