"""Every family against calculus, scipy and statsmodels."""

from unittest.mock import create_autospec

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from reference import X, Y, exact_wls, flat, highs, quantile_loss, with_ones
from scipy import optimize, stats

import irls_xl as xl
from irls_xl.core.algebra.columns import Columns
from irls_xl.core.algebra.design import build_design
from irls_xl.core.families import FAMILIES
from irls_xl.core.solvers import convergence
from irls_xl.core.solvers.fitting import fit
from irls_xl.sheet.arguments import make_family

PARAMS = {"quantile": 0.3, "lp": 1.4}
EVERY = [(name, PARAMS.get(name)) for name in FAMILIES]
DENSITIES = {"cauchy": stats.cauchy(), "t": stats.t(4), "logistic": stats.logistic()}


def noisy(seed, n=40):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, (n, 2))
    return x, 10 + x @ [2, 5] + 5 * random.standard_t(3, n)


def public(dataset):
    data = dataset.load_pandas()
    return data.exog.to_numpy(float), data.endog.to_numpy(float)


DATA = [
    public(sm.datasets.stackloss),
    public(sm.datasets.engel),
    noisy(1),
    noisy(2, 500),
    noisy(3, 17_000),
]


def facts(*arguments):
    return {line[0]: line[1] for line in xl.IRLSReport(*arguments)}


@pytest.mark.parametrize(("name", "param"), EVERY)
def test_rho_psi_weight_and_curvature_agree(name, param):
    family, e, h = make_family(name, param), np.linspace(-7.03, 7, 41), 1e-6
    assert family.rho(np.zeros(1)) == approx(0)
    assert family.psi(e) == approx((family.rho(e + h) - family.rho(e - h)) / (2 * h), abs=1e-7)
    assert family.curvature(e) == approx(
        (family.psi(e + h) - family.psi(e - h)) / (2 * h), abs=1e-6
    )
    assert flat(xl.IRLSWeight(e, name, param)) == approx(family.psi(e) / e)
    assert np.isfinite(xl.IRLSWeight(0, name, param))
    assert family.convex == (family.curvature(e) >= 0).all()


def test_weights_keep_the_shape_and_the_blanks():
    weights = xl.IRLSWeight([[0, 2], [None, -1]], "Cauchy")
    assert weights == approx(np.array([[2, 0.4], [np.nan, 1]]), nan_ok=True)
    assert xl.IRLSWeight(0, "logistic") == 0.5
    assert xl.IRLSWeight(-2, "quantile", 0.2) == 0.4
    assert np.isnan(xl.IRLSWeight([None, 1], "ols")[0, 0])


@pytest.mark.parametrize("name", DENSITIES)
@pytest.mark.parametrize(("x", "y"), DATA)
def test_likelihood_fits_are_as_good_as_scipy_finds(name, x, y):
    terms = with_ones(x)

    def cost(guess):
        e = (y - terms @ guess[:-1]) / np.exp(guess[-1])
        return len(y) * guess[-1] - DENSITIES[name].logpdf(e).sum()

    start = highs(x, y)[1]
    theirs = optimize.minimize(cost, [*start, np.log(np.median(np.abs(y - terms @ start)))])
    report = facts(x, y, name)
    ours = cost([*flat(xl.IRLSCoeff(x, y, name)), np.log(report["scale"])])
    assert ours <= theirs.fun + 1e-9
    assert report["objective"] == approx(ours)


@pytest.mark.parametrize(("x", "y"), DATA)
def test_huber_and_bisquare_agree_with_statsmodels(x, y):
    strict = {"conv": "coefs", "tol": 1e-13, "maxiter": 2000}
    huber = sm.RLM(y, with_ones(x), sm.robust.norms.HuberT()).fit(**strict)
    assert flat(xl.IRLSCoeff(x, y, "huber")) == approx(huber.params, rel=1e-8)
    assert facts(x, y, "huber")["scale"] == approx(huber.scale, rel=1e-8)
    model = sm.RLM(y, with_ones(x), sm.robust.norms.TukeyBiweight())
    bisquare = model.fit(start_params=highs(x, y)[1], **strict)
    assert flat(xl.IRLSCoeff(x, y, "bisquare")) == approx(bisquare.params, rel=1e-8)


