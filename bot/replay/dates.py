"""Reads an export's dates, which follow the exporter's version and locale, or a spreadsheet's."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from enum import StrEnum

_NUMERIC = re.compile(r"\s*(\d\d?)[./-] ?(\d\d?)[./-] ?\d")
_MONTHS = 12
_NO_DATE = datetime.min


class DateOrder(StrEnum):
    """How to read 01/02/2024."""

    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


def is_ambiguous(date: str) -> bool:
    """Say whether the day and the month could be swapped."""
    found = _NUMERIC.match(date)
    return bool(found and max(int(found[1]), int(found[2])) <= _MONTHS and found[1] != found[2])


def infer_order(dates: Iterable[str]) -> DateOrder | None:
    """Tell the order from the first date with a day after the twelfth."""
    for found in filter(None, map(_NUMERIC.match, dates)):
        if max(int(found[1]), int(found[2])) > _MONTHS:
            return DateOrder.DAY_FIRST if int(found[1]) > _MONTHS else DateOrder.MONTH_FIRST
    return None


def to_seconds(date: str, order: DateOrder | None = None) -> float:
    """Return seconds since the epoch, or raise `ValueError`. A time without an offset is UTC."""
    try:
        moment = datetime.fromisoformat(date)
    except ValueError:
        from dateutil import parser

        day_first = order is DateOrder.DAY_FIRST and _NUMERIC.match(date) is not None
        moment = parser.parse(date, default=_NO_DATE, dayfirst=day_first)
        if moment.year == _NO_DATE.year:
            raise ValueError("no year") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
