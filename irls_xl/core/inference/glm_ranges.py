"""The range for a new outcome, count, share or amount."""

import numpy as np

from ..algebra.least_squares import hat_values, inverse_root
from ..basics import Array
from ..solvers.fitting import GlmFit
from .dispersion import fit_dispersion
from .noise import conformal_ends
from .ranges import needs_normal_theory
from .tests import t_cutoff
from .white import FULL_HAT


def new_glm_range(fit: GlmFit, x: Array, mu: Array, level: float) -> Array:
    """Lower and upper limits for the rows x, whose predicted means are mu."""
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
