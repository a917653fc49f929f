"""The named formulas for standard errors, as R's summaries and its sandwich package give them.

Below, e is a residual over the scale s, and W holds the case weights w, scaled to a mean of 1.
u is a row's score times its x, and f is the density of its y at the fit.
"""

import math
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from ..algebra.design import inverse_root
from ..basics import Array, FitError, Indices, counted, length, mean, normalised, typical_size
from ..families import MM, Quantile
from ..families.losses import SLoss
from ..solvers.fitting import Fit, GlmFit, Scores, fit
from ..solvers.s_estimate import s_estimate
from .covariance import Covariance, DegreesOfFreedom, Missing, bread_of, sandwich

CLASSICAL = ("classical",)
MEAN_LOSS = 0.5  # of an S-estimate, as a share of the greatest, on many rows

FULL_HAT = 1 - 1e-8  # a hat value from here is 1, apart from rounding error

NORMAL = NormalDist()
Z_95 = NORMAL.inv_cdf(0.975)  # the bandwidth is the best one for 95% intervals
NORMAL_IQR = 1.34  # the interquartile range of normal noise, to the digits that quantreg uses
LEAST_RISE = 1e-8  # of a typical residual; two fits that are nearer than this meet


def classical(fit: Fit) -> Covariance:
    """For least squares, sum(w r^2) / (n - m) * inverse(X'WX), as in LINEST and summary.lm."""
    if isinstance(fit.family, MM):
        return mm_estimate(fit)
    design = fit.design
    sigma = residual_deviation(fit) if fit.family.power == 2 else huber_deviation(fit)
    root = design.changes(sigma * inverse_root(design, design.weights.observation))
    return Covariance(CLASSICAL, root, DegreesOfFreedom(design.df))


def residual_deviation(fit: Fit) -> float:
    """The root of sum(w r^2) / (n - m)."""
    roots = np.sqrt(fit.design.counts.times(fit.precisions))
    return float(length(roots * fit.residuals)) / math.sqrt(fit.design.df)


def huber_deviation(fit: Fit) -> float:
    """Huber (1981, Robust Statistics, section 7.6), as in summary.rlm:

        sigma^2 = (K s / mean(psi'))^2 * sum(w psi^2) / (n - m)
        K = 1 + m / n * var(psi') / mean(psi')^2

    The mean and the variance are weighted, as under rlm's wt.method = "case".
    """
    design = fit.design
    n, m, w = design.observations, design.m, design.counts.times(design.weights.observation)
    e = fit.residuals / fit.scale
    psi, slopes = fit.family.psi(e), fit.family.curvature(e)
    mean_slope = mean(slopes, w)
    slope_variance = w @ (slopes - mean_slope) ** 2 / (n - 1)
    correction = 1 + m / n * slope_variance / mean_slope**2
    return float(correction * fit.scale / mean_slope * np.sqrt(w @ psi**2 / (n - m)))


def mm_estimate(fit: Fit) -> Covariance:
    """Croux, Dhaene and Hoorelbeke (2003), as in lmrob. A sandwich that allows for the S-scale:

        meat = sum(w^2 psi^2 x x') - g h' - h g' + sum(w^2 (chi^2 - 1/4)) g g'
        g = sum(w psi' e x) / sum(w chi' e0)        h = sum(w^2 psi (chi - 1/2) x)

    chi is the loss of the S-estimate, from 0 to 1, at that estimate's own residuals e0.
    """
    design, scores = fit.design, fit.scores()
    w = design.weights.observation
    e, e0 = fit.residuals / fit.scale, s_estimate(design).residuals / fit.scale
    loss = SLoss()
    greatest = loss.rho(np.array([loss.param]))
    chi, chi_slopes = loss.rho(e0) / greatest, loss.psi(e0) / greatest
    g = design.project(scores.curvatures * e) / design.counts.sum(w * chi_slopes * e0)
    h = design.project(scores.values * w * (chi - MEAN_LOSS))
    meat = design.gram(scores.values**2) - np.outer(g, h) - np.outer(h, g)
    meat += design.counts.sum(w**2 * (chi**2 - MEAN_LOSS**2)) * np.outer(g, g)
    return _with_signed_variances(scores, meat)


