"""Confidence intervals for a fitted value, and prediction intervals for a new observation.

The latter assume no shape for the noise. Studentised residuals are divided by a fitted spread, and
their quantiles give the limits: the locally weighted conformal interval of Lei and others (2018).
"""

from dataclasses import dataclass

import numpy as np

from ..algebra.columns import Columns
from ..algebra.design import Design, predict
from ..algebra.least_squares import hat_values, inverse_root
from ..basics import NORMAL_QUARTILE, Array, FitError, Mask, length
from ..counting import Counts
from ..families import Bisquare, Huber, Normal
from ..solvers.fitting import Fit, GlmFit, fit
from .classical import residual_deviation
from .covariance import Covariance
from .heteroscedasticity import fit_dispersion, noisier_levels, shrunk_trend
from .sandwiches import FULL_HAT
from .wald import t_cutoff

MEDIAN_EFFICIENCY = 0.37  # of the median |residual|, against a standard deviation
MANY_ROWS = 500  # for each coefficient; the few that LAD passes through are then lost among them


def fit_range(result: Fit, covariance: Covariance, x: Array, level: float) -> Array:
    """Lower and upper limits for the fitted value. NaN where a standard error is missing."""
    design = result.design
    terms = np.column_stack([np.ones(len(x)), x]) if design.intercept else x
    df = covariance.df.each(terms)
    margin = t_cutoff(df, 1 - level) * length(terms @ covariance.root.T)
    margin[terms[:, ~covariance.known].any(axis=1)] = np.nan
    return predict(x, result.coefficients)[:, None] + np.outer(margin, [-1, 1])


def needs_normal_theory(design: Design, level: float) -> bool:
    """Among too few rows, a new one is the most extreme more often than the level allows."""
    return (design.observations + 1) * (1 - level) < 1 - 1e-9 or not design.has_enough_df


def normal_range(least_squares: Fit, x: Array, level: float) -> Array:
    """The textbook's limits for a new observation of average weight, as in R's predict.lm."""
    design, w = least_squares.design, least_squares.design.weights.observation
    df = design.df
    if not df:
        return np.full((len(x), 2), np.nan)
    sigma = residual_deviation(least_squares)
    fit_variances = np.sum((inverse_root(design, w) @ design.columns_of(x)) ** 2, axis=0)
    margin = t_cutoff(df, 1 - level) * sigma * np.sqrt(1 + fit_variances)
    return predict(x, least_squares.coefficients)[:, None] + np.outer(margin, [-1, 1])


def outside(design: Design, x: Array) -> Mask:
    """Which rows lie beyond the data in some column, or in a combination of them."""
    beyond = ((x < design.x.min(axis=0)) | (x > design.x.max(axis=0))).any(axis=1)
    return beyond | (design.leverage_of(x) > design.observation_leverage.max() * (1 + 1e-9))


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
class ConformalModel:
    """y is the centre, plus the spread times one of the standardised residuals."""

    centre: Fit
    standardised: Array
    counts: Counts  # of those
    ranking: Ranking
    by_rank: Array  # the log of the spread is the sum of a curve in the fitted value's rank,
    by_column: Array  # and a line in the design's columns
    extremes: tuple[float, float]  # of that log, which is not to be extrapolated
    inverse_df: Array  # a line in the design's columns: 1 / df of a noisier level's own spread

    def limits(self, x: Array, level: float) -> Array:
        """The lower and upper limit for each row of x."""
        ends = conformal_ends(self.standardised, self.counts, level)
        spread = self.spread(x)
        if self.inverse_df.any():  # widened as Student's t widens the normal distribution
            inverse_df = np.maximum(self.centre.design.combine_at(self.inverse_df, x), 1e-9)
            spread = spread * t_cutoff(1 / inverse_df, 1 - level) / t_cutoff(1e9, 1 - level)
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


