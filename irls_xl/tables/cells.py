"""Step 1 of reading: from a range, as any host or Python caller gives it, to columns of cells."""

import struct
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, compress, count, islice, repeat
from operator import itemgetter, length_hint
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.basics import Array, Indices, Mask
from .errors import COM_ERROR_BASE, NUM, VALUE, CellError, error_code
from .spelling import BLANK, as_date, can_be_date, is_blank, number, serials, tidy

Cells = Any  # one value, nested lists or tuples, an array, a pandas object or MostlyNumbers

MOST_ROWS = 1_048_576  # as on a sheet of Excel
MOST_COLUMNS = 16_384
MOST_CELLS = 50_000_000  # 400 MB of numbers, of which a fit makes a few copies
PLAIN_TYPES = {float, np.float64, int}
SAMPLE_CELLS = 50  # show which way of reading a column is likely to work


@dataclass(frozen=True, eq=False)
class CellColumn:
    """One column's cells. Each distinct cell that is no plain number is kept once."""

    stored: NDArray[Any]  # each row's plain number, or BLANK
    texts: Sequence[Any] = ()  # the other cells: text above all, but also errors and dates
    codes: Indices | None = None  # which of the texts each row holds, and -1 for none
    is_date: bool = False  # its source says so
    is_categorical: bool = False  # in pandas
    spelled: Array | None = None  # the numbers that the texts stand for, where a source knows them

    def cell(self, row: int | np.integer) -> object:
        if self.codes is not None and self.codes[row] >= 0:
            return self.texts[self.codes[row]]
        return self._as_cell(self.stored.item(row))

    def _as_cell(self, value: float) -> object:
        return as_date(value) if self.is_date and can_be_date(value) else value

    @cached_property
    def text_numbers(self) -> Array:
        return np.array([*map(number, self.texts)]) if self.spelled is None else self.spelled

    def numbers(self, text_numbers: Array | None = None) -> Array:
        """For each row its number, or BLANK or NOT_A_NUMBER."""
        if self.codes is None:
            return self.stored.astype(float, copy=False)
        of_texts = self.text_numbers if text_numbers is None else text_numbers
        return np.fmax(self.stored, np.append(of_texts, BLANK)[self.codes])  # ignores a BLANK

    @property
    def is_filled(self) -> Mask:
        has_number: Mask = self.stored == self.stored
        return has_number if self.codes is None else has_number | (self.codes >= 0)

    def rows_with(self, is_wanted: Sequence[bool] | Mask) -> Mask:
        """Which rows hold one of the texts that `is_wanted` marks."""
        if self.codes is None or not any(is_wanted):
            return np.zeros(len(self.stored), bool)
        return np.append(is_wanted, False)[self.codes]

    def distinct(self, rows: Indices) -> tuple[list[object], Indices]:
        """The distinct cells in these rows, and which of them each row holds."""
        codes = np.full(len(rows), -1) if self.codes is None else self.codes[rows]
        cells = list(self.texts)
        if (is_plain := codes < 0).any():
            values, places = np.unique(self.stored[rows[is_plain]], return_inverse=True)
            codes[is_plain] = len(cells) + places
            cells += map(self._as_cell, values.tolist())
        is_present = np.bincount(codes, minlength=len(cells)) > 0
        if is_present.all():
            return cells, codes
        return list(compress(cells, is_present)), (is_present.cumsum() - 1)[codes]

    def keeping(self, is_kept: Sequence[bool] | Mask) -> "CellColumn":
        """With a blank in place of each text that is not kept."""
        if self.codes is None or (self.texts and np.all(is_kept)):
            return self
        new_codes = np.append(np.where(is_kept, np.cumsum(is_kept) - 1, -1), -1)
        texts = list(compress(self.texts, is_kept))
        spelled = None if self.spelled is None else self.spelled[np.asarray(is_kept, bool)]
        codes = new_codes[self.codes] if texts else None
        return replace(self, texts=texts, codes=codes, spelled=spelled)

    def of_rows(self, rows: Indices) -> "CellColumn":
        if self.codes is None:
            return replace(self, stored=self.stored[rows])
        codes = self.codes[rows]
        is_present = np.bincount(codes + 1, minlength=len(self.texts) + 1)[1:] > 0
        return replace(self, stored=self.stored[rows], codes=codes).keeping(is_present)


