"""Three lessons that set families side by side: in a table, and at one fixed scale on data."""

from dataclasses import replace

import numpy as np

from ...core.basics import Array
from ...core.families import Bisquare, Cauchy, Huber, Lad, Logistic, Normal, StudentT
from ...core.families.family import Family
from ..kit.area import Area, at
from ..kit.book import BLUE, GAP, GREEN, NAVY, ORANGE, Sheet
from ..kit.charts import add_chart, line, points
from ..kit.data import ONE_TOO_LOW
from ..passes.block import LAG, PASSES, TOLERANCE, Block, write_verdict
from ..passes.formulas import FamilyFormulas
from ..passes.inputs import Inputs, data_checks, positive_check, write_inputs, write_problem
from .frame import X_AND_Y, Course, Lesson, lesson_sheet, write_checks, write_pass_picker
from .live_charts import Curves, at_pass

FAMILIES = Lesson(
    "Families",
    "The loss, the pull and the weight of each family, in one table.",
    "A family is a choice of loss, the price of e = residual / scale. The slope of the loss is the "
    "point's pull, called psi, and its weight is psi / e.",
    "type 10 for e, and then 100. Whose pull keeps growing, whose stays level, and whose fades?",
    "Only the pull of least squares keeps growing. It stays at 1 for LAD and logistic, and at "
    "1.345 for Huber. It fades for Cauchy and t, and is exactly 0 for the bisquare.",
    minutes=5,
)
# Each family's name, and the colour and the dashes of its line.
LOOKS = {
    "ols": ("Least squares", ORANGE, "dash"),
    "lad": ("LAD", NAVY, "solid"),
    "huber": ("Huber", GREEN, "solid"),
    "bisquare": ("Bisquare", BLUE, "long_dash"),
    "cauchy": ("Cauchy", "#CC79A7", "solid"),
    "t": ("t", "#000000", "square_dot"),
    "logistic": ("Logistic", "#E69F00", "solid"),
}
IN_WORDS = [  # each family's param, loss, pull and weight
    (Normal(), "", "e²/2", "e", "1"),
    (Lad(), "", "|e|", "sign(e)", "1/|e|"),
    (
        Huber(),
        ", c = 1.345",
        "e²/2 within c, then c (|e| − c/2)",
        "e within c, then c sign(e)",
        "1 within c, then c/|e|",
    ),
    (
        Bisquare(),
        ", c = 4.685",
        "c²/6 × (1 − (1 − (e/c)²)³) within c, then c²/6",
        "e (1 − (e/c)²)² within c, then 0",
        "(1 − (e/c)²)² within c, then 0",
    ),
    (Cauchy(), "", "ln(1 + e²)", "2e/(1 + e²)", "2/(1 + e²)"),
    (StudentT(), ", v = 4", "(v + 1)/2 × ln(1 + e²/v)", "(v + 1) e/(v + e²)", "(v + 1)/(v + e²)"),
    (Logistic(), "", "2 ln cosh(e/2)", "tanh(e/2)", "tanh(e/2)/e"),
]
E, AT = at("I3"), 2
TABLE = at("A5:I11")
GRID = np.arange(1, 61) / 10  # every loss is symmetric, so the charts show e above 0
CHARTS = {"Loss": ("A12:B21", 8), "Pull (psi)": ("C12:D21", 2), "Weight": ("E12:I21", 2)}
HUBER = Lesson(
    "Huber and bisquare",
    "Huber's loss caps the pull of a far point, and the bisquare drops it.",
    "Here e = residual / scale, and the scale is the size of a typical residual. We hold it fixed, "
    "so that you can add up the loss yourself. Huber's weight is 1 up to |e| = c, and c/|e| "
    "beyond. The bisquare weight falls to 0 at |e| = c. Both lines start at least squares, and "
    "the weights that you see make the next pass.",
    "pick the passes 1, 2, 3 and 25. Which line lets go of the last point? At pass 25, change the "
    "last y from 3 to -5. Does either line move? Then type 100 for Huber's c.",
    "The bisquare gives the last point the weight 0, and its slope is 1.89. Huber's line still "
    "feels a pull, and has 1.72. Neither line moves for -5, because the one pull is capped and the "
    "other is 0. With c = 100 every Huber weight is 1, which is least squares.",
    minutes=5,
)
LIKELIHOOD = Lesson(
    "Likelihood",
    "Regression with Cauchy, t and logistic errors.",
    "Each distribution of the errors has its own loss, and so its own weights. The line with the "
    "least sum of losses makes the data most likely. A distribution with heavier tails expects "
    "wild values, and gives them less weight. Here e = residual / scale, the scale is fixed, and "
    "v is the degrees of freedom of t.",
    "which of the three lines does the last point pull furthest? Type 1 for v, and compare t with "
    "Cauchy. Then type 1000. Which line is t close to now?",
    "The last point pulls the logistic line furthest, since that distribution has the lightest "
    "tails. With v = 1, t is the Cauchy distribution, and the two agree in every cell. With "
    "v = 1000, t is almost the normal distribution, and its line is close to least squares.",
    minutes=5,
)
PASS, SCALE, SIGMA = at("B3"), at("F3"), 1.5
SETTLED = f"By pass {PASSES} every line has settled."
MOVING = f"At pass {PASSES} a line is still moving."
NO_WEIGHT = "Too few points have any weight for a line. Use a larger scale or a larger c."


