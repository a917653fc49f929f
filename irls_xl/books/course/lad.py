"""Lesson: LAD's 25 passes beside its exact fit, with every part at its classic address."""

import numpy as np

from ...core.families import Lad
from ...core.solvers.fitting import Fit, trace
from ..kit.area import at
from ..kit.book import Sheet
from ..kit.data import PRICES
from ..passes.block import PASSES, shade_weights, write_comparison, write_residuals
from ..passes.inputs import PROBLEM, Inputs, data_checks, guarded, write_inputs
from .frame import FLOOR, Course, Lesson, write_checks, write_fit, write_words

CLASSIC = Lesson(
    "LAD pass by pass",
    "Every weight and coefficient of 25 passes, with two predictors.",
    "Each column is a weighted least-squares fit, whose coefficients stand below its weights. The "
    "+ above shows passes 11 to 24.",
    "change the first price from 65 to 650. Does pass 0 jump? Does pass 25? Then change C10 to 50. "
    "Are 25 passes enough?",
    "The intercept of pass 0 jumps from 1.75 to -73.38, but pass 25 stays at 7.67, 4.33 and 2.78. "
    "With 50 in C10, pass 25 has the intercept 11.10 and the exact fit 17.50. No fixed number of "
    "passes is enough for all data, which is why serious programs use an exact method.",
    minutes=10,
)
PRICE_CELLS = Inputs(at("A4:C14").on(CLASSIC.name), PRICES, PROBLEM.on(CLASSIC.name))
WEIGHTS, FITS, SUMS, X = at("E4:AD14"), at("E16:AD18"), at("E19:AD19"), at("A21:C31")
FINAL, NO_INTERCEPT, TABLE, TOTAL = at("E22:E24"), at("AE22:AE23"), at("G21:I31"), at("L32")
# The formulas of the first pass that has them. The sheet Build it yourself asks for the same.
WEIGHT = "=1/MAX(ABS($C4-(E$16+$A4*E$17+$B4*E$18)),{floor})"
FIT = {  # by `add_in`
    True: "=WRegCoeff($A4:$B14,$C4:$C14,{w})",
    False: "=MMULT(MINVERSE(MMULT(TRANSPOSE(X),{w}*X)),MMULT(TRANSPOSE(X),{w}*y))",
}
SUM = "=SUMPRODUCT(ABS($C4:$C14-(E16+$A4:$A14*E17+$B4:$B14*E18)))"
COLLINEAR = "IFERROR(ABS(CORREL(A4:A14,B4:B14))>0.999999,TRUE)"
FOOTNOTE = (
    "Blue marks a large weight. A weight never divides by less than the floor, so a residual of "
    "zero does no harm. LADRegCoeff, LADRegWeights, WRegCoeff and RegPredC are functions of the "
    "irls_xl add-in, each named beside the cells that it can fill.\n"
    'The example and its layout follow "LAD regression using IRLS" by Charles Zaiontz, at '
    "real-statistics.com."
)


def write_lesson(course: Course) -> None:
    sheet = classic_sheet(course, CLASSIC)
    sheet.widen(NO_INTERCEPT.left, 14.7)
    sheet.fold(at("P1:AC1"))
    write_words(sheet, at("E2:AE2"), CLASSIC)
    collinear = COLLINEAR, "No fit: a predictor is constant, or follows from the other."
    write_checks(sheet, [*data_checks(PRICE_CELLS.cells), collinear])
    last = _write_passes(sheet)
    _write_exact_fits(course, sheet)
    sheet.put(at("AE3"), "LADRegWeights", "term")
    if course.book.add_in:
        sheet.array(at("AE4:AE14"), "LADRegWeights(A4:B14,C4:C14)", last.weights, "weight")
    else:
        sheet.note(at("AE5:AE10"), "This function would give the weights of pass 25 at once.")
    for cell, name in ("AE17", "← WRegCoeff"), ("E25", "LADRegCoeff ↑"), ("J32", "RegPredC ↑"):
        sheet.put(at(cell), name, "label")
    sheet.note(at("A34:AE34"), FOOTNOTE)
    sheet.writer.print_area("A1:AE34")


