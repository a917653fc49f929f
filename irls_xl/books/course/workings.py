"""The hidden sheet that holds the lessons' passes, their exact fits and their charts' numbers."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from ...core.basics import Array
from ...sheet.functions.real_statistics import LADRegCoeff
from ..kit.area import Area
from ..kit.book import PALE_GREEN, Book, Computed, Sheet
from ..kit.data import Data
from ..passes import affine_scaling
from ..passes.block import PASSES, Block, write_passes
from ..passes.formulas import FamilyFormulas
from ..passes.inputs import Inputs, guarded
from ..passes.layout import QR, Layout, OrthogonalLayout, floor_formula

NAME = "Workings"
LABELS = 4  # the column of the row labels. The data stands to its left and the passes to its right
NOTE = "Each column is a pass. Change the data on the lesson's own sheet."
PAIRS_NOTE = (
    "Some best LAD line always passes through two of the points, so on small data we can try "
    "them all. If several tie, the answer is midway between the least and the most steep."
)


class Workings:
    def __init__(self, book: Book) -> None:
        self.sheet = Sheet(book, NAME, "The numbers behind the lessons", frozen=(1, 0))
        self.sheet.writer.hide()
        self.sheet.widen(LABELS, 18)
        self.sheet.note(Area(1, 0, 1, 9), NOTE)
        self._next_row = 2

    def allocate(self, title: str, height: int, width: int) -> Area:
        """Empty cells under a title, with a row for headings above and a column for labels."""
        top = self._next_row
        self._next_row += height + 4
        self.sheet.put(Area(top, 0), title, "section")
        return Area(top + 2, LABELS + 1, height, width, NAME)

    def layout(self, title: str, data: Data, passes: int, has_scale: bool = False) -> Layout:
        """Empty cells for this data and its passes."""
        height, width = data.values.shape
        top = self.allocate(title, height + width + 4, 1).top
        return Layout(Area(top, LABELS - width, height, width, NAME), passes, has_scale)

    def add(
        self, title: str, inputs: Inputs, formulas: FamilyFormulas, start: Computed | None = None
    ) -> Block:
        """Passes on a copy of a lesson's data. The cells in `formulas` must name their sheet."""
        layout = self.layout(title, inputs.data, PASSES, not formulas.family.scale_free)
        inputs.copy_to(self.sheet, layout.data)
        return write_passes(self.sheet, layout, inputs.data, formulas, start)

    def exact_lad(self, title: str, cells: Area, data: Data, intercept: bool = True) -> Computed:
        """The exact LAD fit of the data in `cells`, which name their sheet."""
        x, y = cells.sized(cells.height, cells.width - 1), cells.column(cells.width - 1)
        coefficients = LADRegCoeff(data.x, data.y, intercept)[:, 0]
        if self.sheet.book.add_in:
            return Computed(f"LADRegCoeff({x},{y}{'' if intercept else ',FALSE'})", coefficients)

        n, m = x.height, x.width + intercept
        duals = self.allocate(title, m + 3 + n, 1).row(m + 3).sized(n, affine_scaling.PASSES + 1)
        q = Area(duals.top, LABELS - m, n, m, NAME)
        layout = OrthogonalLayout(QR(q, q.row(-m - 3).sized(m, m)), y, duals.cell(0, -1), duals)
        q_values = layout.qr.write_for(self.sheet, x, data.x, f"0*{y}+1" if intercept else "")
        floor = data.design.floor
        self.sheet.put(layout.floor.row(-1), "Floor", "label")
        self.sheet.array(layout.floor, floor_formula(y), floor, "tiny")
        affine_scaling.write_passes(self.sheet, layout, q_values, data.y, floor)
        found = layout.qr.coefficients(layout.last)
        return Computed(f"IF({affine_scaling.is_proved(layout)},{found},NA())", coefficients)


