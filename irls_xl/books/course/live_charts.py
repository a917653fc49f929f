"""Charts that still follow their cells in Calc after the reader has added a sheet.

Adding a sheet harms Calc's charts in two ways. A chart stops listening to every sheet that has
moved to the right, so all charts read copies of their numbers on a hidden first sheet. Calc also
marks every formula as due, calculates only what the cells in view need, and passes on no change
through a formula that is still due. So the cell under each chart's corner reads those copies.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ...core.basics import Array
from ..kit.area import Area
from ..kit.book import Book, Sheet
from ..kit.charts import Series, add_chart, line
from ..passes.inputs import Inputs
from .workings import Workings

NAME = "Chart numbers"


class LiveCharts:
    def __init__(self, book: Book) -> None:
        self._sheet = Sheet(book, NAME, "Copies of the numbers that the charts draw")
        self._sheet.writer.hide()
        self._next_column = 0

    def add(
        self,
        sheet: Sheet,
        area: Area,
        title: str,
        axes: tuple[str, str],
        series: list[Series],
        **options: Any,
    ) -> None:
        """The same as add_chart, once the cells of the series are written."""
        series = [one.on(sheet.name) for one in series]
        sources = dict.fromkeys(cells for one in series for cells in (one.x, one.y))
        copies = {source: self._copy(source) for source in sources}
        drawn = [replace(one, x=copies[one.x], y=copies[one.y]) for one in series]
        add_chart(sheet, area, title, axes, drawn, **options)
        block = drawn[0].x.sized(max(cells.height for cells in copies.values()), len(copies))
        sheet.fill(area.cell(0), f'IF(COUNT({block})<0,0,"")', "", "plain")

    def _copy(self, source: Area) -> Area:
        """A row or a column, as the next column of this sheet."""
        sources = [source.cell(*place) for place in np.ndindex(source.height, source.width)]
        cells = Area(2, self._next_column, len(sources), sheet=NAME)
        self._next_column += 1
        values = [self._sheet.book.stored(cell) for cell in sources]
        self._sheet.formulas(cells, [f"{cell}" for cell in sources], values, "general")
        return cells


class Curves:
    """The points of a chart's curves over the data's first column. A straight line needs two."""

    def __init__(self, workings: Workings, inputs: Inputs, count: int, points: int = 2) -> None:
        self._sheet, self._lesson, self._count = workings.sheet, inputs.cells.sheet, 0
        self.x = workings.allocate(f"{self._lesson}: the chart", count + 1, points).row(0)
        x, values = inputs.cells.column(0), inputs.data.values[:, 0]
        self.x_values = np.linspace(values.min(), values.max(), points)
        places = [f"MIN({x})+{j}*(MAX({x})-MIN({x}))/{points - 1}" for j in range(points)]
        self._sheet.label(self.x, "x")
        self._sheet.formulas(self.x, places, self.x_values)

    def add(self, name: str, formula: str, values: Array) -> Area:
        """`formula` is that of the first point. Returns the cells of y."""
        self._count += 1
        y = self.x.row(self._count)
        self._sheet.label(y, name)
        self._sheet.fill(y, formula, values)
        return y

    def line(self, name: str, fit: Area, *look: Any) -> Series:
        """The line whose intercept and slope are written in `fit`, which names its sheet."""
        a, b = self._sheet.stored(fit.sized(2, 1))
        formula = f"{fit.cell(0):$}+{fit.cell(1):$}*{self.x.cell(0)}"
        return line(name, self.x, self.add(name, formula, a + b * self.x_values), *look)
