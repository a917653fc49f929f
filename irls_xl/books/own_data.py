"""The workbook for a user's own data: the passes, the report with its charts, and the residuals."""

import math
from dataclasses import replace

import numpy as np

from ..analysis.findings import Lines
from ..core.basics import Array
from ..core.families import Family, Glm, Lad
from ..core.solvers.coarse import CoarseY
from ..core.solvers.fitting import fit
from ..sheet.functions.own import IRLSReport
from ..tables.errors import NUM, VALUE, CellError, error_code
from ..tables.models.model import as_typed
from ..tables.spelling import number
from ..tables.table import Table
from .kit.area import Area, at, quoted
from .kit.book import GREEN, Book, Computed, Sheet, fit_words, table_style
from .kit.charts import add_chart, line, points
from .kit.data import Data, Inputs, write_problem
from .passes import block
from .passes.block import PASSES
from .passes.formulas import GLM_FORMULAS, FamilyFormulas
from .passes.layout import Layout

PASS_SHEET, REPORT, RESIDUALS, LAD_START = "Pass by pass", "Report", "Residuals", "LAD start"
COUNT, EXPOSURE = "Row count", "Row exposure"  # headings that a table is unlikely to have itself
ROLES = {COUNT: "COUNT", EXPOSURE: "EXPOSURE"}  # as a model names them
MOST_ROWS = 5000  # each row brings 25 weights, which all recalculate at every edit
MOST_CELLS = 100_000
REMARK_COLUMNS = 4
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


def own_data_book(table: Table, family: Family, add_in: bool) -> Book:
    _check(table, family, add_in)
    book = Book(add_in, show_tiny=True)
    book.reserve([PASS_SHEET, REPORT, RESIDUALS])
    # A heading such as 2024 would be read back as data.
    names = [*table.names[1:], table.y_name]
    names = [f"[{n}]" if math.isfinite(number(n)) or error_code(n) else n for n in names]
    data = Data(names, np.column_stack([table.x, table.y]))
    weights_name = "Trials" if family.name == "binomial" else "Weight"
    others = {weights_name: table.weights, COUNT: table.counts, EXPOSURE: table.exposures}
    given = {name: values for name, values in others.items() if values is not None}

    inputs = Inputs(Area(len(names) + 9, len(given), *data.values.shape).on(PASS_SHEET), data)
    layout = _layout(Sheet(book, PASS_SHEET, PASS_SHEET), inputs, not family.scale_free)
    inputs.write(layout.sheet)
    if isinstance(family, Glm):
        found = _write_glm_passes(layout, family, given)
    else:
        _write_passes(layout, family)
        found = _write_final_fit(layout, family)
    copy = _write_residuals(book, inputs, family, found, table.exposures)
    _write_report(layout, copy, family, given)
    return book


def _check(table: Table, family: Family, add_in: bool) -> None:
    rows, columns = len(table.y), table.x.shape[1] + 1
    if isinstance(family, Glm) and family.is_resistant:
        raise CellError(
            VALUE,
            f"a pass-by-pass sheet shows only the plain {family.name} fit. Leave out param, or use "
            "irls-xl fit for the fit that resists outliers",
        )
    if not table.intercept:
        raise CellError(VALUE, "a pass-by-pass sheet needs an intercept")
    if table.counts is not None and not isinstance(family, Glm):
        raise CellError(VALUE, f"a pass-by-pass sheet for {family.name} takes no COUNT")
    if rows > MOST_ROWS or rows * columns > MOST_CELLS:
        raise CellError(
            NUM,
            f"a pass-by-pass sheet holds at most {MOST_ROWS:,} rows and {MOST_CELLS:,} data cells, "
            f"but this has {rows:,} rows of {columns}. Use irls-xl fit, or a sample of the rows",
        )
    if columns == 1:
        raise CellError(VALUE, "a pass-by-pass sheet needs at least one predictor")
    if _holds_its_scale(family) and not add_in:
        raise CellError(VALUE, f"the family {family.name} needs the add-in, for its random search")


def _holds_its_scale(family: Family) -> bool:
    """Whether the scale is found with the start, by a search, and then kept."""
    return not family.scale_free and not family.renews_scale


def _call(function: str, x: Area, y: Area | str, family: Family, rest: str = "") -> str:
    """A formula with one of our worksheet functions."""
    param = "" if math.isnan(family.param) else f"{family.param:.15G}"
    return f"{function}({x},{y},{quoted(family.name)},{param}{rest})"


def _label_width(data: Data) -> float:
    return min(max(16, *map(len, data.names)) + 2, 50)


def _layout(sheet: Sheet, inputs: Inputs, has_scale: bool) -> Layout:
    """Also fits the sheet to it, for the screen and the page."""
    layout = Layout(sheet, inputs, PASSES, has_scale)
    labels = layout.weights.left - 1
    if labels > 5:  # the data would fill the screen, so the sheet opens at the passes
        sheet.writer.freeze_panes(3, 0, 3, labels)
        sheet.writer.set_top_left_cell(0, labels)
    else:
        sheet.writer.freeze_panes(3, labels + 1)
    sheet.widen(labels, _label_width(inputs.data))
    sheet.fold(layout.numbers.column(FIRST_FOLDED).sized(1, PASSES - FIRST_FOLDED))
    sheet.writer.print_area(0, 0, inputs.y.top + inputs.y.height, labels + PASSES + 5)
    sheet.writer.repeat_rows(layout.numbers.top)
    return layout


