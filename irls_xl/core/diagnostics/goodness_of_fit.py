"""How well a model suits its rows: pseudo R squared, and leave-one-out errors."""

import math
from dataclasses import replace

import numpy as np

from ..algebra.columns import whitening
from ..algebra.design import inverse_root
from ..basics import EPSILON, Array, median
from ..counting import Counts
from ..inference.autocorrelation import robust_sd
from ..solvers.convergence import rough_fits
from ..solvers.fitting import Fit, GlmFit, fit_glm
from ..solvers.glm import GlmRegression
from ..solvers.irls import Regression

NO_DEVIANCE = 1e-12  # of the sum of y; less is rounding error
TOLERANCE = 1e-6  # of a standard error; the loss is then right to twice as many digits
CLIP = 2.0  # robust standard deviations
LEAST_FREEDOM = 1e-6  # of 1 - h. A row with less is the only one of its level


def pseudo_r_squared(result: Fit) -> float:
    """1 - loss / loss without predictors, both at the fit's own scale.

    This is R squared for least squares, and Koenker and Machado's R1 for LAD and quantiles.
    """
    design, family, scale = result.design, result.family, result.scale
    without = design.y - design.y_centre
    if np.abs(without).max() <= 16 * EPSILON * np.abs(design.y).max():
        return math.nan
    if design.intercept and design.m == 1:
        return 0.0
    if not scale:
        return math.nan if result.residuals.any() else 1.0
    if design.intercept:
        without = design.y - _location(result)
    loss = design.weights.row @ family.rho(result.residuals / scale)
    return float(1 - loss / (design.weights.row @ family.rho(without / scale)))


def deviance_explained(result: GlmFit) -> float:
    """1 - deviance / deviance without predictors. For yes/no this is McFadden's R squared."""
    design, family = result.design, result.family
    eta = np.zeros(design.n) if design.offset is None else design.offset
    if design.intercept:
        eta = fit_glm(GlmRegression(design.without_predictors(), family)).eta
    row_weights = result.regression.weights.row
    without = float(row_weights @ family.deviances(design.y, eta))
    if without <= NO_DEVIANCE * (row_weights @ design.y):
        return math.nan
    return 1 - result.objective / without


def _location(result: Fit) -> float:
    """The family's own fit with no predictors."""
    design, family = result.design, result.family
    y, weights = design.y, design.weights.row_or_none
    if family.tau:
        quantile = np.quantile(y, family.tau, method="inverted_cdf", weights=design.weights.total)
        return float(quantile)
    alone = design.without_predictors()
    # A value of y, since at a small scale no row may count from anywhere else.
    start = alone.position(y[[np.abs(y - median(y, weights)).argmin()]])
    at_scale = replace(family, sigma=result.scale)
    [position] = rough_fits(Regression(alone, at_scale), start, TOLERANCE)
    return float(alone.coefficients(position)[0])


def clipped(residuals: Array, counts: Counts) -> Array:
    centred = residuals - counts.median(residuals)
    return np.clip(centred / (robust_sd(centred, counts) or 1.0), -CLIP, CLIP)


class LeaveOneOut:
    """The errors of a fit, and of the same fit with a column added or exchanged.

    An IRLS fit ends as a weighted least-squares fit. With its weights held, leaving out a row
    divides that row's residual by 1 - h, and a new column changes both by one projection.
    """

    def __init__(self, fit: Fit) -> None:
        root = inverse_root(fit.design, fit.working_weights)
        self.roots = np.sqrt(fit.working_weights)
        self.basis = fit.design.columns.combine(root) * self.roots  # orthonormal weighted columns
        self.contrasts, self.coefficients = fit.design.changes(root).T, fit.coefficients
        self.leverage = np.einsum("ij,ij->j", self.basis, self.basis)
        self.response, self.residuals = fit.design.y, fit.residuals
        if isinstance(fit, GlmFit):  # the working response and residuals
            self.residuals = fit.residuals / fit.family.variance(fit.means)
            self.response = fit.eta + self.residuals

    def predictions(self, added: Array | None = None, dropped: int | None = None) -> Array:
        """Each row's linear predictor from the other rows. NaN where they cannot give one.

        `added` has a line for each new column, and `dropped` is the place of a coefficient.
        """
        residuals, leverage, basis = self.residuals * self.roots, self.leverage, self.basis
        if added is not None:
            weighted = added * self.roots
            new = weighted - weighted @ basis.T @ basis
            if dropped is not None:
                size = np.linalg.norm(self.contrasts[dropped])
                own = self.contrasts[dropped] @ basis / size  # what only that column could explain
                residuals = residuals + own * self.coefficients[dropped] / size
                new, leverage = new + np.outer(weighted @ own, own), leverage - own**2
            new = whitening(new @ new.T, float(np.sum(weighted**2))) @ new
            residuals = residuals - new @ residuals @ new
            leverage = leverage + np.sum(new**2, axis=0)
        freedom = np.where(leverage < 1 - LEAST_FREEDOM, 1 - leverage, np.nan)
        return self.response - residuals / self.roots / freedom
