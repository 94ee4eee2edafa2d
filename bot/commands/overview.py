"""`stats`, `status` and `log`: what the bot has done, and how it is set."""

from bot import policy
from bot.commands import wording
from bot.commands.context import Context
from bot.commands.declaration import subcommand
from bot.engine.sending import REACTION
from bot.policy import DAY, SHOWN, ActionKind
from bot.store.actions import MAX_TALLIED
from bot.store.records import Tally
from classifiers.verdict import Detector

_STATS_DAYS = 30
_LOG_LINES = 12
_PREVIEWS = 3


@subcommand("stats", "Counts and approval on this server")
async def stats(context: Context) -> str:
    """Sum up the server's recent actions, with nothing about any one member."""
    days = min(_STATS_DAYS, context.config.retention_days)
    tallies = await context.store.actions.tally(context.server, context.now - days * DAY)
    cut_short = sum(tally.count for tally in tallies) >= MAX_TALLIED
    lines = [f"In my last {MAX_TALLIED:,} actions:" if cut_short else f"In the last {days} days:"]
    for detector, noun in ((Detector.TWSS, "joke"), (Detector.SARCASM, "sarcasm mark")):
        own = [tally for tally in tallies if tally.detector is detector]
        shown = [tally for tally in own if tally.kind in SHOWN]
        lines.append(f"• {wording.count(sum(t.count for t in shown), noun)}, {_approval(shown)}")
    missed = sum(tally.count for tally in tallies if tally.kind is ActionKind.FLAGGED)
    return "\n".join([*lines, f"• {wording.count(missed, 'missed joke')} reported"])


def _approval(tallies: list[Tally]) -> str:
    up, down = sum(tally.up for tally in tallies), sum(tally.down for tally in tallies)
    if not up + down:
        return "no votes yet"
    return f"{up / (up + down):.0%} approval ({up:,} for, {down:,} against)"


@subcommand("status", "Show the settings here, and where each comes from")
async def status(context: Context) -> str:
    """List what is in force, and the latest previews."""
    settings, place = context.settings, context.command.place
    sources = {place.thread: "this thread", place.channel: "this channel", "": "server"}

    def line(label: str, key: str, value: str) -> str:
        source = context.state.source(key, place)
        return f"• {label}: {value} [{'default' if source is None else sources[source]}]"

    lines = [f"Settings {context.where(place.thread or place.channel)}:"]
    if context.now < settings.paused_until:
        lines.append(f"I am paused {wording.pause(settings.paused_until, context.now)}.")
    for detector in Detector:
        threshold = wording.threshold(
            context.scorer.classifier, detector, settings.threshold(detector)
        )
        state = "on" if detector in settings.detectors else "off"
        label = wording.NAME[detector].capitalize()
        lines.append(line(label, detector, state))
        lines.append(
            line(f"{label.removesuffix('s')} threshold", f"{detector}_threshold", threshold)
        )
    learning = settings.learning and policy.text_permitted(context.config, context.server)
    lines += [
        line("Cooldown", "cooldown", wording.duration(settings.cooldown)),
        line("Cap", "cap", wording.cap(settings.cap)),
        line("Mode", "mode", settings.mode),
        line("Audience", "audience", settings.audience),
        line("Reply", "reply", f'"{context.platform.escape(settings.reply)}"'),
        line("Learning", "learning", "on" if learning else "off"),
    ]
    return "\n".join(lines + await _previews(context))


async def _previews(context: Context) -> list[str]:
    actions = context.store.actions
    latest = await actions.latest(context.server, None, [ActionKind.PREVIEW], _PREVIEWS)
    if not latest:
        previewing = policy.kind_of_action(context.settings, Detector.TWSS) is ActionKind.PREVIEW
        return ["In preview, I would not have acted yet."] if previewing else []
    tallies = await actions.tally(context.server, context.now - 7 * DAY)
    times = wording.count(sum(t.count for t in tallies if t.kind is ActionKind.PREVIEW), "time")
    return [
        f"In preview, I would have acted {times} on this server in the last 7 days. The latest:",
        *(
            f"• {REACTION[action.detector]} {wording.percent(action.score)}, "
            f"{wording.roughly(context.now - action.created_at)} ago: "
            f"{context.platform.link(action.place, action.message)}"
            for action in latest
        ),
    ]


@subcommand("log", "Show who changed what")
async def log(context: Context) -> str:
    """List the server's latest changes of settings."""
    platform = context.platform
    lines = [
        f"• {wording.roughly(context.now - change.created_at)} ago, "
        f"{platform.mention_member(change.member)}: "
        f"{platform.escape(change.description)} {context.where(change.scope)}"
        for change in await context.store.servers.history(context.server, _LOG_LINES)
    ]
    return "\n".join(lines) or "No setting has been changed yet."
