"""Weighted least squares that stays accurate when the weights span many orders of magnitude."""

import numpy as np

from ..basics import Array, Indices, blocks, qr_triangle
from .columns import Columns, cholesky

# Normal equations lose as many digits as the ratio of the extreme eigenvalues has.
MOST_EIGENVALUE_RATIO = 1e4
MANY_ROWS = 2000


def weighted_fit(columns: Columns, residuals: Array, weights: Array) -> tuple[Array, Array]:
    """The step that minimises sum(weights * residuals**2), and the `inverse_gram_root`.

    A direction that no weighted row sees stays put.
    """
    unit = weights.max() or 1.0
    weights = weights / unit
    values, directions = np.linalg.eigh(columns.gram(weights))
    root = _quick_root(values, directions)
    if root is not None:
        projection: Array = root @ columns.project(weights * residuals)
    else:
        heavy_first = directions.T[::-1]
        triangle = _triangle(heavy_first, columns, residuals, weights)[: columns.m]
        square = triangle[:, :-1]
        inverse = np.linalg.inv(square) if weights.all() else np.linalg.pinv(square, 1e-10)
        root = inverse.T @ heavy_first
        projection = triangle[:, -1]
    return projection @ root, root / np.sqrt(unit)


def inverse_gram_root(columns: Columns, weights: Array) -> Array:
    """root.T @ root is the inverse of the weighted Gram matrix."""
    root = _quick_root(*np.linalg.eigh(columns.gram(weights)))
    return weighted_fit(columns, weights, weights)[1] if root is None else root


def whitening(gram: Array, size: float) -> Array:
    """root.T @ root inverts `gram`, but for directions that are rounding error beside `size`."""
    values, directions = np.linalg.eigh(gram)
    seen = values > 1e-12 * max(values[-1], size)
    return np.asarray((directions[:, seen] / np.sqrt(values[seen])).T)


def _quick_root(values: Array, directions: Array) -> Array | None:
    """From the eigenvalues and eigenvectors of X'WX, or None if that would lose digits."""
    if values[0] * MOST_EIGENVALUE_RATIO > values[-1]:
        return (directions / np.sqrt(values)).T
    return None


def _triangle(rotation: Array, columns: Columns, residuals: Array, weights: Array) -> Array:
    """The R of the weighted and rotated rows, with the residuals as a last column."""

    def weighted(rows: Indices | slice) -> Array:
        part = np.vstack([columns.take(rows).combine(rotation), residuals[rows]])
        return part * np.sqrt(weights[rows])

    runs = blocks(columns.n, columns.m)
    if columns.n >= MANY_ROWS and weights.all():
        # Cholesky's method takes half of the time, and columns of unequal size do it no harm.
        gram = np.sum([part @ part.T for part in map(weighted, runs)], axis=0)
        if factors := cholesky(gram, least_pivot=0.1):
            return factors[0] * factors[1]
    # QR is stable under extreme weights only if heavy rows and heavy directions come first.
    order = np.argsort(-weights)
    triangle: Array = np.empty((0, columns.m + 1))
    for run in runs:
        triangle = qr_triangle(triangle, weighted(order[run]).T)
    return triangle
