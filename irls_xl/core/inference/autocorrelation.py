"""Autocorrelation: the residuals as a series in time, and what that adds to the standard errors.

The noise is taken to be AR(1) plus white noise. In the basis of cosines its terms are nearly
independent, so the restricted likelihood (Patterson and Thompson, 1971) needs no n by n matrix.
Its parameters are uncertain, so the p-value is averaged over their posterior.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..algebra.design import inverse_root
from ..basics import NORMAL_QUARTILE, Array, Indices, blocks, length, median, qr_triangle
from ..counting import Counts
from ..solvers.fitting import Fit
from .covariance import Covariance, DegreesOfFreedom
from .wald import t_cutoff

CLIP = 3.0  # robust standard deviations, so that a spike cannot hide the autocorrelation
TEST_CLIP = 1.5  # the same, in the test of whether there is any
ONE_SIDED_5 = 1.645
FEWEST_DF = 3  # times, beyond the coefficients that vary with time
GRID = 60  # values of the AR(1) coefficient, at least
WIDEST_STEP = 0.065  # between them in atanh(rho), which is about the share that an error changes by
WHITE_SHARES = np.array([0.0, 0.3, 0.6, 0.85])  # of the variance of the first differences
BANDS = 80  # of frequencies, within each of which the spectrum counts as level
LONG = 100_000  # times; from here, a length that is quick to transform is at most 3% more
NEGLIGIBLE = 1e-4  # of the likeliest grid point's weight

ALPHA = 0.05  # at this level, the t test gives just the averaged p-value
HALVINGS = 20
LIKE_A_TREND = 0.9  # a predictor's correlation with time


def robust_sd(residuals: Array, counts: Counts) -> float:
    """Rows on the fit are left out, so that ties cannot make it zero."""
    off_fit = residuals != 0
    sizes = np.abs(residuals[off_fit])
    return float(counts.of(off_fit).median(sizes)) / NORMAL_QUARTILE if len(sizes) else 0.0


def autocorrelation_z(series: Array, coefficients: int, is_clipped: bool = True) -> float:
    """The lag-1 autocorrelation of the clipped values, in standard errors above that of chance."""
    centred = series - median(series)
    limit = TEST_CLIP * robust_sd(centred, Counts()) if is_clipped else np.abs(centred).max()
    if not limit:
        return 0.0
    clipped = np.clip(centred / limit, -1, 1)
    clipped -= clipped.mean()
    correlation = clipped[1:] @ clipped[:-1] / (clipped @ clipped)
    return float((correlation + min(coefficients, 2) / len(series)) * np.sqrt(len(series)))


class Series:
    """The residuals of a fit in time order, each times the root of its weight.

    Rows that share a time are added up, and divided by the root of their number.
    """

    def __init__(self, fit: Fit, row_times: Array) -> None:
        self.design, self.weights, self.row_times = fit.design, fit.precisions, row_times
        residuals, family, counts = fit.pearson_residuals, fit.family, fit.design.counts
        if not family.convex:  # a row that the fit ignores cannot move it, even in a run of such
            residuals[family.weight(fit.residuals / fit.scale) == 0] = 0.0
        self.times, self.places = np.unique(row_times, return_inverse=True)
        self.row_counts = counts.by_group(self.places)  # the observations at each time
        self.has_repeats = len(self.times) < fit.design.observations
        self.root = inverse_root(self.design, self.weights)

        # All variances here are in the unit squared, so that none can overflow.
        self.is_clipped = not family.has_link  # in a GLM, a rare yes is no spike
        if self.is_clipped:
            self.centre = float(counts.median(residuals))
            self.unit, limit = robust_sd(residuals - self.centre, counts) or 1.0, CLIP
        else:
            self.centre, self.unit, limit = 0.0, counts.variance(residuals) ** 0.5 or 1.0, math.inf
        standardised = (residuals - self.centre) / self.unit
        clipped = standardised.clip(-limit, limit)
        self.row_variance = counts.variance(clipped)  # of one observation

        # The values show how large the autocorrelation is. A forecast starts from the levels.
        self.with_spikes = self.values = self.levels = self._summed(clipped)
        if self.is_clipped and not self.has_repeats:
            unclipped = self._summed(standardised)
            self.levels = _hampel_filter(unclipped)
            self.values = np.where(unclipped == self.levels, self.with_spikes, 0.0)

    def _summed(self, values: Array) -> Array:
        return np.bincount(self.places, self.design.counts.times(values)) / np.sqrt(self.row_counts)

    def summed_x(self, factors: Array) -> Array:
        """A line for each column, in coordinates where the rows' Gram matrix is the identity."""
        return self.design.sums_by(self.places, factors, self.root) / np.sqrt(self.row_counts)

    @cached_property
    def x(self) -> Array:
        return self.summed_x(np.sqrt(self.weights))

    @cached_property
    def between(self) -> Array:
        """The directions in which x varies more between times than within them."""
        if not self.has_repeats:
            return np.eye(self.design.m)
        shares, directions = np.linalg.eigh(self.x @ self.x.T)
        return directions[:, shares > 0.5]

    @property
    def residual_df(self) -> int:
        return len(self.times) - int(self.between.shape[1])

    @cached_property
    def is_autocorrelated(self) -> bool:
        """Whether the lag-1 autocorrelation is positive at 5%, with or without the wild values.

        Hampel's filter cannot serve here: it compares neighbours, so it makes any noise look alike.
        """
        if self.residual_df < FEWEST_DF:
            return False
        if autocorrelation_z(self.with_spikes, self.design.m, self.is_clipped) > ONE_SIDED_5:
            return True
        if self.has_repeats or not self.is_clipped:
            return False
        without_wild = np.where(np.abs(self.with_spikes) < CLIP, self.with_spikes, 0.0)
        return autocorrelation_z(without_wild, self.design.m) > ONE_SIDED_5

    @cached_property
    def posterior(self) -> "Ar1Posterior":
        return Ar1Posterior(self)


