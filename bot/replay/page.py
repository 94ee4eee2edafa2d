"""A replay as one self-contained HTML page."""

from collections.abc import Iterable, Iterator
from html import escape

from bot.replay.summary import EAGER, Excerpt, Summary, Table

_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>twss-bot replay</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 48rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { border-bottom: 1px solid #ddd; margin-top: 2.5rem } h1 + p { font-size: 1.25rem }
.rows { max-height: 26rem; overflow: auto } table { border-collapse: collapse; width: 100% }
th { position: sticky; top: 0; background: #fff }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #eee; text-align: right;
         overflow-wrap: break-word }
th:first-child, td:first-child { text-align: left }
article { border: 1px solid #ddd; border-radius: .5rem; padding: .6rem 1rem; margin: 1rem 0;
          overflow: hidden }
article h3 { font-size: .85rem; font-weight: normal; color: #595959; margin: 0 0 .4rem }
article p { margin: .2rem 0; color: #595959; white-space: pre-wrap }
article p:nth-last-child(2) { color: #222; background: #fff6d6 }
article p:last-child { color: #8a1c7c }
</style>
<h1>What twss-bot would have done</h1>
"""


def page_parts(summary: Summary) -> Iterator[str]:
    """Yield the page piece by piece, since it can be long."""
    yield _HEAD
    yield from (f"<p>{escape(line)}</p>\n" for line in summary.overview())
    yield from map(_table, summary.tables())
    yield from _section("Each action", summary.excerpts())
    yield from _section("What eager would add", summary.excerpts(EAGER))
    yield "</html>\n"


def _table(table: Table) -> str:
    head = "".join(f"<th>{escape(column)}</th>" for column in table.columns)
    rows = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in table.rows)
    body = "".join(f"<tr>{row}</tr>\n" for row in (head, *rows))
    return f'<h2>{escape(table.title)}</h2>\n<div class="rows"><table>{body}</table></div>\n'


def _section(title: str, excerpts: Iterable[Excerpt]) -> Iterator[str]:
    for number, excerpt in enumerate(excerpts):
        if not number:
            yield f"<h2>{title}</h2>\n"
        # bdi keeps right-to-left marks in a name or a text from reordering what is around it.
        lines = "".join(
            f"<p><b><bdi>{escape(author)}</bdi></b> <bdi>{escape(text)}</bdi></p>"
            for author, text in [*excerpt.lines, ("twss-bot", excerpt.response)]
        )
        yield f"<article><h3>{escape(excerpt.heading)}</h3>{lines}</article>\n"
