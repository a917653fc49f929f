"""A workbook and its sheets in the house style: a thin layer over XlsxWriter."""

import datetime as dt
import io
import math
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from ...core.basics import Array
from ...tables.errors import NUM
from .area import Area, copied

NAVY, ORANGE, GREEN = "#1F3864", "#D55E00", "#009E73"
GREY, PALE_GREEN, PINK, RED = "#C4C4C4", "#E2EFDA", "#FCE4D6", "#C00000"
BLUE, FAINT = "#0072B2", "#EEEEEE"
# A line and its dots, for each group in a chart. All of these colours suit colour-blind eyes.
GROUPS = [(NAVY, "#8FAADC"), ("#00795A", "#7FCDB8"), ("#8E3A7B", "#DDA9CF")]
ROW_HEIGHT = 15  # points, or 20 pixels
COLUMN_WIDTH = 10.7  # 80 pixels in Excel and 89 in Calc: 14 columns fill a small screen
GAP = 1.7  # the width of an empty column that keeps a sort of the data away from the formulas
LETTERS_PER_WIDTH = 1.2
TEXT_FORMAT = 49  # the number of Excel's built-in format Text
Computed = tuple[str, Any]  # a formula, and the results to store with it
PART_OF_ARRAY = "PART_OF_ARRAY"  # stands for the formula of such a cell, and is never written
STYLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "title": {"bold": True, "font_size": 15, "font_color": NAVY},
    "section": {"bold": True, "font_size": 12, "font_color": NAVY},
    "note": {"text_wrap": True, "align": "left", "valign": "top", "font_color": "#404040"},
    "status": {"text_wrap": True, "valign": "top", "italic": True, "font_color": NAVY},
    "problem": {"bold": True, "font_color": RED},
    "heading": {
        "bold": True,
        "bg_color": NAVY,
        "font_color": "#FFFFFF",
        "align": "right",
        "text_wrap": True,
    },
    "label": {"bold": True, "align": "right"},
    "code": {"font_name": "Courier New", "font_size": 9},
    "input": {"bg_color": "#FFF2CC", "border": 1, "border_color": "#D9D9D9", "align": "right"},
    "number": {"num_format": "0.0000", "align": "right", "shrink": True},  # shrinks, never ####
    "weight": {"num_format": '[>=100000]"huge";[>=100]0;0.0000', "align": "right", "shrink": True},
    "tiny": {"num_format": "0.0E+00", "shrink": True},
    "words": {"align": "right", "text_wrap": True},
    "remark": {"align": "left", "indent": 1},  # runs on into the cells to its right
    "unseen": {"num_format": ";;;"},
    "general": {"align": "right"},
    "page title": {"bold": True, "font_size": 16, "font_color": NAVY, "text_wrap": True},
    "page text": {"text_wrap": True, "valign": "top"},
}
STYLES["page section"] = STYLES["section"] | {"bottom": 1, "bottom_color": NAVY}
STYLES["page small"] = STYLES["page text"] | {"font_size": 9, "font_color": "#595959"}
STYLES["page clear"] = {"font_size": 10, "text_wrap": True, "valign": "vcenter"}
STYLES["page unclear"] = STYLES["page clear"] | {"font_color": "#767676", "italic": True}
STYLES["page heading"] = STYLES["page clear"] | {"bold": True, "font_color": NAVY}
STYLES["result"] = STYLES["number"] | {"bold": True, "bg_color": PALE_GREEN}
STYLES["answer"] = STYLES["result"] | {"valign": "top"}
STYLES["term"] = STYLES["heading"] | {"text_wrap": False, "shrink": True}
STYLES["left heading"] = STYLES["heading"] | {"align": "left"}
STYLES["pass"] = STYLES["term"] | {"num_format": '"Pass "0'}
STYLES["start"] = STYLES["term"] | {"num_format": '"Start"'}
STYLES["short"] = STYLES["number"] | {"num_format": "0.00"}
STYLES["rough"] = STYLES["number"] | {"num_format": "0.0"}
STYLES["equation"] = {"bold": True, "valign": "top", "font_color": NAVY}
STYLES["percent"] = STYLES["result"] | {"num_format": "0.0%"}
STYLES["link"] = {"font_color": "#0563C1", "underline": 1, "valign": "top"}
STYLES["bold"] = {"bold": True, "font_color": NAVY}
STYLES["warning"] = STYLES["problem"] | {"text_wrap": True, "valign": "top"}
STYLES["wide"] = {"num_format": "#,##0.0000", "align": "right"}  # for a wide column: never shrinks
STYLES["wide result"] = STYLES["wide"] | {"bold": True, "bg_color": PALE_GREEN}
STYLES["bold remark"] = STYLES["remark"] | {"bold": True}


