"""Refuse a text file whose cells are not in their own rows or columns."""

import re

import numpy as np

from ..core.basics import Mask
from ..tables.headings import list_rows
from ..tables.spelling import is_number, is_word, tidy
from ..user_errors import UserError
from .cures import offer_of_rows
from .file_table import FileTable, TextFile


def aligned(table: FileTable, file: TextFile, as_read: FileTable) -> FileTable:
    """`as_read` is the table before the marks for a missing value became blanks."""
    width = file.width

    def first(rows: Mask) -> int:
        return int(table.row_numbers[rows.argmax()])

    for column in table.columns if file.has_quotes else []:
        hides_rows = [_holds_rows(str(text), file.separator, width) for text in column.texts]
        if any(hides_rows):
            lines = len(str(column.texts[hides_rows.index(True)]).splitlines())
            raise UserError(
                f'a quote (") opens in row {first(column.rows_with(hides_rows))} and closes '
                f"{lines - 1} lines further down, which hides the rows between. Remove both quotes"
            )
    if file.separator == " ":
        has_last = as_read.columns[width - 1].is_filled[table.row_numbers - as_read.row_numbers[0]]
        if (is_short := table.columns[0].is_filled & ~has_last).any():
            raise UserError(
                f"row {first(is_short)} has fewer cells than there are headings. Between spaces, "
                "write NA for a missing value, and put a heading of several words in quotes. "
                f"{offer_of_rows(is_short, table.row_numbers)}"
            )
    if len(table.columns) == width:
        return table
    last, extra = table.columns[width - 1 : width + 1]
    if not extra.is_filled.any():
        # Where the last column may be blank, a cell too many pushes only a blank over the edge.
        if last.is_filled.any() and not last.is_filled.all():
            counts = file.cell_counts()[table.row_numbers]
            if (slipped := last.is_filled & (counts > max(width, np.median(counts)))).any():
                raise _too_many(slipped, table, "", file)
        return table
    rows = np.flatnonzero(extra.is_filled)
    example, are_words = tidy(extra.cell(rows[0])), all(is_word(extra.cell(i)) for i in rows)
    if file.separator == " " and are_words and all(map(is_number, last.texts)):
        shown = list_rows(table.row_numbers[rows])
        return table.noting(f'Left out words after the last column, such as "{example}": {shown}.')
    raise _too_many(extra.is_filled, table, f', and "{example[:40]}" is left over', file)


def _too_many(is_long: Mask, table: FileTable, detail: str, file: TextFile) -> UserError:
    sign = {" ": "a space", "\t": "a tab"}.get(file.separator, f'"{file.separator}"')
    return UserError(
        f"row {table.row_numbers[is_long][0]} has more cells than there are headings{detail}. "
        f"A value with {sign} in it must be in quotes. {offer_of_rows(is_long, table.row_numbers)}"
    )


def _holds_rows(text: str, separator: str, width: int) -> bool:
    """Between two stray quotes, whole rows become the text of one cell."""
    if "\n" not in text and "\r" not in text:
        return False
    lines = [line.split(separator) for line in re.split(r"[\r\n]+", text)]
    separators = sum(len(line) - 1 for line in lines)
    has_numbers = any(is_number(cell) for line in lines for cell in line)
    return has_numbers and separators >= (len(lines) - 1) * (width - 1)
