"""Two sheets: one that takes any pasted table, and one that fits it with built-in formulas alone.

The table has a sheet to itself, and is read by place from a reference to that whole sheet. So no
paste, and no deleted or inserted row or column, can harm a formula or a result.
"""

import numpy as np

from ...core.algebra.design import predict
from ...core.basics import Array, Mask
from ...sheet.functions.real_statistics import LADRegCoeff, RegCoeff
from ..kit.area import Area, at, first_true, quoted
from ..kit.book import GAP, GREEN, ORANGE, PINK, RED, Book, Sheet
from ..kit.charts import line, points
from ..kit.data import PRICES, PROBLEM, first_message, guarded
from ..passes.block import NEGLIGIBLE, SETTLED
from . import your_data_passes as passes
from .frame import Lesson, LessonSheet
from .your_data_passes import COLUMNS, OUTLYING, ROWS, padded

DATA = Lesson(
    "Your data",
    "A sheet for any table of your own.",
    "1. Clear this whole sheet: click the corner above row 1, and press Delete.\n\n"
    f"2. Paste your table at A1, with its headings in row 1. It may have {ROWS} rows and "
    f"{COLUMNS - 1} predictors. The last column is y. A first column of names labels the "
    "rows. A row with a blank or NA is skipped.\n\n"
    "3. Read the result on the next sheet, Your fit.",
)
FIT = Lesson(
    "Your fit",
    "Its robust fit beside least squares, with the outliers marked.",
    f"This is the fit of the table on the sheet {DATA.name}. A row is marked as an outlier if its "
    f"residual is more than {OUTLYING} times the typical one, measured as a robust standard "
    "deviation. This rule of thumb can mark an ordinary row, and can miss one that is wrong in x.",
    f"on {DATA.name}, change the first price from 65 to 650. Which column of coefficients changes? "
    "Pick each family in turn.",
    "Least squares changes, and lad does not. Row 2 is marked as an outlier. The other families "
    "give it almost no weight, so their slopes stay near 4 or 5 for Color and 3 or 4 for Quality.",
)
FAMILIES = ["lad", *(family.name for family in passes.SMOOTH_FAMILIES)]
PASTED = f"'{DATA.name}'!$1:$1048576"
FAMILY, STATUS = at("B3"), at("A4:F5")
# The terms come last, so that a long heading can run on to the right.
ROBUST, SQUARES, TERMS = at("A7:A12"), at("B7:B12"), at("C7:C12")
LIST = at("A15:F214")
PROVED = "This is the exact LAD fit."
TWO_VALUES = (
    "y has only two values, like yes and no, so these fits would just give one of them. Use "
    "logistic regression: irls-xl workbook does it with --family binomial."
)
TIED = "This fit has the least sum of |residuals|, but others tie with it."


def write_sheets(sheet: LessonSheet) -> None:
    _write_table(sheet.book)
    sheet.lay_out([18, 18, 18, 18, 8.7, 8.7, GAP, 60], LIST.top + ROWS)
    sheet.writer.fit_to_pages(1, 0)
    sheet.writer.set_portrait()
    sheet.control(FAMILY, "Family", "lad", FAMILIES)
    passes.write_workings(sheet.book, PASTED, PROBLEM.on(FIT.name), FAMILY.on(FIT.name))
    fitted = sheet.stored(passes.FITTED)[: len(PRICES.y)]
    is_outlier = sheet.stored(passes.IS_OUTLIER)[: len(PRICES.y)] == 1
    _write_problem(sheet)
    _write_status(sheet, is_outlier.sum())
    _write_coefficients(sheet)
    _write_rows(sheet, fitted, is_outlier)
    _draw(sheet, fitted, is_outlier)


def _write_table(book: Book) -> None:
    """The instructions float over the sheet, so that clearing its cells leaves them."""
    writer = book.writer.get_worksheet_by_name(DATA.name)
    writer.set_column(0, COLUMNS, 14.7)
    writer.set_landscape()
    writer.set_paper(9)  # A4
    writer.fit_to_pages(1, 0)
    writer.write_row(0, 0, PRICES.names, book.look("label"))
    for index, row in enumerate(PRICES.values.tolist()):
        writer.write_row(1 + index, 0, row)
    look = {"width": 340, "height": 170, "fill": {"color": "#FFF2CC"}, "object_position": 3}
    writer.insert_textbox(1, COLUMNS + 1, DATA.text, look)