@pytest.mark.parametrize(("x", "y"), DATA)
def test_quantiles_agree_with_highs(x, y):
    taus = [0.1, 0.25, 0.5, 0.75, 0.9]
    for tau, column in zip(taus, xl.QuantRegCoeff(x, y, [taus]).T, strict=True):
        assert quantile_loss(x, y, column, tau) == approx(highs(x, y, tau)[0], rel=1e-10)


@pytest.mark.parametrize("p", [1.001, 1.02, 1.1, 1.5, 1.9])
def test_lp_is_as_good_as_scipy_finds_even_from_a_stalled_start(p):
    stalled = np.arange(1.0, 8)[:, None], np.array([5.0, 6, 6, 7, 6, 12, 7])
    for x, y in stalled, noisy(3, 11), DATA[0]:

        def cost(coefficients, x=x, y=y):
            return np.sum(np.abs(y - with_ones(x) @ coefficients) ** p)

        theirs = optimize.minimize(cost, highs(x, y)[1], method="Nelder-Mead", tol=1e-12)
        assert cost(xl.LpRegCoeff(x, y, True, p)[:, 0]) <= theirs.fun * (1 + 1e-10)


@pytest.mark.parametrize(("name", "param"), EVERY)
def test_a_whole_weight_equals_repeating_the_row(name, param):
    x, y = noisy(4)
    weights = np.random.default_rng(4).integers(0, 4, len(y))
    repeated = xl.IRLSCoeff(x.repeat(weights, 0), y.repeat(weights), name, param)
    assert xl.IRLSCoeff(x, y, name, param, True, weights * 0.37) == approx(repeated, rel=1e-8)


@pytest.mark.parametrize(("name", "param"), EVERY)
@pytest.mark.parametrize("unit", [1e-170, 1e-9, 1e12, 1e170])
def test_units_do_not_matter(name, param, unit):
    x, y = noisy(5)
    plain = [line[1:3] for line in xl.IRLSReport(x, y, name, param)[1:4]]
    scaled = [line[1:3] for line in xl.IRLSReport(x, y * unit, name, param)[1:4]]
    assert np.array(scaled) / unit == approx(np.array(plain), rel=1e-7)


@pytest.mark.parametrize("name", ["huber", "bisquare", "cauchy", "t"])
def test_a_wild_outlier_drags_no_further_than_a_large_one(name):
    x, y = noisy(6)
    y[0] = 1e10
    large = xl.IRLSCoeff(x, y, name)
    y[0] = 1e30
    assert xl.IRLSCoeff(x, y, name) == approx(large, rel=1e-7)


def test_cauchy_moves_off_a_maximum():
    y = np.array([0, 0.2, 10, 10.2])
    theirs = optimize.minimize_scalar(lambda mu: np.log1p((y - mu) ** 2).sum(), bounds=(-1, 3))
    for order in y, y[::-1]:
        assert xl.IRLSLocation(order, "cauchy", None, 1)[0, 0] == approx(theirs.x, abs=1e-5)


@pytest.mark.parametrize(("name", "n", "k"), [("bisquare", 7, 3), ("cauchy", 7, 3), ("t", 7, 5)])
def test_a_scale_that_collapses_on_noise_is_an_error(name, n, k):
    random = np.random.default_rng(7)
    with pytest.raises(xl.CellError, match=r"#NUM! too few rows for this family"):
        xl.IRLSCoeff(random.normal(size=(n, k)), random.normal(size=n), name)


