"""Lesson: what robustness costs on clean data, and what it buys on bad data."""

import math

import numpy as np

from ...core.families.losses import HUBER_CONSTANT
from ..kit.area import Area, at
from ..kit.book import GAP, GREEN, Sheet
from ..kit.charts import line, points
from ..passes.inputs import PROBLEM, guarded, positive_check, whole_number_check, write_problem
from .frame import Course, Lesson, lesson_sheet

LESSON = Lesson(
    "The price of robustness",
    "Efficiency, breakdown, and where 1.345 comes from.",
    "Under normal errors, least squares is the most precise fit. An efficiency of 95% means that "
    "another fit needs 100 rows to be as precise as least squares is with 95. What it buys is a "
    "breakdown point, which is the share of wild values that it takes to carry the fit away.",
    "type 0.1 for c, then 1, 2 and 1.345. Why is 1.345 the usual choice? Then raise the number of "
    "wild values from 0. When does the mean break down, and when the median?",
    "The efficiency is 67%, 90%, 99% and 95%. So 1.345 is the c that gives up just 5% on clean "
    "data, and the bisquare's 4.685 was chosen in the same way. One wild value ruins the mean. "
    "The median holds until 5 of the 9 are wild.",
    minutes=5,
)
C, EFFICIENCY, WILD = at("C4"), at("C5"), at("C8")
VALUES, MEAN, MEDIAN = at("B9:J9"), at("F8"), at("I8")
CLEAN = [9.8, 10.1, 10.4, 9.6, 10.0, 10.3, 9.9, 10.2, 9.7]
FITS = [
    ["Least squares", "100%", "0", "0"],
    ["LAD", "64%", "up to 50%", "0"],
    ["Huber, c = 1.345", "95%", "up to 50%", "0"],
    ["MM", "95%", "50%", "50%"],
]
HOW = (
    "Huber's efficiency is (mean slope of psi)² / (mean of psi²), for normal e. The breakdown "
    "points are for large tables. For wild y, LAD and Huber reach 50% only with no predictor."
)
GRID = np.arange(1, 31) / 10


def write_lesson(course: Course) -> None:
    sheet = lesson_sheet(course.book, LESSON, [16, *[7.7] * 9, GAP, 56])
    checks = [positive_check(C, "c"), whole_number_check(WILD, "The number", len(CLEAN))]
    write_problem(sheet, checks)
    sheet.put(at("A3"), "Efficiency", "section")
    sheet.control(C, "Huber's c", HUBER_CONSTANT)
    sheet.label(EFFICIENCY, "Efficiency under normal errors")
    formula = guarded(PROBLEM, _efficiency_formula(C))
    sheet.fill(EFFICIENCY, formula, _efficiency(HUBER_CONSTANT), "percent")
    _write_breakdown(sheet)
    _write_table(sheet)
    _draw_efficiency(course, sheet)


def _efficiency_formula(c: Area) -> str:
    inside, density = f"ERF({c}/SQRT(2))", f"EXP(-({c}^2)/2)/SQRT(2*PI())"
    return f"{inside}^2/({inside}-2*{c}*{density}+{c}^2*(1-{inside}))"


def _efficiency(c: float) -> float:
    inside, density = math.erf(c / math.sqrt(2)), math.exp(-(c**2) / 2) / math.sqrt(2 * math.pi)
    return inside**2 / (inside - 2 * c * density + c**2 * (1 - inside))


def _write_breakdown(sheet: Sheet) -> None:
    sheet.put(at("A7"), "Breakdown", "section")
    sheet.control(WILD, "Number of wild values", 0, range(len(CLEAN) + 1))
    sheet.label(VALUES, "Nine values")
    values = [f"IF({WILD:$}>{j},1000,{value})" for j, value in enumerate(CLEAN)]
    sheet.formulas(VALUES, values, CLEAN, "general")
    sheet.restyle(VALUES, f"{VALUES.cell(0)}=1000", {"font_color": "#C00000", "bold": True})
    sheet.label(MEAN, "Mean")
    sheet.fill(MEAN, guarded(PROBLEM, f"AVERAGE({VALUES})"), np.mean(CLEAN), "result")
    sheet.label(MEDIAN, "Median")
    sheet.fill(MEDIAN, guarded(PROBLEM, f"MEDIAN({VALUES})"), np.median(CLEAN), "result")


def _write_table(sheet: Sheet) -> None:
    headings = ["Fit", "Efficiency", "Breakdown point for wild y", "Breakdown point for wild x"]
    for index, (name, *cells) in enumerate([headings, *FITS]):
        row, style = at("A11").row(index), "general" if index else "heading"
        sheet.put(row, name, "bold" if index else "left heading")
        for j, text in enumerate(cells):
            area = row.column(1 + 3 * j).sized(1, 3)
            sheet.writer.merge_range(*area.corners, "", sheet.book.look(style))
            sheet.put(area.cell(0), text, style)
    sheet.note(at("A17:J19"), HOW)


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
    course.charts.add(sheet, at("L3:L19"), title, axes, drawn, x_range=(0, 3), y_range=(0.6, 1))