def glm_classical(fit: GlmFit) -> Covariance:
    """As in summary.glm and summary.glmrob: y is taken to vary just as the family says."""
    design, family, regression = fit.design, fit.family, fit.regression
    df = DegreesOfFreedom(math.inf)
    weights = regression.weights.observation * family.variance(fit.means)
    if not family.is_resistant:
        return Covariance(CLASSICAL, design.changes(inverse_root(design, weights)), df)

    psi, psi_r, psi_squared = family.huber_moments(fit.means, regression.trials)
    copies = regression.weights.observation / regression.trials
    bias = design.project(psi * np.sqrt(copies * weights))
    meat = design.gram(weights * psi_squared)
    meat -= np.outer(bias, bias) / design.counts.sum(copies)
    scores = replace(fit.scores(), curvatures=weights * psi_r)
    return replace(sandwich(scores, CLASSICAL, meat), df=df)


def quasi_likelihood(fit: GlmFit) -> Covariance:
    """Wedderburn (1974), as in R's quasipoisson and quasibinomial, but never below classical."""
    root = max(fit.scale, 1.0) * glm_classical(fit).root
    return Covariance(("quasi-likelihood",), root, DegreesOfFreedom(fit.design.df))


def _with_signed_variances(scores: Scores, meat: Array) -> Covariance:
    """On few rows this meat can have a negative eigenvalue, whose sign a root cannot hold.

    As in lmrob, each variance is then still the formula's. One that is negative is missing.
    """
    covariance = sandwich(scores, CLASSICAL, meat)
    white = scores.design.whitening
    values, directions = np.linalg.eigh(white @ meat @ white.T)
    if values[0] >= 0:
        return covariance
    parts = directions.T @ covariance.root / length(covariance.root.T)
    shares = np.sign(values) @ parts**2  # of each variance, once the signs are put back
    signed = replace(covariance, root=covariance.root * np.sqrt(np.fmax(shares, 0.0)))
    return signed.without(shares <= 0, Missing.NO_ANSWER)


def hc1(scores: Scores) -> Covariance:
    """HC1 (MacKinnon and White, 1985): meat = n / (n - m) * sum(u u')."""
    design = scores.design
    meat = design.observations / design.df * design.gram(scores.values**2)
    return sandwich(scores, ("hc1",), meat)


def hc3(scores: Scores, hats: Array) -> Covariance:
    """HC3 (MacKinnon and White, 1985): meat = sum(u u' / (1 - h)^2).

    h are the hat values of the fit's last least-squares pass.
    Where h is 1 the term is 0 / 0, so the coefficients that this row moves have no error.
    """
    design = scores.design
    saturated = hats >= FULL_HAT
    values = np.where(saturated, 0.0, scores.values / (1 - hats))
    covariance = sandwich(scores, ("hc3",), design.gram(values**2))
    if not saturated.any():
        return covariance
    steps = design.columns.rows(np.flatnonzero(saturated)) @ bread_of(scores)[0]
    return covariance.without(design.moved_by(normalised(steps)), Missing.TWO_ROWS)


def newey_west(scores: Scores, order: Indices) -> Covariance:
    """Newey and West (1987): meat = the sum of (1 - d / (L + 1)) u_i u_j' over all pairs of rows
    that are d <= L places apart. The lag L = floor(4 (n / 100)^(2/9)) is from their paper of 1994.

    `order` lists the rows from the earliest to the latest.
    """
    if scores.design.counts.values is not None:
        raise FitError(
            'errors "newey-west" needs the observations one after another, but those of a row '
            "with a COUNT have no order. Leave errors empty, and name the time with TIME"
        )
    n = scores.design.n
    lag = math.floor(4 * (n / 100) ** (2 / 9))
    kernel = 1 - np.abs(np.arange(-lag, lag + 1)) / (lag + 1)

    columns, lines, neighbours = scores.design.columns, [], np.empty(n)
    for pick in np.eye(columns.m):  # one column at a time saves memory
        u = scores.values * columns.combine(pick)
        neighbours[order] = np.convolve(u[order], kernel)[lag : lag + n]
        lines.append(columns.project(scores.values * neighbours))
    return sandwich(scores, ("newey-west", f"lag {lag}"), np.array(lines))


