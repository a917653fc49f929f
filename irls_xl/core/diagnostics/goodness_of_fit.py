"""How well a model suits its rows: pseudo R squared, and tests of misspecification.

Those look for a missed curve, skewed noise or an omitted grouping, each at the 1% level. Their e
are residuals from which any outliers have been clipped.
"""

import math
from dataclasses import replace

import numpy as np

from ..basics import EPSILON, Array, Indices, median
from ..counting import Counts
from ..inference.autocorrelation import robust_sd
from ..solvers.convergence import rough_fits
from ..solvers.fitting import Fit, GlmFit, fit_glm
from ..solvers.glm import GlmRegression
from ..solvers.irls import Regression

NO_DEVIANCE = 1e-12  # of the sum of y; less is rounding error
TOLERANCE = 1e-6  # of a standard error; the loss is then right to twice as many digits

LEVEL = 0.01
Z = 2.326  # one-sided, at that level
CLIP = 2.0  # robust standard deviations
LEAST_SHARE = 0.03  # of the residuals' variance. Less does not matter, however significant
OCTILE_ERROR = 1.07  # over the root of n: the standard error of octile skewness in normal noise
LEAST_SKEWNESS = 0.25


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
    [position] = rough_fits(Regression(alone, at_scale), start, alone.weights.row[None], TOLERANCE)
    return float(alone.coefficients(position)[0])


def clipped(residuals: Array, counts: Counts) -> Array:
    centred = residuals - counts.median(residuals)
    return np.clip(centred / (robust_sd(centred, counts) or 1.0), -CLIP, CLIP)


def curve_shares(x: Array, roots: Array, e: Array, predictors: Array) -> Array:
    """For each line of `predictors`: the share of e that its square or its cube explains.

    That is 0 unless it is significant, by HC2 with Satterthwaite's degrees of freedom. x has a
    line for each row of the fit, and `roots` are the roots of the rows' weights.
    """
    from scipy import special

    x = x * roots[:, None]
    values, directions = np.linalg.eigh(x.T @ x)
    seen = values > 1e-10 * values[-1]  # a sample of the rows may lack a rare level
    basis = x @ (directions[:, seen] / np.sqrt(values[seen]))

    def unexplained(lines: Array) -> Array:
        return np.asarray(lines - lines @ basis @ basis.T)

    e, free = unexplained(e), 1 - np.vecdot(basis, basis)
    centred = predictors - predictors.mean(axis=1, keepdims=True)
    centred /= np.abs(centred).max(axis=1, keepdims=True)
    z = unexplained(np.vstack([centred**2, centred**2 * centred]) * (roots / roots.max()))
    sizes = np.sqrt(np.vecdot(z, z))
    z /= np.where(sizes > 1e-6, sizes, np.inf)[:, None]  # else the model has that power already
    slopes, squares = z @ e, z**2
    rest = (e - slopes[:, None] * z) ** 2 / np.maximum(free - squares, 1e-9)
    df = np.minimum(1 / np.vecdot(squares, squares), len(e) - basis.shape[1] - 1)
    p = 2 * special.stdtr(df, -np.abs(slopes) / np.sqrt(np.vecdot(squares, rest)))
    shares = slopes**2 / (e @ e)
    found = (p < LEVEL / len(predictors)) & (shares > LEAST_SHARE)
    return np.asarray(np.where(found, shares, 0.0).reshape(2, -1).max(axis=0))


def octile_skewness(values: Array) -> float:
    """From -1 to 1. It withstands an eighth of wild values (Brys, Hubert and Struyf, 2003)."""
    low, middle, high = np.quantile(values, [0.125, 0.5, 0.875])
    return float((low + high - 2 * middle) / (high - low)) if high > low else 0.0


def has_long_tail(y: Array, expected: Array) -> bool:
    """Whether the noise is skewed upwards, and the logarithm of y would mostly cure that."""
    skewness = octile_skewness(y - expected)
    if y.min() < 0 or skewness < max(LEAST_SKEWNESS, Z * OCTILE_ERROR / math.sqrt(len(y))):
        return False
    positive = (y > 0) & (expected > 0)
    return (
        bool(positive.any()) and octile_skewness(np.log(y / expected)[positive]) < skewness * 2 / 3
    )


def group_share(e: Array, groups: Indices, tests: int) -> float:
    """The share of e that the groups explain, or 0 unless an F test finds it.

    `tests` is how many such groupings are tried.
    """
    from scipy import special

    e, sizes = e - e.mean(), np.bincount(groups)
    count, n = int(np.count_nonzero(sizes)), len(e)
    if not 1 < count <= n / 2 or not e.any():
        return 0.0
    between = np.sum(np.bincount(groups, e) ** 2 / np.maximum(sizes, 1))
    within = max(e @ e - between, 1e-12) / (n - count)
    p = special.fdtrc(count - 1, n - count, between / (count - 1) / within)
    share = float(1 - within * (n - 1) / (e @ e))
    return share if p < LEVEL / tests and share > LEAST_SHARE else 0.0
