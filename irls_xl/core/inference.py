"""How sure a fit is: standard errors, tests, intervals, goodness of fit and outlier flags."""

import math
from dataclasses import dataclass

import numpy as np

from . import bootstrap, sandwich
from .basics import EPSILON, NORMAL_QUARTILE, Array, Mask, length, median
from .design import build_design
from .families import Power
from .fitting import Fit, fit

MOST_BOOTSTRAP_ROWS = 10_000  # beyond this a sandwich is as good, and far quicker
FALSE_ALARMS = 0.08  # aimed-at share of clean normal data sets with any flag
MEDIAN_EFFICIENCY = 0.37  # a median scale from n residuals is as sure as an SD from 0.37 n


@dataclass(frozen=True)
class Errors:
    values: Array  # NaN where there is no honest standard error
    method: str


@dataclass(frozen=True)
class Tests:
    t: Array
    p: Array
    lower: Array
    upper: Array


def standard_errors(
    result: Fit,
    resamples: int | None = None,
    seed: int = bootstrap.DEFAULT_SEED,
    iterations: int | None = None,
    progress: bootstrap.Progress | None = None,
) -> Errors:
    """By the family's own method, or by a bootstrap whenever `resamples` is given."""
    design, family = result.design, result.family
    if design.n == design.m:
        return Errors(np.full(design.m, np.nan), "none, df is 0")
    rough = isinstance(family, Power) and family.power < 2
    if resamples is None and rough and design.n <= MOST_BOOTSTRAP_ROWS:
        resamples = bootstrap.DEFAULT_RESAMPLES

    if resamples is not None:
        values = bootstrap.standard_errors(result, resamples, seed, iterations, progress)
        method = f"bootstrap, {resamples} resamples, seed {seed}"
    elif isinstance(family, Power) and family.power == 2:
        values, method = sandwich.classical(result), "classical"
    elif isinstance(family, Power):
        values, method = sandwich.rough(result, family), "sandwich"
    else:
        values, method = sandwich.smooth(result), "sandwich"

    # Ties and perfect fits give zero, which would claim certainty.
    rounding = design.rounding(design.position(result.coefficients))
    least = (rounding + EPSILON * abs(design.y_centre)) * length(design.changes(np.eye(design.m)).T)
    return Errors(np.where(values > least / math.sqrt(design.n), values, np.nan), method)


def t_tests(coefficients: Array, errors: Array, df: int, alpha: float) -> Tests:
    from scipy import special  # slow to load, and a coefficient does not need it

    t = coefficients / errors
    margin = -special.stdtrit(df, alpha / 2) * errors
    return Tests(t, 2 * special.stdtr(df, -np.abs(t)), coefficients - margin, coefficients + margin)


def pseudo_r_squared(result: Fit) -> float:
    """The share of the loss that the predictors remove, at the fit's own scale.

    This is R squared for least squares, and Koenker and Machado's R1 for LAD and quantiles.
    The families with a scale are compared with the median, which needs none.
    """
    design, family, scale = result.design, result.family, result.scale
    without = design.y - _location(result) if design.intercept else design.y
    if np.abs(without).max() <= 16 * EPSILON * np.abs(design.y).max():
        return math.nan
    if not scale:
        return math.nan if result.residuals.any() else 1.0
    losses = [design.case_weights @ family.rho(r / scale) for r in (result.residuals, without)]
    return float(1 - losses[0] / losses[1])


def _location(result: Fit) -> float:
    """A best fit with no predictors."""
    design, family = result.design, result.family
    tau = family.tau if isinstance(family, Power) else 0.5
    if tau is None:
        alone = build_design(design.x[:, :0], design.y, design.weights)
        return float(fit(alone, family).coefficients[0])
    return float(np.quantile(design.y, tau, method="inverted_cdf", weights=design.weights))


def residual_table(result: Fit) -> Array:
    """For each row: fitted value, residual, standardised residual and outlier flag."""
    return np.array([result.design.y - result.residuals, result.residuals, *outliers(result)]).T


def outliers(result: Fit) -> tuple[Array, Mask]:
    """Each residual over a robust scale, and whether it is too large for normal noise."""
    from scipy import special

    design, residuals = result.design, result.residuals
    n, m = design.n, design.m
    if n == m:
        return np.full(n, np.nan), np.zeros(n, bool)
    # Any fit can pass through m rows, so the m smallest residuals say nothing of the noise.
    scale = median(np.partition(np.abs(residuals), m - 1)[m:]) / NORMAL_QUARTILE
    rounding = 1000 * design.rounding(design.position(result.coefficients))
    if scale <= rounding / 1000:
        return np.full(n, np.nan), np.abs(residuals) > rounding
    cutoff = -special.stdtrit(MEDIAN_EFFICIENCY * (n - m) + 1, FALSE_ALARMS / (2 * n))
    return residuals / scale, np.abs(residuals) > cutoff * scale