@pytest.mark.parametrize("unit", [1, 3, 0.7, 11, 1.3])
def test_a_scale_that_collapses_slowly_is_not_taken_for_converged(unit):
    x, y = [0, 1, 0, 1, 0, 0, 0, 1, 1], np.array([2, 1, 1, 0, 2, 2, 0, 0, 1]) * unit
    with pytest.raises(xl.CellError, match="too many ties in y for this family"):
        xl.IRLSCoeff(x, y, "cauchy")


@pytest.mark.parametrize("name", ["huber", "bisquare", "cauchy", "t"])
def test_a_scale_that_collapses_on_a_real_line_is_an_exact_fit(name):
    x = np.arange(20.0)
    y = 0.3 + 0.7 * x + np.where(x == 7, 50, 0)
    assert flat(xl.IRLSCoeff(x, y, name)) == approx([0.3, 0.7], abs=1e-12)
    assert facts(x, y, name)["scale"] == 0
    assert flat(xl.IRLSResiduals(x, y, name)[:, 3]) == flat(x == 7)


@pytest.mark.parametrize("name", ["huber", "bisquare", "cauchy", "t", "logistic"])
def test_eleven_rows_converge_to_a_fixed_point(name):
    for seed in range(60):
        x, y = noisy(seed, 11)
        coefficients, scale = xl.IRLSCoeff(x, y, name)[:, 0], facts(x, y, name)["scale"]
        e = (y - with_ones(x) @ coefficients) / scale
        assert e * xl.IRLSWeight(e, name)[:, 0] @ with_ones(x) == approx(0, abs=1e-6)
        if name in ("huber", "bisquare"):
            assert np.median(np.abs(e)) == approx(stats.norm.ppf(0.75))


@pytest.mark.parametrize("seed", [90, 232, 328, 742])
def test_bisquare_fits_whose_scale_swings_or_rests_at_a_saddle_converge(seed):
    x, y = noisy(seed, 11)
    scale = facts(x, y, "bisquare")["scale"]
    e = (y - with_ones(x) @ xl.IRLSCoeff(x, y, "bisquare")[:, 0]) / scale
    assert sm.robust.norms.TukeyBiweight().psi(e) @ with_ones(x) == approx(0, abs=1e-6)
    assert np.median(np.abs(e)) == approx(stats.norm.ppf(0.75))


def test_a_start_from_which_no_row_counts_is_an_error():
    with pytest.raises(xl.CellError, match="every bisquare weight is zero"):
        xl.IRLSLocation(Y, "bisquare", None, 1, 1000)


def test_a_quantile_next_to_zero_is_the_lower_envelope():
    assert flat(xl.QuantRegCoeff(X, Y, 1e-300)) == approx(highs(X, Y, 0.001)[1])


def test_running_out_of_passes_is_an_error(monkeypatch):
    monkeypatch.setattr(convergence, "MOST_PASSES", 3)
    with pytest.raises(xl.CellError, match=r"#NUM! .* did not converge"):
        xl.IRLSCoeff(X, Y, "cauchy")


def test_scales_of_the_power_families():
    y = np.ravel(Y)
    assert flat(xl.IRLSLocation(y, "NORMAL")) == approx([y.mean(), y.std()])
    assert flat(xl.IRLSLocation(y)) == approx([49, np.abs(y - 49).mean()])


@pytest.mark.parametrize(("name", "param"), EVERY)
def test_each_column_of_the_trace_is_a_weighted_fit(name, param):
    weights = np.arange(1, 12)
    lines = xl.IRLSTrace(X, Y, name, param, True, weights, 3)
    last = [line[-1] for line in lines]
    theirs = sm.WLS(np.ravel(Y), with_ones(X), last[1:12]).fit().params
    assert last[12:15] == approx(theirs, rel=1e-6)
    assert flat(xl.IRLSCoeff(X, Y, name, param, True, weights, 3)) == approx(theirs, rel=1e-6)
    assert lines[1][1] == ("" if name in ("bisquare", "mm", "cauchy", "t") else 1)


