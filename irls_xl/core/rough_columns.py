"""Columns that are never worked out in full, for exact fits of many rows.

Mixing every row would take as long as the fit. The exact solver needs columns that are only
roughly orthogonal, so a sample sets the mixing, and only the rows that it takes out are mixed.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from .basics import EPSILON, Array, DependentPredictor, Indices, blocks, take_rows
from .columns import Columns
from .orthogonal import Coordinates, orthogonalise

FEWEST_ROWS_PER_TERM = 150
FEWEST_CELLS = 140_000
STRIDE = 13  # the sample is one row in so many: a prime, to keep out of step with most cycles
MOST_OFFSET = 16  # a predictor's centre over its size; beyond, uncentred sums would lose digits
MOST_ERROR = 200 * EPSILON  # beyond, mixed and unmixed rows could disagree about a tie
MOST_SURPRISE = 3  # the mean square of all rows over that of the sample
EVENNESS = 0.35  # how far the norms are drawn to their average, which makes for safer bands


class RoughColumns(Columns):
    def __init__(self, x: Array, x_centre: Array, mixing: Array, norms: Array) -> None:
        self.x, self.x_centre, self.mixing, self.norms = x, x_centre, mixing, norms
        self.n, self.m, self.k = len(x), len(mixing), len(mixing)
        self.intercept = self.m - x.shape[1]

    @cached_property
    def dense(self) -> Array:  # type: ignore[override]
        """Needed only if no band of rows will do."""
        return self.take(slice(None)).dense

    def combine(self, step: Array) -> Array:
        centred = step @ self.mixing
        slopes = centred[..., self.intercept :]
        values = np.dot(slopes, self.x.T)
        if self.intercept:
            values += (centred[..., 0] - slopes @ self.x_centre)[..., None]
        return values

    def project(self, values: Array) -> Array:
        sums = np.dot(values, self.x)
        if self.intercept:
            total = values.sum()
            sums = np.append(total, sums - total * self.x_centre)
        return self.mixing @ sums

    def squared_norms(self, root: Array | None = None) -> Array:
        return self.norms if root is None else super().squared_norms(root)

    def take(self, rows: Indices | slice) -> Columns:
        x = self.x[rows] if isinstance(rows, slice) else take_rows(self.x, rows)
        dense = np.empty((self.m, len(x)))
        for run in blocks(len(x), self.m):
            terms = np.empty_like(dense[:, run])
            terms[: self.intercept] = 1.0
            np.subtract(x[run].T, self.x_centre[:, None], out=terms[self.intercept :])
            np.matmul(self.mixing, terms, out=dense[:, run])
        return Columns(dense)

    def rows(self, rows: Indices) -> Array:
        return self.take(rows.ravel()).dense.T.reshape(*rows.shape, self.m)


def rough_coordinates(x: Array, x_centre: Array, intercept: bool) -> Coordinates | None:
    """None if the rows are few, or a sample cannot stand for them."""
    if len(x) < FEWEST_ROWS_PER_TERM * x.shape[1] or x.size < FEWEST_CELLS:
        return None
    try:
        sample = orthogonalise(x[::STRIDE], x_centre, intercept)
    except DependentPredictor:
        return None
    sizes, offsets = sample.sizes[intercept:], x_centre
    error = EPSILON * np.abs(sample.mixing * sample.sizes).sum(axis=1).max()
    if error > MOST_ERROR:
        return None
    if (np.abs(offsets) > MOST_OFFSET * sizes).any() or not x.flags.forc:
        x, offsets = x - x_centre, np.zeros_like(x_centre)

    # As if the predictors were uncorrelated: that finds the far rows and the small groups.
    m, norms = len(sample.sizes), np.empty(len(x))
    scales = (1 - EVENNESS) / (sizes**2 + offsets**2)
    for run in blocks(len(x), m):
        np.dot(np.square(x[run]), scales, out=norms[run])
    norms += intercept + EVENNESS * m
    if not norms.mean() < MOST_SURPRISE * m:
        return None
    return replace(sample, columns=RoughColumns(x, offsets, sample.mixing, norms))
