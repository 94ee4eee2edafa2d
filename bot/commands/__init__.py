"""The slash commands, each declared once. Discord allows 25 subcommands in a group."""

from bot.commands import (
    adjust,
    consent,
    exclusions,
    explain,
    hush,
    learning,
    replies,
    stats,
    status,
    switches,
    tune,
)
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
        "Vote on my replies with 👍 or 👎; I take one back when 👎 lead by three. "
        "If I answered your message, ❌ on my reply removes it. "
        "If you agree with a 🙃, add yours. "
        f'To disagree, or to report a joke I missed, choose "{FLAG_ACTION}" on the message.',
    ]
    if context.command.is_admin:
        lines.append("For the settings, start with `/twss-admin status`.")
    return "\n".join(lines)


MEMBERS = Group(
    "twss",
    "Try the bot, ask why, hush it or opt out",
    admin_only=False,
    subcommands=(
        explain.test,
        explain.why,
        stats.stats,
        stats.best,
        hush.hush,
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
        status.status,
        adjust.mode,
        adjust.threshold,
        adjust.cooldown,
        adjust.cap,
        adjust.audience,
        replies.reply,
        replies.wordings,
        exclusions.exclude,
        exclusions.unexclude,
        exclusions.exclusions,
        switches.pause,
        switches.resume,
        hush.manage,
        learning.learning,
        tune.tune,
        learning.autotune,
        status.log,
        adjust.reset,
    ),
)

GROUPS = (MEMBERS, ADMINS)
