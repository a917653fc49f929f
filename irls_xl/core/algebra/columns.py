"""The columns of a design: what every fit does with them, and how they are made orthogonal.

Steps, values and weights may have a leading axis, for many fits at once.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..basics import EPSILON, Array, DependentPredictor, Indices, blocks, length, qr_triangle

TINY = float(np.finfo(float).tiny)
MANY_COLUMNS = 24  # from here it pays to leave out products that are known
MOST_PRODUCTS = 2_000_000  # numbers kept to make many Gram matrices at once

# A predictor counts as dependent when what it adds is within 100 times its own rounding error.
MOST_ERROR = 1e-2


class Columns:
    """m columns of n numbers. Below, x is the m numbers of one row."""

    def __init__(self, dense: Array) -> None:
        self.dense = dense  # a line for each column, so that each is contiguous in memory
        self.m, self.n = dense.shape
        self.k = self.m  # how many of them are dense

    def combine(self, step: Array) -> Array:
        """x . step for each row: what the step does to the fitted values."""
        return np.dot(step, self.dense)

    def project(self, values: Array) -> Array:
        """The sum over rows of value * x."""
        return np.dot(values, self.dense.T)

    def gram(self, weights: Array) -> Array:
        """The sum over rows of weight * x x'."""
        if weights.ndim == 1:
            return _gram(self.dense, weights)
        k = len(self.dense)
        if len(weights) > k and self.n * k * k < MOST_PRODUCTS:
            return (weights @ self._products).reshape(len(weights), k, k)
        return np.array([_gram(self.dense, row) for row in weights])

    def solve(self, weights: Array, right_side: Array, ridge: float = 0.0) -> Array:
        """Solve the normal equations. A `ridge` holds still any direction that no row sees."""
        return solve_gram(self.gram(weights), right_side, ridge)

    def squared_norms(self, root: Array | None = None) -> Array:
        """The squared length of each row's x, or of root @ x."""
        if root is None:
            return np.einsum("ij,ij->j", self.dense, self.dense)
        parts = (root @ self.dense[:, run] for run in blocks(self.n or 1, self.m))
        return np.concatenate([np.einsum("ij,ij->j", part, part) for part in parts])

    def take(self, rows: Indices | slice) -> "Columns":
        """The columns of these rows alone."""
        if isinstance(rows, slice):
            return Columns(self.dense[:, rows])
        return Columns(self.dense.take(rows, axis=1))

    def rows(self, rows: Indices) -> Array:
        """The x of these rows, along the last axis."""
        return self.dense.T[rows]

    def edges(self, basis: Indices) -> Array:
        """Step j raises the fit by 1 at row basis[j], and by 0 at the other m - 1 rows."""
        return np.linalg.inv(self.rows(basis)).mT

    def with_column(self, column: Array) -> "Columns":
        return Columns(np.vstack([self.dense, column]))

    def likely_basis(self, distances: Array) -> Indices:
        """m rows with small distances that may well be independent."""
        return distances.argpartition(self.m - 1)[: self.m]

    @cached_property
    def _products(self) -> Array:
        return (self.dense[:, None] * self.dense).reshape(-1, self.n).T


def solve_gram(gram: Array, right_side: Array, ridge: float) -> Array:
    """The `ridge` is a share of the mean of the diagonal. It changes `gram`."""
    if ridge:
        diagonal = np.einsum("...ii->...i", gram)
        diagonal += ridge_on(diagonal, ridge)
    return np.linalg.solve(gram, right_side[..., None])[..., 0]


def ridge_on(diagonal: Array, ridge: float) -> Array:
    """What the `ridge` adds to each entry of this diagonal."""
    return ridge / diagonal.shape[-1] * diagonal.sum(axis=-1, keepdims=True) + TINY


def _gram(dense: Array, weights: Array) -> Array:
    m, n = dense.shape
    runs = blocks(n, m)
    if dense.size > 60_000 and len(runs) > 1:
        return sum((_gram(dense[:, run], weights[run]) for run in runs), np.zeros((m, m)))
    if m >= MANY_COLUMNS and weights.min(initial=0.0) >= 0:
        scaled = dense * np.sqrt(weights)
        return scaled @ scaled.T  # given one array twice, numpy works out half of the product
    return (dense * weights) @ dense.T


@dataclass(frozen=True)
class Coordinates:
    columns: Columns
    x_centre: Array
    mixing: Array  # m x m: position @ mixing are the coefficients of the centred terms
    sizes: Array  # root mean square of each centred term
    column_error: float  # how much of `columns` is rounding error


def orthogonalise(x: Array, x_centre: Array, intercept: bool) -> Coordinates:
    n, m = len(x), x.shape[1] + intercept
    columns = np.empty((m, n))
    columns[:intercept] = 1.0
    for run in blocks(n, m):
        np.subtract(x[run].T, x_centre[:, None], out=columns[intercept:, run])
    sizes, triangle = cholesky(columns @ columns.T / n, least_pivot=1e-3) or _householder(columns)
    unmix = np.linalg.inv(triangle).T

    noise = np.ones(m)
    noise[intercept:] += np.abs(x_centre) / sizes[intercept:]
    errors = np.abs(unmix) @ noise * EPSILON
    column_error = float(errors.max())
    if not column_error < MOST_ERROR:
        raise DependentPredictor(int(np.argmin(errors < MOST_ERROR)) - intercept)

    mixing = unmix / sizes
    for run in blocks(n, m):
        columns[:, run] = mixing @ columns[:, run]
    return Coordinates(Columns(columns), x_centre, mixing, sizes, column_error)


def cholesky(gram: Array, least_pivot: float) -> tuple[Array, Array] | None:
    """Sizes and triangular factor the quick way, or None where that would lose digits."""
    sizes = np.sqrt(gram.diagonal())
    if not 1e-140 < sizes.min() <= sizes.max() < 1e140:
        return None
    try:
        lower = np.linalg.cholesky(gram / sizes / sizes[:, None])
    except np.linalg.LinAlgError:
        return None
    return (sizes, lower.T) if lower.diagonal().min() > least_pivot else None


def _householder(columns: Array) -> tuple[Array, Array]:
    """Sizes and triangular factor by QR, for nearly dependent columns and extreme units."""
    m, n = columns.shape
    triangle: Array = np.empty((0, m))
    for run in blocks(n, m):
        triangle = qr_triangle(triangle, columns[:, run].T)
    lengths = length(triangle.T)
    lengths[lengths == 0] = 1.0
    triangle /= lengths
    # An exact zero on the diagonal becomes a huge error, which names the predictor.
    diagonal = triangle.diagonal()
    np.fill_diagonal(triangle, np.where(np.abs(diagonal) < EPSILON, EPSILON, diagonal))
    return lengths / np.sqrt(n), triangle
