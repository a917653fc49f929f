"""The standard errors of quantreg's summary.rq (Koenker, 2005, Quantile Regression, section 3.4).

    bread = inverse(sum(w f x x'))        meat = tau (1 - tau) sum(w^2 x x')

w is a row's case weight, and f the density of its y at the fit. The methods differ only in f.
"""

from statistics import NormalDist

import numpy as np

from ..basics import Array, typical_size
from ..families import Quantile
from ..solvers.fitting import Fit, Scores, fit
from .covariance import Covariance, sandwich

NORMAL = NormalDist()
Z_95 = NORMAL.inv_cdf(0.975)  # the bandwidth is the best one for 95% intervals
NORMAL_IQR = 1.34  # the interquartile range of normal noise, to the digits that quantreg uses
LEAST_RISE = 1e-8  # of a typical residual; two fits that are nearer than this meet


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
    return quantile_sandwich(("nid",), result, tau, densities)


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
        densities = (
            design.weights.observation * NORMAL.pdf(0) * np.exp(-((u / width) ** 2) / 2) / width
        )
    return quantile_sandwich(("ker",), result, tau, densities)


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


def quantile_sandwich(
    name: tuple[str, ...], result: Fit, tau: float, densities: Array
) -> Covariance:
    """`densities` are those of the residuals over the fit's scale."""
    design, cases = result.design, result.design.weights.observation
    values = cases * (tau - (result.residuals < 0))
    scores = Scores(design, values, cases * densities, result.scale)
    return sandwich(scores, name, tau * (1 - tau) * design.gram(cases**2))
