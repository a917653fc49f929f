"""The workbook for a user's own data: the passes, the report with its charts, and the residuals."""

import math
from dataclasses import replace

import numpy as np

from ..core.algebra.design import Design, build_design
from ..core.families import Lad
from ..core.families.family import Family
from ..core.solvers.coarse import CoarseY
from ..core.solvers.fitting import fit
from ..tables.cells import number
from ..tables.errors import NUM, VALUE, CellError, error_code
from ..tables.table import Table
from .kit.area import Area, at
from .kit.book import GREEN, Book, Sheet
from .kit.charts import add_chart, line, points
from .kit.data import Data
from .passes.block import PASSES, Block, Start, write_passes
from .passes.chart import add_convergence_chart
from .passes.checks import PROBLEM, Check, Inputs, add_in_checks, data_checks, unless, write_problem
from .passes.choice import Choice, family_arguments
from .passes.glm import LINKS, Column, Glm, GlmPass, write_glm_passes, write_glm_verdict, y_checks
from .passes.layout import Layout
from .passes.objective import has_median_scale
from .passes.residuals import ResidualTable, write_residuals
from .passes.verdicts import write_settled
from .report.live import write_report

PASS_SHEET, REPORT, RESIDUALS, LAD_START = "Pass by pass", "Report", "Residuals", "LAD start"
MOST_ROWS = 5000  # each row brings 25 weights, which all recalculate at every edit
MOST_CELLS = 100_000
EACH_COLUMN = (
    "Each column is a weighted least-squares fit, with the {} weights of the residuals of the "
    "column before. Its coefficients stand above its weights. Blue marks a large weight, or pink a "
    "small one."
)
NO_FIRST_WEIGHTS = " Pass 0 is a more robust start than least squares, and has no weights."
NEW_SCALE = " The scale changes from pass to pass, so the loss may rise."
COARSE = " Many values of y are tied, so the scale has a least value, set for the data as it came."
LIVE = "It follows the data on the first sheet."
NOT_LIVE = (
    "These are values: the report needs the add-in, so it does not follow changes to the data. "
    f"The charts and the residuals do, and show pass {PASSES}."
)
WHY_TWO_FITS = (
    f" The fit here can differ from pass {PASSES} for two reasons. The passes may stop short. "
    "Or, where the minimum is not unique, many fits tie, and the report gives one of them."
)
ROW_NUMBERS = " Remarks count the row of headings as row 1."
EACH_GLM_COLUMN = (
    "Each column is a weighted least-squares fit of a working response, for the family {}. Its "
    "coefficients stand above its weights, which come from the means of the pass before. The "
    "means and the working responses are further to the right."
)
REMEDY = "Write this workbook again with --no-addin."


def check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or rows * columns > MOST_CELLS:
        raise CellError(
            NUM,
            f"a pass-by-pass sheet holds at most {MOST_ROWS:,} rows and {MOST_CELLS:,} data cells, "
            f"but this has {rows:,} rows of {columns}. Use irls-xl fit, or a sample of the rows",
        )


def own_data_book(data: Data, family: Family, add_in: bool) -> Book:
    data = _checked(data)
    if _holds_its_scale(family) and not add_in:
        raise CellError(VALUE, f"the family {family.name} needs the add-in, for its random search")
    book = Book(add_in, show_tiny=True)
    book.reserve([PASS_SHEET, REPORT, RESIDUALS])
    cells = Area(len(data.names) + 9, 0, *data.values.shape)
    inputs = Inputs(cells.on(PASS_SHEET), data, PROBLEM.on(PASS_SHEET))
    block = _write_passes(book, inputs, family)
    table = _write_residuals(book, inputs, block)

    sheet = Sheet(book, REPORT, REPORT)
    sheet.widen(0, _label_width(data))
    sheet.note(at("A2:M2"), (LIVE if add_in else NOT_LIVE) + WHY_TWO_FITS + ROW_NUMBERS)
    _add_charts(sheet, table, block)
    write_report(sheet, at("A17"), inputs, family)
    return book


