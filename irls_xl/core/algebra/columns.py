"""The columns of a design: what every fit does with them, and how they are made orthogonal.

Steps, values and weights may have a leading axis, for many fits at once.
"""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from ..basics import EPSILON, Array, DependentPredictor, Indices, blocks, length, qr_triangle

TINY = float(np.finfo(float).tiny)
MANY_COLUMNS = 24  # from here it pays to leave out products that are known
MOST_PRODUCTS = 2_000_000  # numbers kept to make many Gram matrices at once

# Normal equations lose as many digits as the ratio of the extreme eigenvalues has.
MOST_EIGENVALUE_RATIO = 1e4
MANY_ROWS = 2000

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

    def fit(self, residuals: Array, weights: Array) -> tuple[Array, Array]:
        """The step that minimises sum(weights * residuals**2), and the `inverse_root`.

        It stays accurate under extreme weights. A direction that no weighted row sees stays put.
        """
        unit = weights.max() or 1.0
        weights = weights / unit
        values, directions = np.linalg.eigh(self.gram(weights))
        if values[0] * MOST_EIGENVALUE_RATIO > values[-1]:
            root = (directions / np.sqrt(values)).T
            return root @ self.project(weights * residuals) @ root, root / np.sqrt(unit)
        heavy_first = directions.T[::-1]
        triangle = self._triangle(heavy_first, residuals, weights)[: self.m]
        square = triangle[:, :-1]
        inverse = np.linalg.inv(square) if weights.all() else np.linalg.pinv(square, 1e-10)
        root = inverse.T @ heavy_first
        return triangle[:, -1] @ root, root / np.sqrt(unit)

    def inverse_root(self, weights: Array) -> Array:
        """root.T @ root is the inverse of the weighted Gram matrix."""
        values, directions = np.linalg.eigh(self.gram(weights))
        if values[0] * MOST_EIGENVALUE_RATIO > values[-1]:
            return np.asarray((directions / np.sqrt(values)).T)
        return self.fit(weights, weights)[1]

    def _triangle(self, rotation: Array, residuals: Array, weights: Array) -> Array:
        """The R of the weighted and rotated rows, with the residuals as a last column."""

        def weighted(rows: Indices | slice) -> Array:
            part = np.vstack([self.take(rows).combine(rotation), residuals[rows]])
            return part * np.sqrt(weights[rows])

        runs = blocks(self.n, self.m)
        if self.n >= MANY_ROWS and weights.all():
            # Cholesky's method takes half of the time, and columns of unequal size do it no harm.
            gram = np.sum([part @ part.T for part in map(weighted, runs)], axis=0)
            if (triangle := _cholesky(gram, least_pivot=0.1)) is not None:
                return triangle
        # QR is stable under extreme weights only if heavy rows and heavy directions come first.
        order = np.argsort(-weights)
        parts = (weighted(order[run]).T for run in runs)
        return reduce(qr_triangle, parts, np.empty((0, self.m + 1)))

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


def whitening(gram: Array, size: float) -> Array:
    """root.T @ root inverts `gram`, but for directions that are rounding error beside `size`."""
    values, directions = np.linalg.eigh(gram)
    seen = values > 1e-12 * max(values[-1], size)
    return np.asarray((directions[:, seen] / np.sqrt(values[seen])).T)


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
    triangle = _cholesky(columns @ columns.T, least_pivot=1e-3)
    if triangle is None:  # nearly dependent columns, or extreme units
        parts = (columns[:, run].T for run in blocks(n, m))
        triangle = reduce(qr_triangle, parts, np.empty((0, m)))
    lengths = length(triangle.T)
    lengths[lengths == 0] = 1.0
    sizes, triangle = lengths / np.sqrt(n), triangle / lengths
    # An exact zero on the diagonal becomes a huge error, which names the predictor.
    triangle[np.diag(np.abs(triangle.diagonal()) < EPSILON)] = EPSILON
    unmix = np.linalg.inv(triangle).T

    noise = np.ones(m)
    noise[intercept:] += np.abs(x_centre) / sizes[intercept:]
    errors = np.abs(unmix) @ noise * EPSILON
    column_error = float(errors.max(initial=EPSILON))
    if not column_error < MOST_ERROR:
        raise DependentPredictor(int(np.argmin(errors < MOST_ERROR)) - intercept)

    mixing = unmix / sizes
    for run in blocks(n, m):
        columns[:, run] = mixing @ columns[:, run]
    return Coordinates(Columns(columns), x_centre, mixing, sizes, column_error)


def _cholesky(gram: Array, least_pivot: float) -> Array | None:
    """The triangle R with R'R = gram, or None where this quick way would lose digits."""
    sizes = np.sqrt(gram.diagonal())
    if not ((sizes > 1e-140) & (sizes < 1e140)).all():
        return None
    try:
        triangle = np.linalg.cholesky(gram).T
    except np.linalg.LinAlgError:
        return None
    return triangle if (triangle.diagonal() > least_pivot * sizes).all() else None
