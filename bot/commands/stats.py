"""`stats` and `best`: what the bot has done lately. Neither says anything about one member."""

from collections import defaultdict
from collections.abc import Sequence

from bot.commands import wording
from bot.commands.context import Context
from bot.commands.declaration import subcommand
from bot.events import Place
from bot.policy import DAY, SHOWN, ActionKind
from bot.store.actions import MAX_TALLIED
from bot.store.summaries import WEEKS, Activity

_DAYS = 30
_CHANNELS = 5
_BEST = 5
_BEST_SEARCHED = 200
_ENOUGH_VOTES = 5
"""With fewer votes, approval gets figures but no verdict."""
_NOTICEABLE = 0.1
"""The smallest change in approval that is called a trend."""


def _days(context: Context) -> int:
    return min(_DAYS, context.config.retention_days)


@subcommand("stats", "See how the bot is doing on this server")
async def stats(context: Context) -> str:
    """Sum up the server's recent actions: in all, by week, and by channel."""
    days = _days(context)
    activity = await context.summaries.activity(
        context.server, context.now - days * DAY, context.now
    )
    shown = [each for each in activity if each.kind in SHOWN]
    missed = _count([each for each in activity if each.kind is ActionKind.FLAGGED])
    if not shown and not missed:
        return f"I have not spoken up in the last {days} days."
    weeks = min(WEEKS, days // 7)
    period = f"In the last {days} days:"
    if _count(activity) >= MAX_TALLIED:
        # The oldest week that was read is incomplete.
        weeks = min(weeks, max(each.weeks_ago for each in activity))
        period = f"In my last {MAX_TALLIED:,} actions:"
    totals = [
        f"• {_figures([each for each in shown if each.detector is detector], noun)}"
        for detector, noun in wording.ACTION.items()
    ]
    return "\n".join(
        [
            _verdict(shown),
            period,
            *totals,
            f"• {wording.count(missed, 'missed joke')} reported",
            *_trend(shown, weeks),
            *await _channels(context, shown),
        ]
    )


def _count(activity: Sequence[Activity]) -> int:
    return sum(each.count for each in activity)


def _votes(activity: Sequence[Activity]) -> tuple[int, int]:
    return sum(each.up for each in activity), sum(each.down for each in activity)


def _approval(activity: Sequence[Activity]) -> float | None:
    up, down = _votes(activity)
    return up / (up + down) if up + down >= _ENOUGH_VOTES else None


def _figures(activity: Sequence[Activity], noun: str = "time") -> str:
    up, down = _votes(activity)
    counted = wording.count(_count(activity), noun)
    if up + down:
        return f"{counted}, {up / (up + down):.0%} approval ({wording.votes(up, down)})"
    return f"{counted}, no votes yet" if activity else counted


def _verdict(shown: Sequence[Activity]) -> str:
    if (approval := _approval(shown)) is None:
        return "Too few members have voted to say how I am doing."
    if approval >= 0.7:
        return "Members mostly like what I do."
    return (
        "Members are divided about me." if approval >= 0.4 else "Members mostly dislike what I do."
    )


def _trend(shown: Sequence[Activity], weeks: int) -> list[str]:
    if weeks < 2:
        return []
    by_week = [[each for each in shown if each.weeks_ago == n] for n in range(weeks)]
    last, before = by_week[:2]
    change = _count(last) - _count(before)
    often = "more often than" if change > 0 else "less often than" if change else "as often as"
    liked = ""
    now, then = _approval(last), _approval(before)
    if now is not None and then is not None:
        direction = "more" if now > then else "less"
        noticeable = round(abs(now - then), 6) >= _NOTICEABLE
        liked = f", and members liked it {direction if noticeable else 'about as much'}"
    names = ["This week", "The week before", *(f"{n} weeks before" for n in range(2, weeks))]
    return [
        f"The trend: this week I spoke up {often} the week before{liked}.",
        *(f"• {name}: {_figures(week)}" for name, week in zip(names, by_week, strict=True)),
    ]


async def _channels(context: Context, shown: Sequence[Activity]) -> list[str]:
    by_channel = defaultdict(list)
    for each in shown:
        by_channel[each.channel].append(each)
    busiest = sorted(by_channel, key=lambda channel: (-_count(by_channel[channel]), channel))
    server = context.command.place.server
    lines = [
        f"• {context.platform.mention_channel(channel)}: {_figures(by_channel[channel])}"
        for channel in await context.readable(busiest, lambda each: Place(server, each), _CHANNELS)
    ]
    return ["Where I spoke up most, of the channels that you can read:", *lines] if lines else []


@subcommand("best", "See the month's best-loved jokes")
async def best(context: Context) -> str:
    """Link the best jokes where the asker may read. The answer gives no sign of any others."""
    days, settings = _days(context), context.settings
    ranked = await context.summaries.best_jokes(
        context.server, context.now - days * DAY, _BEST_SEARCHED
    )
    left_alone = {member for member, opted_in in context.state.consent.items() if not opted_in}
    left_alone.update(settings.excluded_members)
    eligible = (each for each in ranked if each.action.author not in left_alone)
    chosen = await context.readable(eligible, lambda each: each.action.place, _BEST)
    if not chosen:
        return f"I have no favourites to show from the last {days} days. Vote on my jokes with 👍."
    link = context.platform.link
    lines = [
        f"{rank}. {link(action.place, action.reply or action.message)} "
        f"{context.where(action.channel)}, {context.ago(action.created_at)} "
        f"({wording.votes(up, down)})"
        for rank, (action, up, down) in enumerate(chosen, 1)
    ]
    return "\n".join([f"My best-loved jokes of the last {days} days:", *lines])
