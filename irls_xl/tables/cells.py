"""Turn one range, as any host or Python caller gives it, into a grid of numbers."""

import datetime as dt
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np

from ..core.basics import Array, Indices
from .errors import NUM, VALUE, CellError, error_code
from .headings import tidy

Cells = Any  # one value, nested lists or tuples, an array, a pandas object or a Grid

MOST_ROWS = 1_048_576  # as on a sheet of Excel
MOST_COLUMNS = 16_384
MOST_CELLS = 50_000_000  # 400 MB of numbers, of which a fit makes a few copies

BLANK = math.nan
NOT_A_NUMBER = math.inf  # text or an error; the cell itself says which
DAY_ZERO = dt.datetime(1899, 12, 30)
PLAIN_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


@dataclass(slots=True)
class Grid:
    values: Array  # 2-D, with BLANK and NOT_A_NUMBER where there is no number
    cell: Callable[[int, int], object]  # what a row and column really hold
    place: Callable[[int, int], str]  # how a message names them
    names: Sequence[str] = ()  # of the columns, where they come apart from the cells
    heading: int | None = None  # the row that those names were taken from, if any
    categories: Sequence[int] = ()  # the columns that pandas marks as categorical
    # For those categorical columns: their distinct cells, and which of them each row holds.
    coded: Mapping[int, tuple[list[Any], Indices]] = field(default_factory=dict)
    series: Sequence[Any] = ()  # the columns, where they come from pandas
    dates: Sequence[int] = ()  # the columns that their source marks as dates

    def cells(self, rows: Indices, column: int) -> list[object]:
        return [self.cell(row, column) for row in rows.tolist()]

    def distinct(self, rows: Indices, column: int) -> tuple[list[object], Indices]:
        """The distinct cells in these filled rows, and which of them each row holds."""
        if column in self.coded:
            cells, all_codes = self.coded[column]
            present = np.bincount(all_codes[rows], minlength=len(cells)) > 0
            return list(compress(cells, present)), (present.cumsum() - 1)[all_codes[rows]]
        if self.series and self.series[column].dtype != object:
            codes, found = self.series[column].iloc[rows].factorize()
            return found.tolist(), codes
        seen: dict[object, int] = {}
        each = self.cells(rows, column)
        # A cell such as a list cannot be a key. It is refused later, as neither number nor text.
        keys = (cell if cell.__hash__ is not None else type(cell) for cell in each)
        codes = np.fromiter((seen.setdefault(key, len(seen)) for key in keys), np.intp)
        return list(seen), codes

    def transposed(self) -> "Grid":
        return Grid(self.values.T, lambda i, j: self.cell(j, i), lambda i, j: self.place(j, i))

    def complaint(self, row: int, column: int) -> CellError:
        """The error to raise for a cell that should have been a number."""
        cell, place = self.cell(row, column), self.place(row, column)
        if code := error_code(cell):
            return CellError(code, f"{place} holds the error {code}")
        if math.isnan(self.values[row, column]):
            return CellError(VALUE, f"{place} is blank")
        if isinstance(cell, str):
            return CellError(VALUE, f'{place} holds the text "{cell[:40]}", not a number')
        if isinstance(cell, float | int):
            return CellError(NUM, f"{place} is infinite or too large")
        return CellError(VALUE, f"{place} holds a {type(cell).__name__}, not a number")

    def refuse(self, wrong: Any) -> None:
        """Complain of the first cell that the mask `wrong` marks, if there is one."""
        if wrong.any():
            raise self.complaint(*divmod(int(wrong.argmax()), wrong.shape[1]))


@dataclass(frozen=True)
class MostlyNumbers:
    """A large range as a host may send it, to spare the reader a look at every cell."""

    numbers: Array  # 2-D, with any number where the cell holds none
    others: dict[int, object]  # those cells, by their places counted down each column in turn
    dates: Sequence[int] = ()  # the columns that are formatted as dates


