"""Turn one column of a file into numbers. The whole column decides how each cell is spelled."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..core.basics import Array
from ..tables.cells import BLANK, NOT_A_NUMBER, number, read_grid
from ..tables.dates import is_time_heading
from ..tables.headings import tidy
from ..tables.spelling import is_missing
from . import dates
from .contents import SAMPLE_ROWS, is_number, is_word
from .file import Habit
from .numbers import currency_of, read_number

TRUTHS = {"true": 1.0, "false": 0.0}
SAMPLE_CELLS = 2000  # cells that show whether a column is numbers at all
NUMBER, DATE, QUARTER = "a number", "a date", "a quarter"


@dataclass(frozen=True)
class Spelling:
    decimals: set[str]  # the decimal marks that the file's cells give away
    usual_decimal: str | None  # the one that goes with its separator
    decimal: str | None  # the decimal mark, if the user has said
    order: str | None  # of day and month, if the user has said
    fitted: Habit | None = None  # how this column was read in the fitted file


class Doubt(NamedTuple):
    """Why a fit cannot rely on a column."""

    cells: list[Any]  # those in doubt
    cause: str  # follows the first of them in a sentence
    may_be_no_data: bool = False  # their rows may not belong to the table


@dataclass
class Reading:
    values: Array  # as in a Grid
    is_date: bool = False
    habit: Habit = field(default_factory=Habit)
    doubts: list[Doubt] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)  # where another way was possible


def read_column(cells: "pd.Series[Any]", heading: str, spelling: Spelling) -> Reading:
    if cells.dtype.kind not in "bmM" and (periods := _read_periods(cells, heading, spelling)):
        return periods
    if cells.dtype.kind in "fiubmM":
        values = read_grid(cells.to_numpy(), "the file").values[:, 0]
        return Reading(values, is_date=cells.dtype.kind == "M")
    filled = cells.dropna()
    sample = filled.iloc[:: len(filled) // SAMPLE_CELLS + 1].unique()
    if any(map(is_word, sample)) and not any(is_number(c) or _is_truth(c) for c in sample):
        return Reading(np.where(cells.isna(), BLANK, NOT_A_NUMBER))

    codes, distinct = pd.factorize(cells)
    reading = _read_distinct(np.asarray(distinct, object), spelling)
    reading.values = np.append(reading.values, BLANK)[codes]  # code -1 is a blank
    return reading


def _is_truth(cell: Any) -> bool:
    return str(cell).strip().lower() in TRUTHS


def _read_periods(cells: "pd.Series[Any]", heading: str, spelling: Spelling) -> Reading | None:
    """Numbers such as 202201 are dates if the heading says so, and if every one can be."""
    first = next(filter(is_number, cells.iloc[:SAMPLE_ROWS].tolist()), None)
    if spelling.fitted:
        form = spelling.fitted.period if np.isfinite(number(first)) else None
    elif is_time_heading(heading) or re.fullmatch(r"0\d\.\d{4}", str(first)):
        form = dates.period_format(first)
    else:
        form = None
    if form is None or (spelling.decimal == "." and "." in form and not spelling.fitted):
        return None
    codes, distinct = pd.factorize(cells.to_numpy(object))
    serials = dates.read_periods(list(distinct), form)
    wrong = [cell for cell in distinct[np.isnan(serials)] if is_number(cell)]
    if wrong and not spelling.fitted:
        return None
    values = np.append(np.nan_to_num(serials, nan=NOT_A_NUMBER), BLANK)[codes]
    reading = Reading(values, True, Habit(period=form))
    if wrong:
        reading.doubts.append(Doubt(wrong, "is not a date like those of the fitted file"))
    guess = f'"{tidy(first)}" as a {"date" if "%d" in form else "month"}'
    reading.guesses.append(
        f"{guess}; --decimal point reads it as a number" if "." in form else guess
    )
    return reading


def _read_distinct(cells: Any, spelling: Spelling) -> Reading:
    has_zone = spelling.fitted is not None and spelling.fitted.zone
    if pd.api.types.infer_dtype(cells) == "string" and not has_zone:
        serials = dates.read_iso_dates(cells)
        if serials is not None:
            return Reading(serials, True, Habit(zone=0 if cells[0].endswith("Z") else None))

    is_text = np.array([isinstance(cell, str) for cell in cells], bool)
    reading = Reading(np.array([_plain(cell) for cell in cells], float))
    kinds = np.array([_kind_of_value(cell) for cell in cells], object)
    left = np.isinf(reading.values) & is_text
    left[left] = [not is_missing(text) for text in cells[left]]
    reading.values[left] = _read_numbers(cells[left], spelling, reading)
    left &= np.isinf(reading.values)
    stamps = [dates.stamp_of(text) for text in cells[left]]
    reading.values[left] = _read_dates(cells[left], stamps, spelling, reading)
    kinds[left] = [_kind_of_stamp(stamp) for stamp in stamps]

    is_read = np.isfinite(reading.values)
    if is_read.any():
        usual = Counter(kinds[is_read]).most_common(1)[0][0]
        reading.is_date = usual in (DATE, QUARTER)
        if (odd := is_read & (kinds != usual)).any():
            example = tidy(cells[is_read & ~odd][0])
            cause = f'is {kinds[odd][0]}, but "{example}" in the same column is {usual}'
            is_time = "time" in usual and "time" in kinds[odd][0]
            cure = "Write all as h:mm:ss, such as 0:58:30" if is_time else "Write them all alike"
            reading.doubts.insert(0, Doubt(list(cells[odd]), f"{cause}. {cure}", not is_time))
    return reading


def _plain(cell: Any) -> float:
    """A cell's value where no spelling is involved."""
    if isinstance(cell, str):
        return TRUTHS.get(cell.strip().lower(), NOT_A_NUMBER)
    return number(cell)


