"""`twss-bot replay`: what the bot would have done in an export of a server."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.offline import operators_adjustment, printable
from bot.cli.options import ConfigOption
from bot.replay.dates import DateOrder
from classifiers.errors import UserError


def replay(
    path: Annotated[
        Path,
        typer.Argument(
            help="A Slack export, or DiscordChatExporter's JSON or CSV: a zip, folder or file."
        ),
    ],
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the results as an HTML page.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="One JSON object per member's message.")
    ] = False,
    dates: Annotated[
        DateOrder | None, typer.Option(help="How to read a CSV date like 01/02/2024.")
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Show what the bot would have done in an export. It needs no token and stores nothing."""
    import asyncio
    import json
    from contextlib import ExitStack, aclosing, closing

    from bot.cli.replay_output import print_summary, with_progress
    from bot.config import load_classifier, load_config
    from bot.monitoring.logs import configure_logging
    from bot.replay.driver import replay_messages, run_configs
    from bot.replay.exports import open_export
    from bot.replay.messages import SortedMessages
    from bot.replay.page import page_parts
    from bot.replay.summary import PRESETS_COMPARED, Summary
    from bot.store.files import draft_beside, explained
    from bot.store.spool import open_spool

    if report and report.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"{report} is not named like a web page. End its name in .html.")
    settings = load_config(config)
    configure_logging(settings.log.model_copy(update={"level": "error"}))
    as_bar = sys.stderr.isatty() and not (as_json and sys.stdout.isatty())
    with ExitStack() as stack:
        # Before the long work, so that a page that cannot be written fails at once.
        with explained(f"Cannot write {report}"):
            draft = stack.enter_context(draft_beside(report)) if report else None
        messages = SortedMessages(stack.enter_context(open_spool()))
        with open_export(path, dates) as export:
            for file in with_progress(export, len(export), "Reading files", as_bar):
                for message in file:
                    messages.add(message)
        summary = Summary(settings, export.contents, stack.enter_context(open_spool()))
        classifier = load_classifier(settings)
        adjustment = operators_adjustment(settings, classifier)
        configs = run_configs(settings, () if as_json and not report else PRESETS_COMPARED)

        async def run() -> None:
            counted = with_progress(messages, len(messages), "Replaying messages", as_bar)
            results = replay_messages(counted, messages.find, configs, classifier, adjustment)
            with closing(counted):
                async with aclosing(results):
                    async for each in results:
                        summary.add(each)
                        if as_json:
                            print(json.dumps(summary.record(each)))

        asyncio.run(run())
        if report and draft:
            with explained(f"Cannot write {report}"):
                with draft.open("w", encoding="utf-8", errors="replace") as page:
                    page.writelines(page_parts(summary))
                draft.replace(report)
        if as_json:
            for note in summary.notes():
                typer.echo(printable(note), err=True)
        else:
            print_summary(summary)
        if report:
            typer.echo(f"Wrote {report}. It quotes members, so share it with care.", err=True)
