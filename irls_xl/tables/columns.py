"""Step 2 of reading: from cells to headed columns of numbers, dates, levels or identifiers."""

import datetime as dt
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ..core.basics import Array, Indices, Mask
from ..option_names import in_a_model
from .cells import CellColumn, Grid, column_of_pandas, no_number
from .dates import is_serial, is_time_heading, period_format, read_iso_dates, read_periods
from .errors import NUM, VALUE, CellError, Report, error_code, raise_error
from .headings import columns_named, count_numbers, heading_row, listed, refuse_periods_across
from .spelling import BLANK, is_missing, is_text, is_word, number, tidy

TOP_ROWS = 500  # leave room for a title, and spare a search of the whole range
INDEX = "the index"
MANY_NAMES = 500  # a column with more different words is no category, however long it is
# ID, EmpID, customer_id, ID number, No., Order no; but not paid, No. of rooms, or the gas NO.
LIKE_AN_ID = re.compile(
    r"(?i:(.*[\W_])?(id|nr\.?|no\.|#)|id[\W_].*|index|row|rownames|obs|unnamed: 0)"
    r"|.*[a-z](ID|Id|No|Nr)|(.*[\W_])?[Nn]o"
)


class Levels(NamedTuple):
    names: list[str]  # each in its first spelling
    codes: Indices  # of each row's level
    merged: Sequence[str] = ()  # the spellings that differed only in letter case


class Input(NamedTuple):
    """A column of the fitted table, which new rows must have too."""

    heading: str  # "" where there is none
    place: int | None  # in the table. None for the pandas index
    is_text: bool = False
    is_date: bool = False
    period: str = ""


class StrayText(CellError):
    """Text where a number should be. It says where, so that a host can add its own cure."""

    column: "Column"
    row: int