def _write_problem(sheet: Sheet) -> None:
    """What is wrong with the table. The status line shows it."""
    used, has_text, columns = passes.USED_ROWS, passes.HAS_TEXT, passes.TERM_COUNT
    row = f"MATCH(1,{has_text},0)"
    column = f'MATCH("text",INDEX({passes.COPY},{row},0),0)+{passes.HAS_NAMES}'
    headings, after_y = f"INDEX({PASTED},1,0)", f"{passes.Y_COLUMN}+1"
    y = passes.Y
    known = ",".join(f"{FAMILY}={quoted(name)}" for name in FAMILIES)
    cases = [
        (f"ISERROR(ROWS({PASTED}))", quoted(f"All cells of {DATA.name} were removed. Undo that.")),
        (
            f"COUNTA(INDEX({PASTED},0,{COLUMNS + 1}+{passes.HAS_NAMES}))>0",
            quoted(f"Too many columns: at most {COLUMNS - 1} predictors and y, from column A."),
        ),
        (
            f"SUM({has_text})>0",
            f'"Cell "&ADDRESS({row}+1,{column},4)&" is not a number. Mend it, or empty it."',
        ),
        (
            f"COUNT({PASTED})-COUNT({headings})>COUNT({passes.RAW})",
            quoted(f"Too many rows, or a stray number: the table must end by row {ROWS + 1}."),
        ),
        (
            f"AND(COUNT({headings})>0,COUNT({headings})=COUNTA({headings}))",
            quoted("Row 1 is for headings. Paste bare numbers one row lower."),
        ),
        (f"{columns}<2", quoted("Paste at least two columns of numbers: a predictor, then y.")),
        (
            f"COUNTA(INDEX({PASTED},1,{after_y}+{passes.HAS_NAMES}))>0",
            f'{_name_of(after_y)}&" has a heading but no numbers. Fill it, or empty the heading."',
        ),
        (f"{used}<{columns}", f'"Too few full rows: "&{used}&" for "&{columns}&" coefficients."'),
        (f"SUMPRODUCT(({y}=MIN({y}))+({y}=MAX({y})))={used}", quoted(TWO_VALUES)),
        (f"NOT(OR({known}))", quoted(f"The family must be one of {', '.join(FAMILIES)}.")),
        (
            # The start passes through a row for each coefficient, so the median residual is 0.
            f'AND({FAMILY}<>"lad",{used}<2*{columns})',
            quoted("Too few rows for this family, which needs two for each coefficient. Use lad."),
        ),
    ]
    sheet.fill(PROBLEM, first_true(cases, '""'), "", "unseen")


def _name_of(column: str) -> str:
    """The heading of a column of numbers, or else its letter."""
    column = f"{column}+{passes.HAS_NAMES}"
    heading = f"INDEX({PASTED},1,{column})"
    return f'IF({heading}&""="","Column "&CHAR(64+{column}),{heading}&"")'


def _write_status(sheet: Sheet, outliers: int) -> None:
    used, copy, failure = passes.USED_ROWS, passes.COPY, passes.FAILURE
    filled = "+".join(f'({copy.column(j)}<>"")' for j in range(COLUMNS))
    skipped = f"(SUM(IF({filled}>0,1,0))-{used})"
    # A fit that passes through fewer rows than it has coefficients can move at no cost.
    residuals = passes.SMOOTH.residuals(passes.PASSES)
    on_fit = f"SUM({passes.USED}*(ABS({residuals})<{NEGLIGIBLE}*{passes.FLOOR}))"
    ties = f"{on_fit}<{passes.TERM_COUNT}"
    verdict = first_message([(f'{FAMILY}<>"lad"', SETTLED), (ties, TIED)], PROVED)
    words = (
        f'{verdict}&" y is "&{_name_of(f"{passes.Y_COLUMN}")}&". Rows used: "&{used}'
        f'&". Skipped for a blank: "&{skipped}&". Outliers: "&SUM({passes.IS_OUTLIER})&"."'
        f'&IF({passes.HAS_NAMES}=1," Column A names the rows, and is no predictor.","")'
    )
    text = f"{PROVED} y is Price. Rows used: 11. Skipped for a blank: 0. Outliers: {outliers}."
    cases = [(f'{PROBLEM}<>""', f"{PROBLEM}"), (f'{failure}<>""', f"{failure}")]
    sheet.status(STATUS, first_true(cases, words), text)
    no_result = f"NOT(ISNUMBER({ROBUST.cell(0):$}))"
    sheet.restyle(STATUS, no_result, {"font_color": RED, "bold": True, "bg_color": PINK})


def _write_coefficients(sheet: Sheet) -> None:
    names = [f'IF({_is_unused(j)},"",{_name_of(str(j))})' for j in range(1, COLUMNS)]
    squares = RegCoeff(PRICES.x, PRICES.y)[:, 0]
    sheet.head(SQUARES, "Least squares")
    sheet.put(TERMS.row(-1).sized(1, 4), ["  Term", "", "", ""], "left heading")
    sheet.fill(ROBUST.row(-1), f'{FAMILY}&""', "lad", "heading")
    sheet.fill(TERMS, ['"Intercept"', *names], padded(PRICES.terms, TERMS, ""), "bold remark")
    _write_fit(sheet, ROBUST, passes.SMOOTH.last, LADRegCoeff(PRICES.x, PRICES.y), "wide result")
    _write_fit(sheet, SQUARES, passes.EXACT.positions.column(0), squares, "wide")
    _keep_readable(sheet, ROBUST.sized(COLUMNS, 2))


def _is_unused(term: int) -> str:
    return f"{passes.UNUSED.cell(term, term)}=1"


