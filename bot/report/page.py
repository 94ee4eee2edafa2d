"""One self-contained page on how the bot is received. It holds no text and names no member."""

import base64
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from urllib.parse import quote

from bot.commands import wording
from bot.config import Config
from bot.learning import history
from bot.learning.cache import ModelCache
from bot.learning.model import Versions, current_versions
from bot.report import charts
from bot.report.advice import next_steps
from bot.report.servers import Reception, ServerReport
from bot.settings.scopes import OPERATOR
from bot.store import Store
from bot.store.learning import ModelRecord
from classifiers.core import Classifier
from classifiers.verdict import Detector

MOST_STEPS = 12
MOST_SERVERS = 50
MOST_MODELS = 100

# The database holds no channel names, so a link is the way to tell which channel an id is.
_CHANNEL_LINKS = {
    "discord": "https://discord.com/channels",
    "slack": "https://app.slack.com/client",
}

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
td:not(:last-child) { white-space: nowrap } .models td:last-child { min-width: 20rem }
li { margin: .4rem 0 } code { background: #f3f5f7; padding: .1rem .3rem; border-radius: .2rem }
td a { margin-left: 1rem; color: #0062a0 } tr:has(b) { background: #f3f5f7 }
"""


async def build_report(
    config: Config, store: Store, classifier: Classifier, only: str | None
) -> str:
    """Return the page for one server, or for all."""
    models, versions = ModelCache(store, classifier), current_versions(classifier)
    names = await store.learning.active_servers(only)
    servers = [await ServerReport.read(store, models, name) for name in names]
    servers.sort(key=lambda server: -sum(map(_count, server.channels.values())))
    records = await store.learning.history()
    records = [record for record in records if not only or record.server in (only, OPERATOR)]
    steps = [note for record in records if (note := history.set_aside_note(record, versions))]
    for server in servers:
        steps += [f"{server.name}: {step}" for step in next_steps(config, classifier, server)]
    if not servers:
        steps.append(
            "The bot has not acted yet. `/twss-admin status everywhere` shows where it is on, and "
            "`twss-bot replay` what it would say in your past chat."
        )
    about = f"{only or 'All servers'}, {history.when(time.time())}. Models {classifier.version}."
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>twss-bot report</title><style>{_STYLE}</style>
<h1>twss-bot report</h1><p class="note">{escape(about)}</p>
<h2>What to do next</h2>{_steps(steps)}
<h2>By server and channel</h2>{_breakdown(servers)}
{"".join(_detector_section(detector, servers) for detector in Detector)}
<h2>Learned models</h2>{_history(records, versions)}
</html>
"""


def _steps(steps: Sequence[str]) -> str:
    if not steps:
        return "<p>Nothing: the votes ask for no change.</p>"
    items = (re.sub("`(.+?)`", r"<code>\1</code>", escape(step)) for step in steps[:MOST_STEPS])
    listed = "".join(f"<li>{item}</li>" for item in items)
    return f"<ol>{listed}</ol>{_rest(len(steps) - MOST_STEPS)}"


def _breakdown(servers: Sequence[ServerReport]) -> str:
    if not servers:
        return '<p class="note">No server has any actions.</p>'
    rows = []
    for server in servers[:MOST_SERVERS]:
        totals = {detector: server.reception(detector) for detector in Detector}
        rows.append([f"<b>{escape(server.name)}</b>", *_cells(totals)])
        for channel, own in sorted(server.channels.items(), key=lambda item: -_count(item[1])):
            rows.append([_channel_link(server.name, channel), *_cells(own)])
    columns = ["Server or channel"]
    for detector in Detector:
        columns += [f"{wording.ACTION[detector].capitalize()}s", "Liked, of those judged"]
    return _table("places", columns, rows) + _rest(len(servers) - MOST_SERVERS)


def _count(receptions: Mapping[Detector, Reception]) -> int:
    return sum(each.daily.total() for each in receptions.values())


def _cells(receptions: Mapping[Detector, Reception]) -> list[str]:
    cells = []
    for each in receptions.values():
        counted = f" ({each.liked:,} of {len(each.labels):,})" if each.labels else ""
        cells += [f"{each.daily.total():,}", _approval(each) + counted]
    return cells


def _approval(reception: Reception) -> str:
    return f"{reception.liked / len(reception.labels):.0%}" if reception.labels else "–"


def _channel_link(server: str, channel: str) -> str:
    platform, _, place = server.partition(":")
    site = _CHANNEL_LINKS.get(platform)
    target = f' href="{site}/{quote(place, "")}/{quote(channel, "")}"' if site else ""
    return f"<a{target}>{escape(channel)}</a>"


def _detector_section(detector: Detector, servers: Sequence[ServerReport]) -> str:
    heading = f"<h2>{wording.NAME[detector].capitalize()}</h2>"
    total = Reception.total(server.reception(detector) for server in servers)
    if not total.daily:
        return f'{heading}<p class="note">The bot has not acted yet.</p>'
    facts = {
        "Actions": f"{total.daily.total():,}",
        "Judged by members": f"{len(total.labels):,}",
        "Approval": _approval(total),
    }
    tiles = "".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in facts.items())
    overview = f"{heading}<dl>{tiles}</dl>" + _figure(
        "Actions and approval",
        "Approval is the share of judged actions that members liked.",
        charts.over_time(total.daily, total.labels),
    )
    if not (current := [label for server in servers for label in server.charted[detector]]):
        return f'{overview}<p class="note">No votes on these models yet.</p>'
    scores = _figure(
        "Are surer ones liked more?",
        f"The {wording.count(len(current), 'judged action')} of each server's latest model.",
        charts.scores_against_votes(current),
    )
    cost = _figure(
        "Would a higher threshold help?",
        f"Lower is better. One disliked action counts as {charts.WRONG_COST} liked ones lost.",
        charts.cost_curve(current),
    )
    return f'{overview}<div class="pair">{scores}{cost}</div>'


def _figure(title: str, note: str, svg: str) -> str:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    caption = f"<figcaption><b>{title}</b><span>{note}</span></figcaption>"
    return f'<figure>{caption}<img alt="Chart: {title}" src="{source}"></figure>'


def _history(records: Sequence[ModelRecord], versions: Versions) -> str:
    if not records:
        return '<p class="note">Nothing has been learned yet.</p>'
    rows = [
        [
            str(record.id),
            escape(history.owner_name(record.server)),
            history.when(record.created_at),
            history.status_of(record, versions).partition(",")[0],
            "<br>".join(map(escape, history.details_of(record))),
        ]
        for record in records[:MOST_MODELS]
    ]
    table = _table("models", ("Model", "For", "Made", "Status", "Why"), rows)
    return table + _rest(len(records) - MOST_MODELS, "twss-bot models list")


def _table(name: str, columns: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Lay out cells that are HTML already."""
    head = "".join(f"<th>{column}</th>" for column in columns)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<div class="wide"><table class="{name}"><tr>{head}</tr>{body}</table></div>'


def _rest(count: int, command: str = "twss-bot report --server ID") -> str:
    if count <= 0:
        return ""
    return f'<p class="note">And {count:,} more: see <code>{command}</code>.</p>'
