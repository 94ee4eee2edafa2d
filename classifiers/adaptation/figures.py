"""The figures by which a candidate is promoted or refused. They are stored with each model."""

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
    """The share of the reference set's positives that the candidate newly misses."""
    objection: str | None
    """Why the candidate was refused, if it was."""

    def __str__(self) -> str:
        verdict = "refused" if self.objection else "promoted"
        return (
            f"{verdict}, as {self.objection or 'it makes fewer mistakes'}. "
            f"It gets {self.mistakes[1]:,.0f} of {self.labels:,} labelled messages wrong "
            f"(before: {self.mistakes[0]:,.0f}), acts on {self.false_alarms[1]:.1f} in 1,000 "
            f"ordinary ones (before: {self.false_alarms[0]:.1f}), and newly misses "
            f"{self.lost:.0%} of the bundled examples."
        )
