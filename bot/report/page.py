"""One self-contained page on how the bot is received. It holds no text and names no member."""

import base64
import time
from collections.abc import Mapping, Sequence
from html import escape

from bot.commands import wording
from bot.learning.history import HistoryEntry, when
from bot.learning.labels import Label, labels_of
from bot.learning.tuning import on_actions
from bot.report import charts
from bot.settings.scopes import OPERATOR
from bot.store import Store
from bot.store.records import ModelVersion
from classifiers.verdict import Detector

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: 0 } h2 { border-bottom: 1px solid #ddd; margin-top: 2.5rem }
.note, dt, figcaption span { color: #595959 }
dl, .pair { display: flex; flex-wrap: wrap; gap: 1rem }
dl div { flex: 1 8rem; background: #f3f5f7; border-radius: .5rem; padding: .6rem 1rem }
dd { margin: 0; font-size: 1.8rem; font-weight: 600 }
figure { margin: 1rem 0; flex: 1 22rem } img { width: 100% }
figcaption span { display: block; font-size: .9rem }
.wide { overflow-x: auto } table { border-collapse: collapse; width: 100%; font-size: .9rem }
th, td { text-align: left; vertical-align: top; padding: .5rem; border-bottom: 1px solid #ddd }
td:not(:last-child) { white-space: nowrap } td:last-child { min-width: 20rem }
"""


async def build_report(store: Store, version: str, server: str | None) -> str:
    """Return the page for one server, or for all."""
    records = await store.learning.history()
    labels: list[Label] = []
    current: list[Label] = []
    for name in await store.learning.voted_servers(server):
        own = labels_of(await store.learning.polls(name))
        labels += own
        latest = _latest_version(own, version)
        current += [label for label in own if label.poll.action.scored_by == latest]
    daily = await store.learning.daily(server)
    sections = [
        _detector_section(
            detector,
            {day: count for (at, day), count in daily.items() if at is detector},
            on_actions(labels, detector),
            on_actions(current, detector),
        )
        for detector in Detector
    ]
    entries = [
        HistoryEntry.of(record, version)
        for record in records
        if not server or record.server in (server, OPERATOR)
    ]
    about = f"{server or 'All servers'}, {when(time.time())}. Bundled models {version}."
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>twss-bot report</title><style>{_STYLE}</style>
<h1>twss-bot report</h1><p class="note">{escape(about)}</p>
{"".join(sections)}
<h2>Learned models</h2>{_history(entries)}
</html>
"""


def _latest_version(labels: Sequence[Label], version: str) -> ModelVersion | None:
    """Name the newest models that were voted on, unless an upgrade has replaced them."""
    latest = labels[-1].poll.action.scored_by if labels else None
    return latest if latest and latest.version.startswith(version) else None


def _detector_section(
    detector: Detector, daily: Mapping[int, int], labels: Sequence[Label], current: Sequence[Label]
) -> str:
    heading = f"<h2>{wording.NAME[detector].capitalize()}</h2>"
    if not daily:
        return f'{heading}<p class="note">The bot has not acted yet.</p>'
    liked = sum(label.wanted for label in labels)
    facts = {
        "Actions": f"{sum(daily.values()):,}",
        "Judged by members": f"{len(labels):,}",
        "Approval": f"{liked / len(labels):.0%}" if labels else "–",
    }
    tiles = "".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in facts.items())
    timeline = _figure(
        "Actions and approval",
        "Approval is the share of judged actions that members liked.",
        charts.over_time(daily, labels),
    )
    if not current:
        return (
            f'{heading}<dl>{tiles}</dl>{timeline}<p class="note">No votes on these models yet.</p>'
        )
    scores = _figure(
        "Scores against votes",
        f"The {wording.count(len(current), 'judged action')} of each server's latest model.",
        charts.scores_against_votes(current),
    )
    cost = _figure(
        "Cost of each threshold",
        f"One disliked action costs as much as {charts.WRONG_COST} liked ones lost.",
        charts.cost_curve(current),
    )
    return f'{heading}<dl>{tiles}</dl>{timeline}<div class="pair">{scores}{cost}</div>'


def _figure(title: str, note: str, svg: str) -> str:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    caption = f"<figcaption><b>{title}</b><span>{note}</span></figcaption>"
    return f'<figure>{caption}<img alt="Chart: {title}" src="{source}"></figure>'


def _history(entries: Sequence[HistoryEntry]) -> str:
    if not entries:
        return '<p class="note">Nothing has been learned yet.</p>'
    rows = ["".join(f"<th>{name}</th>" for name in ("Model", "For", "Made", "Status", "Trial"))]
    for *facts, trials in entries:
        cells = [*(escape(str(fact)) for fact in facts), "<br>".join(map(escape, trials))]
        rows.append("".join(f"<td>{cell}</td>" for cell in cells))
    return f'<div class="wide"><table>{"".join(f"<tr>{row}</tr>" for row in rows)}</table></div>'