class Ar1Posterior:
    """The posterior on a grid. The noise is a = rho * a_before + shock, plus white noise."""

    def __init__(self, series: Series) -> None:
        grams, sizes, gaps = _bands(series)
        rho, white_share, prior = _grid(len(series.times), series.is_autocorrelated)
        shock = (1 - white_share) * (1 + rho) / 2
        spectra = shock[:, None] / ((1 - rho[:, None]) ** 2 + rho[:, None] * gaps)
        spectra += white_share[:, None] / 2

        # For each grid point, the residuals are regressed on x by generalised least squares.
        m, k = series.design.m, series.between.shape[1]
        pick = np.block([[series.between, np.zeros((m, 1))], [np.zeros((1, k)), 1]])
        whitened = np.tensordot(1 / spectra, pick.T @ grams[:, -m - 1 :, -m - 1 :] @ pick, 1)
        whitened[:, k, k] += 1e-12 * (1 + whitened[:, k, k])  # so that zeros have a root too
        pivots = np.linalg.cholesky(whitened).diagonal(axis1=1, axis2=2)
        residual_df = sizes.sum() - k
        scales = pivots[:, k] ** 2 / residual_df
        logs = -np.log(pivots[:, :k]).sum(axis=1)
        logs -= (np.log(spectra) @ sizes + residual_df * np.log(scales)) / 2

        weights = prior * np.exp(logs - logs.max())
        kept = np.flatnonzero(weights > NEGLIGIBLE * weights.max())
        walk = int(np.argmax(np.where(rho == rho.max(), logs, -np.inf)))
        variances = np.tensordot((scales[:, None] * spectra)[[*kept, walk]], grams[:, :m, :m], 1)
        is_walk = series.is_autocorrelated and 2 * (logs.max() - logs[walk]) < ONE_SIDED_5**2
        self.rho, self.weights = rho[kept], weights[kept] / weights[kept].sum()
        self.shock = (scales * shock)[kept]  # its variance
        self.white = (scales * white_share / 2)[kept]  # its variance
        self.variances = variances[:-1]  # of a least-squares fit, in the coordinates of Series.x
        self.random_walk = variances[-1] if is_walk else None  # the same, unless that is rejected


