"""Intervals for a fitted value and for a new observation.

Those for a new observation assume no shape for the noise. Studentised residuals are divided by a
fitted spread, and their quantiles give the limits: a jackknife interval (Lei and others, 2018).
"""

import numpy as np

from ..algebra.columns import Columns
from ..algebra.design import Design, inverse_root, predict
from ..basics import NORMAL_QUARTILE, Array, FitError, Mask, length
from ..counting import Counts
from ..families import Bisquare, Huber, Normal
from ..solvers.fitting import Fit, GlmFit, fit
from .covariance import Covariance
from .heteroscedasticity import Dispersion, ShrunkTrend, noisier_levels
from .named import FULL_HAT, residual_deviation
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
    design = least_squares.design
    if not design.df:
        return np.full((len(x), 2), np.nan)
    variances = design.leverage_of(x, inverse_root(design, design.weights.observation))
    deviations = residual_deviation(least_squares) * np.sqrt(1 + variances)
    margin = t_cutoff(design.df, 1 - level) * deviations
    return predict(x, least_squares.coefficients)[:, None] + np.outer(margin, [-1, 1])


def outside(design: Design, x: Array) -> Mask:
    """Which rows lie beyond the data in some column, or in a combination of them."""
    beyond = ((x < design.x.min(axis=0)) | (x > design.x.max(axis=0))).any(axis=1)
    return beyond | (design.leverage_of(x) > design.observation_leverage.max() * (1 + 1e-9))


class JackknifeModel:
    """y is the centre, plus the spread times one of the standardised residuals.

    The log of the spread is a curve in the fitted value's rank, plus a line in the columns.
    """

    def __init__(self, result: Fit) -> None:
        self.centre = centre = _central_fit(result)
        design, columns, counts = result.design, result.design.columns, result.design.counts
        hats = design.observation_leverage
        if centre.scale and not centre.family.tau:
            hats = centre.hat_values
        counted = hats < FULL_HAT  # the fit follows any other row wholly, so that shows no noise
        residuals = np.where(counted, centre.residuals, 0.0) / np.sqrt(np.maximum(1 - hats, 1e-8))
        self.ordered, self.before = counts.sort(predict(design.x, centre.coefficients))

        # A level that is clearly noisier comes first. Noise mostly grows with the fitted value, so
        # that is tried next, and x only adds to it.
        by_level, self.inverse_df = _level_slopes(design, residuals)
        e = residuals / np.exp(columns.combine(by_level))
        ranks = self._rank_columns(design.x)
        off_fit = counted & (np.abs(residuals) > design.floor)
        first = ShrunkTrend(ranks, e, off_fit, counts)
        second = ShrunkTrend(columns, e / np.exp(ranks.combine(first.slopes)), off_fit, counts)
        self.by_rank, self.by_column = first.slopes, second.slopes + by_level
        logs = ranks.combine(self.by_rank) + columns.combine(self.by_column)
        self.extremes = logs.min(), logs.max()  # the spread is not to be extrapolated

        # A new row has had no say in its spread, so each row's own say is taken out again.
        logs = logs - first.self_influence() - second.self_influence()
        self.standardised, self.counts = (residuals / np.exp(logs))[counted], counts.of(counted)

    def limits(self, x: Array, level: float) -> Array:
        """The lower and upper limit for each row of x."""
        design = self.centre.design
        columns = Columns(design.columns_of(x))
        logs = self._rank_columns(x).combine(self.by_rank) + columns.combine(self.by_column)
        leverage = columns.squared_norms(design.whitening)
        spread = np.exp(np.clip(logs, *self.extremes)) * np.sqrt(1 + leverage)
        if self.inverse_df.any():  # widened as Student's t widens the normal distribution
            inverse_df = np.maximum(columns.combine(self.inverse_df), 1e-9)
            spread = spread * t_cutoff(1 / inverse_df, 1 - level) / t_cutoff(1e9, 1 - level)
        ends = jackknife_ends(self.standardised, self.counts, level)
        return predict(x, self.centre.coefficients)[:, None] + np.outer(spread, ends)

    def _rank_columns(self, x: Array) -> Columns:
        """A line and a parabola in the rank of each fitted value, which runs from -1 to 1."""
        ordered, fitted = self.ordered, predict(x, self.centre.coefficients)
        slack = 1e-9 * (ordered[-1] - ordered[0])  # so that rounding cannot split equal values
        below = self.before[ordered.searchsorted(fitted - slack)]
        up_to = self.before[ordered.searchsorted(fitted + slack, "right")]
        ranks = (below + up_to) / self.before[-1] - 1
        return Columns(np.array([ranks, ranks**2 - 1 / 3]))


def jackknife_ends(standardised: Array, counts: Counts, level: float) -> tuple[float, float]:
    """Between these, a new standardised residual falls with the chance `level`."""
    tail = (1 - level) / 2
    observations = counts.how_many(np.ones(len(standardised), bool))
    if (observations + 1) * tail >= 1 - 1e-9:
        low, high = counts.quantiles(standardised, [tail, 1 - tail], weibull=True)
    else:  # too few to show each tail, but enough for both together
        [high] = counts.quantiles(np.abs(standardised), [level], weibull=True)
        low = -high
    return min(float(low), 0.0), max(float(high), 0.0)


def _central_fit(result: Fit) -> Fit:
    """A fit amid the rows. Unlike LAD it passes through none, and unlike ols it is firm."""
    if isinstance(result.family, Huber | Bisquare):
        return result
    if result.family.tau == 0.5 and result.design.observations >= MANY_ROWS * result.design.m:
        return result
    try:
        return fit(result.design, Huber())
    except FitError:  # too few rows for a scale
        return fit(result.design, Normal())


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
    if fit.regression.is_yes_no:  # from 0 to 1, unless one outcome alone has the chance `level`
        return np.column_stack([mu >= max(level, 0.5), mu > min(1 - level, 0.5)]).astype(float)
    limits = np.clip(_jackknife_range(fit, x, mu, level), 0.0, fit.family.greatest)
    lower, upper = np.minimum(limits[:, 0], mu), np.maximum(limits[:, 1], mu)
    if fit.regression.is_whole:  # the counts inside the limits, and those next to the prediction
        lower = np.minimum(np.ceil(lower), np.floor(mu))
        upper = np.maximum(np.floor(upper), np.ceil(mu))
    return np.column_stack([lower, upper])


def _jackknife_range(fit: GlmFit, x: Array, mu: Array, level: float) -> Array:
    """The quantiles of the residuals, each over the standard deviation at its own mean."""
    design, family, hats = fit.design, fit.family, fit.hat_values
    counted = hats < FULL_HAT
    if not counted.any():
        return np.full((len(x), 2), np.nan)
    means, residuals = fit.means[counted], (fit.residuals / np.sqrt(1 - hats))[counted]
    counts = design.counts.of(counted)
    dispersion = Dispersion(family, means, residuals, counts)
    if needs_normal_theory(design, level):
        ends = t_cutoff(design.df, 1 - level) * np.array([-1.0, 1.0])
    else:
        standardised = residuals / np.sqrt(dispersion.variances(means))
        ends = np.array(jackknife_ends(standardised, counts, level))

    usual_weight = design.counts.mean(fit.regression.weights.observation)
    root = inverse_root(design, fit.working_weights / usual_weight)
    new_hats = family.variance(mu) * design.leverage_of(x, root)
    return mu[:, None] + np.outer(np.sqrt(dispersion.variances(mu) * (1 + new_hats)), ends)