@pytest.mark.parametrize("name", ["huber", "bisquare", "mm", "cauchy"])
def test_ratings_get_a_sound_fit_although_most_are_tied(name):
    random = np.random.default_rng(0)
    x = random.uniform(0, 1, 400)
    y = np.clip(np.round(3.6 + 0.8 * x + 0.5 * random.normal(size=400)), 1, 5)
    assert np.mean(y == 4) > 0.55
    lines = xl.IRLSReport(x, y, name)
    assert 0.2 < lines[2][1] < 1
    assert lines[2][5] < 0.05
    assert lines[4][1] >= 0.5
    assert ("too coarse" in lines[4][-1]) == (lines[4][1] == 0.5)


@pytest.mark.parametrize("name", ["huber", "bisquare", "mm", "cauchy", "t"])
def test_a_y_that_is_half_zeros_converges_in_few_passes(name):
    random = np.random.default_rng(0)
    y = random.lognormal(size=4000) * (np.arange(4000) % 2)
    lines = {line[0]: line for line in xl.IRLSReport(random.normal(size=4000), y, name)}
    assert lines["scale"][1] > 0.3
    assert int(lines["converged"][2].split()[0]) < 60


@pytest.mark.parametrize("name", ["huber", "bisquare", "mm", "cauchy"])
def test_repeated_whole_numbers_on_a_real_line_are_still_an_exact_fit(name):
    x = np.arange(40) % 5
    y = 1 + 2 * x + np.where(np.arange(40) < 4, 50, 0)
    assert flat(xl.IRLSCoeff(x, y, name)) == approx([1, 2], abs=1e-12)
    assert flat(xl.IRLSLocation([5, 5, 5, 5, 100], name)) == approx([5, 0])


@pytest.mark.parametrize("heavy", ["two rows", "a group", "all but a group"])
def test_weights_of_very_different_sizes_on_many_rows_lose_no_digits(heavy):
    random = np.random.default_rng(3)
    group = np.arange(2100) < 700
    x = np.column_stack([random.integers(0, 50, 2100), random.integers(0, 9, 2100), group]) * 1.0
    y = x @ [1, -2, 3] + random.integers(-9, 10, 2100)
    rows = {"two rows": np.arange(2100) < 2, "a group": group, "all but a group": ~group}[heavy]
    weights = np.where(rows, 2.0**24, 1) * random.integers(1, 5, 2100)
    ours = flat(xl.WRegCoeff(x, y, weights, True, False))
    assert ours == approx(exact_wls(x, y, weights), rel=1e-9)


@pytest.mark.parametrize("name", ["huber", "bisquare", "t", "cauchy", "mm"])
def test_a_fit_that_spares_work_still_ends_where_the_pulls_cancel(name, monkeypatch):
    random = np.random.default_rng(4)
    x = np.column_stack([random.lognormal(size=(3000, 24)), np.arange(3000) < 7])
    y = x.sum(axis=1) + random.standard_t(2, 3000)
    full_refit = create_autospec(Columns.fit, side_effect=Columns.fit)
    monkeypatch.setattr(Columns, "fit", full_refit)
    result = fit(build_design(x, y), FAMILIES[name]())
    assert 0 < full_refit.call_count < result.passes

    e = (y - with_ones(x) @ result.coefficients) / result.scale
    pulls = {
        "huber": np.clip(e, -1.345, 1.345),
        "bisquare": e * np.maximum(1 - (e / 4.685) ** 2, 0) ** 2,
        "mm": e * np.maximum(1 - (e / 4.685061) ** 2, 0) ** 2,
        "t": e / (4 + e**2),
        "cauchy": e / (1 + e**2),
    }
    assert pulls[name] @ with_ones(x) == approx(np.zeros(26), abs=1e-6)
