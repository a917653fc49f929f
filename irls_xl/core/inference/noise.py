"""The range for a new observation, with no assumption about the shape of the noise.

Studentised residuals are divided by a fitted spread, and their quantiles give the range. This is
the locally weighted conformal range of Lei and others (2018), with a formula in place of refits.
"""

from dataclasses import dataclass

import numpy as np

from ..algebra.columns import Columns
from ..algebra.design import Design, predict
from ..algebra.least_squares import hat_values
from ..basics import NORMAL_QUARTILE, Array, FitError
from ..counting import Counts
from ..families import Bisquare, Huber, Normal
from ..solvers.fitting import Fit, fit
from .spread import noisier_levels, shrunk_trend
from .tests import t_cutoff
from .white import FULL_HAT

MEDIAN_EFFICIENCY = 0.37  # of the median |residual|, against a standard deviation
PLENTY = 500  # rows for each coefficient; the few that LAD passes through are then lost among them


@dataclass(frozen=True)
class Ranking:
    """The fitted values, to rank a new one among them."""

    ordered: Array
    shares: Array  # of the observations that come before each of them, and last of all 1

    def columns(self, fitted: Array) -> Array:
        """A line and a parabola in the rank of each fitted value, which runs from -1 to 1."""
        ordered = self.ordered
        slack = 1e-9 * (ordered[-1] - ordered[0])  # so that rounding cannot split equal values
        below = self.shares[ordered.searchsorted(fitted - slack)]
        ranks = below + self.shares[ordered.searchsorted(fitted + slack, "right")] - 1
        return np.array([ranks, ranks**2 - 1 / 3])


@dataclass(frozen=True)
class Noise:
    """y is the centre, plus the spread times one of the standardised residuals."""

    centre: Fit
    standardised: Array
    counts: Counts  # of those
    ranking: Ranking
    by_rank: Array  # the log of the spread is the sum of a curve in the fitted value's rank,
    by_column: Array  # and a line in the design's columns
    extremes: tuple[float, float]  # of that log, which is not to be extrapolated
    doubt: Array  # a line in the design's columns: 1 / df of a noisier level's own spread

    def limits(self, x: Array, level: float) -> Array:
        """The lower and upper limit for each row of x."""
        ends = conformal_ends(self.standardised, self.counts, level)
        spread = self.spread(x)
        if self.doubt.any():  # widened as Student's t widens the normal distribution
            doubt = np.maximum(self.centre.design.combine_at(self.doubt, x), 1e-9)
            spread = spread * t_cutoff(1 / doubt, 1 - level) / t_cutoff(1e9, 1 - level)
        return predict(x, self.centre.coefficients)[:, None] + np.outer(spread, ends)

    def spread(self, x: Array) -> Array:
        design = self.centre.design
        curve = self.by_rank @ self.ranking.columns(predict(x, self.centre.coefficients))
        logs = np.clip(curve + design.combine_at(self.by_column, x), *self.extremes)
        return np.exp(logs) * np.sqrt(1 + design.leverage_of(x))


def conformal_ends(standardised: Array, counts: Counts, level: float) -> tuple[float, float]:
    """Between these, a new standardised residual falls with the chance `level`."""
    tail = (1 - level) / 2
    observations = counts.how_many(np.ones(len(standardised), bool))
    if (observations + 1) * tail >= 1 - 1e-9:
        low, high = counts.quantiles(standardised, [tail, 1 - tail], weibull=True)
    else:  # too few to show each tail, but enough for both together
        [high] = counts.quantiles(np.abs(standardised), [level], weibull=True)
        low = -high
    return min(float(low), 0.0), max(float(high), 0.0)


def noise_of(result: Fit) -> Noise:
    design, centre = result.design, central_fit(result)
    columns, counts = design.columns, design.counts
    hats = _hats(centre)
    counted = hats < FULL_HAT  # the fit follows any other row wholly, so that shows no noise
    residuals = np.where(counted, centre.residuals, 0.0) / np.sqrt(np.maximum(1 - hats, 1e-8))
    fitted = predict(design.x, centre.coefficients)
    ordered, before = counts.sort(fitted)
    ranking = Ranking(ordered, before / before[-1])

    # A level that is clearly noisier comes first. Noise mostly grows with the fitted value, so
    # that is tried next, and x only adds to it.
    by_level, doubt = _level_slopes(design, residuals)
    e = residuals / np.exp(columns.combine(by_level))
    ranks = ranking.columns(fitted)
    off_fit = counted & (np.abs(residuals) > design.floor)
    first = shrunk_trend(Columns(ranks), e, off_fit, counts)
    second = shrunk_trend(columns, e / np.exp(first.slopes @ ranks), off_fit, counts)
    by_rank, own_rank = first.slopes, first.own_moves(Columns(ranks))
    by_column, own_column = second.slopes, second.own_moves(columns)
    by_column = by_column + by_level
    logs = by_rank @ ranks + columns.combine(by_column)

    # A new row has had no say in its spread, so each row's own say is taken out again.
    standardised = (residuals / np.exp(logs - own_rank - own_column))[counted]
    extremes = float(logs.min()), float(logs.max())
    return Noise(
        centre, standardised, counts.of(counted), ranking, by_rank, by_column, extremes, doubt
    )


def central_fit(result: Fit) -> Fit:
    """A fit amid the rows. Unlike LAD it passes through none, and unlike ols it is firm."""
    if isinstance(result.family, Huber | Bisquare):
        return result
    if result.family.tau == 0.5 and result.design.observations >= PLENTY * result.design.m:
        return result
    try:
        return fit(result.design, Huber())
    except FitError:  # too few rows for a scale
        return fit(result.design, Normal())


def _hats(centre: Fit) -> Array:
    design = centre.design
    if not centre.scale or centre.family.tau:
        return design.observation_leverage
    weights = np.maximum(centre.family.weight(centre.residuals / centre.scale), 1e-9)
    return hat_values(design, design.weights.observation * weights)


def _level_slopes(design: Design, residuals: Array) -> tuple[Array, Array]:
    """Two lines in the design's columns: the log of how much noisier a level is, and its doubt."""
    scale = design.counts.median(np.abs(residuals)) / NORMAL_QUARTILE
    if scale <= design.floor:
        return np.zeros(design.m), np.zeros(design.m)
    factors, rows = noisier_levels(design, residuals / scale)
    doubts = (factors > 1) / (MEDIAN_EFFICIENCY * rows + 1)
    root = design.whitening
    return root @ design.project(np.log(factors)) @ root, root @ design.project(doubts) @ root
