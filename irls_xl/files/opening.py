"""Step 1 of reading, for a file: from its bytes to the columns of its table."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from ..tables.cells import CellColumn
from ..tables.columns import LIKE_AN_ID, Column, Source, read_column
from ..tables.dates import period_format
from ..tables.headings import columns_named, no_such_column
from ..tables.spelling import BLANK, number, tidy
from ..user_errors import UserError
from .alignment import aligned
from .cures import cure_by_rows, is_numeric
from .file_table import FileTable, with_blanks, without_marks
from .layout import MOST_HEADING_ROWS, column_of_letter, stands_elsewhere, table_alone
from .options import ColumnFormat, File, letter_name
from .spelling import Reading, Spelling, spelled

WORKBOOKS = ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"


@dataclass(frozen=True)
class OpenFile:
    source: Source
    table: FileTable
    readings: list[Reading]  # of each column
    by_letter: dict[str, int]  # the names that are letters of columns
    near_headings: list[Sequence[object]]  # the rows just above and below them

    def find(self, name: str) -> int:
        """The column with this heading, or else with this letter."""
        found = columns_named(name, self.table.headings)
        if len(found) == 1:
            return found[0]
        if found:
            letters = [xl_col_to_name(column) for column in found]
            raise UserError(
                f'columns {" and ".join(letters)} are both named "{name}". '
                f"Name the one that you mean by its letter, such as {letters[0]}"
            )
        if name in self.by_letter:
            return self.by_letter[name]
        if "," in name and columns_named(name.split(",")[0], self.table.headings):
            raise UserError(f'no column is named "{name}". Put spaces between names, not commas')
        error = stands_elsewhere(name, self.near_headings)
        raise error or UserError(no_such_column(name, self.table.headings))

    def check(self, used: Sequence[int], labels: Sequence[int]) -> list[str]:
        """Refuse a column that a fit cannot rely on. Gives a note for each guess at a spelling."""
        notes = []
        for place in used:
            column, reading = self.source.columns[place], self.readings[place]
            self.check_calculated(place)
            if not column.cells.is_filled.any():
                raise UserError(f'there is nothing below the heading "{column.heading}"')
            if place in labels:
                continue
            for cells, cause, may_be_no_data in reading.problems:
                odd = set(cells)
                is_odd = np.array([column.cells.cell(i) in odd for i in range(self.source.height)])
                message = f'{column.at(int(is_odd.argmax()))}: "{tidy(cells[0])}" {cause}'
                if may_be_no_data:
                    numeric = filter(is_numeric, (self.source.columns[j] for j in used))
                    message += f". {cure_by_rows(is_odd, [column, *numeric])}"
                raise UserError(message)
            notes += [f'In "{column.heading}", read {guess}.' for guess in reading.guesses]
        return notes

    def check_calculated(self, place: int) -> None:
        column = self.source.columns[place]
        if self.table.uncalculated and column.heading and not np.nan_to_num(column.numbers).any():
            raise UserError(
                f'"{column.heading}" seems to be formulas without stored values. '
                "Open the workbook in a spreadsheet, calculate it and save it"
            )

    def format_of(self, place: int, is_label: bool) -> ColumnFormat:
        """How this column was read. Where it shows no decimal mark, the rest of the file may."""
        own, decimals = self.readings[place].format, self.table.decimals
        return replace(
            own,
            decimal=own.decimal or (min(decimals) if len(decimals) == 1 else None),
            is_text=is_label and bool(self.source.columns[place].cells.texts),
            heading=self.table.headings[place],
        )


def open_file(file: File, names: Sequence[str], labels: Sequence[str] = ()) -> OpenFile:
    """`names` are the columns that will be asked for. The first shows where the headings are.

    `labels` are those of them that are categories or ids, whatever they look like.
    """

    def is_label(column: int, heading: str) -> bool:
        is_named = bool(columns_named(heading, labels)) or column in map(column_of_letter, labels)
        return is_named or LIKE_AN_ID.fullmatch(heading) is not None

    as_read = _read(file, names[0], is_label)
    table = with_blanks(without_marks(as_read, file.marks, file.missing, labels), file.missing)
    table = table_alone(table, names, file.rows)
    if table.text_file:
        table = aligned(table, table.text_file, as_read)

    by_letter = _letters_among(names, table.headings, file)
    columns, readings = [], []
    for j, (heading, cells) in enumerate(zip(table.headings, table.columns, strict=True)):
        fitted = file.format_of(j, heading)
        spelling = Spelling(table.decimals, table.usual_decimal, file.decimal, file.dates, fitted)
        cells, reading = spelled(cells, heading, spelling)
        is_by_letter = j in by_letter.values()
        if is_by_letter and (len(columns_named(heading, table.headings)) != 1 or file.formats):
            heading = letter_name(j)  # it has no heading of its own
        columns.append(_column(file, heading, cells, j, table))
        readings.append(reading)

    source = Source(columns, table.height, row_numbers=table.row_numbers)
    below = range(min(table.row_numbers[0] - as_read.row_numbers[0], MOST_HEADING_ROWS))
    near = [*table.above[-MOST_HEADING_ROWS:], *map(as_read.row, below)]
    return OpenFile(source, table, readings, by_letter, near)


def _read(file: File, name: str, is_label: Callable[[int, str], bool]) -> FileTable:
    suffix = file.path.suffix.lower()
    if suffix == ".numbers":
        raise UserError(".numbers files cannot be read. Export it as .xlsx or .csv")
    if suffix in WORKBOOKS:
        from .workbook import read_workbook  # a text file does not need its compiled library

        return read_workbook(file, name)
    if file.sheet:
        raise UserError("--sheet is for workbooks")
    from .text import read_text  # nor does a workbook need decoding

    return read_text(file, name, is_label)


def _letters_among(names: Sequence[str], headings: list[str], file: File) -> dict[str, int]:
    """In a file of new rows, a letter counts only under the heading that the fitted file had."""
    letters = {}
    for name in names:
        column = column_of_letter(name)
        if column is None or column >= len(headings) or columns_named(name, headings):
            continue
        if name not in file.formats or file.formats[name].heading == headings[column]:
            letters[name] = column
    return letters


def _column(file: File, heading: str, cells: CellColumn, place: int, table: FileTable) -> Column:
    codes = [number(mark.replace(",", ".")) for mark in file.missing]
    if codes := [code for code in codes if np.isfinite(code)]:  # such as -200
        stored = np.where(np.isin(cells.stored, codes), BLANK, cells.stored)
        cells = replace(cells, stored=stored).keeping(~np.isin(cells.text_numbers, codes))
    where = f'cell {xl_col_to_name(place)}{{row}} (row {{row}} of "{heading}")'
    column = read_column(heading, cells, where, table.row_numbers)
    if cells.spelled is None and any(re.match(r"\s*0\d\.", str(text)) for text in cells.texts):
        # No number is typed as 07.2023.
        column = replace(column, period=period_format(cells.numbers()))
    return replace(column, period="") if file.decimal == "." and "." in column.period else column
