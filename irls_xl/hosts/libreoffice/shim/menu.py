"""What Data > Regression Report does in Calc. What it says is decided in report_button.py."""

from __future__ import annotations

import datetime as dt
import os
import re
from contextlib import suppress
from typing import Any

import uno
from com.sun.star.beans import PropertyValue

from .arguments import OUR_CODES
from .boxes import Boxes
from .pipe import CLICK, Worker

ONE_BLOCK = "Select one cell of your table, or one block of it with its headings."

DATE_FORMAT = 2  # com.sun.star.util.NumberFormat.DATE, which a date with a time also has
USUAL_DAY_ZERO = dt.date(1899, 12, 30)


def make_report(desktop: Any, boxes: Boxes, worker: Worker) -> None:
    document = desktop.CurrentComponent
    blocks = _selected_blocks(document.CurrentSelection)
    if len({(block.Sheet, block.StartColumn, block.EndColumn) for block in blocks}) != 1:
        boxes.tell(ONE_BLOCK)
        return
    table, offset = table_at(document, blocks), serial_offset(document)
    model, prompt = worker.call(CLICK, ["propose", table, _active_column(document)], offset)
    if not model:
        boxes.tell(prompt)
        return
    path = ""
    while not path:
        model = boxes.ask(prompt, model)
        if not model:  # the user cancelled
            return
        path, prompt = worker.call(CLICK, ["report", table, model], offset)

    as_new_workbook = PropertyValue(Name="AsTemplate", Value=True)
    desktop.loadComponentFromURL(uno.systemPathToFileUrl(path), "_blank", 0, (as_new_workbook,))
    with suppress(OSError):  # the report is open, even if its file cannot be deleted
        os.remove(path)


def _selected_blocks(selection: Any) -> list[Any]:
    """Their addresses. A filter cuts a selection into several blocks."""
    if selection.supportsService("com.sun.star.sheet.SheetCellRanges"):
        return list(selection.RangeAddresses)
    if selection.supportsService("com.sun.star.sheet.SheetCellRange"):
        return [selection.RangeAddress]
    return []


def _active_column(document: Any) -> int:
    """Counted from 1. Within a selection, only the text of the view's settings has it."""
    view = document.CurrentController
    of_the_sheet = view.ViewData.split(";")[3 + view.ActiveSheet.RangeAddress.Sheet]
    return int(re.split("[/+]", of_the_sheet)[0]) + 1


def table_at(document: Any, blocks: list[Any]) -> list[Any]:
    """The selected rows if there are several, and else the table round the selection."""
    sheet = document.Sheets[blocks[0].Sheet]
    left, right = blocks[0].StartColumn, blocks[0].EndColumn
    top, bottom = min(b.StartRow for b in blocks), max(b.EndRow for b in blocks)
    if top == bottom:
        region = sheet.createCursorByRange(sheet.getCellByPosition(left, top))
        region.collapseToCurrentRegion()
        blocks = [region.RangeAddress]
    else:
        used = sheet.createCursor()
        used.gotoEndOfUsedArea(False)
        right = max(left, min(right, used.RangeAddress.EndColumn))
        bottom = max(top, min(bottom, used.RangeAddress.EndRow))
        region = sheet.getCellRangeByPosition(left, top, right, bottom)

    area, cells = region.RangeAddress, _cells(region)
    visible = region.queryVisibleCells().RangeAddresses
    rows = _rows_of(visible) & _rows_of(blocks)
    columns = {j for block in visible for j in range(block.StartColumn, block.EndColumn + 1)}
    hidden_rows = [i + 1 for i in range(len(cells)) if area.StartRow + i not in rows]
    hidden_columns = [j + 1 for j in range(len(cells[0])) if area.StartColumn + j not in columns]
    place = sheet.Name, area.StartRow + 1, area.StartColumn + 1
    return [cells, date_columns(document, region, cells), *place, hidden_rows, hidden_columns]


def _rows_of(blocks: list[Any]) -> set[int]:
    return {i for block in blocks for i in range(block.StartRow, block.EndRow + 1)}


def _cells(region: Any) -> list[list[Any]]:
    """Calc gives None for an error, which must not pass for a blank."""
    rows = [list(row) for row in region.getDataArray()]
    for i, row in enumerate(rows):
        for j, cell in enumerate(row):
            if cell is None:
                row[j] = OUR_CODES.get(region.getCellByPosition(j, i).getError(), "#VALUE!")
    return rows


def serial_offset(document: Any) -> int:
    """How many days later than usual the document starts to count, as in the 1904 system."""
    day_zero = document.NullDate
    return (dt.date(day_zero.Year, day_zero.Month, day_zero.Day) - USUAL_DAY_ZERO).days


def date_columns(document: Any, region: Any, cells: list[list[Any]]) -> list[int]:
    """The columns, counted from 1, whose last number is formatted as a date."""
    found = []
    for j in range(len(cells[0])):
        numbers = [i for i, row in enumerate(cells) if isinstance(row[j], float)]
        if numbers:
            key = region.getCellByPosition(j, numbers[-1]).NumberFormat
            if document.NumberFormats.getByKey(key).Type & DATE_FORMAT:
                found.append(j + 1)
    return found