def read_grid(cells: Cells, label: str) -> Grid:
    """`label` is what messages call this range. A flat list is a column."""
    grid = _as_grid(cells, label)
    # A formula that failed gives one error in place of its range. That is the cause to report.
    if grid.values.size == 1 and error_code(grid.cell(0, 0)):
        raise grid.complaint(0, 0)
    return grid


def _as_grid(cells: Cells, label: str) -> Grid:
    if isinstance(cells, Grid):
        return cells
    if isinstance(cells, MostlyNumbers):
        return _from_mostly_numbers(cells, label)
    if hasattr(cells, "iloc"):
        return _from_pandas(cells, label)
    if isinstance(cells, list | tuple | range):
        return _from_rows(cells, label)
    array = np.asarray(cells, dtype=None if hasattr(cells, "dtype") else object)
    if array.ndim > 2:
        raise CellError(VALUE, f"{label} has {array.ndim} dimensions, but a range has two")
    if array.ndim < 2:
        array = array.reshape(-1, 1)
    check_size(len(array), array.shape[1], label)
    values = _numbers(array)
    if hasattr(cells, "mask"):
        values = np.where(np.ma.getmaskarray(cells).reshape(array.shape), BLANK, values)
    return Grid(values, array.item, _places(array.shape, label))


def single_cell(cells: Cells) -> Any:
    """The cell itself, where a host has wrapped one cell as a range."""
    while isinstance(cells, list | tuple) and len(cells) == 1:
        cells = cells[0]
    return cells


def check_size(rows: int, columns: int, label: str) -> None:
    if max(rows, columns) > MOST_ROWS:
        raise CellError(NUM, f"{label} has {max(rows, columns):,} rows; the limit is {MOST_ROWS:,}")
    if rows * columns > MOST_CELLS:
        raise CellError(NUM, f"{label} has {rows * columns:,} cells; the limit is {MOST_CELLS:,}")


def number(cell: Any) -> float:
    """A cell's numeric value as Excel would take it, else BLANK or NOT_A_NUMBER."""
    if cell is None:
        return BLANK
    if type(cell) is float and math.isfinite(cell):
        return cell
    if isinstance(cell, str):
        text = cell.strip()
        if not text:
            return BLANK
        return float(text) if PLAIN_NUMBER.fullmatch(text) else NOT_A_NUMBER
    if isinstance(cell, int):
        return NOT_A_NUMBER if abs(cell) > 1e308 or error_code(cell) else float(cell)
    if type(cell).__name__ in ("NAType", "NaTType"):  # pandas' blanks, without loading pandas
        return BLANK
    if type(cell).__name__ == "Period":
        return number(cell.start_time)
    if isinstance(cell, dt.datetime):
        return (cell.replace(tzinfo=None) - DAY_ZERO) / dt.timedelta(days=1)
    if isinstance(cell, dt.date):
        return float((cell - DAY_ZERO.date()).days)
    if isinstance(cell, dt.time):
        return number(dt.datetime.combine(DAY_ZERO, cell))
    if isinstance(cell, dt.timedelta):
        return cell / dt.timedelta(days=1)
    if isinstance(cell, np.datetime64 | np.timedelta64):
        return float(_numbers(np.array([[cell]]))[0, 0])
    if isinstance(cell, complex | np.ndarray) or not hasattr(cell, "__float__"):
        return NOT_A_NUMBER
    return float(cell)


def _numbers(array: Any) -> Array:
    if array.dtype.kind in "fiub":
        return array.astype(float, copy=False)
    if array.dtype.kind == "M":
        array = array.astype("datetime64[us]") - np.datetime64(DAY_ZERO)
    if array.dtype.kind == "m":
        return array / np.timedelta64(1, "D")
    return _convert(array.tolist(), array.shape)


def _convert(rows: Sequence[Sequence[object]], shape: tuple[int, int]) -> Array:
    # Floats, which are nearly all cells, skip the call.
    numbers = (cell if cell.__class__ is float else number(cell) for row in rows for cell in row)
    return np.fromiter(numbers, float, shape[0] * shape[1]).reshape(shape)


