"""State a problem, and check a vertex against all of its rows, on the true residuals.

A fit is a minimum exactly when there are dual values that make the gradient zero: for a row off
the fit, its weight with the sign of its residual, and for a row on it, anything in between.

Arrays may have a leading axis for many problems at once, as in `descend`.
"""

from dataclasses import dataclass

import numpy as np

from ...algebra.columns import Columns
from ...algebra.design import Design
from ...basics import Array, Indices
from . import tolerances


@dataclass(frozen=True)
class Problem:
    design: Design
    weights: Array
    tau: float
    linear: Array  # the objective's linear term
    tolerance: float  # the slope of the objective that cannot be told from level
    start: Array  # a position
    residuals: Array  # at that position


def linear_term(columns: Columns, weights: Array, tau: float) -> Array:
    """Twice the quantile loss of a residual r is |r| + (2 tau - 1) r. This is the second part."""
    if tau == 0.5:
        return np.zeros((*weights.shape[:-1], columns.m))
    return (1 - 2 * tau) * columns.project(weights)


def pose(design: Design, weights: Array, tau: float, start: Array) -> Problem:
    linear, tolerance = linear_term(design.columns, weights, tau), tolerances.level_slope(design)
    return Problem(design, weights, tau, linear, tolerance, start, design.residuals_at(start))


class Proof:
    """The vertex through the `basis`, and a test of the `dual` values of the other rows."""

    def __init__(self, problem: Problem, basis: Indices, dual: Array) -> None:
        design, weights = problem.design, problem.weights
        self.basis, self.dual = basis, dual  # the dual values of the basis are 0 here
        self.edges = edges = design.columns.edges(basis)
        step = np.vecdot(edges.mT, problem.residuals[basis][..., None, :])
        self.position = problem.start + step
        self.residuals = design.columns.combine(-step)
        self.residuals += problem.residuals

        # First: no row of the basis needs more than its weight, so that no edge leads down.
        self.gradient = problem.linear - design.columns.project(dual)
        self.basis_dual = np.vecdot(edges, self.gradient[..., None, :])  # these would cancel it
        in_basis = basis if basis.ndim == 1 else (np.arange(len(basis))[:, None], basis)
        lengths = np.sqrt(np.vecdot(edges, edges))
        falls = (np.abs(self.basis_dual) - weights[in_basis]) / lengths
        tolerance = 2 * problem.tolerance  # the descent's own, and as much again for these sums
        self.balanced = falls.max(-1) <= tolerance
        self.level = falls >= -tolerance  # the edges along which the objective stays the same

        # Second: a row whose dual value is not its weight, with its residual's sign, is on the fit.
        # A residual counts as zero below `rounding` times the row's norm.
        magnification = np.minimum(1 + lengths.max(-1) / 8, tolerances.MOST_MAGNIFICATION)
        self.rounding = (design.rounding(self.position) + design.rounding(step)) * magnification
        differs = dual != np.copysign(weights, self.residuals)
        differs[in_basis] = False
        places = differs.nonzero()
        zero = self.rounding[places[:-1]] * design.row_norms(places[-1])
        excused = np.abs(self.residuals[places]) <= zero
        excused &= np.abs(dual[places]) <= weights[places]
        differs[places] = ~excused
        self.strays = places[-1][~excused]  # the rows that fail this
        self.holds = self.balanced & ~differs.any(-1)