def _bands(series: Series) -> tuple[Array, Indices, Array]:
    """For each band: the Gram matrix of x and the values, its size, and 2 - 2 cos(angle)."""
    from scipy import fft

    count = len(series.times)
    lines = [series.x, series.values]
    if np.ptp(series.weights):
        # The likelihood takes x unweighted, or a season in the weights would be a predictor.
        lines.insert(1, series.summed_x(np.ones(series.design.n)))
    stacked = np.vstack(lines)
    if count > LONG:  # a few values are repeated, since the transform of a prime length is slow
        count = fft.next_fast_len(count, real=True)
        stacked = stacked.take(np.arange(count) * len(series.times) // count, axis=1)
    cosines = fft.dct(stacked, norm="ortho", overwrite_x=True)
    edges = np.unique([0, *np.geomspace(1, count, BANDS).round().astype(int)])
    grams = np.array([part @ part.T for part in np.split(cosines, edges[1:-1], axis=1)])
    middles = np.pi * (edges[:-1] + edges[1:] - 1) / 2 / count
    return grams, np.diff(edges), 2 - 2 * np.cos(middles)


def _hampel_filter(values: Array) -> Array:
    """Hampel's filter: a value far from the median of itself and its neighbours becomes that."""
    padded = np.pad(values, 1, mode="reflect")
    before, after = padded[:-2], padded[2:]
    middles = np.clip(values, np.minimum(before, after), np.maximum(before, after))
    return np.where(np.abs(values - middles) > CLIP, middles, values)


def _grid(count: int, is_autocorrelated: bool) -> tuple[Array, Array, Array]:
    """rho, the white share and the prior. rho runs from 0 to nearly a random walk."""
    if not is_autocorrelated:
        return np.zeros(1), np.zeros(1), np.ones(1)
    furthest = np.log(8 * count) / 2
    rho = np.tanh(np.linspace(0, furthest, max(GRID, int(furthest / WIDEST_STEP))))
    prior = 1 - rho**2  # uniform in rho, times the width of the grid's step
    shares = len(WHITE_SHARES)
    # Half of the prior is on no white noise.
    by_share = np.where(WHITE_SHARES == 0, shares - 1.0, 1.0)
    return rho.repeat(shares), np.tile(WHITE_SHARES, len(rho)), np.outer(prior, by_share).ravel()


@dataclass(frozen=True)
class AveragedDegreesOfFreedom(DegreesOfFreedom):
    """Those with which the t interval is the interval of the averaged p-value."""

    usual: Covariance
    extras: Array  # a root of the added covariance, for each point of the grid
    weights: Array
    shown: int  # the point whose standard errors are shown
    residual_df: int  # the degrees of freedom of the added variance

    def each(self, contrasts: Array) -> Array:
        runs = [contrasts[run] for run in blocks(len(contrasts), len(self.weights))]
        parts = (self._of(run, self.usual.df.each(run)) for run in runs)
        return np.concatenate([np.empty(0), *parts])

    def joint(self, contrasts: Array) -> float:
        """The harmonic mean, over axes along which the usual and the mean extra are independent.

        Axes with no extra part could lie anywhere, so all start from the same usual df.
        """
        usual = self.usual.root @ contrasts.T
        extra = np.concatenate(np.sqrt(self.weights)[:, None, None] * self.extras) @ contrasts.T
        whitening = np.linalg.pinv(qr_triangle(usual, extra) / length(usual.T)).T / length(usual.T)
        axes = np.linalg.svd(extra @ whitening.T, full_matrices=False).Vh @ whitening @ contrasts
        return float(1 / np.mean(1 / self._of(axes, self.usual.df.joint(contrasts))))

    def _of(self, contrasts: Array, usual_df: Array | float) -> Array:
        from scipy import special

        usual = length(contrasts @ self.usual.root.T)
        added = np.sum((self.extras @ contrasts.T / np.fmax(usual, 1e-300)) ** 2, axis=1)
        df = np.fmin(usual_df, self.residual_df * (1 + 1 / np.fmax(added, 1e-9)) ** 2)
        margins = t_cutoff(df, ALPHA) * np.sqrt((1 + added) / (1 + added[self.shown]))
        low, high = margins.min(axis=0), margins.max(axis=0)
        for _ in range(HALVINGS):
            middle = np.sqrt(low * high)
            p = self.weights @ (2 * special.ndtr(special.ndtri(ALPHA / 2) * middle / margins))
            low, high = np.where(p > ALPHA, middle, low), np.where(p > ALPHA, high, middle)
        return np.fmin(special.stdtridf(ALPHA / 2, -np.fmax(high, 1.961)), usual_df)


def allow_for_time(usual: Covariance, series: Series) -> Covariance:
    """The errors stay as they are unless the residuals are autocorrelated, or rows share a time."""
    may_depend = series.is_autocorrelated or series.has_repeats
    if not may_depend or series.residual_df < FEWEST_DF or not usual.known.any():
        return usual
    posterior = series.posterior
    extras = _extra_roots(series, posterior.variances) * usual.known
    order = np.trace(posterior.variances, axis1=1, axis2=2).argsort()
    shown = int(order[posterior.weights[order].cumsum().searchsorted(0.5)])
    grid = extras, posterior.weights, shown, series.residual_df
    df = AveragedDegreesOfFreedom(usual.df.most, usual, *grid, is_hotelling=usual.df.is_hotelling)
    name = usual.name[0], "AR(1) in time" if series.is_autocorrelated else "shared times"
    return replace(usual, name=name, root=qr_triangle(usual.root, extras[shown]), df=df)


def trend_may_be_random_walk(covariance: Covariance, series: Series, coefficients: Array) -> bool:
    """Whether the noise may be a random walk, which could give a coefficient of time by chance."""
    design, df = series.design, covariance.df
    if not isinstance(df, AveragedDegreesOfFreedom) or series.posterior.random_walk is None:
        return False
    times, counts = series.row_times - design.counts.mean(series.row_times), design.counts
    deviations = np.sqrt([counts.variance(times) * counts.variance(x) for x in design.x.T])
    covariances = design.counts.times(times) @ design.x / design.observations
    is_trend = np.abs(covariances) > LIKE_A_TREND * deviations
    [extra] = _extra_roots(series, series.posterior.random_walk[None])
    margins = t_cutoff(series.residual_df, ALPHA) * length(np.vstack([df.usual.root, extra]).T)
    is_small = np.abs(coefficients) < margins
    return bool((is_trend & is_small[design.intercept :]).any())


def _extra_roots(series: Series, variances: Array) -> Array:
    """What each covariance has beyond that of independent rows. It never takes anything away."""
    design = series.design
    if series.has_repeats:
        row_variance = series.row_variance * design.observations / design.df
        independent = row_variance * (series.x @ series.x.T)
    else:
        independent = series.values.var() * design.n / series.residual_df * np.eye(design.m)
    sizes, directions = np.linalg.eigh(variances - independent)
    roots = np.sqrt(np.maximum(sizes, 0.0))[..., None] * directions.mT
    return design.changes(series.unit * roots @ series.root)
