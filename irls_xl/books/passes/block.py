"""A family's passes in cells, their residuals, and how far they are from the final fit."""

from dataclasses import dataclass

import numpy as np

from ...core.algebra.design import predict
from ...core.basics import Array
from ...core.families import Normal
from ...core.solvers.fitting import Fit, fit, trace
from ..kit.area import Area, first_true, quoted
from ..kit.book import PINK, Computed, Sheet
from ..kit.data import Data
from .formulas import FamilyFormulas, objective_of
from .inputs import Inputs, guarded
from .layout import Layout, floor_formula, prediction

PASSES = 25
BLUES = {1_000_000: "#5B9BD5", 1000: "#9DC3E6", 10: "#DDEBF7"}  # by times the median weight

NEGLIGIBLE = 1_000_000  # floors: a millionth of the spread of y

SETTLED = "The passes have settled."
NO_FIT = "No fit: a predictor is constant or follows from the others, or too few rows have weight."


@dataclass(frozen=True)
class Block:
    """Passes that have been written, and the numbers that they show."""

    layout: Layout  # with its sheet's name, for formulas on other sheets
    formulas: FamilyFormulas
    steps: list[Fit]

    @property
    def last(self) -> Fit:
        return self.steps[-1]

    @property
    def result(self) -> Computed:
        return Computed(f"{self.layout.last}", self.last.coefficients)


def write_passes(
    sheet: Sheet,
    layout: Layout,
    data: Data,
    formulas: FamilyFormulas,
    start: Computed | None = None,
    problem: Area | None = None,
) -> Block:
    """All but the data cells. While the cell `problem` holds a message, the passes are #N/A.

    Without a `start`, pass 0 is least squares.
    """
    design, family = data.design, formulas.family
    first = start.values if start else None
    if first is None and not family.convex:
        first = fit(design, Normal()).coefficients
    steps = list(trace(design, family, layout.passes, first))

    layout.write_frame(sheet, data, formulas.objective_name, problem)
    if family.scale_free or layout.has_scale:
        sheet.label(layout.floor, "Floor")
        sheet.array(layout.floor, guarded(problem, floor_formula(layout.y)), design.floor, "tiny")
    if start:
        cells = layout.coefficients.column(0)
        sheet.array(cells, guarded(problem, start.formula), steps[0].coefficients, "result")
        for heading in cells.row(-1), layout.numbers.cell(0):
            sheet.put(heading, 0, "start")  # pass 0 always means least squares
    else:
        sheet.put(layout.weights.column(0), np.ones(len(data.y)), "weight")
        layout.write_pass(sheet, 0, None, steps[0].coefficients)
    for number, step in enumerate(steps):
        before, now = layout.cells_of(number - 1), layout.cells_of(number)
        if number > 0:
            # One array: Calc gives a long column of formulas to threads, which report Err:522.
            scale = f"{formulas.sigma:$}" if formulas.sigma else f"{before.scale:$row}"
            weights = formulas.weight(before.residuals, scale, f"{layout.floor:$}")
            layout.write_pass(sheet, number, Computed(weights, step.weights), step.coefficients)
        sheet.array(layout.objectives.column(number), formulas.objective(now), objective_of(step))
        if layout.has_scale:
            sheet.label(layout.scales, "Scale")
            sheet.array(now.scale, formulas.scale(now, number == 0), max(step.scale, design.floor))
    later_weights = layout.weights.column(1).sized(len(data.y), layout.passes)
    shade_weights(sheet, later_weights, family.scale_free)
    return Block(layout.on(sheet.name), formulas, steps)


def shade_weights(sheet: Sheet, weights: Area, marks_large: bool) -> None:
    first, typical = weights.cell(0), f"MEDIAN({weights.column(0):$row})"
    if marks_large:
        for times, colour in BLUES.items():
            sheet.shade(weights, f"{first}>{times}*{typical}", colour)
    else:
        sheet.shade(weights, f"{first}<0.5*{typical}", PINK)


def write_residuals(sheet: Sheet, cells: Area, source: Inputs, fit: Area, values: Array) -> None:
    """A copy of the data, then each row's prediction, residual and absolute residual."""
    data, fitted = source.data, predict(source.data.x, values)
    x, y = cells.sized(1, cells.width - 1), cells.column(cells.width - 1)
    predicted, residuals = y.column(1), y.column(2)
    headings = [*data.names, "Predicted", "Residual", "|Residual|"]
    sheet.head(cells.sized(1, len(headings)), headings, "term")
    source.copy_to(sheet, cells)
    formula = f"RegPredC({x},{fit:$})" if sheet.book.add_in else prediction(x, fit)
    sheet.fill(predicted, formula, fitted)
    sheet.fill(residuals, f"{y.row(0)}-{predicted.row(0)}", data.y - fitted)
    sheet.fill(y.column(3), f"ABS({residuals.row(0)})", np.abs(data.y - fitted))


def write_comparison(
    sheet: Sheet, area: Area, source: Inputs, last: Area, final: Area, name: str
) -> None:
    """How far apart two fits are, whose coefficients are written. `name` is the final fit's."""
    x, y, data = source.x, source.y, source.data
    apart = f"MAX(ABS({prediction(x, last)}-({prediction(x, final)})))"
    typical = f"MAX(AVERAGE(ABS({y}-({prediction(x, final)}))),1E-9*MAX(ABS({y})),1E-300)"
    percent = f"ROUND(100*{apart}/{typical},1)"
    reached = f"Pass {PASSES} has reached the {name}."
    before = f"The fitted values of pass {PASSES} and the {name} differ by up to "
    after = "% of the mean absolute residual."
    cases = [
        (f'OR({source.problem}<>"",COUNT({final})=0)', '""'),
        (f"ISERROR({apart})", quoted(NO_FIT)),
        (f"{percent}=0", quoted(reached)),
    ]
    one, other = (predict(data.x, sheet.stored(fit)) for fit in (last, final))
    mean = max(np.abs(data.y - other).mean(), 1e-9 * np.abs(data.y).max(), 1e-300)
    share = round(100 * np.abs(one - other).max() / mean, 1)
    text = f"{before}{share:.15g}{after}" if share else reached
    sheet.status(area, first_true(cases, f"{quoted(before)}&{percent}&{quoted(after)}"), text)
