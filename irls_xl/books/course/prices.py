"""The three lessons on the table of prices, with every part at its classic address."""

import numpy as np

from ...core.basics import Indices
from ...core.families import Lad
from ...core.inference.resampling import draw
from ...core.solvers.fitting import Fit, trace
from ...sheet.functions.real_statistics import LADRegCoeffSE
from ..kit.area import at
from ..kit.book import GAP, GREEN, PALE_GREEN
from ..kit.charts import points
from ..kit.data import PRICES, PROBLEM, Data, Inputs, guarded
from ..passes.block import PASSES, predictions, shade_weights, write_comparison, write_residuals
from .frame import FLOOR, Lesson, LessonSheet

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
PRICE_CELLS = Inputs(at("A4:C14", CLASSIC.name), PRICES)
WEIGHTS, FITS, SUMS, X = at("E4:AD14"), at("E16:AD18"), at("E19:AD19"), at("A21:C31")
FINAL, NO_INTERCEPT, TOTAL = at("E22:E24"), at("AE22:AE23"), at("L32")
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


def write_classic(sheet: LessonSheet) -> None:
    _write_frame(sheet)
    sheet.widen(NO_INTERCEPT.left, 14.7)
    sheet.fold(at("P1:AC1"))
    sheet.write_words(at("E2:AE2"))
    collinear = COLLINEAR, "No fit: a predictor is constant, or follows from the other."
    sheet.write_checks(*PRICE_CELLS.checks(), collinear)
    last = _write_passes(sheet)
    _write_exact_fits(sheet)
    sheet.put(at("AE3"), "LADRegWeights", "term")
    if sheet.book.add_in:
        sheet.array(at("AE4:AE14"), "LADRegWeights(A4:B14,C4:C14)", last.weights, "weight")
    else:
        sheet.note(at("AE5:AE10"), "This function would give the weights of pass 25 at once.")
    for cell, name in ("AE17", "← WRegCoeff"), ("E25", "LADRegCoeff ↑"), ("J32", "RegPredC ↑"):
        sheet.put(at(cell), name, "label")
    sheet.note(at("A34:AE34"), FOOTNOTE)
    sheet.writer.print_area("A1:AE34")


def _write_frame(sheet: LessonSheet) -> None:
    """The data and the labels. Low rows bring the cells below the passes onto the first screen."""
    sheet.widen_all([6.7, 6.7, 6.7, 12.7, *[8.2] * (PASSES + 1)])
    for row in range(2, TOTAL.top + 1):
        sheet.heighten(row, 12)
    sheet.heighten(at("A15").top, 6)
    inputs = sheet.write_inputs(PRICES, "A4")
    sheet.head(WEIGHTS, range(PASSES + 1), "pass")
    sheet.label(FITS.sized(4, 1), [*PRICES.terms, "Sum of |r|"])
    # In a cell, this label would join the data to the passes, and a sort would take both.
    look = {"width": 92, "height": 90, "line": {"none": True}, "align": {"text": "right"}}
    look |= {"font": {"bold": True, "size": 10}, "fill": {"none": True}}
    sheet.writer.insert_textbox("D4", "Weights:\n1/|r| of the pass before", look)
    if not sheet.book.add_in:
        sheet.head(X, ["X: ones", *PRICES.names[:2]], "term")
        sheet.fill(X.column(0), guarded("1"), 1, "general")
        sheet.fill(X.column(1).sized(X.height, 2), "A4", PRICES.x, "general")
        for name, cells in ("X", X.on(sheet.name)), ("y", inputs.y):
            sheet.book.writer.define_name(f"'{sheet.name}'!{name}", f"={cells:$}")


