"""IRLSReport on a sheet."""

from collections.abc import Callable

import numpy as np

from ...analysis.findings import Lines
from ..kit.area import Area
from ..kit.book import Sheet

REMARK_COLUMNS = 4


def table_style(lines: Lines) -> Callable[[int, int], str]:
    """The style of each cell in a labelled table."""

    def style(row: int, column: int) -> str:
        value = lines[row][column]
        if row == 0:
            return "heading"
        if not isinstance(value, str):
            return "general" if isinstance(value, int) else "number"
        if column == 0:
            return "label"
        return "remark" if column == len(lines[row]) - 1 else "words"

    return style


def fit_words(sheet: Sheet, area: Area, lines: Lines) -> None:
    """Make each row tall enough for its text. Only the last column's can run on to the right."""
    for row, line in enumerate(lines):
        height = 1
        for column, value in enumerate(line[:-1]):
            if isinstance(value, str) and column > 0:
                height = max(height, sheet.lines_for(area.cell(row, column), value))
        if height > 1:
            sheet.writer.set_row(area.top + row, 15 * height)


def write_report(sheet: Sheet, corner: Area, formula: str, lines: Lines) -> None:
    """The report that the formula gives: live with the add-in, plain values without."""
    area = corner.sized(len(lines), len(lines[0]))
    usual_style = table_style(lines)

    def style(row: int, column: int) -> str:
        name = usual_style(row, column)
        return "unseen" if name == "remark" else name

    if sheet.book.add_in:
        sheet.array(area, formula, lines, style)
    else:
        for (row, column), value in np.ndenumerate(np.array(lines, dtype=object)):
            sheet.put(area.cell(row, column), value, style(row, column))
    fit_words(sheet, area, lines)

    # A remark would run off the screen and the page, so they are shown as a paragraph instead.
    last = area.width - 1
    rows = [row for row in range(area.height) if usual_style(row, last) == "remark"]
    joined = '&" "&'.join(f"{area.cell(row, last)}" for row in rows)
    text = " ".join(lines[row][last] for row in rows if lines[row][last])
    sheet.status(area.column(last + 2).sized(area.height, REMARK_COLUMNS), f"TRIM({joined})", text)
