"""`status` and `log`: how the bot is set, and who set it."""

from collections import defaultdict

from bot import policy
from bot.commands import adjust, exclusions, learning, obstacles, replies, wording
from bot.commands.context import Context
from bot.commands.declaration import Option, subcommand
from bot.engine.sending import REACTION
from bot.policy import DAY, ActionKind
from bot.settings.scopes import AUTOTUNE, OPERATOR, SERVER_WIDE, Settings
from bot.settings.values import Audience, Mode
from bot.store.records import Change, Status
from classifiers.verdict import Detector

_LOGGED_CHANGES = 12
_LOGGED_HUSHES = 4
_LONGEST_CHANGE = 120
_PREVIEWS = 3
_PREVIEWS_SEARCHED = 30
_CHANNELS_IN_A_LINE = 30
_CHANNELS_CHECKED = 25
_NOT_MEMBERS = {AUTOTUNE: "autotune", OPERATOR: "whoever runs me"}


@subcommand(
    "status",
    "Show what is on, and anything that is wrong",
    Option("scope", "This channel (default), or all of them", choices=("channel", "everywhere")),
)
async def status(context: Context, scope: str = "channel") -> str:
    """Say whether the bot is working, then list the settings or the channels."""
    return "\n".join(await (_everywhere if scope == "everywhere" else _here)(context))


async def _here(context: Context) -> list[str]:
    settings, place = context.settings, context.command.place
    where = context.where(place.thread or place.channel)
    stopped = await obstacles.faults_here(context) + obstacles.quiet_times(context, settings)
    stopped += await obstacles.used_up_caps(context, settings, settings.detectors)
    stopped += await obstacles.cooldowns(context)
    if settings.detectors:
        on = wording.actions(settings.detectors).capitalize()
        preview = ", in preview" if settings.mode == Mode.PREVIEW else ""
        headline = f"{on} are on {where}{preview}{', but:' if stopped else '.'}"
    else:
        preview = ", so there is nothing to preview" if settings.mode == Mode.PREVIEW else ""
        headline = f"I am off {where}{preview}. `/twss-admin enable` turns me on."
    lines = [headline, *stopped, *await _previews(context)]
    if (await context.scorer.models.for_server(context.state)).set_aside:
        lines.append(
            "What I had learned here does not fit since my last upgrade. "
            "I will learn it again once I have enough messages with votes."
        )
    return lines + _settings(context)


def _settings(context: Context) -> list[str]:
    settings, place = context.settings, context.command.place
    sources = {place.thread: "this thread", place.channel: "this channel", SERVER_WIDE: "server"}

    def line(label: str, key: str, value: str) -> str:
        source = context.state.source(key, place)
        return f"• {label}: {value} [{'default' if source is None else sources[source]}]"

    lines = ["Settings, and where each was set:"]
    for detector in Detector:
        state = "on" if detector in settings.detectors else "off"
        rate = wording.threshold(context.scorer.classifier, detector, settings.threshold(detector))
        lines += [
            line(wording.NAME[detector].capitalize(), detector, state),
            line(adjust.THRESHOLD_LABELS[detector].capitalize(), f"{detector}_threshold", rate),
        ]
    return [
        *lines,
        line("Cooldown", "cooldown", wording.duration(settings.cooldown)),
        line("Cap", "cap", wording.cap(settings.cap)),
        line("Mode", "mode", settings.mode),
        line("Audience", "audience", settings.audience),
        line("Reply", "reply", replies.summary(context)),
        line("Hushing", "hush_allowed", "allowed" if settings.hush_allowed else "forbidden"),
        line("Learning", "learning", learning.describe_learning(context)),
        line("Autotune", "autotune", learning.describe_autotune(context)),
        f"• Excluded: {exclusions.summary(context)}",
    ]


