"""The report as a workbook: one page to read, and the sheets that back it. It needs no add-in."""

import datetime as dt
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_range

from ...analysis.analysis import Analysis
from ...analysis.findings import Findings, Lines, NewTable
from ...analysis.shown_columns import Columns, columns_and_model
from ...analysis.suggestion import usual_family
from ...core.families import Lad
from ...core.inference.resampling import DEFAULT_SEED
from ...tables.cells import MOST_ROWS
from ...tables.columns import Column
from ...tables.errors import UserError
from ...tables.headings import columns_named
from ..kit.area import Area
from ..kit.book import Book, Sheet
from . import page

ROWS, FORMULA = "Rows", "Formula"
WIDEST = 45
WIDEST_TEXT = 100
LONG = 200  # lines, that are enough to choose a column's width and format
LIST_TOP = 2  # the row of a list's headings, from 0


def report_book(findings: Findings, source: str, weights: Column | None = None) -> bytes:
    """`source` says where the data is from, such as "the file sales.csv"."""
    analysis, new = findings.analysis, findings.new
    rows = max(analysis.table.rows.count, len(new.row_numbers) if new else 0)
    if rows + LIST_TOP >= MOST_ROWS:
        raise UserError(f"a sheet cannot hold {rows:,} rows below its headings")
    book = Book(add_in=False, show_tiny=True)
    book.reserve([page.NAME])
    _write_statistics(book, findings)
    if analysis.outliers:
        lines = findings.outlier_lines
        if analysis.table.id_column is None:
            lines = [[row, *rest] for row, _, *rest in lines]
        write_list(book, "Outliers", "Outliers, worst first", lines)
    columns, model = columns_and_model(analysis, weights)
    lines = _row_lines(analysis, columns)
    write_list(book, ROWS, "Every row, with what the fit expects of it", lines)
    if new:
        _write_predictions(book, new, [name for name in columns if set(columns[name]) != {""}])
    data = f"{ROWS}!{xl_range(LIST_TOP, 1, LIST_TOP + len(lines) - 1, len(columns))}"
    _write_formulas(book, findings, data, model, weights.heading if weights else "")
    page.write_page(book, findings, source, columns)
    return book.to_bytes()


def groups_book(title: str, lines: Lines, new: NewTable | None, shown: list[str]) -> bytes:
    book = Book(add_in=False, show_tiny=True)
    write_list(book, "Groups", title, lines)
    if new:
        _write_predictions(book, new, shown)
    return book.to_bytes()


def _write_statistics(book: Book, findings: Findings) -> None:
    analysis = findings.analysis
    bases = [f"{v.title}: {v.levels[0]}" for v in analysis.variables if v.levels]
    notes = findings.remarks  # not those on how a file was read, which may quote any column
    if bases and analysis.table.intercept:
        notes.insert(0, f"Each level is compared with its category's base ({'; '.join(bases)}).")
    tables = [findings.term_lines, findings.test_lines]
    tables.append([["About the fit", "", ""], *findings.fact_lines])
    if findings.effects:
        tables.append(findings.wording.table(findings.effects))
    write_tables(book, "Statistics", findings.what_was_fitted, notes, tables)


def _row_lines(analysis: Analysis, columns: Columns) -> Lines:
    """The expected value and the difference from it are in y's own units."""
    table = analysis.table
    fitted, _, standardised, flags = analysis.residual_columns.T
    y, expected = table.terms.in_y_units(table.y), table.terms.in_y_units(fitted)
    numbers = table.rows.spread(np.column_stack([expected, y - expected, standardised])).tolist()
    states = np.full(table.rows.count, "skipped", object)
    for reason, rows in table.why_skipped().items():
        states[rows] = f"skipped {reason}"
    states[list(table.rows.predicted)] = "predicted"
    states[table.rows.indices] = np.where(flags, "outlier", "")
    lines: Lines = [["row", *columns, "fitted", "residual", "standardised", "remark"]]
    for row, cells in enumerate(zip(*columns.values(), strict=True)):
        if row in table.rows.summary:  # without its label, a formula would fit its numbers
            blanks = [""] * (len(cells) + 3)
            lines.append([analysis.row_name(row), *blanks, states[row]])
        elif any(cell != "" for cell in cells):
            results = numbers[row] if states[row] in ("", "outlier") else ["", "", ""]
            lines.append([analysis.row_name(row), *cells, *results, states[row]])
    return lines