@dataclass(frozen=True, eq=False)
class Column:
    """A column with a line for every row of its range. Each property is worked out once."""

    heading: str  # "" if it has none
    cells: CellColumn
    place: str = ""  # how a message names a cell, with {row} in place of the row's number
    row_numbers: Indices | None = None  # where the rows' places in a sheet or a file are known
    period: str = ""  # the format, if its numbers are dates such as 202401

    @cached_property
    def numbers(self) -> Array:
        """BLANK for a blank or a missing value, and NOT_A_NUMBER for other text or an error."""
        numbers = self.cells.numbers(self._text_numbers)
        return read_periods(numbers, self.period) if self.period else numbers

    @cached_property
    def _iso_dates(self) -> Array | None:
        """Text such as 2024-03-31 is a date, unless it stands among plain numbers."""
        cells = self.cells
        dates = read_iso_dates(cells.texts) if cells.texts and cells.spelled is None else None
        return None if dates is None or np.isfinite(cells.stored).any() else dates

    @cached_property
    def _text_numbers(self) -> Array:
        numbers = (self.cells.text_numbers if self._iso_dates is None else self._iso_dates).copy()
        for place in np.flatnonzero(np.isinf(numbers)).tolist():
            if is_missing(self.cells.texts[place]):
                numbers[place] = BLANK
        return numbers

    @cached_property
    def has_date_cells(self) -> bool:
        """Whether the cells themselves say that they are dates."""
        if self.cells.is_date or self._iso_dates is not None:
            return True
        kinds = set(map(type, self.cells.texts[:20]))
        return any(issubclass(k, dt.date | np.datetime64) or k.__name__ == "Period" for k in kinds)

    @cached_property
    def is_date(self) -> bool:
        """Numbers are dates only if the heading names a time, and every one can be a date."""
        if self.period or self.has_date_cells:
            return True
        if not is_time_heading(self.heading):
            return False
        numbers = self.numbers[np.isfinite(self.numbers)]
        return bool(len(numbers) and is_serial(numbers).all())

    @cached_property
    def has_words(self) -> bool:
        """Whether any text is neither a number nor a mark for a missing one."""
        return self.cells.codes is not None and bool(np.isinf(self._text_numbers).any())

    @cached_property
    def has_numbers(self) -> bool:
        return bool(np.isfinite(self.cells.stored).any() or np.isfinite(self._text_numbers).any())

    @cached_property
    def is_category(self) -> bool:
        """Whether it is one without CAT: it has a heading, and more words than numbers."""
        if self.cells.is_categorical or not self.heading or not self.has_words:
            return self.cells.is_categorical
        if not self.has_numbers:
            return True
        return bool(np.isinf(self.numbers).sum() > np.isfinite(self.numbers).sum())

    @cached_property
    def is_identifier(self) -> bool:
        """Whether it names the rows: words that seldom repeat, or whole numbers headed as IDs."""
        texts = self.cells.texts
        if sum(map(is_word, texts[:50])) > len(texts[:50]) / 2 and not self.has_date_cells:
            names = {str(text).strip().casefold() for text in texts[: 4 * MANY_NAMES]}
            if len(names) > min(np.count_nonzero(self.cells.is_filled) / 2, MANY_NAMES):
                return True
        if not LIKE_AN_ID.fullmatch(self.heading) or self.is_category:
            return False
        rows = np.flatnonzero(np.isfinite(self.numbers))
        ids = self.numbers[rows]
        if not len(ids) or (ids != ids.round()).any():
            return False
        # As text, 00501 is not 501.
        return len(np.unique(ids)) == len(ids) or len(self.levels(rows).names) == len(ids)

    @property
    def why_no_predictor(self) -> str:
        """Why "." in a model leaves it out, or "" if it takes it in."""
        if not self.cells.is_filled.any():
            return "empty"
        if not self.heading:
            return "no heading"
        return "an identifier" if self.is_identifier else ""

    def usable(self, as_names: bool = False) -> tuple[Mask, Mask]:
        """Which rows have a value, and which have a bad cell. Among names, NA is a name."""
        if not as_names:
            return np.isfinite(self.numbers), np.isinf(self.numbers)
        cells = self.cells
        is_bad = cells.rows_with([not is_text(c) and math.isinf(number(c)) for c in cells.texts])
        is_bad |= np.isinf(cells.stored)
        return cells.is_filled & ~is_bad, is_bad

    def levels(self, rows: Indices, exact: bool = False) -> Levels:
        """Letter case matters if `exact`, and in a categorical of pandas. 00501 is not 501."""
        return levels_of(*self.cells.distinct(rows), exact or self.cells.is_categorical)

    def at(self, row: int) -> str:
        """How a message names this cell."""
        shown = row + 1 if self.row_numbers is None else self.row_numbers[row]
        return self.place.replace("{row}", str(shown))

    def complaint(self, row: int, cure: str = "") -> CellError:
        """The error for a cell that should have been a number."""
        cell = self.cells.cell(row)
        if self.period and math.isfinite(number(cell)):
            cause = f"holds {tidy(cell)}, which is not a date like the fitted ones"
            return CellError(VALUE, f"{self.at(row)} {cause}")
        error = no_number(cell, self.at(row))
        if not is_text(cell):
            return error
        stray = StrayText(VALUE, f"{error.message}. {cure}" if cure else error.message)
        stray.column, stray.row = self, row
        return stray

    def on_period(self) -> str:
        first = tidy(self.cells.cell(int(np.isfinite(self.numbers).argmax())))
        kind = "date" if "dd" in self.period else "month"
        return f'In "{self.heading}", read "{first}" as a {kind}.'

    def refuse(self, rows: Indices, rule: str, report: Report = raise_error) -> None:
        """Report the numbers in these rows for breaking a rule."""
        for row in rows.tolist():
            report(row, CellError(NUM, f"{self.at(row)} is {self.numbers[row]:.15g}; {rule}"))


@dataclass(frozen=True)
class Source:
    """The columns of a range, a DataFrame or a file."""

    columns: list[Column]
    height: int
    heading_row: int | None = None  # None also where the headings come apart from the cells
    row_numbers: Indices | None = None
    labels: Any = None  # the index of a DataFrame
    index: Sequence[Column] = ()  # its levels, unless they only count the rows

    @property
    def headings(self) -> list[str]:
        return [column.heading for column in self.columns]

    @property
    def start(self) -> int:
        """The first row below the headings."""
        return 0 if self.heading_row is None else self.heading_row + 1

    def input(self, place: int, is_text: bool = False) -> Input:
        column = self.columns[place]
        return Input(column.heading, place, is_text, not is_text and column.is_date, column.period)

    def of_rows(self, rows: Indices) -> "Source":
        """Only these rows, which keep their numbers."""
        numbers = rows + 1 if self.row_numbers is None else self.row_numbers[rows]
        columns = [
            replace(c, cells=c.cells.of_rows(rows), row_numbers=numbers) for c in self.columns
        ]
        return Source(columns, len(rows), row_numbers=numbers)


