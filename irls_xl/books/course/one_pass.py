"""Two lessons that work out one pass in view, and move the fit as the reader picks the next."""

import numpy as np

from ...core.families import Lad
from ...core.families.glm import Binomial
from ..kit.area import Area, at
from ..kit.book import GAP, GREEN, GREY, ORANGE, Sheet
from ..kit.charts import Series, line, points
from ..kit.data import ONE_TOO_LOW, data_of
from ..passes.block import PASSES
from ..passes.formulas import FamilyFormulas
from ..passes.glm import GlmBlock
from ..passes.inputs import Inputs, data_checks, write_inputs
from .frame import (
    FLOOR,
    X_AND_Y,
    Course,
    Lesson,
    lesson_sheet,
    write_checks,
    write_columns,
    write_line_before,
    write_pass_picker,
    write_rows,
    write_weighted_line,
)
from .live_charts import Curves

WATCH = Lesson(
    "Watch the line",
    "Repeating that pass is iteratively reweighted least squares (IRLS). It ends at the LAD line.",
    "Repeat that pass, and you have iteratively reweighted least squares (IRLS). Each pass takes "
    "its weights from the line of the pass before. In the chart, a larger point has more weight. "
    f"A weight divides by no less than a floor of {FLOOR}, so that a residual of 0 does no harm.",
    "click the cell beside Pass, and pick 0, 1, 2, 5, 10 and 25. What happens to the slope, and to "
    "the sum of |r|? Which points grow?",
    "The slope rises from 0.90 to 1.83 by pass 10, and the sum falls from 33.09 to 25.16. Points 3 "
    "and 9 grow, until the line goes through them: a LAD line rests on two of its points.",
    minutes=10,
)
LOGISTIC = Lesson(
    "Logistic regression",
    "The same loop fits an S-curve to outcomes that are yes or no.",
    "Ten made-up patients took a dose of a drug, and were cured (y = 1) or not (y = 0). The chance "
    "of a cure is p = 1/(1 + exp(−η)), where η = intercept + slope × dose. Each pass fits a line "
    "to the working response z = η + (y − p)/w, with the weights w = p × (1 − p). Pass 0 takes "
    "p = 0.25 or 0.75, so all its weights are the same.",
    "pick the passes 1 to 5. Which patients get the most weight? Then change the 0 at dose 6 to 1, "
    "and go on to pass 10. Why does the curve never settle?",
    "The patients at the doses 5 and 6 weigh most, because their p is nearest to 0.5. The slope "
    "settles at 1.30. After the change, the dose separates the cured from the others. A steeper "
    "curve then always fits better, so the likelihood has no maximum to reach.",
)
PATIENTS = data_of(Dose=list(range(1, 11)), Cured=[0, 0, 0, 0, 1, 0, 1, 1, 1, 1])
PASS, OLD, LOGISTIC_PASSES = at("E3"), at("D16:D17"), 10
CURVE_POINTS = 46
# A chart cannot take a point's size from a cell, so there is a series for each range of weights.
SIZES = {0: 3, 0.125: 5, 0.25: 7, 0.5: 9, 1: 11, 2: 14, 8: 18, 100: 24}  # by the least weight


def write_watch_lesson(course: Course) -> None:
    sheet = lesson_sheet(course.book, WATCH, [*X_AND_Y, 9.7, 11.7, 9.7, GAP, 66, 33])
    inputs = write_inputs(sheet, at("A5:B14"), ONE_TOO_LOW)
    write_checks(sheet, [*data_checks(inputs.cells), write_pass_picker(sheet, PASS, PASSES)])
    block = course.workings.add(WATCH.name, inputs, FamilyFormulas(Lad()))
    layout, (before, shown, *_), weights = block.layout, block.steps, at("E5:E14")
    write_line_before(sheet, OLD, layout.coefficients, PASS)
    columns = {
        "Old r": (f'IF({PASS:$}=0,"",B5-($D$16+$D$17*A5))', before.residuals),
        "Weight": (f"IF({PASS:$}=0,1,1/MAX(ABS(D5),{FLOOR}))", shown.weights),
        "New r": ("B5-($F$17+$F$18*A5)", shown.residuals),
    }
    write_columns(sheet, at("D5:D14"), columns)
    fit = write_weighted_line(sheet, at("F15"), inputs.x, inputs.y, weights)
    write_rows(sheet, at("F19"), {"Sum of |r|": ("SUMPRODUCT(ABS(F5:F14))", shown.objective)})

    curves = Curves(course.workings, inputs, 3)
    drawn = [
        curves.line("This pass", fit, GREEN),
        curves.line("Pass 0", layout.coefficients, ORANGE, "dash"),
        curves.line(f"Pass {PASSES}", layout.last, GREY, "solid", 1),
        *_sized_points(course, inputs, weights.on(sheet.name)),
    ]
    course.charts.add(sheet, at("H3:H19"), "The line and its weights", ("x", "y"), drawn)
    drawn = [line("", layout.numbers, layout.objectives), points("", PASS, at("F19"), GREEN, 10)]
    title, axes = "No pass raises the sum", ("Pass", "Sum of |r|")
    course.charts.add(sheet, at("I3:I19"), title, axes, drawn, x_range=(0, PASSES))


