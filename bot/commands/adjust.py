"""How readily, how often and in what way the bot acts."""

from dataclasses import fields

from bot.commands import exclusions, wording
from bot.commands.context import DETECTOR, RESETTABLE, SCOPE, Context
from bot.commands.declaration import Option, subcommand
from bot.settings import values
from bot.settings.scopes import Settings
from bot.settings.values import Audience, Mode, Threshold
from classifiers.verdict import Detector

MODES = {
    Mode.REPLY: "I reply to jokes",
    Mode.REACT: "I mark jokes with 😏 and post no reply",
    Mode.PREVIEW: "I post nothing, and `/twss-admin status` shows what I would have done",
}
AUDIENCES = {
    Audience.EVERYONE: "I may answer anyone who has not opted out",
    Audience.OPTED_IN: "I only answer members who have run `/twss optin`",
}
THRESHOLD_LABELS = {Detector.TWSS: "joke threshold", Detector.SARCASM: "sarcasm threshold"}


async def _set(context: Context, scope: str, key: str, value: object, shown: str, says: str) -> str:
    """Store one setting, log it as `shown`, and answer with where it applies and what it `says`."""
    where = await context.change(scope, f"{key} {shown}", {key: value})
    return f"The {key} {where} is now {says}.{context.exceptions(scope, key)}"


@subcommand(
    "threshold",
    "Make the bot act more or less often",
    Option(
        "value",
        "rare, normal, eager, or how sure it must be, like 99%",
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
    key, scope_id = f"{detector}_threshold", context.scope_id(scope)
    before = context.scorer.cutoff(context.settings_in(scope_id), detector)
    shown = value if isinstance(value, str) else wording.percent(value)
    where = await context.change(scope, f"{THRESHOLD_LABELS[detector]} {shown}", {key: value})
    settings = context.settings_in(scope_id)
    after = context.scorer.cutoff(settings, detector)
    verb = "joke" if detector is Detector.TWSS else "mark sarcasm"
    often = "as often as before" if after == before else "less often"
    answer = (
        f"I will {verb} {'more often' if after < before else often} {where}: "
        f"{wording.threshold(context.scorer.classifier, detector, value)}. "
        "The cooldown and the daily cap can make it fewer."
    )
    if settings.autotune and scope == "everywhere":
        answer += "\nVotes may move it again, until you run `/twss-admin autotune off`."
    return answer + context.exceptions(scope, key)


@subcommand(
    "cooldown",
    "Set how long the bot waits between jokes",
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
    return await _set(context, scope, "cooldown", seconds, shown, describe_cooldown(seconds))


def describe_cooldown(seconds: int) -> str:
    """Say what a cooldown does."""
    if not seconds:
        return "none, so I can joke twice in a row"
    return f"{wording.duration(seconds)} between jokes in one channel, or at one member"


@subcommand(
    "cap",
    "Set the most jokes a day on the server",
    Option(
        "number",
        "The most jokes in 24 hours, and as many sarcasm marks; or off",
        required=True,
        suggestions=("5", "20", "50", "off"),
        parse=values.parse_cap,
    ),
)
async def cap(context: Context, number: int | None) -> str:
    """Set the daily cap."""
    await context.change("everywhere", f"cap {number or 'off'}", {"cap": number})
    return f"The cap is now {wording.cap(number)}."


@subcommand(
    "mode",
    "Reply, only react with 😏, or preview in silence",
    Option(
        "mode", "What to do with a joke", True, choices=tuple(m.value for m in Mode), parse=Mode
    ),
    SCOPE,
)
async def mode(context: Context, mode: Mode, scope: str = "channel") -> str:
    """Set the mode, and say so if nothing is on for it to apply to."""
    answer = await _set(context, scope, "mode", mode, mode, f"{mode}: {MODES[mode]}")
    if context.settings.detectors:
        return answer
    result = "there is nothing to preview" if mode is Mode.PREVIEW else "I do nothing"
    enable = "/twss-admin enable" + ("" if scope == "channel" else f" {scope}")
    return f"{answer}\nJokes and sarcasm marks are off here, so {result} until you run `{enable}`."


@subcommand(
    "audience",
    "Answer everyone, or only members who opted in",
    Option(
        "audience", "Whose messages", True, choices=tuple(a.value for a in Audience), parse=Audience
    ),
    SCOPE,
)
async def audience(context: Context, audience: Audience, scope: str = "channel") -> str:
    """Set the audience."""
    says = f"{audience}: {AUDIENCES[audience]}"
    return await _set(context, scope, "audience", audience, audience, says)


@subcommand(
    "reset",
    "Go back to the default settings",
    Option("setting", "Only this one (default: all)", choices=tuple(RESETTABLE)),
    SCOPE,
)
async def reset(context: Context, setting: str | None = None, scope: str = "channel") -> str:
    """Fall back to inherited settings. Opt-outs, exclusions and votes stay."""
    if setting == "cap":
        scope = "everywhere"
    everywhere = scope == "everywhere"
    if setting:
        keys = RESETTABLE[setting]
    elif everywhere:
        keys = [each.name for each in fields(Settings) if each.name not in exclusions.KEYS.values()]
    else:
        keys = [key for each in RESETTABLE.values() for key in each]
    was_learning = context.settings.learning
    description = f"reset {setting or 'all settings'}"
    where = await context.change(scope, description, {}, clear=keys, in_every_scope=everywhere)
    enabled = wording.actions(context.settings.detectors).capitalize()
    answer = f"I {description} {where}. {f'{enabled} are on' if enabled else 'I am off'} here."
    if was_learning and not context.settings.learning:
        answer += " Learning is off, and the stored text is erased."
    if everywhere and not setting:
        answer += " Members' opt-outs and your exclusions stay."
    return answer
