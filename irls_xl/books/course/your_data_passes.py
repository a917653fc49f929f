"""The hidden workings of Your fit: a clean copy of whatever was pasted, and the passes on it.

A row that is not used, and a column that is not a predictor, are all zeros in the terms. They then
add nothing to any sum, so the formulas can keep one size.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.basics import NORMAL_QUARTILE
from ...core.families import Bisquare, Cauchy, Huber, StudentT
from ...tables.spelling import MISSING_MARKS
from ..kit.area import Area, at, first_true, quoted
from ..kit.book import Book, Sheet
from ..kit.data import PRICES, first_message, guarded
from ..passes import affine_scaling
from ..passes.block import NEGLIGIBLE, NO_FIT
from ..passes.formulas import FamilyFormulas, PassCells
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

# Above the rows
Y_COLUMN, USED_ROWS, CENTRE, FLOOR, FAMILY, DEVIATION, FAILURE, HAS_NAMES = at("C4:C11", NAME).cells
HAS_ENTRIES = at("B13:G13", NAME)
UNUSED = at("L5:Q10", NAME)  # a 1 on the diagonal for each term that the data lacks
TERM_COUNT = f'COUNTIF({HAS_ENTRIES:$},">0")'
# A line for each row
NUMBERS, COPY, TERMS = at("A15:A214", NAME), at("B15:G214", NAME), at("L15:Q214", NAME)
USED, HAS_TEXT, Y, CENTRED_Y, FITTED, IS_OUTLIER = (at(f"{c}15:{c}214", NAME) for c in "HIJKXY")
FACTORS = QR(at("R15:W214", NAME), at("R5:W10", NAME), UNUSED)
RAW = at("AA15:AG214", NAME)  # with any column of names
DUALS = at("AI15", NAME).sized(ROWS, affine_scaling.PASSES + 1)
WEIGHTS = DUALS.column(DUALS.width + 1).sized(ROWS, PASSES + 1)
EXACT = OrthogonalLayout(FACTORS, CENTRED_Y, FLOOR, DUALS)
SMOOTH = OrthogonalLayout(FACTORS, CENTRED_Y, FLOOR, WEIGHTS)


def write_workings(book: Book, pasted: str, problem: Area, family: Area) -> None:
    """`pasted` starts at the headings. At first it holds the prices, and the family is lad."""
    sheet = Sheet(book, NAME, "The passes behind the sheet Your fit", frozen=(1, 1))
    sheet.writer.hide()
    sheet.note(at("B2:M2"), NOTE)
    labels = ["Column of y", "Rows used", "Median of y", "Floor", "Family", "Deviation", "Failure"]
    sheet.label(at("C4:C11"), [*labels, "Names in A"])
    sheet.fill(FAMILY, f"{family}", "lad", "general")
    _write_copy(sheet, pasted)
    _write_y(sheet, problem)
    _write_terms(sheet)
    affine_scaling.write_passes(sheet, EXACT)
    SMOOTH.write_frame(sheet, "Scale", "Weights")
    for number in range(PASSES + 1):
        _write_smooth_pass(sheet, number)
    _write_failure(sheet)
    _write_outliers(sheet)


def _cells_of(number: int) -> PassCells:
    r, scale = SMOOTH.residuals(number), SMOOTH.scales.column(number)
    sizes = f'IF({USED:$}=1,ABS({r}),"")'
    return PassCells(r, sizes, f"{USED_ROWS:$}", WEIGHTS.column(number), scale, FLOOR)


def padded(values: Any, area: Area, filler: Any) -> Any:
    """The values at the top left of a table the size of the area."""
    values = np.reshape(values, (len(values), -1))
    table = np.full((area.height, area.width), filler, dtype=object)
    table[: values.shape[0], : values.shape[1]] = values
    return table


def _write_copy(sheet: Sheet, pasted: str) -> None:
    """INDEX goes by place, so cutting, pasting and deleting rows cannot break these formulas."""
    n, width = PRICES.values.shape
    cells = [f"INDEX({pasted},{i + 2},{j + 1})" for i, j in np.ndindex(ROWS, RAW.width)]
    marks = ",".join(map(quoted, ["", *MISSING_MARKS]))
    raw = [
        f'IF(ISNUMBER({cell}),{cell},IF(IFERROR(OR(TRIM({cell})={{{marks}}}),FALSE),"","text"))'
        for cell in cells
    ]
    sheet.head(RAW, [*"ABCDEFG"])
    sheet.fill(RAW, raw, padded(PRICES.values, RAW, ""), "general")
    mostly_text = f'COUNTIF({RAW.column(0)},"text")>COUNT({RAW.column(0)})'
    sheet.fill(HAS_NAMES, f"IF({mostly_text},1,0)", 0, "general")
    headings = ["Row", *"123456", "Used", "Has text", "y", "y − median"]
    sheet.head(NUMBERS.sized(1, len(headings)), headings)
    sheet.put(NUMBERS, range(1, ROWS + 1), "label")
    copy = f"IF({HAS_NAMES:$}=1,{RAW.cell(0, 1)},{RAW.cell(0)})"
    sheet.fill(COPY, copy, padded(PRICES.values, COPY, ""), "general")
    sheet.label(HAS_ENTRIES, "In use")
    for j in range(COLUMNS):
        formula = f'IF(COUNT({COPY.column(j)})+COUNTIF({COPY.column(j)},"text")>0,{j + 1},0)'
        sheet.fill(HAS_ENTRIES.column(j), formula, j + 1 if j < width else 0, "general")
    is_full = f"IF(COUNT({COPY.row(0)})=MAX(1,{TERM_COUNT}),1,0)"
    sheet.fill(USED, is_full, padded([1] * n, USED, 0), "general")
    sheet.fill(HAS_TEXT, f'MIN(1,COUNTIF({COPY.row(0)},"text"))', 0, "general")
    sheet.fill(Y_COLUMN, f"MAX({HAS_ENTRIES})", width, "general")
    sheet.fill(USED_ROWS, f"SUM({USED})", n, "general")


def _write_y(sheet: Sheet, problem: Area) -> None:
    y, centre, floor = PRICES.y, np.median(PRICES.y), PRICES.design.floor
    is_used = f"{USED.row(0)}=1"
    formula = f'IF({is_used},INDEX({COPY.row(0)},1,{Y_COLUMN:$}),"")'
    sheet.fill(Y, formula, padded(y, Y, ""), "general")
    sheet.fill(CENTRE, guarded(f"MEDIAN({Y})", problem), centre, "general")
    formula = f"IF({is_used},{Y.row(0)}-{CENTRE:$},0)"
    sheet.fill(CENTRED_Y, formula, padded(y - centre, Y, 0), "general")
    sheet.array(FLOOR, floor_formula(Y, f'IF({USED}=1,ABS({CENTRED_Y}),"")'), floor, "tiny")


def _write_terms(sheet: Sheet) -> None:
    """The first term is the intercept's, so column j of the copy is term j + 1."""
    terms = padded(np.column_stack([np.ones(len(PRICES.y)), PRICES.x]), TERMS, 0)
    sheet.head(UNUSED, [f"Unused {j + 1}" for j in range(COLUMNS)])
    sheet.put(UNUSED, 0)
    sheet.head(TERMS, [f"Term {j + 1}" for j in range(COLUMNS)])
    sheet.array(TERMS.column(0), f"{USED}", terms[:, 0], "general")
    for j in range(1, COLUMNS):
        unused, column = UNUSED.cell(j, j), COPY.column(j - 1)
        is_predictor = f"AND({HAS_ENTRIES.column(j - 1)}>0,{Y_COLUMN:$}>{j})"
        sheet.fill(unused, f"IF({is_predictor},0,1)", int(j > PRICES.x.shape[1]), "plain")
        formula = f"IF({USED}*(1-{unused})=1,{column},0)"
        sheet.array(TERMS.column(j), formula, terms[:, j], "general")
    FACTORS.write_for(sheet, TERMS)