def classic_sheet(course: Course, lesson: Lesson) -> Sheet:
    """The data and the labels. Low rows bring the cells below the passes onto the first screen."""
    sheet = Sheet(course.book, lesson.name, lesson.name)
    sheet.widen_all([6.7, 6.7, 6.7, 12.7, *[8.2] * (PASSES + 1)])
    for row in range(2, TOTAL.top + 1):
        sheet.heighten(row, 12)
    sheet.heighten(at("A15").top, 6)
    sheet.writer.fit_to_pages(1, 1)
    inputs = write_inputs(sheet, at("A4:C14"), PRICES)
    sheet.head(WEIGHTS, range(PASSES + 1), "pass")
    sheet.label(FITS.sized(4, 1), [*PRICES.terms, "Sum of |r|"])
    # In a cell, this label would join the data to the passes, and a sort would take both.
    look = {"width": 92, "height": 90, "line": {"none": True}, "align": {"text": "right"}}
    look |= {"font": {"bold": True, "size": 10}, "fill": {"none": True}}
    sheet.writer.insert_textbox("D4", "Weights:\n1/|r| of the pass before", look)
    if not course.book.add_in:
        sheet.head(X, ["X: ones", *PRICES.names[:2]], "term")
        sheet.fill(X.column(0), guarded(PROBLEM, "1"), np.ones(X.height), "general")
        sheet.fill(X.column(1).sized(X.height, 2), "A4", PRICES.x, "general")
        for name, cells in ("X", X.on(sheet.name)), ("y", inputs.y):
            course.book.writer.define_name(f"'{sheet.name}'!{name}", f"={cells:$}")
    return sheet


def _write_passes(sheet: Sheet) -> Fit:
    """Returns the last pass."""
    design, add_in = PRICES.design, sheet.book.add_in
    if not add_in:  # MINVERSE loses too many digits under the add-in's far lower floor
        vars(design)["floor"] = float(FLOOR)
    steps = list(trace(design, Lad(), PASSES))
    sheet.label(at("E20"), "Floor")
    sheet.fill(at("E20"), guarded(PROBLEM, f"{design.floor:.3G}"), design.floor, "tiny")
    sheet.put(at("E4:E14"), steps[0].weights, "weight")
    weights = np.transpose([step.weights for step in steps[1:]])
    sheet.fill(at("F4:AD14"), WEIGHT.format(floor="$E$20"), weights, "weight")
    shade_weights(sheet, at("F4:AD14"), marks_large=True)
    for number, step in enumerate(steps):
        formula = FIT[add_in].format(w=WEIGHTS.column(number))
        sheet.array(FITS.column(number), formula, step.coefficients, "result")
    sheet.fill(SUMS, SUM, [step.objective for step in steps])
    return steps[-1]


def _write_exact_fits(course: Course, sheet: Sheet) -> None:
    for area, heading in (FINAL, "Exact fit"), (NO_INTERCEPT, "No intercept"):
        title = f"{CLASSIC.name}: {heading}"
        found = course.workings.exact_lad(title, PRICE_CELLS.cells, PRICES, area == FINAL)
        sheet.head(area, heading, "term")
        sheet.label(area, PRICES.terms[-area.height :])
        if course.book.add_in:
            sheet.array(area, found.formula, found.values, "result")
        else:
            write_fit(sheet, area, found)
    write_comparison(sheet, at("M22:O26"), PRICE_CELLS, FITS.column(PASSES), FINAL, "exact fit")
    write_residuals(sheet, TABLE, PRICE_CELLS, FINAL, sheet.stored(FINAL))
    sheet.label(TOTAL, "Sum")
    total = sheet.stored(TABLE.column(5)).sum()
    sheet.fill(TOTAL, guarded(PROBLEM, f"SUM({TABLE.column(5)})"), total, "result")
