"""What is kept about each retraining, and how it is shown."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime

from pydantic import BaseModel

from bot.learning.model import Versioned, Versions, current_versions, outdated_detectors
from bot.settings.scopes import OPERATOR
from bot.store import Store
from bot.store.learning import ModelRecord
from bot.store.records import ModelStatus
from classifiers.adaptation.figures import TrialFigures
from classifiers.verdict import Detector

NAME = {Detector.TWSS: "jokes", Detector.SARCASM: "sarcasm"}


class Retraining(BaseModel):
    """One retraining for a server or the operator.

    It is stored as the model's figures, which outlive erasure, so it holds no text or member id.
    """

    owner: str = ""
    left_out: Counter[str] = Counter()
    """How many labels were not used, by reason."""
    trials: dict[Detector, TrialFigures] = {}
    fingerprint: str = ""
    """Of its inputs, so that the schedule can tell when there is nothing new."""
    promoted: int | None = None
    gave_up: bool = False
    """Each attempt was outdated before it could be stored."""

    def details(self) -> list[str]:
        """Say how each detector's trial went, and what was left out."""
        trials = [f"{NAME[at].capitalize()}: {figures}" for at, figures in self.trials.items()]
        return [*trials, *describe_left_out(self.left_out)]

    def lines(self) -> list[str]:
        """Say what came of it, and then the details."""
        if self.gave_up:
            return ["Gave up, as its text, votes or model kept being erased or replaced meanwhile."]
        verdict = f"Model {self.promoted} is now in use." if self.promoted else "Nothing changed."
        return [verdict, *self.details()]


def describe_left_out(left_out: Mapping[str, int]) -> list[str]:
    """Say what was left out, and why."""
    return [f"Left out {count:,} {reason}." for reason, count in left_out.items() if count]


def details_of(record: ModelRecord) -> list[str]:
    """Put a stored retraining in words."""
    return Retraining.model_validate(record.figures).details()


def status_of(record: ModelRecord, current: Versions) -> str:
    """Say where a model stands, given the versions of the classifier in use."""
    outdated = outdated_detectors(record.base_version, current)
    if record.status is not ModelStatus.ACTIVE or not outdated:
        return record.status
    if len(outdated) == len(Detector):
        return "set aside, as it was fitted for other models"
    return f"set aside for {NAME[outdated[0]]}, as it was fitted for other models"


def set_aside_note(record: ModelRecord, current: Versions) -> str | None:
    """Say that a model cannot be used, and what brings it back."""
    if (status := status_of(record, current)) == record.status:
        return None
    remedy = (
        "add examples with `twss-bot retrain --examples FILE`; the earlier ones are kept"
        if record.server == OPERATOR
        else "it is relearned as new votes come in"
    )
    return (
        f"Model {record.id} ({owner_name(record.server)}) is {status}. The bot tries to refit it "
        f"when it starts. If `twss-bot models list` shows that this was refused, {remedy}."
    )


async def set_aside_notes(store: Store, classifier: Versioned) -> list[str]:
    """Describe every model that should be in use and is not."""
    current = current_versions(classifier)
    records = await store.learning.history(status=ModelStatus.ACTIVE)
    return [note for record in records if (note := set_aside_note(record, current))]


def owner_name(owner: str) -> str:
    """Name the operator or a server."""
    return "operator's examples" if owner == OPERATOR else owner


def when(moment: float) -> str:
    """Give a time to the minute."""
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M} UTC"