def _from_rows(rows: Sequence[Any], label: str) -> Grid:
    if not rows or not isinstance(rows[0], list | tuple | np.ndarray):
        check_size(len(rows), 1, label)
        shape = len(rows), 1
        return Grid(_convert([rows], shape), lambda i, _: rows[i], _places(shape, label))
    shape = len(rows), len(rows[0])
    check_size(*shape, label)
    try:
        lengths = set(map(len, rows))
    except TypeError:  # a bare value among the rows
        lengths = set()
    if lengths != {shape[1]}:
        raise CellError(VALUE, f"the rows of {label} do not all have the same length")
    return Grid(_convert(rows, shape), lambda i, j: rows[i][j], _places(shape, label))


def _from_mostly_numbers(cells: MostlyNumbers, label: str) -> Grid:
    height, width = cells.numbers.shape
    check_size(height, width, label)
    by_column = cells.numbers.flatten("F")
    by_column[list(cells.others)] = [number(cell) for cell in cells.others.values()]

    def cell(row: int, column: int) -> object:
        return cells.others.get(column * height + row, cells.numbers.item(row, column))

    values = by_column.reshape(width, height).T
    return Grid(values, cell, _places((height, width), label), dates=cells.dates)


def _from_pandas(data: Any, label: str) -> Grid:
    frame = data if data.ndim == 2 else data.to_frame()
    series = [column for _, column in frame.items()]
    return grid_of_series(series, len(frame), column_labels(frame), label)


def grid_of_series(series: list[Any], height: int, names: list[str], label: str) -> Grid:
    shape = height, len(series)
    check_size(*shape, label)
    values, columns, coded = np.empty(shape, order="F"), [], {}
    for index, column in enumerate(series):
        if column.dtype.name == "category":  # each distinct cell is read once; code -1 is a blank
            distinct, codes = [*map(tidy, column.dtype.categories), None], column.array.codes
            coded[index] = distinct, codes
            values[:, index] = np.array([number(cell) for cell in distinct])[codes]
            columns.append(np.array(distinct, object)[codes])
            continue
        if column.dtype.name in ("str", "string"):
            codes, texts = column.factorize()
            distinct = [*texts.tolist(), None]
            values[:, index] = np.array([number(cell) for cell in distinct])[codes]
            columns.append(np.array(distinct, object)[codes])
            continue
        cells = _as_array(column)
        values[:, index] = _numbers(cells[None, :])[0]
        columns.append(column.array if cells.dtype.kind in "mM" else cells)

    def cell(row: int, column: int) -> object:
        found = columns[column][row]
        return found.item() if isinstance(found, np.generic) else found

    place = _places(shape, label)
    return Grid(values, cell, place, names, categories=list(coded), coded=coded, series=series)


def _as_array(column: Any) -> Any:
    """A period counts as its first day, and a time in a zone as the clock there shows it."""
    if column.dtype.name.startswith("period"):
        return column.dt.start_time.to_numpy()
    if getattr(column.dtype, "tz", None):
        return column.dt.tz_localize(None).to_numpy()
    return column.to_numpy()


def column_labels(frame: Any) -> list[str]:
    """A DataFrame's headings. The 0, 1, 2 that pandas gives to columns without any are not."""
    labels = frame.columns.tolist()
    if labels == list(range(len(labels))):
        return [""] * len(labels)
    return [label if isinstance(label, str) else tidy(label) for label in labels]


def _places(shape: tuple[int, ...], label: str) -> Callable[[int, int], str]:
    def place(row: int, column: int) -> str:
        parts = []
        if shape[0] > 1:
            parts.append(f"row {row + 1}")
        if shape[1] > 1:
            parts.append(f"column {column + 1}")
        return f"{', '.join(parts)} of {label}" if parts else label

    return place
