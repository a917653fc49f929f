"""Lesson: where bootstrap standard errors come from."""

import numpy as np

from ...core.basics import Array
from ...sheet.functions.real_statistics import LADRegCoeffSE
from ..kit.area import at
from ..kit.book import GAP, GREEN, Sheet
from ..kit.charts import points
from ..kit.data import PRICES, Data
from ..passes.inputs import PROBLEM, guarded
from .frame import Course, Lesson, lesson_sheet, write_checks
from .lad import CLASSIC, PRICE_CELLS

LESSON = Lesson(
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
# The rows that the add-in's bootstrap draws with this seed. None has two fits that tie.
SEED = 2
RESAMPLES = [
    [1, 2, 2, 3, 3, 5, 8, 8, 9, 10, 10],
    [1, 3, 4, 5, 5, 6, 9, 9, 10, 10, 11],
    [2, 2, 3, 4, 4, 5, 5, 8, 9, 11, 11],
    [1, 2, 2, 4, 5, 6, 7, 9, 10, 10, 11],
    [1, 1, 1, 3, 4, 4, 5, 7, 9, 10, 11],
    [1, 2, 4, 5, 7, 7, 8, 8, 11, 11, 11],
    [1, 2, 2, 3, 7, 7, 7, 9, 9, 9, 11],
    [1, 1, 1, 2, 2, 2, 5, 6, 7, 7, 9],
    [3, 5, 5, 6, 7, 7, 8, 8, 9, 10, 11],
    [1, 1, 2, 2, 5, 6, 7, 7, 9, 10, 11],
]
ROWS, FITS = at("B4:K14"), at("B16:K18")
DEVIATIONS, ONE_FORMULA = at("M16:M18"), at("N16:N18")
NO_FIT = "A resample has too few different rows for a fit."


def write_lesson(course: Course) -> None:
    sheet = lesson_sheet(course.book, LESSON, [9.7, *[7.7] * ROWS.width, GAP, 14.7, 15.7, 24])
    sheet.head(ROWS, [f"Draw {j + 1}" for j in range(ROWS.width)])
    sheet.put(ROWS.cell(0, -1), "Rows", "label")
    sheet.put(ROWS, np.transpose(RESAMPLES), "input")
    no_row = f"OR(MIN({ROWS})<1,MAX({ROWS})>11,SUM({ROWS}-INT({ROWS}))>0)"
    checks = [
        (f'{PRICE_CELLS.problem}<>""', f"Mend the data on the sheet {CLASSIC.name} first."),
        (f"COUNT({ROWS})<{ROWS.height * ROWS.width}", "Every yellow cell needs a number."),
        (no_row, "Each row number must be a whole number from 1 to 11."),
    ]
    write_checks(sheet, checks)
    sheet.label(FITS, PRICES.terms)
    fits = [_write_resample(course, sheet, index) for index in range(len(RESAMPLES))]
    sheet.head(DEVIATIONS, "Standard error")
    deviations = np.std(fits, axis=0, ddof=1)
    sheet.fill(DEVIATIONS, f"STDEV({FITS.row(0)})", deviations, "result")
    lacks_a_fit = f'AND({PROBLEM}="",COUNT({FITS})<{FITS.height * FITS.width})'
    sheet.status(at("B19:K19"), f'IF({lacks_a_fit},"{NO_FIT}","")', "", "warning")
    if course.book.add_in:
        _write_one_formula(sheet)
    drawn = [points("Fits", FITS.row(1), FITS.row(2), GREEN)]
    axes = "Slope of Color", "Slope of Quality"
    course.charts.add(sheet, at("M3:O14"), "Ten resamples, ten fits", axes, drawn)


def _write_resample(course: Course, sheet: Sheet, index: int) -> Array:
    """Lay out one resample on the hidden sheet, and its fit on the lesson's."""
    data = Data(PRICES.names, PRICES.values[np.array(RESAMPLES[index]) - 1])
    title, rows = f"{LESSON.name}: draw {index + 1}", ROWS.column(index).on(LESSON.name)
    cells = course.workings.allocate(title, *data.values.shape)
    look_up = f"INDEX({PRICE_CELLS.cells.column(0):$row},{rows.row(0):$col})"
    course.workings.sheet.head(cells, data.names)
    look_up = guarded(PROBLEM.on(LESSON.name), look_up)
    course.workings.sheet.fill(cells, look_up, data.values, "general")
    found = course.workings.exact_lad(f"{title}, fitted", cells, data)
    sheet.array(FITS.column(index), guarded(PROBLEM, found.formula), found.values, "short")
    return found.values


def _write_one_formula(sheet: Sheet) -> None:
    x, y = PRICE_CELLS.x, PRICE_CELLS.y
    values = LADRegCoeffSE(PRICES.x, PRICES.y, nboots=len(RESAMPLES), seed=SEED)
    sheet.head(ONE_FORMULA, "LADRegCoeffSE")
    sheet.array(ONE_FORMULA, f"LADRegCoeffSE({x},{y},TRUE,,{len(RESAMPLES)},{SEED})", values)
    sheet.note(at("O16:O18"), "It draws the ten resamples that this sheet came with.")
