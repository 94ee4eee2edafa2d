"""The figures by which a candidate is promoted or refused."""

from datetime import UTC, datetime
from typing import NamedTuple, Self

from pydantic import BaseModel

from bot.settings import OPERATOR
from bot.store.learning import ModelRecord
from bot.store.records import ModelStatus
from classifiers.verdict import Detector


class Figures(BaseModel, frozen=True):
    """One detector's trial. Each pair is the model in use, then the candidate."""

    labels: int
    mistakes: tuple[float, float]
    """On the labels, cross-validated and weighted."""
    recall: tuple[float, float]
    false_alarms: tuple[float, float]
    """Per 1,000 ordinary messages of the reference set."""
    lost: float
    objection: str | None
    """Why the candidate was refused, if it was."""

    def __str__(self) -> str:
        return (
            f"{f'refused, as {self.objection}' if self.objection else 'promoted'}. "
            "Mistakes on {:,} labels: {:.0f} → {:.0f}. ".format(self.labels, *self.mistakes)
            + "Reference false alarms per 1,000: {:.1f} → {:.1f}, ".format(*self.false_alarms)
            + f"at {self.recall[1]:.0%} recall, with {self.lost:.0%} of hits traded for others."
        )


class Summary(BaseModel):
    """What is kept about one retraining, even after its model is erased."""

    trials: dict[Detector, Figures] = {}
    fingerprint: str = ""
    """Of the labels, so that the schedule can tell when there is nothing new."""

    def promotes(self, detector: Detector) -> bool:
        """Say whether that detector had a trial, and won it."""
        return detector in self.trials and not self.trials[detector].objection

    def lines(self) -> list[str]:
        """Put each detector's trial in words."""
        return [f"{detector}: {figures}" for detector, figures in self.trials.items()]


class Entry(NamedTuple):
    """A line of the model history, in words."""

    id: int
    owner: str
    made: str
    status: str
    trials: list[str]

    @classmethod
    def of(cls, record: ModelRecord, version: str) -> Self:
        """Describe a record, given the version of the bundled models."""
        is_stale = record.status is ModelStatus.ACTIVE and record.base_version != version
        status = (
            f"set aside (made for version {record.base_version})" if is_stale else record.status
        )
        trials = Summary.model_validate(record.figures).lines()
        return cls(record.id, owner_name(record.server), when(record.created_at), status, trials)


def owner_name(owner: str) -> str:
    """Name the operator or a server."""
    return "operator's examples" if owner == OPERATOR else owner


def when(moment: float) -> str:
    """Give a time to the minute."""
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M} UTC"
