"""The workbook for a user's own data: the passes, the report with its charts, and the residuals."""

import math
from dataclasses import replace

import numpy as np

from ..core.algebra.design import Design
from ..core.families import Lad
from ..core.families.family import Family
from ..core.families.glm import Glm
from ..core.solvers.coarse import CoarseY
from ..core.solvers.fitting import fit
from ..tables.errors import NUM, VALUE, CellError, error_code
from ..tables.spelling import number
from ..tables.table import Table
from .kit.area import Area, at
from .kit.book import GREEN, Book, Computed, Sheet
from .kit.charts import Series, add_chart, line, points
from .kit.data import Data
from .passes.block import PASSES, Block, write_passes, write_residuals, write_settled
from .passes.formulas import FamilyFormulas, family_arguments
from .passes.glm import GlmBlock
from .passes.inputs import (
    PROBLEM,
    Check,
    Inputs,
    add_in_checks,
    data_checks,
    guarded,
    write_problem,
)
from .passes.layout import Layout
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
    cells = Area(len(data.names) + 9, 0, *data.values.shape).on(PASS_SHEET)
    inputs = Inputs(cells, data, PROBLEM.on(PASS_SHEET))
    block = _write_passes(book, inputs, family)
    table = _write_residuals(book, inputs, block)

    sheet = Sheet(book, REPORT, REPORT)
    sheet.widen(0, _label_width(data))
    sheet.note(at("A2:M2"), (LIVE if add_in else NOT_LIVE) + WHY_TWO_FITS + ROW_NUMBERS)
    _add_charts(sheet, table, block)
    write_report(sheet, at("A17"), inputs, family)
    return book


def glm_book(table: Table, family: Glm, add_in: bool) -> Book:
    """The passes of `binomial` or `poisson`, and each row's fitted mean."""
    if family.is_resistant:
        raise CellError(
            VALUE,
            f"a pass-by-pass sheet shows only the plain {family.name} fit. Leave out param, or use "
            "irls-xl fit for the fit that resists outliers",
        )
    if not table.intercept:
        raise CellError(VALUE, "a pass-by-pass sheet needs an intercept")
    table.design()  # names a dependent predictor by its heading
    data = _checked(Data([*table.names[1:], table.y_name], np.column_stack([table.x, table.y])))
    book = Book(add_in, show_tiny=True)
    weights_name = "Trials" if family.name == "binomial" else "Weight"
    others = {weights_name: table.weights, "Count": table.counts, "Exposure": table.exposures}
    given = {name: values for name, values in others.items() if values is not None}
    cells = Area(len(data.names) + 9, len(given), *data.values.shape).on(PASS_SHEET)
    layout = Layout(cells, PASSES, has_scale=False, is_long=True)
    sheet = _pass_sheet(book, PASS_SHEET, layout)

    columns, checks = {}, []
    for left, (name, values) in enumerate(given.items()):
        column = Area(cells.top, left, cells.height)
        sheet.head(column, name)
        sheet.put(column, values, "input")
        wrong = f"OR(COUNT({column})<ROWS({column}),MIN({column})<=0)"
        checks.append((wrong, f"Every cell under {name} needs a number above 0."))
        columns[name] = Computed(f"{column:$col}", values)
    glm = GlmBlock(family, layout, data, *(columns.get(name) for name in others))
    _write_data(sheet, layout, data, [*glm.checks(layout.y), *checks])
    glm.write(sheet, PROBLEM)
    sheet.note(Area(1, layout.weights.left, 1, 9), EACH_GLM_COLUMN.format(family.name))
    glm.write_verdict(sheet, layout.objectives.cell(1).sized(1, 10))
    _write_means(book, glm)
    return book


