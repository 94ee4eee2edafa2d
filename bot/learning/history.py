"""What is kept about each retraining, and how it is shown."""

from datetime import UTC, datetime
from typing import NamedTuple, Self

from pydantic import BaseModel

from bot.settings.scopes import OPERATOR
from bot.store.learning import ModelRecord
from bot.store.records import ModelStatus
from classifiers.adaptation.figures import TrialFigures
from classifiers.verdict import Detector


class RetrainingSummary(BaseModel):
    """What is kept about one retraining, even after its model is erased."""

    trials: dict[Detector, TrialFigures] = {}
    fingerprint: str = ""
    """Of the labels, so that the schedule can tell when there is nothing new."""

    def promotes(self, detector: Detector) -> bool:
        """Say whether that detector had a trial, and won it."""
        return detector in self.trials and not self.trials[detector].objection

    def lines(self) -> list[str]:
        """Put each detector's trial in words."""
        return [f"{detector}: {figures}" for detector, figures in self.trials.items()]


class HistoryEntry(NamedTuple):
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
        trials = RetrainingSummary.model_validate(record.figures).lines()
        return cls(record.id, owner_name(record.server), when(record.created_at), status, trials)


def owner_name(owner: str) -> str:
    """Name the operator or a server."""
    return "operator's examples" if owner == OPERATOR else owner


def when(moment: float) -> str:
    """Give a time to the minute."""
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M} UTC"
