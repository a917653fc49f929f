"""The workbook for a user's own data: the passes, the report with its charts, and the residuals."""

import math
from dataclasses import replace

import numpy as np

from ..analysis.report import Lines
from ..core.algebra.design import Design, predict
from ..core.basics import Array
from ..core.families import Lad
from ..core.families.family import Family
from ..core.families.glm import Glm
from ..core.solvers.coarse import CoarseY
from ..core.solvers.fitting import fit
from ..sheet.functions.families import IRLSReport
from ..tables.errors import NUM, VALUE, CellError, error_code
from ..tables.models.model import as_typed
from ..tables.spelling import number
from ..tables.table import Table
from .kit.area import Area, at, quoted
from .kit.book import GREEN, Book, Computed, Sheet
from .kit.charts import Series, add_chart, line, points
from .kit.data import Data
from .passes.block import PASSES, Block, write_comparison, write_passes, write_residuals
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
from .passes.layout import Layout, prediction
from .report.live import write_report

PASS_SHEET, REPORT, RESIDUALS, LAD_START = "Pass by pass", "Report", "Residuals", "LAD start"
COUNT, EXPOSURE = "Row count", "Row exposure"  # headings that a table is unlikely to have itself
MOST_ROWS = 5000  # each row brings 25 weights, which all recalculate at every edit
MOST_CELLS = 100_000
FIRST_FOLDED = 4  # so that the last pass and the final fit are on the first screen
EACH_COLUMN = (
    "Each column is a weighted least-squares fit, with the {} weights of the residuals of the "
    "column before. Its coefficients stand above its weights. Blue marks a large weight, or pink a "
    "small one. The + above shows the folded passes. The other sheets use the fit in the last "
    "column, which the passes may near slowly, or only tie with."
)
NO_FIRST_WEIGHTS = " The passes start from a fit that no outlier drags, in place of pass 0."
NEW_SCALE = " The scale changes from pass to pass, so the loss may rise."
COARSE = " Many values of y are tied, so the scale has a least value, set for the data as it came."
LIVE = "The report follows the data on the first sheet."
NOT_LIVE = (
    "The report and its fit are plain values. If you change the data, the report stays as it is, "
    f"and the charts and the residuals turn to pass {PASSES}."
)
ROW_NUMBERS = f" Its remarks name a row by its number in the column Row of the sheet {RESIDUALS}."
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
    sheet, block = _write_passes(book, inputs, family)
    final = _write_final_fit(sheet, inputs, block)
    # Losses at different scales cannot be compared, so under a median scale a slope is drawn.
    layout, name, values = block.layout, block.formulas.objective_name, block.layout.objectives
    if block.formulas.has_median_scale:
        name, values = "First slope", layout.coefficients.row(1)
    sheet = _residuals_sheet(book, inputs, final)
    write_residuals(sheet, _copy_of(inputs), inputs, _fit_of(inputs), final.values)
    _write_report(book, inputs, family, line(name, layout.numbers, values), {})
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
    book.reserve([PASS_SHEET, REPORT, RESIDUALS])
    weights_name = "Trials" if family.name == "binomial" else "Weight"
    others = {weights_name: table.weights, COUNT: table.counts, EXPOSURE: table.exposures}
    given = {name: values for name, values in others.items() if values is not None}
    cells = Area(len(data.names) + 9, len(given), *data.values.shape).on(PASS_SHEET)
    layout = Layout(cells, PASSES, has_scale=False)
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
    sheet.note(_across(layout, 1), EACH_GLM_COLUMN.format(family.name))
    glm.write_verdict(sheet, _across(layout, layout.objectives.top + 1))
    inputs = Inputs(cells, data, PROBLEM.on(PASS_SHEET))
    _write_means(book, inputs, glm)
    _write_report(book, inputs, family, line("Deviance", layout.numbers, layout.objectives), given)
    return book


def _write_means(book: Book, inputs: Inputs, glm: GlmBlock) -> None:
    data, cells, coefficients = glm.data, _copy_of(inputs), glm.steps[-1].coefficients
    sheet = _residuals_sheet(book, inputs, Computed(f"{glm.layout.last}", coefficients))
    y, means, residuals = (cells.column(cells.width + j) for j in (-1, 0, 1))
    sheet.head(cells.sized(1, cells.width + 2), [*data.names, "Predicted", "Residual"])
    inputs.copy_to(sheet, cells)
    eta = prediction(cells.sized(1, cells.width - 1), _fit_of(inputs))
    if glm.exposures:
        eta += f"+LN({inputs.cells.cell(0, -1)})"
    fitted = glm.family.mean(predict(data.x, coefficients) + glm.offsets)
    sheet.fill(means, glm.templates.true_mean.format(eta=eta), fitted)
    sheet.fill(residuals, f"{y.row(0)}-{means.row(0)}", data.y - fitted)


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
    sheet = Sheet(book, name, name, frozen=(3, labels + 1))
    if labels > 5:  # the data would fill the screen, so the sheet opens at the passes
        sheet.writer.freeze_panes(3, 0, 3, labels)
        sheet.writer.set_top_left_cell(0, labels)
    sheet.fold(layout.numbers.column(FIRST_FOLDED).sized(1, PASSES - FIRST_FOLDED))
    sheet.writer.print_area(0, 0, layout.data.top + layout.data.height, labels + PASSES + 5)
    sheet.writer.repeat_rows(layout.numbers.top)
    return sheet


def _across(layout: Layout, row: int) -> Area:
    """Room for a sentence, over the passes that are not folded."""
    return Area(row, layout.weights.left, 1, PASSES + 5)


