"""Lesson: what robustness costs on clean data, and what it buys on bad data."""

import math

import numpy as np

from ...core.families.losses import HUBER_CONSTANT
from ..kit.area import Area, at
from ..kit.book import GAP, GREEN, Sheet
from ..kit.charts import line, points
from ..passes.inputs import PROBLEM, guarded, positive_check, write_problem
from .frame import Course, Lesson, lesson_sheet

LESSON = Lesson(
    "The price of robustness",
    "Efficiency, breakdown, and where 1.345 comes from.",
    "Under normal errors, least squares is the most precise fit. An efficiency of 95% means that "
    "another fit needs 100 rows to be as precise as least squares is with 95. What it buys is a "
    "breakdown point, which is the share of wild values that it takes to carry the fit away.",
    "type 0.1 for c, then 1, 2 and 1.345. Why is 1.345 the usual choice?",
    "The efficiency is 67%, 90%, 99% and 95%. So 1.345 is the c that gives up just 5% on clean "
    "data, and the bisquare's 4.685 was chosen in the same way.",
)
C, EFFICIENCY, TABLE = at("C4"), at("C5"), at("A8:D11")
FITS = [
    ["Least squares", "100%", "0", "0"],
    ["LAD", "64%", "up to 50%", "0"],
    ["Huber, c = 1.345", "95%", "up to 50%", "0"],
    ["MM", "95%", "50%", "50%"],
]
HOW = (
    "Huber's efficiency is (mean slope of the pull)² / (mean of pull²), for normal e. "
    "The breakdown points are for large tables. For wild y, LAD and Huber reach 50% only with no "
    "predictor. MM is the bisquare, from a start that suits the nearer half of the points."
)
GRID = np.arange(1, 31) / 10


def write_lesson(course: Course) -> None:
    sheet = lesson_sheet(course.book, LESSON, [18, 12.7, 26, 12.7, GAP, 68])
    write_problem(sheet, [positive_check(C, "c")])
    sheet.control(C, "Huber's c", HUBER_CONSTANT)
    sheet.label(EFFICIENCY, "Efficiency under normal errors")
    formula = guarded(PROBLEM, _efficiency_formula(C))
    sheet.fill(EFFICIENCY, formula, _efficiency(HUBER_CONSTANT), "percent")
    sheet.head(TABLE, ["Fit", "Efficiency", "Breakdown point for wild y", "For wild x"])
    sheet.put(TABLE, FITS, "general")
    sheet.note(at("A14:D18"), HOW)
    _draw_efficiency(course, sheet)


def _efficiency_formula(c: Area) -> str:
    inside, density = f"ERF({c}/SQRT(2))", f"EXP(-({c}^2)/2)/SQRT(2*PI())"
    return f"{inside}^2/({inside}-2*{c}*{density}+{c}^2*(1-{inside}))"


def _efficiency(c: float) -> float:
    inside, density = math.erf(c / math.sqrt(2)), math.exp(-(c**2) / 2) / math.sqrt(2 * math.pi)
    return inside**2 / (inside - 2 * c * density + c**2 * (1 - inside))


def _draw_efficiency(course: Course, sheet: Sheet) -> None:
    room = course.workings.allocate(f"{LESSON.name}: the chart", 2, len(GRID))
    course.workings.sheet.label(room, ["c", "Efficiency"])
    course.workings.sheet.put(room, [GRID, [_efficiency(c) for c in GRID]], "number")
    drawn = [
        line("", room.row(0), room.row(1)),
        points("Your c", C, EFFICIENCY, GREEN, size=10),
    ]
    title = "A smaller c resists more, and is less efficient"
    axes = "Huber's c", "Efficiency"
    course.charts.add(sheet, at("F3:F19"), title, axes, drawn, x_range=(0, 3), y_range=(0.6, 1))