def _sized_points(course: Course, inputs: Inputs, weights: Area) -> list[Series]:
    """A point is in each series whose least weight it reaches, and the largest covers the rest."""
    sheet = course.workings.sheet
    room = course.workings.allocate(f"{WATCH.name}: y, by weight", weights.height, len(SIZES))
    sheet.head(room, [*SIZES])
    is_heavy = sheet.stored(weights)[:, None] >= [*SIZES]
    values = np.where(is_heavy, inputs.data.y[:, None].astype(object), "#N/A")
    formula = f"IF({weights.row(0):$col}>={room.cell(-1):$row},{inputs.y.row(0):$col},NA())"
    sheet.fill(room, formula, values)
    return [points("", inputs.x, room.column(j), size=n) for j, n in enumerate(SIZES.values())]


def write_logistic_lesson(course: Course) -> None:
    sheet = lesson_sheet(course.book, LOGISTIC, [*X_AND_Y, 10.7, 10.7, 10.7, 10.7, GAP, 84])
    inputs = write_inputs(sheet, at("A5:B14"), PATIENTS)
    layout = course.workings.layout(LOGISTIC.name, PATIENTS, LOGISTIC_PASSES)
    glm = GlmBlock(Binomial(), layout, PATIENTS)
    pass_check = write_pass_picker(sheet, PASS, LOGISTIC_PASSES)
    write_checks(sheet, [*data_checks(inputs.cells), *glm.checks(inputs.y), pass_check])
    inputs.copy_to(course.workings.sheet, glm.layout.data)
    glm.write(course.workings.sheet)
    fit = _write_logistic_pass(sheet, inputs, glm)
    glm.write_verdict(sheet, at("A19:I19"), f"By pass {LOGISTIC_PASSES} the curve has settled.")

    curves, drawn = Curves(course.workings, inputs, 2, CURVE_POINTS), []
    for name, cells, colour in ("This pass", fit, GREEN), ("Pass 0", layout.coefficients, ORANGE):
        a, b = sheet.stored(cells.sized(2, 1))
        formula = f"1/(1+EXP(-({cells.cell(0):$}+{cells.cell(1):$}*{curves.x.cell(0)})))"
        chances = curves.add(name, formula, glm.family.mean(a + b * curves.x_values))
        drawn.append(line(name, curves.x, chances, colour))
    drawn.append(points("Data", inputs.x, inputs.y))
    title, axes = "The S-curve at this pass", ("Dose", "Chance of a cure")
    course.charts.add(sheet, at("I3:I18"), title, axes, drawn, y_range=(0, 1), legend="right")


def _write_logistic_pass(sheet: Sheet, inputs: Inputs, glm: GlmBlock) -> Area:
    """Returns the cells of the line. Where p rounds to 0 or 1, (y − p)/w is given its limit."""
    means, responses = glm.before(1)
    write_line_before(sheet, OLD, glm.layout.coefficients, PASS)
    columns = {
        "Old η": (f"IF({PASS:$}=0,LN((B5+0.5)/(1.5-B5)),$D$16+$D$17*A5)", glm.family.link(means)),
        "Old p": ("1/(1+EXP(-D5))", means),
        "Weight w": ("E5*(1-E5)", glm.steps[1].weights),
        "Response z": ("IF(F5=0,D5+SIGN(D5),D5+(B5-E5)/F5)", responses),
    }
    write_columns(sheet, at("D5:D14"), columns)
    return write_weighted_line(sheet, at("G15"), inputs.x, at("G5:G14"), at("F5:F14"), "z")
