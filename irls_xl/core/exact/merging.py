"""Rows that are exactly alike count as one row with their weights added up.

Ratings and group comparisons have few distinct rows, and their ties are the solver's slowest case.
"""

import math

import numpy as np

from ..basics import Array, thinned
from ..design import Design
from .band import noise

ROWS = range(500, 50_000)  # below, there is little to gain; above, sorting costs more than it saves
FEWEST_REPEATS = 25  # in the sample; about a quarter of all rows are then distinct, or fewer


def merged(design: Design) -> Design:
    """An equivalent design with fewer rows if a sample shows many repeats, or else the same one."""
    if design.n not in ROWS:
        return design
    count = 3 * math.isqrt(design.n)
    mixture = noise(design.x.shape[1]) * design.y_size / design.sizes[design.intercept :]

    def keys(x: Array, y: Array) -> Array:
        return np.dot(x, mixture) + y

    sample = np.sort(keys(thinned(design.x, count), thinned(design.y, count)))
    if np.count_nonzero(sample[1:] == sample[:-1]) < FEWEST_REPEATS:
        return design
    order = keys(design.x, design.y).argsort()
    # The keys only bring like rows together. What is merged is decided on the rows themselves.
    x, y = design.x.take(order, axis=0), design.y[order]
    differs = y[1:] != y[:-1]
    for column in x.T:
        differs |= column[1:] != column[:-1]
    starts = np.concatenate([[0], differs.nonzero()[0] + 1])
    weights = np.zeros(design.n)
    weights[order[starts]] = np.add.reduceat(design.case_weights[order], starts)
    return design.resample(weights)
