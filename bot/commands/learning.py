"""`learning` and `autotune`: the two ways in which a server's votes change the bot."""

from bot import policy
from bot.commands import wording
from bot.commands.context import Context
from bot.commands.declaration import Option, subcommand
from bot.commands.parser import Mistake
from bot.learning.tuning import DEFAULT_APPROVAL
from bot.settings import values

_ON_OR_OFF = ("on", "off")


@subcommand(
    "learning",
    "Learn this server's taste from its messages and votes",
    Option("state", "On keeps some messages from now on; off erases them", True, _ON_OR_OFF),
)
async def learning(context: Context, state: str) -> str:
    """Allow or forbid storing text and retraining on it."""
    config = context.config
    if state == "on" and not policy.text_permitted(config, context.server):
        instead = (
            "Votes already keep me tuned here, which needs no messages."
            if context.settings.autotune
            else "`/twss-admin autotune on` lets votes alone decide how often I joke."
        )
        return (
            "I cannot learn from messages here, because Discord forbids that without its "
            f"permission. Nothing was changed. {instead}\n"
            "If whoever runs me has that permission, they can set "
            "`discord.training_permitted = true`."
        )
    await context.change("everywhere", f"learning {state}", {"learning": state == "on"})
    if state == "off":
        return "Learning is off. I erased this server's stored text, and what I learned from it."
    if often := _how_often(context):
        plan = f"I will learn from this server's votes {often}, and change only if I get better."
    else:
        plan = "Whoever runs me has turned automatic learning off, so ask them to retrain me."
    return (
        f"Learning is on. {plan}\n"
        "From now on I keep the text of messages that I answer, mark or preview, or that members "
        f"report as missed jokes, for {config.retention_days} days. "
        "Please tell your members; `/twss forget` erases theirs."
    )


@subcommand(
    "autotune",
    "Let votes decide how often the bot acts",
    Option("state", "On lets votes move the server's thresholds", True, _ON_OR_OFF),
    Option(
        "approval",
        f"How many of its jokes members should like (default: {DEFAULT_APPROVAL:.0%})",
        suggestions=("70%", "80%", "90%"),
        parse=values.parse_approval,
    ),
)
async def autotune(context: Context, state: str, approval: float | None = None) -> str:
    """Set or drop the approval that the scheduled tuning aims at."""
    if state == "off":
        if approval:
            raise Mistake("An approval only goes with on.")
        await context.change("everywhere", "autotune off", {}, clear=["autotune"])
        return (
            "Votes no longer change how often I act. The thresholds stay where they are; "
            "`/twss-admin reset threshold everywhere` puts them back."
        )
    if not (often := _how_often(context)):
        return (
            "Whoever runs me has turned automatic tuning off (`retrain.every_hours = 0`). "
            "Nothing was changed. `/twss-admin tune` does the same once, when you ask."
        )
    approval = approval or DEFAULT_APPROVAL
    await context.change("everywhere", f"autotune on, at {approval:.0%}", {"autotune": approval})
    return (
        f"Votes now decide how often I act on this server. I will check them {often}, and aim for "
        f"members to like {approval:.0%} of what I do. This stores no messages, and "
        "`/twss-admin log` shows each change."
        + context.exceptions("everywhere", "twss_threshold", "sarcasm_threshold")
    )


def describe_learning(context: Context) -> str:
    """Say whether the server's messages are learned from."""
    if not policy.text_permitted(context.config, context.server):
        return "off, because Discord forbids it without permission"
    if not context.settings.learning:
        return "off"
    return f"on, {_how_often(context) or 'but only when whoever runs me retrains me'}"


def describe_autotune(context: Context) -> str:
    """Say whether votes move the thresholds."""
    if (approval := context.settings.autotune) is None:
        return "off"
    if not _how_often(context):
        return "on, but whoever runs me has turned automatic tuning off"
    return f"on, aiming for members to like {approval:.0%}"


def _how_often(context: Context) -> str | None:
    hours = context.config.retrain.every_hours
    if hours == 24:
        return "every day"
    return f"every {wording.roughly(3600 * hours)}" if hours else None
