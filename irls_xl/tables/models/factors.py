"""How one factor of a model becomes numbers: by a function, as a spline or as levels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.basics import Array, Indices
from ...core.counting import Counts
from ...option_names import in_a_model
from ..columns import Column, Levels, alphabetical, levels_of, offer_of_cat, on_merging, positions
from ..dates import CALENDAR, calendar_codes, is_serial
from ..errors import NUM, VALUE, CellError, Report, raise_error
from ..headings import listed
from ..rows import Rows
from ..spelling import is_number, number, tidy
from .model import FUNCTIONS, MOST_TERMS, Factor

CUBIC = 3
OTHER = "Other"  # the level that LUMP makes


@dataclass(frozen=True)
class Coding:
    """What the fitted rows taught about a factor. New rows are coded by the same."""

    factor: Factor
    levels: list[str] | None = None  # the base first
    knots: Array | None = None
    exact: bool = False  # letter case tells its levels apart
    is_date: bool = False  # its column holds serial dates, so that one unit is a day

    @property
    def key(self) -> object:
        """The same for g and CAT(g, 'b'), which differ only in their base."""
        return self.factor if self.levels is None else (self.factor.column, frozenset(self.levels))

    @property
    def names(self) -> list[str]:
        """Those of its columns, the base level's included."""
        parts = self.levels or range(1, self.factor.spline + 1)
        return [f"{self.factor.name}: {part}" for part in parts] or [self.factor.name]

    def values(self, column: Column, rows: Indices, report: Report = raise_error) -> NDArray[Any]:
        """For each row the place of its level, or a line of the spline's basis, or its number."""
        if self.levels is None:
            values = transformed(column, rows, self.factor.steps, report)
            return values if self.knots is None else natural_spline(values, self.knots)
        found, codes, _ = _levels_in(column, rows, self.factor.calendar, self.exact, report)
        places = positions(found, self.levels, self.exact)[codes]
        if self.factor.lump and OTHER in self.levels:
            places[places < 0] = self.levels.index(OTHER)
        known = listed(self.levels)
        for row, code in zip(rows[places < 0].tolist(), codes[places < 0], strict=True):
            cause = f'holds "{found[code][:40]}", a level that the fitted rows never had'
            report(row, CellError(VALUE, f"{column.at(row)} {cause}. They have: {known}"))
        return places

    def column(self, values: NDArray[Any], place: int) -> NDArray[Any]:
        """One of its columns, from its `values`."""
        if self.levels is not None:
            return np.equal(values, place)
        return values if self.knots is None else values[:, place]


def learn_numbers(factor: Factor, column: Column, used: Indices, counts: Array | None) -> Coding:
    knots = None
    if factor.spline:
        knots = knots_for(transformed(column, used, factor.steps), factor.spline, counts)
        if knots is None:
            raise CellError(NUM, f"{factor.name} has too few different values. Ask for fewer terms")
    return Coding(factor, knots=knots, is_date=column.is_date)


def transformed(
    column: Column, rows: Indices, steps: Sequence[str | float], report: Report = raise_error
) -> Array:
    """These cells after each function or power in turn."""
    values = column.numbers[rows]
    for step in steps:
        with np.errstate(all="ignore"):
            results = FUNCTIONS[step].apply(values) if isinstance(step, str) else values**step
        for index in np.flatnonzero(~np.isfinite(results)).tolist():
            row, value = int(rows[index]), values[index]
            if isinstance(step, str):
                cause = f"{step} needs {FUNCTIONS[step].needs}, not {value:g}"
            else:
                cause = f"{value:g} to the power {step:g} cannot be calculated"
            report(row, CellError(NUM, f"{column.at(row)}: {cause}"))
            results[index] = 1.0  # a stand-in, since the row is left out
        values = results
    return values


def knots_for(x: Array, terms: int, counts: Array | None = None) -> Array | None:
    """The least and the greatest x, and even quantiles between. None if x has too few values."""
    shares = np.linspace(0, 1, terms + 1)
    knots = Counts(counts).quantiles(x, shares.tolist())
    if (np.diff(knots) > 0).all():
        return knots
    # One value is so common that knots coincide, so let each different value count once.
    different = np.unique(x)
    return np.quantile(different, shares) if len(different) > terms else None


