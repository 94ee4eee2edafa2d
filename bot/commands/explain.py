"""`test` and `why`: the bot accounts for itself."""

from bot import policy
from bot.commands import wording
from bot.commands.context import Context
from bot.commands.declaration import Option, subcommand
from bot.engine.sending import REACTION
from bot.policy import ActionKind, Silence
from bot.store.records import Action, Status
from classifiers.explain import explain
from classifiers.verdict import Detector

_SCORING_WAIT = 2.5
_LONGEST_LINE = 300

_SILENCES = {
    Silence.PAUSED: "I was paused",
    Silence.HUSHED: "a member had hushed me",
    Silence.NO_HISTORY: "I could not read the messages before it",
    Silence.ERROR: "something went wrong on my side",
    Silence.CAPPED: "I had reached the daily cap",
    Silence.COOLING: "I was cooling down after my last one",
    Silence.LATE: "it reached me too late, or I was too busy",
    Silence.FAILED: "I could not post or react; an admin can check with `/twss-admin enable`",
    Silence.PASSED: "it was below the threshold, or not one that I may touch (I never say which)",
}


@subcommand(
    "test",
    "Score a sentence and explain the result, privately",
    Option("text", "The sentence to try", required=True, prose=True),
)
async def test(context: Context, text: str) -> str:
    """Score a text with this channel's thresholds, and store nothing."""
    scorer, settings = context.scorer, context.settings
    scored = await scorer.score(
        context.server, context.command.member, context.state, text, _SCORING_WAIT
    )
    if scored is None:
        return "I am too busy to score that right now. Try again in a moment."
    verdict = scored.verdict
    lines = []
    for detector in Detector:
        cutoff, score = scorer.cutoff(settings, detector), verdict.score(detector)
        if verdict.fires(detector, cutoff):
            result = "yes" if detector in settings.detectors else "yes, but it is off here"
        else:
            result = "no, the guard rules it out" if score > cutoff else "no"
        label = "Joke" if detector is Detector.TWSS else "Sarcasm"
        lines.append(
            f"{label}: {result} (score {wording.percent(score)}, needs {wording.percent(cutoff)})"
        )
    lines += [context.platform.escape(line[:_LONGEST_LINE]) for line in explain(verdict)]
    return "\n".join(lines)


@subcommand("why", "Explain the bot's last action or silence in this channel")
async def why(context: Context) -> str:
    """Give the last action, and the last silence if it came later."""
    channel, settings = context.command.place.channel, context.settings
    actions = await context.store.actions.latest(context.server, channel, policy.SHOWN)
    lines = [await _account_for(context, action) for action in actions]
    silence, when = context.outcomes.last_silence(context.server, channel)
    if (closed := policy.why_not_listening(settings, context.now)) is Silence.DISABLED:
        lines.append("I am disabled here. An admin can run `/twss-admin enable`.")
    elif closed:
        lines.append(f"I am paused {wording.pause(settings.paused_until, context.now)}.")
    elif policy.kind_of_action(settings, Detector.TWSS) is ActionKind.PREVIEW:
        lines.append("I am in preview mode here, so I post nothing.")
    elif silence and not any(action.created_at > when for action in actions):
        ago = wording.roughly(context.now - when)
        lines.append(f"I let the last message go, {ago} ago: {_SILENCES[silence]}.")
    return "\n".join(lines) or "I have nothing to explain here yet. Try `/twss test` on a sentence."


async def _account_for(context: Context, action: Action) -> str:
    did = "replied to" if action.kind is ActionKind.REPLY else f"put {REACTION[action.detector]} on"
    if action.status is Status.CLAIMED:
        did = "tried to answer"
    up, down = await context.store.votes.count(action)
    gone = action.status is Status.REMOVED or action.author is None
    message = "a message" if gone else context.platform.link(action.place, action.message)
    line = (
        f"{wording.roughly(context.now - action.created_at)} ago I {did} {message} because it "
        f"scored {wording.percent(action.score)} for {wording.NAME[action.detector]}, over the "
        f"threshold of {wording.percent(action.threshold)}. Votes: {up} for, {down} against."
    )
    # Features can name words, which must not leave a private thread or outlive the message.
    if gone or action.thread != context.command.place.thread:
        return line
    reasons = [each.feature for each in context.outcomes.reasons(action) if each.weight > 0]
    return (
        f"{line}\nIn its favour: {context.platform.escape('; '.join(reasons))}."
        if reasons
        else line
    )