def _across(layout: Layout, row: int) -> Area:
    """Room for a sentence, over the passes that are not folded."""
    return Area(row, layout.weights.left, 1, PASSES + 5)


def _write_glm_passes(layout: Layout, family: Glm, given: dict[str, Array]) -> Computed:
    """`given` are the columns left of the data. Returns the fit for the other sheets."""
    sheet, inputs, columns = layout.sheet, layout.inputs, {}
    checks = [*inputs.checks(), *block.glm_checks(family, inputs.y)]
    for left, (name, values) in enumerate(given.items()):
        column = Area(inputs.y.top, left, len(values))
        sheet.head(column, name)
        sheet.put(column, values, "input")
        wrong = f"OR(COUNT({column})<ROWS({column}),MIN({column})<=0)"
        checks.append((wrong, f"Every cell under {name} needs a number above 0."))
        columns[ROLES.get(name, "WEIGHT")] = column
    write_problem(sheet, checks, REMEDY)
    block.write_glm_passes(layout, family, columns)
    sheet.note(_across(layout, 1), EACH_GLM_COLUMN.format(family.name))
    block.write_glm_verdict(sheet, _across(layout, layout.objectives.top + 1), layout)
    return f"{layout.last}", sheet.stored(layout.last)


def _write_passes(layout: Layout, family: Family) -> None:
    sheet, inputs, design = layout.sheet, layout.inputs, layout.inputs.data.design
    formulas, start, scale = FamilyFormulas(family), None, layout.floor.row(1)
    explanation = EACH_COLUMN.format(family.name)
    if not family.convex:
        start = _start(sheet.book, inputs, family)
        explanation += NO_FIRST_WEIGHTS
    if formulas.has_median_scale:
        explanation += NEW_SCALE
    if _holds_its_scale(family):
        formulas = replace(formulas, sigma=scale)
        report = _call("IRLSReport", inputs.x, inputs.y, family)
        row = f'MATCH("scale",INDEX({report},0,1),0)'  # in Calc, VLOOKUP finds nothing in a result
        sheet.label(scale, "Scale of the start")
        sheet.array(scale, f"INDEX({report},{row},2)", fit(design, family, 0).scale)
    elif family.renews_scale and CoarseY(design).hidden_noise:
        formulas = replace(formulas, least_scale=scale)
        sheet.control(scale, "Least scale", float(CoarseY(design).floored(np.zeros(()))))
        explanation += COARSE
    write_problem(sheet, inputs.checks(), REMEDY)
    block.write_passes(layout, formulas, start)
    sheet.note(_across(layout, 1), explanation)


def _start(book: Book, inputs: Inputs, family: Family) -> Computed:
    """The family's own pass 0. Without the add-in, LAD's passes stand in for the exact LAD fit."""
    if book.add_in:
        values = fit(inputs.data.design, family, 0).coefficients
        return _call("IRLSCoeff", inputs.x, inputs.y, family, ",,,0"), values
    sheet = Sheet(book, LAD_START, LAD_START)
    layout = _layout(sheet, inputs.copy_to(sheet, inputs.cells), has_scale=False)
    block.write_passes(layout, FamilyFormulas(Lad()))
    return f"{layout.last}", sheet.stored(layout.last)


def _write_final_fit(layout: Layout, family: Family) -> Computed:
    """Beside the last pass. Returns the fit for the other sheets."""
    sheet, inputs = layout.sheet, layout.inputs
    cells, values = layout.last.column(1), fit(inputs.data.design, family).coefficients
    name = "exact fit" if isinstance(family, Lad) else "final fit"
    if sheet.book.add_in:
        formula = _call("IRLSCoeff", inputs.x, inputs.y, family)
    else:
        # Built-in formulas cannot renew it, so it is shown only for the data as it came.
        numbers = ";".join(f"{value:.15G}" for value in values)
        formula = f'IF({_is_unchanged(inputs)},{{{numbers}}},"")'
    sheet.head(cells, name.capitalize())
    sheet.array(cells, inputs.guarded(formula), values, "result")
    words = layout.floor.column(2).sized(1, PASSES + 3)
    block.write_comparison(sheet, words, inputs, layout.last, cells, name)
    return f"IF(COUNT({cells})>0,{cells},{layout.last})", values


def _is_unchanged(inputs: Inputs) -> str:
    """A checksum of the data. Each column is in its own unit, so that none drowns another."""
    cells, values = inputs.cells, inputs.data.values
    units = 10 ** np.ceil(np.log10(1e-300 + np.abs(values).max(axis=0)))
    terms = values / units * (cells.top + 1 + np.arange(cells.height))[:, None]
    checksum = f"SUM({cells}/{{{','.join(f'{unit:G}' for unit in units)}}}*ROW({cells}))"
    return f"ABS({checksum}-({terms.sum():.15G}))<={1e-12 * np.abs(terms).sum():.1E}"