def _kind_of_value(cell: Any) -> str:
    if isinstance(cell, dt.time | dt.timedelta):
        return "a time with seconds"
    return DATE if isinstance(cell, dt.date) else NUMBER


def _kind_of_stamp(stamp: dates.Stamp) -> str:
    """Beside 1:01:05, the time 58:30 may be minutes and seconds, or hours and minutes."""
    if stamp.day:
        return QUARTER if dates.is_quarter(stamp.day) else DATE
    if stamp.clock.count(":") == 1:
        return "a time in two parts"
    return "a time with seconds"


def _read_numbers(texts: Sequence[str], spelling: Spelling, reading: Reading) -> Array:
    """The values. What else is learnt goes into `reading`."""
    fitted = spelling.fitted or Habit()
    marks = spelling.decimal or ".,"
    readings = {mark: np.array([read_number(t, mark) for t in texts], float) for mark in marks}
    hints = spelling.decimals | {spelling.usual_decimal or ""}
    choice = _choose(texts, readings, hints, fitted.decimal)
    if not choice.is_certain:
        cause = "can be read in two ways. Give --decimal point or --decimal comma"
        reading.doubts.append(Doubt([choice.ambiguous], cause))
    elif choice.ambiguous and not choice.is_proved and not spelling.decimals:
        value = read_number(choice.ambiguous, choice.option)
        reading.guesses.append(f'"{choice.ambiguous}" as {value:.15g}; --decimal changes that')

    signs = {
        text: currency_of(text) for text in np.array(texts, object)[np.isfinite(choice.values)]
    }
    usual = fitted.currency or next(filter(None, signs.values()), None)
    if others := [text for text, sign in signs.items() if sign and sign != usual]:
        cause = (
            f"is in {signs[others[0]]}, but other amounts are in {usual}. Convert them to one unit"
        )
        reading.doubts.append(Doubt(others, cause))
    decimal = choice.option if choice.ambiguous or choice.is_proved else None
    reading.habit = replace(reading.habit, decimal=decimal, currency=usual)
    return choice.values


