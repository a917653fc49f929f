"""Find the numbers and dates that a column's text stands for. The whole column decides how.

Numbers are spelled like 1,234.5 and 1.234,5 and $12 and 7% and (3).
Dates and times are spelled like 2026-04-03, 3/4/2026, 3 Apr 26, 2026 Q2 and 14:30.
"""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np

from ..core.basics import Array
from ..tables import spelling
from ..tables.cells import CellColumn
from ..tables.dates import is_time_heading, read_iso_dates
from ..tables.spelling import BLANK, NOT_A_NUMBER, is_missing, is_number, narrow, number, tidy
from .file_table import ColumnFormat, File, FileTable, ParseProblem

TRUTHS = {"true": 1.0, "false": 0.0}
SAMPLE_CELLS = 2000  # cells that show whether a column is numbers at all
NUMBER, DATE, QUARTER, TIME = "a number", "a date", "a quarter", "a time with seconds"
TWO_WAYS = "can be read in two ways"

FORMATTED = re.compile(spelling.NUMBER)
# G is a sign between groups of digits, which have three each, or two in lakhs.
WHOLE = r"\d*|[1-9]\d{0,2}(?:G\d{3})+|[1-9]\d?(?:G\d\d)+G\d{3}"
DIGITS = {
    mark: re.compile(rf"({WHOLE})(?:[{mark}](\d*))?".replace("G", rf"[{other}'\u2019\s]"))
    for mark, other in (".,", ",.")
}

