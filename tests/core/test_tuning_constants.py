"""The tuning constants, derived from what they are meant to achieve when the noise is normal."""

import math

import numpy as np
import pytest
from pytest import approx
from reference import X, Y
from scipy.integrate import quad
from scipy.optimize import brentq

import irls_xl as xl

EFFICIENCY = 0.95
BREAKDOWN = 0.5


def huber_psi(e, c):
    return np.clip(e, -c, c)


def bisquare_psi(e, c):
    return e * np.maximum(1 - (e / c) ** 2, 0) ** 2


def bisquare_rho(e, c):
    """Scaled so that the greatest loss is 1."""
    return 1 - np.maximum(1 - (e / c) ** 2, 0) ** 3


def normal_mean(function, c):
    """Of an even function that has a corner at c."""

    def integrand(e):
        return function(e) * math.exp(-e * e / 2) / math.sqrt(2 * math.pi)

    return 2 * (quad(integrand, 0, c)[0] + quad(integrand, c, math.inf)[0])


def efficient_constant(psi):
    """The efficiency is E[psi']^2 / E[psi^2], and at the normal E[psi'] is E[e psi]."""

    def efficiency(c):
        slope = normal_mean(lambda e: e * psi(e, c), c)
        return slope**2 / normal_mean(lambda e: psi(e, c) ** 2, c)

    return brentq(lambda c: efficiency(c) - EFFICIENCY, 0.5, 10)


def s_constant():
    """The M-scale is the standard deviation if E[rho] is the breakdown point."""
    return brentq(lambda c: normal_mean(lambda e: bisquare_rho(e, c), c) - BREAKDOWN, 0.5, 10)


def fact(report, label):
    return next(line[1:] for line in report if line[0] == label)


# mm has R's 4.685061, whose last digit is off: the root is 4.685065.
@pytest.mark.parametrize(
    ("family", "psi", "rounding"),
    [("huber", huber_psi, 1e-5), ("bisquare", bisquare_psi, 1e-4), ("mm", bisquare_psi, 1e-5)],
)
def test_the_default_constant_gives_95_percent_efficiency(family, psi, rounding):
    c, e = efficient_constant(psi), np.linspace(0.25, 6, 24)
    assert float(fact(xl.IRLSReport(X, Y, family), "family")[1]) == approx(c, abs=rounding)
    assert xl.IRLSWeight(e, family)[:, 0] == approx(psi(e, c) / e, abs=rounding)


def test_the_scale_of_mm_has_the_constant_for_50_percent_breakdown():
    random = np.random.default_rng(0)
    x = random.normal(size=(80, 2))
    y = x.sum(axis=1) + random.normal(size=80)
    scale = fact(xl.IRLSReport(x, y, "mm"), "scale")[0]
    # With the S-estimate's own constant, the second stage of mm stays at the S-estimate.
    residuals = xl.IRLSResiduals(x, y, "mm", s_constant())[:, 1]
    df = 80 - 3
    used = brentq(lambda c: bisquare_rho(residuals / scale, c).sum() / df - BREAKDOWN, 0.5, 10)
    assert s_constant() == approx(1.54764, abs=1e-5)
    assert used == approx(s_constant(), abs=1e-5)
