"""State a problem, and check a vertex against all of its rows, on the true residuals.

A fit is a minimum exactly when forces exist that cancel the tilt, with each row off the fit
pulling it with its whole weight, and each row on it with at most its weight.

Arrays may have a leading axis for many problems at once, as in `descend`.
"""

from dataclasses import dataclass

import numpy as np

from ..basics import Array, Indices, Mask
from ..design import Design


@dataclass(frozen=True)
class Problem:
    design: Design
    weights: Array
    tilt: Array
    balance: float  # the share of its weight with which every row would pull to cancel the tilt
    tolerance: float  # the slope of the objective that cannot be told from level
    start: Array  # a position
    residuals: Array  # at that position


@dataclass(frozen=True)
class Proof:
    """A vertex and the evidence for it."""

    through: Indices
    position: Array
    residuals: Array
    forces: Array
    pull: Array
    edges: Array  # edge j raises the fit by 1 at row through[j] and by 0 at the others
    multipliers: Array  # minus the force that each of those rows must supply
    level: Mask  # the edges along which the objective stays the same
    rounding: Array  # residuals below this, times the row's reach, count as zero
    holds: Mask


def tilt_of(columns: Array, weights: Array, tau: float) -> Array:
    if tau == 0.5:
        return np.zeros((*weights.shape[:-1], len(columns)))
    return (2 * tau - 1) * np.dot(weights, columns.T)


def pose(design: Design, weights: Array, tau: float, start: Array) -> Problem:
    total = float(design.n)
    if design.weights is not None:
        # The heaviest rows may pin the fit, and must not drown out those that decide the rest.
        lighter = max(design.n - design.m, 1)
        total = float(np.partition(design.case_weights, lighter - 1)[:lighter].sum())
    tolerance = total * min(max(8 * design.blur, 1e-13), 1e-10)
    tilt = tilt_of(design.columns, weights, tau)
    return Problem(design, weights, tilt, 1 - 2 * tau, tolerance, start, design.residuals_at(start))


def prove(problem: Problem, through: Indices, forces: Array) -> Proof:
    """Move to the vertex through these rows, and test the `forces` of the others."""
    design, weights = problem.design, problem.weights
    inverse = np.linalg.inv(design.columns.T[through])
    step = np.vecdot(inverse, problem.residuals[through][..., None, :])
    position = problem.start + step
    residuals = np.dot(-step, design.columns)
    residuals += problem.residuals

    edges = inverse.mT
    pull = np.dot(forces, design.columns.T) + problem.tilt
    multipliers = np.vecdot(edges, pull[..., None, :])
    held = weights[through] if weights.ndim == 1 else np.take_along_axis(weights, through, -1)
    lengths = np.sqrt(np.vecdot(edges, edges))
    slopes = (np.abs(multipliers) - held) / lengths

    # Long edges mean nearly dependent rows, which magnify rounding error.
    magnified = np.minimum(1 + lengths.max(-1) / 8, 1000)
    rounding = (design.rounding(position) + design.rounding(step)) * magnified
    agreement = np.sign(forces)
    agreement *= residuals
    worst = agreement.min(-1)
    if np.count_nonzero(worst < -rounding):  # rows of high leverage carry more rounding error
        doubtful = (agreement < -rounding[..., None]).nonzero()
        agreement[doubtful] /= design.reach(doubtful[-1])
        worst = agreement.min(-1)
    holds = (slopes.max(-1) <= 2 * problem.tolerance) & (worst >= -rounding)
    level = slopes >= -2 * problem.tolerance
    return Proof(
        through, position, residuals, forces, pull, edges, multipliers, level, rounding, holds
    )
