"""What a file holds once its headings are found, whatever its format."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..core.basics import Indices, Mask
from ..tables.cells import CellColumn
from ..tables.errors import ERROR_NUMBERS
from ..tables.headings import list_rows, name_key
from ..tables.spelling import is_number, is_word

SAMPLE_ROWS = 100  # enough to show which columns are numbers, and how they are spelled
SAMPLE_CELLS = 10_000  # of a wide table, fewer rows show as much

Lines = Sequence[Sequence[Any]]


class TextFile(NamedTuple):
    """What only a text file has."""

    separator: str
    width: int  # the number of cells in its row of headings
    has_quotes: bool
    cell_counts: Callable[[], Indices]  # by row number. It reads the file again


@dataclass(frozen=True)
class FileTable:
    headings: list[str]  # "" for a column without one
    key: int  # the column by whose name the headings were found
    above: Lines  # the rows above the headings
    columns: list[CellColumn]  # the cells below them
    row_numbers: Indices  # those that a spreadsheet shows
    decimals: set[str]  # the decimal marks that the cells give away
    usual_decimal: str | None = None  # the one that goes with the file's separator
    text_file: TextFile | None = None
    uncalculated: bool = False  # some columns are formulas without stored values
    notes: list[str] = field(default_factory=list)

    @property
    def height(self) -> int:
        return len(self.row_numbers)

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


def sample_rows(width: int) -> int:
    return min(SAMPLE_ROWS, max(SAMPLE_ROWS // 10, SAMPLE_CELLS // max(width, 1)))


def with_blanks(table: FileTable, missing: Collection[str]) -> FileTable:
    """Errors such as #N/A and the user's own `missing` marks become blanks."""
    blanks = {mark.strip().lower() for mark in [*missing, *ERROR_NUMBERS]}
    columns = list(table.columns)
    for j, column in enumerate(columns):
        is_kept = [str(text).strip().lower() not in blanks for text in column.texts]
        if not all(is_kept):
            columns[j] = column.keeping(is_kept)
    return replace(table, columns=columns)


def without_marks(
    table: FileTable, marks: Collection[str], missing: Collection[str], spared: Collection[str]
) -> FileTable:
    """Drop footnote marks from numbers and missing values, except in the `spared` columns."""
    if not marks:
        return table
    mark = "|".join(re.escape(mark.strip()) for mark in sorted(marks, key=len, reverse=True))
    at_either_end = re.compile(rf"^(\s*({mark}))+|(({mark})\s*)+$")

    def bare(cell: object) -> object:
        rest = at_either_end.sub("", str(cell)).strip()
        is_marked = is_word(cell) and rest != str(cell).strip()
        return rest if is_marked and (is_number(rest) or rest in missing) else cell

    columns = list(table.columns)
    for j, (heading, column) in enumerate(zip(table.headings, table.columns, strict=True)):
        texts = [*map(bare, column.texts)]
        is_marked = [new is not old for new, old in zip(texts, column.texts, strict=True)]
        if any(is_marked) and name_key(heading) not in map(name_key, spared):
            columns[j], example = replace(column, texts=texts), column.texts[is_marked.index(True)]
            count = f"{np.count_nonzero(column.rows_with(is_marked)):,} of the cells"
            note = f'In "{heading}", dropped a mark from {count}, such as "{example}".'
            table = table.noting(note)
    return replace(table, columns=columns)
