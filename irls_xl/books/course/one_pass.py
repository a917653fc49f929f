"""Two lessons that work out one pass in view, and move the fit as the reader picks the next."""

from dataclasses import replace

from ...core.families import Lad
from ...core.families.glm import Binomial
from ..kit.area import at
from ..kit.book import GAP, GREEN, Sheet
from ..kit.charts import line, points
from ..kit.data import ONE_TOO_LOW, data_of
from ..passes.block import PASSES, Block
from ..passes.formulas import FamilyFormulas
from ..passes.glm import GlmBlock
from ..passes.inputs import PROBLEM, Inputs, data_checks, guarded, write_inputs
from ..passes.layout import write_textbook_fit
from .frame import X_AND_Y, Course, Lesson, lesson_sheet, write_checks, write_pass_picker
from .live_charts import Curves, at_pass

WATCH = Lesson(
    "Watch the line",
    "Iteratively reweighted least squares (IRLS) finds the LAD line, one pass at a time.",
    "IRLS, or iteratively reweighted least squares, finds the LAD line in passes. Pass 0 is least "
    "squares. Each later pass takes every point's residual, which is its height above the line "
    "before. It gives the point the weight 1/|residual|, and fits again. Click a weight to see "
    "its formula.",
    "click the cell beside Pass, and pick 1, 2, 3, 5 and 10. Which point gets the least weight? "
    "What happens to the slope, and to the sum of |residuals|?",
    "The last point gets the least weight, 0.08 in pass 1, because it is furthest from the line. "
    "The slope rises from 0.90 to 1.83 by pass 10, and the sum falls from 33.09 to 25.16.",
    minutes=10,
)
LOGISTIC = Lesson(
    "Logistic regression",
    "The same loop fits an S-curve to outcomes that are yes or no.",
    "Ten made-up patients took a dose of a drug, and were cured (y = 1) or not (y = 0). The chance "
    "of a cure is p = 1/(1 + exp(−η)), where η = intercept + slope × dose. Each pass fits a line "
    "to the working response z = η + (y − p)/w, with the weights w = p × (1 − p). Pass 0 starts "
    "from p = 0.25 or 0.75.",
    "pick the passes 1 to 5. Which patients get the most weight? Then change the 0 at dose 6 to 1, "
    "and go on to pass 10. Why does the curve never settle?",
    "The patients at the doses 5 and 6 weigh most, because their p is nearest to 0.5. The slope "
    "settles at 1.30. After the change, the dose separates the cured from the others. A steeper "
    "curve then always fits better, so the likelihood has no maximum to reach.",
    minutes=10,
)
PATIENTS = data_of(Dose=list(range(1, 11)), Cured=[0, 0, 0, 0, 1, 0, 1, 1, 1, 1])
PASS, LOGISTIC_PASSES = at("E3"), 10
CURVE_POINTS = 46


def write_watch_lesson(course: Course) -> None:
    sheet = lesson_sheet(course.book, WATCH, [*X_AND_Y, 14.7, 9.7, 13.7, GAP, 58, 33])
    inputs = write_inputs(sheet, at("A5:B14"), ONE_TOO_LOW)
    write_checks(sheet, [*data_checks(inputs.cells), write_pass_picker(sheet, PASS, PASSES)])
    block = course.workings.add(WATCH.name, inputs, FamilyFormulas(Lad()))
    _write_lad_pass(sheet, inputs, block)

    curves = Curves(course.workings, inputs, PASSES + 2)
    trail = curves.trail(block.layout.coefficients, PASS)
    unseen = replace(curves.line("Last line", block.layout.last), name="", look={})
    drawn = [*trail, points("Data", inputs.x, inputs.y), unseen]  # the last holds the axes still
    course.charts.add(sheet, at("H3:H19"), "The line at this pass", ("x", "y"), drawn)

    drawn = [
        line("", block.layout.numbers, block.layout.objectives),
        points("This pass", PASS, at("F18"), GREEN, size=10),
    ]
    title, axes = "No pass raises the sum", ("Pass", "Sum of |residuals|")
    course.charts.add(sheet, at("I3:I19"), title, axes, drawn, x_range=(0, PASSES))