def write_families_lesson(course: Course) -> None:
    sheet = lesson_sheet(course.book, FAMILIES, [18, 37, 27, 25, 3, 9.7, 9.7, 9.7, 9.7], rows=21)
    sheet.control(E, "e", AT)
    write_problem(sheet, [(f"IF(ISNUMBER({E}),{E}=0,TRUE)", "e must be a number other than 0.")])
    sheet.put(at("A4:F4"), ["Family", *CHARTS, "", ""], "left heading")
    sheet.put(at("G4:I4"), ["Loss at e", "Pull at e", "Weight at e"], "term")
    for index, (family, param, *words) in enumerate(IN_WORDS):
        cells = TABLE.row(index)
        sheet.put(cells.cell(0), LOOKS[family.name][0] + param, "bold")
        sheet.put(cells.column(1).sized(1, 3), words)
        _write_numbers(sheet, cells.column(6), family)
    _draw_curves(course, sheet)


def _values(family: Family, e: Array) -> list[Array]:
    return [family.rho(e), family.psi(e), family.weight(e)]


def _write_numbers(sheet: Sheet, first: Area, family: Family) -> None:
    formulas = FamilyFormulas(family)
    # The sheets of passes show least squares as the plain sum of squares.
    loss = f"{E}^2/2" if family.power == 2 else formulas.loss_at(E)
    texts = [loss, f"{first.column(2)}*{E}", formulas.weight_at(E)]
    sheet.formulas(first.sized(1, 3), texts, _values(family, np.array([float(AT)])))


def _draw_curves(course: Course, sheet: Sheet) -> None:
    """These curves depend on no cell, so they are plain numbers."""
    workings = course.workings
    for kind, (name, (area, top)) in enumerate(CHARTS.items()):
        room = workings.allocate(f"{FAMILIES.name}: {name}", len(IN_WORDS) + 1, len(GRID))
        workings.sheet.label(room.row(0), "e")
        workings.sheet.put(room.row(0), GRID)
        drawn = []
        for index, (family, *_) in enumerate(IN_WORDS, 1):
            label, colour, dashes = LOOKS[family.name]
            workings.sheet.label(room.row(index), label)
            workings.sheet.put(room.row(index), _values(family, GRID)[kind])
            drawn.append(line(label, room.row(0), room.row(index), colour, dashes))
        legend = "right" if kind == 0 else "none"
        add_chart(sheet, at(area), "", ("e", name), drawn, (0, 6), (0, top), legend)


def write_huber_lesson(course: Course) -> None:
    _write_lesson(course, HUBER, [Huber(), Bisquare()], "c", shown=0)


