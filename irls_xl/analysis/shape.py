"""The search for a model's shape: logarithms, splines and seasons that predict better.

It takes the best change for as long as one clearly lowers the leave-one-out error. Both the
suggestion and a report's advice come from it.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.algebra.design import Design, build_design
from ..core.basics import Array, DependentPredictor, FitError, Indices, Mask, median
from ..core.counting import among
from ..core.diagnostics.goodness_of_fit import LeaveOneOut
from ..core.families import Family, Glm, Huber
from ..core.inference.clusters import Clusters
from ..core.solvers.fitting import fit
from ..tables.dates import calendar_codes, is_time_heading
from ..tables.models.factors import knots_for
from ..tables.models.model import MOST_TERMS, Factor, Model
from ..tables.rows import Times
from ..tables.table import Table
from .variables import variables_of

FEWEST_ROWS, MOST_ROWS = 15, 3000  # fewer show no shape, and so many show any that matters
LEAST_GAIN = 0.03  # of the error. A change must also gain two standard errors
CAP = 20  # times the median error, so that no wild row decides
WIDE = 10  # a predictor that spans this factor may take LN together with y
FAR_OUT = 3  # times the span of the middle 80% of a predictor, from its median
SPLINE_TERMS = 3
TOLERANCE = 1e-3  # of the scale, for fits that are only compared
SHORTEST_SPAN = {"QUARTER": 630, "MONTH": 690, "WEEKDAY": 13}  # days that show each level twice
COMPLEXITY = {"LN": 0, "QUARTER": 1, "WEEKDAY": 1, "MONTH": 2, "SPLINE": 2}
RULES_OUT = {"SPLINE": "LN", "MONTH": "QUARTER", "QUARTER": "MONTH"}  # for the same column

Move = tuple[str, int]  # a function, and the column of the table that it may still be applied to


class Change(NamedTuple):
    function: str  # one of COMPLEXITY
    columns: tuple[int, ...]  # of the table. y's comes first, if it is among them
    gain: float = 0.0  # the share by which the held-out error falls

    @property
    def is_curve(self) -> bool:
        return self.function in ("LN", "SPLINE")


@dataclass(frozen=True, eq=False)
class Trial:
    """A model on the sampled rows, as plain columns of numbers."""

    design: Design
    family: Family
    y: Array  # in its own units
    in_y_units: Callable[[Array], Array]
    places: dict[int, int]  # in x, of the table's columns that may bend
    dates: dict[int, Array]  # of the table's columns that may have seasons
    moves: list[Move]
    is_series: bool  # the rows are in time order

    @cached_property
    def left_out(self) -> LeaveOneOut:
        return LeaveOneOut(fit(self.design, self.family, tolerance=TOLERANCE))

    def errors(self, added: Array | None = None, dropped: int | None = None) -> Array:
        """Absolute errors, or the deviances of a GLM."""
        predictions = self.left_out.predictions(added, dropped)
        if isinstance(self.family, Glm):
            return self.family.deviances(self.design.y, predictions)
        errors = self.y - self.in_y_units(predictions)
        if self.is_series:
            # A forecast starts from the last residual, so what that explains is no error.
            known = np.nan_to_num(errors, posinf=0.0, neginf=0.0)
            errors[1:] -= max(float(known[1:] @ known[:-1] / (known @ known)), 0.0) * known[:-1]
        return np.abs(errors)

    def new_columns(self, function: str, column: int) -> Array:
        """A line for each."""
        if function in SHORTEST_SPAN:
            codes = calendar_codes(function, self.dates[column])
            return (codes == np.unique(codes)[1:, None]).astype(float)
        values = self.design.x[:, self.places[column]]
        return np.log(values)[None] if function == "LN" else _bends(values)

    def after(self, change: Change, y_column: int) -> "Trial":
        function, columns, _ = change
        design, in_y_units = self.design, self.in_y_units
        x = design.x.copy("F")
        for column in columns:
            if column == y_column:
                design, in_y_units = design.with_y(np.log(design.y)), np.exp
            elif function == "LN":
                x[:, self.places[column]] = self.new_columns(function, column)[0]
            else:
                x = np.column_stack([x, self.new_columns(function, column).T])
        if columns != (y_column,):
            rebuilt = build_design(x, design.y, design.weights.prior, design.intercept)
            design = replace(rebuilt, offset=design.offset)
        spent = set(itertools.product([function, RULES_OUT.get(function)], columns))
        moves = [move for move in self.moves if move not in spent]
        return replace(self, design=design, in_y_units=in_y_units, moves=moves)


def better_shape(
    table: Table, family: Family, time: Times | None, clusters: Clusters | None
) -> list[Change]:
    """The changes in the order in which they were taken."""
    rows, changes = _sample(table.design), list[Change]()
    rows = rows[~_has_wild_x(table.inputs[rows])]
    if len(rows) < FEWEST_ROWS:
        return []
    if time and time.is_dated:
        rows = rows[time.times[rows].argsort(kind="stable")]
    groups = np.arange(len(rows)) if clusters is None else clusters.codes[rows]
    try:
        trial = _first_trial(table, family, time, rows)
        while change := _best_change(trial, table.model.y.column, groups):
            trial = trial.after(change, table.model.y.column)
            changes.append(change)
    except (FitError, np.linalg.LinAlgError):  # too few rows or too little noise to compare on
        pass
    return changes


def _sample(design: Design) -> Indices:
    """All rows, or an even sample whatever their order. A row comes as often as its count says."""
    counts = design.counts.values
    if counts is None and design.n <= MOST_ROWS:
        return np.arange(design.n)
    order = design.canonical_order
    ends = np.cumsum(np.ones(design.n) if counts is None else counts[order])
    return order[ends.searchsorted(np.linspace(1, ends[-1], min(int(ends[-1]), MOST_ROWS)).round())]


def _has_wild_x(x: Array) -> Mask:
    """A mistyped x drags a straight line, so that any curve would seem to do better."""
    low, middle, high = np.sort(x, axis=0)[[len(x) // 10, len(x) // 2, -1 - len(x) // 10]]
    return np.asarray(((np.abs(x - middle) > FAR_OUT * (high - low)) & (high > low)).any(axis=1))


def _first_trial(table: Table, family: Family, time: Times | None, rows: Indices) -> Trial:
    model, x, weights = table.model, table.x[rows], among(table.weights, rows)
    kept = np.flatnonzero(x.any(axis=0)).tolist()
    while True:
        try:
            sample = build_design(x[:, kept], table.y[rows], weights, table.intercept)
            break
        except DependentPredictor as error:  # the sample lacks a rare level
            del kept[error.index]
    sample = replace(sample, offset=among(table.design.offset, rows))

    places, dates, moves = {}, {}, list[Move]()
    for variable in variables_of(table):
        column, factor = model.columns[variable.column], variable.codings[0].factor
        alone = [t for t in table.terms.groups if [c.factor for c in t.codings] == [factor]]
        own = [term.columns.start for term in alone]
        if variable.levels or variable.is_curved or not set(own) & set(kept):
            continue
        if variable.is_date:
            dates[column] = variable.values[rows]
        elif not is_time_heading(variable.name):
            places[column] = kept.index(own[0])
            moves.append(("SPLINE", column))
            if variable.values.min() > 0 and not (variable.steps or variable.partners):
                moves.append(("LN", column))
    has_dates = time is not None and [each.is_date for each in time.inputs] == [True]
    if time and has_dates and time.inputs[0].place is not None:
        dates[time.inputs[0].place] = time.times[rows]
    moves += _seasons(model, dates)
    if not family.has_link and not model.y.steps and table.y.min() > 0:
        moves.append(("LN", model.y.column))
    family, in_y_units = type(family)() if family.has_link else Huber(), table.terms.in_y_units
    is_series = time is not None and time.is_dated
    return Trial(sample, family, in_y_units(sample.y), in_y_units, places, dates, moves, is_series)


def _seasons(model: Model, dates: dict[int, Array]) -> Iterator[Move]:
    """Those that the dates can show, and that the model does not have yet."""
    present = {(f.calendar, f.column) for term in model.terms for f in term}
    for (column, days), part in itertools.product(dates.items(), SHORTEST_SPAN):
        is_present = (part, column) in present or (RULES_OUT.get(part), column) in present
        if is_present or np.ptp(days) < SHORTEST_SPAN[part]:
            continue
        if part != "WEEKDAY" or np.diff(np.unique(days)).min() < 7:
            yield part, column


def _candidates(trial: Trial, y: int) -> Iterator[tuple[Change, Array]]:
    """Each change, with the errors that it would give."""
    design = trial.design
    for function, column in trial.moves:
        if column == y:
            positive = [j for j in trial.places if ("LN", j) in trial.moves]
            spans = {j: design.x[:, trial.places[j]] for j in positive}
            wide = [j for j, values in spans.items() if values.max() >= WIDE * values.min()]
            for change in {Change("LN", (y,)), Change("LN", (y, *wide))}:
                yield change, trial.after(change, y).errors()
        elif 0 < len(added := trial.new_columns(function, column)) <= MOST_TERMS - design.m:
            dropped = design.intercept + trial.places[column] if function == "LN" else None
            yield Change(function, (column,)), trial.errors(added, dropped)


def _best_change(trial: Trial, y: int, groups: Indices) -> Change | None:
    """Of those that clearly gain, the simplest that the best does not clearly beat."""
    errors = trial.errors()
    is_known = np.isfinite(errors)
    if np.count_nonzero(is_known) < FEWEST_ROWS or not (usual := float(median(errors[is_known]))):
        return None
    weights = trial.design.weights.observation * is_known
    cap = CAP * (max(usual, 1.0) if trial.family.has_link else usual)  # a deviance is about 1

    def counted(errors: Array) -> Array:
        return weights * np.fmin(errors, cap)

    now = counted(errors)
    tried = [(change, counted(errors)) for change, errors in _candidates(trial, y)]
    gaining = [pair for pair in tried if _is_clearly_less(pair[1], now, groups)]
    if not gaining:
        return _for_long_tail(trial, y, counted, groups)
    best = min((errors for _, errors in gaining), key=np.sum)
    as_good = [pair for pair in gaining if not _is_clearly_less(best, pair[1], groups)]
    change, errors = min(as_good, key=lambda pair: (COMPLEXITY[pair[0].function], pair[1].sum()))
    return change._replace(gain=float(1 - errors.sum() / now.sum()))


def _for_long_tail(
    trial: Trial, y: int, counted: Callable[[Array], Array], groups: Indices
) -> Change | None:
    """LN(y) may predict no better and yet describe the noise far better.

    Box and Cox (1964) compare the two fits by errors in logarithms times the geometric mean.
    """
    if ("LN", y) not in trial.moves:
        return None
    change = Change("LN", (y,))
    logs, now = trial.after(change, y), counted(trial.errors())
    scaled = np.exp(logs.design.y.mean()) * np.abs(logs.design.y - logs.left_out.predictions())
    is_no_worse = counted(logs.errors()).sum() <= now.sum()
    plain = counted(np.abs(trial.y - trial.left_out.predictions()))
    return change if is_no_worse and _is_clearly_less(counted(scaled), plain, groups) else None


def _is_clearly_less(errors: Array, others: Array, groups: Indices) -> bool:
    """By a paired comparison, whose standard error allows for clusters."""
    gains = others - errors
    deviations = np.bincount(groups, gains - gains.mean())
    return bool(gains.sum() > max(LEAST_GAIN * others.sum(), 2 * np.linalg.norm(deviations)))


def _bends(values: Array) -> Array:
    """The curved terms of a natural spline, as truncated cubes, which need no scipy."""
    knots = knots_for(values, SPLINE_TERMS)
    if knots is None or len(np.unique(values)) < 2 * SPLINE_TERMS:
        return np.empty((0, len(values)))
    above = np.maximum(values - knots[:-1, None], 0) / np.ptp(knots)
    cubes = above**2 * above * (np.ptp(knots) / (knots[-1] - knots[:-1, None]))
    return cubes[:-1] - cubes[-1]


def changed_model(model: Model, changes: Sequence[Change], headings: Sequence[str]) -> Model:
    for function, columns, _ in changes:
        y, terms = model.y, model.terms
        if function in SHORTEST_SPAN:
            name = f"{function}({headings[columns[0]]})"
            season = Factor(columns[0], name, category=True, calendar=function)
            terms = [*terms, (season,)]
        else:
            y = _changed(y, function) if y.column in columns else y
            terms = [
                tuple(_changed(f, function) if f.column in columns else f for f in term)
                for term in terms
            ]
        model = replace(model, y=y, terms=terms)
    return model


def _changed(factor: Factor, function: str) -> Factor:
    return factor.with_step("LN") if function == "LN" else replace(factor, spline=SPLINE_TERMS)
