"""Errors for rows in time order: the usual variance, plus what the memory in the noise adds.

That memory is uncertain, so the p-value is averaged over its possible values, by their weights.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..basics import Array, blocks, length, qr_triangle
from .covariance import Covariance, DegreesOfFreedom
from .series import FEWEST_SPARE, Series
from .tests import t_cutoff

ALPHA = 0.05  # at this level, the t test gives just the averaged p-value
HALVINGS = 20
LIKE_A_TREND = 0.9  # a predictor's correlation with time


@dataclass(frozen=True)
class AveragedDegreesOfFreedom(DegreesOfFreedom):
    """Those with which the t interval is the interval of the averaged p-value."""

    usual: Covariance
    extras: Array  # a root of the added covariance, for each point of the grid
    weights: Array
    shown: int  # the point whose standard errors are shown
    spare: int  # the degrees of freedom of the added variance

    def each(self, contrasts: Array) -> Array:
        runs = blocks(len(contrasts), len(self.weights))
        return np.concatenate([np.empty(0), *(self._of(contrasts[run]) for run in runs)])

    def joint(self, contrasts: Array) -> float:
        """The harmonic mean, over the axes along which the two parts are both independent."""
        usual, extra = self.usual.root @ contrasts.T, self.extras[self.shown] @ contrasts.T
        whitening = np.linalg.pinv(qr_triangle(usual, extra) / length(usual.T)).T / length(usual.T)
        axes = np.linalg.svd(extra @ whitening.T).Vh @ whitening @ contrasts
        return min(float(1 / np.mean(1 / self.each(axes))), self.usual.df.joint(contrasts))

    def discount(self, count: int, df: float) -> float:
        return self.usual.df.discount(count, df)

    def _of(self, contrasts: Array) -> Array:
        from scipy import special

        usual, usual_df = length(contrasts @ self.usual.root.T), self.usual.df.each(contrasts)
        added = np.sum((self.extras @ contrasts.T / np.fmax(usual, 1e-300)) ** 2, axis=1)
        df = np.fmin(usual_df, self.spare * (1 + 1 / np.fmax(added, 1e-9)) ** 2)
        margins = t_cutoff(df, ALPHA) * np.sqrt((1 + added) / (1 + added[self.shown]))
        low, high = margins.min(axis=0), margins.max(axis=0)
        for _ in range(HALVINGS):
            middle = np.sqrt(low * high)
            p = self.weights @ (2 * special.ndtr(special.ndtri(ALPHA / 2) * middle / margins))
            low, high = np.where(p > ALPHA, middle, low), np.where(p > ALPHA, high, middle)
        return np.fmin(special.stdtridf(ALPHA / 2, -np.fmax(high, 1.961)), usual_df)


def allow_for_time(usual: Covariance, series: Series) -> Covariance:
    """The errors stay as they are unless neighbours in time are alike, or rows share a time."""
    if series.spare < FEWEST_SPARE or not (series.is_alike or series.has_repeats):
        return usual
    if not usual.known.any():
        return usual
    memory = series.memory
    extras = _extra_roots(series, memory.variances) * usual.known
    order = np.trace(memory.variances, axis1=1, axis2=2).argsort()
    shown = int(order[memory.weights[order].cumsum().searchsorted(0.5)])
    df = AveragedDegreesOfFreedom(usual.df.most, usual, extras, memory.weights, shown, series.spare)
    name = usual.name[0], "AR(1) in time" if series.is_alike else "shared times"
    return replace(usual, name=name, root=qr_triangle(usual.root, extras[shown]), df=df)


def trend_is_like_wandering(covariance: Covariance, series: Series, coefficients: Array) -> bool:
    """Whether the noise may be a random walk, which could give a coefficient of time by chance."""
    design, df = series.design, covariance.df
    if not isinstance(df, AveragedDegreesOfFreedom) or series.memory.random_walk is None:
        return False
    times, counts = series.row_times - design.counts.mean(series.row_times), design.counts
    deviations = np.sqrt([counts.variance(times) * counts.variance(x) for x in design.x.T])
    covariances = design.counts.times(times) @ design.x / design.observations
    is_trend = np.abs(covariances) > LIKE_A_TREND * deviations
    [extra] = _extra_roots(series, series.memory.random_walk[None])
    margins = t_cutoff(series.spare, ALPHA) * length(np.vstack([df.usual.root, extra]).T)
    is_small = np.abs(coefficients) < margins
    return bool((is_trend & is_small[design.intercept :]).any())


def _extra_roots(series: Series, variances: Array) -> Array:
    """What each covariance has beyond that of independent rows. It never takes anything away."""
    design = series.design
    if series.has_repeats:
        row_variance = series.row_variance * design.observations / design.df
        independent = row_variance * (series.x @ series.x.T)
    else:
        independent = series.values.var() * design.n / series.spare * np.eye(design.m)
    sizes, directions = np.linalg.eigh(variances - independent)
    roots = np.sqrt(np.maximum(sizes, 0.0))[..., None] * directions.mT
    return design.changes(series.unit * roots @ series.root)
