"""Dates as people spell them: 2026-04-03, 3/4/2026, 3.4.26, 3 Apr 2026, April 3, 2026."""

import datetime as dt
import re

from dateutil import parser

TIME = r"(?P<time>,?[ T]+\d\d?:\d\d.*)?"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
YEAR_FIRST = re.compile(rf"\d{{4}}([-/.])\d\d?\1\d\d?{TIME}")
YEAR_LAST = re.compile(
    rf"(?P<a>\d\d?)(?P<gap>[-/.])(?P<b>\d\d?)(?P=gap)(?P<year>\d\d|\d{{4}}){TIME}"
)
NAMED = re.compile(
    rf"(?:[a-z]+,? )?(?:(?:{DAY}[- /]?{MONTH}|{MONTH}[- /]{DAY}),?[- /]?(?:\d\d|\d{{4}})"
    rf"|{MONTH}[- ]\d{{4}}){TIME}",
    re.IGNORECASE,
)
ORDERS = "dmy", "mdy"
FIRST_OF_MONTH = dt.datetime(2000, 1, 1)


def read_date(text: str, order: str) -> dt.datetime | None:
    """The date if numbers come in this `order`; None if the text is then no date."""
    text = text.strip()
    try:
        if YEAR_FIRST.fullmatch(text) and text[4] == text[7:8] == "-" and len(text) in (10, 19):
            return dt.datetime.fromisoformat(text)  # the usual case, a hundred times faster
        if parts := YEAR_LAST.fullmatch(text):
            # Nobody puts the month first with points.
            day_first = order == "dmy" or parts["gap"] == "."
            day, month = parts.group("a", "b") if day_first else parts.group("b", "a")
            year = int(parts["year"])
            year += 2000 if year < 30 else 1900 if year < 100 else 0  # as Excel does
            text = f"{dt.date(year, int(month), int(day))}{parts['time'] or ''}"
        elif not (YEAR_FIRST.fullmatch(text) or NAMED.fullmatch(text)):
            return None
        return parser.parse(text, default=FIRST_OF_MONTH, ignoretz=True)
    except (ValueError, OverflowError):
        return None
