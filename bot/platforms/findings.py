"""What a check of tokens and permissions reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Finding:
    """One line of a diagnosis. A problem or a warning also says how to fix it."""

    text: str
    level: Literal["ok", "warning", "problem"] = "ok"