def _read_dates(
    texts: Sequence[str], stamps: list[dates.Stamp], spelling: Spelling, reading: Reading
) -> Array:
    """The values. What else is learnt goes into `reading`."""
    fitted = spelling.fitted or Habit()
    orders = [spelling.order] if spelling.order else dates.ORDERS
    readings = {order: dates.read_stamps(stamps, order) for order in orders}
    has_points = any(re.match(r"\d\d?\.\d", stamp.day) for stamp in stamps)
    hints = {"dmy"} if has_points else set()  # with points, the day nearly always comes first
    choice = _choose(texts, readings, hints, fitted.order)
    read = np.flatnonzero(np.isfinite(choice.values)).tolist()
    if not choice.is_certain:
        cause = "can be read in two ways. Give --dates dmy or --dates mdy"
        reading.doubts.append(Doubt([choice.ambiguous], cause))
    elif len(texts) > 1 and dates.may_be_days(texts):
        cause = "can be read in two ways. Is that a day or a year? Write the year in full"
        reading.doubts.append(Doubt([texts[0]], cause))
    elif len(read) and stamps[read[0]].day and not re.search(r"\d{4}", stamps[read[0]].day):
        reading.guesses.append(f'years of two digits, as in "{texts[read[0]]}", as 1930 to 2029')
    elif long := [texts[i] for i in read if re.fullmatch(r"(2[5-9]|[3-9]\d):\d\d", texts[i])]:
        reading.guesses.append(f'"{long[0]}" as hours and minutes')
    order = choice.option if choice.ambiguous or choice.is_proved else None
    reading.habit = replace(reading.habit, order=order)
    zones = [
        stamp.zone if np.isfinite(v) else "" for stamp, v in zip(stamps, choice.values, strict=True)
    ]
    return choice.values + _zone_shifts(texts, zones, fitted.zone, reading)


def _zone_shifts(
    texts: Sequence[str], zones: list[str], clock: float | None, reading: Reading
) -> Array:
    """The days to add so that all times are on one clock: that given, or the one furthest ahead.

    By summer time a winter midnight is still on its own day, which is not so the other way round.
    """
    hours = {zone: dates.hours_ahead(zone) for zone in zones if zone}
    known = {zone: ahead for zone, ahead in hours.items() if ahead is not None}
    if len(hours) > 1 and len(known) < len(hours):
        unknown = [t for t, zone in zip(texts, zones, strict=True) if zone and zone not in known]
        cause = "is in a time zone that is not known. Write each zone as an offset such as +02:00"
        reading.doubts.append(Doubt(unknown, cause))
    if not known:
        return np.zeros(len(zones))
    if clock is None:
        clock = max(known.values())
    reading.habit = replace(reading.habit, zone=clock)
    if set(known.values()) != {clock}:
        reading.guesses.append(f"every time by the clock of UTC{clock:+g}")
    return np.array([clock - known.get(zone, clock) for zone in zones]) / 24


class Choice(NamedTuple):
    option: str
    values: Array
    ambiguous: str  # a text that the other option reads differently; "" if there is none
    is_certain: bool
    is_proved: bool  # by the column's own cells, or by the fitted file


def _choose(
    texts: Sequence[str], readings: dict[str, Array], hints: set[str], settled: str | None
) -> Choice:
    """The option that suits most texts, or else the one that the file `hints` at.

    If any text can be read in two ways, the option that the fitted file has `settled` holds.
    """
    counts = {option: int(np.isfinite(values).sum()) for option, values in readings.items()}
    ranked = sorted(readings, key=lambda option: (counts[option], option in hints))
    best, other = ranked[-1], ranked[0]
    lead = counts[best] - counts[other]
    ambiguous = np.flatnonzero(
        (readings[best] < readings[other]) | (readings[best] > readings[other])
    )
    is_certain, is_proved = True, lead > 0
    if len(ambiguous) and settled:
        best, is_proved = settled, True
    elif len(ambiguous) and other in hints:
        is_certain = lead >= len(ambiguous)  # one mistyped cell must not turn a column round
    elif len(ambiguous):
        is_certain = lead > 0 or best in hints
    values = np.where(np.isnan(readings[best]), NOT_A_NUMBER, readings[best])
    return Choice(
        best, values, texts[ambiguous[0]] if len(ambiguous) else "", is_certain, is_proved
    )
