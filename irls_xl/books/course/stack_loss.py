"""Lesson: a real table, Brownlee's stack loss."""

import numpy as np

from ...core.algebra.design import predict
from ...sheet.functions.real_statistics import RegCoeff
from ..kit.area import at
from ..kit.book import GREEN, ORANGE, PINK, Computed
from ..kit.charts import points
from ..kit.data import PROBLEM, Data, Inputs
from ..passes.layout import Layout
from .frame import Lesson, LessonSheet

LESSON = Lesson(
    "Stack loss",
    "A real table, in which least squares hides the days that mislead it.",
    "A plant turned ammonia into nitric acid for 21 days (K. A. Brownlee, 1960). Stack loss is the "
    "ammonia that escaped, in tenths of a percent. Air flow is how fast the plant ran, the cooling "
    "water is in °C, and acid is its concentration, in code. The manager asks whether colder water "
    "would cut the loss.",
    "what does each fit promise for water that is 1 °C colder? Which four days does LAD fit worst? "
    "Type 0 for Keep on those days. What does least squares say now, and what would you tell the "
    "manager?",
    "Least squares promises 1.30 less loss for each degree, and LAD only 0.57. LAD fits days 1, 3, "
    "4 and 21 worst. Without them least squares says 0.58. So on ordinary days colder water goes "
    "with less than half the first promise. Ask what happened on those four days before you drop "
    "them, and remember that these records are no experiment.",
    minutes=15,
)
COLUMNS = [
    [80, 80, 75, 62, 62, 62, 62, 62, 58, 58, 58, 58, 58, 58, 50, 50, 50, 50, 50, 56, 70],
    [27, 27, 25, 24, 22, 23, 24, 24, 23, 18, 18, 17, 18, 19, 18, 18, 19, 19, 20, 20, 20],
    [89, 88, 90, 87, 87, 87, 93, 93, 87, 80, 89, 88, 82, 93, 89, 86, 72, 79, 80, 82, 91],
    [42, 37, 37, 28, 18, 18, 19, 20, 15, 14, 14, 13, 11, 12, 8, 7, 8, 8, 9, 15, 15],
]
PLANT = Data(["Air flow", "Water", "Acid", "Stack loss"], np.array(COLUMNS, float).T)
DAYS, TABLE, KEEP = at("D3:X3"), at("D4:X7"), at("D8:X8")
RESIDUALS, FITS = at("D9:X10"), at("B13:C16")


def write_lesson(sheet: LessonSheet) -> None:
    sheet.lay_out([9.7, 12.7, 8.7, *[4.9] * DAYS.width])
    sheet.put(at("A3:X3"), ["", "", "Day", *range(1, DAYS.width + 1)], "heading")
    labels = [*PLANT.names, "Keep in least squares", "Residual of least squares", "Residual of LAD"]
    sheet.put(at("C4:C10"), labels, "label")
    sheet.put(TABLE, PLANT.values.T)
    sheet.put(KEEP, 1, "input")
    sheet.shade(TABLE, f"{KEEP.cell(0):$row}=0", PINK)
    not_0_or_1 = f"COUNTIF({KEEP},0)+COUNTIF({KEEP},1)<{KEEP.width}"
    sheet.write_checks(
        (f"COUNT({TABLE})<{PLANT.values.size}", "Every cell of the table needs a number."),
        (not_0_or_1, "Every yellow cell needs 1 to keep its day, or 0 to leave it out."),
        (f"SUM({KEEP})<10", "Keep at least 10 days."),
    )
    sheet.head(FITS, ["Least squares", "LAD"])
    sheet.label(FITS, PLANT.terms)
    for index, found in enumerate(_find_fits(sheet)):
        fit = FITS.column(index)
        sheet.write_fit(fit, found)
        residual = f"D7-{fit.cell(0):$}-SUMPRODUCT(D4:D6,{fit.cell(1).sized(3, 1):$})"
        sheet.fill(RESIDUALS.row(index), residual, PLANT.y - predict(PLANT.x, found[1]), "rough")
    drawn = [
        points("Least squares", DAYS, RESIDUALS.row(0), ORANGE, size=5),
        points("LAD", DAYS, RESIDUALS.row(1), GREEN),
    ]
    sheet.chart("E11:X19", "", ("Day", "Residual"), drawn, x_range=(0, 22), legend="right")


def _find_fits(sheet: LessonSheet) -> list[Computed]:
    """Least squares is one weighted fit, whose weights are the row Keep."""
    workings, name, squares = sheet.workings, sheet.name, RegCoeff(PLANT.x, PLANT.y)[:, 0]
    cells = workings.allocate(name, TABLE.width, TABLE.height, above=TABLE.height + 6)
    layout = Layout(workings, Inputs(cells, PLANT, PROBLEM.on(name)), 0)
    workings.head(cells, PLANT.names)
    workings.array(cells, f"TRANSPOSE({TABLE.on(name)})", PLANT.values, "general")
    workings.array(layout.weights, f"TRANSPOSE({KEEP.on(name)})", 1, "weight")
    layout.write_frame("")
    layout.write_fit(0, squares)
    return [(f"{layout.last}", squares), workings.exact_lad(f"{name}: LAD", layout.inputs)]
