"""Cut the table out of what stands round it: units, remarks and other tables.

Each step leaves a note, so that every row of the file is accounted for.
"""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from ..tables.cells import CellColumn
from ..tables.headings import list_rows, name_key
from ..tables.spelling import BLANK, is_missing, is_number, is_word, tidy
from ..user_errors import UserError
from .file_table import FileTable, sample_rows
from .options import RowRange
from .table_start import column_of_letter, is_minor

MOST_HEADING_ROWS = 10  # of units and further headings; text further down is among the data
SIDE_TABLE_SHARE = 0.5  # of the rows; longer columns may be data with blanks
SCALE = re.compile(r"\D*1?(\D?000)+\D*")  # as in "1 000 EUR"


def table_alone(table: FileTable, names: Collection[str], rows: RowRange) -> FileTable:
    """`names` are the columns that were asked for, and `rows` the rows."""
    table = _without_side_tables(table, names)
    if title := [number for number, row in enumerate(table.above, 1) if any(map(tidy, row))]:
        table = table.noting(f"Left out what stands above the headings: {list_rows(title)}.")
    table = _within(_without_units(_trimmed(table), rows.first), rows)
    for step in _without_second_table, _without_repeated_headings, _without_remarks:
        table = step(_trimmed(table))
    return _trimmed(table)


def _trimmed(table: FileTable) -> FileTable:
    """Without the empty rows at either end."""
    if table.height and table.columns[table.key].is_filled[[0, -1]].all():
        return table
    filled = table.row_numbers[table.filled > 0]
    if not len(filled):
        raise UserError(f'there is nothing below the heading "{table.headings[table.key]}"')
    return table.without((table.row_numbers < filled[0]) | (table.row_numbers > filled[-1]))


def _within(table: FileTable, rows: RowRange) -> FileTable:
    numbers = table.row_numbers
    is_outside = (numbers < (rows.first or 1)) | (numbers > rows.stop)
    if is_outside.all():
        extent = f"{numbers[0]} to {numbers[-1]}"
        raise UserError(f"--rows leaves no data. The rows below the headings are {extent}")
    return table.without(is_outside, "what is outside --rows")


def _without_side_tables(table: FileTable, names: Collection[str]) -> FileTable:
    """Columns beyond an empty one are another table if they are much shorter than the data."""
    headings, columns = list(table.headings), list(table.columns)
    if all(headings):
        return table
    counts = np.array([np.count_nonzero(column.is_filled) for column in columns])
    blocks = np.cumsum((counts == 0) & (np.array(headings) == ""))
    ours = blocks == blocks[table.key]
    our_names = {name_key(headings[column]) for column in np.flatnonzero(ours)}
    names = [name for name in names if name_key(name) not in our_names]
    asked, letters_asked = set(map(name_key, names)), set(map(column_of_letter, names))
    for block in np.unique(blocks[~ours & (counts > 0)]):
        side = np.flatnonzero((blocks == block) & (counts > 0)).tolist()
        is_asked_for = any(name_key(headings[j]) in asked or j in letters_asked for j in side)
        if counts[side].max() <= SIDE_TABLE_SHARE * counts[ours].max() and not is_asked_for:
            for j in side:
                headings[j], columns[j] = "", CellColumn(np.full(table.height, BLANK))
            letters = ", ".join(map(xl_col_to_name, side))
            table = table.noting(f"Left out what stands beside the table, under {letters}.")
    return replace(table, headings=headings, columns=columns)


