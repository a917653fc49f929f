"""The Color, Quality and Price example, against numbers computed with 80 digits."""

import numpy as np
import pytest
from pytest import approx
from reference import EXACT, LEAST_SUM, PASSES, X, Y, exact_wls, flat, quantile_loss

import irls_xl as xl


@pytest.mark.parametrize("number", PASSES)
def test_passes(number):
    coefficients, total = PASSES[number]
    result = xl.LADRegCoeff(X, Y, None, number)
    assert result.shape == (3, 1)
    assert flat(result) == approx(coefficients, abs=1e-9)
    assert 2 * quantile_loss(X, Y, result) == approx(total, abs=1e-8)


def test_exact_fit():
    coefficients = xl.LADRegCoeff(X, Y)
    assert flat(coefficients) == approx(EXACT, abs=1e-12)
    assert np.abs(Y - xl.RegPredC(X, coefficients)).sum() == approx(LEAST_SUM, abs=1e-12)


def test_no_intercept():
    pass_25, exact = xl.LADRegCoeff(X, Y, False, 25), xl.LADRegCoeff(X, Y, 0)
    assert flat(pass_25) == approx([4.812501877632, 3.895832707456], abs=1e-9)
    assert 2 * quantile_loss(X, Y, pass_25, con=False) == approx(47.1458402180, abs=1e-9)
    assert flat(exact) == approx([77 / 16, 187 / 48], abs=1e-12)
    assert 2 * quantile_loss(X, Y, exact, con=False) == approx(2263 / 48, abs=1e-12)


@pytest.mark.parametrize(("con", "limit"), [(True, EXACT), (False, [77 / 16, 187 / 48])])
def test_a_thousand_passes_stay_finite(con, limit):
    assert np.isfinite(xl.LADRegWeights(X, Y, con, 1000)).all()
    assert flat(xl.LADRegCoeff(X, Y, con, 1000)) == approx(limit, abs=1e-9)


def test_weights_of_pass_25():
    weights = xl.LADRegWeights(X, Y)
    assert weights.shape == (11, 1)
    assert min(weights[4], weights[7]) > 1e9
    assert weights[6, 0] == approx(447779, rel=1e-4)
    expected = [0.076271189, 0.47368407, 1.7999954, 0.14062502, 0.3913043]
    expected += [0.10843375, 0.16071428, 0.31034487]
    assert flat(weights[[0, 1, 2, 3, 5, 8, 9, 10]]) == approx(expected, rel=2e-7)
    assert flat(xl.WRegCoeff(X, Y, weights, True, False)) == approx(PASSES[25][0], abs=1e-9)
    assert flat(xl.LADRegWeights(X, Y, True, 0)) == [1] * 11


def test_least_squares_with_standard_errors():
    errors = [6.9602026710, 0.8202297785, 0.7565109874]
    assert approx(np.array([PASSES[0][0], errors]), abs=1e-9) == xl.RegCoeff(X, Y).T
    coefficients, errors = xl.WRegCoeff(X, Y, [1, 2, 2, 1, 1, 1, 1, 3, 1, 1, 1]).T
    assert coefficients == approx([1.8989103375, 4.9784720238, 3.4756152308], abs=1e-9)
    assert errors == approx([6.46549489, 0.7271421707, 0.7331135766], abs=1e-8)


@pytest.mark.parametrize("seed", range(20))
def test_weighted_least_squares_is_accurate_over_thirty_orders_of_magnitude(seed):
    weights = 10 ** np.random.default_rng(seed).choice([0.0, 0, 0, 0, 0, 0, 15, 30], 11)
    assert flat(xl.WRegCoeff(X, Y, weights, True, False)) == approx(exact_wls(X, Y, weights), 1e-9)


def test_lp():
    assert flat(xl.LpRegCoeff(X, Y, True, 1.5)) == approx([3.0853468, 4.7601976, 3.5458273], 1e-7)
    assert flat(xl.LpRegCoeff(X, Y)) == approx(EXACT, abs=1e-12)
    assert flat(xl.LpRegCoeff(X, Y, True, 2)) == approx(PASSES[0][0], abs=1e-9)
    assert flat(xl.LpRegCoeff(X, Y, True, 1, 10)) == approx(PASSES[10][0], abs=1e-9)
    residuals = Y - xl.RegPredC(X, PASSES[0][0])
    assert xl.LpRegWeights(X, Y, True, 1.5, 1) == approx(np.abs(residuals) ** -0.5, rel=1e-7)


def test_bootstrap_errors():
    plain = [10.8, 1.28, 1.43]
    assert flat(xl.LADRegCoeffSE(X, Y, nboots=10_000)) == approx(plain, rel=0.06)
    assert flat(xl.LADRegCoeffSE(X, Y)) == approx(plain, rel=0.3)


def test_trace():
    lines = xl.IRLSTrace(X, Y)
    assert lines[0] == ["pass", *range(26)]
    assert [line[0] for line in lines[11:]] == ["weight 11", "Intercept", "x1", "x2", "objective"]
    assert [line[1] for line in lines[1:12]] == [1] * 11
    assert lines[1][26] == approx(0.076271189)
    for number, (coefficients, total) in PASSES.items():
        assert [line[number + 1] for line in lines[12:]] == approx([*coefficients, total], abs=1e-8)


def test_laplace_location_passes():
    y = [-5, -1, 0, 1, 5]
    steps = [xl.IRLSLocation(y, "Laplace", None, 1, 0.5, number)[0, 0] for number in range(8)]
    expected = [0.5, 0.302788844622, 0.133468754002, 0.032753165112, 0.002389006658]
    assert steps[:5] == approx(expected, abs=1e-12)
    assert steps[5:7] == approx([1.36196e-5, 4.45e-10], rel=2e-3)
    assert list(np.abs(np.diff(steps)) < 1e-6) == [False] * 6 + [True]
    assert flat(xl.IRLSLocation(y, "laplace", None, 1, 0.5)) == [0, 1]


@pytest.mark.parametrize(
    ("family", "mu", "sigma", "mu_at_fixed_sigma"),
    [
        ("cauchy", 10.0580574746, 0.2522536722, 10.0536379747),
        ("t", 10.0645716114, 0.8083373443, 10.0717088118),
        ("logistic", 10.0260296873, 1.1105847264, 10.0305678140),
    ],
)
def test_likelihood_locations(family, mu, sigma, mu_at_fixed_sigma):
    y = [9.8, 10.1, 10.4, 9.6, 10.0, 10.3, 9.9, 14.2, 10.2, 3.1]
    assert flat(xl.IRLSLocation(y, family)) == approx([mu, sigma], abs=1e-9)
    assert flat(xl.IRLSLocation(y, family, None, 1)) == approx([mu_at_fixed_sigma, 1], abs=1e-9)
