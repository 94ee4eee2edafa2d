"""How readily, how often and in what way the bot acts."""

from dataclasses import fields

from bot.commands import wording
from bot.commands.context import DETECTOR, SCOPE, Context
from bot.commands.declaration import Option, subcommand
from bot.settings import values
from bot.settings.scopes import Settings
from bot.settings.values import Audience, Mode, Threshold
from classifiers.verdict import Detector

_MODES = {
    Mode.REPLY: "I reply to jokes",
    Mode.REACT: "I mark jokes with 😏 and post no reply",
    Mode.PREVIEW: "I post nothing, and `/twss-admin status` shows what I would have done",
}
_AUDIENCES = {
    Audience.EVERYONE: "I act on anyone who has not opted out",
    Audience.OPTED_IN: "I only act on members who have run `/twss optin`",
}
_RESETTABLE = {
    "enable": ["twss", "sarcasm"],
    "threshold": ["twss_threshold", "sarcasm_threshold"],
    **{key: [key] for key in ("cooldown", "cap", "mode", "audience", "reply")},
}


async def _set(context: Context, scope: str, key: str, value: object, shown: str, says: str) -> str:
    """Store one setting, and answer with where it applies and what it `says`."""
    label = {"twss_threshold": "joke threshold"}.get(key, key.replace("_", " "))
    where = await context.change(scope, f"{label} {shown}", {key: value})
    return f"The {label} {where} is now {says}.{context.exceptions(scope, key)}"


@subcommand(
    "threshold",
    "Set how sure the bot must be",
    Option(
        "value",
        "rare, normal, eager, or a figure like 0.99, 99% or 100:1",
        required=True,
        suggestions=(*values.PRESETS, "100:1", "99%", "0.995"),
        parse=values.parse_threshold,
    ),
    DETECTOR,
    SCOPE,
)
async def threshold(
    context: Context, value: Threshold, detector: Detector = Detector.TWSS, scope: str = "channel"
) -> str:
    """Set a threshold, and say how many actions to expect of it."""
    shown = value if isinstance(value, str) else wording.percent(value)
    says = wording.threshold(context.scorer.classifier, detector, value)
    says += ", before the cooldown and the cap"
    return await _set(context, scope, f"{detector}_threshold", value, shown, says)


@subcommand(
    "cooldown",
    "Set the rest after each action, per channel and per member",
    Option(
        "seconds",
        "Seconds, or a time like 5m; 0 for none",
        required=True,
        suggestions=("0", "60", "5m", "1h"),
        parse=values.parse_duration,
    ),
    SCOPE,
)
async def cooldown(context: Context, seconds: int, scope: str = "channel") -> str:
    """Set the cooldown."""
    shown = wording.duration(seconds)
    return await _set(context, scope, "cooldown", seconds, shown, shown)


@subcommand(
    "cap",
    "Set the most actions a day, for each detector (whole server)",
    Option(
        "number",
        "Actions in any 24 hours, or off",
        required=True,
        suggestions=("5", "20", "50", "off"),
        parse=values.parse_cap,
    ),
)
async def cap(context: Context, number: int | None) -> str:
    """Set the daily cap."""
    shown = wording.cap(number)
    return await _set(context, "everywhere", "cap", number, shown, shown)


@subcommand(
    "mode",
    "Reply to jokes, react to them, or only preview",
    Option(
        "mode", "What to do with a joke", True, choices=tuple(m.value for m in Mode), parse=Mode
    ),
    SCOPE,
)
async def mode(context: Context, mode: Mode, scope: str = "channel") -> str:
    """Set the mode."""
    return await _set(context, scope, "mode", mode, mode, f"{mode}: {_MODES[mode]}")


@subcommand(
    "audience",
    "Act on everyone, or only on members who opted in",
    Option(
        "audience", "Whose messages", True, choices=tuple(a.value for a in Audience), parse=Audience
    ),
    SCOPE,
)
async def audience(context: Context, audience: Audience, scope: str = "channel") -> str:
    """Set the audience."""
    says = f"{audience}: {_AUDIENCES[audience]}"
    return await _set(context, scope, "audience", audience, audience, says)


@subcommand(
    "reply",
    "Set the joke's wording",
    Option("text", "What to say", required=True, parse=values.parse_reply, prose=True),
    SCOPE,
)
async def reply(context: Context, text: str, scope: str = "channel") -> str:
    """Set the wording."""
    says = f'"{context.platform.escape(text)}"'
    return await _set(context, scope, "reply", text, f'"{text}"', says)


@subcommand(
    "reset",
    "Drop this channel's settings, or every setting on the server",
    Option("setting", "Only this one (default: all)", choices=tuple(_RESETTABLE)),
    SCOPE,
)
async def reset(context: Context, setting: str | None = None, scope: str = "channel") -> str:
    """Fall back to inherited settings. Opt-outs and votes are not settings, and stay."""
    if setting == "cap":
        scope = "everywhere"
    everywhere = scope == "everywhere"
    keys = (
        _RESETTABLE[setting] if setting else [key for each in _RESETTABLE.values() for key in each]
    )
    was_learning = context.settings.learning
    if everywhere and not setting:
        keys = [field.name for field in fields(Settings)]
    description = f"reset {setting or 'all settings'}"
    where = await context.change(scope, description, {}, clear=keys, in_every_scope=everywhere)
    enabled = " and ".join(wording.NAME[each] for each in context.settings.detectors) or "nothing"
    answer = f"I {description} {where}. Enabled here now: {enabled}."
    if was_learning and not context.settings.learning:
        answer += " Learning is off, and the stored text is erased."
    return answer
