"""Find the numbers and dates that a column's text stands for. The whole column decides how."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ..core.basics import Array
from ..tables.cells import CellColumn
from ..tables.dates import is_time_heading, read_iso_dates
from ..tables.spelling import FULL_YEAR, NOT_A_NUMBER, is_missing, is_number, number, tidy
from . import dates
from .numbers import currency_of, read_number
from .options import ColumnFormat

TRUTHS = {"true": 1.0, "false": 0.0}
SAMPLE_CELLS = 2000  # cells that show whether a column is numbers at all
NUMBER, DATE, QUARTER = "a number", "a date", "a quarter"


class Spelling(NamedTuple):
    """What is known before a column is read."""

    decimals: set[str]  # the decimal marks that the file's cells give away
    usual_decimal: str | None  # the one that goes with its separator
    decimal: str | None  # the decimal mark, if the user has said
    order: str | None  # of day and month, if the user has said
    fitted: ColumnFormat  # how this column was read in the fitted file


class ParseProblem(NamedTuple):
    """Why a fit cannot rely on a column."""

    cells: list[Any]  # those in doubt
    cause: str  # follows the first of them in a sentence
    may_be_no_data: bool = False  # their rows may not belong to the table


@dataclass
class Reading:
    """What is learnt while a column is read."""

    format: ColumnFormat = field(default_factory=ColumnFormat)
    problems: list[ParseProblem] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)  # where another way was possible


def are_months(cells: Sequence[object], heading: str) -> bool:
    """The point in 07.2023 or 2023.07 is no decimal mark."""
    pattern = rf"\d\d?\.{FULL_YEAR}" + (rf"|{FULL_YEAR}\.\d\d" if is_time_heading(heading) else "")
    texts = [str(cell).strip() for cell in cells[:SAMPLE_CELLS] if cell]
    return sum(re.fullmatch(pattern, text) is not None for text in texts) > len(texts) / 2


def spelled(cells: CellColumn, heading: str, spelling: Spelling) -> tuple[CellColumn, Reading]:
    """The same cells, with the number that each text stands for."""
    texts, reading = cells.texts, Reading()
    if not texts or are_months(texts, heading):
        return cells, reading
    sample = texts[:: len(texts) // SAMPLE_CELLS + 1]
    has_numbers = np.isfinite(cells.stored).any()
    if not (has_numbers or any(is_number(text) or _is_truth(text) for text in sample)):
        return replace(cells, spelled=np.full(len(texts), NOT_A_NUMBER)), reading
    iso = None if has_numbers or spelling.fitted.zone else read_iso_dates(texts)
    others = [] if iso is None else np.flatnonzero(np.isinf(iso)).tolist()
    if iso is not None and not any(is_number(texts[i]) for i in others):
        reading.format = ColumnFormat(zone=0 if str(texts[0]).endswith("Z") else None)
        return replace(cells, spelled=iso, is_date=True), reading

    values, is_date = _read_texts(np.array(texts, object), cells.stored, spelling, reading)
    return replace(cells, spelled=values, is_date=is_date), reading


def _is_truth(cell: Any) -> bool:
    return str(cell).strip().lower() in TRUTHS


def _read_texts(
    cells: Any, stored: Array, spelling: Spelling, reading: Reading
) -> tuple[Array, bool]:
    """The values, and whether they are dates. `stored` are the plain numbers beside them."""
    values = np.array([_plain(cell) for cell in cells], float)
    kinds = np.array([_kind_of_value(cell) for cell in cells], object)
    left = np.isinf(values) & [isinstance(cell, str) and not is_missing(cell) for cell in cells]
    values[left] = _read_numbers(cells[left], spelling, reading)
    left &= np.isinf(values)
    stamps = [dates.stamp_of(text) for text in cells[left]]
    values[left] = _read_dates(cells[left], stamps, spelling, reading)
    kinds[left] = [_kind_of_stamp(stamp) for stamp in stamps]

    plain, is_read = np.unique(stored[np.isfinite(stored)]), np.isfinite(values)
    cells = np.append(cells[is_read], plain)
    kinds = np.append(kinds[is_read], [NUMBER] * len(plain))
    if not len(cells):
        return values, False
    usual = Counter(kinds).most_common(1)[0][0]
    if (odd := kinds != usual).any():
        cause = f'is {kinds[odd][0]}, but "{tidy(cells[~odd][0])}" in the same column is {usual}'
        is_time = "time" in usual and "time" in kinds[odd][0]
        cure = "Write all as h:mm:ss, such as 0:58:30" if is_time else "Write them all alike"
        reading.problems.insert(0, ParseProblem(list(cells[odd]), f"{cause}. {cure}", not is_time))
    return values, usual in (DATE, QUARTER)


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
    fitted = spelling.fitted
    marks = spelling.decimal or ".,"
    readings = {mark: np.array([read_number(t, mark) for t in texts], float) for mark in marks}
    hints = spelling.decimals | {spelling.usual_decimal or ""}
    choice = _choose(texts, readings, hints, fitted.decimal)
    if not choice.is_certain:
        cause = "can be read in two ways. Give --decimal point or --decimal comma"
        reading.problems.append(ParseProblem([choice.ambiguous], cause))
    elif choice.ambiguous and not choice.is_proved and not spelling.decimals:
        value = read_number(choice.ambiguous, choice.option)
        reading.guesses.append(f'"{choice.ambiguous}" as {value:.15g}; --decimal changes that')

    # Some programs put a minus last, but so do tables whose classes are 20-, 30- and 40-.
    if len(texts) > 1 and all(re.fullmatch(r"\d+-", text.strip()) for text in texts):
        cause = "may be a negative number or a class. Put the minus first, or use CAT in --model"
        reading.problems.append(ParseProblem([texts[0]], cause))

    amounts = np.array(texts, object)[np.isfinite(choice.values)]
    signs = {text: currency_of(text) for text in amounts}
    usual = fitted.currency or next(filter(None, signs.values()), None)
    if others := [text for text, sign in signs.items() if sign and sign != usual]:
        cause = f"is in {signs[others[0]]}, but other amounts are in {usual}"
        cause += ". Convert them to one unit"
        reading.problems.append(ParseProblem(others, cause))
    decimal = choice.option if choice.ambiguous or choice.is_proved else None
    reading.format = replace(reading.format, decimal=decimal, currency=usual)
    return choice.values


def _read_dates(
    texts: Sequence[str], stamps: list[dates.Stamp], spelling: Spelling, reading: Reading
) -> Array:
    """The values. What else is learnt goes into `reading`."""
    fitted = spelling.fitted
    orders = [spelling.order] if spelling.order else dates.ORDERS
    readings = {order: dates.read_stamps(stamps, order) for order in orders}
    has_points = any(re.match(r"\d\d?\.\d", stamp.day) for stamp in stamps)
    hints = {"dmy"} if has_points else set()  # with points, the day nearly always comes first
    choice = _choose(texts, readings, hints, fitted.order)
    read = np.flatnonzero(np.isfinite(choice.values)).tolist()
    if not choice.is_certain:
        cause = "can be read in two ways. Give --dates dmy or --dates mdy"
        reading.problems.append(ParseProblem([choice.ambiguous], cause))
    elif len(texts) > 1 and dates.may_be_days(texts):
        cause = "can be read in two ways. Is that a day or a year? Write the year in full"
        reading.problems.append(ParseProblem([texts[0]], cause))
    elif len(read) and stamps[read[0]].day and not re.search(r"\d{4}", stamps[read[0]].day):
        reading.guesses.append(f'years of two digits, as in "{texts[read[0]]}", as 1930 to 2029')
    elif long := [texts[i] for i in read if re.fullmatch(r"(2[5-9]|[3-9]\d):\d\d", texts[i])]:
        reading.guesses.append(f'"{long[0]}" as hours and minutes')
    order = choice.option if choice.ambiguous or choice.is_proved else None
    reading.format = replace(reading.format, order=order)
    is_read = np.isfinite(choice.values)
    zones = [stamp.zone if is_read[i] else "" for i, stamp in enumerate(stamps)]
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
        reading.problems.append(ParseProblem(unknown, cause))
    if not known:
        return np.zeros(len(zones))
    if clock is None:
        clock = max(known.values())
    reading.format = replace(reading.format, zone=clock)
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
    differs = (readings[best] < readings[other]) | (readings[best] > readings[other])
    ambiguous = np.flatnonzero(differs)
    is_certain, is_proved = True, lead > 0
    if len(ambiguous) and settled:
        best, is_proved = settled, True
    elif len(ambiguous) and other in hints:
        is_certain = lead >= len(ambiguous)  # one mistyped cell must not turn a column round
    elif len(ambiguous):
        is_certain = lead > 0 or best in hints
    values = np.where(np.isnan(readings[best]), NOT_A_NUMBER, readings[best])
    example = texts[ambiguous[0]] if len(ambiguous) else ""
    return Choice(best, values, example, is_certain, is_proved)
