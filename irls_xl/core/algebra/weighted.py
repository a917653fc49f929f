"""Weighted least squares that stays accurate when the weights span many orders of magnitude."""

import numpy as np

from ..basics import Array, blocks, qr_triangle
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
        triangle = _graded_cholesky(heavy_first, columns, residuals, weights)
        if triangle is None:
            triangle = _weighted_qr(heavy_first, columns, residuals, weights)
        square = triangle[:, :-1]
        inverse = np.linalg.inv(square) if weights.all() else np.linalg.pinv(square, 1e-10)
        root = inverse.T @ heavy_first
        projection = triangle[:, -1]
    return projection @ root, root / np.sqrt(unit)


def inverse_gram_root(columns: Columns, weights: Array) -> Array:
    """root.T @ root is the inverse of the weighted Gram matrix."""
    root = _quick_root(*np.linalg.eigh(columns.gram(weights)))
    return weighted_fit(columns, weights, weights)[1] if root is None else root


def _quick_root(values: Array, directions: Array) -> Array | None:
    """From the eigenvalues and eigenvectors of X'WX, or None if that would lose digits."""
    if values[0] * MOST_EIGENVALUE_RATIO > values[-1]:
        return (directions / np.sqrt(values)).T
    return None


def _graded_cholesky(
    rotation: Array, columns: Columns, residuals: Array, weights: Array
) -> Array | None:
    """The same as `_weighted_qr` in a third of the time, or None if that would lose digits.

    The rotated columns differ hugely in size, but that alone does Cholesky's method no harm.
    """
    m, n = columns.m, columns.n
    if n < MANY_ROWS or not weights.all():
        return None
    gram, right_side = np.zeros((m, m)), np.zeros(m)
    for run in blocks(n, m):
        rotated = Columns(columns.take(run).combine(rotation))
        gram += rotated.gram(weights[run])
        right_side += rotated.project(weights[run] * residuals[run])
    factors = cholesky(gram, least_pivot=0.1)
    if factors is None:
        return None
    sizes, triangle = factors
    return np.column_stack([triangle * sizes, np.linalg.solve(triangle.T, right_side / sizes)])


def _weighted_qr(rotation: Array, columns: Columns, residuals: Array, weights: Array) -> Array:
    """The R of the weighted rows, with the residuals as a last column.

    QR is stable under extreme weights only if heavy rows and heavy directions come first.
    """
    m, n = columns.m, columns.n
    order = np.argsort(-weights)
    triangle: Array = np.empty((0, m + 1))
    for run in blocks(n, m):
        rows = order[run]
        part = np.vstack([columns.take(rows).combine(rotation), residuals[rows]])
        triangle = qr_triangle(triangle, (part * np.sqrt(weights[rows])).T)
    return triangle[:m]