def _write_passes(sheet: LessonSheet) -> Fit:
    """Returns the last pass."""
    design, add_in = PRICES.design, sheet.book.add_in
    if not add_in:  # MINVERSE loses too many digits under the add-in's far lower floor
        vars(design)["floor"] = float(FLOOR)
    steps = list(trace(design, Lad(), PASSES))
    sheet.fill_rows(at("E20"), {"Floor": (guarded(f"{design.floor:.3G}"), design.floor)}, "tiny")
    sheet.put(at("E4:E14"), steps[0].weights, "weight")
    weights = np.transpose([step.weights for step in steps[1:]])
    sheet.fill(at("F4:AD14"), WEIGHT.format(floor="$E$20"), weights, "weight")
    shade_weights(sheet, at("F4:AD14"), marks_large=True)
    for number, step in enumerate(steps):
        formula = FIT[add_in].format(w=WEIGHTS.column(number))
        sheet.array(FITS.column(number), formula, step.coefficients, "result")
    sheet.fill(SUMS, SUM, [step.objective for step in steps])
    return steps[-1]


def _write_exact_fits(sheet: LessonSheet) -> None:
    for area, heading in (FINAL, "Exact fit"), (NO_INTERCEPT, "No intercept"):
        title = f"{sheet.name}: {heading}"
        formula, values = sheet.workings.exact_lad(title, PRICE_CELLS, area == FINAL)
        sheet.head(area, heading, "term")
        sheet.label(area, PRICES.terms[-area.height :])
        sheet.array(area, formula if sheet.book.add_in else guarded(formula), values, "result")
    write_comparison(sheet, at("M22:O26"), PRICE_CELLS, FITS.column(PASSES), FINAL, "exact fit")
    copy = PRICE_CELLS.copy_to(sheet, at("G21"), "term")
    write_residuals(sheet, copy, predictions(sheet, copy, FINAL))
    sheet.fill_rows(TOTAL, {"Sum": (guarded("SUM(L21:L31)"), sheet.stored(at("L21:L31")).sum())})


BUILD = Lesson(
    "Build it yourself",
    "Six steps that build those 25 passes.",
    "Take the six steps below. To select cells, type their address in the box above column A. "
    "Copy with Ctrl+C and Ctrl+V. Where the decimal mark is a comma, type ; for each comma in a "
    "formula, and a comma for the point.",
    minutes=15,
)
NAMES = " X is the name of A21:C31, and y of the prices."
DONE = "Well done: your pass 25 has the least sum, 44.111."
NOT_DONE = "This turns green when you are done."
STEPS, STATUS = at("E21:E26"), at("A16:C19")


def write_build(sheet: LessonSheet) -> None:
    _write_frame(sheet)
    sheet.note(at("A2:P2"), BUILD.text + ("" if sheet.book.add_in else NAMES))
    sheet.write_checks()
    fit = FIT[sheet.book.add_in].format(w="E4:E14")
    steps = {
        "Equal weights: type this in E4, and copy it to E5:E14.": "1",
        "The fit: select E16:E18, type, press Ctrl+Shift+Enter.": fit,
        "The sum of |r|: type this in E19.": SUM,
        "New weights: type this in F4, and copy it to F5:F14.": WEIGHT.format(floor=FLOOR),
        "Pass 1: copy E16:E19 to F16. The sum falls to 47.59.": "",
        "All other passes: copy F4:F19 to G4:AD19.": "",
    }
    sheet.label(STEPS, [f"Step {number + 1}" for number in range(len(steps))])
    sheet.put(STEPS, [*steps], "remark")
    sheet.put(STEPS.column(5), [*steps.values()], "code")
    for cells, style in (WEIGHTS, "weight"), (FITS, "result"), (SUMS, "number"):
        sheet.put(cells, "", style)
    is_done = "IFERROR(ABS(AD19-397/9)<0.001,FALSE)"
    sheet.writer.merge_range(*STATUS.corners, "", sheet.book.look("status"))
    sheet.fill(STATUS.cell(0), f'IF({is_done},"{DONE}","{NOT_DONE}")', NOT_DONE, "status")
    sheet.shade(STATUS, f'{STATUS.cell(0):$}="{DONE}"', PALE_GREEN)
    sheet.writer.print_area("A1:R31")


