"""Lesson: a weight is a loss's slope over e, with Huber's loss and the bisquare side by side."""

from dataclasses import replace

import numpy as np

from ...core.families import Bisquare, Huber, Lad, Normal
from ...core.families.family import Family
from ..kit.area import Area, at
from ..kit.book import BLUE, GAP, GREEN, NAVY, ORANGE, Sheet
from ..kit.charts import line, points
from ..kit.data import ONE_TOO_LOW
from ..passes.block import PASSES
from ..passes.formulas import FamilyFormulas
from ..passes.inputs import PROBLEM, Inputs, data_checks, positive_check, write_inputs
from .frame import (
    Course,
    Lesson,
    lesson_sheet,
    write_checks,
    write_columns,
    write_line_before,
    write_pass_picker,
    write_weighted_line,
)
from .live_charts import Curves

LESSON = Lesson(
    "Huber and bisquare",
    "Any loss gives a weight. Huber's caps the pull of a far point, and the bisquare drops it.",
    "A family is a choice of loss, the price of e = residual / scale. The scale is the size of a "
    "typical residual, held fixed here. The slope of the loss is a point's pull, and weight = "
    "pull / e. Nothing else in a pass changes.",
    "pick passes 2, 3 and 25. Which line lets go of the last point? Change its y from 3 to -5. "
    "Does either line move? Type 100 for Huber's c.",
    "The bisquare gives the last point the weight 0, and its slope is 1.89. Huber's line still "
    "feels a pull, and has 1.72. Neither line moves for -5, because the one pull is capped and the "
    "other is 0. With c = 100 every Huber weight is 1, which is least squares.",
    minutes=10,
)
LOOKS = {
    Normal(): ("Least squares", ORANGE, "dash"),
    Lad(): ("LAD", NAVY, "solid"),
    Huber(): ("Huber", GREEN, "solid"),
    Bisquare(): ("Bisquare", BLUE, "long_dash"),
}
IN_WORDS = [
    ["e²/2", "1"],
    ["|e|", "1/|e|"],
    ["e²/2 within c, then c (|e| − c/2)", "1 within c, then c/|e|"],
    ["c²/6 × (1 − (1 − (e/c)²)³) within c, then c²/6", "(1 − (e/c)²)² within c, then 0"],
]
PASS, SCALE, SIGMA = at("B18"), at("B19"), 1.5
CONSTANTS = at("E3"), at("G3")
NO_WEIGHT = "Too few points have any weight for a line. Use a larger scale or a larger c."
GRID = np.arange(1, 61) / 10  # every loss is symmetric, so the chart shows e above 0


def write_lesson(course: Course) -> None:
    widths = [5.7, 5.7, GAP, *[11.7, 8.7] * 2, GAP, 12.7, 30, 9.7, 34]
    sheet = lesson_sheet(course.book, LESSON, widths, rows=20)
    inputs = write_inputs(sheet, at("A5:B14"), ONE_TOO_LOW)
    sheet.control(SCALE, "Scale", SIGMA)
    checks = [*data_checks(inputs.cells), write_pass_picker(sheet, PASS, PASSES)]
    checks += [positive_check(SCALE, "The scale"), *(positive_check(c, "c") for c in CONSTANTS)]
    write_checks(sheet, checks)

    curves, drawn = Curves(course.workings, inputs, 2), [points("", inputs.x, inputs.y)]
    for e, family in (at("D5:D14"), Huber()), (at("F5:F14"), Bisquare()):
        name, *look = LOOKS[family]
        drawn.append(curves.line(name, _write_pass(course, sheet, e, inputs, family), *look))
    course.charts.add(sheet, at("I8:J20"), "", ("x", "y"), drawn)
    _write_families(course, sheet)
    lacks_a_line = f'AND({PROBLEM}="",COUNT(E20,G20)<2)'
    sheet.fill(at("A21"), f'IF({lacks_a_line},"{NO_WEIGHT}","")', "", "problem")


def _write_pass(course: Course, sheet: Sheet, e: Area, inputs: Inputs, family: Family) -> Area:
    """The chosen pass, worked out from the line before it. Returns the cells of its line."""
    name, c, weights = LOOKS[family][0], e.cell(-2, 1), e.column(1)
    sheet.control(c, f"{name}: c", family.param)
    formulas = FamilyFormulas(replace(family, sigma=SIGMA), c.on(sheet.name), SCALE.on(sheet.name))
    block = course.workings.add(f"{LESSON.name}: {name}", inputs, formulas)
    old = weights.row(weights.height).sized(2, 1)
    write_line_before(sheet, old, block.layout.coefficients, PASS)
    residual = f"B5-({old.row(0):$}+{old.row(1):$}*A5)"
    columns = {
        "Old e": (f'IF({PASS:$}=0,"",({residual})/{SCALE:$})', block.steps[0].residuals / SIGMA),
        "Weight": (f"IF({PASS:$}=0,1,{formulas.weight_at(e.row(0))})", block.steps[1].weights),
    }
    write_columns(sheet, e, columns)
    return write_weighted_line(sheet, old.cell(2), inputs.x, inputs.y, weights)


def _write_families(course: Course, sheet: Sheet) -> None:
    sheet.put(at("I3:L3"), ["Family", "Loss", "", "Weight"], "left heading")
    workings, room = course.workings.sheet, course.workings.allocate("The pulls", 5, len(GRID))
    workings.put(room, [GRID, *(family.psi(GRID) for family in LOOKS)])
    drawn = []
    for index, (name, colour, dashes) in enumerate(LOOKS.values()):
        sheet.put(at("I4").row(index), name, "bold")
        sheet.put(at("J4").row(index), IN_WORDS[index][0])
        sheet.put(at("L4").row(index), IN_WORDS[index][1])
        drawn.append(line(name, room.row(0), room.row(index + 1), colour, dashes))
    course.charts.add(sheet, at("K8:L20"), "", ("e", "Pull"), drawn, x_range=(0, 6), y_range=(0, 2))