def _write_formulas(book: Book, findings: Findings, data: str, model: str, weights: str) -> None:
    """As text, since a formula would show #NAME? to a reader without the add-in."""
    settings, family = findings.analysis.settings, findings.analysis.family
    is_default = family.name == usual_family(findings.analysis.table) == Lad.name
    shared = [
        data,
        f"{FORMULA}!B6",
        "" if is_default else f'"{family.name}"',
        "" if np.isnan(family.param) else f"{family.param:.15g}",
        "" if findings.analysis.table.intercept else "FALSE",
        f"{FORMULA}!B7" if weights else "",
    ]
    more = [
        "" if findings.alpha == 0.05 else f"{findings.alpha:.15g}",
        str(settings.resamples or ""),
        "" if settings.seed == DEFAULT_SEED else str(settings.seed),
    ]
    errors = f'"{settings.errors}"' if settings.errors else ""
    lines: Lines = [
        ["what", "text"],
        ["The model", model],
        ["The weights", weights or "none"],
        ["The statistics", f"=IRLSReport({','.join([*shared, *more, errors]).rstrip(',')})"],
        ["The sentences", f"=IRLSSummary({','.join([*shared, errors]).rstrip(',')})"],
    ]
    notes = [
        "With the irls_xl add-in, these formulas give the same numbers from the sheet Rows, and "
        "follow any change to it. Copy the text of one, and enter it in an empty cell.",
        "Where a comma is the decimal mark, write semicolons between the arguments.",
    ]
    write_tables(book, FORMULA, "The formulas behind this report", notes, [lines], is_text=True)


def _write_predictions(book: Book, new: NewTable, shown: list[str]) -> None:
    """Only the columns that are `shown`, and no line that has just its row's number."""
    columns = {name: cells for name, cells in new.columns.items() if columns_named(name, shown)}
    lines = replace(new, columns=columns).lines
    lines = [line for line in lines if any(cell == cell and cell != "" for cell in line[1:])]
    write_list(book, "Predictions", new.predictions.caption, lines)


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
    _widen(sheet, [line for table in tables for line in table])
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
    _widen(sheet, table[:LONG])
    _write(sheet, LIST_TOP, table, "general")
    sheet.writer.autofilter(LIST_TOP, 0, LIST_TOP + len(table) - 1, len(table[0]) - 1)
    sheet.writer.repeat_rows(LIST_TOP)


def _widen(sheet: Sheet, lines: Lines) -> None:
    for column in range(max(map(len, lines))):
        cells = [line[column] for line in lines if column < len(line)]
        longest = max((len(cell) for cell in cells if isinstance(cell, str)), default=0)
        sheet.widen(column, min(max(longest + 3, 12), WIDEST))


def _write(sheet: Sheet, top: int, table: Lines, style: str) -> None:
    """Straight to the writer, since there may be a million lines. Text stays text."""
    book, writer = sheet.book, sheet.writer
    headings, *lines = table
    heading_style = "heading" if style == "general" else "left heading"
    sheet.put(Area(top, 0, 1, len(headings)), headings, heading_style)
    date, text_look = book.writer.add_format({"num_format": "yyyy-mm-dd"}), cache(book.text_look)
    # A long table's numbers are rounded alike within a column, which also saves much time.
    alike = [_look_of(book, cells) for cells in zip(*lines[:LONG], strict=False)]
    is_long = len(lines) > LONG
    for row, cells in enumerate(lines, top + 1):
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                if cell:
                    writer.write_string(row, column, cell, text_look(style, cell))
            elif isinstance(cell, bool):
                writer.write_boolean(row, column, cell)
            elif isinstance(cell, dt.datetime):
                writer.write_datetime(row, column, cell, date)
            elif math.isfinite(cell):
                look = alike[column] if is_long else _look_of(book, [cell])
                writer.write_number(row, column, cell, look)
            else:
                writer.write_string(row, column, "n/a", book.look(style))


def _look_of(book: Book, cells: Sequence[Any]) -> Any:
    """Numbers that were typed have few digits, and need no format to show just those."""
    sizes = [abs(cell) for cell in cells if isinstance(cell, float) and math.isfinite(cell)]
    if all(size == round(size, 6) for size in sizes):
        return None
    return book.look("number", np.median(sizes))
