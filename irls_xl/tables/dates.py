"""Dates and periods: which columns hold them, and their months, quarters and weekdays."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from ..core.basics import Array, Indices, Mask
from .spelling import DAY_ZERO, MONTHS, NOT_A_NUMBER, SERIAL_OFFSET, serials, tidy

CALENDAR = {
    "MONTH": [month.title() for month in MONTHS],
    "QUARTER": ["Q1", "Q2", "Q3", "Q4"],
    "WEEKDAY": ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"],
}
DATE = "date|datum|datetime|timestamp|fecha|dato"
PERIOD = (
    "year|quarter|month|week|day|period|yr|qtr|yearmonth|yyyymm|yyyymmdd|jahr|quartal|monat|woche|"
    "zeitraum|periode|année|trimestre|mois|semaine|jour|période|año|mes|semana|periodo|mese|maand"
)
# Month, Order date, Date sold and Week ending; but not Revenue to date, Years or Hours per week.
TIME_HEADING = re.compile(
    rf"(?!.+ (to|at|on|by|per|since|until|before|after|as of) )(.+ )?({DATE})( utc)?|({DATE}) .+"
    rf"|((fiscal|financial|calendar|reporting|billing|time|year) ?)?({PERIOD})"
    r"( (of|end|ending|ended|start|starting|beginning|commencing))?"
)
ISO_DATE = re.compile(r"0000-00(-00([ T]00:00(:00(\.0+)?)?Z?)?)?")  # with 0 for any digit
ALL_ZEROS = str.maketrans("123456789", "0" * 9)
# 1910 and 2200. Outside these, a bare number is more likely a year, an amount or a code.
FIRST_SERIAL, LAST_SERIAL = 3654, 109_575
# Dates that are written as numbers. Each function gives them as yyyymmddhhmm.
PERIODS: dict[str, Callable[[Array], Array]] = {
    "yyyymm": lambda values: _whole(values) * 1e6 + 1e4,
    "yyyymmdd": lambda values: _whole(values) * 1e4,
    "yyyymmddhh": lambda values: _whole(values) * 100,
    "yyyymmddhhmm": lambda values: _whole(values),
    "yyyy.mm": lambda values: _whole(values * 100) * 1e6 + 1e4,
    "mm.yyyy": lambda values: _whole(values % 1 * 1e4) * 1e8 + values // 1 * 1e6 + 1e4,
}


@lru_cache(maxsize=1024)
def is_time_heading(heading: str) -> bool:
    """Whether it names a time by itself."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())
    return TIME_HEADING.fullmatch(" ".join(words)) is not None


def is_serial(values: Array) -> Mask:
    return (values >= FIRST_SERIAL) & (values < LAST_SERIAL)


def read_iso_dates(texts: Sequence[object]) -> Array | None:
    """Texts such as 2024-03-31 as serial numbers, and others as NOT_A_NUMBER; or else None."""
    first = [text.strip() for text in texts[:20] if isinstance(text, str)]
    if not any(ISO_DATE.fullmatch(text.translate(ALL_ZEROS)) for text in first):
        return None
    dates = [*map(str.strip, map(str, texts))]
    # Dates that differ only in their digits have one shape, so few need to be looked at.
    shapes = set("\0".join(dates).translate(ALL_ZEROS).split("\0"))
    if not all(map(ISO_DATE.fullmatch, shapes)):
        dates = [date if ISO_DATE.fullmatch(date.translate(ALL_ZEROS)) else "NaT" for date in dates]
    if any("Z" in shape for shape in shapes):
        dates = [date.removesuffix("Z") for date in dates]
    try:
        days = serials(np.fromiter(dates, "datetime64[us]", len(dates))) - SERIAL_OFFSET.get()
    except ValueError:  # such as a 13th month
        return None
    return np.nan_to_num(days, nan=NOT_A_NUMBER)


def period_format(numbers: Array) -> str:
    """The one of PERIODS by which every number can be a date; "" if there is none."""
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers) or (numbers[0].is_integer() and numbers[0] < LAST_SERIAL):
        return ""  # such as a year, which spares most tables the search
    for form in PERIODS:
        if all(np.isfinite(read_periods(some, form)).all() for some in (numbers[:1], numbers)):
            return form
    return ""


@np.errstate(invalid="ignore")
def read_periods(numbers: Array, form: str) -> Array:
    """Serial numbers, with NOT_A_NUMBER for a number that is no date in this format."""
    stamps = PERIODS[form](numbers)
    is_valid = (stamps >= 1700e8) & (stamps < 2200e8)
    digits = np.where(is_valid, stamps, 0).astype(np.int64)
    month, day, hour, minute = (digits // 10**power % 100 for power in (6, 4, 2, 0))
    first = first_of_month(digits // 10**8, month)
    is_valid &= (month >= 1) & (month <= 12) & (hour <= 24) & (minute < 60)
    is_valid &= (day >= 1) & (first + day <= first_of_month(digits // 10**8, month + 1))
    dates = np.where(is_valid, first + day - 1 + hour / 24 + minute / 1440, NOT_A_NUMBER)
    return np.where(np.isnan(numbers), numbers, dates)


def _whole(values: Array) -> Array:
    return np.where(np.abs(values - values.round()) < 1e-6, values.round(), np.nan)


def first_of_month(years: Indices, months: Indices) -> Array:
    """January is month 1."""
    return serials((12 * (years - 1970) + months - 1).astype("datetime64[M]")) - SERIAL_OFFSET.get()


def months_in(heading: str, cells: list[object], codes: Indices) -> Array:
    """For each row its month from 1 to 12, or the first month of its quarter; NaN for neither."""
    months = {name: place for place, name in enumerate(MONTHS, 1)}
    months |= {f"q{quarter}": 3 * quarter - 2 for quarter in range(1, 5)}
    step = 3 if re.search("(?i)quar|qtr|trim", heading) else 1
    for place, month in enumerate(range(1, 13, step), 1):
        months[str(place)] = months[f"{place:02}"] = month
    return np.array([months.get(tidy(cell).casefold()[:3], np.nan) for cell in cells])[codes]


def calendar_codes(part: str, days: Array) -> Indices:
    """Where each serial date is among the levels of CALENDAR[part]."""
    whole_days = np.floor(days).astype(np.int64) + SERIAL_OFFSET.get()
    if part == "WEEKDAY":
        return (whole_days + DAY_ZERO.weekday()) % 7
    dates = np.datetime64(DAY_ZERO, "D") + whole_days.astype("timedelta64[D]")
    months = dates.astype("datetime64[M]").astype(np.intp) % 12
    return months if part == "MONTH" else months // 3


def calendar_places(part: str, days: Array, levels: list[str]) -> Array:
    """Where each serial date is among a fit's levels of that part."""
    names = [CALENDAR[part][code] for code in calendar_codes(part, days)]
    return np.array([levels.index(name) for name in names], float)