class EmptyText(str):
    """The result "" of a formula, in a form that XlsxWriter stores as text.

    It stores a plain "" as no result at all, which makes a spreadsheet calculate on opening.
    """

    def __eq__(self, other: object) -> bool:
        return self is other

    __hash__ = str.__hash__


class ArrayWorksheet(Worksheet):
    """Stores text under an array formula as a result (t="str"), which is what Excel expects.

    XlsxWriter can store it only as a constant, which Excel shows as #VALUE!.
    """

    def _xml_formula_element(self, formula: str, result: Any, attributes: Any) -> None:
        if formula == PART_OF_ARRAY:
            self._xml_start_tag("c", attributes)
            self._xml_data_element("v", str(result))
            self._xml_end_tag("c")
        else:
            super()._xml_formula_element(formula, result, attributes)


class Book:
    def __init__(self, add_in: bool, show_tiny: bool = False) -> None:
        """`add_in` chooses the edition: our functions, or built-in formulas only."""
        self.add_in = add_in
        self._buffer = io.BytesIO()
        self.writer = xlsxwriter.Workbook(self._buffer, {"in_memory": True})
        self.writer.worksheet_class = ArrayWorksheet
        self.writer.set_properties({"author": "irls_xl", "created": dt.datetime(2027, 1, 1)})
        if add_in:  # recalculating on opening would give #NAME? where the add-in is missing
            self.writer.calc_on_load = False
            self.writer.calc_id = 191029  # that of current Excel, which recalculates older files
        self._show_tiny = show_tiny
        self._looks: dict[tuple[str, str | int], Any] = {}

    def look(self, style: str, value: Any = "") -> Any:
        """The format for a cell. Four decimals give way where they do not suit the value."""
        digits = ""
        if style in ("number", "result") and not isinstance(value, str):
            if abs(value) >= 1e8 or (self._show_tiny and 0 < abs(value) < 0.01):
                digits = "0.00E+00"
            elif abs(value) >= 1000:
                digits = "0.0"
        if style == "weight" and self._show_tiny:  # in small units, every weight is large
            digits = "[>=10000]0.0E+00;0.0000"
        return self._look(style, digits)

    def text_look(self, style: str, text: str) -> Any:
        """The format for constant text. It keeps "=1+1" from becoming a formula at an edit."""
        return self._look(style, TEXT_FORMAT if text.startswith("=") else "")

    def _look(self, style: str, digits: str | int) -> Any:
        if (style, digits) not in self._looks:
            changed = {"num_format": digits} if digits else {}
            self._looks[style, digits] = self.writer.add_format(STYLES[style] | changed)
        return self._looks[style, digits]

    def reserve(self, names: Sequence[str]) -> None:
        """Fix the order of the sheets, whatever the order in which they are written."""
        for name in names:
            self.writer.add_worksheet(name)

    def to_bytes(self, vba_project: bytes | None = None) -> bytes:
        if vba_project is not None:
            self.writer.add_vba_project(io.BytesIO(vba_project), is_stream=True)
        self.writer.close()
        return self._buffer.getvalue()