def natural_spline(x: Array, knots: Array) -> Array:
    """Cubic between the knots and straight beyond them, in the columns that R's ns gives."""
    from scipy.interpolate import BSpline  # slow to load, and most fits have no spline

    low, width = knots[0], knots[-1] - knots[0]
    x, knots = (x - low) / width, np.pad((knots - low) / width, CUBIC, "edge")
    b_splines = BSpline(knots, np.eye(len(knots) - CUBIC - 1), CUBIC)
    inside = x.clip(0, 1)
    basis = b_splines(inside)
    outside = np.flatnonzero(x != inside)
    slopes = b_splines(inside[outside], nu=1)
    basis[outside] += (x - inside)[outside, None] * slopes
    # The intercept stands in for the first B-spline. Keep the mixtures of the others that have
    # no curvature at either end.
    curvature = b_splines([0.0, 1.0], nu=2)[:, 1:]
    mixtures = np.linalg.qr(curvature.T + 0.0, mode="complete").Q[:, 2:]
    return basis[:, 1:] @ mixtures


def learn_levels(
    factor: Factor, column: Column, rows: Rows, counts: Array | None, are_totals: bool
) -> tuple[Coding, Indices, list[str]]:
    """The coding, each used row's level, and any remarks.

    Where the rows `are_totals` of many trials or of an exposure, each may have its own level.
    """
    used, name, is_categorical = rows.indices, factor.name, column.cells.is_categorical
    found, codes, merged = _levels_in(column, used, factor.calendar, factor.exact, raise_error)
    exact = factor.exact or len({level.casefold() for level in found}) < len(found)

    def place(level: str) -> str:
        return column.at(int(used[np.argmax(codes == found.index(level))]))

    if not factor.category and not is_categorical:
        for level in filter(is_number, found[: MOST_TERMS + 1]):
            cause = f'the text "{level}", not a number'
            if math.isfinite(number(level)):
                cause = f"the number {level} in a column of text"
            raise CellError(VALUE, f"{place(level)} holds {cause}. {offer_of_cat(name)}")
    if factor.lump:  # a level that is called Other already takes the rare ones in
        pairs = zip(found, np.bincount(codes, counts) < factor.lump, strict=True)
        lumped = [OTHER if rare or level.title() == OTHER else level for level, rare in pairs]
        found, codes, _ = levels_of(lumped, codes, exact=True)
    sizes = np.bincount(codes, counts)
    if len(found) == 1:
        raise rows.failure(f'"{name}" is "{found[0]}" in every usable row. Leave it out')
    names_rows = len(found) > sizes.sum() / 2 and not factor.calendar
    if names_rows and not are_totals:
        cause = f'"{name}" has a different value on most rows, so it is an identifier'
        raise CellError(VALUE, f'{place(found[0])} holds "{found[0][:40]}". {cause}. Leave it out')
    if len(found) > MOST_TERMS + 1:
        cause = f'"{name}" has {len(found):,} levels; the limit is {MOST_TERMS} terms'
        raise CellError(NUM, f"{cause}. LUMP merges the rare ones")

    notes = []
    if merged:
        notes.append(f"{on_merging(name, merged)} EXACT {in_a_model()} keeps them apart.")
    lone = [level for level, size in zip(found, sizes, strict=True) if size == 1]
    if lone and not names_rows:
        notes.append(_on_lone(name, sorted(lone, key=alphabetical)))
    levels = found if factor.calendar or is_categorical else sorted(found, key=alphabetical)
    levels = _base_first(levels, factor, exact)
    return Coding(factor, levels, exact=exact), positions(found, levels, True)[codes], notes


def _levels_in(column: Column, rows: Indices, calendar: str, exact: bool, report: Report) -> Levels:
    if not calendar:
        return column.levels(rows, exact)
    days = column.numbers[rows]
    is_date = is_serial(days) | column.has_date_cells | bool(column.period)
    for row in rows[~is_date].tolist():
        cause = f"{calendar} needs a date, not the number {column.numbers[row]:g}"
        report(row, CellError(NUM, f"{column.at(row)}: {cause}"))
    present, codes = np.unique_inverse(calendar_codes(calendar, np.where(is_date, days, 0)))
    return Levels([CALENDAR[calendar][code] for code in present], codes)


def _on_lone(name: str, lone: list[str]) -> str:
    if len(lone) == 1:
        cause = f'only one row has the level "{lone[0][:30]}", so that row is fitted exactly'
    else:
        cause = f"the levels {listed(lone, 3, 12)} have one row each, which is fitted exactly"
    return f'In "{name[:20]}", {cause}. Check the spelling, or merge rare levels with LUMP.'


def _base_first(levels: list[str], factor: Factor, exact: bool) -> list[str]:
    if factor.lump:
        levels = sorted(levels, key=lambda level: level == OTHER)
    [base] = [0] if factor.base is None else positions([tidy(factor.base)], levels, exact)
    if base < 0:
        cause = f'"{factor.name}" has no level "{factor.base}" for a base'
        raise CellError(VALUE, f"{cause}. Its levels are: {listed(levels)}")
    return [levels[base], *levels[:base], *levels[base + 1 :]]
