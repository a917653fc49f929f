"""The hidden workings of Your fit: a clean copy of whatever was pasted, and the passes on it.

A row that is not used, and a column that is not a predictor, are all zeros in the terms. They then
add nothing to any sum, so the formulas can keep one size.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.algebra.design import predict
from ...core.basics import NORMAL_QUARTILE, Array
from ...core.families import Bisquare, Cauchy, Huber, StudentT
from ...sheet.functions.real_statistics import RegCoeff
from ...tables.spelling import MISSING_MARKS
from ..kit.area import Area, at, first_true, quoted
from ..kit.book import Book, Sheet
from ..kit.data import Data
from ..passes import affine_scaling
from ..passes.block import NEGLIGIBLE, NO_FIT
from ..passes.formulas import FamilyFormulas, PassCells
from ..passes.inputs import first_message, guarded
from ..passes.layout import QR, OrthogonalLayout, floor_formula

NAME = "Your data passes"
ROWS, COLUMNS = 200, 6  # five predictors and y, or the intercept and five slopes
SMOOTH_FAMILIES = Huber(), Bisquare(), Cauchy(), StudentT()
PASSES = 100  # of those families, from the exact LAD fit
LAG = 5  # the last pass is compared with the one so many before it
TOLERANCE = 0.001  # of a typical residual
OUTLYING = 3  # robust standard deviations
NOTE = (
    f"First {affine_scaling.PASSES} passes of affine scaling find the exact LAD fit. Any other "
    f"family then makes {PASSES} passes from there. Each pass fits y less its median to the "
    "orthogonal columns Q, so that dates and large units do no harm."
)
NOT_PROVED = "No result: the passes did not reach the least sum of |residuals|."
NOT_SETTLED = f"No result: {PASSES} passes of this family did not settle. Pick lad."
COLLAPSED = "The scale has shrunk to zero: most rows fit exactly, or they are too few. Use lad."


def _at(address: str) -> Area:
    return at(address).on(NAME)


# Above the rows
Y_COLUMN, USED_ROWS, CENTRE, FLOOR, FAMILY, DEVIATION, FAILURE = (
    _at(f"C{row}") for row in range(4, 11)
)
HAS_NAMES, HAS_ENTRIES = _at("C11"), _at("B13:G13")
UNUSED = _at("L5:Q10")  # a 1 on the diagonal for each term that the data lacks
TERM_COUNT = f'COUNTIF({HAS_ENTRIES:$},">0")'
# A line for each row
NUMBERS, COPY, TERMS = _at("A15:A214"), _at("B15:G214"), _at("L15:Q214")
USED, HAS_TEXT, Y, CENTRED_Y = (_at(f"{column}15:{column}214") for column in "HIJK")
FACTORS = QR(_at("R15:W214"), _at("R5:W10"), UNUSED)
FITTED, IS_OUTLIER, CHART = _at("X15:X214"), _at("Y15:Y214"), _at("Z15:AE214")
RAW = _at("AG15:AM214")  # with any column of names
DUALS = _at("AO15").sized(ROWS, affine_scaling.PASSES + 1)
WEIGHTS = DUALS.column(DUALS.width + 1).sized(ROWS, PASSES + 1)
EXACT = OrthogonalLayout(FACTORS, CENTRED_Y, FLOOR, DUALS)
SMOOTH = OrthogonalLayout(FACTORS, CENTRED_Y, FLOOR, WEIGHTS)


@dataclass(frozen=True)
class Stored:
    """What the formulas give for the table that the workbook comes with, which LAD fits."""

    data: Data
    fitted: Array
    is_outlier: Array


def write_workings(book: Book, pasted: str, problem: Area, family: Area, data: Data) -> Stored:
    """`pasted` starts at the headings, and `data` is what it holds at first."""
    sheet = Sheet(book, NAME, "The passes behind the sheet Your fit", frozen=(1, 1))
    sheet.writer.hide()
    sheet.note(at("B2:M2"), NOTE)
    floor, centre = data.design.floor, float(np.median(data.y))
    _write_copy(sheet, pasted, data)
    _write_y(sheet, problem, data.y, floor)
    q = _write_terms(sheet, data)
    sheet.label(FAMILY, "Family")
    sheet.fill(FAMILY, f"{family}", "lad", "general")
    y = padded(data.y - centre, Y, 0).astype(float).ravel()
    position = affine_scaling.write_passes(sheet, EXACT, q, y, floor)
    _write_smooth_passes(sheet, position, len(data.y))
    _write_failure(sheet)
    fitted = centre + q @ position
    sheet.head(FITTED, "Fitted")
    formula = guarded(FAILURE, f"{CENTRE}+MMULT({FACTORS.q},{SMOOTH.last})")
    sheet.array(FITTED, formula, fitted)
    fitted = fitted[: len(data.y)]
    stored = Stored(data, fitted, _write_outliers(sheet, data, data.y - fitted))
    _write_chart_numbers(sheet, stored)
    return stored


def cells_of(number: int) -> PassCells:
    r, weights, scale = (
        SMOOTH.residuals(number),
        WEIGHTS.column(number),
        SMOOTH.scales.column(number),
    )
    return PassCells(r, f'IF({USED:$}=1,ABS({r}),"")', f"{USED_ROWS:$}", weights, scale, FLOOR)


def padded(values: Any, area: Area, filler: Any) -> Any:
    """The values at the top left of a table the size of the area."""
    values = np.reshape(values, (len(values), -1))
    table = np.full((area.height, area.width), filler, dtype=object)
    table[: values.shape[0], : values.shape[1]] = values
    return table


def _write_copy(sheet: Sheet, pasted: str, data: Data) -> None:
    """INDEX goes by place, so cutting, pasting and deleting rows cannot break these formulas."""
    n, width = data.values.shape
    cells = [f"INDEX({pasted},{i + 2},{j + 1})" for i, j in np.ndindex(ROWS, RAW.width)]
    marks = ",".join(map(quoted, ["", *MISSING_MARKS]))
    raw = [
        f'IF(ISNUMBER({cell}),{cell},IF(IFERROR(OR(TRIM({cell})={{{marks}}}),FALSE),"","text"))'
        for cell in cells
    ]
    sheet.head(RAW, [*"ABCDEFG"])
    sheet.formulas(RAW, raw, padded(data.values, RAW, ""), "general")
    sheet.label(HAS_NAMES, "Names in A")
    mostly_text = f'COUNTIF({RAW.column(0)},"text")>COUNT({RAW.column(0)})'
    sheet.fill(HAS_NAMES, f"IF({mostly_text},1,0)", 0, "general")
    headings = ["Row", *"123456", "Used", "Has text", "y", "y − median"]
    sheet.head(NUMBERS.sized(1, len(headings)), headings)
    sheet.put(NUMBERS, range(1, ROWS + 1), "label")
    copy = f"IF({HAS_NAMES:$}=1,{RAW.cell(0, 1)},{RAW.cell(0)})"
    sheet.fill(COPY, copy, padded(data.values, COPY, ""), "general")
    sheet.label(HAS_ENTRIES, "In use")
    for j in range(COLUMNS):
        formula = f'IF(COUNT({COPY.column(j)})+COUNTIF({COPY.column(j)},"text")>0,{j + 1},0)'
        sheet.fill(HAS_ENTRIES.column(j), formula, j + 1 if j < width else 0, "general")
    is_full = f"IF(COUNT({COPY.row(0)})=MAX(1,{TERM_COUNT}),1,0)"
    sheet.fill(USED, is_full, padded([1] * n, USED, 0), "general")
    sheet.fill(HAS_TEXT, f'MIN(1,COUNTIF({COPY.row(0)},"text"))', [0] * ROWS, "general")
    sheet.label(Y_COLUMN.sized(2, 1), ["Column of y", "Rows used"])
    sheet.fill(Y_COLUMN, f"MAX({HAS_ENTRIES})", width, "general")
    sheet.fill(USED_ROWS, f"SUM({USED})", n, "general")


def _write_y(sheet: Sheet, problem: Area, y: Array, floor: float) -> None:
    centre, is_used = np.median(y), f"{USED.row(0)}=1"
    sheet.label(CENTRE.sized(2, 1), ["Median of y", "Floor"])
    formula = f'IF({is_used},INDEX({COPY.row(0)},1,{Y_COLUMN:$}),"")'
    sheet.fill(Y, formula, padded(y, Y, ""), "general")
    sheet.fill(CENTRE, guarded(problem, f"MEDIAN({Y})"), centre, "general")
    formula = f"IF({is_used},{Y.row(0)}-{CENTRE:$},0)"
    sheet.fill(CENTRED_Y, formula, padded(y - centre, Y, 0), "general")
    sheet.array(FLOOR, floor_formula(Y, f'IF({USED}=1,ABS({CENTRED_Y}),"")'), floor, "tiny")


def _write_terms(sheet: Sheet, data: Data) -> Array:
    """The first term is the intercept's, so column j of the copy is term j + 1. Returns Q."""
    terms = padded(np.column_stack([np.ones(len(data.y)), data.x]), TERMS, 0).astype(float)
    sheet.head(UNUSED, [f"Unused {j + 1}" for j in range(COLUMNS)])
    sheet.put(UNUSED, np.zeros((COLUMNS, COLUMNS)))
    sheet.head(TERMS, [f"Term {j + 1}" for j in range(COLUMNS)])
    sheet.array(TERMS.column(0), f"{USED}", terms[:, 0], "general")
    for j in range(1, COLUMNS):
        unused, column = UNUSED.cell(j, j), COPY.column(j - 1)
        is_predictor = f"AND({HAS_ENTRIES.column(j - 1)}>0,{Y_COLUMN:$}>{j})"
        sheet.fill(unused, f"IF({is_predictor},0,1)", int(j > data.x.shape[1]), "plain")
        formula = f"IF({USED}*(1-{unused})=1,{column},0)"
        sheet.array(TERMS.column(j), formula, terms[:, j], "general")
    return FACTORS.write_for(sheet, TERMS, terms)


