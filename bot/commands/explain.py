"""`test` and `why`: what the bot would do with a sentence, and why it did what it did."""

from bot import policy
from bot.commands import obstacles, wording
from bot.commands.context import Context
from bot.commands.declaration import Option, subcommand
from bot.engine.sending import REACTION
from bot.policy import ActionKind, Silence
from bot.settings.values import Audience, Mode
from bot.store.records import Action, Status
from classifiers.explain import explain
from classifiers.verdict import Detector, Verdict

_SCORING_WAIT = 2.5
_LONGEST_LINE = 300
_ACTIONS_SEARCHED = 10

_LABELS = {Detector.TWSS: "Joke", Detector.SARCASM: "Sarcasm"}
_SOUNDED = {
    Detector.TWSS: "it could be taken the wrong way",
    Detector.SARCASM: "it sounded sarcastic",
}
_SILENCES = {
    Silence.PAUSED: "I was paused",
    Silence.HUSHED: "a member had hushed me",
    Silence.NO_HISTORY: "I could not read the messages before it, and I never speak without them",
    Silence.ERROR: "something went wrong on my side",
    Silence.CAPPED: "I had reached my daily cap",
    Silence.COOLING: "I was cooling down after my last one",
    Silence.LATE: "it reached me too late, or I was too busy",
    Silence.FAILED: "I could not post or react",
    Silence.PASSED: "it did not strike me, or it was one that I leave alone (I never say which)",
}


@subcommand(
    "test",
    "See what the bot makes of a sentence, privately",
    Option("text", "The sentence to try", required=True, prose=True),
)
async def test(context: Context, text: str) -> str:
    """Score a text with this channel's thresholds, and store nothing."""
    scorer, settings = context.scorer, context.settings
    scored = await scorer.score(
        context.server, context.command.member, context.state, text, _SCORING_WAIT
    )
    if scored is None:
        return "I am too busy to try that right now. Try again in a moment."
    verdict = scored.verdict
    cutoffs = {detector: scorer.cutoff(settings, detector) for detector in Detector}
    fired = [detector for detector in Detector if verdict.fires(detector, cutoffs[detector])]
    if fired and settings.excludes_text(text):
        return "I would leave that alone: this server's admins have ruled out a word in it."
    figures = [
        f"{_LABELS[detector]}: {_result(verdict, detector, cutoff)} "
        f"({wording.percent(verdict.score(detector))} sure, and I need {wording.percent(cutoff)})"
        for detector, cutoff in cutoffs.items()
    ]
    reasons = [context.platform.escape(line[:_LONGEST_LINE]) for line in explain(verdict)]
    if fired == [Detector.SARCASM] and not verdict.veto:
        # `explain` only covers the joke.
        reasons = ["It sounds sarcastic to me."]
    return "\n".join([_would_do(context, fired), *reasons, *figures])


def _would_do(context: Context, fired: list[Detector]) -> str:
    if not fired:
        return "I would leave that alone."
    settings = context.settings
    detector = next((each for each in fired if each in settings.detectors), fired[0])
    is_reply = detector is Detector.TWSS and settings.mode != Mode.REACT
    action = "reply to that" if is_reply else f"mark that with {REACTION[detector]}"
    if detector not in settings.detectors:
        return f"I would {action}, but {wording.actions([detector])} are off here."
    if settings.mode == Mode.PREVIEW:
        return f"I would {action}, but I am in preview mode here."
    return f"I would {action}, if the moment were right."


def _result(verdict: Verdict, detector: Detector, cutoff: float) -> str:
    if verdict.fires(detector, cutoff):
        return "yes"
    return "no, it is off limits" if verdict.score(detector) > cutoff else "no"


@subcommand("why", "Ask why the bot spoke or kept quiet in this channel")
async def why(context: Context) -> str:
    """Give what stops the bot now, its last silence, and the action before that."""
    settings = context.settings
    action = await _last_action(context)
    lines = await obstacles.faults_here(context)
    if not settings.detectors:
        lines.append("I am disabled here. An admin can run `/twss-admin enable`.")
    else:
        limits = await obstacles.used_up_caps(context, settings, settings.detectors)
        limits += await obstacles.cooldowns(context)
        lines += obstacles.quiet_times(context, settings) + limits
        if settings.mode == Mode.PREVIEW:
            lines.append("I am in preview mode here, so I post nothing.")
        elif not policy.why_not_listening(settings, context.now):
            lines += _last_silence(context, action, bool(limits))
        if settings.audience == Audience.OPTED_IN:
            lines.append("Here I only answer members who have run `/twss optin`.")
    if action:
        lines += await _account_for(context, action)
    return "\n".join(lines) or "I have nothing to explain here yet. Try `/twss test` on a sentence."


async def _last_action(context: Context) -> Action | None:
    """Find the channel's last action, passing over threads that the asker may not read."""
    here = context.command.place
    latest = await context.store.actions.latest(
        context.server, here.channel, policy.SHOWN, _ACTIONS_SEARCHED
    )
    if latest and latest[0].place == here:
        return latest[0]
    return next(iter(await context.readable(latest, lambda action: action.place, 1)), None)


def _last_silence(context: Context, action: Action | None, is_limited: bool) -> list[str]:
    silence, when = context.outcomes.last_silence(context.server, context.command.place.channel)
    if silence not in _SILENCES or (action and action.created_at > when):
        return []
    # Under a limit, a sure joke that was "passed" would show that its author has opted out.
    if is_limited and silence in (Silence.PASSED, Silence.COOLING, Silence.CAPPED):
        return []
    return [f"I let the last message go, {context.ago(when)}: {_SILENCES[silence]}."]


async def _account_for(context: Context, action: Action) -> list[str]:
    did = "replied to" if action.kind is ActionKind.REPLY else f"put {REACTION[action.detector]} on"
    if action.status is Status.CLAIMED:
        did = "tried to answer"
    gone = action.status is Status.REMOVED or action.author is None
    message = "a message" if gone else context.platform.link(action.place, action.message)
    lines = [f"I {did} {message} {context.ago(action.created_at)}: {_SOUNDED[action.detector]}."]
    # Reasons can name words, which must not leave a private thread or outlive the message.
    if not gone and action.place == context.command.place:
        reasons = [each.feature for each in context.outcomes.reasons(action) if each.weight > 0]
        if reasons:
            lines.append(f"What I noticed: {context.platform.escape('; '.join(reasons[:3]))}.")
    up, down = await context.summaries.votes_on(action)
    votes = f"Votes: {wording.votes(up, down)}." if up + down else "No votes yet."
    sure, needed = wording.percent(action.score), wording.percent(action.threshold)
    return [*lines, f"{votes} I was {sure} sure, and needed {needed}."]
