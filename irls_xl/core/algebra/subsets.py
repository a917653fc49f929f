"""Subsets of the rows: a sample that ignores their order and units, and categories' levels."""

import numpy as np

from ..basics import Array, Indices, thinned
from ..counting import Counts
from .design import Design


def sample(design: Design, size: int, rows_per_term: int) -> Design:
    """About `size` rows that stand for all of them, or the design itself if it is that small.

    A small group keeps `rows_per_term` of its rows, or all, and they weigh less to make up.
    """
    if design.n <= size:
        return design
    chances = np.clip(rows_per_term * design.leverage, size / design.n, 1.0)
    if design.counts.values is not None:  # a row with a large count must not be left to chance
        chances = np.clip(size * design.counts.values / design.observations, chances, 1.0)
    # Evenly along the standard order, so that the outliers get their fair share and no more.
    order = design.canonical_order
    drawn = order[np.diff(np.floor(chances[order].cumsum() + 0.4321), prepend=0) > 0]
    weights = np.zeros(design.n)
    weights[drawn] = design.weights.row[drawn] / chances[drawn]
    return design.resample(weights)


def groupings(design: Design) -> list[Indices]:
    """Each row's level in each category. Any other predictor with two values is a category too."""
    # A sample of the rows may lack some levels, so those that it has are numbered afresh.
    found = [(np.bincount(c.levels) > 0).cumsum()[c.levels] - 1 for c in design.categories]
    sample = thinned(design.x, 100)
    may_be_dummy = ((sample == sample.min(axis=0)) | (sample == sample.max(axis=0))).all(axis=0)
    for category in design.categories:
        may_be_dummy[category.dummies] = False
    for j in np.flatnonzero(may_be_dummy):
        column = design.x[:, j]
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
