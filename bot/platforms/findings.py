"""What a check of tokens and permissions reports."""

import time
from dataclasses import dataclass
from typing import Literal

CLOCK_TOLERANCE_SECONDS = 5
Level = Literal["ok", "note", "warning", "problem"]


@dataclass(frozen=True, slots=True)
class Finding:
    """One line of a diagnosis. A problem or a warning also says how to fix it."""

    text: str
    level: Level = "ok"


def check_clock(service: str, its_time: float | None) -> list[Finding]:
    """Warn if this machine's clock differs from a service's."""
    ahead = time.time() - its_time if its_time else 0
    if abs(ahead) <= CLOCK_TOLERANCE_SECONDS:
        return []
    gap = f"{abs(ahead):,.0f} seconds {'ahead of' if ahead > 0 else 'behind'} {service}'s"
    advice = f"The bot goes by {service}'s time. Turn on time synchronisation."
    return [Finding(f"This machine's clock is {gap}. {advice}", "warning")]