def glm_book(table: Table, family: str, add_in: bool, param: float | None = None) -> Book:
    """The passes of `binomial` or `poisson`, and each row's fitted mean."""
    if param is not None and not math.isnan(param):
        raise CellError(
            VALUE,
            f"a pass-by-pass sheet shows only the plain {family} fit. Leave out param, or use "
            "irls-xl fit for the fit that resists outliers",
        )
    if not table.intercept:
        raise CellError(VALUE, "a pass-by-pass sheet needs an intercept")
    table.design()  # names a dependent predictor by its heading
    data = _checked(Data([*table.names[1:], table.y_name], np.column_stack([table.x, table.y])))
    book = Book(add_in, show_tiny=True)
    weights_name = "Trials" if family == "binomial" else "Weight"
    others = {weights_name: table.weights, "Count": table.counts, "Exposure": table.exposures}
    given = {name: values for name, values in others.items() if values is not None}
    cells = Area(len(data.names) + 9, len(given), *data.values.shape)
    layout = Layout(cells, PASSES, has_scale=False, results_above=True)
    sheet = _pass_sheet(book, PASS_SHEET, layout)

    columns, checks = {}, [*data_checks(cells), *y_checks(LINKS[family], layout.y)]
    for left, (name, values) in enumerate(given.items()):
        column = Area(cells.top, left, cells.height)
        sheet.put(column.row(-1), name, "heading")
        sheet.put(column, values, "input")
        wrong = f"OR(COUNT({column})<ROWS({column}),MIN({column})<=0)"
        checks.append((wrong, f"Every cell under {name} needs a number above 0."))
        columns[name] = Column(column, values)
    _write_data(sheet, layout, data, checks)
    glm = Glm(LINKS[family], layout, data, *(columns.get(name) for name in others))
    steps = write_glm_passes(sheet, glm, PROBLEM)
    sheet.note(Area(1, layout.weights.left, 1, 9), EACH_GLM_COLUMN.format(family))
    write_glm_verdict(sheet, layout.objectives.cell(1).sized(1, 10), glm, steps)
    _write_means(book, replace(glm, layout=layout.on(PASS_SHEET)), steps[-1])
    return book


def _write_means(book: Book, glm: Glm, last: GlmPass) -> None:
    layout, (n, width) = glm.layout, glm.data.values.shape
    sheet = Sheet(book, RESIDUALS, f"The fitted means of pass {PASSES}", frozen=(2, 0))
    sheet.writer.repeat_rows(1)
    cells = Area(2, 0, n, width)
    y, means, residuals = (cells.column(width + j) for j in (-1, 0, 1))
    sheet.put(cells.row(-1).sized(1, width + 2), [*glm.data.names, "Mean", "Residual"], "heading")
    Inputs(layout.data, glm.data, PROBLEM.on(PASS_SHEET)).copy_to(sheet, cells)
    sheet.link(means, glm.means.column(PASSES + 1), last.means, "number")
    sheet.fill(residuals, lambda i, _: f"={y.row(i)}-{means.row(i)}", glm.data.y - last.means)
    drawn = [line(sheet, "Deviance", layout.numbers, layout.objectives)]
    area = cells.column(width + 3).sized(15, 5)
    add_chart(sheet, area, "Convergence", ("Pass", "Deviance"), drawn, x_range=(0, PASSES))


def _checked(data: Data) -> Data:
    check_size(*data.values.shape)
    if data.x.shape[1] == 0:
        raise CellError(VALUE, "a pass-by-pass sheet needs at least one predictor")
    # A heading such as 2024 would be read back as data.
    names = [f"[{n}]" if math.isfinite(number(n)) or error_code(n) else n for n in data.names]
    return Data(names, data.values)


def _label_width(data: Data) -> float:
    return min(max(16, *map(len, data.names)) + 2, 50)


def _write_data(sheet: Sheet, layout: Layout, data: Data, checks: list[Check]) -> None:
    sheet.widen(layout.weights.left - 1, _label_width(data))
    sheet.put(layout.data, data.values, "input")
    write_problem(sheet, [*add_in_checks(sheet.book, REMEDY), *checks])


def _holds_its_scale(family: Family) -> bool:
    """Whether the scale is found with the start, by a search, and then kept."""
    return not family.scale_free and not family.renews_scale


def _pass_sheet(book: Book, name: str, layout: Layout) -> Sheet:
    labels = layout.weights.left - 1
    sheet = Sheet(book, name, name, frozen=(3, labels + 1 if labels <= 5 else 0))
    sheet.put(layout.coefficients.row(-1), range(PASSES + 1), "pass")
    # Print 13 passes to a page, each page with the data and the row labels.
    sheet.writer.set_print_scale(65)
    sheet.writer.repeat_columns(0, labels)
    sheet.writer.set_v_pagebreaks([labels + 14])
    sheet.writer.print_area(0, 0, layout.data.top + layout.data.height, labels + PASSES + 1)
    sheet.writer.print_across()
    sheet.writer.repeat_rows(layout.numbers.top)
    return sheet