def _by_family(formula_of: Callable[[FamilyFormulas], str], for_lad: str) -> str:
    cases = [
        (f"{FAMILY:$}={quoted(family.name)}", formula_of(FamilyFormulas(family)))
        for family in SMOOTH_FAMILIES
    ]
    return first_true(cases, for_lad)


def _write_smooth_passes(sheet: Sheet, position: Array, rows: int) -> None:
    """For lad these passes only hand the exact fit on."""
    SMOOTH.write_frame(sheet, "Scale", "Weights")
    sheet.array(SMOOTH.positions.column(0), f"{EXACT.last}", position)
    for number in range(PASSES + 1):
        _write_smooth_pass(sheet, number, position, rows)


def _write_smooth_pass(sheet: Sheet, number: int, position: Array, rows: int) -> None:
    before, now, cells = cells_of(number - 1), cells_of(number), SMOOTH.positions.column(number)
    if number > 0:
        weight = _by_family(lambda one: one.weight(before.residuals, f"{before.scale}", ""), "1")
        sheet.array(now.weights, f"{USED:$}*{weight}", padded([1] * rows, USED, 0), "weight")
        refit = SMOOTH.refit(number, f"{now.weights}")
        sheet.array(cells, f'IF({FAMILY:$}="lad",{cells.column(-1)},{refit})', position)
    sheet.array(now.scale, _by_family(lambda one: one.scale(now, first=number == 0), '""'), "")


