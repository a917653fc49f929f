"""Find where the table lies in a file, and cut it out of the titles and remarks round it.

Each step leaves a note, so that every row of the file is accounted for.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from ..tables.cells import CellColumn
from ..tables.errors import UserError
from ..tables.headings import columns_named, heading_row, list_rows, name_key, no_such_column
from ..tables.spelling import BLANK, is_missing, is_number, is_word, tidy
from .file_table import NO_ROW, File, FileTable, HeadingCell, Lines, sample_rows

SMALL_TABLE_ROWS = 30  # a table of results is seldom longer, so a longer one is data
SIZE_RATIO = 3  # of two tables, the larger is taken for the data only at this ratio or more
MOST_HEADING_ROWS = 10  # of units and further headings; text further down is among the data
SIDE_TABLE_SHARE = 0.5  # of the rows; longer columns may be data with blanks
SCALE = re.compile(r"\D*1?(\D?000)+\D*")  # as in "1 000 EUR"


def column_of_letter(name: str) -> int | None:
    """The column that "B" or "column B" stands for."""
    letter = re.fullmatch(r"(?:[Cc]olumn )?([A-Z]{1,3})", name.strip())
    return xl_cell_to_rowcol(f"{letter[1]}1")[1] if letter else None


def find_heading(rows: Lines, name: str, first: int | None) -> HeadingCell | None:
    """Where `name` heads the data, and not a title or a small summary of the data.

    `first` is the number of the first row of data, if the user has given it.
    """
    key = name_key(name)
    above_data = rows[: first and first - 1]
    cells = [(i, j) for i, row in enumerate(above_data) for j in _columns_with(key, row)]
    places = []
    for row, column in cells:
        stop = min((i for i, j in cells if j == column and i > row), default=len(rows))
        size = _count_numbers(rows[row + 1 : stop], column)
        is_a_level = not size and any(map(is_number, rows[row]))  # such as the grade B
        if not (is_a_level and column_of_letter(name) is not None):
            places.append(HeadingCell(rows, row, column, size))
    if first and not is_number(name):  # 2024 may as well be a cell of the data
        return max(places, key=lambda place: place.row, default=None)
    largest = 0 if is_number(name) else max((place.size for place in places), default=0)
    places = [place for place in places if not is_small_table(place.size, largest)]
    found = heading_row(((place.row, rows[place.row]) for place in places), [name])
    return next((place for place in places if place.row == found), None)


def find_heading_by_letter(rows: Lines, name: str, first: int | None) -> HeadingCell | None:
    """The headings are among the rows of words that stand last above the numbers."""
    column = column_of_letter(name)
    if column is None:
        return None
    cells = [row[column] if len(row) > column else "" for row in rows]
    start = first - 1 if first else next((i for i, c in enumerate(cells) if is_number(c)), 0)
    if not any(map(tidy, cells[start:])):
        return None
    size = _count_numbers(rows[start:], column)
    block: list[int] = []
    for row in reversed(range(start)):
        if _may_be_headings(rows[row], rows[start], column):
            block.insert(0, row)
        elif block:
            break
    found = heading_row((row, rows[row]) for row in block)
    if found is None:  # only the user can say that a first row such as 2019, 2020 is data
        return HeadingCell(rows, NO_ROW, column, size) if first else None
    return HeadingCell(rows, found, column, size)


def _may_be_headings(row: Sequence[Any], data: Sequence[Any], column: int) -> bool:
    """It has no number, and has a word above this column or else above every other cell of data."""
    words = {j for j, cell in enumerate(row) if is_word(cell)}
    others = {j for j, cell in enumerate(data) if tidy(cell) and j != column}
    return bool(words) and not any(map(is_number, row)) and (column in words or others <= words)


def _count_numbers(rows: Lines, column: int) -> int:
    return sum(is_number(row[column]) for row in rows if len(row) > column)


def _columns_with(key: str, row: Sequence[Any]) -> list[int]:
    if key not in name_key("|".join(map(str, row))):  # far quicker than a look at each cell
        return []
    return [column for column, cell in enumerate(row) if name_key(cell) == key]


def is_small_table(size: int, other_size: int) -> bool:
    return size <= SMALL_TABLE_ROWS and is_minor(size, other_size)


def is_minor(size: int, other_size: int) -> bool:
    """Whether a table is so much smaller than another that the other is surely the data."""
    return size * SIZE_RATIO <= other_size and other_size > 0


def not_found(name: str, rows: Lines) -> UserError:
    """`rows` are candidates for the headings, to show what names there are."""
    wordiest = max(rows, key=lambda row: (sum(map(is_word, row)), len(row)), default=[])
    headings = [tidy(cell) for cell in wordiest]
    if not any(headings):
        return UserError("the file is empty")
    if not any(map(is_word, headings)):
        return UserError(
            f'no column is named "{name}", and the file seems to have no headings. Name the '
            "columns by their letters and say where the data start, as in --y B --x A --rows 1:"
        )
    message = no_such_column(name, headings)
    if column_of_letter(name) is not None and len(name) < 3:
        cure = "also say where the data start, as in --rows 3:"
        return UserError(f"{message}. If {name} is the letter of a column, {cure}")
    return UserError(message)


def no_such_heading(name: str, table: FileTable) -> UserError:
    """The error for a further name, once the table is found."""
    if "," in name and columns_named(name.split(",")[0], table.headings):
        return UserError(f'no column is named "{name}". Put spaces between names, not commas')
    top, row, reach = table.key.top, table.key.row, MOST_HEADING_ROWS
    for cells in top[max(row - reach, 0) : min(row + 1 + reach, table.row_numbers[0] - 1)]:
        for column in _columns_with(name_key(name), cells):
            return UserError(
                f'"{name}" is not in the same row as the other headings. Name its column by '
                f"the letter {xl_col_to_name(column)}"
            )
    return UserError(no_such_column(name, table.headings))


def table_alone(table: FileTable, names: Collection[str], file: File) -> FileTable:
    """`names` are the columns that were asked for."""
    table, above = _without_side_tables(table, names), table.key.top[: max(table.key.row, 0)]
    if title := [number for number, row in enumerate(above, 1) if any(map(tidy, row))]:
        table = table.noting(f"Left out what stands above the headings: {list_rows(title)}.")
    table = _without_units(_trimmed(table), above, file.first_row)
    numbers = table.row_numbers
    is_outside = (numbers < (file.first_row or 1)) | (numbers > (file.last_row or numbers[-1]))
    if is_outside.all():
        extent = f"{numbers[0]} to {numbers[-1]}"
        raise UserError(f"--rows leaves no data. The rows below the headings are {extent}")
    table = table.without(is_outside, "what is outside --rows")
    for step in _without_second_table, _without_repeated_headings, _without_remarks:
        table = step(_trimmed(table))
    return _trimmed(table)


def _trimmed(table: FileTable) -> FileTable:
    """Without the empty rows at either end."""
    if table.height and table.y.is_filled[[0, -1]].all():
        return table
    filled = table.row_numbers[table.filled > 0]
    if not len(filled):
        raise UserError(f'there is nothing below the heading "{table.headings[table.key.column]}"')
    return table.without((table.row_numbers < filled[0]) | (table.row_numbers > filled[-1]))


def _without_side_tables(table: FileTable, names: Collection[str]) -> FileTable:
    """Columns beyond an empty one are another table if they are much shorter than the data."""
    headings, columns = list(table.headings), list(table.columns)
    if all(headings):
        return table
    counts = np.array([np.count_nonzero(column.is_filled) for column in columns])
    blocks = np.cumsum((counts == 0) & (np.array(headings) == ""))
    ours = blocks == blocks[table.key.column]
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


def _without_units(table: FileTable, above: Lines, first: int | None) -> FileTable:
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
    if above and sum(map(is_word, above[-1])) > 1:
        extra.append(list(map(tidy, above[-1])))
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
    y, numbers = table.y, table.row_numbers
    if not y.texts:
        return table
    for row in (1 + np.flatnonzero((table.filled[:-1] <= 1) & (table.filled[1:] > 1))).tolist():
        if is_word(y.cell(row)) and not any(map(is_number, table.row(row))):
            size = sum(is_number(y.cell(below)) for below in range(row, table.height))
            above = numbers[:row][y.is_filled[:row]]
            if len(above) and not is_minor(size, len(above)):
                raise UserError(
                    f"a second table starts at row {numbers[row]}. Choose one with --rows "
                    f"{numbers[0]}:{above[-1]} or --rows {_rows_below(table, row)}, "
                    "or join the two under one row of headings"
                )
            if len(above):
                what = "a second table" if size else "remarks"
                return table.without(numbers >= numbers[row], what)
    return table


def _without_repeated_headings(table: FileTable) -> FileTable:
    """One heading alone may be a level, as Control is under Control, unless it is among numbers."""
    y, numbers = table.y, table.row_numbers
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
                f"{numbers[0]}:{numbers[row] - 1} or --rows {_rows_below(table, row)}"
            )
    return table.without(is_repeat, "as repeated headings")


def _rows_below(table: FileTable, row: int) -> str:
    """As --rows takes them: from this row of headings to the next, or else to the end."""
    y, first, last = table.y, table.row_numbers[row] + 1, None
    for below in range(row + 1, table.height):
        if is_number(y.cell(below)):
            last = table.row_numbers[below]
        elif last and is_word(y.cell(below)) and not any(map(is_number, table.row(below))):
            return f"{first}:{last}"
    return f"{first}:"


def _without_remarks(table: FileTable) -> FileTable:
    """Below the last y, the table ends at the first row with no number in it."""
    y, backwards = table.y, reversed(range(table.height))
    last = next((i for i in backwards if is_number(y.cell(i)) or is_missing(y.cell(i))), None)
    for row in range(last + 1, table.height) if last is not None else []:
        if not any(map(is_number, table.row(row))):
            return table.without(table.row_numbers >= table.row_numbers[row], "remarks")
    return table