async def _everywhere(context: Context) -> list[str]:
    server = context.settings_in(SERVER_WIDE)
    usual = _state(context, server)
    own = {scope: context.settings_in(scope) for scope in context.state.overrides if scope}
    by_state = defaultdict(list)
    for scope, settings in sorted(own.items()):
        if (state := _state(context, settings)) != usual:
            by_state[state].append(context.platform.mention_channel(scope))
    lines = [
        f"• {state}: {wording.some(channels, _CHANNELS_IN_A_LINE)}"
        for state, channels in sorted(by_state.items())
    ]
    on = [scope for scope, settings in own.items() if settings.detectors]
    if server.detectors:
        but = ", except as listed" if "Off" in by_state else ""
        headline = f"I am on in every channel that I can see{but}."
        lines.append(f"• {usual}: {'every other channel' if lines else 'every channel'}")
    elif on:
        headline = f"I am on in {wording.count(len(on), 'channel')}, and off in all others."
    else:
        headline = "I am off in every channel. `/twss-admin enable` turns me on in one."
    in_use = [server, *own.values()]
    caps = [
        line
        for detector in Detector
        if (users := [settings for settings in in_use if detector in settings.detectors])
        # Previews count towards the cap only where the bot previews, so a live channel decides.
        for line in await obstacles.used_up_caps(
            context, min(users, key=lambda settings: settings.mode == Mode.PREVIEW), [detector]
        )
    ]
    return [
        headline,
        *obstacles.quiet_times(context, server),
        *caps,
        *await obstacles.faults_in(context, on[:_CHANNELS_CHECKED]),
        *lines,
    ]


def _state(context: Context, settings: Settings) -> str:
    """Sum up what the bot does under some settings, so that like channels share a line."""
    if not settings.detectors:
        return "Off"
    notes = {
        "in preview": settings.mode == Mode.PREVIEW,
        "reacting only": settings.mode == Mode.REACT,
        "for members who opted in": settings.audience == Audience.OPTED_IN,
        "hushed for now": context.now < settings.hushed_until,
    }
    on = wording.actions(settings.detectors).capitalize()
    return ", ".join([on, *(note for note, holds in notes.items() if holds)])


async def _previews(context: Context) -> list[str]:
    settings = context.settings
    since = context.now - 7 * DAY
    latest = await context.store.actions.latest(
        context.server, None, [ActionKind.PREVIEW], _PREVIEWS_SEARCHED
    )
    if not (latest := [action for action in latest if action.created_at > since]):
        previewing = policy.kind_of_action(settings, Detector.TWSS) is ActionKind.PREVIEW
        waiting = "I would not have spoken up in the last 7 days."
        return [waiting] if previewing and settings.detectors else []
    activity = await context.summaries.activity(context.server, since, context.now)
    times = sum(each.count for each in activity if each.kind is ActionKind.PREVIEW)
    present = (action for action in latest if action.status is not Status.REMOVED and action.author)
    return [
        f"In preview, I would have acted {wording.count(times, 'time')} on this server "
        "in the last 7 days.",
        *(
            f"• {REACTION[action.detector]} {context.platform.link(action.place, action.message)} "
            f"{context.ago(action.created_at)} ({wording.percent(action.score)} sure)"
            for action in await context.readable(present, lambda action: action.place, _PREVIEWS)
        ),
    ]


@subcommand("log", "Show who changed what, and who hushed the bot")
async def log(context: Context) -> str:
    """List the server's latest changes. Hushes have their own limit, so they hide no change."""
    changes = await context.summaries.log(context.server, _LOGGED_CHANGES, _LOGGED_HUSHES)
    lines = [_log_line(context, each) for each in changes]
    return "\n".join(lines) or "No setting has been changed yet."


def _log_line(context: Context, change: Change) -> str:
    platform = context.platform
    who = _NOT_MEMBERS.get(change.member) or platform.mention_member(change.member)
    if change.description.startswith(("exclude ", "unexclude ")):
        what = exclusions.show(context, change.description)
    else:
        what = platform.escape(wording.shorten(change.description, _LONGEST_CHANGE))
    return f"• {context.ago(change.created_at)}, {who}: {what} {context.where(change.scope)}"