def _write_failure(sheet: Sheet) -> None:
    """Why there is no result, or nothing. The smooth families all settle by the same rule."""
    last, earlier = cells_of(PASSES), cells_of(PASSES - LAG)
    move = f"MAX(ABS(({last.residuals})-({earlier.residuals})))"
    checks = [
        (f"ISERROR(SUM({FACTORS.r}))", NO_FIT),
        (f"NOT(IFERROR({affine_scaling.is_proved(EXACT)},FALSE))", NOT_PROVED),
        (f'{FAMILY}="lad"', ""),
        (f"ISERROR({move})", NO_FIT),
        (f"{last.scale}<{NEGLIGIBLE}*{FLOOR}", COLLAPSED),
        (f"{move}>{TOLERANCE}*MAX(MEDIAN({last.sizes}),{NEGLIGIBLE}*{FLOOR})", NOT_SETTLED),
        (f"ABS({last.scale}/{earlier.scale}-1)>{TOLERANCE}", NOT_SETTLED),
    ]
    sheet.label(FAILURE, "Failure")
    sheet.array(FAILURE, first_message(checks), "", "plain")


def _write_outliers(sheet: Sheet, data: Data, residuals: Array) -> Array:
    """LAD passes through a row for each coefficient, so its median residual leaves those out."""
    residual_df = f"{USED_ROWS}-{TERM_COUNT}"
    median = f"LARGE(ABS({EXACT.residuals(affine_scaling.PASSES)}),INT(({residual_df})/2)+1)"
    rank = (len(data.y) - len(data.terms)) // 2
    deviation = np.sort(np.abs(residuals))[::-1][rank] / NORMAL_QUARTILE
    sheet.label(DEVIATION, "Deviation")
    sheet.array(DEVIATION, f"MAX({median}/{NORMAL_QUARTILE},{NEGLIGIBLE}*{FLOOR})", deviation)
    is_outlier = np.abs(residuals) > OUTLYING * deviation
    far = f"ABS({CENTRE}+{CENTRED_Y}-{FITTED})>{OUTLYING}*{DEVIATION}"
    sheet.head(IS_OUTLIER, "Outlier")
    sheet.array(IS_OUTLIER, f"{USED}*({far})", padded(is_outlier * 1, IS_OUTLIER, 0), "general")
    return is_outlier


