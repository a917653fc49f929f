"""A whole table with headings, from which columns are taken by name."""

import math
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from .cells import BLANK, Cells, Grid, column_labels, grid_of_series, number, read_grid
from .dates import is_date_cell
from .headings import name_key, tidy
from .levels import read_levels
from .rows import text_columns
from .spelling import is_number_or_date

HEADING_SEARCH_ROWS = 100  # leaves room for a title, and spares a search of the whole range
INDEX = "the index"
FIRST_CELLS = 20  # cells that show whether there is text at all
IDENTIFIER_ROWS = 1000  # rows that show whether a column of text is an identifier
# ID, EmpID, customer_id, ID number, No., Order no; but not paid, No. of rooms, or the gas NO.
LIKE_AN_ID = (
    r"(?i:(.*[\W_])?(id|nr\.?|no\.|#)|id[\W_].*|index|row|rownames|obs|unnamed: 0)"
    r"|.*[a-z](ID|Id|No|Nr)|(.*[\W_])?[Nn]o"
)


def _never(column: int) -> bool:
    return False


@dataclass(frozen=True)
class Source:
    headings: list[str]  # "" for a column without one
    rows: range  # those below the headings
    cell: Callable[[int, int], object]
    grid: Callable[[list[int]], Grid]  # these columns, named, with a line for every row
    texts: Callable[[int], Sequence[object]]  # a column's cells, or none if it has no text
    is_date: Callable[[int], bool] = _never  # by its cells' type

    def is_predictor(self, column: int) -> bool:
        """Whether "." in a model takes it in."""
        return not self.why_no_predictor(column)

    def why_no_predictor(self, column: int) -> str:
        """Why "." in a model leaves it out, or "" if it takes it in."""
        if self.is_empty(column):
            return "empty"
        if not self.headings[column]:
            return "no heading"
        return "an identifier" if self.is_identifier(column) else ""

    def is_category(self, column: int) -> bool:
        """Whether it is one without CAT."""
        grid = self.grid([column])
        return bool(grid.categories or text_columns(grid, [self.headings[column]], 0, ()))

    def is_identifier(self, column: int) -> bool:
        """Whether it names the rows: text that seldom repeats, or whole numbers headed as IDs."""
        if re.fullmatch(LIKE_AN_ID, self.headings[column]):
            grid = self.grid([column])
            rows = np.flatnonzero(np.isfinite(grid.values))
            if len(rows) > np.count_nonzero(np.isinf(grid.values)):
                ids = grid.values[rows, 0]
                if (ids != ids.round()).any():
                    return False
                if len(np.unique(ids)) == len(ids):
                    return True
                return len(read_levels(grid, rows, 0).names) == len(ids)  # 00501 is not 501
        if not any(isinstance(cell, str) for cell in islice(self._sample(column), FIRST_CELLS)):
            return False
        cells = list(self._sample(column))
        spellings = {cell for cell in cells if isinstance(cell, str)}
        texts = {tidy(spelling).casefold() for spelling in spellings}
        if len(texts) <= len(cells) / 2:
            return False
        words = sum(not is_number_or_date(text.upper()) for text in texts)
        return words > len(cells) / 2 and not self.is_date(column)

    def is_empty(self, column: int) -> bool:
        return next(self._sample(column), None) is None and bool(
            np.isnan(self.grid([column]).values).all()
        )

    def _sample(self, column: int) -> Iterator[object]:
        cells = (
            self.cell(row, column) for row in self.rows[:: len(self.rows) // IDENTIFIER_ROWS + 1]
        )
        return (cell for cell in cells if not math.isnan(number(cell)))


def read_source(cells: Cells, label: str, names: Collection[str]) -> Source:
    """`names` are some of the headings, by which their row is found."""
    if isinstance(cells, Source):
        return cells
    if hasattr(cells, "iloc"):
        return _from_pandas(cells if cells.ndim == 2 else cells.to_frame(), label)
    grid = read_grid(cells, label)
    return from_grid(grid, heading_row(grid, names), label)


def index_as_source(labels: Any) -> Source | None:
    """A pandas index as a table of its own, if it has a name, several levels or dates."""
    if labels.nlevels == 1 and labels.name is None and not _has_date_type(labels):
        return None
    frame = (
        labels.to_frame(index=False, allow_duplicates=True)
        if labels.nlevels > 1
        else labels.to_frame(index=False)
    )
    frame.columns = [INDEX if name is None else str(name) for name in labels.names]
    return _from_pandas(frame, INDEX)


def _has_date_type(column: Any) -> bool:
    """`column` is a pandas Series or Index."""
    if column.dtype == object:
        return any(map(is_date_cell, column.array[:FIRST_CELLS]))
    return bool(column.dtype.kind == "M" or column.dtype.name.startswith("period"))


def heading_row(grid: Grid, names: Collection[str]) -> int | None:
    """The row with most of these names; or else the first with most text; or else None."""
    keys, width = {name_key(name) for name in names}, grid.values.shape[1]
    best, found = (0, 0), None
    for row, values in enumerate(grid.values[:HEADING_SEARCH_ROWS]):
        matches = len(keys & {name_key(grid.cell(row, column)) for column in range(width)})
        texts = int(np.count_nonzero(np.isinf(values)))
        if (matches, texts) > best:
            best, found = (matches, texts), row
        if matches > 1 or np.count_nonzero(np.isfinite(values)) > width / 2:
            break
    return found


def from_grid(whole: Grid, heading: int | None, label: str) -> Source:
    height, width = whole.values.shape
    headings, start = [""] * width, 0
    if heading is not None:
        headings, start = [tidy(whole.cell(heading, j)) for j in range(width)], heading + 1

    def grid(columns: list[int]) -> Grid:
        values = whole.values[:, columns]
        values[:start] = BLANK
        names = [headings[column] for column in columns]
        place = _places(names, columns, label)
        return Grid(values, lambda i, j: whole.cell(i, columns[j]), place, names, heading)

    def texts(column: int) -> Sequence[object]:
        return texts_of_grid(whole, column, start)

    def is_date(column: int) -> bool:
        if column in whole.dates:
            return True
        numbers = np.isfinite(whole.values[start : start + HEADING_SEARCH_ROWS, column])
        return bool(numbers.any()) and is_date_cell(
            whole.cell(start + int(numbers.argmax()), column)
        )

    return Source(headings, range(start, height), whole.cell, grid, texts, is_date)


def _from_pandas(frame: Any, label: str) -> Source:
    headings = [tidy(name) for name in column_labels(frame)]
    series = [column for _, column in frame.items()]
    cells_of = cache(lambda column: series[column].to_numpy())

    def grid(columns: list[int]) -> Grid:
        names = [headings[column] for column in columns]
        part = grid_of_series([series[column] for column in columns], len(frame), names, label)
        return replace(part, place=_places(names, columns, label))

    def texts(column: int) -> Sequence[object]:
        return texts_of_pandas(series[column])

    def is_date(column: int) -> bool:
        return _has_date_type(series[column])

    return Source(headings, range(len(frame)), lambda i, j: cells_of(j)[i], grid, texts, is_date)


def _places(names: list[str], columns: list[int], label: str) -> Callable[[int, int], str]:
    def place(row: int, j: int) -> str:
        column = f'"{names[j]}"' if names[j] else f"column {columns[j] + 1}"
        return f"row {row + 1} of {column} in {label}"

    return place


def texts_of_grid(grid: Grid, column: int, start: int) -> Sequence[object]:
    """The column's cells from the row `start` on, with None for the numbers and the rows above."""
    rows = start + np.flatnonzero(np.isinf(grid.values[start:, column]))
    cells = np.full(len(grid.values), None)
    cells[rows] = np.fromiter(grid.cells(rows, column), object)
    return list(cells.tolist()) if len(rows) else []


def texts_of_pandas(column: Any) -> Sequence[object]:
    """The cells of a Series or an Index, unless its type says that none is text."""
    if column.dtype.kind in "fiubmM" or column.dtype.name.startswith("period"):
        return []
    return list(np.asarray(column, object).tolist())
