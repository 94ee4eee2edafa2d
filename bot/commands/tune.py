"""`tune`: a threshold from the server's own votes. It needs no text."""

import asyncio

from bot.commands import adjust, wording
from bot.commands.context import DETECTOR, Context
from bot.commands.declaration import Option, subcommand
from bot.learning import tuning
from bot.learning.labels import MIN_LABELS, QUORUM, Label
from bot.settings.values import parse_approval
from classifiers.verdict import Detector


@subcommand(
    "tune",
    "Ask this server's votes how often the bot should act",
    Option(
        "approval",
        "How many of its jokes members should like (default: 80%)",
        suggestions=("70%", "80%", "90%"),
        parse=parse_approval,
    ),
    DETECTOR,
    Option("scope", "Where it applies (default: this channel)", choices=("channel", "everywhere")),
    Option("confirm", "Make the change", choices=("apply",)),
)
async def tune(
    context: Context,
    approval: float = tuning.DEFAULT_APPROVAL,
    detector: Detector = Detector.TWSS,
    scope: str = "channel",
    confirm: str | None = None,
) -> str:
    """Propose the lowest threshold that reaches the approval, and set it on confirmation."""
    recent = await tuning.recent_labels(context.store, context.server)
    model = await context.scorer.models.for_server(context.state)
    labels = tuning.on_actions(recent, detector, model.versions[detector])
    noun = wording.ACTION[detector]
    if not (tried := await asyncio.to_thread(tuning.outcomes, labels)):
        return _too_few(noun, len(labels), len(tuning.on_actions(recent, detector)))
    liked = f"Members liked {sum(each.wanted for each in labels):,} of {len(labels):,} {noun}s."
    if (proposal := tuning.lowest_reaching(tried, approval)) is None:
        return (
            f"Being pickier would not get {approval:.0%} of my {noun}s liked, so nothing was "
            f"changed.\n{liked} {_other_remedies(context, detector, scope, tried)}"
        )

    current = context.scorer.cutoff(context.settings_in(context.scope_id(scope)), detector)
    if proposal.threshold == current:
        lines = [f"Nothing needs changing: I already meet the aim of {approval:.0%} liked.", liked]
        if proposal is tried[0]:
            lines.append(
                f"For more {noun}s, try a lower `/twss-admin threshold` for a while: "
                "nobody can vote on those that I leave out."
            )
    elif confirm:
        applied = await adjust.threshold.run(context, proposal.threshold, detector, scope)
        lines = [applied, f"{liked} {_effect(labels, proposal)}"]
    else:
        verdict = f"I could make more {noun}s. To do that,"
        if tuning.loses_most_liked(labels, current, proposal.threshold):
            verdict = f"Getting {approval:.0%} liked would cost most of my good {noun}s. To do it,"
        elif proposal.threshold > current:
            verdict = f"I should make fewer {noun}s. To do that,"
        words = f"{100 * approval:g}% {wording.NAME[detector]} {scope}"
        lines = [
            f"{verdict} run `/twss-admin tune {words} apply`.",
            f"{liked} {_effect(labels, proposal)}",
            "That would be "
            f"{wording.threshold(context.scorer.classifier, detector, proposal.threshold)}.",
        ]
    if context.config.retrain.every_hours and not context.settings.autotune:
        lines.append("`/twss-admin autotune on` lets votes keep this tuned for the whole server.")
    return "\n".join(lines)


def _too_few(noun: str, usable: int, judged: int) -> str:
    need = f"I need {MIN_LABELS}"
    if usable >= MIN_LABELS:
        need = f"I need {tuning.MIN_KEPT} from under one threshold"
    answer = (
        f"Too few votes to tell yet. Members have judged {wording.count(usable, noun)}, and "
        f"{need}. One counts once {QUORUM} members agree on it."
    )
    if judged > usable:
        answer += f" I left out {judged - usable:,} from before I was last upgraded or retrained."
    return answer


def _other_remedies(
    context: Context, detector: Detector, scope: str, tried: list[tuning.Outcome]
) -> str:
    """Suggest only what this server may do, and has not done yet."""
    best = int(100 * max(each.approval for each in tried))
    answer = f"At my pickiest they would have liked {best}%."
    if best >= 10:
        words = f"{best}% {wording.NAME[detector]} {scope}"
        answer += f" `/twss-admin tune {words}` aims for that."
    if not tuning.can_learn(context.config, context.server, detector):
        return answer
    if context.settings.learning:
        return f"{answer}\nLearning is on, so more votes can teach me what falls flat."
    return f"{answer}\n`/twss-admin learning on` lets me learn what falls flat."


def _effect(labels: list[Label], proposal: tuning.Outcome) -> str:
    dropped = [label.wanted for label in labels if label.action.score <= proposal.threshold]
    skipped = (
        f"skipped {dropped.count(False):,} that they disliked and {dropped.count(True):,} that "
        "they liked"
        if dropped
        else "made them all"
    )
    return f"With the change I would have {skipped}, for {proposal.approval:.0%} liked."
