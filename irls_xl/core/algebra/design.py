"""The data of one regression, in coordinates where units, dates and year squared do no harm.

The predictors are centred and then mixed into `columns` that are orthogonal and have root mean
square 1. A fit in those coordinates is a *position*; `Design.coefficients` turns it back.

A row may stand for several *observations*. Standard errors and outlier flags use the weight and the
leverage of one observation, and add up over the observations with `project` and `gram`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..basics import (
    EPSILON,
    FLOOR_FACTOR,
    Array,
    FitError,
    Indices,
    Mask,
    blocks,
    counted,
    length,
    thinned,
    typical_size,
)
from ..counting import Counts, Weights, among
from .columns import Columns, Coordinates, orthogonalise
from .grouping import Category, grouped_coordinates

SUM_ERROR = 16 * EPSILON  # of the sizes of its terms: the rounding error of one fitted value
FIT_ERROR = 16 * SUM_ERROR  # the same after a fit, whose own sums add to it
UNMOVED = 1e-7  # of a coefficient's unit; a smaller change is rounding error
LARGE_CELLS, LARGE_WORK = 50_000, 1_000_000  # from either, a pass takes longer than numpy's calls
ACCURATE_COLUMNS = 100 * EPSILON  # they are then orthogonal to about 12 digits


@dataclass(frozen=True)
class Design(Coordinates):
    x: Array  # n x k, as given
    y: Array  # n, as given
    weights: Weights
    intercept: bool
    y_centre: float
    categories: Sequence[Category] = ()
    offset: Array | None = None  # added to a GLM's linear predictor: the log of the exposure

    @property
    def n(self) -> int:
        return self.columns.n

    @property
    def m(self) -> int:
        return self.columns.m

    @property
    def counts(self) -> Counts:
        return self.weights.counts

    @cached_property
    def observations(self) -> int:
        return self.counts.how_many(np.ones(self.n, bool))

    @property
    def df(self) -> int:
        """The degrees of freedom that a fit leaves."""
        return self.observations - self.m

    @property
    def has_enough_df(self) -> bool:
        """Whether enough rows are left over, beyond the m that any fit can reach, to show noise."""
        return self.observations >= 1.5 * self.m

    @property
    def is_large(self) -> bool:
        return self.n * self.m >= LARGE_CELLS or self.n * self.m**2 >= LARGE_WORK

    def project(self, values: Array) -> Array:
        """The sum over the observations of value * x."""
        return self.columns.project(self.counts.times(values))

    def gram(self, weights: Array) -> Array:
        """The sum over the observations of weight * x x'."""
        return self.columns.gram(self.counts.times(weights))

    def sums_by(self, codes: Indices, values: Array, root: Array) -> Array:
        """A column for each code: the sum over its observations of value * root @ x."""
        values = self.counts.times(values)
        return np.array([np.bincount(codes, values * self.columns.combine(line)) for line in root])

    @cached_property
    def whitening(self) -> Array:
        """root.T @ root is the inverse of X'X, over the observations and without any weights."""
        if self.counts.values is None:
            return np.eye(self.m) / np.sqrt(self.n)
        return self.columns.inverse_root(self.counts.values)

    @cached_property
    def observation_leverage(self) -> Array:
        """The leverage of one observation in each row: 1/k in a group of k observations."""
        if self.counts.values is None:
            return self.leverage
        return np.maximum(self.columns.squared_norms(self.whitening), EPSILON / self.observations)

    @cached_property
    def leverage(self) -> Array:
        """The diagonal of the hat matrix, whatever the counts: 1/k in a group of k rows."""
        shares = self.columns.squared_norms()
        shares *= 1 / self.n
        if not self.intercept:
            shares += EPSILON / self.n  # so that even a row of zeros can be divided by
        return shares

    def columns_of(self, x: Array) -> Array:
        """Other rows of predictors, in the coordinates of `columns`."""
        terms = np.ones((self.m, len(x)))
        terms[self.intercept :] = (x - self.x_centre).T
        return self.mixing @ terms

    def leverage_of(self, x: Array, root: Array | None = None) -> Array:
        """`observation_leverage` for other rows of predictors, or under a weighted fit's `root`."""
        return Columns(self.columns_of(x)).squared_norms(self.whitening if root is None else root)

    def row_norms(self, rows: Indices | slice = slice(None)) -> Array:
        """How far these rows' fitted values can move when the position moves by 1."""
        return np.sqrt(self.n * self.leverage[rows])

    @cached_property
    def floor(self) -> float:
        """The least absolute residual that a weight divides by. The workbooks use this formula."""
        distances = np.abs(self.y - self.counts.median(self.y))
        spread = self.counts.median(distances) or self.counts.mean(distances)
        return FLOOR_FACTOR * float(spread or abs(self.y[0]) or 1.0)

    @cached_property
    def typical_y(self) -> float:
        """A quick, rough and robust spread of y, never zero."""
        size = typical_size(thinned(self.y, 31) - self.y_centre)
        return size or float(abs(self.y - self.y_centre).mean()) or 1.0

    @cached_property
    def canonical_order(self) -> Indices:
        """An order of the rows that depends on neither their given order, nor the order of the
        terms, their base levels, signs or units. It rests on the least-squares fit, which has
        the same residuals and hat matrix under all of those."""

        def fitted(values: Array) -> Array:
            return self.columns.combine(self.columns.project(values) / self.n)

        y = (self.y - self.y_centre) * (FLOOR_FACTOR / self.floor)
        residuals = y - fitted(y)
        e = np.arctan(residuals / (np.abs(residuals).mean() or 1.0))
        # The last two terms tell apart rows that mirror each other, or lie in two equal groups.
        keys = np.abs(e) + np.sqrt(self.leverage) + e * fitted(e) + fitted(e * e)
        if self.weights.total is not None:
            keys += self.weights.row
        if self.counts.values is not None:
            keys += np.log(self.counts.values)
        if self.offset is not None:
            keys += self.offset
        return keys.argsort()

    def residuals_at(self, position: Array) -> Array:
        residuals = self.columns.combine(-position)
        residuals += self.y - self.y_centre
        return residuals

    def rounding(self, position: Array) -> Array:
        """A bound on the rounding error of a residual at `position`."""
        return FIT_ERROR * (np.abs(position @ self.mixing) @ self.sizes)

    def zero_residual(self, position: Array) -> Array:
        """The residual that cannot be told from zero: rounding error, or far below the floor."""
        return np.maximum(self.rounding(position), self.floor / 100)

    def least_scale(self, position: Array) -> Array:
        """A scale this small has collapsed. Over it, rounding error is still near e = 0."""
        return 16 * self.zero_residual(position)

    def on_fit_within(self, position: Array) -> Array:
        """How near an exact fit its rows have come by the time that the scale has collapsed."""
        return 64 * self.least_scale(position)

    def changes(self, steps: Array) -> Array:
        """What steps in position do to the coefficients."""
        centred = steps @ self.mixing
        if self.intercept:
            centred[..., 0] -= centred[..., 1:] @ self.x_centre
        return centred

    def moved_by(self, steps: Array) -> Mask:
        """Which coefficients any step, of length about 1, changes by more than rounding error."""
        units = length(self.changes(np.eye(self.m)).T)
        return np.asarray((np.abs(self.changes(steps)) > UNMOVED * units).any(axis=0))

    def coefficients(self, position: Array) -> Array:
        return self._uncentred(position @ self.mixing)

    def position(self, coefficients: Array) -> Array:
        centred = coefficients.copy()
        if self.intercept:
            centred[0] += coefficients[1:] @ self.x_centre - self.y_centre
        return np.linalg.solve(self.mixing.T, centred)

    def coefficients_through(self, rows: Indices) -> Array:
        """The fit through m rows, solved on the data as given so that no digits are lost."""
        terms = np.ones((self.m, self.m))
        terms[:, self.intercept :] = self.x[rows] - self.x_centre
        return self._uncentred(np.linalg.solve(terms, self.y[rows] - self.y_centre))

    def _uncentred(self, centred: Array) -> Array:
        # A coefficient that is mere rounding error shows as 0, not as 4E-16.
        shares = np.abs(centred) * self.sizes
        centred[shares <= SUM_ERROR / 2 * np.hypot.reduce(shares)] = 0.0
        if self.intercept:
            at_centre = centred[0] + self.y_centre
            centred[0] = at_centre - centred[1:] @ self.x_centre
            if abs(centred[0]) <= SUM_ERROR / 2 * max(abs(at_centre), abs(self.y_centre)):
                centred[0] = 0.0
        return centred

    def residuals(self, coefficients: Array) -> Array:
        """y minus the fit, with mere rounding error shown as exactly zero."""
        residuals = self.y - predict(self.x, coefficients)
        sizes = np.abs(coefficients)
        # No row of a sheet is this many root mean squares out, so most need no closer look.
        furthest = np.abs(self.x_centre) + 1e4 * self.sizes[self.intercept :]
        small = np.flatnonzero(np.abs(residuals) <= SUM_ERROR * predict(furthest[None], sizes))
        for run in blocks(len(small), self.m):
            rows = small[run]
            rounding = SUM_ERROR * predict(np.abs(self.x[rows]), sizes)
            residuals[rows[np.abs(residuals[rows]) <= rounding]] = 0.0
        return residuals

    def resample(self, totals: Array) -> "Design":
        """The rows with a positive weight, in the same coordinates."""
        rows = totals.nonzero()[0]
        prior, offset = among(self.weights.prior, rows), among(self.offset, rows)
        weights = Weights(len(rows), prior, self.counts.of(rows), totals[rows])
        kept = replace(self, x=self.x[rows], y=self.y[rows], columns=self.columns.take(rows))
        categories = [category.of_rows(rows) for category in self.categories]
        return replace(kept, weights=weights, offset=offset, categories=categories)

    def sample(self, size: int, rows_per_term: int) -> "Design":
        """About `size` rows that stand for all of them, or the design itself if it is that small.

        A small group keeps `rows_per_term` of its rows, or all, and they weigh less to make up.
        """
        if self.n <= size:
            return self
        chances = np.clip(rows_per_term * self.leverage, size / self.n, 1.0)
        if self.counts.values is not None:  # a row with a large count must not be left to chance
            chances = np.clip(size * self.counts.values / self.observations, chances, 1.0)
        # Evenly along the standard order, so that the outliers get their fair share and no more.
        order = self.canonical_order
        drawn = order[np.diff(np.floor(chances[order].cumsum() + 0.4321), prepend=0) > 0]
        weights = np.zeros(self.n)
        weights[drawn] = self.weights.row[drawn] / chances[drawn]
        return self.resample(weights)

    def subset(self, rows: Indices) -> "Design":
        """These rows as a regression of their own."""
        prior, counts = among(self.weights.prior, rows), self.counts.of(rows).values
        categories = [category.of_rows(rows) for category in self.categories]
        design = build_design(self.x[rows], self.y[rows], prior, self.intercept, categories, counts)
        return replace(design, offset=among(self.offset, rows))

    def without_predictors(self) -> "Design":
        alone = build_design(self.x[:, :0], self.y, self.weights.prior, counts=self.counts.values)
        return replace(alone, offset=self.offset)

    def with_totals(self, totals: Array | None) -> "Design":
        """The same rows, with other whole weights."""
        return replace(self, weights=replace(self.weights, total=totals))

    def with_y(self, y: Array) -> "Design":
        return replace(self, y=y, y_centre=float(_centre(y, self.intercept)))


