"""Links in an admin's reply wording, which must stay whole to show their previews."""

import re
from collections.abc import Callable

_LINK = re.compile(r"(https?://[^\s<>|`]*[^\s<>|`.,:;!?\"'*\]])", re.IGNORECASE)


def escape_around_links(
    text: str, escape: Callable[[str], str], format_link: Callable[[str], str] = str
) -> str:
    """Escape all of a text but its links."""
    parts = _LINK.split(text)
    return "".join((format_link if index % 2 else escape)(part) for index, part in enumerate(parts))
