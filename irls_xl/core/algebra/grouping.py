"""Categories: their levels, and columns that hold one with many levels at little extra cost.

A level's column is zero outside its own rows, so it is enough to store each row's level. Its block
of any Gram matrix is diagonal, and takes one sum for each level.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..basics import Array, DependentPredictor, Indices, Mask, thinned
from ..counting import Counts
from .columns import Columns, Coordinates, orthogonalise, ridge_on, solve_gram

FEWEST_DUMMIES = 15  # with fewer, or fewer than other predictors, plain columns are as quick
FEWEST_ROWS = 500
MOST_ERROR = 1e-9  # nearer to dependence, plain columns take more care, and name the culprit


class GroupedColumns(Columns):
    """The k dense columns come first, then one for each level."""

    def __init__(self, dense: Array, levels: Indices, heights: Array) -> None:
        super().__init__(dense)
        self.levels = levels  # of each row
        self.heights = heights  # of each level's column, on its own rows
        self.m = self.k + len(heights)

    def combine(self, step: Array) -> Array:
        values = (step[..., self.k :] * self.heights).take(self.levels, axis=-1)
        values += np.dot(step[..., : self.k], self.dense)
        return values

    def project(self, values: Array) -> Array:
        return np.concatenate([super().project(values), self._sums(values) * self.heights], axis=-1)

    def gram(self, weights: Array) -> Array:
        k, gram = self.k, np.zeros((*weights.shape[:-1], self.m, self.m))
        corner, border, diagonal = self._gram_blocks(weights)
        gram[..., :k, :k], gram[..., :k, k:], gram[..., k:, :k] = corner, border, border.mT
        np.einsum("...ii->...i", gram)[..., k:] = diagonal
        return gram

    def solve(self, weights: Array, right_side: Array, ridge: float = 0.0) -> Array:
        """Eliminate the levels first, which leaves k equations (the Schur complement)."""
        corner, border, diagonal = self._gram_blocks(weights)
        if ridge:
            corner_diagonal = np.einsum("...ii->...i", corner)
            added = ridge_on(np.concatenate([corner_diagonal, diagonal], axis=-1), ridge)
            corner_diagonal += added
            diagonal += added
        if not diagonal.all():
            raise np.linalg.LinAlgError("a level has no weight")
        means = border / diagonal[..., None, :]
        on_dense, on_levels = right_side[..., : self.k], right_side[..., self.k :]
        within = on_dense - np.vecdot(means, on_levels[..., None, :])
        slopes = solve_gram(corner - means @ border.mT, within, ridge=0.0)
        shifts = on_levels / diagonal - np.vecdot(means.mT, slopes[..., None, :])
        return np.concatenate([slopes, shifts], axis=-1)

    def squared_norms(self, root: Array | None = None) -> Array:
        if root is None:
            return super().squared_norms() + (self.heights**2)[self.levels]
        on_dense, on_levels = root[:, : self.k], root[:, self.k :] * self.heights
        partners = on_dense.T @ on_dense @ self.dense
        partners += 2 * (on_dense.T @ on_levels).take(self.levels, axis=1)
        norms = np.einsum("ij,ij->j", partners, self.dense)
        return np.abs(norms + np.einsum("ij,ij->j", on_levels, on_levels)[self.levels])

    def take(self, rows: Indices | slice) -> "GroupedColumns":
        return GroupedColumns(super().take(rows).dense, self.levels[rows], self.heights)

    def rows(self, rows: Indices) -> Array:
        levels = self.levels[rows][..., None]
        on_levels = (levels == np.arange(len(self.heights))) * self.heights
        return np.concatenate([super().rows(rows), on_levels], axis=-1)

    def edges(self, basis: Indices) -> Array:
        """One row of each level anchors it, and the k other rows set the slopes."""
        if basis.ndim > 1:
            return np.array([self.edges(each) for each in basis])
        levels, dense = self.levels[basis], self.dense.T[basis]
        anchors = np.unique(levels, return_index=True)[1]
        if len(anchors) < len(self.heights):
            raise np.linalg.LinAlgError("a level has no row")
        others = np.delete(np.arange(self.m), anchors)
        partners = anchors[levels[others]]
        lifts = np.eye(self.m)  # of each row, by each edge
        slopes = np.linalg.solve(dense[others] - dense[partners], lifts[others] - lifts[partners])
        shifts = (lifts[anchors] - dense[anchors] @ slopes) / self.heights[:, None]
        return np.vstack([slopes, shifts]).T

    def with_column(self, column: Array) -> "GroupedColumns":
        return GroupedColumns(super().with_column(column).dense, self.levels, self.heights)

    def likely_basis(self, distances: Array) -> Indices:
        """Every level needs a row, so the nearest of each comes before all others."""
        return super().likely_basis(np.where(self.is_nearest(distances), -1.0, distances))

    def is_nearest(self, distances: Array) -> Mask:
        """Which rows have the least distance of their level."""
        least = np.full(len(self.heights), np.inf)
        np.minimum.at(least, self.levels, distances)
        return np.equal(distances, least[self.levels])

    def _gram_blocks(self, weights: Array) -> tuple[Array, Array, Array]:
        """Dense columns with each other, dense columns with levels, and each level with itself."""
        border = np.empty((*weights.shape[:-1], self.k, len(self.heights)))
        for j, column in enumerate(self.dense):
            border[..., j, :] = self._sums(weights * column) * self.heights
        return super().gram(weights), border, self._sums(weights) * self.heights**2

    def _sums(self, values: Array) -> Array:
        if values.ndim > 1:
            return np.array([self._sums(row) for row in values])
        return np.asarray(np.bincount(self.levels, values, len(self.heights)), float)


class Category(NamedTuple):
    dummies: slice  # its columns in x: one for each level, or for each but level 0
    levels: Indices  # of each row

    def of_rows(self, rows: Indices) -> "Category":
        return Category(self.dummies, self.levels[rows])


def groupings(x: Array, categories: Sequence[Category]) -> list[Indices]:
    """Each row's level in each category. Any other predictor with two values is a category too."""
    # A sample of the rows may lack some levels, so those that it has are numbered afresh.
    found = [(np.bincount(c.levels) > 0).cumsum()[c.levels] - 1 for c in categories]
    sample = thinned(x, 100)
    may_be_dummy = ((sample == sample.min(axis=0)) | (sample == sample.max(axis=0))).all(axis=0)
    for category in categories:
        may_be_dummy[category.dummies] = False
    for j in np.flatnonzero(may_be_dummy):
        column = x[:, j]
        is_high = column == column.max()
        if not is_high.all() and (is_high | (column == column.min())).all():
            found.append(is_high.astype(np.intp))
    return found


