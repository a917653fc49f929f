"""Two lessons on LAD's 25 passes beside its exact fit.

The first keeps every part of the worked example at its classic address.
"""

import numpy as np

from ...core.families import Lad
from ..kit.area import Area, at
from ..kit.book import GAP, GREEN, Sheet
from ..kit.charts import line
from ..kit.data import PRICES, series
from ..passes.block import (
    PASSES,
    REACHED,
    SHORT,
    Block,
    write_comparison,
    write_passes,
    write_residuals,
)
from ..passes.formulas import FamilyFormulas
from ..passes.inputs import PROBLEM, Inputs, data_checks, guarded, write_inputs
from ..passes.layout import Layout, prediction
from .frame import (
    X_AND_Y,
    Course,
    Lesson,
    lesson_sheet,
    write_checks,
    write_fit,
    write_lad,
    write_words,
)

CLASSIC = Lesson(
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
PRICE_CELLS = Inputs(LAYOUT.data.on(CLASSIC.name), PRICES, PROBLEM.on(CLASSIC.name))
FINAL, TABLE, TOTAL = at("E22:E24"), at("G21:I31"), at("L32")
FOLDED, ONE_FORMULA, NO_INTERCEPT = at("M1:AC1"), at("AE4:AE14"), at("AE22:AE23")
FOOT, STATUS = at("E34:AE34"), at("A21:C25")
FOOTNOTE = (
    "Blue marks a large weight. A weight never divides by less than the floor, so a residual of "
    "zero does no harm.\n"
    'The example and its layout follow "LAD regression using IRLS" by Charles Zaiontz, at '
    "real-statistics.com."
)
TOO_SLOW = Lesson(
    "When 25 is not enough",
    "Two tables on which the passes stop short of the minimum.",
    "No fixed number of passes is enough for all data. On the left, each pass helps only a little. "
    "On the right, least squares happens to pass through point 4, whose huge weight then pins the "
    "line. So for LAD a small step proves nothing, and serious programs use an exact method.",
    "on the right, change the y of point 4 from 7 to 8, so that least squares misses it. Does the "
    "sum start to fall?",
    "Yes. No point pins the line now, so the sum falls from the first pass, and ends within 0.02 "
    "of the minimum.",
)
SLOW = series(20, 9, 23, 13, 27, 21, 15, 33, 36)
STALLED = series(5, 6, 6, 7, 6, 12, 7)


def write_classic_lesson(course: Course) -> None:
    sheet = Sheet(course.book, CLASSIC.name, CLASSIC.name)
    _arrange(sheet)
    write_inputs(sheet, LAYOUT.data, PRICES)
    write_checks(sheet, data_checks(LAYOUT.data))
    block = write_passes(sheet, LAYOUT, PRICES, FamilyFormulas(Lad()), problem=PROBLEM)
    if course.book.add_in:
        sheet.head(ONE_FORMULA, "LADRegWeights")
        formula = f"LADRegWeights({LAYOUT.x},{LAYOUT.y})"
        sheet.array(ONE_FORMULA, formula, block.last.weights, "weight")
    _write_exact_fits(course, sheet, block)
    sheet.note(FOOT, FOOTNOTE)


def _arrange(sheet: Sheet) -> None:
    """Low rows and folded columns bring the last pass and the exact fits onto the first screen."""
    sheet.widen_all([7.7, 7.7, 7.7, 16.7, *[9.7] * (PASSES + 1), 14.7])
    folded = {"level": 1, "hidden": True}
    sheet.writer.set_column(FOLDED.left, FOLDED.left + FOLDED.width - 1, 9.7, None, folded)
    sheet.writer.set_column("AD:AD", 9.7, None, {"collapsed": True})
    refitting = LAYOUT.qr.q.left, LAYOUT.unrefined.corners[3]  # used without the add-in
    sheet.writer.set_column(*refitting, None, None, {"hidden": True})
    write_words(sheet, at("E2:AE2"), CLASSIC)
    for row in range(2, TOTAL.top + 1):
        sheet.heighten(row, 12)
    sheet.heighten(at("A15").top, 6)
    sheet.writer.print_area(0, 0, FOOT.top, ONE_FORMULA.left)
    sheet.writer.fit_to_pages(1, 1)


def _write_exact_fits(course: Course, sheet: Sheet, block: Block) -> None:
    cells = PRICE_CELLS.cells
    exact = course.workings.exact_lad(CLASSIC.name, cells, PRICES)
    through_0 = course.workings.exact_lad(f"{CLASSIC.name}: no intercept", cells, PRICES, False)
    for area, heading, found in (
        (FINAL, "Exact fit", exact),
        (NO_INTERCEPT, "No intercept", through_0),
    ):
        sheet.head(area, heading)
        sheet.label(area, PRICES.terms[-area.height :])
        if course.book.add_in:
            sheet.array(area, found.formula, found.values, "result")
        else:
            write_fit(sheet, area, PROBLEM, found)
    write_comparison(sheet, STATUS, LAYOUT, FINAL, TOTAL, REACHED)
    write_residuals(sheet, TABLE, PRICE_CELLS, FINAL, exact.values)
    total = np.abs(block.last.design.residuals(exact.values)).sum()
    sheet.label(TOTAL, "Sum")
    sheet.fill(TOTAL, guarded(PROBLEM, f"SUM({TABLE.column(5)})"), total, "result")


def write_slow_lesson(course: Course) -> None:
    one_case = [*X_AND_Y, *[10.7] * 5]
    sheet = lesson_sheet(course.book, TOO_SLOW, [*one_case, GAP, *one_case])
    slow = write_inputs(sheet, at("A5:B13"), SLOW)
    stalled = write_inputs(sheet, at("J5:K11"), STALLED)
    write_checks(sheet, [*data_checks(slow.cells), *data_checks(stalled.cells)])
    _write_case(course, sheet, "A slow case", slow, at("F4:G6"))
    _write_case(course, sheet, "A stalled case", stalled, at("O4:P6"))


def _write_case(course: Course, sheet: Sheet, title: str, inputs: Inputs, answers: Area) -> None:
    block = course.workings.add(title, inputs, FamilyFormulas(Lad()))
    layout, last, exact = block.layout, answers.sized(2, 1), answers.column(1).sized(2, 1)
    sheet.head(answers, [f"Pass {PASSES}", "Exact"])
    sheet.label(answers, ["Intercept", "Slope", "Sum of |residuals|"])
    write_fit(sheet, last, inputs.problem, block.result)
    sheet.fill(last.row(2), f"{layout.objectives.column(PASSES)}", block.last.objective, "result")

    best = write_lad(course, sheet, exact, inputs, title)
    least = np.abs(block.last.design.residuals(best)).sum()
    residuals = f"{inputs.y}-({prediction(inputs.x, exact)})"
    sheet.array(exact.row(2), f"SUM(ABS({residuals}))", least, "result")
    write_comparison(sheet, answers.cell(3, -2).sized(2, 5), layout, exact, exact.row(2), SHORT)

    workings, level = course.workings.sheet, course.workings.allocate(f"{title}: the chart", 2, 2)
    workings.head(level, ["Pass", "Minimum"])
    workings.put(level.column(0), [0, PASSES])
    workings.fill(level.column(1), f"{exact.row(2).on(sheet.name):$}", [least, least])
    drawn = [
        line("IRLS", layout.numbers, layout.objectives),
        line("Minimum", level.column(0), level.column(1), GREEN, "dash"),
    ]
    area, axes = answers.cell(5, -2).sized(11, 5), ("Pass", "Sum of |residuals|")
    course.charts.add(sheet, area, title, axes, drawn, x_range=(0, PASSES), legend="right")