def _write_passes(book: Book, inputs: Inputs, family: Family) -> Block:
    choice, start, design = Choice(family), None, build_design(inputs.data.x, inputs.data.y)
    layout = Layout(inputs.cells.on(""), PASSES, not family.scale_free, results_above=True)
    sheet = _pass_sheet(book, PASS_SHEET, layout)
    explanation = EACH_COLUMN.format(family.name)
    if not family.convex:
        start = _start(book, inputs, design, layout, family)
        explanation += NO_FIRST_WEIGHTS
    if has_median_scale(family):
        explanation += NEW_SCALE
    if _holds_its_scale(family):
        choice = replace(choice, sigma=_write_held_scale(sheet, design, layout, family))
    elif family.renews_scale and CoarseY(design).hidden_noise:
        choice = replace(choice, least_scale=_write_least_scale(sheet, design, layout))
        explanation += COARSE
    _write_data(sheet, layout, inputs.data, data_checks(layout.data))
    block = write_passes(sheet, layout, inputs.data, choice, start, PROBLEM)
    sheet.note(Area(1, layout.weights.left, 1, 9), explanation)
    write_settled(sheet, layout.floor.column(2).sized(1, 8), block)
    return block


def _start(book: Book, inputs: Inputs, design: Design, layout: Layout, family: Family) -> Start:
    """The family's own pass 0. Without the add-in, LAD's passes stand in for the exact LAD fit."""
    if book.add_in:
        values = fit(design, family, 0).coefficients
        return Start(f"IRLSCoeff({layout.x},{layout.y},{family_arguments(family)},,,0)", values)
    layout = replace(layout, has_scale=False)
    sheet = _pass_sheet(book, LAD_START, layout)
    sheet.widen(layout.data.width, 18)
    inputs.copy_to(sheet, layout.data)
    return write_passes(sheet, layout, inputs.data, Choice(Lad())).as_start


def _write_held_scale(sheet: Sheet, design: Design, layout: Layout, family: Family) -> Area:
    cell = layout.floor.row(1)
    report = f"IRLSReport({layout.x},{layout.y},{family_arguments(family)})"
    scale = fit(design, family, 0).scale
    sheet.put(cell.column(-1), "Scale of the start", "label")
    line = f'MATCH("scale",INDEX({report},0,1),0)'  # in Calc, VLOOKUP finds nothing in a result
    sheet.array(cell, f"=INDEX({report},{line},2)", scale)
    return cell


def _write_least_scale(sheet: Sheet, design: Design, layout: Layout) -> Area:
    cell = layout.floor.row(1)
    sheet.control(cell, "Least scale", float(CoarseY(design).floored(np.zeros(()))))
    return cell


def _write_residuals(book: Book, inputs: Inputs, block: Block) -> ResidualTable:
    layout, family, (n, m) = block.layout, block.choice.family, inputs.data.values.shape
    table = ResidualTable(Area(2, 3, n, m + 3))
    sheet = Sheet(book, RESIDUALS, RESIDUALS, frozen=(2, 0))
    sheet.widen(0, 18)
    sheet.writer.repeat_rows(1)
    final = Area(2, 1, m, 1)
    if book.add_in:
        found = Start(
            f"IRLSCoeff({layout.x},{layout.y},{family_arguments(family)})",
            fit(block.last.design, family).coefficients,
        )
    else:
        found = block.as_start
    sheet.put(final.row(-1), "Final fit" if book.add_in else f"Pass {PASSES}", "heading")
    sheet.put(final.column(-1), inputs.data.terms, "label")
    sheet.array(final, f"={unless(inputs.problem, found.formula)}", found.coefficients, "result")
    write_residuals(sheet, table, inputs, final, found.coefficients)
    return ResidualTable(table.cells.on(RESIDUALS))


def _add_charts(sheet: Sheet, table: ResidualTable, block: Block) -> None:
    across = table.x if table.x.width == 1 else table.predicted
    drawn = [
        points(sheet, "Data", across, table.y),
        line(sheet, "", across, table.predicted, GREEN),
    ]
    axes = sheet.reference(across.row(-1)), sheet.reference(table.y.row(-1))
    add_chart(sheet, at("A3:D15"), "Data and fit", axes, drawn)
    residuals = points(sheet, "Residual", table.predicted, table.residuals)
    add_chart(sheet, at("E3:I15"), "Residuals", ("Predicted", "Residual"), [residuals])
    add_convergence_chart(sheet, at("J3:M15"), block)
