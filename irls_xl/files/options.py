"""What the user has said about a file, and what an earlier file has settled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from xlsxwriter.utility import xl_col_to_name

from ..tables.cells import MOST_ROWS
from ..tables.headings import columns_named


class RowRange(NamedTuple):
    """The rows that hold the data, by the numbers that a spreadsheet shows."""

    first: int | None = None
    last: int | None = None

    @property
    def stop(self) -> int:
        return self.last or 2 * MOST_ROWS


@dataclass(frozen=True)
class ColumnFormat:
    """How a column was read, so that the same column of another file can be read alike."""

    decimal: str | None = None
    order: str | None = None  # of day and month
    zone: float | None = None  # the hours by which its clock is ahead of UTC
    currency: str | None = None
    is_text: bool = False  # its numbers are names, such as 00501
    heading: str = ""  # as it stands in the file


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
    rows: RowRange = field(default_factory=RowRange)
    # For a file of new rows: the fitted file's separator, and its formats by the columns' names.
    separator: str = ""
    formats: Mapping[str, ColumnFormat] = field(default_factory=dict)

    def format_of(self, column: int, heading: str) -> ColumnFormat:
        """How the fitted file had this column, which it may have called by its letter."""
        names = [*self.formats]
        found = columns_named(heading, names) or columns_named(letter_name(column), names)
        return self.formats[names[found[0]]] if found else ColumnFormat()


def letter_name(column: int) -> str:
    return f"column {xl_col_to_name(column)}"
