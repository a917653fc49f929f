"""The named sandwiches: those of R's sandwich package, and those of quantreg's summary.rq.

Below, u is a row's score times its x, w is its weight, and f is the density of its y at the fit.
"""

import math
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from ..basics import Array, FitError, Indices, counted, typical_size
from ..families import Quantile
from ..solvers.fitting import Fit, Scores, fit
from .covariance import Covariance, DegreesOfFreedom, Missing, bread_of, sandwich

FULL_HAT = 1 - 1e-8  # a hat value from here is 1, apart from rounding error

NORMAL = NormalDist()
Z_95 = NORMAL.inv_cdf(0.975)  # the bandwidth is the best one for 95% intervals
NORMAL_IQR = 1.34  # the interquartile range of normal noise, to the digits that quantreg uses
LEAST_RISE = 1e-8  # of a typical residual; two fits that are nearer than this meet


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
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)
    return covariance.without(design.moved_by(steps), Missing.TWO_ROWS)


def newey_west(scores: Scores, order: Indices) -> Covariance:
    """Newey and West (1987): meat = the sum of (1 - d / (L + 1)) u_i u_j' over all pairs of rows
    that are d <= L places apart, with the lag L = floor(4 (n / 100)^(2/9)).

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
    n, m = scores.design.observations, scores.design.m
    count = np.count_nonzero(np.bincount(clusters))
    name, df = ("cr1", counted(int(count), "cluster")), ClusterDegreesOfFreedom(int(count) - 1)

    values, columns = scores.design.counts.times(scores.values), scores.design.columns
    sums = [np.bincount(clusters, values * columns.combine(pick)) for pick in np.eye(m)]
    factor = math.sqrt(count / (count - 1) * (n - 1) / (n - m))
    return replace(sandwich(scores, name, np.zeros((m, m)), factor * np.transpose(sums)), df=df)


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