BOOTSTRAP = Lesson(
    "Standard errors",
    "The bootstrap, with ten resamples that you can change.",
    "How much would the coefficients change with another sample? The bootstrap draws 11 rows from "
    "the 11 on the sheet LAD pass by pass, with repeats allowed, and fits them by LAD. A "
    "coefficient's standard deviation over many such fits is its standard error. Ten fits only "
    "show the idea: use 500 or more in earnest.",
    "type the numbers 1 to 11 down the first yellow column. Which fit do you get? Is the slope of "
    "Color more than two standard errors away from 0?",
    "You get the fit of the original table: 7.67, 4.33 and 2.78. The slope of Color is 4.33, which "
    "is about three standard errors away from 0.",
)
RESAMPLES, SEED = 10, 2  # with this seed, no resample has two fits that tie
NO_FIT = "A resample has too few different rows for a fit."


def write_bootstrap(sheet: LessonSheet) -> None:
    rows, fits, resamples = at("B4:K14", sheet.name), at("B16:K18"), _resamples()
    sheet.lay_out([9.7, *[7.7] * RESAMPLES, GAP, 14.7, 15.7, 24])
    sheet.head(rows, [f"Draw {j + 1}" for j in range(RESAMPLES)])
    sheet.label(rows.row(0), "Rows")
    sheet.put(rows, resamples.T + 1, "input")
    no_row = f"OR(MIN({rows})<1,MAX({rows})>11,SUM({rows}-INT({rows}))>0)"
    sheet.write_checks(
        (f'{PRICE_CELLS.problem}<>""', f"Mend the data on the sheet {CLASSIC.name} first."),
        (f"COUNT({rows})<{len(rows.cells)}", "Every yellow cell needs a number."),
        (no_row, "Each row number must be a whole number from 1 to 11."),
    )
    sheet.label(fits, PRICES.terms)
    problem = PROBLEM.on(sheet.name)
    for j, resample in enumerate(resamples):
        title, data = f"{sheet.name}: draw {j + 1}", Data(PRICES.names, PRICES.values[resample])
        copy = Inputs(sheet.workings.allocate(title, *data.values.shape), data, problem)
        look_up = f"INDEX({PRICE_CELLS.cells.column(0):$row},{rows.cell(0, j):$col})"
        sheet.workings.head(copy.cells, data.names)
        sheet.workings.fill(copy.cells, copy.guarded(look_up), data.values, "general")
        sheet.write_fit(fits.column(j), sheet.workings.exact_lad(f"{title}, fitted", copy), "short")
    deviations = [sheet.stored(fits.row(j)).std(ddof=1) for j in range(fits.height)]
    sheet.fill_columns(at("M16:M18"), {"Standard error": ("STDEV(B16:K16)", deviations)}, "result")
    lacks_a_fit = f'AND({PROBLEM}="",COUNT({fits})<{len(fits.cells)})'
    sheet.status(at("B19:K19"), f'IF({lacks_a_fit},"{NO_FIT}","")', "", "warning")
    if sheet.book.add_in:
        formula = f"LADRegCoeffSE({PRICE_CELLS.x},{PRICE_CELLS.y},TRUE,,{RESAMPLES},{SEED})"
        errors = LADRegCoeffSE(PRICES.x, PRICES.y, nboots=RESAMPLES, seed=SEED)
        sheet.head(at("N16"), "LADRegCoeffSE")
        sheet.array(at("N16:N18"), formula, errors)
        sheet.note(at("O16:O18"), "It draws the ten resamples that this sheet came with.")
    drawn = [points("Fits", fits.row(1), fits.row(2), GREEN)]
    sheet.chart("M3:O14", "Ten resamples, ten fits", ("Slope of Color", "Slope of Quality"), drawn)


def _resamples() -> Indices:
    """A line for each resample, with the rows that the add-in's bootstrap draws."""
    rows = PRICES.design.canonical_order
    [counts] = draw(len(rows), RESAMPLES, SEED, batch=RESAMPLES)
    return np.sort([np.repeat(rows, line) for line in counts.astype(int)])