@dataclass(frozen=True, eq=False)
class Grid:
    """A range. No column is converted before it is asked for."""

    label: str  # what messages call it
    height: int
    width: int
    cell: Callable[[int, int], object]
    column: Callable[[int, int], CellColumn]  # that column, with blanks above that row
    block: Array | None = None  # all its cells, if they are plain numbers or blanks
    names: Sequence[str] = ()  # of the columns, where they come apart from the cells
    is_turned: bool = False  # its columns are the rows that the user gave

    @cached_property
    def values(self) -> Array:
        """All cells as numbers, for a range that is no table, such as coefficients."""
        if self.block is not None:
            return self.block
        columns = [self.column(j, 0).numbers() for j in range(self.width)]
        return np.array(columns).reshape(self.width, self.height).T

    def row(self, row: int) -> list[object]:
        return [self.cell(row, column) for column in range(self.width)]

    def turned(self) -> "Grid":
        if self.block is not None:
            return replace(_from_block(self.block.T, self.label), is_turned=not self.is_turned)
        rows = [[self.cell(i, j) for i in range(self.height)] for j in range(self.width)]
        return replace(_from_rows(rows, self.label), is_turned=not self.is_turned)

    def place(self, column: int) -> str:
        """How a message names a cell of this column. The row's number goes in place of {row}."""
        parts = [(self.height, "{row}"), (self.width, str(column + 1))]
        if self.is_turned:
            parts.reverse()
        named = zip(("row", "column"), parts, strict=True)
        shown = ", ".join(f"{name} {place}" for name, (size, place) in named if size > 1)
        return f"{shown} of {self.label}" if shown else self.label

    def complaint(self, row: int, column: int) -> CellError:
        return no_number(self.cell(row, column), self.place(column).replace("{row}", str(row + 1)))

    def refuse(self, wrong: Mask) -> None:
        """Complain of the first cell that `wrong` marks, if there is one."""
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
    if isinstance(cells, MostlyNumbers):
        grid = _from_mostly_numbers(cells, label)
    elif hasattr(cells, "iloc"):
        grid = _from_pandas(cells if cells.ndim == 2 else cells.to_frame(), label)
    elif isinstance(cells, list | tuple | range):
        grid = _from_rows(cells, label)
    else:
        grid = _from_array(cells, label)
    # A formula that failed gives one error in place of its range. That is the cause to report.
    if grid.height == grid.width == 1 and error_code(grid.cell(0, 0)):
        raise grid.complaint(0, 0)
    return grid


def read_list(cells: Cells, label: str) -> Grid:
    """A range that must be one column or one row, as a column."""
    grid = read_grid(cells, label)
    if grid.width == 1:
        return grid
    if grid.height == 1:
        return grid.turned()
    size = f"{grid.height} by {grid.width}"
    raise CellError(VALUE, f"{label} must be one column or one row, but is {size}")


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


def no_number(cell: object, place: str) -> CellError:
    """The error for a cell that should have been a number."""
    if code := error_code(cell):
        return CellError(code, f"{place} holds the error {code}")
    if is_blank(cell):
        return CellError(VALUE, f"{place} is blank")
    if isinstance(cell, str):
        return CellError(VALUE, f'{place} holds the text "{cell[:40]}", not a number')
    if isinstance(cell, float | int):
        return CellError(NUM, f"{place} is infinite or too large")
    kind = cell if isinstance(cell, type) else type(cell)
    return CellError(VALUE, f"{place} holds a {kind.__name__}, not a number")


