"""What Data > Regression Report does in Calc. What it says is decided in report_button.py."""

from __future__ import annotations

import datetime as dt
import os
import re
import textwrap
from contextlib import suppress
from typing import Any

import uno
from com.sun.star.beans import PropertyValue

from .arguments import OUR_CODES
from .pipe import CLICK, Worker

ONE_BLOCK = "Select one cell of your table, or one block of it with its headings."

DATE_FORMAT = 2  # com.sun.star.util.NumberFormat.DATE, which a date with a time also has
USUAL_DAY_ZERO = dt.date(1899, 12, 30)
# In LibreOffice's units for dialogs
WIDTH, MARGIN = 300, 8
LINE_HEIGHT, TEXT_HEIGHT = 8, 36
LETTERS = 75  # that surely fit on a line
BUTTON_WIDTH, BUTTON_HEIGHT = 50, 14
OK, CANCEL = 1, 2  # com.sun.star.awt.PushButtonType
OK_ALONE = 1  # com.sun.star.awt.MessageBoxButtons.BUTTONS_OK


class Boxes:
    """The two boxes of the menu items: one with a message, and one that asks for a text."""

    def __init__(self, services: Any, parent: Any, title: str) -> None:
        self.services, self.parent, self.title = services, parent, title

    def tell(self, message: str) -> None:
        kind = uno.Enum("com.sun.star.awt.MessageBoxType", "INFOBOX")
        box = self.parent.Toolkit.createMessageBox(self.parent, kind, OK_ALONE, self.title, message)
        box.execute()
        box.dispose()

    def ask(self, prompt: str, text: str) -> str:
        """The text as the user leaves it, or "" if they cancel."""
        dialog = self.services.createInstance("com.sun.star.awt.UnoControlDialog")
        dialog.setModel(self._layout(prompt, text))
        dialog.createPeer(self.parent.Toolkit, self.parent)
        field = dialog.getControl("text")
        answer = field.Text if dialog.execute() == OK else ""
        dialog.dispose()
        return answer

    def _layout(self, prompt: str, text: str) -> Any:
        layout = self.services.createInstance("com.sun.star.awt.UnoControlDialogModel")

        def add(kind: str, name: str, box: tuple[int, int, int, int], **settings: Any) -> None:
            control = layout.createInstance(f"com.sun.star.awt.UnoControl{kind}Model")
            control.PositionX, control.PositionY, control.Width, control.Height = box
            for setting, value in settings.items():
                setattr(control, setting, value)
            layout.insertByName(name, control)

        inner = WIDTH - 2 * MARGIN
        lines = sum(len(textwrap.wrap(part, LETTERS)) or 1 for part in prompt.splitlines())
        text_top = 2 * MARGIN + lines * LINE_HEIGHT
        button_top = text_top + TEXT_HEIGHT + MARGIN
        step = BUTTON_WIDTH + MARGIN
        prompt_box = MARGIN, MARGIN, inner, text_top - MARGIN
        ok_box = WIDTH - 2 * step, button_top, BUTTON_WIDTH, BUTTON_HEIGHT
        cancel_box = WIDTH - step, button_top, BUTTON_WIDTH, BUTTON_HEIGHT
        # Without NoLabel, a ~ would vanish and underline the next letter.
        add("FixedText", "prompt", prompt_box, Label=prompt, MultiLine=True, NoLabel=True)
        add("Edit", "text", (MARGIN, text_top, inner, TEXT_HEIGHT), Text=text, MultiLine=True)
        add("Button", "ok", ok_box, PushButtonType=OK, DefaultButton=True)
        add("Button", "cancel", cancel_box, PushButtonType=CANCEL)
        layout.Title, layout.Width = self.title, WIDTH
        layout.Height = button_top + BUTTON_HEIGHT + MARGIN
        return layout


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
