"""The outliers of a GLM: rows whose y is too unlikely, given the fit to the other rows.

The worst rows are set aside, so that they cannot hide each other. Then each that proves likely
enough is taken back, until none is (after Hadi and Simonoff, 1993).
"""

import math
from dataclasses import replace

import numpy as np

from ..algebra.least_squares import fit_variances, inverse_root
from ..basics import Array, Mask
from ..inference.covariance import symmetric_root
from ..inference.heteroscedasticity import Dispersion
from ..inference.wald import t_cutoff
from ..solvers.fitting import GlmFit, fit_glm
from ..solvers.glm import GlmRegression
from .outliers import FALSE_ALARMS, Verdicts, is_fit_moved, no_verdicts

SET_ASIDE = 0.1  # of the rows that are not 0, or of those that are not 1 if they are fewer
RANKINGS = 2  # a gross outlier can hide a lesser one from the first
TOLERANCE = 1e-3  # in eta
LEAST_CHANCE = 1e-300


def detect_glm_outliers(fit: GlmFit) -> Verdicts:
    """The verdicts are the same with and without a param."""
    design, family, y = fit.design, fit.family, fit.design.y
    plain = GlmRegression(design, replace(family, param=math.nan))
    rarer = min(design.counts.how_many(y > 0), design.counts.how_many(y < family.greatest))
    count = math.ceil(SET_ASIDE * rarer)
    if rarer < 2 or design.df <= count:
        return no_verdicts(fit.means)

    others = fit_glm(plain, tolerance=TOLERANCE) if family.is_resistant else fit
    for _ in range(RANKINGS):
        # Each row's deviance, about as it would be if the fit had not seen that row.
        deviances = plain.trials * family.deviances(y, others.eta) / (1 - others.hat_values) ** 2
        # Rows that are tied stay together, so that their order cannot matter.
        limit = design.counts.order_statistic(deviances, design.observations - count - 1)
        aside = deviances > limit * (1 + 1e-9)
        others = _without(plain, aside)
    while True:
        verdicts = _against(others, aside)
        if not (aside & ~verdicts.flagged).any():
            return verdicts
        aside = aside & verdicts.flagged
        others = _without(plain, aside)


def influential_glm_outliers(fit: GlmFit, verdicts: Verdicts) -> Mask:
    """The outliers, if together they move the fit."""
    flagged = verdicts.flagged
    if not flagged.any():
        return flagged
    shifts = fit.means - _without(GlmRegression(fit.design, fit.family), flagged).means
    return flagged & is_fit_moved(fit.design, (shifts / verdicts.noise)[~flagged], ~flagged)


def _without(regression: GlmRegression, rows: Mask) -> GlmFit:
    return fit_glm(replace(regression, copies=(~rows).astype(float)), tolerance=TOLERANCE)


def _against(others: GlmFit, aside: Mask) -> Verdicts:
    """A standardised residual is the normal deviate that is as unlikely as the row's y."""
    from scipy import special

    design, family, y = others.design, others.family, others.design.y
    mu = others.means
    variances = _variances(others, mu, ~aside)
    chances = np.clip(family.tail(y, mu, variances), LEAST_CHANCE, 0.5)
    deviates = -special.ndtri(chances)

    # For a row that the fit has not seen, the fit's own error in eta adds to the noise.
    root = inverse_root(design, others.working_weights)
    meat = design.gram(others.regression.weights.observation**2 * variances)
    eta_variances = aside * design.columns.squared_norms(symmetric_root(meat) @ root.T @ root)
    distances = family.link(family.start(y, others.regression.trials)) - others.eta
    deviates /= np.sqrt(1 + eta_variances * (deviates / distances) ** 2)

    # Yes/no outcomes have no variance to estimate.
    df = math.inf if others.regression.is_yes_no else design.counts.how_many(~aside) - design.m
    flagged = deviates > t_cutoff(df, FALSE_ALARMS / design.observations)
    kept = (~aside).astype(float)
    leverage = fit_variances(design, kept) * design.counts.sum(kept) / design.m
    return Verdicts(mu, np.sqrt(variances), np.sign(y - mu) * deviates + 0.0, leverage, flagged)


def _variances(others: GlmFit, mu: Array, kept: Mask) -> Array:
    """As the kept rows show them. Counts, and shares of trials, get at least the family's own."""
    regression, family, design = others.regression, others.family, others.design
    own = family.variance(mu) / regression.trials
    if regression.is_yes_no:
        return own
    residuals = others.residuals / np.sqrt(1 - others.hat_values)
    counts, weights = design.counts.of(kept), design.weights.observation
    dispersion = Dispersion(family, mu[kept], residuals[kept], counts, weights[kept])
    variances = dispersion.variances(mu, weights)
    return np.maximum(variances, own) if regression.is_whole or regression.has_trials else variances
