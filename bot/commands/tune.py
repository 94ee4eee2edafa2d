"""`tune`: a threshold from the server's own votes. It needs no text."""

import asyncio
import re

from bot.commands import adjust, wording
from bot.commands.context import DETECTOR, Context
from bot.commands.declaration import Option, subcommand
from bot.learning import tuning
from bot.learning.labels import QUORUM, Label, labels_of
from classifiers.verdict import Detector


def _parse_approval(text: str) -> float:
    if match := re.fullmatch(r"(\d{1,3}(?:[.,]\d{1,4})?|\.\d{1,4}) ?(%?)", text):
        number = float(match[1].replace(",", "."))
        share = number / 100 if match[2] or number > 1 else number
        if 0.1 <= share <= 1:
            return share
    raise ValueError("a target approval lies between 10% and 100%, written like 80% or 0.8")


@subcommand(
    "tune",
    "Propose a threshold from this server's votes",
    Option(
        "approval",
        "The share of actions that members should like (default: 80%)",
        suggestions=("70%", "80%", "90%"),
        parse=_parse_approval,
    ),
    DETECTOR,
    Option("scope", "Where it applies (default: this channel)", choices=("channel", "everywhere")),
    Option("confirm", "Set the proposed threshold", choices=("apply",)),
)
async def tune(
    context: Context,
    approval: float = tuning.DEFAULT_APPROVAL,
    detector: Detector = Detector.TWSS,
    scope: str = "channel",
    confirm: str | None = None,
) -> str:
    """Propose the lowest threshold that reaches the approval, and set it on confirmation."""
    labels, outdated = await _labels(context, detector)
    noun = "joke" if detector is Detector.TWSS else "sarcasm mark"
    outcomes = tuning.outcomes(labels)
    if len(labels) < tuning.MIN_LABELS or not outcomes:
        return (
            f"Too few votes to tune on: members have judged {wording.count(len(labels), noun)}, "
            f"and I need {tuning.MIN_LABELS}, with {tuning.MIN_KEPT} at one threshold. "
            f"One counts once {QUORUM} members agree on it."
            + (f" I left out {outdated:,} that another model scored." if outdated else "")
        )
    proposal = next((each for each in outcomes if each.approval >= approval), None)
    if proposal is None:
        best = max(outcomes, key=lambda each: each.approval)
        return (
            f"No threshold reaches {approval:.0%} approval on {wording.count(len(labels), noun)}. "
            f"The best is {best.approval:.0%}, at {wording.percent(best.threshold)}. Nothing was "
            "changed. Aim lower, or turn `learning` on, so that I can learn what falls flat."
        )
    liked = sum(label.wanted for label in labels)
    lines = [
        f"Members liked {liked:,} of {wording.count(len(labels), noun)}. "
        f"The lowest threshold that reaches {approval:.0%} approval is "
        f"{wording.threshold(context.scorer.classifier, detector, proposal.threshold)}.",
        _effect(labels, proposal),
    ]
    if proposal is outcomes[0]:
        lines.append("Nobody could vote below it. To explore, lower the threshold for a while.")
    if confirm:
        lines.append(await adjust.threshold.run(context, proposal.threshold, detector, scope))
    elif scope == "channel" and proposal.threshold == context.scorer.cutoff(
        context.settings, detector
    ):
        lines.append("That is the threshold here already.")
    else:
        words = f"{100 * approval:g}% {wording.NAME[detector]} {scope}"
        lines.append(f"To set it, run `/twss-admin tune {words} apply`.")
    return "\n".join(lines)


async def _labels(context: Context, detector: Detector) -> tuple[list[Label], int]:
    """Return the labels on what the model in use has scored, and how many others there are."""
    polls = await context.store.learning.polls(context.server, tuning.MAX_POLLS)
    labels = tuning.on_actions(await asyncio.to_thread(labels_of, polls), detector)
    model = await context.scorer.models.for_server(context.state)
    current = [label for label in labels if label.poll.action.scored_by == model.versions[detector]]
    return current, len(labels) - len(current)


def _effect(labels: list[Label], proposal: tuning.Outcome) -> str:
    dropped = [label.wanted for label in labels if label.poll.action.score <= proposal.threshold]
    return (
        f"It would have dropped {dropped.count(False):,} that they disliked and "
        f"{dropped.count(True):,} that they liked, for {proposal.approval:.0%} approval."
    )
