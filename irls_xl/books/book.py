"""A workbook and its sheets in the house style: a thin layer over XlsxWriter."""

import datetime as dt
import io
import math
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import xlsxwriter

from ..sheet.errors import NUM
from .area import Area

NAVY, ORANGE, GREEN = "#1F3864", "#D55E00", "#009E73"
COLUMN_WIDTH = 10.7  # 80 pixels
STYLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "title": {"bold": True, "font_size": 15, "font_color": NAVY},
    "section": {"bold": True, "font_size": 12, "font_color": NAVY},
    "note": {"text_wrap": True, "valign": "top", "font_color": "#404040"},
    "heading": {
        "bold": True,
        "bg_color": NAVY,
        "font_color": "#FFFFFF",
        "align": "right",
        "text_wrap": True,
    },
    "label": {"bold": True, "align": "right"},
    "code": {"font_name": "Courier New", "font_size": 10},
    "input": {"bg_color": "#FFF2CC", "border": 1, "border_color": "#D9D9D9", "align": "right"},
    "number": {"num_format": "0.0000", "align": "right", "shrink": True},  # shrinks, never ####
    "weight": {"num_format": "[>=10000]0.0E+00;[<0.001]0.0E+00;0.0000"},
    "tiny": {"num_format": "0.0E+00"},
}
STYLES["result"] = STYLES["number"] | {"bold": True, "bg_color": "#E2EFDA"}


class Book:
    def __init__(self, add_in: bool, show_tiny: bool = False) -> None:
        """`add_in` chooses the edition: our functions, or built-in formulas only."""
        self.add_in = add_in
        self._buffer = io.BytesIO()
        self.writer = xlsxwriter.Workbook(self._buffer, {"in_memory": True})
        self.writer.set_properties({"author": "irls_xl", "created": dt.datetime(2027, 1, 1)})
        if add_in:  # recalculating on opening would give #NAME? where the add-in is missing
            self.writer.calc_on_load = False
            self.writer.calc_id = 191029  # that of current Excel, which recalculates older files
        self._show_tiny = show_tiny
        self._looks: dict[tuple[str, str], Any] = {}

    def look(self, style: str, value: Any = "") -> Any:
        """The format for a cell. Four decimals give way where they do not suit the value."""
        digits = ""
        if style in ("number", "result") and not isinstance(value, str):
            if abs(value) >= 1e8 or (self._show_tiny and 0 < abs(value) < 0.01):
                digits = "0.00E+00"
            elif abs(value) >= 1000:
                digits = "0.0"
        if (style, digits) not in self._looks:
            changed = {"num_format": digits} if digits else {}
            self._looks[style, digits] = self.writer.add_format(STYLES[style] | changed)
        return self._looks[style, digits]

    def to_bytes(self, vba_project: bytes | None = None) -> bytes:
        if vba_project is not None:
            self.writer.add_vba_project(io.BytesIO(vba_project), is_stream=True)
        self.writer.close()
        return self._buffer.getvalue()


class Sheet:
    def __init__(self, book: Book, name: str, title: str, frozen: tuple[int, int] = (1, 0)) -> None:
        self.book, self.name = book, name
        self.writer = book.writer.add_worksheet(name)
        self.writer.hide_gridlines(2)
        self.writer.set_column(0, 400, COLUMN_WIDTH)
        self.writer.freeze_panes(*frozen)
        self.writer.set_landscape()
        self.writer.set_paper(9)  # A4
        self.writer.set_margins(0.4, 0.4, 0.5, 0.6)
        self.writer.set_footer("&L&A&RPage &P of &N")
        self.writer.fit_to_pages(1, 0)
        self.put(Area(0, 0), title, "title")

    def put(self, area: Area, values: Any, style: str = "plain") -> None:
        """Constants. Text is always stored as text, even if it starts with =."""
        for cell, value in _cells(area, values):
            write = self.writer.write_string if isinstance(value, str) else self.writer.write_number
            write(cell.top, cell.left, value, self.book.look(style, value))

    def fill(
        self, area: Area, formula: Callable[[int, int], str], values: Any, style: str = "number"
    ) -> None:
        """An ordinary formula in each cell; `formula` is given the cell's row and column."""
        for cell, value in _cells(area, values):
            text = formula(cell.top - area.top, cell.left - area.left)
            self.writer.write_formula(
                cell.top, cell.left, text, self.book.look(style, value), value
            )

    def formula(self, cell: Area, formula: str, value: Any, style: str = "number") -> None:
        self.fill(cell, lambda *_: formula, value, style)

    def array(
        self,
        area: Area,
        formula: str,
        values: Any,
        style: str | Callable[[int, int], str] = "number",
    ) -> None:
        """One array formula over the whole area."""
        for cell, value in _cells(area, values):
            place = cell.top - area.top, cell.left - area.left
            name = style if isinstance(style, str) else style(*place)
            if place == (0, 0):
                look = self.book.look(name, value)
                self.writer.write_array_formula(*area.corners, formula, look, value)
            else:
                self.put(cell, value, name)

    def link(
        self, area: Area, source: Area, values: Any, style: str = "plain", sheet: str = ""
    ) -> None:
        """Repeat the cells of `source`, which may be on another sheet."""
        prefix = f"'{sheet}'!" if sheet else ""
        self.fill(area, lambda i, j: f"={prefix}{source.cell(i, j)}", values, style)

    def note(self, area: Area, text: str) -> None:
        """A paragraph across the area. A single row grows to hold it."""
        self.writer.merge_range(*area.corners, "", self.book.look("note"))
        self.put(area.cell(0), text, "note")
        if area.height == 1:
            lines = sum(len(textwrap.wrap(part, 12 * area.width)) for part in text.split("\n"))
            self.writer.set_row(area.top, 15 * lines + 6)

    def widen(self, column: int, width: float) -> None:
        self.writer.set_column(column, column, width)

    def shade(self, area: Area, condition: str, colour: str) -> None:
        """Colour the cells where `condition`, written for the first cell, holds."""
        look = self.book.writer.add_format({"bg_color": colour})
        rule = {"type": "formula", "criteria": condition, "format": look, "stop_if_true": True}
        self.writer.conditional_format(*area.corners, rule)

    def reference(self, area: Area) -> list[Any]:
        """The area as a chart refers to it."""
        return [self.name, *area.corners]


def _cells(area: Area, values: Any) -> Iterator[tuple[Area, Any]]:
    table = np.array(values, dtype=object).reshape(area.height, area.width)
    for (row, column), value in np.ndenumerate(table):
        yield (
            area.cell(row, column),
            value if isinstance(value, str) or math.isfinite(value) else NUM,
        )