class ClusterDegreesOfFreedom(DegreesOfFreedom):
    def joint(self, contrasts: Array) -> float:
        """G clusters cannot test more than G - 1 things at once."""
        return self.most if len(contrasts) <= self.most else math.nan


def cr1(scores: Scores, clusters: Indices) -> Covariance:
    """CR1 (Liang and Zeger, 1986; the factor is in Cameron and Miller, 2015), with G - 1 df:

        meat = G / (G - 1) * (n - 1) / (n - m) * sum(U U')

    U is the sum of u over one of the G clusters. `clusters` numbers each row's cluster, from 0.
    """
    design, count = scores.design, int(np.count_nonzero(np.bincount(clusters)))
    sums = design.sums_by(clusters, scores.values, np.eye(design.m))
    factor = count / (count - 1) * (design.observations - 1) / design.df
    covariance = sandwich(scores, ("cr1", counted(count, "cluster")), 0.0, factor**0.5 * sums.T)
    return replace(covariance, df=ClusterDegreesOfFreedom(count - 1))


def nid(result: Fit, tau: float) -> Covariance:
    """Hendricks and Koenker (1992): f = 2 h / (the fit at tau + h less the fit at tau - h).

    Where those two fits meet or cross, f is 0.
    """
    design, h = result.design, bandwidth(tau, result.design.observations)
    upper = design.position(fit(design, Quantile(tau + h)).coefficients)
    lower = design.position(fit(design, Quantile(tau - h)).coefficients)
    rises = design.columns.combine(upper - lower)
    apart = rises > max(LEAST_RISE * typical_size(result.residuals), float(design.rounding(upper)))
    densities = np.zeros(design.n)
    densities[apart] = 2 * h * result.scale / rises[apart]
    return quantile_sandwich("nid", result, tau, densities)


def ker(result: Fit, tau: float) -> Covariance:
    """Powell (1991), with a normal kernel on the weighted residuals u = w r:

    f = w dnorm(u / c) / c
    c = (qnorm(tau + h) - qnorm(tau - h)) * min(sd(u), IQR(u) / 1.34)
    """
    design, h = result.design, bandwidth(tau, result.design.observations)
    u = design.weights.observation * result.residuals / result.scale
    lower, upper = design.counts.quantiles(u, [0.25, 0.75])
    deviation = np.sqrt(design.counts.variance(u) / (1 - 1 / design.observations))
    spread = min(deviation, (upper - lower) / NORMAL_IQR)
    width = (NORMAL.inv_cdf(tau + h) - NORMAL.inv_cdf(tau - h)) * spread
    densities = np.zeros(design.n)
    if width > 0:  # otherwise half of the residuals are tied, and there is no density
        densities = NORMAL.pdf(0) * np.exp(-((u / width) ** 2) / 2) / width
    return quantile_sandwich("ker", result, tau, design.weights.observation * densities)


def hall_sheather(tau: float, n: float) -> float:
    """The bandwidth h of Hall and Sheather (1988), as a share of the rows."""
    z = NORMAL.inv_cdf(tau)
    return float(np.cbrt(Z_95**2 * 1.5 * NORMAL.pdf(z) ** 2 / (2 * z**2 + 1) / n))


def bandwidth(tau: float, n: int) -> float:
    """That h, halved until tau - h and tau + h are both quantiles."""
    h = hall_sheather(tau, n)
    while h >= min(tau, 1 - tau):
        h /= 2
    return h


def quantile_sandwich(name: str, result: Fit, tau: float, densities: Array) -> Covariance:
    """bread = inverse(sum(w f x x')) and meat = tau (1 - tau) sum(w^2 x x') (Koenker, 2005).

    `densities` are those of the residuals over the fit's scale.
    """
    design, w = result.design, result.design.weights.observation
    values = w * (tau - (result.residuals < 0))
    scores = Scores(design, values, w * densities, result.scale)
    return sandwich(scores, (name,), tau * (1 - tau) * design.gram(w**2))