def column_of_list(cells: list[Any]) -> CellColumn:
    kinds = set(map(type, cells[:: len(cells) // SAMPLE_CELLS + 1]))
    if kinds <= PLAIN_TYPES and (plain := _plain_numbers(cells)) is not None:
        return CellColumn(plain)
    stored = np.full(len(cells), BLANK)
    if float in kinds:  # a column of numbers with some other cells
        stored = np.array([cell if type(cell) is float else BLANK for cell in cells])
        cells = [None if type(cell) is float else cell for cell in cells]
    places: dict[object, int] = defaultdict(count(-1).__next__)  # numbers each new cell in turn
    try:
        codes = _packed(itemgetter(None, *cells)(places), "n")[1:]  # so that None is -1
    except TypeError:  # a cell such as a list, which is refused if it is used
        return column_of_list([cell if cell.__hash__ else type(cell) for cell in cells])
    return _without_blanks(CellColumn(stored, list(places)[1:], codes))


def column_of_pandas(series: Any) -> CellColumn:
    """`series` may be an Index too. A time in a zone counts as the clock there shows it."""
    dtype = series.dtype
    if is_categorical := hasattr(dtype, "categories"):
        codes, texts = series.array.codes.astype(np.intp), dtype.categories
    elif dtype.kind == "O" and not isinstance(dtype, np.dtype):  # pandas' own text, or periods
        codes, texts = series.array.factorize()
    else:
        values = series.array.tz_localize(None) if getattr(dtype, "tz", None) else series
        return _column_of_array(values.to_numpy())
    stored = np.full(len(codes), BLANK)
    return _without_blanks(CellColumn(stored, texts.tolist(), codes, is_categorical=is_categorical))


def _column_of_array(values: NDArray[Any]) -> CellColumn:
    if values.dtype.kind in "fiub":
        return CellColumn(values)
    if values.dtype.kind in "mM":
        return CellColumn(serials(values), is_date=values.dtype.kind == "M")
    return column_of_list(values.tolist())


def _without_blanks(cells: CellColumn) -> CellColumn:
    if set(map(type, cells.texts)) == {str} and all(map(str.strip, cells.texts)):
        return cells  # which is quicker to see for a million names
    return cells.keeping([not is_blank(text) for text in cells.texts])


def _packed(numbers: Sequence[Any], kind: str) -> NDArray[Any]:
    """struct turns Python's numbers into an array fastest, and takes no text."""
    return np.frombuffer(struct.Struct(f"{len(numbers)}{kind}").pack(*numbers), kind).copy()


def _plain_numbers(cells: list[Any]) -> Array | None:
    """None unless every cell is a number."""
    try:
        numbers = _packed(cells, "d")
    except struct.error:
        return None
    # A whole number may be an error that came over COM, or an ID too long for a float.
    suspects = (cells[i] for i in np.flatnonzero(np.abs(numbers) > -COM_ERROR_BASE / 2))
    if any(isinstance(cell, int) and (error_code(cell) or abs(cell) > 2**53) for cell in suspects):
        return None
    return numbers


def _from_block(block: Array, label: str) -> Grid:
    def column(j: int, start: int) -> CellColumn:
        return _below(start, CellColumn(block[start:, j]))

    return Grid(label, len(block), block.shape[1], block.item, column, block)


def _from_array(cells: Any, label: str) -> Grid:
    array = np.asarray(cells, dtype=None if hasattr(cells, "dtype") else object)
    if array.ndim > 2:
        raise CellError(VALUE, f"{label} has {array.ndim} dimensions, but a range has two")
    if array.ndim < 2:
        array = array.reshape(-1, 1)
    check_size(len(array), array.shape[1], label)
    if hasattr(cells, "mask"):
        array = np.where(np.ma.getmaskarray(cells).reshape(array.shape), BLANK, array)
    if array.dtype.kind in "fiu":
        return _from_block(array.astype(float, copy=False), label)
    if array.dtype.kind in "bmM":
        return _from_columns([*map(_column_of_array, array.T)], len(array), label)
    return _from_rows(array.tolist(), label)


def _from_rows(rows: Sequence[Any], label: str) -> Grid:
    if not rows or not isinstance(rows[0], list | tuple | np.ndarray):
        check_size(len(rows), 1, label)
        rows = list(zip(rows))
    height, width = len(rows), len(rows[0]) if rows else 1
    check_size(height, width, label)
    if not set(map(length_hint, rows, repeat(-1))) <= {width}:  # -1 is for a bare value
        raise CellError(VALUE, f"the rows of {label} do not all have the same length")
    may_be_plain = not rows or set(map(type, rows[0])) <= PLAIN_TYPES
    if may_be_plain and (plain := _plain_numbers([*chain.from_iterable(rows)])) is not None:
        return _from_block(plain.reshape(height, width), label)
    return Grid(label, height, width, lambda i, j: rows[i][j], partial(column_of_rows, rows))


def column_of_rows(rows: Sequence[Any], column: int, start: int = 0) -> CellColumn:
    return _below(start, column_of_list(list(map(itemgetter(column), islice(rows, start, None)))))


def _below(start: int, cells: CellColumn) -> CellColumn:
    """The column with so many blanks above it."""
    if not start:
        return cells
    codes = None if cells.codes is None else np.append([-1] * start, cells.codes)
    return replace(cells, stored=np.append([BLANK] * start, cells.stored), codes=codes)


def _from_mostly_numbers(cells: MostlyNumbers, label: str) -> Grid:
    height, width = cells.numbers.shape
    check_size(height, width, label)
    if not cells.others and not cells.dates:
        return _from_block(cells.numbers, label)
    places = np.sort(np.fromiter(cells.others, np.intp))

    def cell(row: int, j: int) -> object:
        return cells.others.get(j * height + row, cells.numbers.item(row, j))

    def column(j: int, start: int) -> CellColumn:
        first, stop = places.searchsorted([j * height + start, (j + 1) * height])
        own = places[first:stop]
        others, rows = column_of_list([cells.others[p] for p in own.tolist()]), own - j * height
        stored, codes = cells.numbers[:, j].copy(), np.full(height, -1)
        stored[:start], stored[rows] = BLANK, others.stored
        codes[rows] = -1 if others.codes is None else others.codes
        return CellColumn(stored, others.texts, codes if others.texts else None, j in cells.dates)

    return Grid(label, height, width, cell, column)


def _from_pandas(frame: Any, label: str) -> Grid:
    check_size(len(frame), 1, label)
    names = frame.columns.tolist()
    # The 0, 1, 2 that pandas gives to columns without headings are not headings.
    names = [""] * len(names) if names == list(range(len(names))) else [*map(tidy, names)]
    columns = [column_of_pandas(series) for _, series in frame.items()]
    return replace(_from_columns(columns, len(frame), label), names=names)


def _from_columns(columns: list[CellColumn], height: int, label: str) -> Grid:
    def column(j: int, start: int) -> CellColumn:
        return _below(start, columns[j].of_rows(np.arange(start, height))) if start else columns[j]

    return Grid(label, height, len(columns), lambda i, j: columns[j].cell(i), column)