LAST_SHORT_YEAR = 29  # as in Excel, the year 29 is 2029 and 30 is 1930
CLOCK = re.compile(rf"(?i)(?:^|,?[ T]+)(?P<clock>{spelling.TIME}) ?(?P<zone>[-+a-z(].*)?$")
OFFSET = re.compile(r"(?:utc|gmt)? ?([-+])(0?\d|1[0-4]):?(\d\d)?\b.*")
ZONES = {"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}


def spelled(cells: CellColumn, form: ColumnFormat, file: File, table: FileTable) -> CellColumn:
    """The same cells, with the number that each text stands for. `form` gets what is learnt."""
    codes = [number(mark.replace(",", ".")) for mark in file.missing]
    if codes := [code for code in codes if np.isfinite(code)]:  # such as -200
        cells = replace(cells, stored=np.where(np.isin(cells.stored, codes), BLANK, cells.stored))
    texts = cells.texts
    if not texts or are_months(texts, form.heading):
        return cells
    sample = texts[:: len(texts) // SAMPLE_CELLS + 1]
    has_numbers = np.isfinite(cells.stored).any()
    if not (has_numbers or any(is_number(text) or np.isfinite(_plain(text)) for text in sample)):
        return replace(cells, spelled=np.full(len(texts), NOT_A_NUMBER))
    iso = None if has_numbers or form.zone else read_iso_dates(texts)
    if iso is not None and not any(map(is_number, compress(texts, np.isinf(iso).tolist()))):
        form.zone = 0 if str(texts[0]).endswith("Z") else None
        return replace(cells, spelled=iso, is_date=True)

    distinct, values = np.array(texts, object), np.array([*map(_plain, texts)])
    kinds = np.array([*map(_kind_of_cell, texts)], object)
    left = np.isinf(values) & [isinstance(text, str) and not is_missing(text) for text in texts]
    values[left] = _read_numbers(distinct[left], form, file, table)
    left &= np.isinf(values)
    values[left], kinds[left] = _read_dates(distinct[left], form, file)

    plain, is_kept = np.unique(cells.stored[np.isfinite(cells.stored)]), ~np.isin(values, codes)
    is_read = np.isfinite(values) & is_kept
    kinds = np.append(kinds[is_read], [NUMBER] * len(plain))
    kind = _usual_kind(np.append(distinct[is_read], plain), kinds, form) if len(kinds) else ""
    return replace(cells, spelled=values, is_date=kind in (DATE, QUARTER)).keeping(is_kept)


def are_months(cells: Sequence[object], heading: str) -> bool:
    """The point in 07.2023 or 2023.07 is no decimal mark."""
    year = spelling.FULL_YEAR
    pattern = re.compile(
        rf"\d\d?\.{year}" + (rf"|{year}\.\d\d" if is_time_heading(heading) else "")
    )
    texts = [str(cell).strip() for cell in cells[:SAMPLE_CELLS] if cell]
    return sum(pattern.fullmatch(text) is not None for text in texts) > len(texts) / 2


def _plain(cell: Any) -> float:
    """A cell's value where no spelling is involved."""
    return TRUTHS.get(cell.strip().lower(), NOT_A_NUMBER) if isinstance(cell, str) else number(cell)


def _kind_of_cell(cell: Any) -> str:
    if isinstance(cell, dt.time | dt.timedelta):
        return TIME
    return DATE if isinstance(cell, dt.date) else NUMBER


def _usual_kind(cells: Any, kinds: Any, form: ColumnFormat) -> str:
    """Cells of any other kind are the first of the column's problems."""
    usual = Counter(kinds).most_common(1)[0][0]
    if (odd := kinds != usual).any():
        cause = f'is {kinds[odd][0]}, but "{tidy(cells[~odd][0])}" in the same column is {usual}'
        problem = ParseProblem(cells[odd][0], f"{cause}. Write them all alike", set(cells[odd]))
        if "time" in usual and "time" in kinds[odd][0]:
            problem = ParseProblem(problem.cell, f"{cause}. Write all as h:mm:ss, such as 0:58:30")
        form.problems.insert(0, problem)
    return usual


class Choice(NamedTuple):
    values: Array
    option: str | None  # None where it makes no difference
    doubt: str = ""  # a text that may as well be read by the other option
    guess: str = ""  # such a text, where only a hint has decided


def _choose(
    texts: Sequence[str], readings: dict[str, Array], hints: set[str], settled: str | None
) -> Choice:
    """The option that suits most texts, or else the one that the file `hints` at.

    If any text can be read in two ways, the option that the fitted file has `settled` holds.
    """
    counts = {option: int(np.isfinite(values).sum()) for option, values in readings.items()}
    ranked = sorted(readings, key=lambda option: (counts[option], option in hints))
    best, other = ranked[-1], ranked[0]
    values, lead = readings[best], counts[best] - counts[other]
    are_both_read = np.isfinite(values) & np.isfinite(readings[other])
    ambiguous = np.flatnonzero(are_both_read & (values != readings[other]))
    if not len(ambiguous):
        return Choice(values, best if lead else None)
    if settled:
        return Choice(readings[settled], settled)
    # Against a hint, one mistyped cell must not turn a column round.
    if lead >= (len(ambiguous) if other in hints else 1):
        return Choice(values, best)
    if best in hints and other not in hints:
        return Choice(values, best, guess=texts[ambiguous[0]])
    return Choice(values, best, doubt=texts[ambiguous[0]])


def _read_numbers(texts: Sequence[str], form: ColumnFormat, file: File, table: FileTable) -> Array:
    marks, hints = file.decimal or ".,", table.decimals | {table.usual_decimal or ""}
    readings = {mark: np.array([_read_number(text, mark) for text in texts]) for mark in marks}
    values, form.decimal, doubt, guess = _choose(texts, readings, hints, form.decimal)
    if doubt:
        cause = f"{TWO_WAYS}. Give --decimal point or --decimal comma"
        form.problems.append(ParseProblem(doubt, cause))
    if guess and not table.decimals:
        value = _read_number(guess, str(form.decimal))
        form.guesses.append(f'"{guess}" as {value:.15g}; --decimal changes that')

    # Some programs put a minus last, but so do tables whose classes are 20-, 30- and 40-.
    if len(texts) > 1 and all(re.fullmatch(r"\d+-", text.strip()) for text in texts):
        cause = "may be a negative number or a class. Put the minus first, or use CAT in --model"
        form.problems.append(ParseProblem(texts[0], cause))

    for text in np.array(texts, object)[np.isfinite(values)]:
        if sign := re.search(spelling.CURRENCY, text):
            currency = sign[0].removesuffix(".")
            form.currency = form.currency or currency
            if currency != form.currency:
                cause = f"is in {currency}, but other amounts are in {form.currency}"
                form.problems.append(ParseProblem(text, f"{cause}. Convert them to one unit"))
                break
    return values


def _read_number(text: str, mark: str) -> float:
    """The value if `mark` is the decimal mark."""
    formatted = FORMATTED.fullmatch(narrow(text)) if len(text) <= spelling.LONGEST_NUMBER else None
    digits = formatted and DIGITS[mark].fullmatch(formatted["digits"])
    if not formatted or not digits:
        return NOT_A_NUMBER
    symbols = formatted["before"] + formatted["after"]
    minuses = symbols.count("-") + symbols.count("\u2212") + symbols.count("(")
    if minuses > 1 or symbols.count("(") != symbols.count(")") or symbols.count("%") > 1:
        return NOT_A_NUMBER
    whole, fraction = re.sub(r"\D", "", digits[1]), digits[2] or "0"
    value = Decimal(f"0{whole}.{fraction}{formatted['exponent'] or ''}")
    return float(value.scaleb(-2 * symbols.count("%"))) * (-1) ** minuses


def decimals_in(texts: Iterable[str]) -> set[str]:
    """The decimal marks that these texts give away, by being numbers with that mark only."""
    found = set()
    # Numbers that differ only in their digits 1 to 9 are spelled alike, so one stands for all.
    for text in set(re.sub("[2-9]", "1", "\n".join(texts)).split("\n")):
        marks = [mark for mark in DIGITS if _read_number(text, mark) != NOT_A_NUMBER]
        if len(marks) == 1:
            found.add(marks[0])
    return found


class Stamp(NamedTuple):
    """The parts of a date or a time, any of which may be empty."""

    day: str
    clock: str
    zone: str

    @property
    def kind(self) -> str:
        """Beside 1:01:05, the time 58:30 may be minutes and seconds, or hours and minutes."""
        if self.day:
            return QUARTER if re.fullmatch(spelling.QUARTER, self.day.upper()) else DATE
        return "a time in two parts" if self.clock.count(":") == 1 else TIME


def _read_dates(texts: Sequence[str], form: ColumnFormat, file: File) -> tuple[Array, list[str]]:
    """Excel's serial numbers, and the kind of each."""
    stamps = [*map(_stamp_of, texts)]
    times = np.array([_share_of_day(stamp.clock) for stamp in stamps])
    orders = [file.dates] if file.dates else ["dmy", "mdy"]
    readings = {order: times + [_read_day(s.day, order) for s in stamps] for order in orders}
    has_points = any(re.match(r"\d\d?\.\d", stamp.day) for stamp in stamps)
    hints = {"dmy"} if has_points else set()  # with points, the day nearly always comes first
    values, form.order, doubt, _ = _choose(texts, readings, hints, form.order)
    read = np.flatnonzero(np.isfinite(values)).tolist()
    if doubt:
        form.problems.append(ParseProblem(doubt, f"{TWO_WAYS}. Give --dates dmy or --dates mdy"))
    elif len(texts) > 1 and _may_be_days(texts):
        cause = f"{TWO_WAYS}. Is that a day or a year? Write the year in full"
        form.problems.append(ParseProblem(texts[0], cause))
    elif read and stamps[read[0]].day and not re.search(r"\d{4}", stamps[read[0]].day):
        form.guesses.append(f'years of two digits, as in "{texts[read[0]]}", as 1930 to 2029')
    elif long := [texts[i] for i in read if re.fullmatch(r"(2[5-9]|[3-9]\d):\d\d", texts[i])]:
        form.guesses.append(f'"{long[0]}" as hours and minutes')
    values[read] += _zone_shifts([texts[i] for i in read], [stamps[i].zone for i in read], form)
    return values, [stamp.kind for stamp in stamps]


def _stamp_of(text: str) -> Stamp:
    text = narrow(text).strip().lower().replace("a.m.", "am").replace("p.m.", "pm")
    text = re.sub(r"(:\d\d) - \d.*", r"\1", text)  # 10:00 - 11:00 counts by its start
    if found := CLOCK.search(text):
        return Stamp(text[: found.start()], found["clock"], found["zone"] or "")
    return Stamp(text, "", "")


@cache
def _read_day(day: str, order: str) -> float:
    """A month or a quarter counts as its first day, and a time alone is on day 0."""
    if not is_number(day):
        return NOT_A_NUMBER if day else 0.0
    if quarter := re.fullmatch(spelling.QUARTER, day.upper()):
        day = f"{quarter[1] or quarter[4]} {3 * int(quarter[2] or quarter[3]) - 2}"
    parts, names = re.findall(r"\d+", day), re.findall(rf"{spelling.MONTH}(?![a-z])", day)
    is_year_first = len(parts[0]) == 4
    year = parts.pop(0 if is_year_first else -1)
    if len(year) == 2 and (names or len(parts) == 2):
        year = ("20" if int(year) <= LAST_SHORT_YEAR else "19") + year
    if names:
        parts.insert(0, str(spelling.MONTHS.index(names[-1][:3]) + 1))
    elif order == "dmy" and not is_year_first:
        parts.reverse()
    month_and_day = "-".join(part.zfill(2) for part in parts) + ("-01" if len(parts) == 1 else "")
    try:
        return number(dt.date.fromisoformat(f"{year}-{month_and_day}"))
    except ValueError:
        return NOT_A_NUMBER


@cache
def _share_of_day(clock: str) -> float:
    """The hours may pass 24, as they do in a duration."""
    digits = clock.rstrip(" apm").replace(",", ".") or "0:0"
    hours, minutes, seconds = map(float, [*digits.split(":"), "0"][:3])
    if minutes >= 60 or seconds >= 61:
        return NOT_A_NUMBER
    if clock.endswith("m"):
        hours = hours % 12 + (12 if clock.endswith("pm") else 0)
    return (3600 * hours + 60 * minutes + seconds) / 86400


def _may_be_days(texts: Sequence[str]) -> bool:
    """In Jan-24, Feb-24 the number is a year, but in Jan-24, Jan-25 it may as well be a day."""
    if not all(re.fullmatch(rf"(?i){spelling.MONTH}.([0-2]\d|3[01])", t.strip()) for t in texts):
        return False
    return sum(a[:3] == b[:3] for a, b in pairwise(texts)) > (len(texts) - 1) / 2


def _zone_shifts(texts: list[str], zones: list[str], form: ColumnFormat) -> Array:
    """The days to add so that all times are on one clock: the fit's, or the one furthest ahead.

    By summer time a winter midnight is still on its own day, which is not so the other way round.
    """
    hours = {zone: _hours_ahead(zone) for zone in dict.fromkeys(zones) if zone}
    known = {zone: ahead for zone, ahead in hours.items() if ahead is not None}
    if len(hours) > 1 and (unknown := [zone for zone in hours if zone not in known]):
        cause = "is in a time zone that is not known. Write each zone as an offset such as +02:00"
        form.problems.append(ParseProblem(texts[zones.index(unknown[0])], cause))
    if not known:
        return np.zeros(len(zones))
    form.zone = clock = max(known.values()) if form.zone is None else form.zone
    if set(known.values()) != {clock}:
        form.guesses.append(f"every time by the clock of UTC{clock:+g}")
    return np.array([clock - known.get(zone, clock) for zone in zones]) / 24


def _hours_ahead(zone: str) -> float | None:
    """How far a time zone such as +02:00 or CEST is ahead of UTC, if that is known."""
    if offset := OFFSET.fullmatch(zone):
        sign, hours, minutes = offset.groups("0")
        return (int(hours) + int(minutes) / 60) * (-1 if sign == "-" else 1)
    return ZONES.get(zone)
