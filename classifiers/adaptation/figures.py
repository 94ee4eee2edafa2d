"""The figures by which a candidate is promoted or refused."""

from pydantic import BaseModel


class TrialFigures(BaseModel, frozen=True):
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
