"""State a problem, and check a vertex against all of its rows, on the true residuals.

A fit is a minimum exactly when there are dual values that make the gradient zero: for a row off
the fit, its weight with the sign of its residual, and for a row on it, anything in between.
The constants here decide the answer, by saying what counts as zero.

Arrays may have a leading axis for many problems at once, as in `descend`.
"""

import numpy as np

from ...algebra.columns import Columns
from ...algebra.design import Design
from ...basics import Array, Indices
from . import settings
from .band import Band, perturb

# A slope is a sum over all rows, so its rounding error is a share of their total weight. That
# share is a few times the error in the columns themselves, but stays between these two: the
# first is what adding up a million doubles loses, and the second keeps nine digits of the
# objective however nearly dependent the predictors are.
LEAST_SLOPE_ERROR = 1e-13
MOST_SLOPE_ERROR = 1e-10

# A nearly dependent basis magnifies the rounding error of a residual. It is excused up to here,
# so that a degenerate basis cannot excuse a row that is really on the wrong side.
MOST_MAGNIFICATION = 1000

# Two minimisers that differ by no more than this many rounding errors are the same one.
SAME_VERTEX = 16

# Huge codes among the predictors give edges so long that any would seem level. So no edge is
# allowed more error than one of this length.
LONG_EDGE = 1e4

# If rounding error exceeds this share of a typical y, small coefficients may be lost in it.
MOST_ROUNDING = 1e-11


def level_slope(design: Design) -> float:
    """The slope of the objective that cannot be told from level."""
    total_weight = float(design.n)
    if design.weights.total is not None:
        # The heaviest rows may pin the fit, and must not drown out those that decide the rest.
        lighter = max(design.n - design.m, 1)
        total_weight = float(np.partition(design.weights.row, lighter - 1)[:lighter].sum())
    return total_weight * min(max(8 * design.column_error, LEAST_SLOPE_ERROR), MOST_SLOPE_ERROR)


def linear_term(columns: Columns, weights: Array, tau: float) -> Array:
    """Twice the quantile loss of a residual r is |r| + (2 tau - 1) r. This is the second part."""
    if tau == 0.5:
        return np.zeros((*weights.shape[:-1], columns.m))
    return (1 - 2 * tau) * columns.project(weights)


class Problem:
    """A quantile fit under these weights, and the position that its search has reached."""

    def __init__(self, design: Design, weights: Array, tau: float, start: Array) -> None:
        self.design, self.weights, self.tau = design, weights, tau
        self.linear = linear_term(design.columns, weights, tau)
        self.tolerance = level_slope(design)
        self.perturbation = settings.PERTURBATION * design.typical_y
        self.start, self.residuals = start, design.residuals_at(start)

    def all_rows(self) -> Band:
        design, residuals = self.design, perturb(self.residuals, self.perturbation)
        return Band(design.columns, residuals, self.weights, design.leverage, self.linear)

    def started_too_far(self, position: Array) -> bool:
        """Whether the residuals at a wild start had too few digits to prove a fit at `position`."""
        harmless = 10 * self.design.rounding(position) + MOST_ROUNDING * self.design.typical_y
        return bool(self.design.rounding(self.start) > harmless)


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
        excess = np.abs(self.basis_dual) - weights[in_basis]
        tolerance = 2 * problem.tolerance  # the descent's own, and as much again for these sums
        self.balanced = (excess <= tolerance * lengths).all(-1)
        # Along these edges the objective stays the same.
        self.level = np.abs(excess) <= tolerance * np.minimum(lengths, LONG_EDGE)

        # Second: a row whose dual value is not its weight, with its residual's sign, is on the fit.
        # A residual counts as zero below `rounding` times the row's norm.
        magnification = np.minimum(1 + lengths.max(-1) / 8, MOST_MAGNIFICATION)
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