def _write_residuals(
    book: Book, inputs: Inputs, family: Family, found: Computed, exposures: Array | None
) -> Inputs:
    """The fit, and a copy of the data, which it returns. Rows are numbered as in a report."""
    sheet, (formula, coefficients) = Sheet(book, RESIDUALS, RESIDUALS, frozen=(2, 0)), found
    sheet.widen(0, 18)
    sheet.writer.repeat_rows(1)
    cells, copy = at("B3").sized(len(coefficients), 1), inputs.copy_to(sheet, at("E3"), "term")
    sheet.head(cells, "Fit")
    sheet.label(cells, inputs.data.terms)
    sheet.array(cells, inputs.guarded(formula), coefficients, "result")
    sheet.head(copy.cells.column(-1), "Row")
    sheet.label(copy.cells, range(2, copy.cells.height + 2))
    formula, values = block.predictions(sheet, copy, cells)
    if exposures is not None:
        formula, values = f"{formula}+LN({inputs.cells.cell(0, -1)})", values + np.log(exposures)
    if isinstance(family, Glm):
        formula = GLM_FORMULAS[family.name].true_mean.format(eta=formula)
        values = family.mean(values)
    block.write_residuals(sheet, copy, (formula, values))
    return copy


def _write_report(layout: Layout, copy: Inputs, family: Family, given: dict[str, Array]) -> None:
    """`copy` is the data on the sheet of residuals."""
    sheet = Sheet(layout.sheet.book, REPORT, REPORT)
    sheet.widen(0, _label_width(copy.data))
    sheet.note(at("A2:M2"), (LIVE if sheet.book.add_in else NOT_LIVE) + ROW_NUMBERS)
    y, predicted, residuals = map(copy.y.column, range(3))
    across = copy.x if copy.x.width == 1 and not isinstance(family, Glm) else predicted
    drawn = [points("Data", across, y), line("", across, predicted, GREEN)]
    add_chart(sheet, at("A3:D15"), "Data and fit", (across.row(-1), y.row(-1)), drawn)
    drawn = [points("Residual", predicted, residuals)]
    add_chart(sheet, at("E3:I15"), "Residuals", ("Predicted", "Residual"), drawn)
    name, progress = FamilyFormulas(family).objective_name, layout.objectives
    if FamilyFormulas(family).has_median_scale:  # losses at different scales cannot be compared
        name, progress = "First slope", layout.coefficients.row(1)
    drawn = [line(name, layout.numbers, progress)]
    add_chart(sheet, at("J3:M15"), "Convergence", ("Pass", name), drawn, (0, PASSES))
    _write_live_report(sheet, at("A17"), *_report_of(layout.inputs, family, given))


def _report_of(inputs: Inputs, family: Family, given: dict[str, Array]) -> tuple[str, Lines]:
    """The formula of the report, and what it gives."""
    data, k = inputs.data, inputs.x.width
    everything = np.column_stack([*given.values(), data.values]).tolist()
    rows = np.array([[*given, *data.names], *everything], object)
    cells = inputs.cells.cell(-1, -len(given)).sized(*rows.shape)
    terms = [f"{role}([{name}])" for name, role in ROLES.items() if name in given]
    left = len(given) - len(terms)  # 1 if there are weights
    if terms:  # only a model can name these columns
        model = " + ".join([f"{as_typed(data.names[-1])} ~ .", *terms])
        x, y, y_formula = rows[:, left:], model, quoted(model)
    else:
        x, y, y_formula = rows[:, left:-1], rows[:, -1:].tolist(), f"{cells.column(left + k)}"
    rest = f",,{cells.column(0)}" if left else ""
    formula = _call("IRLSReport", cells.column(left).sized(*x.shape), y_formula, family, rest)
    weights = rows[:, :1].tolist() if left else None
    return formula, IRLSReport(x.tolist(), y, family.name, family.param, Rw=weights)


def _write_live_report(sheet: Sheet, corner: Area, formula: str, lines: Lines) -> None:
    """The report that the formula gives: live with the add-in, plain values without."""
    area = corner.sized(len(lines), len(lines[0]))
    usual_style = table_style(lines)

    def style(row: int, column: int) -> str:
        name = usual_style(row, column)
        return "unseen" if name == "remark" else name

    if sheet.book.add_in:
        sheet.array(area, formula, lines, style)
    else:
        for (row, column), value in np.ndenumerate(np.array(lines, dtype=object)):
            sheet.put(area.cell(row, column), value, style(row, column))
    fit_words(sheet, area, lines)

    # A remark would run off the screen and the page, so they are shown as a paragraph instead.
    last = area.width - 1
    rows = [row for row in range(area.height) if usual_style(row, last) == "remark"]
    joined = '&" "&'.join(f"{area.cell(row, last)}" for row in rows)
    text = " ".join(lines[row][last] for row in rows if lines[row][last])
    sheet.status(area.column(last + 2).sized(area.height, REMARK_COLUMNS), f"TRIM({joined})", text)
