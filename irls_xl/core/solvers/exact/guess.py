"""A first guess at the fit. A bad one costs time, but cannot change the answer."""

import math

import numpy as np

from ...algebra.design import Design
from ...basics import Array, fixed_random
from . import settings
from .band import Band
from .interior import approach
from .perturbing import perturb
from .proof import linear_term


def quick_guess(design: Design) -> Array:
    """For few rows: least squares, with y cut off so that no outlier throws it far."""
    limit = settings.FAR_Y * design.typical_y
    return design.columns.project((design.y - design.y_centre).clip(-limit, limit)) / design.n


def first_guess(design: Design, tau: float, has_ties: bool, finest: float) -> Array:
    """For many rows: least squares if a sample agrees with it, or else that sample's rough fit."""
    sample = _sample(design, tau)
    undecided = min(4 * math.isqrt(sample.columns.n * design.m), sample.columns.n // 3)
    if has_ties:  # only the sample's own fit can show a crowd, and a small one takes more steps
        undecided //= 3
    else:
        position = _shifted_least_squares(design, sample, tau)
        if _passes_score_test(sample, position, tau, design.n):
            return position
    return approach(sample, undecided, 1 - 2 * tau, 1.5 * design.typical_y, finest)


def _sample(design: Design, tau: float) -> Band:
    """A row's chance of being drawn grows with its leverage, so no rare dummy is missed."""
    rows_per_term = settings.sample_rows_per_term(design.n, design.m)
    rows = (fixed_random(design.n) < rows_per_term * design.leverage).nonzero()[0]
    columns, leverage = design.columns.take(rows), design.leverage[rows]
    weights = design.weights.row[rows] * np.maximum(1 / leverage, rows_per_term)
    y = perturb(design.y[rows] - design.y_centre, settings.PERTURBATION * design.typical_y)
    return Band(columns, y, weights, leverage, linear_term(columns, weights, tau))


def _shifted_least_squares(design: Design, sample: Band, tau: float) -> Array:
    """Least squares on all rows, moved up or down until a share tau of the sample is below it."""
    position = design.columns.project(design.y - design.y_centre) / design.n
    if not design.intercept:
        return position
    residuals = sample.residuals - sample.columns.combine(position)
    order = residuals.argsort()
    totals = sample.weights[order].cumsum()
    shift = np.zeros(design.m)
    shift[0] = residuals[order[totals.searchsorted(tau * totals[-1])]]
    return position + np.linalg.solve(design.mixing.T, shift)


def _passes_score_test(sample: Band, position: Array, tau: float, n: int) -> bool:
    """Whether the sample's gradient is about as short as it would be at the fit of all n rows."""
    is_below = sample.residuals < sample.columns.combine(position)
    scores = sample.weights * (is_below - tau)
    gradient = sample.columns.project(scores)
    by_chance = n * (scores**2 @ sample.leverage)  # the expected square of its length
    return bool(gradient @ gradient < settings.MOST_SCORE * by_chance)
