"""What a document knows about its dates, beyond their serial numbers."""

from __future__ import annotations

import datetime as dt
from typing import Any

DATE_FORMAT = 2  # com.sun.star.util.NumberFormat.DATE, which a date with a time also has
USUAL_DAY_ZERO = dt.date(1899, 12, 30)


def serial_offset(document: Any) -> int:
    """How many days later than usual the document starts to count, as in the 1904 system."""
    day_zero = document.NullDate
    return (dt.date(day_zero.Year, day_zero.Month, day_zero.Day) - USUAL_DAY_ZERO).days


def date_columns(document: Any, region: Any, cells: list[list[Any]]) -> list[int]:
    """The columns, counted from 1, whose last number is formatted as a date."""
    found = []
    for j in range(len(cells[0])):
        numbers = [i for i, row in enumerate(cells) if isinstance(row[j], float)]
        if numbers:
            key = region.getCellByPosition(j, numbers[-1]).NumberFormat
            if document.NumberFormats.getByKey(key).Type & DATE_FORMAT:
                found.append(j + 1)
    return found