def _write_chart_numbers(sheet: Sheet, stored: Stored) -> None:
    """A chart would draw an unused row at zero, so such a row repeats the first used one.

    A chart leaves out #N/A: a row that is no outlier, or a line for several predictors.
    """
    data, fitted = stored.data, stored.fitted
    sheet.head(CHART, ["Chart: x", "y", "Fit", "Least squares", "Its line", "Outlier"])
    squares = predict(data.x, RegCoeff(data.x, data.y)[:, 0])
    drawn = np.column_stack([fitted, data.y, fitted, squares])
    values = np.vstack([drawn, np.tile(drawn[0], (ROWS - len(fitted), 1))])
    row = f"IF({USED.row(0)}=1,{NUMBERS.row(0)},MATCH(1,{USED:$},0))"
    x, y, fit = (f"INDEX({column:$},{row})" for column in (COPY.column(0), Y, FITTED))
    least_squares = f"MMULT(INDEX({FACTORS.q:$},{row},0),{EXACT.positions.column(0):$})"
    plain = f"{CENTRE:$}+SUMPRODUCT({least_squares})"
    for j, formula in enumerate([f"IF({Y_COLUMN:$}=2,{x},{fit})", y, fit, plain]):
        sheet.fill(CHART.column(j), guarded(FAILURE, formula), values[:, j])
    sheet.fill(CHART.column(4), f"IF({Y_COLUMN:$}=2,{CHART.cell(0, 3)},NA())", ["#N/A"] * ROWS)
    marked = padded(np.where(stored.is_outlier, data.y.astype(object), "#N/A"), Y, "#N/A")
    sheet.fill(CHART.column(5), f"IF({IS_OUTLIER.row(0)}=1,{CHART.cell(0, 1)},NA())", marked)