def read_column(
    heading: str, cells: CellColumn, place: str, row_numbers: Indices | None = None
) -> Column:
    column = Column(heading, cells, place, row_numbers)
    may_be_period = is_time_heading(heading) and not column.has_date_cells
    if may_be_period and (period := period_format(column.numbers)):
        return replace(column, period=period)
    return column


def read_source(grid: Grid, names: Sequence[str] = (), labels: Any = None) -> Source:
    """A whole table. `names` are some of its headings, y's first, by which their row is found."""
    top, row = range(min(grid.height, TOP_ROWS)), None
    if not grid.names:
        row = heading_row(((i, grid.row(i)) for i in top), names)
    has_numbers = row is not None and count_numbers(grid.row(row))
    if names and (has_numbers or not columns_named(names[0], _headings(grid, row))):
        rows = [grid.names, *map(grid.row, top)]  # without names, the first row is empty
        for i in top:
            refuse_periods_across(rows, names[0], i + 1)
    return source_below([grid], row, labels)


def read_ranges(grids: Sequence[Grid], labels: Any = None) -> Source:
    """Ranges that lie side by side. Their headings are in a row above the first number."""
    row = None if any(grids[0].names) else _heading_above_numbers(grids)
    for grid in grids:
        for j, i in product(range(grid.width), range(0 if row is None else row + 1)):
            if error_code(grid.cell(i, j)):
                raise grid.complaint(i, j)
    return source_below(grids, row, labels, by_heading=False)


def source_below(
    grids: Sequence[Grid], row: int | None, labels: Any = None, by_heading: bool = True
) -> Source:
    """The table whose headings are in this row. Messages name a column by heading or by place."""
    columns, index, start = [], [], 0 if row is None else row + 1
    for grid in grids:
        for j, heading in enumerate(_headings(grid, row)):
            name = f'"{heading}"' if heading else f"column {j + 1}"
            place = f"row {{row}} of {name} in {grid.label}" if by_heading else grid.place(j)
            columns.append(read_column(heading, grid.column(j, start), place))
    if labels is not None and (labels.names != [None] or labels.dtype.kind != "i"):
        for level, title in enumerate(labels.names):
            cells = column_of_pandas(labels.get_level_values(level))
            heading = INDEX if title is None else str(title)
            index.append(read_column(heading, cells, f"row {{row}} of {INDEX}"))
    return Source(columns, grids[0].height, row, None, labels, index)


def _heading_above_numbers(grids: Sequence[Grid]) -> int | None:
    """The row nearest to the numbers wins a tie. Words alone start with their headings."""
    height, above = grids[0].height, list[tuple[int, list[object]]]()
    for index in range(min(height, TOP_ROWS)):
        row = [cell for grid in grids for cell in grid.row(index)]
        if count_numbers(row):
            return heading_row(reversed(above))
        above.append((index, row))
    return heading_row(above[: height - 1])


def _headings(grid: Grid, row: int | None) -> Sequence[str]:
    if any(grid.names) or row is None:
        return grid.names or [""] * grid.width
    return [tidy(cell) for cell in grid.row(row)]


def levels_of(cells: Sequence[object], codes: Indices, exact: bool = False) -> Levels:
    """`cells` are distinct, and `codes` says which of them each row holds."""
    spellings = [tidy(cell) for cell in cells]
    keys = spellings if exact else [spelling.casefold() for spelling in spellings]
    first_spelling: dict[str, str] = {}
    merged: list[str] = []
    for key, spelling in zip(keys, spellings, strict=True):
        if first_spelling.setdefault(key, spelling) != spelling:
            merged += [first_spelling[key], spelling]
    if len(first_spelling) < len(keys):
        codes = positions(keys, list(first_spelling), exact=True)[codes]
    return Levels(list(first_spelling.values()), codes, list(dict.fromkeys(merged)))


def positions(names: list[str], levels: list[str], exact: bool) -> Indices:
    """Where each name is among the levels; -1 if it is not."""
    key = str if exact else str.casefold
    index = {key(level): position for position, level in enumerate(levels)}
    return np.array([index.get(key(name), -1) for name in names], np.intp)


def alphabetical(level: str) -> tuple[float, str, str]:
    """Numbers come first, by size. An accented letter goes with its plain one."""
    return number(level), unicodedata.normalize("NFKD", level.casefold()), level


def on_merging(heading: str, merged: Sequence[str]) -> str:
    spellings = listed(merged, 4, 12)
    return f'In "{heading[:20]}", spellings that differ only in case were merged: {spellings}.'


def offer_of_cat(heading: str) -> str:
    return f"If these are categories, write CAT([{heading}]) {in_a_model()}"
