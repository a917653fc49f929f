"""The iteration laid out in cells, a column for each pass."""

from dataclasses import dataclass

import numpy as np

from ...core.algebra.design import build_design
from ...core.basics import FLOOR_FACTOR, Array
from ...core.families import Normal
from ...core.solvers.fitting import Fit, fit, trace
from ..kit.area import Area
from ..kit.book import PINK, Sheet
from ..kit.data import Data
from .checks import unless
from .choice import Choice
from .layout import Layout
from .objective import objective_formula, objective_name, objective_of
from .weighted_fit import write_terms, write_weighted_fit

PASSES = 25
BLUES = {1_000_000: "#5B9BD5", 1000: "#9DC3E6", 10: "#DDEBF7"}  # by times the median weight


@dataclass(frozen=True)
class Start:
    """A pass 0 that is found elsewhere."""

    formula: str  # for the whole column of coefficients
    coefficients: Array


@dataclass(frozen=True)
class Block:
    """Passes that have been written, and the numbers that they show."""

    layout: Layout  # with its sheet's name, for formulas on other sheets
    choice: Choice
    steps: list[Fit]

    @property
    def last(self) -> Fit:
        return self.steps[-1]

    @property
    def as_start(self) -> Start:
        return Start(f"{self.layout.last}", self.last.coefficients)


def write_passes(
    sheet: Sheet,
    layout: Layout,
    data: Data,
    choice: Choice,
    start: Start | None = None,
    problem: Area | None = None,
) -> Block:
    """All but the data cells. While the cell `problem` holds a message, the passes are #N/A.

    Without a `start`, pass 0 is least squares.
    """
    design, family = build_design(data.x, data.y), choice.family
    first = start.coefficients if start else None
    if first is None and not family.convex:
        first = fit(design, Normal()).coefficients
    steps = list(trace(design, family, layout.passes, first))

    sheet.put(layout.data.row(-1), data.names, "heading")
    sheet.put(layout.numbers, range(layout.passes + 1), "pass")
    sheet.put(layout.coefficients.column(-1), data.terms, "label")
    if family.scale_free or layout.has_scale:
        sheet.put(layout.floor.column(-1), "Floor", "label")
        floor = floor_formula(layout.y, f"ABS({layout.y}-MEDIAN({layout.y}))")
        sheet.array(layout.floor, f"={unless(problem, floor)}", design.floor, "tiny")
    if start:
        formula = f"={unless(problem, start.formula)}"
        sheet.array(layout.coefficients.column(0), formula, steps[0].coefficients, "result")
    else:
        sheet.put(layout.weights.column(0), np.ones(len(data.y)), "weight")
    _write_later_weights(sheet, layout, choice, steps)

    write_terms(sheet, layout, data, problem)
    for number in range(1 if start else 0, layout.passes + 1):
        write_weighted_fit(sheet, layout, number, layout.y, steps[number].coefficients)

    _write_objectives(sheet, layout, choice, steps)
    if layout.has_scale:
        _write_scales(sheet, layout, choice, steps)
    return Block(layout.on(sheet.name), choice, steps)


def floor_formula(y: Area, distances: str) -> str:
    """`Design.floor` for an array formula, given each y's distance from their median."""
    constant = f"IF(MEDIAN({y})=0,1,ABS(MEDIAN({y})))"
    mean = f"IF(MAX({distances})>0,AVERAGE({distances}),{constant})"
    return f"{FLOOR_FACTOR:.0E}*IF(MEDIAN({distances})>0,MEDIAN({distances}),{mean})"


def _write_later_weights(sheet: Sheet, layout: Layout, choice: Choice, steps: list[Fit]) -> None:
    weights, floor = layout.weights.column(1).sized(layout.data.height, layout.passes), layout.floor
    for before, step in enumerate(steps[1:]):
        cells = weights.column(before)
        scale = f"{choice.sigma:$}" if choice.sigma else f"{layout.scales.column(before):$row}"
        if layout.results_above:
            # Calc gives a long column of like formulas to threads, which report a false Err:522.
            formula = choice.weights(layout.residual(before), scale, f"{floor:$}")
            sheet.array(cells, f"={formula}", step.weights, "weight")
            continue
        for row, value in enumerate(step.weights):
            formula = choice.weight(layout.residual(before, row), scale, f"{floor:$}")
            sheet.formula(cells.row(row), f"={formula}", value, "weight")
    first, typical = weights.cell(0), f"MEDIAN({weights.column(0):$row})"
    if choice.family.scale_free:
        for times, colour in BLUES.items():
            sheet.shade(weights, f"={first}>{times}*{typical}", colour)
    else:
        sheet.shade(weights, f"={first}<0.5*{typical}", PINK)


def _write_objectives(sheet: Sheet, layout: Layout, choice: Choice, steps: list[Fit]) -> None:
    sheet.put(layout.objectives.column(-1), objective_name(choice.family), "label")
    for number, step in enumerate(steps):
        formula = objective_formula(choice, layout.cells_of(number, choice.sigma))
        sheet.array(layout.objectives.column(number), f"={formula}", objective_of(step))


def _write_scales(sheet: Sheet, layout: Layout, choice: Choice, steps: list[Fit]) -> None:
    sheet.put(layout.scales.column(-1), "Scale", "label")
    for number, step in enumerate(steps):
        formula = choice.scale(layout.cells_of(number), first=number == 0)
        sheet.array(layout.scales.column(number), f"={formula}", max(step.scale, step.design.floor))