def _write_means(book: Book, glm: GlmBlock) -> None:
    layout, (n, width), (fitted, _) = glm.layout, glm.data.values.shape, glm.before(PASSES + 1)
    sheet = Sheet(book, RESIDUALS, f"The fitted means of pass {PASSES}", frozen=(2, 0))
    sheet.writer.repeat_rows(1)
    cells = Area(2, 0, n, width)
    y, means, residuals = (cells.column(width + j) for j in (-1, 0, 1))
    sheet.head(cells.sized(1, width + 2), [*glm.data.names, "Mean", "Residual"])
    Inputs(layout.data, glm.data, PROBLEM.on(PASS_SHEET)).copy_to(sheet, cells)
    sheet.fill(means, f"{glm.means.cell(0, PASSES + 1)}", fitted)
    sheet.fill(residuals, f"{y.row(0)}-{means.row(0)}", glm.data.y - fitted)
    deviances = line("Deviance", layout.numbers, layout.objectives)
    _add_convergence_chart(sheet, cells.column(width + 3).sized(15, 5), deviances)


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
    write_problem(sheet, [*add_in_checks(sheet.book, REMEDY), *data_checks(layout.data), *checks])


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
    design, formulas, start = inputs.data.design, FamilyFormulas(family), None
    layout = Layout(inputs.cells, PASSES, not family.scale_free, is_long=True)
    sheet = _pass_sheet(book, PASS_SHEET, layout)
    explanation = EACH_COLUMN.format(family.name)
    if not family.convex:
        start = _start(book, inputs, layout, family)
        explanation += NO_FIRST_WEIGHTS
    if formulas.has_median_scale:
        explanation += NEW_SCALE
    if _holds_its_scale(family):
        formulas = replace(formulas, sigma=_write_held_scale(sheet, design, layout, family))
    elif family.renews_scale and CoarseY(design).hidden_noise:
        formulas = replace(formulas, least_scale=layout.floor.row(1))
        least = float(CoarseY(design).floored(np.zeros(())))
        sheet.control(layout.floor.row(1), "Least scale", least)
        explanation += COARSE
    _write_data(sheet, layout, inputs.data, [])
    block = write_passes(sheet, layout, inputs.data, formulas, start, PROBLEM)
    sheet.note(Area(1, layout.weights.left, 1, 9), explanation)
    write_settled(sheet, layout.floor.column(2).sized(1, 8), block)
    return block


def _start(book: Book, inputs: Inputs, layout: Layout, family: Family) -> Computed:
    """The family's own pass 0. Without the add-in, LAD's passes stand in for the exact LAD fit."""
    if book.add_in:
        values = fit(inputs.data.design, family, 0).coefficients
        return Computed(f"IRLSCoeff({layout.x},{layout.y},{family_arguments(family)},,,0)", values)
    layout = replace(layout, data=replace(layout.data, sheet=LAD_START), has_scale=False)
    sheet = _pass_sheet(book, LAD_START, layout)
    sheet.widen(layout.data.width, 18)
    inputs.copy_to(sheet, layout.data)
    return write_passes(sheet, layout, inputs.data, FamilyFormulas(Lad())).result


def _write_held_scale(sheet: Sheet, design: Design, layout: Layout, family: Family) -> Area:
    cell = layout.floor.row(1)
    report = f"IRLSReport({layout.x},{layout.y},{family_arguments(family)})"
    scale = fit(design, family, 0).scale
    sheet.label(cell, "Scale of the start")
    row = f'MATCH("scale",INDEX({report},0,1),0)'  # in Calc, VLOOKUP finds nothing in a result
    sheet.array(cell, f"INDEX({report},{row},2)", scale)
    return cell


def _write_residuals(book: Book, inputs: Inputs, block: Block) -> Area:
    """Returns the cells of the data's copy."""
    layout, family, (n, m) = block.layout, block.formulas.family, inputs.data.values.shape
    table = Area(2, 3, n, m, RESIDUALS)
    sheet = Sheet(book, RESIDUALS, RESIDUALS, frozen=(2, 0))
    sheet.widen(0, 18)
    sheet.writer.repeat_rows(1)
    final = Area(2, 1, m, 1)
    found = block.result
    if book.add_in:
        formula = f"IRLSCoeff({layout.x},{layout.y},{family_arguments(family)})"
        found = Computed(formula, fit(block.last.design, family).coefficients)
    sheet.head(final, "Final fit" if book.add_in else f"Pass {PASSES}")
    sheet.label(final, inputs.data.terms)
    sheet.array(final, guarded(inputs.problem, found.formula), found.values, "result")
    write_residuals(sheet, table, inputs, final, found.values)
    return table


def _add_charts(sheet: Sheet, table: Area, block: Block) -> None:
    y, predicted, residuals = (table.column(table.width + j) for j in (-1, 0, 1))
    across = table.column(0) if table.width == 2 else predicted
    drawn = [points("Data", across, y), line("", across, predicted, GREEN)]
    add_chart(sheet, at("A3:D15"), "Data and fit", (across.row(-1), y.row(-1)), drawn)
    drawn = [points("Residual", predicted, residuals)]
    add_chart(sheet, at("E3:I15"), "Residuals", ("Predicted", "Residual"), drawn)
    # Losses at different scales cannot be compared, so under a median scale a slope is drawn.
    layout, name, values = block.layout, block.formulas.objective_name, block.layout.objectives
    if block.formulas.has_median_scale:
        name, values = "First slope", layout.coefficients.row(1)
    _add_convergence_chart(sheet, at("J3:M15"), line(name, layout.numbers, values))


def _add_convergence_chart(sheet: Sheet, area: Area, series: Series) -> None:
    add_chart(sheet, area, "Convergence", ("Pass", series.name), [series], x_range=(0, PASSES))
