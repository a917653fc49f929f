"""Lesson: why LAD's weight is 1/|r|, and one pass with a short formula in each cell."""

import numpy as np

from ...core.basics import Array
from ..kit.area import at
from ..kit.book import GAP, GREEN, ORANGE, Sheet
from ..kit.charts import points
from ..kit.data import ONE_TOO_LOW
from ..passes.inputs import PROBLEM, data_checks, guarded, write_inputs, write_problem
from .frame import Course, Lesson, lesson_sheet, write_columns, write_rows
from .live_charts import Curves

LESSON = Lesson(
    "One pass by hand",
    "Since |r| = r²/|r|, least absolute deviations (LAD) is least squares with the weights 1/|r|.",
    "|r| = r²/|r|, where the residual r is a point's height above a line. So the sum of |r|, which "
    "least absolute deviations (LAD) makes small, is a weighted sum of squares, with the weights "
    "w = 1/|r|. The weights need a line, so we start with least squares, which is pass 0. Pass 1 "
    "is the line with the least sum of w r². It goes through the weighted means x̄ and ȳ.",
    "click along row 5, and then on the green cells. Why do columns E and G agree? Which point "
    "weighs least? Does pass 1 lower the sum of |r|?",
    "w r² is r²/|r|, which is |r|. The last point is furthest from the line, so it weighs least, "
    "0.08. The slope rises from 0.90 to 1.32, and the sum of |r| falls from 33.09 to 27.71.",
    minutes=15,
)
ON_THE_LINE = "A residual is 0, so 1/|r| fails. The next sheets divide by no less than a floor."
OLD, MEANS, NEW = at("D17:D18"), at("H17:H18"), at("K17:K18")


def write_lesson(course: Course) -> None:
    widths = [4.7, 5.7, GAP, *[8.7] * 6, 13.7, 9.7, 8.7, GAP, 43]
    sheet = lesson_sheet(course.book, LESSON, widths)
    inputs = write_inputs(sheet, at("A5:B14"), ONE_TOO_LOW)
    write_problem(sheet, data_checks(inputs.cells))
    _write_pass(sheet, *ONE_TOO_LOW.values.T)
    sheet.fill(at("D19"), f'IF(COUNTIF(E5:E14,"<1E-9")>0,"{ON_THE_LINE}","")', "", "problem")

    curves = Curves(course.workings, inputs, 2)
    drawn = [
        curves.line("Pass 0", OLD.on(sheet.name), ORANGE, "dash"),
        curves.line("Pass 1", NEW.on(sheet.name), GREEN),
        points("Data", inputs.x, inputs.y),
    ]
    course.charts.add(sheet, at("N3:N19"), "The last point loses its hold", ("x", "y"), drawn)


def _write_pass(sheet: Sheet, x: Array, y: Array) -> None:
    b, a = np.polyfit(x, y, 1)
    r = y - (a + b * x)
    w = 1 / np.abs(r)
    mean_x, mean_y = w @ x / w.sum(), w @ y / w.sum()
    products, squares = w * (x - mean_x) * (y - mean_y), w * (x - mean_x) ** 2
    slope = products.sum() / squares.sum()
    intercept = mean_y - slope * mean_x
    columns = {
        "r": ("B5-($D$17+$D$18*A5)", r),
        "|r|": ("ABS(D5)", np.abs(r)),
        "w = 1/|r|": ("1/E5", w),
        "w r²": ("F5*D5^2", w * r**2),
        "w x": ("F5*A5", w * x),
        "w y": ("F5*B5", w * y),
        "w (x − x̄)(y − ȳ)": ("F5*(A5-$H$17)*(B5-$H$18)", products),
        "w (x − x̄)²": ("F5*(A5-$H$17)^2", squares),
        "New |r|": ("ABS(B5-($K$17+$K$18*A5))", np.abs(y - intercept - slope * x)),
    }
    write_columns(sheet, at("D5:D14"), columns)
    sheet.label(at("E15"), "Sum")
    sums = [values.sum() for _, values in columns.values()]
    sheet.fill(at("E15:L15"), "SUM(E5:E14)", sums[1:], "result")
    for cell, heading in (OLD, "Pass 0"), (MEANS, "Means"), (NEW, "Pass 1"):
        sheet.head(cell, heading, "label")
    old = [guarded(PROBLEM, f"{name}(B5:B14,A5:A14)") for name in ("INTERCEPT", "SLOPE")]
    write_rows(sheet, OLD.cell(0), {"Intercept": (old[0], a), "Slope": (old[1], b)})
    write_rows(sheet, MEANS.cell(0), {"x̄": ("H15/F15", mean_x), "ȳ": ("I15/F15", mean_y)})
    new = {"Intercept": ("H18-K18*H17", intercept), "Slope": ("J15/K15", slope)}
    write_rows(sheet, NEW.cell(0), new)
