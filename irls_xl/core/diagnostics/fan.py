"""Heteroscedasticity as a fan: noise whose standard deviation is a straight line in an index.

A line for its logarithm would overshoot at the far end of a skewed x, and hide outliers there.
"""

import numpy as np

from ..algebra.design import Design
from ..basics import NORMAL_QUARTILE, Array, Mask, mean
from ..counting import Counts
from ..inference.spread import shrunk_trend, spread_columns

WIDENINGS = np.geomspace(1.5, 3000, 16)
RATIOS = np.concatenate([[1], WIDENINGS, 1 / WIDENINGS])  # of the spreads at the index's two ends
CLIP = 3.0  # standard deviations; a row that is further out counts as one that is so far
KEPT_VARIANCE = 0.973  # of normal noise, without its rows beyond the clip
CLEARLY_BETTER = 2.0  # in log-likelihood: about a test at 5%
BEYOND_DOUBT = 8.0  # only such a fan may allow a row less than equal noise would
END_ROWS = 7
MOST_ROWS = 3000  # are enough to choose a line


def fan(design: Design, fitted: Array, e: Array, counted: Mask) -> Array | None:
    """Each row's standard deviation in the units of `e`, or None if equal noise explains them.

    `e` are residuals over a common scale, and only the `counted` ones have a say. The index is the
    fitted value, unless the combination of predictors that log|e| follows gains twice as much.
    """
    rows = np.flatnonzero(counted)
    if len(rows) > MOST_ROWS:
        rows = design.standard_order[counted[design.standard_order]][:: len(rows) // MOST_ROWS + 1]
    columns = spread_columns(design)
    trend = columns.combine(shrunk_trend(columns, e, counted, design.counts).slopes)
    best, best_gain = np.ones(design.n), 0.0
    for index in fitted, trend:
        if np.ptp(index) > 1e-9 * np.abs(index).max():
            places = (index - index.min()) / np.ptp(index)
            ends, gain = _line(places[rows], np.abs(e[rows]), design.counts.of(rows))
            if gain > 2 * best_gain:
                best, best_gain = np.interp(places, [0, 1], ends), gain
    if best_gain < CLEARLY_BETTER:
        return None
    if best_gain < BEYOND_DOUBT:
        return np.maximum(best, 1.0)

    # A line may run down to nothing where the model is merely off, so the rows there set a floor.
    narrow = best <= design.counts.order_statistic(best, min(END_ROWS, design.df) - 1) * (1 + 1e-9)
    floor = design.counts.of(narrow).median(np.abs(e[narrow]))
    return np.maximum(best, np.minimum(floor, 1.0))


def _line(places: Array, sizes: Array, counts: Counts) -> tuple[Array, float]:
    """The spreads at the places 0 and 1, and the gain in normal log-likelihood over equal noise.

    Each end gets the widest spread among the lines that the best does not clearly beat.
    """
    shapes = 1 + np.outer(RATIOS - 1, places)
    z = sizes / shapes
    ordinary = z <= CLIP * counts.median(z)[:, None] / NORMAL_QUARTILE
    variances = mean(z**2, counts.times(ordinary.astype(float))) / KEPT_VARIANCE
    scales = np.sqrt(variances)[:, None]
    if not scales.all():  # most rows lie on the fit
        return np.ones(2), 0.0
    losses = np.log(scales * shapes) + np.minimum(z / scales, CLIP) ** 2 / 2
    totals = counts.times(losses).sum(axis=1)
    ends = scales * np.column_stack([np.ones(len(RATIOS)), RATIOS])
    return ends[totals <= totals.min() + CLEARLY_BETTER].max(axis=0), float(
        totals[0] - totals.min()
    )
