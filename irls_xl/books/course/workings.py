"""The hidden sheet that holds the lessons' passes, their exact fits and their charts' numbers."""

from ...sheet.functions.real_statistics import LADRegCoeff
from ..kit.area import Area
from ..kit.book import Book, Computed, Sheet
from ..kit.data import Data
from ..passes import affine_scaling
from ..passes.block import PASSES, Block, write_passes
from ..passes.formulas import FamilyFormulas
from ..passes.inputs import Inputs
from ..passes.layout import QR, Layout, OrthogonalLayout, floor_formula

NAME = "Workings"
LABELS = 4  # the column of the row labels. The data stands to its left and the passes to its right
NOTE = "Each column is a pass. Change the data on the lesson's own sheet."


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
        top = self.allocate(title, width + 6 + height, 1).top + width + 6
        return Layout(Area(top, LABELS - width, height, width, NAME), passes, has_scale)

    def add(self, title: str, inputs: Inputs, formulas: FamilyFormulas) -> Block:
        """Passes on a copy of a lesson's data. The cells in `formulas` must name their sheet."""
        layout = self.layout(title, inputs.data, PASSES, not formulas.family.scale_free)
        inputs.copy_to(self.sheet, layout.data)
        return write_passes(self.sheet, layout, inputs.data, formulas)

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
        answer, proved = layout.last.column(1), affine_scaling.is_proved(layout)
        self.sheet.head(answer, "Exact fit")
        self.sheet.array(answer, f"IF({proved},{found},NA())", coefficients, "result")
        return Computed(f"{answer}", coefficients)
