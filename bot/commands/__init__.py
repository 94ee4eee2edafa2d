"""The slash commands, each declared once."""

from bot.commands import adjust, consent, explain, overview, switches, tune
from bot.commands.context import Context
from bot.commands.declaration import Group, subcommand
from bot.commands.parser import listing

FLAG_ACTION = "Wrong or missed joke"
"""The name of the message action: a context menu on Discord, a shortcut on Slack."""


@subcommand("help", "What the bot does, and its commands")
async def _help(context: Context) -> str:
    lines = [
        'I say "That\'s what she said", rarely, and can mark sarcasm with 🙃.',
        listing(MEMBERS),
        "Vote on my replies with 👍 or 👎, and join a 🙃 that you agree with. "
        "If I answered your message, ❌ on my reply removes it. "
        f'To disagree with a 🙃 or report a joke I missed, use the message action "{FLAG_ACTION}".',
    ]
    if context.command.is_admin:
        lines.append("For the settings, start with `/twss-admin status`.")
    return "\n".join(lines)


MEMBERS = Group(
    "twss",
    "Try the bot, ask why, or opt out",
    admin_only=False,
    subcommands=(
        explain.test,
        explain.why,
        overview.stats,
        consent.optout,
        consent.optin,
        consent.forget,
        _help,
    ),
)

ADMINS = Group(
    "twss-admin",
    "Set up the bot for this channel or server",
    admin_only=True,
    subcommands=(
        switches.enable,
        switches.disable,
        adjust.threshold,
        adjust.cooldown,
        adjust.cap,
        adjust.mode,
        adjust.audience,
        adjust.reply,
        switches.learning,
        tune.tune,
        switches.pause,
        switches.resume,
        overview.status,
        overview.log,
        adjust.reset,
    ),
)

GROUPS = (MEMBERS, ADMINS)