def conformal_model_of(result: Fit) -> ConformalModel:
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
    by_level, inverse_df = _level_slopes(design, residuals)
    e = residuals / np.exp(columns.combine(by_level))
    ranks = ranking.columns(fitted)
    off_fit = counted & (np.abs(residuals) > design.floor)
    first = shrunk_trend(Columns(ranks), e, off_fit, counts)
    second = shrunk_trend(columns, e / np.exp(first.slopes @ ranks), off_fit, counts)
    by_rank, own_rank = first.slopes, first.self_influence(Columns(ranks))
    by_column, own_column = second.slopes, second.self_influence(columns)
    by_column = by_column + by_level
    logs = by_rank @ ranks + columns.combine(by_column)

    # A new row has had no say in its spread, so each row's own say is taken out again.
    standardised = (residuals / np.exp(logs - own_rank - own_column))[counted]
    extremes = float(logs.min()), float(logs.max())
    return ConformalModel(
        centre, standardised, counts.of(counted), ranking, by_rank, by_column, extremes, inverse_df
    )


def central_fit(result: Fit) -> Fit:
    """A fit amid the rows. Unlike LAD it passes through none, and unlike ols it is firm."""
    if isinstance(result.family, Huber | Bisquare):
        return result
    if result.family.tau == 0.5 and result.design.observations >= MANY_ROWS * result.design.m:
        return result
    try:
        return fit(result.design, Huber())
    except FitError:  # too few rows for a scale
        return fit(result.design, Normal())


def _hats(centre: Fit) -> Array:
    if not centre.scale or centre.family.tau:
        return centre.design.observation_leverage
    return hat_values(centre.design, centre.working_weights)


def _level_slopes(design: Design, residuals: Array) -> tuple[Array, Array]:
    """Two lines in the design's columns: the log of how much noisier a level is, and its 1 / df."""
    scale = design.counts.median(np.abs(residuals)) / NORMAL_QUARTILE
    if scale <= design.floor:
        return np.zeros(design.m), np.zeros(design.m)
    factors, rows = noisier_levels(design, residuals / scale)
    inverse_dfs = (factors > 1) / (MEDIAN_EFFICIENCY * rows + 1)
    root = design.whitening
    return root @ design.project(np.log(factors)) @ root, root @ design.project(inverse_dfs) @ root


def new_glm_range(fit: GlmFit, x: Array, mu: Array, level: float) -> Array:
    """Limits for a new outcome, count, share or amount at x, whose predicted means are mu."""
    if fit.regression.is_yes_no:
        return _likely_outcomes(mu, level)
    limits = np.clip(_conformal_range(fit, x, mu, level), 0.0, fit.family.greatest)
    lower, upper = np.minimum(limits[:, 0], mu), np.maximum(limits[:, 1], mu)
    if fit.regression.is_whole:  # the counts inside the limits, and those next to the prediction
        lower = np.minimum(np.ceil(lower), np.floor(mu))
        upper = np.maximum(np.floor(upper), np.ceil(mu))
    return np.column_stack([lower, upper])


def _likely_outcomes(mu: Array, level: float) -> Array:
    """From 0 to 1, unless one outcome alone has the chance `level`."""
    lower, upper = mu >= max(level, 0.5), mu > min(1 - level, 0.5)
    return np.column_stack([lower, upper]).astype(float)


def _conformal_range(fit: GlmFit, x: Array, mu: Array, level: float) -> Array:
    """The quantiles of the residuals, each over the standard deviation at its own mean."""
    design, family = fit.design, fit.family
    hats = hat_values(design, fit.working_weights)
    counted = hats < FULL_HAT
    if not counted.any():
        return np.full((len(x), 2), np.nan)
    means, residuals = fit.means[counted], (fit.residuals / np.sqrt(1 - hats))[counted]
    counts = design.counts.of(counted)
    dispersion = fit_dispersion(family, means, residuals, counts)
    if needs_normal_theory(design, level):
        ends = t_cutoff(design.df, 1 - level) * np.array([-1.0, 1.0])
    else:
        standardised = residuals / np.sqrt(dispersion.variances(means))
        ends = np.array(conformal_ends(standardised, counts, level))

    usual_weight = design.counts.mean(fit.regression.weights.observation)
    root = inverse_root(design, fit.working_weights / usual_weight)
    new_hats = family.variance(mu) * np.sum((root @ design.columns_of(x)) ** 2, axis=0)
    return mu[:, None] + np.outer(np.sqrt(dispersion.variances(mu) * (1 + new_hats)), ends)
