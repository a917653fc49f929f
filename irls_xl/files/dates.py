"""Dates and times as people spell them: 2026-04-03, 3/4/2026, 3 Apr 26, 2026 Q2, 14:30."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.basics import Array
from ..tables.spelling import MONTH, MONTHS, QUARTER, TIME, is_number, narrow, serials

ORDERS = "dmy", "mdy"
LAST_SHORT_YEAR = 2029  # as in Excel, the year 29 is 2029 and 30 is 1930

# The formats see a date as `_plain_day` leaves it, with one space between its parts.
FORMATS = ["%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%Y %m", "%m %Y", "%b %Y", "%Y %b"]
FORMATS += ["%Y m %m", "%d %b %y", "%b %d %y", "%b %y"]
FORMATS_BY_ORDER = {"dmy": ["%d %m %Y", "%d %m %y"], "mdy": ["%m %d %Y", "%m %d %y"]}

CLOCK = re.compile(rf"(?i)(?:^|,?[ T]+)(?P<clock>{TIME}) ?(?P<zone>[-+a-z(].*)?$")
OFFSET = re.compile(r"(?:utc|gmt)? ?([-+])(0?\d|1[0-4]):?(\d\d)?\b.*")
ZONES = {"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}


class Stamp(NamedTuple):
    """The parts of a text, any of which may be empty."""

    day: str
    clock: str
    zone: str


def stamp_of(text: str) -> Stamp:
    text = narrow(text).strip().lower().replace("a.m.", "am").replace("p.m.", "pm")
    text = re.sub(r"(:\d\d) - \d.*", r"\1", text)  # 10:00 - 11:00 counts by its start
    if found := CLOCK.search(text):
        return Stamp(text[: found.start()], found["clock"], found["zone"] or "")
    return Stamp(text, "", "")


def read_stamps(stamps: Sequence[Stamp], order: str) -> Array:
    """Excel's serial numbers, each by its own clock. NaN for what is no date or time."""
    if not stamps:
        return np.zeros(0)
    days, clocks, _ = zip(*stamps, strict=True)
    day_codes, distinct_days = pd.factorize(np.array(days, object))
    clock_codes, distinct_clocks = pd.factorize(np.array(clocks, object))
    times = np.array([_share_of_day(clock) for clock in distinct_clocks])
    return _read_days(list(distinct_days), order)[day_codes] + times[clock_codes]


def _read_days(days: list[str], order: str) -> Array:
    plain = np.array([_plain_day(day) for day in days], object)
    values = np.array([np.nan if day else 0.0 for day in days])  # a time alone is on day 0
    for spelling in FORMATS_BY_ORDER[order] + FORMATS:
        left = np.isnan(values) & (plain != "")
        if left.any():
            dates = pd.to_datetime(plain[left], format=spelling, errors="coerce")
            if "%y" in spelling:
                dates = dates.where(dates.year <= LAST_SHORT_YEAR, dates - pd.DateOffset(years=100))
            values[left] = serials(dates.to_numpy())
    return values


def _plain_day(day: str) -> str:
    """Turn "Wed, Sept 14th, 2011" into "sep 14 2011". A quarter gives its first month."""
    if quarter := re.fullmatch(QUARTER, day, re.IGNORECASE):
        return f"{quarter[1] or quarter[4]} {3 * int(quarter[2] or quarter[3]) - 2}"
    if not is_number(day):  # pandas would take "today" for a date
        return ""
    parts = re.findall(r"\d+|[a-z]+", day)
    parts = [part[:3] if re.fullmatch(MONTH, part) else part for part in parts]
    return " ".join(part for part in parts if part.isdigit() or part in [*MONTHS, "m"])


def _share_of_day(clock: str) -> float:
    """The hours may pass 24, as they do in a duration."""
    digits = clock.rstrip(" apm").replace(",", ".") or "0:0"
    hours, minutes, seconds = map(float, [*digits.split(":"), "0"][:3])
    if minutes >= 60 or seconds >= 61:
        return np.nan
    if clock.endswith("m"):
        hours = hours % 12 + (12 if clock.endswith("pm") else 0)
    return (3600 * hours + 60 * minutes + seconds) / 86400


def hours_ahead(zone: str) -> float | None:
    """How far a time zone such as +02:00 or CEST is ahead of UTC, if that is known."""
    if offset := OFFSET.fullmatch(zone):
        sign, hours, minutes = offset.groups("0")
        return (int(hours) + int(minutes) / 60) * (-1 if sign == "-" else 1)
    return ZONES.get(zone)


def is_quarter(text: str) -> bool:
    return re.fullmatch(QUARTER, text, re.IGNORECASE) is not None


def may_be_days(texts: Sequence[str]) -> bool:
    """In Jan-24, Feb-24 the number is a year, but in Jan-24, Jan-25 it may as well be a day."""
    if not all(re.fullmatch(rf"(?i){MONTH}.([0-2]\d|3[01])", text.strip()) for text in texts):
        return False
    return sum(a[:3] == b[:3] for a, b in pairwise(texts)) > (len(texts) - 1) / 2
