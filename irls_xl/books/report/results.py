"""Sheets of finished results: plain values, which need no add-in."""

import datetime as dt
import math
from collections.abc import Sequence

from ...analysis.report import Lines
from ..kit.area import Area
from ..kit.book import Book, Sheet

WIDEST = 45
WIDEST_TEXT = 100
LIST_TOP = 2  # the row of a list's headings, from 0


def write_tables(
    book: Book,
    name: str,
    title: str,
    notes: Sequence[str],
    tables: Sequence[Lines],
    is_text: bool = False,
) -> None:
    """The notes, and then each labelled table. With `is_text`, cells start at the left."""
    sheet = Sheet(book, name, title)
    _widen(sheet, [line for table in tables for line in table], WIDEST)
    if is_text:  # also so that the notes above it have room
        sheet.widen(1, WIDEST_TEXT)
    for row, note in enumerate(notes, 1):
        sheet.note(Area(row, 0, 1, len(tables[0][0])), note)
    top = len(notes) + 2
    for table in tables:
        _write(sheet, top, table, "plain" if is_text else "general")
        top += len(table) + 1


def write_list(book: Book, name: str, title: str, table: Lines) -> None:
    """A long table, whose headings stay in view and which can be filtered."""
    sheet = Sheet(book, name, title, frozen=(LIST_TOP + 1, 0))
    _widen(sheet, table[:200], WIDEST)
    _write(sheet, LIST_TOP, table, "general")
    sheet.writer.autofilter(LIST_TOP, 0, LIST_TOP + len(table) - 1, len(table[0]) - 1)
    sheet.writer.repeat_rows(LIST_TOP)


def _widen(sheet: Sheet, lines: Lines, widest: int) -> None:
    for column in range(max(map(len, lines))):
        cells = [line[column] for line in lines if column < len(line)]
        longest = max((len(cell) for cell in cells if isinstance(cell, str)), default=0)
        sheet.widen(column, min(max(longest + 3, 12), widest))


def _write(sheet: Sheet, top: int, table: Lines, style: str) -> None:
    """Straight to the writer, since there may be a million lines. Text stays text."""
    book, writer = sheet.book, sheet.writer
    headings, *lines = table
    sheet.put(
        Area(top, 0, 1, len(headings)),
        headings,
        "heading" if style == "general" else "left heading",
    )
    plain, date = book.look(style), book.writer.add_format({"num_format": "yyyy-mm-dd"})
    for row, cells in enumerate(lines, top + 1):
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                if cell:
                    writer.write_string(row, column, cell, book.text_look(style, cell))
            elif isinstance(cell, bool):
                writer.write_boolean(row, column, cell, plain)
            elif isinstance(cell, dt.datetime):
                writer.write_datetime(row, column, cell, date)
            elif not math.isfinite(cell):
                writer.write_string(row, column, "n/a", plain)
            else:  # a number that was typed has few digits, and is shown with just those
                is_short = cell == round(cell, 6)
                writer.write_number(
                    row, column, cell, plain if is_short else book.look("number", cell)
                )