def _write_fit(sheet: Sheet, cells: Area, position: Area, values: Array, style: str) -> None:
    """Without a result the cells stay empty."""
    centred = passes.FACTORS.coefficients(position)
    for j, [value] in enumerate(padded(values, cells, "")):
        number = f"INDEX({centred},{j + 1},1)" + ("" if j else f"+{passes.CENTRE}")
        hidden = f'OR({PROBLEM}<>"",{passes.FAILURE}<>"",{_is_unused(j)})'
        sheet.array(cells.row(j), f'IF({hidden},"",{number})', value, style)


def _keep_readable(sheet: Sheet, cells: Area) -> None:
    """Four decimals would hide a very small number, and a very large one would not fit."""
    size = f"ABS({cells.cell(0)})"
    extreme = f"OR(AND({size}>0,{size}<0.01),{size}>=1E9)"
    sheet.restyle(cells, extreme, {"num_format": "0.0000E+00"})


def _write_rows(sheet: Sheet, fitted: Array, is_outlier: Mask) -> None:
    y, n, marks = PRICES.y, len(fitted), np.where(is_outlier, "outlier", "").tolist()
    r, weights = f"{passes.Y.row(0)}-{passes.FITTED.row(0)}", passes.WEIGHTS.cell(0, passes.PASSES)
    residual = f"IF(ABS({r})<{NEGLIGIBLE}*{passes.FLOOR:$},0,{r})"  # 0 for a row on the fit
    row, r_shown = f"{passes.NUMBERS.row(0)}+1", LIST.cell(0, 3)
    lad_weight = f'IF({r_shown}=0,"huge",1/ABS({r_shown}))'
    residuals = np.where(np.abs(y - fitted) < 1e-6, 0, y - fitted)
    lad_weights = [1 / abs(r) if r else "huge" for r in residuals]
    columns = [
        (f"IF({passes.HAS_NAMES:$}=1,INDEX({PASTED},{row},1),{row})", range(2, n + 2), "general"),
        (f"{passes.Y.row(0)}", y, "wide"),
        (f"{passes.FITTED.row(0)}", fitted, "wide"),
        (residual, residuals, "wide"),
        (f'IF({FAMILY:$}="lad",{lad_weight},{weights})', np.array(lad_weights, object), "number"),
        (f'IF({passes.IS_OUTLIER.row(0)}=1,"outlier","")', marks, "general"),
    ]
    sheet.head(LIST, [f"Row of {DATA.name}", "y", "Fitted", "Residual", "Weight", ""])
    is_shown = f"AND({passes.USED.row(0)}=1,ISNUMBER({ROBUST.cell(0):$}))"
    for j, (formula, values, style) in enumerate(columns):
        cells = LIST.column(j)
        sheet.fill(cells, f'IF({is_shown},{formula},"")', padded(values, cells, ""), style)
    _keep_readable(sheet, LIST.column(1).sized(ROWS, 3))
    sheet.shade(LIST.column(5), f'{LIST.cell(0, 5)}="outlier"', PINK)


def _draw(sheet: LessonSheet, fitted: Array, is_outlier: Mask) -> None:
    """A chart would draw an unused row at zero, so such a row repeats the first used one.

    A chart leaves out #N/A: a row that is no outlier, or a line for several predictors.
    """
    row = f"IF({passes.USED.row(0)}=1,{passes.NUMBERS.row(0)},MATCH(1,{passes.USED:$},0))"

    def column(formula: str, values: Array) -> Area:
        repeated = padded(values, passes.Y, values[0])
        return sheet.charts.column(repeated, guarded(formula, passes.FAILURE))

    is_line, fit = f"{passes.Y_COLUMN:$}=2", f"INDEX({passes.FITTED:$},{row})"
    x = column(f"IF({is_line},INDEX({passes.COPY.column(0):$},{row}),{fit})", fitted)
    y = column(f"INDEX({passes.Y:$},{row})", PRICES.y)
    centred = f"MMULT(INDEX({passes.FACTORS.q:$},{row},0),{passes.EXACT.positions.column(0):$})"
    values = predict(PRICES.x, RegCoeff(PRICES.x, PRICES.y)[:, 0])
    squares = column(f"{passes.CENTRE:$}+SUMPRODUCT({centred})", values)
    on_line = sheet.charts.column(["#N/A"] * ROWS, f"IF({is_line},{squares.cell(0)},NA())")
    values = padded(np.where(is_outlier, PRICES.y.astype(object), "#N/A"), y, "#N/A")
    far = sheet.charts.column(values, f"IF({passes.IS_OUTLIER.row(0)}=1,{y.cell(0)},NA())")
    drawn = [
        line("Fit", x, column(fit, fitted), GREEN),
        points("Least squares", x, squares, ORANGE, size=4, shape="diamond"),
        line("", x, on_line, ORANGE, width=1),
        points("Data", x, y, size=5),
        points("Outliers", x, far, RED, size=9),
    ]
    axes = "x, or the fitted value if there are several", "y"
    sheet.chart("H3:H19", "Data and fit", axes, drawn)