def lad_line(workings: Workings, title: str, inputs: Inputs, values: Array) -> str:
    """The cells of the exact LAD line `values`, with the same rule for ties as LADRegCoeff."""
    cells, lines = _write_lines(workings, title, inputs, "SUM", np.sum)
    intercepts, slopes, sums, best = (cells.column(j) for j in range(4))
    workings.sheet.put(cells.cell(-2), PAIRS_NOTE)
    workings.sheet.head(best, "Slope, if best")
    least = f"MIN({sums:$})+1E-12*SQRT(SUMSQ({inputs.y:$}))"
    is_best = lines[:, 2] <= lines[:, 2].min() + 1e-12 * np.linalg.norm(inputs.data.y)
    best_slopes = np.where(is_best, lines[:, 1].astype(object), "")
    workings.sheet.fill(best, f'IF({sums.row(0)}<={least},{slopes.row(0)},"")', best_slopes)

    def intercept(extreme: str) -> str:
        same = f"ABS({best}-{extreme}({best}))<=1E-9*ABS({best})"
        return f'{extreme}(IF(ISNUMBER({best}),IF({same},{intercepts},""),""))'

    midway = [f"({intercept('MIN')}+{intercept('MAX')})/2", f"(MIN({best})+MAX({best}))/2"]
    return _write_answer(workings, cells, inputs, midway, values)


def least_median_line(workings: Workings, title: str, inputs: Inputs) -> Computed:
    """The line whose median absolute residual is least: it minds only the nearer half."""
    cells, lines = _write_lines(workings, title, inputs, "MEDIAN", np.median)
    medians, values = cells.column(2), lines[lines[:, 2].argmin(), :2]
    found = [f"INDEX({cells.column(j)},MATCH(MIN({medians}),{medians},0))" for j in (0, 1)]
    return Computed(_write_answer(workings, cells, inputs, found, values), values)


def _write_lines(
    workings: Workings, title: str, inputs: Inputs, summary: str, in_numpy: Callable[..., Array]
) -> tuple[Area, Array]:
    """Each line's intercept, its slope and a `summary` of its |residuals|: cells and numbers."""
    sheet, x, y, (xs, ys) = workings.sheet, inputs.x, inputs.y, inputs.data.values.T
    pairs = np.array(list(combinations(range(x.height), 2)))
    table = workings.allocate(title, len(pairs), 5)
    sheet.head(table, ["Point", "and point", "Intercept", "Slope", f"{summary.title()} of |r|"])
    sheet.put(table.sized(len(pairs), 2), pairs + 1)
    slopes = np.diff(ys[pairs]) / np.diff(xs[pairs])
    intercepts = ys[pairs[:, :1]] - slopes * xs[pairs[:, :1]]
    summaries = in_numpy(np.abs(ys - intercepts - slopes * xs), axis=1)
    for row, (i, j) in enumerate(pairs):
        a, b, cell = (table.cell(row, column) for column in (2, 3, 4))
        run, rise = f"{x.row(j)}-{x.row(i)}", f"{y.row(j)}-{y.row(i)}"
        sheet.fill(b, f'IF({run}=0,"",({rise})/({run}))', slopes[row])
        sheet.fill(a, f'IF({b}="","",{y.row(i)}-{b}*{x.row(i)})', intercepts[row])
        sheet.array(cell, f'IF({b}="","",{summary}(ABS({y:$}-({a}+{b}*{x:$}))))', summaries[row])
    sheet.shade(table, f"{table.cell(0, 4):$col}=MIN({table.column(4):$})", PALE_GREEN)
    return table.column(2), np.column_stack([intercepts, slopes, summaries])


def _write_answer(
    workings: Workings, lines: Area, inputs: Inputs, formulas: list[str], values: Array
) -> str:
    cells = lines.cell(0, 6).sized(2, 1)
    workings.sheet.label(cells, ["Intercept", "Slope"])
    for j, formula in enumerate(formulas):
        workings.sheet.array(cells.row(j), guarded(inputs.problem, formula), values[j], "result")
    return f"{cells}"
