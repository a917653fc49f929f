"""Wald tests of one coefficient or several. scipy is slow to load, so it is imported late."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..basics import Array, length, qr_triangle
from ..solvers.fitting import Fit
from .covariance import Covariance
from .resampling import deviations

SINGULAR = 1e-12  # the share of an error that the others leave unexplained, if it is only rounding


class Estimate(NamedTuple):
    name: str
    coefficient: float
    std_err: float
    df: float
    t: float
    p: float
    lower: float
    upper: float


def t_tests(
    names: Sequence[str], coefficients: Array, covariance: Covariance, alpha: float
) -> list[Estimate]:
    from scipy import special

    errors, df = covariance.errors, covariance.df.each(np.eye(len(coefficients)))
    t = coefficients / errors
    p = 2 * special.stdtr(df, -np.abs(t))
    margin = t_cutoff(df, alpha) * errors
    columns = coefficients, errors, df, t, p, coefficients - margin, coefficients + margin
    return list(map(Estimate, names, *(column.tolist() for column in columns)))


def t_cutoff(df: Array | float, alpha: float) -> Array:
    """The size that t exceeds with the chance `alpha`."""
    from scipy import special

    return np.asarray(-special.stdtrit(df, alpha / 2))


class FTest(NamedTuple):
    df: int  # how many things are tested
    f: float = math.nan
    p: float = math.nan


def all_zero(fit: Fit, covariance: Covariance, which: Sequence[int]) -> FTest:
    """Are these coefficients all zero? Any that has no standard error is left out."""
    known = covariance.known
    tested = [j for j in which if known[j]]
    if not tested:
        return FTest(len(which))
    df = covariance.df.joint(np.eye(fit.design.m)[tested])
    correction = df / (df + len(tested) - 1) if covariance.df.is_hotelling else 1.0
    return _wald(fit.coefficients[tested] * math.sqrt(correction), covariance.root[:, tested], df)


def equal_at_all_quantiles(
    fits: Sequence[Fit], covariances: Sequence[Covariance], which: Sequence[int]
) -> FTest:
    """Is each of these coefficients the same in all the fits? (Koenker and Bassett, 1982)

    Any quantile, and then any coefficient, that has no standard error is left out.
    """
    by_tau = {pair[0].family.tau: pair for pair in zip(fits, covariances, strict=True)}
    pairs = [pair for pair in by_tau.values() if pair[1].known[which].any()]
    tested = [j for j in which if all(covariance.known[j] for _, covariance in pairs)]
    if len(pairs) < 2 or not tested:
        return FTest(len(which) * (len(by_tau) - 1))
    fits, covariances = zip(*pairs, strict=True)

    differences = np.diff([fit.coefficients[tested] for fit in fits], axis=0).ravel()
    root = np.hstack(list(np.diff(_joint_roots(fits, covariances, tested), axis=0)))
    # quantreg's anova has n df for each fit, less one for each difference. Where a method gives a
    # fit only a share of its n - m df, the test gets that share too.
    n, m = fits[0].design.observations, fits[0].design.m
    contrasts = np.eye(m)[tested]
    share = np.mean([covariance.df.joint(contrasts) for covariance in covariances]) / (n - m)
    return _wald(differences, root, float(share) * (n * len(fits) - len(differences)))


def _joint_roots(
    fits: Sequence[Fit], covariances: Sequence[Covariance], tested: list[int]
) -> list[Array]:
    """Side by side, these are a root of the covariance of all the fits together.

    A bootstrap draws the same resamples at every quantile. By formula, the covariance of two fits
    is (min(tau1, tau2) - tau1 tau2) B1 X'WWX B2, where B is the bread. A quantile's own root must
    be sqrt(tau (1 - tau)) symmetric_root(X'WWX) B, so only the correlation of the taus is added.
    """
    draws = [each.draws for each in covariances if each.draws is not None]
    if draws:
        return [deviations(each[:, tested]) for each in draws]
    taus = np.array([fit.family.tau for fit in fits])
    bridge = np.minimum.outer(taus, taus) - np.outer(taus, taus)
    correlation_root = np.linalg.cholesky(bridge) / np.sqrt(bridge.diagonal())[:, None]
    roots = [covariance.root[:, tested] for covariance in covariances]
    return list(map(np.kron, correlation_root[:, :, None], roots))


def _wald(values: Array, root: Array, df: float) -> FTest:
    """F = values' inverse(covariance) values / their number. NaN if there is no such inverse."""
    from scipy import special

    count, errors = len(values), length(root.T)
    if len(root) < count or math.isnan(df) or not errors.all():
        return FTest(count)
    triangle = qr_triangle(root / errors)
    if np.abs(triangle.diagonal()).min() < SINGULAR:
        return FTest(count)
    independent = np.linalg.solve(triangle.T, values / errors)
    f = float(independent @ independent) / count
    if math.isinf(df):
        return FTest(count, f, float(special.chdtrc(count, count * f)))
    return FTest(count, f, float(special.fdtrc(count, df, f)))
