"""The pass-by-pass sheet. With the worked example, every part is at its classic address."""

from dataclasses import dataclass

import numpy as np

from ..core.design import build_design, predict
from ..core.families import Family, Lad
from ..core.fitting import fit
from .area import Area, at
from .book import Book, Sheet
from .charts import add_chart, line
from .data import PRICES, Data
from .passes import PASSES, Block, Layout, family_arguments, write_passes

LESSON = (
    "Each column is a weighted least-squares fit. Its weights are 1/|residual| of the column "
    "before, so the sum of weight × residual² becomes the sum of |residual|. The blue rows are "
    "those that the fit ends up passing through."
)
MARGIN_NOTE = (
    "A weight never divides by less than the floor, so a residual of zero does no harm.\n\n"
    "Try it: type another number in a yellow cell. Change the first price from 65 to 650. Pass 0, "
    "which is least squares, jumps. Where do the later passes go?\n\n"
    "Example by Charles Zaiontz, real-statistics.com."
)


@dataclass(frozen=True)
class Classic:
    sheet: Sheet
    layout: Layout
    results: Area  # the data again, then predicted, residual and absolute residual


def write_lesson(book: Book) -> Classic:
    classic = write_classic(book, "LAD pass by pass", PRICES, Lad(), LESSON)
    classic.sheet.note(at("A19:C32"), MARGIN_NOTE)
    add_convergence_chart(classic.sheet, at("N21:T33"), classic)
    classic.sheet.writer.set_print_scale(58)  # two pages side by side, with the data on both
    classic.sheet.writer.repeat_columns(0, 3)
    classic.sheet.writer.set_v_pagebreaks([20])
    return classic


def write_classic(book: Book, name: str, data: Data, family: Family, explanation: str) -> Classic:
    width = len(data.names)
    sheet = Sheet(book, name, name, frozen=(3, width + 1 if width <= 4 else 0))
    block = write_passes(sheet, at("A4"), data, family)
    layout = block.layout
    sheet.put(layout.data, data.values, "input")
    sheet.note(Area(1, layout.weights.left, 1, 9), explanation)
    return Classic(sheet, layout, _write_results(sheet, block, data))


def add_convergence_chart(sheet: Sheet, area: Area, classic: Classic) -> None:
    layout = classic.layout
    sums = line(classic.sheet, "Sum of |residuals|", layout.weights.row(-1), layout.sums)
    add_chart(sheet, area, "Convergence", ("Pass", "Sum of |residuals|"), [sums], (0, PASSES))


def _write_results(sheet: Sheet, block: Block, data: Data) -> Area:
    """The final coefficients, and beside them each row's prediction and residual."""
    layout, family, (n, width) = block.layout, block.layout.family, data.values.shape
    corner = layout.sums.cell(2 if family.scale_free else 4)
    final = corner.cell(1).sized(width, 1)
    sheet.put(final.column(-1), data.terms, "label")
    if sheet.book.add_in:
        coefficients = fit(build_design(data.x, data.y), family).coefficients
        formula = f"=IRLSCoeff({layout.x},{layout.y},{family_arguments(family)})"
        if isinstance(family, Lad):
            formula = f"=LADRegCoeff({layout.x},{layout.y})"
        sheet.put(corner, "Exact fit" if isinstance(family, Lad) else "Final fit", "heading")
        sheet.array(final, formula, coefficients, "result")
    else:
        coefficients = block.last
        sheet.put(corner, f"Pass {PASSES}", "heading")
        sheet.link(final, layout.coefficients.column(PASSES), coefficients, "result")
        stand_in = f"Pass {PASSES} stands in for the exact fit, which needs the add-in."
        sheet.note(final.cell(width + 1).sized(4, 2), stand_in)

    results = corner.column(2).sized(n, width + 3)
    x, y = results.sized(n, width - 1), results.column(width - 1)
    predicted, residual, absolute = (results.column(width + j) for j in range(3))
    values = predict(data.x, coefficients)

    def prediction(row: int, _: int) -> str:
        if sheet.book.add_in:
            return f"=RegPredC({x.row(row)},{final:$})"
        return f"={layout.prediction(x.row(row), final)}"

    sheet.put(results.row(-1), [*data.names, "Predicted", "Residual", "|Residual|"], "heading")
    sheet.link(results.sized(n, width), layout.data, data.values)
    sheet.fill(predicted, prediction, values)
    sheet.fill(residual, lambda i, _: f"={y.row(i)}-{predicted.row(i)}", data.y - values)
    sheet.fill(absolute, lambda i, _: f"=ABS({residual.row(i)})", np.abs(data.y - values))
    sheet.put(residual.row(n), "Sum", "label")
    sheet.formula(absolute.row(n), f"=SUM({absolute})", np.abs(data.y - values).sum(), "result")
    return results
