"""A family's passes in cells, their residuals, and sentences on how far they have converged."""

from dataclasses import dataclass

import numpy as np

from ...core.algebra.design import predict
from ...core.basics import Array
from ...core.families import Normal
from ...core.families.family import Family
from ...core.solvers.fitting import Fit, fit, trace
from ..kit.area import Area
from ..kit.book import PINK, RED, Computed, Sheet
from ..kit.data import Data
from .formulas import FamilyFormulas, PassCells, objective_of
from .inputs import PROBLEM, Check, Inputs, first_message, guarded
from .layout import Layout, floor_formula, prediction

PASSES = 25
BLUES = {1_000_000: "#5B9BD5", 1000: "#9DC3E6", 10: "#DDEBF7"}  # by times the median weight

LAG = 5  # the last pass is compared with the one so many before it
TOLERANCE = 0.001  # of a typical residual
NEGLIGIBLE = 1_000_000  # floors: a millionth of the spread of y
GROWTH = 1.01

SETTLED = "The passes have settled."
MOVING = "The passes have not settled, so the last one may not be the best fit."
COLLAPSED = "The scale has shrunk to zero: most rows fit exactly, or they are too few. Use lad."
NO_FIT = "No fit: a predictor is constant or follows from the others, or too few rows have weight."
REACHED = "The last pass has reached the exact fit."
SHORT = "The last pass stops short of the exact fit."
TIE = "A tie: these two fits differ, but have the same sum. So has every fit between them."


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
    else:
        sheet.put(layout.weights.column(0), np.ones(len(data.y)), "weight")
        layout.write_pass(sheet, 0, None, steps[0].coefficients)
    for number, step in enumerate(steps):
        now = layout.cells_of(number)
        if number > 0:
            _write_reweighted_pass(sheet, layout, formulas, number, step)
        sheet.array(layout.objectives.column(number), formulas.objective(now), objective_of(step))
        if layout.has_scale:
            sheet.label(layout.scales, "Scale")
            sheet.array(now.scale, formulas.scale(now, number == 0), max(step.scale, design.floor))
    _shade(sheet, layout.weights.column(1).sized(len(data.y), layout.passes), family.scale_free)
    return Block(layout.on(sheet.name), formulas, steps)


def _write_reweighted_pass(
    sheet: Sheet, layout: Layout, formulas: FamilyFormulas, number: int, step: Fit
) -> None:
    """A lesson has a formula in each weight's cell, for a student to read.

    Calc gives a long column of such formulas to threads, which report a false Err:522.
    """
    before, floor = layout.cells_of(number - 1), f"{layout.floor:$}"
    scale = f"{formulas.sigma:$}" if formulas.sigma else f"{before.scale:$row}"
    if layout.is_long:
        weights = formulas.weight(before.residuals, scale, floor, is_array=True)
        layout.write_pass(sheet, number, Computed(weights, step.weights), step.coefficients)
    else:
        fitted = prediction(layout.x.row(0), layout.coefficients.column(number - 1), "$row")
        weight = formulas.weight(f"{layout.y.row(0):$col}-({fitted})", scale, floor)
        sheet.fill(layout.weights.column(number), weight, step.weights, "weight")
        layout.write_pass(sheet, number, None, step.coefficients)


def _shade(sheet: Sheet, weights: Area, marks_large: bool) -> None:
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
    sheet.head(cells.sized(1, len(headings)), headings)
    source.copy_to(sheet, cells)
    formula = f"RegPredC({x},{fit:$})" if sheet.book.add_in else prediction(x, fit)
    sheet.fill(predicted, formula, fitted)
    sheet.fill(residuals, f"{y.row(0)}-{predicted.row(0)}", data.y - fitted)
    sheet.fill(y.column(3), f"ABS({residuals.row(0)})", np.abs(data.y - fitted))


def convergence_checks(
    family: Family, last: PassCells, earlier: PassCells, moving: str = MOVING
) -> list[Check]:
    """For an array formula. `earlier` is LAG passes back."""
    floor = f"{last.floor:$}"
    move = f"MAX(ABS(({last.residuals})-({earlier.residuals})))"
    moves = f"{move}>{TOLERANCE}*MAX(MEDIAN({last.sizes}),{NEGLIGIBLE}*{floor})"
    if family.scale_free:
        # A row that is pulling free of a stalled fit takes tiny steps, but its residual grows.
        grows = f"MAX(ABS({last.residuals})-{GROWTH}*ABS({earlier.residuals}))>{floor}"
        return [(f"ISERROR({move})", NO_FIT), (moves, moving), (grows, moving)]
    return [
        (f"ISERROR({move})", NO_FIT),
        (f"{last.scale}<{NEGLIGIBLE}*{floor}", COLLAPSED),
        (moves, moving),
        (f"ABS({last.scale}/{earlier.scale}-1)>{TOLERANCE}", moving),
    ]


def _settled_text(steps: list[Fit]) -> str:
    """What those checks give, to store with their formula."""
    last, earlier = steps[-1], steps[-1 - LAG]
    floor, sizes = last.design.floor, np.abs(last.residuals)
    if last.family.scale_free:
        is_moving = (sizes - GROWTH * np.abs(earlier.residuals)).max() > floor
    elif last.scale < NEGLIGIBLE * floor:
        return COLLAPSED
    else:
        is_moving = abs(last.scale / earlier.scale - 1) > TOLERANCE
    move = np.abs(last.residuals - earlier.residuals).max()
    if is_moving or move > TOLERANCE * max(np.median(sizes), NEGLIGIBLE * floor):
        return MOVING
    return SETTLED


def write_verdict(sheet: Sheet, area: Area, checks: list[Check], success: str, text: str) -> None:
    """The first check that holds, in red, or else `success`. `text` is what it says at first."""
    sheet.status(area, first_message([(f'{PROBLEM}<>""', ""), *checks], success), text)
    sheet.restyle(area, f'{area.cell(0):$}<>"{success}"', {"font_color": RED, "bold": True})


def write_settled(sheet: Sheet, area: Area, block: Block) -> None:
    layout = block.layout
    last, earlier = layout.cells_of(layout.passes), layout.cells_of(layout.passes - LAG)
    checks = convergence_checks(block.formulas.family, last, earlier)
    write_verdict(sheet, area, checks, SETTLED, _settled_text(block.steps))


def write_comparison(
    sheet: Sheet, area: Area, layout: Layout, exact: Area, least_sum: Area, text: str
) -> None:
    """Why the last LAD pass differs from the exact fit, if it does."""
    floor, last_sum = layout.floor, layout.objectives.column(layout.passes)
    apart = f"MAX(ABS({prediction(layout.x, layout.last)}-({prediction(layout.x, exact)})))"
    typical = f"MEDIAN({layout.cells_of(layout.passes).sizes})"
    differs = f"{apart}>{TOLERANCE}*MAX({typical},{NEGLIGIBLE}*{floor})"
    checks = [
        (f"ISERROR({apart})", NO_FIT),
        (f"AND({differs},{last_sum}-{least_sum}<={apart}/{NEGLIGIBLE})", TIE),
        (differs, SHORT),
    ]
    write_verdict(sheet, area, checks, REACHED, text)