def _write_lad_pass(sheet: Sheet, inputs: Inputs, block: Block) -> None:
    """The pass is worked out in view. Only the line before it comes from the hidden sheet."""
    before, weights, after, fit = at("D5:D14"), at("E5:E14"), at("F5:F14"), at("F16:F17")
    x, y, shown = inputs.x.row(0), inputs.y.row(0), block.steps[0]
    intercept, slope = (at_pass(block.layout.coefficients.row(j), f"{PASS:$}-1") for j in (0, 1))
    weight = block.formulas.weight(f"{before.row(0)}", "", f"{block.layout.floor:$}")
    sheet.put(at("D4:F4"), ["Residual before", "Weight", "Residual after"], "heading")
    sheet.fill(before, f'IF({PASS:$}=0,"",{y}-({intercept}+{slope}*{x}))', [""] * before.height)
    sheet.fill(weights, f"IF({PASS:$}=0,1,{weight})", shown.weights, "weight")
    sheet.fill(after, f"{y}-({fit.row(0):$}+{fit.row(1):$}*{x})", shown.residuals)
    sheet.put(at("E16:E18"), ["Intercept", "Slope", "Sum of |residuals|"], "label")
    write_textbook_fit(sheet, fit, inputs.x, inputs.y, weights, shown.coefficients, PROBLEM)
    sheet.array(fit.row(2), guarded(PROBLEM, f"SUM(ABS({after}))"), shown.objective, "result")


def write_logistic_lesson(course: Course) -> None:
    sheet = lesson_sheet(course.book, LOGISTIC, [*X_AND_Y, 10.7, 10.7, 10.7, 10.7, GAP, 86])
    inputs = write_inputs(sheet, at("A5:B14"), PATIENTS)
    layout = course.workings.layout(LOGISTIC.name, PATIENTS, LOGISTIC_PASSES)
    glm = GlmBlock(Binomial(), layout, PATIENTS)
    pass_check = write_pass_picker(sheet, PASS, LOGISTIC_PASSES)
    write_checks(sheet, [*data_checks(inputs.cells), *glm.checks(inputs.y), pass_check])
    inputs.copy_to(course.workings.sheet, glm.layout.data)
    glm.write(course.workings.sheet)
    _write_logistic_pass(sheet, inputs, glm)
    glm.write_verdict(sheet, at("A19:I19"), f"By pass {LOGISTIC_PASSES} the curve has settled.")

    curves = Curves(course.workings, inputs, LOGISTIC_PASSES + 1, CURVE_POINTS)
    drawn = curves.trail(layout.coefficients, PASS, "1/(1+EXP(-({})))", glm.family.mean)
    drawn.append(points("Data", inputs.x, inputs.y))
    title, axes = "The S-curve at this pass", ("Dose", "Chance of a cure")
    course.charts.add(sheet, at("I3:I18"), title, axes, drawn, y_range=(0, 1), legend="right")


def _write_logistic_pass(sheet: Sheet, inputs: Inputs, glm: GlmBlock) -> None:
    """The pass is worked out in view. Only the p before it comes from the hidden sheet."""
    means, etas, weights, responses = (at(f"{column}5:{column}14") for column in "DEFG")
    shown, (first_means, first_responses), fit = glm.steps[0], glm.before(0), at("G16:G17")
    y, p, eta, w = (cells.row(0) for cells in (inputs.y, means, etas, weights))
    sheet.put(at("D4:G4"), ["p before", "η before", "Weight w", "Response z"], "heading")
    sheet.fill(means, at_pass(glm.means.row(0), f"{PASS:$}", "$col"), first_means)
    sheet.fill(etas, glm.templates.eta.format(mu=p), glm.family.link(first_means))
    sheet.fill(weights, glm.templates.variance.format(mu=p), shown.weights)
    sheet.fill(responses, f"{eta}+({y}-{p})/{w}", first_responses)
    sheet.put(at("F16:F18"), ["Intercept", "Slope", "Deviance = −2 ln(likelihood)"], "label")
    write_textbook_fit(sheet, fit, inputs.x, responses, weights, shown.coefficients, PROBLEM)
    sheet.fill(fit.row(2), at_pass(glm.layout.objectives, f"{PASS:$}"), shown.objective, "result")