def write_likelihood_lesson(course: Course) -> None:
    _write_lesson(course, LIKELIHOOD, [Cauchy(), StudentT(), Logistic()], "v", shown=PASSES)


def _write_lesson(
    course: Course, lesson: Lesson, families: list[Family], param: str, shown: int
) -> None:
    widths = [*X_AND_Y, *[6.7, 7.7, 7.7, GAP] * len(families), 135 - 27 * len(families)]
    sheet = lesson_sheet(course.book, lesson, widths)
    inputs = write_inputs(sheet, at("A6:B15"), ONE_TOO_LOW)
    sheet.control(SCALE, "Scale", SIGMA)
    pass_check = write_pass_picker(sheet, PASS, PASSES, shown)
    checks = [*data_checks(inputs.cells), pass_check, positive_check(SCALE, "The scale")]
    curves, drawn, blocks = Curves(course.workings, inputs, len(families) + 1), [], []
    for index, family in enumerate(families):
        table, (name, *look) = at("D6:F15").column(4 * index).sized(10, 3), LOOKS[family.name]
        formulas = FamilyFormulas(replace(family, sigma=SIGMA), sigma=SCALE.on(sheet.name))
        sheet.put(table.cell(-2), name, "bold")
        if family.takes:
            cell = table.cell(-2, 2)
            sheet.put(cell, family.param, "input")
            sheet.put(table.cell(-2), f"{name}, with {param} =", "bold")
            checks.append(positive_check(cell, param))
            formulas = replace(formulas, param=cell.on(sheet.name))
        block = course.workings.add(f"{lesson.name}: {name}", inputs, formulas)
        fit = _write_family(sheet, table, inputs, block, shown)
        drawn.append(curves.line(name, fit.on(sheet.name), *look))
        blocks.append(block)
    write_checks(sheet, checks)
    _write_verdict(sheet, blocks)

    drawn.append(curves.line("Least squares", blocks[0].layout.coefficients, ORANGE, "dash"))
    drawn.append(points("Data", inputs.x, inputs.y))
    chart = Area(2, len(widths) - 1, 17)
    course.charts.add(sheet, chart, "The lines at this pass", ("x", "y"), drawn, legend="right")


def _write_family(sheet: Sheet, table: Area, inputs: Inputs, block: Block, shown: int) -> Area:
    """Each row's e, weight and loss at the chosen pass. Returns the cells of the line."""
    e, weights, losses = (table.column(j) for j in range(3))
    total, fit = losses.row(losses.height), losses.row(losses.height + 1).sized(2, 1)
    step, formulas, x, y = block.steps[shown], block.formulas, inputs.x.row(0), inputs.y.row(0)
    values = step.residuals / SIGMA
    sheet.head(table, ["e", "Weight", "Loss"])
    sheet.fill(e, f"({y}-({fit.row(0):$}+{fit.row(1):$}*{x}))/{SCALE:$}", values, "short")
    sheet.fill(weights, formulas.weight_at(e.row(0)), step.family.weight(values))
    sheet.fill(losses, formulas.loss_at(e.row(0)), step.family.rho(values))
    sheet.put(total.column(-1).sized(3, 1), ["Sum of losses", "Intercept", "Slope"], "label")
    sheet.fill(total, f"SUM({losses})", step.family.rho(values).sum(), "result")
    intercept = at_pass(block.layout.coefficients.row(0), f"{PASS:$}", "$col")
    sheet.fill(fit, intercept, step.coefficients, "result")
    return fit


def _write_verdict(sheet: Sheet, blocks: list[Block]) -> None:
    layouts = [block.layout for block in blocks]
    move = "+".join(
        f"MAX(ABS({one.fitted(PASSES)}-({one.fitted(PASSES - LAG)})))" for one in layouts
    )
    checks = [(f"ISERROR({move})", NO_WEIGHT), (f"{move}>{TOLERANCE}*{SCALE}", MOVING)]
    write_verdict(sheet, at("A19").sized(1, 3 + 4 * len(blocks)), checks, SETTLED, SETTLED)
