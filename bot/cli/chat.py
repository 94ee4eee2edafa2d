"""`twss-bot chat`."""

import io
import sys
from contextlib import suppress

from bot.cli.options import ConfigOption


def chat(config: ConfigOption = None) -> None:
    """Talk to the bot in the terminal. It needs no token."""
    from rich.console import Console

    from bot.config import load_classifier, load_config
    from bot.engine.sending import REACTION
    from bot.learning.schedule import refit_outdated
    from bot.monitoring.logs import configure_logging
    from bot.platforms.keyboard import Keyboard
    from bot.platforms.terminal import HERE, WELCOME, TerminalPlatform, chat_config
    from bot.policy import SHOWN
    from bot.service import open_engine
    from bot.settings.scopes import OPERATOR

    settings = chat_config(load_config(config))
    configure_logging(settings.log.model_copy(update={"level": "warning"}))
    console, interactive = Console(), sys.stdin.isatty()
    with Console(stderr=True, quiet=not interactive).status("Loading the models"):
        classifier = load_classifier(settings)
    if interactive:
        with suppress(ImportError):
            import readline  # noqa: F401 (importing it gives `input` editing and history)
        console.print(WELCOME, style="dim", highlight=False)
    elif isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    keyboard = Keyboard("> " if interactive else "")
    terminal = TerminalPlatform(keyboard.read_line, console)

    async def talk() -> None:
        async with open_engine(settings, classifier) as engine:
            server = f"{terminal.name}:{HERE.server}"
            await refit_outdated(settings, engine.store, classifier, OPERATOR, server)
            for last in await engine.store.actions.latest(server, None, SHOWN):
                if last.visible:
                    terminal.carry_on_from(last.message, last.reply, REACTION[last.detector])
            await terminal.run(engine.inbox(terminal))

    keyboard.serve(talk())
