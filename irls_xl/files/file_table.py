"""What the user says about a file, and what the file holds, whatever its format."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from ..core.basics import Indices, Mask
from ..tables.cells import CellColumn
from ..tables.headings import columns_named, list_rows

SAMPLE_ROWS = 100  # enough to show which columns are numbers, and how they are spelled
SAMPLE_CELLS = 10_000  # of a wide table, fewer rows show as much
NO_ROW = -1

Lines = Sequence[Sequence[Any]]


class ParseProblem(NamedTuple):
    """Why a fit cannot rely on a column."""

    cell: object
    cause: str  # follows the cell in a sentence
    others: Collection[object] = ()  # cells like it, if their rows may not belong to the table


@dataclass
class ColumnFormat:
    """What is learnt while a column is read. A file of new rows starts from the fitted file's."""

    heading: str = ""  # as it stands in the file
    decimal: str | None = None
    order: str | None = None  # of day and month
    zone: float | None = None  # the hours by which its clock is ahead of UTC
    currency: str | None = None
    is_text: bool = False  # its numbers are names, such as 00501
    problems: list[ParseProblem] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)  # where another way was possible


@dataclass(frozen=True)
class File:
    """Where a file is, and how to read it."""

    path: Path
    sheet: str | None = None
    decimal: str | None = None
    dates: str | None = None
    encoding: str | None = None
    missing: Sequence[str] = ()
    marks: Sequence[str] = ()  # footnote marks, to be dropped from numbers
    first_row: int | None = None  # of the data, by the numbers that a spreadsheet shows
    last_row: int | None = None
    # For a file of new rows: the fitted file's separator, and its formats by the columns' names.
    separator: str = ""
    formats: Mapping[str, ColumnFormat] = field(default_factory=dict)

    def format_of(self, column: int, heading: str) -> ColumnFormat:
        """How the fitted file had this column, which it may have called by its letter."""
        names = [*self.formats]
        found = columns_named(heading, names) or columns_named(letter_name(column), names)
        fitted = self.formats[names[found[0]]] if found else ColumnFormat()
        return replace(fitted, heading=heading, problems=[], guesses=[])


class HeadingCell(NamedTuple):
    """The heading of the column by which a table is found. Rows and columns count from 0."""

    top: Lines  # the first rows of the file, among which it stands
    row: int  # NO_ROW in a file without headings
    column: int
    size: int  # how many numbers lie below it


@dataclass(frozen=True)
class FileTable:
    key: HeadingCell
    headings: list[str]  # "" for a column without one
    columns: list[CellColumn]  # the cells below them
    row_numbers: Indices  # those that a spreadsheet shows
    notes: list[str]
    decimals: set[str]  # the decimal marks that the cells give away
    usual_decimal: str | None = "."  # the one that goes with the separator
    separator: str = ""
    uncalculated: bool = False  # some columns are formulas without stored values

    @property
    def height(self) -> int:
        return len(self.row_numbers)

    @property
    def y(self) -> CellColumn:
        """The column by which the table was found. Among new rows it is a predictor."""
        return self.columns[self.key.column]

    @cached_property
    def filled(self) -> Indices:
        """How many cells of each row are filled."""
        return np.sum([column.is_filled for column in self.columns], axis=0)

    def row(self, row: int) -> list[object]:
        return [column.cell(row) for column in self.columns]

    def noting(self, note: str) -> "FileTable":
        return replace(self, notes=[*self.notes, note])

    def without(self, is_left_out: Mask, what: str = "") -> "FileTable":
        """With a note on those rows that hold anything."""
        if not is_left_out.any():
            return self
        kept, lost = np.flatnonzero(~is_left_out), self.row_numbers[is_left_out & (self.filled > 0)]
        columns = [column.of_rows(kept) for column in self.columns]
        table = replace(self, columns=columns, row_numbers=self.row_numbers[kept])
        return table.noting(f"Left out {what}: {list_rows(lost)}.") if len(lost) else table


def letter_name(column: int) -> str:
    return f"column {xl_col_to_name(column)}"


def sample_rows(width: int) -> int:
    return min(SAMPLE_ROWS, max(SAMPLE_ROWS // 10, SAMPLE_CELLS // max(width, 1)))
