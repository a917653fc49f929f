"""A rectangle of cells, and the ways to spell a formula."""

import re
from dataclasses import dataclass, replace

from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

# Quoted text and quoted sheet names are matched too, so that nothing in them is taken for a cell.
ADDRESS = re.compile(r"""'[^']*'|"[^"]*"|(?<![\w.$])(?P<cell>(\$?)[A-Z]{1,3}(\$?)\d+)""")


@dataclass(frozen=True)
class Area:
    """Prints as A1:B2. The format specs `$`, `$row` and `$col` fix it for filling."""

    top: int
    left: int
    height: int = 1
    width: int = 1
    sheet: str = ""  # named only where formulas on other sheets refer to the area

    @property
    def corners(self) -> tuple[int, int, int, int]:
        return self.top, self.left, self.top + self.height - 1, self.left + self.width - 1

    @property
    def cells(self) -> list["Area"]:
        """Row by row."""
        return [self.cell(i, j) for i in range(self.height) for j in range(self.width)]

    def row(self, index: int) -> "Area":
        """Row `index` of the area; -1 is the one above it, and `height` the one below."""
        return replace(self, top=self.top + index, height=1)

    def column(self, index: int) -> "Area":
        return replace(self, left=self.left + index, width=1)

    def cell(self, row: int, column: int = 0) -> "Area":
        return Area(self.top + row, self.left + column, sheet=self.sheet)

    def sized(self, height: int, width: int) -> "Area":
        return replace(self, height=height, width=width)

    def on(self, sheet: str) -> "Area":
        """The area with this sheet's name, unless it has one already."""
        return replace(self, sheet=self.sheet or sheet)

    def __format__(self, spec: str) -> str:
        top, left, bottom, right = self.corners
        fixed = spec in ("$", "$row"), spec in ("$", "$col")
        first, last = xl_rowcol_to_cell(top, left, *fixed), xl_rowcol_to_cell(bottom, right, *fixed)
        address = first if first == last else f"{first}:{last}"
        return f"'{self.sheet}'!{address}" if self.sheet else address


def at(address: str, sheet: str = "") -> Area:
    first, _, last = address.partition(":")
    (top, left), (bottom, right) = xl_cell_to_rowcol(first), xl_cell_to_rowcol(last or first)
    return Area(top, left, bottom - top + 1, right - left + 1, sheet)


def copied(formula: str, down: int, across: int) -> str:
    """What a spreadsheet makes of a formula that is copied so many rows down and columns across."""

    def moved(match: re.Match[str]) -> str:
        if not match["cell"]:
            return match[0]
        row, column = xl_cell_to_rowcol(match["cell"])
        fixes_column, fixes_row = bool(match[2]), bool(match[3])
        row += 0 if fixes_row else down
        column += 0 if fixes_column else across
        return str(xl_rowcol_to_cell(row, column, fixes_row, fixes_column))

    return ADDRESS.sub(moved, formula)


def quoted(text: str) -> str:
    """Text as a formula spells it."""
    return '"' + text.replace('"', '""') + '"'


def first_true(cases: list[tuple[str, str]], otherwise: str) -> str:
    """Nested IFs: the result of the first case whose condition holds."""
    formula = otherwise
    for condition, result in reversed(cases):
        formula = f"IF({condition},{result},{formula})"
    return formula
