"""Find where the table starts in a file, from the name or the letter of one column."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from ..tables.headings import heading_row, name_key, no_such_column
from ..tables.spelling import is_number, is_word, tidy
from ..user_errors import UserError
from .file_table import Lines

SMALL_TABLE_ROWS = 30  # a table of results is seldom longer, so a longer one is data
SIZE_RATIO = 3  # of two tables, the larger is taken for the data only at this ratio or more
NO_ROW = -1


class HeadingCell(NamedTuple):
    """The heading of the column that is looked for. Rows and columns count from 0."""

    row: int  # NO_ROW in a file without headings
    column: int
    size: int  # how many numbers lie below it


def column_of_letter(name: str) -> int | None:
    """The column that "B" or "column B" stands for."""
    letter = re.fullmatch(r"(?:[Cc]olumn )?([A-Z]{1,3})", name.strip())
    return xl_cell_to_rowcol(f"{letter[1]}1")[1] if letter else None


def find_heading(rows: Lines, name: str, first: int | None) -> HeadingCell | None:
    """Where `name` heads the data, and not a title or a small summary of the data.

    `first` is the number of the first row of data, if the user has given it.
    """
    key = name_key(name)
    cells = [
        (i, j) for i, row in enumerate(rows[: first and first - 1]) for j in _columns_with(key, row)
    ]
    places = []
    for row, column in cells:
        stop = min((i for i, j in cells if j == column and i > row), default=len(rows))
        size = _count_numbers(rows[row + 1 : stop], column)
        is_a_level = not size and any(map(is_number, rows[row]))  # such as the grade B
        if not (is_a_level and column_of_letter(name) is not None):
            places.append(HeadingCell(row, column, size))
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
        return HeadingCell(NO_ROW, column, size) if first else None
    return HeadingCell(found, column, size)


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
    headings = [
        tidy(cell)
        for cell in max(rows, key=lambda row: (sum(map(is_word, row)), len(row)), default=[])
    ]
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


def stands_elsewhere(name: str, rows: Lines) -> UserError | None:
    """The error for a name that is in one of these rows, and not in the row of headings."""
    for row in rows:
        for column in _columns_with(name_key(name), row):
            return UserError(
                f'"{name}" is not in the same row as the other headings. Name its column by '
                f"the letter {xl_col_to_name(column)}"
            )
    return None