def predict(x: Array, coefficients: Array) -> Array:
    """Fitted values. One coefficient more than x has columns is an intercept, and comes first."""
    if len(coefficients) == x.shape[1]:
        return np.dot(x, coefficients)
    return np.dot(x, coefficients[1:]) + coefficients[0]


def build_design(
    x: Array,
    y: Array,
    weights: Array | None = None,
    intercept: bool = True,
    categories: Sequence[Category] = (),
    counts: Array | None = None,
) -> Design:
    """Check that the coefficients can be told apart, and change to well-behaved coordinates."""
    n, m = len(y), x.shape[1] + intercept
    if n < m:
        raise FitError(f"too few rows: {counted(n, 'usable row')}, {counted(m, 'coefficient')}")
    x_centre = _centre(x, intercept)
    new = grouped_coordinates(x, x_centre, intercept, categories)
    new = new or orthogonalise(x, x_centre, intercept)
    y_centre = float(_centre(y, intercept))
    if counts is not None and counts.max() == 1:
        counts = None
    totals = counts if weights is None else Counts(counts).times(weights)
    given = x, y, Weights(n, weights, Counts(counts), totals), intercept, y_centre, categories
    return Design(new.columns, new.x_centre, new.mixing, new.sizes, new.column_error, *given)


def _centre(values: Array, intercept: bool) -> Array:
    """A middling data value: unlike a mean, no outlier moves it and whole numbers stay whole."""
    if not intercept:
        return np.zeros(values.shape[1:])
    sample = thinned(values, 31).copy()
    sample.sort(axis=0)
    return sample[len(sample) // 2]


# Least squares on a design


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
