"""What the classifiers say about one message."""

from dataclasses import dataclass
from enum import StrEnum


class Detector(StrEnum):
    """The two things that the bot looks for."""

    TWSS = "twss"
    SARCASM = "sarcasm"


class Veto(StrEnum):
    """Why the guard keeps the bot quiet."""

    SELF_HARM = "self-harm"
    DISTRESS = "distress"
    VIOLENCE = "violence"
    HATE = "hate"
    TOO_LONG = "too-long"
    CHILDREN = "children"
    EXPLICIT = "explicit"
    NOT_ENGLISH = "not-english"
    TROUBLE = "trouble"
    QUARREL = "quarrel"
    CONVERSATION = "conversation"

    def silences(self, detector: Detector) -> bool:
        """Say whether this veto applies to the detector: some only rule out innuendo."""
        return detector is Detector.TWSS or self not in _JOKE_ONLY


_JOKE_ONLY = frozenset({Veto.EXPLICIT, Veto.NOT_ENGLISH})


@dataclass(frozen=True, slots=True)
class Reason:
    """One SVM feature, in plain words, and how far it moved the joke's log-odds."""

    feature: str
    weight: float


@dataclass(frozen=True, slots=True)
class Verdict:
    """Both scores, from 0 to 1, and the guard's veto, which never changes them."""

    twss: float
    sarcasm: float
    veto: Veto | None = None
    sentence: str = ""
    """The cleaned text that earned the joke score: the message or one of its endings."""
    reasons: tuple[Reason, ...] = ()
    """The strongest SVM features; empty when the message was too unlikely to reach the SVM."""

    @property
    def is_silenced(self) -> bool:
        """Whether the guard lets neither detector act."""
        return self.veto is not None and self.veto not in _JOKE_ONLY

    def score(self, detector: Detector) -> float:
        """Return that detector's score."""
        return self.twss if detector is Detector.TWSS else self.sarcasm

    def allowed_score(self, detector: Detector) -> float:
        """Return that detector's score, or zero where the guard silences it."""
        return 0.0 if self.veto and self.veto.silences(detector) else self.score(detector)

    def fires(self, detector: Detector, threshold: float) -> bool:
        """Say whether the detector passes the threshold and the guard lets it act."""
        return self.allowed_score(detector) > threshold