def _by_family(formula_of: Callable[[FamilyFormulas], str], for_lad: str) -> str:
    cases = [
        (f"{FAMILY:$}={quoted(family.name)}", formula_of(FamilyFormulas(family)))
        for family in SMOOTH_FAMILIES
    ]
    return first_true(cases, for_lad)


def _write_smooth_pass(sheet: Sheet, number: int) -> None:
    """For lad these passes only hand the exact fit on."""
    before, now, cells = _cells_of(number - 1), _cells_of(number), SMOOTH.positions.column(number)
    position = f"{EXACT.last}"
    if number > 0:
        weight = _by_family(lambda one: one.weight(before.residuals, f"{before.scale}", ""), "1")
        sheet.array(now.weights, f"{USED:$}*{weight}", sheet.stored(USED), "weight")
        refit = SMOOTH.refit(number, f"{now.weights}")
        position = f'IF({FAMILY:$}="lad",{cells.column(-1)},{refit})'
    sheet.array(cells, position, sheet.stored(EXACT.last))
    sheet.array(now.scale, _by_family(lambda one: one.scale(now, first=number == 0), '""'), "")


def _write_failure(sheet: Sheet) -> None:
    """Why there is no result, or nothing. The smooth families all settle by the same rule."""
    last, earlier = _cells_of(PASSES), _cells_of(PASSES - LAG)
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
    sheet.array(FAILURE, first_message(checks), "", "plain")


def _write_outliers(sheet: Sheet) -> None:
    """LAD passes through a row for each coefficient, so its median residual leaves those out."""
    sheet.head(FITTED.sized(1, 2), ["Fitted", "Outlier"])
    fitted = sheet.stored(FACTORS.q).reshape(ROWS, -1) @ sheet.stored(SMOOTH.last)
    formula = guarded(f"{CENTRE}+MMULT({FACTORS.q},{SMOOTH.last})", FAILURE)
    sheet.array(FITTED, formula, sheet.stored(CENTRE) + fitted)
    sizes, residual_df = np.abs(sheet.stored(CENTRED_Y) - fitted), f"{USED_ROWS}-{TERM_COUNT}"
    median = f"LARGE(ABS({EXACT.residuals(affine_scaling.PASSES)}),INT(({residual_df})/2)+1)"
    deviation = np.sort(sizes)[::-1][(len(PRICES.y) - len(PRICES.terms)) // 2] / NORMAL_QUARTILE
    sheet.array(DEVIATION, f"MAX({median}/{NORMAL_QUARTILE},{NEGLIGIBLE}*{FLOOR})", deviation)
    far = f"ABS({CENTRE}+{CENTRED_Y}-{FITTED})>{OUTLYING}*{DEVIATION}"
    sheet.array(IS_OUTLIER, f"{USED}*({far})", 1 * (sizes > OUTLYING * deviation), "general")
