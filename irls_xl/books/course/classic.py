"""Lesson: LAD pass by pass, with every part of the worked example at its classic address."""

import numpy as np

from ...core.families import Lad
from ..kit.area import at
from ..kit.book import Sheet
from ..kit.data import PRICES
from ..passes.block import PASSES, Block, write_passes
from ..passes.checks import PROBLEM, Inputs, data_checks, unless, write_inputs
from ..passes.choice import Choice
from ..passes.layout import Layout
from ..passes.residuals import ResidualTable, write_residuals
from ..passes.verdicts import REACHED, write_comparison
from .frame import Course, Lesson, write_checks, write_fit, write_words

LESSON = Lesson(
    "LAD pass by pass",
    "Every weight and coefficient of 25 passes, with two predictors.",
    "Each column is a fit with the weights 1/|residual| of the column before. The + above shows "
    "passes 8 to 24.",
    "change the first price from 65 to 650. Pass 0, which is least squares, jumps. Does pass 25?",
    "No. The intercept of pass 0 jumps from 1.75 to -73.38, but pass 25 stays at 7.67, 4.33 and "
    "2.78. That price was already above the fit, and LAD asks only which side a point is on.",
    minutes=10,
)
LAYOUT = Layout(at("A4:C14"), PASSES, has_scale=False)
FINAL, TABLE, TOTAL = at("E22:E24"), ResidualTable(at("G21:L31")), at("L32")
FOLDED, ONE_FORMULA, NO_INTERCEPT = at("M1:AC1"), at("AE4:AE14"), at("AE22:AE23")
FOOT, STATUS = at("E34:AE34"), at("A21:C25")
FOOTNOTE = (
    "Blue marks a large weight. A weight never divides by less than the floor, so a residual of "
    "zero does no harm.\n"
    'The example and its layout follow "LAD regression using IRLS" by Charles Zaiontz, at '
    "real-statistics.com."
)


def write_lesson(course: Course) -> Inputs:
    sheet = Sheet(course.book, LESSON.name, LESSON.name)
    _arrange(sheet)
    inputs = write_inputs(sheet, LAYOUT.data, PRICES)
    write_checks(sheet, data_checks(LAYOUT.data))
    block = write_passes(sheet, LAYOUT, PRICES, Choice(Lad()), problem=PROBLEM)
    if course.book.add_in:
        sheet.put(ONE_FORMULA.row(-1), "LADRegWeights", "heading")
        formula = f"=LADRegWeights({LAYOUT.x},{LAYOUT.y})"
        sheet.array(ONE_FORMULA, formula, block.last.weights, "weight")
    _write_exact_fits(course, sheet, inputs, block)
    sheet.note(FOOT, FOOTNOTE)
    return inputs


def _arrange(sheet: Sheet) -> None:
    """Low rows and folded columns bring the last pass and the exact fits onto the first screen."""
    sheet.widen_all([7.7, 7.7, 7.7, 16.7, *[9.7] * (PASSES + 1), 14.7])
    folded = {"level": 1, "hidden": True}
    sheet.writer.set_column(FOLDED.left, FOLDED.left + FOLDED.width - 1, 9.7, None, folded)
    sheet.writer.set_column("AD:AD", 9.7, None, {"collapsed": True})
    refitting = LAYOUT.factors.q.left, LAYOUT.first_tries.corners[3]  # used without the add-in
    sheet.writer.set_column(*refitting, None, None, {"hidden": True})
    write_words(sheet, at("E2:AE2"), LESSON)
    for row in range(2, TOTAL.top + 1):
        sheet.heighten(row, 12)
    sheet.heighten(at("A15").top, 6)
    sheet.writer.print_area(0, 0, FOOT.top, ONE_FORMULA.left)
    sheet.writer.fit_to_pages(1, 1)


def _write_exact_fits(course: Course, sheet: Sheet, inputs: Inputs, block: Block) -> None:
    cells = LAYOUT.data if course.book.add_in else inputs.cells  # the article's own formulas
    exact = course.workings.exact_lad(LESSON.name, cells, PRICES)
    through_0 = course.workings.exact_lad(f"{LESSON.name}: no intercept", cells, PRICES, False)
    for area, heading, found in (
        (FINAL, "Exact fit", exact),
        (NO_INTERCEPT, "No intercept", through_0),
    ):
        sheet.put(area.row(-1), heading, "heading")
        sheet.put(area.column(-1), PRICES.terms[-area.height :], "label")
        if course.book.add_in:
            sheet.array(area, f"={found.formula}", found.coefficients, "result")
        else:
            write_fit(sheet, area, inputs, found)
    write_comparison(sheet, STATUS, LAYOUT, FINAL, TOTAL, REACHED)
    write_residuals(sheet, TABLE, Inputs(LAYOUT.data, PRICES, PROBLEM), FINAL, exact.coefficients)
    total = np.abs(block.last.design.residuals(exact.coefficients)).sum()
    sheet.put(TOTAL.column(-1), "Sum", "label")
    sheet.formula(TOTAL, "=" + unless(PROBLEM, f"SUM({TABLE.sizes})"), total, "result")