def _write_passes(book: Book, inputs: Inputs, family: Family) -> tuple[Sheet, Block]:
    design, formulas, start = inputs.data.design, FamilyFormulas(family), None
    layout = Layout(inputs.cells, PASSES, not family.scale_free)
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
    sheet.note(_across(layout, 1), explanation)
    return sheet, block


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


def _write_final_fit(sheet: Sheet, inputs: Inputs, block: Block) -> Computed:
    """Beside the last pass. Returns the fit for the other sheets."""
    layout, family = block.layout, block.formulas.family
    cells, values = layout.last.column(1), fit(block.last.design, family).coefficients
    name = "exact fit" if isinstance(family, Lad) else "final fit"
    if sheet.book.add_in:
        formula = f"IRLSCoeff({layout.x},{layout.y},{family_arguments(family)})"
    else:
        # Built-in formulas cannot renew it, so it is shown only for the data as it came.
        numbers = ";".join(f"{value:.15G}" for value in values)
        formula = f'IF({_is_unchanged(inputs)},{{{numbers}}},"")'
    sheet.head(cells, name.capitalize())
    sheet.array(cells, guarded(PROBLEM, formula), values, "result")
    words = layout.floor.column(2).sized(1, PASSES + 3)
    write_comparison(sheet, words, inputs, layout.last, cells, name)
    return Computed(f"IF(COUNT({cells})>0,{cells},{layout.last})", values)


def _is_unchanged(inputs: Inputs) -> str:
    """A checksum of the data. Each column is in its own unit, so that none drowns another."""
    cells, values = inputs.cells, inputs.data.values
    units = 10 ** np.ceil(np.log10(1e-300 + np.abs(values).max(axis=0)))
    terms = values / units * (cells.top + 1 + np.arange(cells.height))[:, None]
    checksum = f"SUM({cells}/{{{','.join(f'{unit:G}' for unit in units)}}}*ROW({cells}))"
    return f"ABS({checksum}-({terms.sum():.15G}))<={1e-12 * np.abs(terms).sum():.1E}"


def _fit_of(inputs: Inputs) -> Area:
    """The coefficients on the sheet of residuals."""
    return Area(2, 1, inputs.cells.width)


def _copy_of(inputs: Inputs) -> Area:
    """The data on the sheet of residuals."""
    return Area(2, 4, *inputs.data.values.shape).on(RESIDUALS)


def _residuals_sheet(book: Book, inputs: Inputs, found: Computed) -> Sheet:
    """With the fit, and each row's number as a report counts it: the headings are row 1."""
    sheet, rows = Sheet(book, RESIDUALS, RESIDUALS, frozen=(2, 0)), _copy_of(inputs).column(-1)
    sheet.widen(0, 18)
    sheet.writer.repeat_rows(1)
    sheet.head(_fit_of(inputs), "Fit")
    sheet.label(_fit_of(inputs), inputs.data.terms)
    sheet.array(_fit_of(inputs), guarded(inputs.problem, found.formula), found.values, "result")
    sheet.head(rows, "Row")
    sheet.put(rows, range(2, rows.height + 2), "label")
    return sheet


def _write_report(
    book: Book, inputs: Inputs, family: Family, progress: Series, given: dict[str, Array]
) -> None:
    """`given` are the columns left of the data: any weights, and then counts and exposures."""
    sheet, data, table = Sheet(book, REPORT, REPORT), inputs.data, _copy_of(inputs)
    sheet.widen(0, _label_width(data))
    sheet.note(at("A2:M2"), (LIVE if book.add_in else NOT_LIVE) + ROW_NUMBERS)
    y, predicted, residuals = (table.column(table.width + j) for j in (-1, 0, 1))
    is_line = table.width == 2 and not isinstance(family, Glm)
    across = table.column(0) if is_line else predicted
    drawn = [points("Data", across, y), line("", across, predicted, GREEN)]
    add_chart(sheet, at("A3:D15"), "Data and fit", (across.row(-1), y.row(-1)), drawn)
    drawn = [points("Residual", predicted, residuals)]
    add_chart(sheet, at("E3:I15"), "Residuals", ("Predicted", "Residual"), drawn)
    add_chart(sheet, at("J3:M15"), "Convergence", ("Pass", progress.name), [progress], (0, PASSES))
    write_report(sheet, at("A17"), *_report_of(inputs, family, given))


def _report_of(inputs: Inputs, family: Family, given: dict[str, Array]) -> tuple[str, Lines]:
    """The formula of the report, and what it gives."""
    data, k = inputs.data, inputs.x.width
    everything = np.column_stack([*given.values(), data.values]).tolist()
    rows = np.array([[*given, *data.names], *everything], object)
    cells = inputs.cells.cell(-1, -len(given)).sized(*rows.shape)
    roles = {COUNT: "COUNT", EXPOSURE: "EXPOSURE"}
    terms = [f"{role}([{name}])" for name, role in roles.items() if name in given]
    left = len(given) - len(terms)  # 1 if there are weights
    if terms:  # only a model can name these columns
        model = " + ".join([f"{as_typed(data.names[-1])} ~ .", *terms])
        x, y, y_formula = rows[:, left:], model, quoted(model)
    else:
        x, y, y_formula = rows[:, left:-1], rows[:, -1:].tolist(), f"{cells.column(left + k)}"
    formula = f"{cells.column(left).sized(*x.shape)},{y_formula},{family_arguments(family)}"
    formula += f",,{cells.column(0)}" if left else ""
    weights = rows[:, :1].tolist() if left else None
    lines = IRLSReport(x.tolist(), y, family.name, family.param, Rw=weights)
    return f"IRLSReport({formula})", lines