def _without_units(table: FileTable, first: int | None) -> FileTable:
    """Rows of units or of further headings. They also name the columns that have no name yet."""
    if not any(table.headings):
        return table
    size = min(table.height, sample_rows(len(table.headings)))
    top = np.array([table.row(i) for i in range(size)], object)
    numeric = [sum(map(is_number, cells)) > sum(map(is_word, cells)) for cells in top.T]
    count = 0
    for index, row in enumerate(top[: min(MOST_HEADING_ROWS, size - 1)]):
        if first and table.row_numbers[index] >= first:
            break
        if _is_units(row[numeric], top[index + 1 :, numeric]):
            count = index + 1
        elif any(map(is_number, row)):
            break
    headings, extra = list(table.headings), [list(map(tidy, row)) for row in top[:count]]
    if count > 1 and not any(extra[-1][1:]):
        headings[0] = extra[-1][0]  # pandas writes the name of the index on a row of its own
    if table.above and sum(map(is_word, table.above[-1])) > 1:
        extra.append(list(map(tidy, table.above[-1])))
    for row in extra:
        for column, name in enumerate(row[: len(headings)]):
            if not headings[column] and table.columns[column].is_filled.any():
                headings[column] = name
    is_units = np.arange(table.height) < count
    return replace(table, headings=headings).without(is_units, "as units or further headings")


def _is_units(cells: Any, below: Any) -> bool:
    """Words in the numeric columns; or thousands, in a spelling that the rows below never use."""
    numbers = [tidy(cell) for cell in cells if is_number(cell)]
    if not all(SCALE.fullmatch(text) for text in numbers):
        return False
    for cell, column in zip(cells, below.T, strict=True):
        spelling = set("0123456789." + "".join(map(tidy, column)))
        if is_word(cell) or (is_number(cell) and not set(tidy(cell)) <= spelling):
            return True
    return False


def _without_second_table(table: FileTable) -> FileTable:
    """A row of names after a gap starts another table."""
    y, numbers = table.columns[table.key], table.row_numbers
    if not y.texts:
        return table
    for row in (1 + np.flatnonzero((table.filled[:-1] <= 1) & (table.filled[1:] > 1))).tolist():
        if is_word(y.cell(row)) and not any(map(is_number, table.row(row))):
            size = sum(is_number(y.cell(below)) for below in range(row, table.height))
            above = numbers[:row][y.is_filled[:row]]
            if len(above) and not is_minor(size, len(above)):
                raise UserError(
                    f"a second table starts at row {numbers[row]}. Choose one with --rows "
                    f"{numbers[0]}:{above[-1]} or --rows {numbers[row] + 1}:, "
                    "or join the two under one row of headings"
                )
            if len(above):
                return table.without(
                    numbers >= numbers[row], "a second table" if size else "remarks"
                )
    return table


def _without_repeated_headings(table: FileTable) -> FileTable:
    """One heading alone may be a level, as Control is under Control, unless it is among numbers."""
    y, numbers = table.columns[table.key], table.row_numbers
    names = {heading for heading in table.headings if is_word(heading)} if y.texts else set()
    is_repeat = y.rows_with([str(text).strip() in names for text in y.texts])
    if not is_repeat.any():
        return table
    keys = [name_key(heading) for heading in table.headings]
    fewest = 1 if np.isfinite(y.stored).any() or any(map(is_number, y.texts)) else 2
    for row in np.flatnonzero(is_repeat).tolist():
        words = {j: name_key(cell) for j, cell in enumerate(table.row(row)) if is_word(cell)}
        is_repeat[row] = sum(word in keys for word in words.values()) >= fewest
        if is_repeat[row] and any(keys[j] and word != keys[j] for j, word in words.items()):
            raise UserError(
                f"row {numbers[row]} has headings that differ from those above, or are in another "
                f"order. Put the columns in one order, or choose a part with --rows "
                f"{numbers[0]}:{numbers[row] - 1} or --rows {numbers[row] + 1}:"
            )
    return table.without(is_repeat, "as repeated headings")


def _without_remarks(table: FileTable) -> FileTable:
    """Below the last y, the table ends at the first row with no number in it."""
    y, backwards = table.columns[table.key], reversed(range(table.height))
    last = next((i for i in backwards if is_number(y.cell(i)) or is_missing(y.cell(i))), None)
    for row in range(last + 1, table.height) if last is not None else []:
        if not any(map(is_number, table.row(row))):
            return table.without(table.row_numbers >= table.row_numbers[row], "remarks")
    return table
