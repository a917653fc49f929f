"""Ranges round a prediction. noise.py has the usual one for a new observation."""

import numpy as np

from ..algebra.design import Design, predict
from ..algebra.least_squares import inverse_root
from ..basics import Array, Mask, length
from ..solvers.fitting import Fit
from .classical import residual_deviation
from .covariance import Covariance
from .tests import t_cutoff


def fit_range(result: Fit, covariance: Covariance, x: Array, level: float) -> Array:
    """Lower and upper limits for the fitted value. NaN where a standard error is missing."""
    design = result.design
    terms = np.column_stack([np.ones(len(x)), x]) if design.intercept else x
    df = covariance.df.each(terms)
    margin = t_cutoff(df, 1 - level) * length(terms @ covariance.root.T)
    margin[terms[:, ~covariance.known].any(axis=1)] = np.nan
    return predict(x, result.coefficients)[:, None] + np.outer(margin, [-1, 1])


def needs_normal_theory(design: Design, level: float) -> bool:
    """Among too few rows, a new one is the most extreme more often than the level allows."""
    return (design.observations + 1) * (1 - level) < 1 - 1e-9 or not design.has_spare_rows


def normal_range(least_squares: Fit, x: Array, level: float) -> Array:
    """The textbook's limits for a new observation of average weight, as in R's predict.lm."""
    design, cases = least_squares.design, least_squares.design.weights.observation
    df = design.df
    if not df:
        return np.full((len(x), 2), np.nan)
    sigma = residual_deviation(least_squares)
    fit_variances = np.sum((inverse_root(design, cases) @ design.columns_of(x)) ** 2, axis=0)
    margin = t_cutoff(df, 1 - level) * sigma * np.sqrt(1 + fit_variances)
    return predict(x, least_squares.coefficients)[:, None] + np.outer(margin, [-1, 1])


def outside(design: Design, x: Array) -> Mask:
    """Which rows lie beyond the data in some column, or in a combination of them."""
    beyond = ((x < design.x.min(axis=0)) | (x > design.x.max(axis=0))).any(axis=1)
    return beyond | (design.leverage_of(x) > design.observation_leverage.max() * (1 + 1e-9))
