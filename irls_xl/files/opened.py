"""A file's table, offered to the one cell reader column by column."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_col_to_name

from ..core.basics import Indices
from ..tables.cells import BLANK, Grid, check_size, number
from ..tables.errors import VALUE, CellError
from ..tables.headings import columns_named, no_such_column, tidy
from ..tables.source import Source, texts_of_pandas
from ..tables.spelling import is_missing
from ..user_errors import UserError
from . import advice
from .alignment import aligned
from .columns import Reading, Spelling, read_column
from .contents import Contents, is_number, with_blanks, without_marks
from .file import File, Habit
from .heading_row import column_of_letter, stands_elsewhere
from .layout import MOST_HEADING_ROWS, table_alone

WORKBOOKS = ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"


@dataclass(slots=True)
class FileGrid(Grid):
    """A grid whose complaints name the options of the command line."""

    cure: Callable[[int, int], str] | None = None
    arrays: Sequence[Any] = ()  # the cells of each column

    def cells(self, rows: Indices, column: int) -> list[object]:
        return list(self.arrays[column][rows].tolist())

    def complaint(self, row: int, column: int) -> CellError:
        error = Grid.complaint(self, row, column)
        if self.cure is None or not isinstance(self.cell(row, column), str):
            return error
        return CellError(VALUE, f"{error.message}. {self.cure(row, column)}")


class Opened:
    """`names` are the columns that will be asked for. The first shows where the headings are.

    `labels` are those of them that are categories or ids, whatever they look like.
    """

    def __init__(self, file: File, names: Sequence[str], labels: Sequence[str] = ()) -> None:
        self.file, self.as_read = file, _read(file, names[0])
        contents = without_marks(self.as_read, file.marks, file.missing, labels)
        contents = table_alone(with_blanks(contents, file.missing), names, file.rows)
        if contents.text_file:
            contents = aligned(contents, contents.text_file, self.as_read.body)
        self.contents, self.body = contents, contents.body
        self.headings, self.notes = list(contents.headings), list(contents.notes)
        self.row_numbers: Indices = self.body.index.to_numpy()
        codes = [number(mark.replace(",", ".")) for mark in file.missing]
        self.missing_numbers = [code for code in codes if np.isfinite(code)]
        self.readings: dict[int, Reading] = {}
        self.arrays: dict[int, Any] = {}  # the cells of the columns that were asked for
        self.kept_as_text: set[int] = set()
        self.predictors: list[int] = []  # so that advice can name the ones that would work

    @property
    def source(self) -> Source:
        rows = range(len(self.body))
        return Source(self.headings, rows, self.cell, self.grid, self.texts, self.is_date)

    def find(self, name: str) -> int:
        """The column with this heading, or else with this letter."""
        found = columns_named(name, self.contents.headings)
        if len(found) == 1:
            return found[0]
        if found:
            letters = [xl_col_to_name(column) for column in found]
            raise UserError(
                f'columns {" and ".join(letters)} are both named "{name}". '
                f"Name the one that you mean by its letter, such as {letters[0]}"
            )
        if (column := self.find_letter(name)) is not None:
            return column
        if "," in name and columns_named(name.split(",")[0], self.headings):
            raise UserError(f'no column is named "{name}". Put spaces between names, not commas')
        below = self.as_read.body.loc[: self.row_numbers[0] - 1].head(MOST_HEADING_ROWS)
        near = [*self.as_read.above[-MOST_HEADING_ROWS:], *below.to_numpy(object).tolist()]
        raise stands_elsewhere(name, near) or UserError(no_such_column(name, self.headings))

    def find_letter(self, name: str) -> int | None:
        """A column that has no heading of its own is called "column B" from here on."""
        column = column_of_letter(name)
        if column is None or column >= len(self.headings):
            return None
        fitted = self.file.habits.get(name)
        if fitted and fitted.heading != self.contents.headings[column]:
            return None  # in a file with another layout, the letter means something else
        headings = self.contents.headings
        if len(columns_named(headings[column], headings)) != 1 or fitted:
            self.headings[column] = f"column {xl_col_to_name(column)}"
        return column

    def cells(self, column: int) -> Any:
        if column not in self.arrays:
            self.arrays[column] = self.body[column].to_numpy()
        return self.arrays[column]

    def cell(self, row: int, column: int) -> object:
        return self.cells(column).item(row)

    def texts(self, column: int) -> Sequence[object]:
        if column in self.readings and not np.isinf(self.readings[column].values).any():
            return []
        return texts_of_pandas(self.cells(column))

    def keep_text(self, column: int, always: bool = False) -> None:
        """Keep a category or an id as it was typed, if 00501 or 3.10 would be lost as a number."""
        cells = self.body[column]
        if not self.contents.text_file or pd.api.types.is_string_dtype(cells.dropna()):
            self.kept_as_text.add(column)
            return
        typed = self.contents.text_file.as_typed(column).loc[cells.index].str.strip()
        typed = typed.mask(cells.isna())
        is_lost = typed.nunique() > cells.nunique() or typed.str.match(r"[0+]\d|\d{16}").any()
        if is_lost or always:
            self.arrays[column] = typed.to_numpy(object)
            self.kept_as_text.add(column)

    def reading(self, column: int) -> Reading:
        if column not in self.readings:
            contents, file, heading = self.contents, self.file, self.headings[column]
            alike = (habit for name, habit in file.habits.items() if columns_named(name, [heading]))
            fitted = file.habits.get(heading) or next(alike, None)
            spelling = Spelling(
                contents.decimals, contents.usual_decimal, file.decimal, file.dates, fitted
            )
            cells = self.body[column]
            if self.missing_numbers and cells.dtype.kind in "fiu":
                cells = cells.mask(cells.isin(self.missing_numbers))
            reading = read_column(cells, contents.headings[column], spelling)
            if self.missing_numbers:
                is_code = np.isin(reading.values, self.missing_numbers)
                reading.values = np.where(is_code, BLANK, reading.values)
            self.readings[column] = reading
        return self.readings[column]

    def habit(self, column: int) -> Habit:
        """How this column was read. Where it shows no decimal mark, the rest of the file may."""
        habit, decimals = self.reading(column).habit, self.contents.decimals
        if habit.decimal is None and len(decimals) == 1:
            habit = replace(habit, decimal=min(decimals))
        is_text = column in self.kept_as_text
        return replace(habit, is_text=is_text, heading=self.contents.headings[column])

    def is_date(self, column: int) -> bool:
        """Whether it was read as dates, or as periods such as months and quarters."""
        return self.is_numeric(column) and self.reading(column).is_date

    def is_numeric(self, column: int) -> bool:
        """Whether at least half of what it holds is numbers."""
        numbers = np.count_nonzero(np.isfinite(self.reading(column).values))
        return bool(numbers and numbers >= len(self.rows_with_words(column)))

    def rows_with_words(self, column: int) -> list[int]:
        rows = np.flatnonzero(np.isinf(self.reading(column).values)).tolist()
        return [row for row in rows if not is_missing(self.cell(row, column))]

    def grid(self, columns: list[int]) -> Grid:
        check_size(len(self.body), len(columns), "the file")
        values = np.empty((len(self.body), len(columns)), order="F")
        for index, column in enumerate(columns):
            values[:, index] = self.reading(column).values
        arrays = [self.cells(column) for column in columns]
        return FileGrid(
            values,
            lambda i, j: arrays[j].item(i),
            lambda i, j: self.place(i, columns[j]),
            [self.headings[column] for column in columns],
            cure=lambda i, j: self.cure(i, columns[j]),
            arrays=arrays,
        )

    def place(self, row: int, column: int) -> str:
        shown = self.row_numbers[row]
        return f'cell {xl_col_to_name(column)}{shown} (row {shown} of "{self.headings[column]}")'

    def cure(self, row: int, column: int) -> str:
        """What to do about a text that stands among numbers."""
        used = [j for j in [self.contents.key, *self.predictors] if self.is_numeric(j)]
        words = (self.cell(i, j) for j in [column, *used] for i in self.rows_with_words(j))
        if cure := advice.cure_for_value(str(self.cell(row, column)), words):
            return cure
        if not any(is_number(self.cell(row, j)) for j in used):
            is_odd = np.zeros(len(self.body), bool)
            is_odd[self.rows_with_words(column)] = True
            return advice.cure_by_rows(is_odd, self.row_numbers)
        cure = "Correct the cell, or clear it if it has no value"
        if column in self.predictors:
            works = [j for j in self.predictors if j not in used or not self.rows_with_words(j)]
            if others := [self.headings[j] for j in works if j != column]:
                cure += f". To fit without this column, give {advice.option('--x', others)}"
        return cure

    def check(self, column: int, is_label: bool = False) -> list[str]:
        """Refuse a column that a fit cannot rely on. Gives a note if its reading is a guess."""
        reading, heading = self.reading(column), self.headings[column]
        self.check_calculated(column)
        if np.isnan(reading.values).all():
            raise UserError(f'there is nothing below the heading "{heading}"')
        if is_label:
            return []
        for doubt in reading.doubts:
            is_odd = self.body[column].astype(object).isin(doubt.cells).to_numpy(copy=True)
            place = self.place(int(is_odd.argmax()), column)
            message = f'{place}: "{tidy(doubt.cells[0])}" {doubt.cause}'
            if doubt.may_be_no_data:
                is_odd[self.rows_with_words(column)] = True
                message += f". {advice.cure_by_rows(is_odd, self.row_numbers)}"
            raise UserError(message)
        return [f'In "{heading}", read {guess}.' for guess in reading.guesses]

    def check_calculated(self, column: int) -> None:
        heading = self.headings[column]
        if self.contents.uncalculated and heading and not any(self.body[column].dropna()):
            raise UserError(
                f'"{heading}" seems to be formulas without stored values. '
                "Open the workbook in a spreadsheet, calculate it and save it"
            )


def _read(file: File, name: str) -> Contents:
    suffix = file.path.suffix.lower()
    if suffix == ".numbers":
        raise UserError(".numbers files cannot be read. Export it as .xlsx or .csv")
    if suffix in WORKBOOKS:
        from .workbook import read_workbook  # a text file does not need its compiled library

        return read_workbook(file, name)
    if file.sheet:
        raise UserError("--sheet is for workbooks")
    from .text import read_text  # nor does a workbook need decoding

    return read_text(file, name)
