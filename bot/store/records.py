"""What goes into the store and comes out of it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from bot.events import Place
from bot.policy import SHOWN, ActionKind
from classifiers.verdict import Detector


class Status(StrEnum):
    """How far an action got."""

    CLAIMED = "claimed"
    """About to be sent, or sent with an unknown result."""
    DONE = "done"
    FAILED = "failed"
    """Certainly not sent, so it uses up no cooldown or cap."""
    REMOVED = "removed"


class ModelStatus(StrEnum):
    """Where a learned model stands."""

    ACTIVE = "active"
    RETIRED = "retired"
    ROLLED_BACK = "rolled back"
    REFUSED = "refused"
    WITHDRAWN = "withdrawn"
    """Erased, because it may have learned from something that has since been erased."""


class ModelVersion(NamedTuple):
    """The models behind a score. Scores of different versions cannot be compared."""

    version: str
    """The classifier's, and after a plus the operator's model where a server's own builds on it."""
    learned_model: int | None


@dataclass(frozen=True, slots=True)
class Action:
    """A message that was acted on, previewed or flagged."""

    server: str
    channel: str
    thread: str | None
    message: str
    author: str | None
    detector: Detector
    kind: ActionKind
    status: Status
    twss: float
    sarcasm: float
    threshold: float
    model_version: str
    learned_model: int | None
    created_at: float
    reply: str | None = None
    id: int = 0

    @property
    def place(self) -> Place:
        """Where the message is, in the platform's own ids."""
        return Place(self.server.partition(":")[2], self.channel, self.thread)

    @property
    def scored_by(self) -> ModelVersion:
        """The models that scored the message."""
        return ModelVersion(self.model_version, self.learned_model)

    @property
    def score(self) -> float:
        """The score of the detector that acted."""
        return self.twss if self.detector is Detector.TWSS else self.sarcasm

    @property
    def visible(self) -> bool:
        """Whether members can see a reply or a reaction of ours."""
        shown = self.status in (Status.CLAIMED, Status.DONE)
        return shown and self.kind in SHOWN


@dataclass(frozen=True, slots=True)
class Signal:
    """One thing that a member did, or undid, to say whether a detector was right."""

    member: str
    detector: Detector
    source: str
    """The reaction exactly as the platform tells it from others, or `flag`."""
    value: int
    at: float
    emoji: str = ""
    active: bool = True


@dataclass(frozen=True, slots=True)
class Change:
    """A line of the admins' log."""

    member: str
    scope: str
    description: str
    created_at: float
