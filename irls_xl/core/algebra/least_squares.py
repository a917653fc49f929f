"""Least squares on a design: the fit, its variances and its hat values."""

import numpy as np

from ..basics import EPSILON, Array
from .design import Design

ACCURATE_COLUMNS = 100 * EPSILON  # they are then orthogonal to about 12 digits


def weighted_least_squares(design: Design, residuals: Array, weights: Array) -> Array:
    """The change in position that minimises sum(weights * residuals**2).

    With a leading axis, for many fits at once. Those are only searched or counted, so they take
    the quick way, by normal equations.
    """
    if weights.ndim == 1:
        return design.columns.fit(residuals, weights)[0]
    return design.columns.solve(weights, design.columns.project(weights * residuals), ridge=1e-13)


def inverse_root(design: Design, weights: Array) -> Array:
    """root.T @ root is the inverse of X'WX. Here and below, a weight is that of one observation."""
    is_whole_table = design.weights.total is design.counts.values  # unweighted, and no resample
    if is_whole_table and design.column_error < ACCURATE_COLUMNS and (weights == 1).all():
        return design.whitening
    return design.columns.inverse_root(design.counts.times(weights))


def fit_variances(design: Design, weights: Array) -> Array:
    """x' inverse(X'WX) x for each row: the variance of its fitted value, if W are precisions."""
    root = inverse_root(design, weights)
    if root is design.whitening:
        return design.observation_leverage
    return design.columns.squared_norms(root)


def hat_values(design: Design, weights: Array) -> Array:
    """How far a weighted fit follows each observation, from 0 to just under 1."""
    return np.minimum(weights * fit_variances(design, weights), 1 - 1e-9)


def least_squares(design: Design) -> Array:
    """The position of the least-squares fit under the design's case weights."""
    position = np.zeros(design.m)
    for _ in range(2):  # the second round wins back the digits that the first one lost
        residuals = design.residuals_at(position)
        if design.weights.total is None:
            position = position + design.columns.project(residuals) / design.n
        else:
            position = position + weighted_least_squares(design, residuals, design.weights.total)
    return position
