"""The hidden sheets that the lessons add to: one for their passes, and one for their charts."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...sheet.functions.real_statistics import LADRegCoeff
from ..kit.area import Area
from ..kit.book import Book, Computed, Sheet
from ..kit.charts import Series
from ..kit.data import Inputs
from ..passes import affine_scaling
from ..passes.block import PASSES
from ..passes.layout import QR, Layout, OrthogonalLayout, floor_formula

CHART_NUMBERS = "Chart numbers"
LABELS = 4  # the column of the row labels. The data stands to its left and the passes to its right
NOTE = "Each column is a pass. Change the data on the lesson's own sheet."


class Workings(Sheet):
    def __init__(self, book: Book) -> None:
        super().__init__(book, "Workings", "The numbers behind the lessons")
        self.writer.hide()
        self.widen(LABELS, 18)
        self.note(Area(1, 0, 1, 9), NOTE)
        self._next_row = 2

    def allocate(self, title: str, height: int, width: int, above: int = 0) -> Area:
        """Empty cells under a title, left of the labels, with so many free rows above them."""
        self.put(Area(self._next_row, 0), title, "section")
        cells = Area(self._next_row + 2 + above, LABELS - width, height, width, self.name)
        self._next_row = cells.top + height + 2
        return cells

    def layout(
        self, title: str, inputs: Inputs, passes: int = PASSES, has_scale: bool = False
    ) -> Layout:
        """A copy of a lesson's data, with room for its passes."""
        n, m = inputs.data.values.shape
        copy = inputs.copy_to(self, self.allocate(title, n, m, above=m + 6))
        return Layout(self, copy, passes, has_scale)

    def exact_lad(self, title: str, inputs: Inputs, intercept: bool = True) -> Computed:
        x, y, data = inputs.x, inputs.y, inputs.data
        coefficients = LADRegCoeff(data.x, data.y, intercept)[:, 0]
        if self.book.add_in:
            return f"LADRegCoeff({x},{y}{'' if intercept else ',FALSE'})", coefficients

        n, m = x.height, x.width + intercept
        q = self.allocate(title, n, m, above=m + 3)
        floor, duals = q.cell(0, m), q.column(m + 1).sized(n, affine_scaling.PASSES + 1)
        layout = OrthogonalLayout(QR(q, q.row(-m - 3).sized(m, m)), y, floor, duals)
        layout.qr.write_for(self, x, f"0*{y}+1" if intercept else "")
        self.head(floor, "Floor", "label")
        self.array(floor, floor_formula(y), data.design.floor, "tiny")
        affine_scaling.write_passes(self, layout)
        answer, found = layout.last.column(1), layout.qr.coefficients(layout.last)
        self.head(answer, "Exact fit")
        formula = f"IF({affine_scaling.is_proved(layout)},{found},NA())"
        self.array(answer, formula, coefficients, "result")
        return f"{answer}", coefficients


class ChartNumbers(Sheet):
    """All that the charts draw, so that they still follow in Calc once a sheet is added.

    Adding a sheet harms Calc's charts in two ways. A chart stops listening to every sheet that has
    moved to the right, so this one is the first. Calc also marks every formula as due, calculates
    only what the cells in view need, and passes on no change through a formula that is still due.
    So the cell under each chart's corner reads that chart's columns.
    """

    def __init__(self, book: Book) -> None:
        super().__init__(book, CHART_NUMBERS, "The numbers that the charts draw")
        self.writer.hide()
        self._width = self._drawn = 0  # how many columns there are, and how many have their chart

    def column(self, values: Any, formula: str | list[str] = "") -> Area:
        """The next column: constants, or else the results of the formula."""
        cells = Area(2, self._width, len(values), sheet=self.name)
        self._width += 1
        if formula:
            self.fill(cells, formula, values)
        else:
            self.put(cells, values)
        return cells

    def line_points(self, x: Area, fit: Area, count: int = 2) -> tuple[Area, Area]:
        """Across the range of x, on the line whose intercept and slope are written in `fit`."""
        places = [f"MIN({x})+{j}*(MAX({x})-MIN({x}))/{count - 1}" for j in range(count)]
        values = np.linspace(self.stored(x).min(), self.stored(x).max(), count)
        across, (a, b) = self.column(values, places), self.stored(fit.sized(2, 1))
        formula = f"{fit.cell(0):$}+{fit.cell(1):$}*{across.cell(0)}"
        return across, self.column(a + b * values, formula)

    def take(self, series: list[Series], sheet: str) -> tuple[list[Series], Area]:
        """The series of a chart on `sheet` with their cells copied here, and all its columns."""
        copies = {cells: cells for one in series for cells in (one.x, one.y)}
        for cells in copies:
            if cells.sheet != self.name:
                links = [f"{cell}" for cell in cells.on(sheet).cells]
                copies[cells] = self.column(self.stored(cells.on(sheet)), links)
        height = max(cells.height for cells in copies.values())
        columns = Area(2, self._drawn, height, self._width - self._drawn, self.name)
        self._drawn = self._width
        return [replace(one, x=copies[one.x], y=copies[one.y]) for one in series], columns
