"""The functions, powers and splines that a model can apply to a column."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...core.basics import Array, Indices
from ...core.counting import Counts
from ..columns import Column
from ..errors import NUM, CellError, Report, raise_error

CUBIC = 3


class Function(NamedTuple):
    apply: Callable[[Array], Array]
    undo: Callable[[Array], Array]  # never decreasing, so that a range keeps its order
    needs: str


FUNCTIONS = {
    "LN": Function(np.log, np.exp, "a number above 0"),
    "LOG10": Function(np.log10, lambda values: 10.0**values, "a number above 0"),
    "SQRT": Function(np.sqrt, lambda values: np.maximum(values, 0) ** 2, "0 or more"),
}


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


def undone(values: Array, steps: Sequence[str | float]) -> Array:
    with np.errstate(over="ignore"):
        for step in reversed(steps):
            values = FUNCTIONS[str(step)].undo(values)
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
