"""Says in plain words why a message scored as it did."""

from classifiers.text import MAX_MESSAGE_CHARS
from classifiers.verdict import Detector, Reason, Verdict, Veto

REASONS_SHOWN = 4
STRONG_LOG_ODDS = 1.0
_VETOES = {
    Veto.SELF_HARM: "it may be about self-harm",
    Veto.DISTRESS: "it may be about grief, illness or distress",
    Veto.VIOLENCE: "it may be about abuse or violence",
    Veto.HATE: "it may be hateful",
    Veto.TOO_LONG: f"it is longer than {MAX_MESSAGE_CHARS:,} characters",
    Veto.CHILDREN: "it may be about a child",
    Veto.EXPLICIT: "it is already explicit",
    Veto.NOT_ENGLISH: "it does not look like English",
    Veto.TROUBLE: "it may be about someone's troubles, or be words of comfort",
    Veto.QUARREL: "it may be part of a quarrel",
    Veto.CONVERSATION: "the messages before it make this the wrong moment",
}


def explain(verdict: Verdict) -> list[str]:
    """Return the veto, or else the sentence that was scored and its strongest features."""
    if verdict.veto:
        silenced = "both the joke and 🙃" if verdict.veto.silences(Detector.SARCASM) else "the joke"
        return [f"The guard silences {silenced}: {_VETOES[verdict.veto]}."]
    if not verdict.sentence:
        return ["No words are left once mentions, links, emoji, code and quotes are removed."]
    if not verdict.reasons:
        return ["It does not read like a set-up for the joke."]
    return [
        f"Sentence: {' '.join(verdict.sentence.splitlines())}",
        *map(_in_words, verdict.reasons[:REASONS_SHOWN]),
    ]


def _in_words(reason: Reason) -> str:
    strength = "Strongly" if abs(reason.weight) >= STRONG_LOG_ODDS else "Slightly"
    return f"{strength} {'for' if reason.weight > 0 else 'against'} the joke: {reason.feature}"
