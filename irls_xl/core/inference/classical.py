"""The standard errors that R's summaries of lm, rlm, lmrob, glm and glmrob print.

Below, e is a residual over the scale s, and W holds the case weights w, scaled to a mean of 1.
"""

import math
from dataclasses import replace

import numpy as np

from ..algebra.least_squares import inverse_root
from ..basics import Array, length, mean
from ..families import MM
from ..families.m_estimators import SLoss
from ..solvers.fitting import Fit, GlmFit, Scores
from ..solvers.s_estimate import s_estimate
from .covariance import Covariance, DegreesOfFreedom, Missing, sandwich

NAME = ("classical",)
MEAN_LOSS = 0.5  # of an S-estimate, as a share of the greatest, on many rows


def classical(fit: Fit) -> Covariance:
    """For least squares, sum(w r^2) / (n - m) * inverse(X'WX), as in LINEST and summary.lm."""
    if isinstance(fit.family, MM):
        return mm_estimate(fit)
    design = fit.design
    sigma = residual_deviation(fit) if fit.family.power == 2 else huber_deviation(fit)
    root = design.changes(sigma * inverse_root(design, design.weights.observation))
    return Covariance(NAME, root, DegreesOfFreedom(design.df))


def residual_deviation(fit: Fit) -> float:
    """The root of sum(w r^2) / (n - m)."""
    design = fit.design
    roots = np.sqrt(design.counts.times(design.weights.observation))
    return float(length(roots * fit.residuals)) / math.sqrt(design.df)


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
        return Covariance(NAME, design.changes(inverse_root(design, weights)), df)

    expected = family.huber_moments(fit.means, regression.trials)
    copies = regression.weights.observation / regression.trials
    bias = design.project(expected.psi * np.sqrt(copies * weights))
    meat = design.gram(weights * expected.psi_squared)
    meat -= np.outer(bias, bias) / design.counts.sum(copies)
    scores = replace(fit.scores(), curvatures=weights * expected.psi_r)
    return replace(sandwich(scores, NAME, meat), df=df)


def _with_signed_variances(scores: Scores, meat: Array) -> Covariance:
    """On few rows this meat can have a negative eigenvalue, whose sign a root cannot hold.

    As in lmrob, each variance is then still the formula's. One that is negative is missing.
    """
    covariance = sandwich(scores, NAME, meat)
    white = scores.design.whitening
    values, directions = np.linalg.eigh(white @ meat @ white.T)
    if values[0] >= 0:
        return covariance
    parts = directions.T @ covariance.root / length(covariance.root.T)
    shares = np.sign(values) @ parts**2  # of each variance, once the signs are put back
    signed = replace(covariance, root=covariance.root * np.sqrt(np.fmax(shares, 0.0)))
    return signed.without(shares <= 0, Missing.NO_ANSWER)