def middle_values(values: Array, levels: Indices, counts: Counts) -> tuple[Array, Array]:
    """Each level's lower and upper median. They are the same where its size is odd."""
    sizes = counts.by_group(levels)
    order = values.argsort()
    order = order[levels[order].argsort(kind="stable")]
    starts = sizes.cumsum() - sizes
    lower = counts.of(order).rows_at(starts + (sizes - 1) // 2)
    upper = counts.of(order).rows_at(starts + sizes // 2)
    return values[order[lower]], values[order[upper]]


def large_category_in(x: Array, intercept: bool) -> list[Category]:
    """The category whose dummies stand side by side in x, if it is worth storing as one."""
    if x.shape[1] < FEWEST_DUMMIES or len(x) < FEWEST_ROWS:
        return []
    likely = _longest_run_of_dummies(thinned(x, 100)).dummies
    if not _is_large(likely, x):
        return []
    run, levels = _longest_run_of_dummies(x[:, likely])
    dummies = slice(likely.start + run.start, likely.start + run.stop)
    if not _is_large(dummies, x) or not (intercept or levels.all()):
        return []
    return [Category(dummies, levels if intercept else levels - 1)]


def _longest_run_of_dummies(x: Array) -> Category:
    """The most neighbouring columns that hold only 0 and 1, and never two 1s in a row."""
    n, k = x.shape
    rows, columns = np.divmod(np.flatnonzero(x != 0), k)
    clashes = np.full(k, -1)  # a run that holds column j must start after column clashes[j]
    same_row = rows[1:] == rows[:-1]
    np.maximum.at(clashes, columns[1:][same_row], columns[:-1][same_row])
    no_dummies = columns[x[rows, columns] != 1]
    clashes[no_dummies] = no_dummies
    starts = np.maximum.accumulate(clashes + 1)
    last = int((np.arange(k) - starts).argmax())
    first, levels = int(starts[last]), np.zeros(n, np.intp)
    inside = (first <= columns) & (columns <= last)
    levels[rows[inside]] = columns[inside] - first + 1
    return Category(slice(first, last + 1), levels)


def _is_large(dummies: slice, x: Array) -> bool:
    return bool(dummies.stop - dummies.start >= max(FEWEST_DUMMIES, x.shape[1] / 2))


def grouped_coordinates(
    x: Array, x_centre: Array, intercept: bool, categories: Sequence[Category]
) -> Coordinates | None:
    """A column for each level of the largest category, and the others less their level's mean.

    None where plain columns are as quick, or must name a predictor that adds nothing.
    """
    if not categories or len(x) < FEWEST_ROWS:
        return None
    dummies, levels = max(categories, key=lambda each: each.dummies.stop - each.dummies.start)
    n, m = len(x), x.shape[1] + intercept
    if not _is_large(dummies, x):
        return None

    # Each level's indicator, in terms of the intercept and the predictors. Level 0 is the base.
    terms = np.eye(m)[intercept:]
    indicators = terms[dummies]
    if intercept:
        indicators = np.vstack([np.eye(m)[0] - indicators.sum(axis=0), indicators])
    counts = np.bincount(levels, minlength=len(indicators))
    if len(counts) > len(indicators) or not counts.all():
        return None

    others = np.delete(np.arange(x.shape[1]), dummies)
    centred = x.T[others] - x_centre[others, None]
    means = np.array([np.bincount(levels, column) / counts for column in centred])
    means = means.reshape(len(others), len(counts))
    sizes = np.ones(m)
    sizes[intercept:][others] = np.sqrt(np.vecdot(centred, centred) / n)
    sizes[intercept:][dummies] = np.sqrt(counts[intercept:] / n)
    try:
        within = orthogonalise((centred - means[:, levels]).T, np.zeros(len(others)), False)
    except DependentPredictor:
        return None
    whole_sizes = sizes[intercept:][others] + np.abs(x_centre[others])
    error = within.column_error * float((whole_sizes / within.sizes).max(initial=1.0))
    if not error < MOST_ERROR:
        return None

    heights = np.sqrt(n / counts)
    of_others = within.mixing @ (terms[others] - means @ indicators)
    mixing = np.vstack([of_others, heights[:, None] * indicators])
    x_centre = x_centre.copy()
    x_centre[dummies] = 0.0
    columns = GroupedColumns(within.columns.dense, levels, heights)
    return Coordinates(columns, x_centre, mixing, sizes, error)
