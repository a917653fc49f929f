"""The numbers that decide the answer: what counts as zero when a vertex is proved."""

import numpy as np

from ...algebra.design import Design
from ...basics import Array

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

# On the walk along level edges, a rate below this share of the largest is zero. Each step of that
# walk adds rounding error, so this lies well above the error of one.
NEGLIGIBLE_RATE = 1e-9

# An edge longer than this, as huge codes among the predictors give, may only seem level.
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


def started_too_far(design: Design, start: Array, position: Array) -> bool:
    """Whether the residuals at a wild `start` had too few digits to prove a fit at `position`."""
    harmless = 10 * design.rounding(position) + MOST_ROUNDING * design.typical_y
    return bool(design.rounding(start) > harmless)
