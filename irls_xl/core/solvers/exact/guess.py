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
    """For many rows: the rough fit of a sample."""
    sample = _sample(design, tau)
    undecided = min(4 * math.isqrt(sample.columns.n * design.m), sample.columns.n // 3)
    if has_ties:  # only the sample's own fit can show a crowd, and a small one takes more steps
        undecided //= 3
    return approach(sample, undecided, 1 - 2 * tau, 1.5 * design.typical_y, finest)


def _sample(design: Design, tau: float) -> Band:
    """A row's chance of being drawn grows with its leverage, so no rare dummy is missed."""
    rows_per_term = settings.sample_rows_per_term(design.n, design.m)
    rows = (fixed_random(design.n) < rows_per_term * design.leverage).nonzero()[0]
    columns, leverage = design.columns.take(rows), design.leverage[rows]
    weights = design.weights.row[rows] * np.maximum(1 / leverage, rows_per_term)
    y = perturb(design.y[rows] - design.y_centre, settings.PERTURBATION * design.typical_y)
    return Band(columns, y, weights, leverage, linear_term(columns, weights, tau))
