"""Dates and periods: which columns hold them, and their months, quarters and weekdays."""

import datetime as dt
import math
import re
from contextvars import ContextVar

import numpy as np

from ..core.basics import Array, Indices, Mask
from .cells import DAY_ZERO, Grid, number, read_grid
from .errors import NUM, CellError, Report
from .spelling import MONTHS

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
ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}(-[0-9]{2}([ T][0-9]{2}:[0-9]{2}(:[0-9]{2})?)?)?")
# Outside these, a bare number is more likely a year, a month's number or a code such as 202201.
FIRST_SERIAL, LAST_SERIAL = number(dt.date(1910, 1, 1)), number(dt.date(2200, 1, 1))
# The days from DAY_ZERO to the day that the calling workbook counts from: 1,462 in the 1904 system.
# Its serials are fitted as they are, so that the coefficients apply to its cells.
SERIAL_OFFSET = ContextVar("serial_offset", default=0)


def is_date_cell(cell: object) -> bool:
    return isinstance(cell, dt.date | np.datetime64) or type(cell).__name__ == "Period"


def is_time_heading(heading: str) -> bool:
    """Whether it names a time by itself."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())
    return TIME_HEADING.fullmatch(" ".join(words)) is not None


def date_columns(x: Grid, headings: list[str], row: int) -> list[int]:
    """The columns whose numbers are serial dates, to judge by one used row."""
    found = []
    for column, heading in enumerate(headings):
        is_headed_so = heading and is_time_heading(heading) and _are_serial(x.values[:, column])
        if is_headed_so or column in x.dates or is_date_cell(x.cell(row, column)):
            found.append(column)
    return found


def _are_serial(values: Array) -> bool:
    numbers = values[np.isfinite(values)]
    return bool(len(numbers) and _is_serial(numbers).all())


def _is_serial(values: Array) -> Mask:
    return (values >= FIRST_SERIAL) & (values < LAST_SERIAL)


def times_in(grid: Grid, rows: Indices, column: int) -> Array:
    """These cells as numbers. Text counts too if all of it is dates such as 2024-03-31."""
    times = grid.values[rows, column]
    is_text = np.isinf(times)
    if not is_text.any():
        return times
    cells, codes = grid.distinct(rows[is_text], column)
    if not all(isinstance(cell, str) and ISO_DATE.fullmatch(cell) for cell in cells):
        return times
    try:
        dates = np.array(cells, "datetime64[s]")
    except ValueError:  # such as a 13th month
        return times
    times[is_text] = read_grid(dates, "the dates").values[codes, 0] - SERIAL_OFFSET.get()
    return times


def calendar_codes(part: str, grid: Grid, rows: Indices, column: int, report: Report) -> Indices:
    """Where each row's date is among the levels of CALENDAR[part]."""
    days = np.floor(grid.values[rows, column]) + SERIAL_OFFSET.get()
    for index in np.flatnonzero(~_is_serial(days)).tolist():
        row = int(rows[index])
        cell = grid.cell(row, column)
        if not is_date_cell(cell) and math.isfinite(number(cell)):
            cause = f"{part} needs a date, not the number {number(cell):g}"
            report(row, CellError(NUM, f"{grid.place(row, column)}: {cause}"))
            days[index] = 0
    whole_days = days.astype(np.int64)
    if part == "WEEKDAY":
        return (whole_days + DAY_ZERO.weekday()) % 7
    dates = np.datetime64(DAY_ZERO, "D") + whole_days.astype("timedelta64[D]")
    months = dates.astype("datetime64[M]").astype(np.intp) % 12
    return months if part == "MONTH" else months // 3


def calendar_places(part: str, days: Array, levels: list[str]) -> Array:
    """Where each of these serial dates is among a fit's levels of that part."""
    grid = read_grid(days, "the dates")
    codes = calendar_codes(part, grid, np.arange(len(days)), 0, lambda row, error: None)
    return np.array([levels.index(CALENDAR[part][code]) for code in codes], float)
