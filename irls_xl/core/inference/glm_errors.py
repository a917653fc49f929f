"""The scores of a GLM, on the scale of eta, and the standard errors that R prints for it."""

import math
from dataclasses import replace

import numpy as np

from ..algebra.least_squares import inverse_root
from ..basics import Array
from ..solvers.fitting import GlmFit
from .covariance import Covariance, DegreesOfFreedom
from .scores import Scores

WIDEST_REACH = 0.5  # in eta. Further out, the bend of the link would distort a slope


def glm_scores(fit: GlmFit) -> Scores:
    """For maximum likelihood these are w (y - mu), and their slopes are w V."""
    regression = fit.regression
    scores, slopes = regression.scores_and_weights(fit.eta)
    if regression.separated is not None:
        # Such a row has a residual near 0 whatever the truth, so the family's variance stands in.
        sd = np.sqrt(regression.unit * slopes / regression.weights.observation)
        scores = np.where(regression.separated, np.copysign(sd, fit.residuals), scores)
    if fit.family.is_resistant and not regression.is_yes_no:
        slopes = _observed_slopes(fit)
    cases = regression.weights.observation
    return Scores(fit.design, cases * scores, cases * slopes, 1.0)


def _observed_slopes(fit: GlmFit) -> Array:
    """Where y varies more than the family expects, more rows are clipped than it expects.

    So the slope is measured, across about one typical residual on either side.
    """
    regression, family = fit.regression, fit.family
    variances = family.variance(fit.means)
    sd = np.sqrt(variances / regression.trials)
    typical = float(fit.design.counts.median(np.abs(fit.residuals) / sd))
    reach = np.minimum(max(typical, 1.0) * sd / variances, WIDEST_REACH)
    below, above = (regression.scores_and_weights(fit.eta + k)[0] for k in (-reach, reach))
    return (below - above) / (2 * reach)


def glm_classical(fit: GlmFit) -> Covariance:
    """As in summary.glm and summary.glmrob: y is taken to vary just as the family says."""
    design, family, regression = fit.design, fit.family, fit.regression
    name, df = ("classical",), DegreesOfFreedom(math.inf)
    weights = regression.weights.observation * family.variance(fit.means)
    if not family.is_resistant:
        return Covariance(name, design.changes(inverse_root(design, weights)), df)

    expected = family.huber_moments(fit.means, regression.trials)
    copies = regression.weights.observation / regression.trials
    bias = design.project(expected.psi * np.sqrt(copies * weights))
    meat = design.gram(weights * expected.psi_squared) - np.outer(bias, bias) / design.counts.sum(
        copies
    )
    scores = replace(glm_scores(fit), curvatures=weights * expected.psi_r)
    return replace(scores.covariance(name, meat), df=df)
