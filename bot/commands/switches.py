"""Turning the bot, and its learning, on and off."""

from bot import policy
from bot.commands import wording
from bot.commands.context import SCOPE, Context
from bot.commands.declaration import Option, subcommand
from bot.settings import values
from bot.settings.scopes import FOREVER, Settings
from bot.settings.values import Audience, Mode
from classifiers.verdict import Detector

TRIALS = {
    Detector.TWSS: "It's too big, it won't fit",
    Detector.SARCASM: "Yeah, because obviously more meetings is exactly what we need",
}

_DETECTORS = {"jokes": [Detector.TWSS], "sarcasm": [Detector.SARCASM], "both": list(Detector)}
_SUBJECT = {"jokes": "Jokes are", "sarcasm": "Sarcasm is", "both": "Jokes and sarcasm are"}


def _which(default: str) -> Option:
    return Option("detector", f"Which detector (default: {default})", choices=tuple(_DETECTORS))


@subcommand("enable", "Turn on jokes, sarcasm or both", _which("jokes"), SCOPE)
async def enable(context: Context, detector: str = "jokes", scope: str = "channel") -> str:
    """Enable detectors where the bot can work, and say all that could make a trial look broken."""
    obstacle = await context.platform.why_cannot_post(context.command.place)
    problem = context.platform.escape(obstacle or "")
    if problem and scope != "everywhere":
        return f"{problem} Nothing was changed."
    keys = _DETECTORS[detector]
    where = await context.change(scope, f"enable {detector}", dict.fromkeys(keys, True))
    settings = context.settings
    pace = f"The daily cap is {wording.cap(settings.cap)}."
    if settings.cooldown:
        rest = wording.duration(settings.cooldown)
        pace = f"After each one, the cooldown is {rest} for that channel and that member. {pace}"
    else:
        pace = f"There is no cooldown. {pace}"
    lines = [
        f"{_SUBJECT[detector]} on {where}.{context.exceptions(scope, *keys)}",
        pace,
        *(f"Try it: `{TRIALS[each]}`" for each in keys),
        *_caveats(context, settings),
        problem,
    ]
    return "\n".join(filter(None, lines))


def _caveats(context: Context, settings: Settings) -> list[str]:
    notes = []
    if context.now < settings.paused_until:
        notes.append("I am paused, though: run `/twss-admin resume`.")
    if settings.mode == Mode.PREVIEW:
        notes.append("This is preview mode, so I post nothing: watch `/twss-admin status`.")
    if not policy.may_target(settings, context.state.consent.get(context.command.member)):
        notes.append("I will skip your own messages until you run `/twss optin`.")
    elif settings.audience == Audience.OPTED_IN:
        notes.append("I only act on members who have run `/twss optin`.")
    return notes


@subcommand("disable", "Turn off jokes, sarcasm or both", _which("both"), SCOPE)
async def disable(context: Context, detector: str = "both", scope: str = "channel") -> str:
    """Disable detectors. Everywhere means everywhere: no channel keeps its own `enable`."""
    keys = _DETECTORS[detector]
    where = await context.change(
        scope,
        f"disable {detector}",
        dict.fromkeys(keys, False),
        clear=keys,
        in_every_scope=scope == "everywhere",
    )
    answer = f"{_SUBJECT[detector]} off {where}."
    if set(keys) & set(context.settings.detectors):
        answer += " This thread has its own setting: add `thread` to turn that off too."
    return answer


@subcommand(
    "learning",
    "Keep the text of messages the bot acts on, to learn from (whole server)",
    Option("state", "On keeps text from now on; off erases it", True, choices=("on", "off")),
)
async def learning(context: Context, state: str) -> str:
    """Allow or forbid storing text."""
    config = context.config
    if state == "on" and not policy.text_permitted(config, context.server):
        return (
            "Discord's developer policy forbids training on messages without its permission. "
            "If whoever runs this bot has that, they can set `discord.training_permitted = true`. "
            "Nothing was changed. `/twss-admin tune` needs no text."
        )
    await context.change("everywhere", f"learning {state}", {"learning": state == "on"})
    if state == "off":
        return "Learning is off. I erased this server's stored text, and what I learned from it."
    return (
        "Learning is on. From now on I keep the text of messages that I act on, preview or have "
        f"flagged to me, for {config.retention_days} days, to learn this server's taste. "
        "Please tell your members; `/twss forget` erases theirs."
    )


@subcommand(
    "pause",
    "Stop acting on the whole server, keeping every setting",
    Option(
        "time",
        "For how long, like 30m or 2h (default: until resumed)",
        suggestions=("30m", "2h", "1d"),
        parse=values.parse_duration,
    ),
)
async def pause(context: Context, time: int | None = None) -> str:
    """Go quiet everywhere."""
    if time == 0:
        return await resume.run(context)
    until = context.now + time if time else FOREVER
    length = f" for {wording.duration(time)}" if time else ""
    await context.change("everywhere", f"pause{length}", {"paused_until": until})
    return f"I am paused on the whole server{length}. `/twss-admin resume` ends the pause."


@subcommand("resume", "End a pause")
async def resume(context: Context) -> str:
    """Carry on as before the pause."""
    if context.now >= context.settings.paused_until:
        return "I was not paused. `/twss-admin status` shows what is on here."
    await context.change("everywhere", "resume", {}, clear=["paused_until"])
    return "I am back, wherever I was enabled."