class Sheet:
    def __init__(self, book: Book, name: str, title: str, frozen: tuple[int, int] = (1, 0)) -> None:
        self.book, self.name = book, name
        self.writer = book.writer.get_worksheet_by_name(name) or book.writer.add_worksheet(name)
        self._widths: dict[int, float] = {}
        self._heights: dict[int, float] = {}
        self.writer.hide_gridlines(2)
        self.writer.set_column(0, 400, COLUMN_WIDTH)
        self.writer.freeze_panes(*frozen)
        self.writer.set_landscape()
        self.writer.set_paper(9)  # A4
        self.writer.set_margins(0.4, 0.4, 0.5, 0.6)
        self.writer.set_footer("&L&A&RPage &P of &N")
        self.writer.fit_to_pages(1, 0)
        self.heighten(0, 21)
        self.put(Area(0, 0), title, "title")

    def put(self, area: Area, values: Any, style: str = "plain") -> None:
        """Constants. Text is always stored as text, even if it starts with =."""
        for row, column, value in _cells(area, values):
            place = area.top + row, area.left + column
            if value == "":
                self.writer.write_blank(*place, None, self.book.look(style))
            elif isinstance(value, str):
                self.writer.write_string(*place, value, self.book.text_look(style, value))
            else:
                self.writer.write_number(*place, value, self.book.look(style, value))

    def stored(self, area: Area) -> Array:
        """The numbers that were written to these cells, or stored with their formulas."""
        table = self.book.writer.get_worksheet_by_name(area.sheet or self.name).table
        cells = [table[cell.top][cell.left] for cell in area.cells]
        return np.array([one.value if hasattr(one, "formula") else one.number for one in cells])

    def label(self, area: Area, names: Any) -> None:
        """A name for each row, to the left of the area."""
        self.put(area.column(-1), names, "label")

    def head(self, area: Area, names: Any, style: str = "heading") -> None:
        """A name for each column, above the area."""
        self.put(area.row(-1), names, style)

    def fill(
        self, area: Area, formula: str | list[str], values: Any, style: str = "number"
    ) -> None:
        """Ordinary formulas: a list for all cells, or the first cell's to be copied to the rest."""
        places = np.ndindex(area.height, area.width)
        formulas = formula if isinstance(formula, list) else [copied(formula, *at) for at in places]
        for text, (row, column, value) in zip(formulas, _cells(area, values), strict=True):
            place, look = (area.top + row, area.left + column), self.book.look(style, value)
            self.writer.write_formula(*place, self._local(text), look, _stored(value))

    def fill_rows(self, corner: Area, rows: dict[str, Computed], style: str = "result") -> None:
        """From `corner` down, a labelled cell for each formula."""
        for index, (name, computed) in enumerate(rows.items()):
            self.label(corner.row(index), name)
            self.fill(corner.row(index), *computed, style)

    def fill_columns(
        self, first: Area, columns: dict[str, Computed], style: str = "number"
    ) -> None:
        """From `first` to the right, a headed column for each formula. Weights have their style."""
        for index, (name, computed) in enumerate(columns.items()):
            self.head(first.column(index), name, "term")
            self.fill(first.column(index), *computed, "weight" if "Weight" in name else style)

    def _local(self, formula: str) -> str:
        """A formula need not name its own sheet."""
        return "=" + formula.removeprefix("=").replace(f"'{self.name}'!", "")

    def array(
        self,
        area: Area,
        formula: str,
        values: Any,
        style: str | Callable[[int, int], str] = "number",
    ) -> None:
        """One array formula over the whole area."""
        formula = self._local(formula)
        for row, column, value in _cells(area, values):
            place = area.top + row, area.left + column
            look = self.book.look(style if isinstance(style, str) else style(row, column), value)
            if row == column == 0:
                self.writer.write_array_formula(*area.corners, formula, look, _stored(value))
            elif isinstance(value, str):
                self.writer.write_formula(*place, PART_OF_ARRAY, look, _stored(value))
            else:
                self.writer.write_number(*place, value, look)

    def note(self, area: Area, text: str) -> None:
        """A paragraph across the area. A single row grows to hold it."""
        if area.height * area.width > 1:
            self.writer.merge_range(*area.corners, "", self.book.look("note"))
        self.put(area.cell(0), text, "note")
        if area.height == 1:
            self.heighten(area.top, ROW_HEIGHT * self.lines_for(area, text) + 1.5)

    def lines_for(self, area: Area, text: str) -> int:
        """About how many lines the text takes across the area."""
        letters = int(LETTERS_PER_WIDTH * self.width_of(area))
        return sum(len(textwrap.wrap(part, letters)) for part in text.split("\n"))

    def status(self, area: Area, formula: str, text: str, style: str = "status") -> None:
        """A sentence across the area that follows the numbers.

        Excel allows no array formula in merged cells, so it stands unseen to the right of them.
        """
        beside = area.cell(0, area.width)
        self.array(beside, formula, text, "unseen")
        self.writer.merge_range(*area.corners, "", self.book.look(style))
        self.fill(area.cell(0), f"{beside}", text, style)

    def jump(self, cell: Area, text: str, target: Area) -> None:
        """A link to a cell of this workbook."""
        look = self.book.look("link")
        self.writer.write_url(cell.top, cell.left, f"internal:{target}", look, text)

    def control(self, cell: Area, label: str, value: Any, choices: Sequence[Any] = ()) -> None:
        """A yellow cell with its label to the left, and a list if there are choices."""
        self.label(cell, label)
        self.put(cell, value, "input")
        if choices:
            self.writer.data_validation(*cell.corners, {"validate": "list", "source": [*choices]})

    def widen(self, column: int, width: float) -> None:
        self._widths[column] = width
        self.writer.set_column(column, column, width)

    def widen_all(self, widths: Sequence[float]) -> None:
        """The first columns, from A."""
        for column, width in enumerate(widths):
            self.widen(column, width)

    def fold(self, columns: Area) -> None:
        """Hide these columns behind a + above the next one."""
        _, left, _, right = columns.corners
        self.writer.set_column(left, right, COLUMN_WIDTH, None, {"level": 1, "hidden": True})
        self._widths |= dict.fromkeys(range(left, right + 1), 0)
        width = self.width_of(Area(0, right + 1))
        self.writer.set_column(right + 1, right + 1, width, None, {"collapsed": True})

    def heighten(self, row: int, height: float) -> None:
        self._heights[row] = height
        self.writer.set_row(row, height)

    def pixels_of(self, area: Area) -> tuple[float, float]:
        """The width and the height, as Excel shows them."""
        rows = range(area.top, area.top + area.height)
        points = sum(self._heights.get(row, ROW_HEIGHT) for row in rows)
        return 7 * self.width_of(area) + 5 * area.width, points * 4 / 3

    def width_of(self, area: Area) -> float:
        columns = range(area.left, area.left + area.width)
        return sum(self._widths.get(column, COLUMN_WIDTH) for column in columns)

    def shade(self, area: Area, condition: str, colour: str) -> None:
        """Colour the cells where `condition`, written for the first cell, holds."""
        self.restyle(area, condition, {"bg_color": colour})

    def restyle(self, area: Area, condition: str, changes: dict[str, Any]) -> None:
        look = self.book.writer.add_format(changes)
        rule = {"type": "formula", "criteria": self._local(condition), "stop_if_true": True}
        self.writer.conditional_format(*area.corners, rule | {"format": look})


def table_style(lines: list[list[Any]]) -> Callable[[int, int], str]:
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


def fit_words(sheet: Sheet, area: Area, lines: list[list[Any]]) -> None:
    """Make each row tall enough for its text. Only the last column's can run on to the right."""
    for row, line in enumerate(lines):
        height = 1
        for column, value in enumerate(line[:-1]):
            if isinstance(value, str) and column > 0:
                height = max(height, sheet.lines_for(area.cell(row, column), value))
        if height > 1:
            sheet.writer.set_row(area.top + row, 15 * height)


def _stored(value: Any) -> Any:
    return EmptyText() if value == "" else value


def _cells(area: Area, values: Any) -> Iterator[tuple[int, int, Any]]:
    """Each value with its row and column in the area. A single value fills all of it."""
    table, shape = np.array(values, dtype=object), (area.height, area.width)
    table = table.reshape(shape) if table.ndim else np.broadcast_to(table, shape)
    for (row, column), value in np.ndenumerate(table):
        yield row, column, value if isinstance(value, str) or math.isfinite(value) else NUM
