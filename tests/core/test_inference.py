"""Standard errors and the report."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from reference import LEAST_SUM, PRICE, X, Y, flat, highs, quantile_loss, with_ones
from scipy import optimize, stats
from tools import FILES

import irls_xl as xl
from benchmarks.situations import Situation
from irls_xl.core.algebra.design import build_design
from irls_xl.core.families import FAMILIES
from irls_xl.core.inference.methods import covariance_of
from irls_xl.core.inference.resampling import draw
from irls_xl.core.solvers.fitting import fit
from irls_xl.sheet.arguments import make_family

ROBUST = ["lad", "huber", "bisquare", "cauchy", "t", "mm"]


def report(*arguments, **options):
    lines = xl.IRLSReport(*arguments, **options)
    assert {len(line) for line in lines} == {8}
    return np.array([line[1:] for line in lines[1:-9]]), {a[0]: a[1] for a in lines[-9:]}


def remark(label, *arguments):
    return {line[0]: line[-1] for line in xl.IRLSReport(*arguments)}[label]


@np.errstate(all="ignore")
def covariance(x, y, family, param=None, weights=None, iterations=None, **options):
    result = fit(build_design(x, y, weights), make_family(family, param), iterations)
    return covariance_of(result, **options)


def counts_of(x, y, weights, resamples, seed):
    """How often the bootstrap draws each row."""
    places = build_design(x, y, weights).canonical_order.argsort()
    return next(draw(len(y), resamples, seed, batch=resamples))[:, places]


def normal_data(n, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, 2))
    return x, 1 + x @ [2, 3] + random.normal(size=n)


@pytest.mark.parametrize("con", [True, False])
def test_the_least_squares_report_agrees_with_statsmodels(con):
    weights = np.arange(1.0, 12)
    theirs = sm.WLS(PRICE, with_ones(X, con), weights).fit()
    numbers, facts = report(X, Y, "ols", None, con, weights, 0.1, errors="classical")
    df = np.full(len(numbers), theirs.df_resid)
    expected = theirs.params, theirs.bse, df, theirs.tvalues, theirs.pvalues, theirs.conf_int(0.1)
    assert numbers == approx(np.column_stack(expected), rel=1e-9)
    assert (facts["pseudo R squared"], facts["objective"]) == approx((theirs.rsquared, theirs.ssr))
    if con:
        assert xl.WRSquare(X, Y, weights) == approx(theirs.rsquared)


def test_the_lad_report():
    lines = xl.IRLSReport([["Color", "Quality"], *X, [1, None]], [["Price"], *Y, [3]], nboots=500)
    assert lines[0] == ["term", "coeff", "std err", "df", "t stat", "p-value", "lower", "upper"]
    assert [line[0] for line in lines[1:4]] == ["Intercept", "Color", "Quality"]
    assert [line[2] for line in lines[1:4]] == flat(xl.LADRegCoeffSE(X, Y, nboots=500))
    assert lines[9][:4] == ["standard errors", "bootstrap", "500 resamples", "seed 1"]
    assert {line[0]: line[1] for line in lines[4:]} == {
        "objective": approx(LEAST_SUM),
        "scale": approx(LEAST_SUM / 11),
        "pseudo R squared": approx(1 - LEAST_SUM / sum(abs(price - 49) for price in PRICE)),
        "rows used": 11,
        "rows skipped": 1,
        "standard errors": "bootstrap",
        "converged": "yes",
        "unique minimum": "yes",
        "family": "lad",
    }


def test_the_draws_are_the_fits_of_the_resamples():
    x, y = normal_data(41)
    weights = np.linspace(1, 2, 41)
    counts = counts_of(x, y, weights, 30, seed=5)
    assert (counts.sum(axis=1) == 41).all()
    assert counts.std() == approx(1, rel=0.1)
    options = {"weights": weights, "resamples": 30, "seed": 5}
    theirs = np.array([highs(x, y, 0.7, weights * row)[1] for row in counts])
    assert covariance(x, y, "quantile", 0.7, **options).draws == approx(theirs)
    theirs = np.array([sm.WLS(y, with_ones(x), weights * row).fit().params for row in counts])
    assert covariance(x, y, "lp", 2, **options).draws == approx(theirs, abs=1e-5)
    assert covariance(x, y, "lad", iterations=0, **options).draws == approx(theirs, abs=1e-5)
    for row, start, ours in zip(
        counts, theirs, covariance(x, y, "lad", iterations=1, **options).draws, strict=True
    ):
        next_weights = weights * row / np.abs(y - with_ones(x) @ start)
        assert ours == approx(sm.WLS(y, with_ones(x), next_weights).fit().params, abs=1e-3)


@pytest.mark.parametrize(("family", "param"), [("huber", 1.345), ("lp", 1.3)])
def test_resamples_that_are_iterated_reach_their_minimum(family, param):
    x, y = normal_data(41)
    scale = report(x, y, family, param)[1]["scale"]
    rho = sm.robust.norms.HuberT().rho if family == "huber" else lambda e: np.abs(e) ** param
    draws = covariance(x, y, family, param, resamples=8).draws
    for counts, ours in zip(counts_of(x, y, None, 8, seed=1), draws, strict=True):
        theirs = optimize.minimize(
            lambda b, c=counts: c @ rho((y - with_ones(x) @ b) / scale), ours
        )
        assert ours == approx(theirs.x, abs=3e-3)


def test_the_bootstrap_is_the_spread_of_its_draws():
    x, y = normal_data(300)
    ours = covariance(x, y, "huber", resamples=400)
    assert ours.matrix == approx(np.cov(ours.draws.T))


def test_a_recalculation_repeats_the_bootstrap_and_a_seed_changes_it():
    first = flat(xl.LADRegCoeffSE(X, Y, nboots=500))
    assert flat(xl.LADRegCoeffSE(X, Y, nboots=500)) == first
    assert flat(xl.LADRegCoeffSE(X, Y, nboots=500, seed=2)) != first


def test_the_sandwich_is_whites_where_no_row_is_downweighted():
    x, y = normal_data(400)
    x, y, weights = x + 3, y * (1 + x[:, 0] ** 2), np.linspace(1, 9, 400)
    theirs = sm.WLS(y, with_ones(x), weights).fit(cov_type="HC2").cov_params()
    assert covariance(x, y, "huber", 1e4, weights).matrix == approx(theirs, rel=0.07)


# The asymptotic ratio to least squares under normal noise.
THEORY = [("lad", None, 1.2533), ("quantile", 0.9, 1.7094), ("lp", 1.5, 1.0396)]
THEORY += [("huber", None, 1.026), ("bisquare", None, 1.026), ("mm", None, 1.026)]


@pytest.mark.parametrize(("family", "param", "ratio"), THEORY)
@pytest.mark.parametrize("heavy", [1, 20])
def test_sandwiches_on_many_rows_match_theory(family, param, ratio, heavy):
    weights = np.where(np.arange(40_000) % 4, 1, heavy)
    seeds = range(10 if family in ("lad", "quantile") else 1)  # a density is itself noisy
    tables = (normal_data(40_000, seed) for seed in seeds)
    errors = [covariance(x, y, family, param, weights).errors for x, y in tables]
    assert np.mean(errors) == approx(ratio * np.linalg.norm(weights) / weights.sum(), rel=0.07)


def test_a_quantiles_covariance_follows_unequal_noise():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, (30_000, 1))
    terms, spread = with_ones(x), 1 + x[:, 0]
    bread = np.linalg.inv(terms.T / spread @ terms * stats.norm.pdf(stats.norm.ppf(0.8)))
    ours = covariance(x, spread * random.normal(size=len(x)), "quantile", 0.8).matrix
    assert ours == approx(0.16 * bread @ terms.T @ terms @ bread, rel=0.15)


@pytest.mark.parametrize("family", ["lad", "huber", "ols"])
def test_a_small_group_has_few_degrees_of_freedom(family):
    y = np.random.default_rng(0).normal(size=5000)
    _, error, df, t, p, lower, upper = report(np.arange(5000) < 12, y, family)[0][1]
    exact = (1 / 12 + 1 / 4988) ** 2 / (1 / 12**3 + 1 / 4988**3)
    assert df == round(exact, 1)
    assert p == approx(2 * stats.t.sf(abs(t), exact))
    assert (upper - lower) / 2 == approx(error * stats.t.ppf(0.975, exact))


@pytest.mark.parametrize("family", ROBUST)
@pytest.mark.parametrize(("n", "group"), [(12, 0), (30, 0), (30, 3), (2000, 4)])
def test_how_far_an_outlier_lies_does_not_move_the_errors(family, n, group):
    for seed in range(4):
        x, y, _ = Situation("normal", n, group).draw(np.random.default_rng(seed))
        first = np.arange(n) == 0
        near, far = (report(x, y + size * first, family)[0][:, 1] for size in (1e3, 1e6))
        assert far == approx(near, rel=0.1)


def test_two_groups_with_the_same_whole_numbers_do_not_differ():
    counts = pd.read_csv(FILES / "whole-number-y-counts.csv")
    group, score = (np.repeat(counts[name].values, counts["count"]) for name in ("group", "score"))
    _, error, _, _, p, *_ = report(group, score)[0][1]
    assert (p > 0.05, 0.3 < error < 1.1) == (True, True)
    assert "too coarse for lad" in remark("scale", group, score)


def test_a_shift_of_one_step_in_rounded_y_is_found():
    random = np.random.default_rng(0)
    group = np.arange(2000) % 2
    numbers, _ = report(group, np.round(random.normal(size=2000) + group))
    assert numbers[1, 4] < 1e-6
    assert numbers[0, 1] < 0.1  # the median is in the middle of its step, so rounding hardly errs


def test_ten_rows_hold_no_99th_percentile():
    line = pd.read_csv(FILES / "line.csv")
    assert np.isnan(report(line.x, line.y, "quantile", 0.99)[0][:, 1]).all()
    said = remark("standard errors", line.x, line.y, "quantile", 0.99)
    assert said == "No standard errors: too few rows lie beyond this quantile."


def test_a_far_quantile_of_a_small_group_has_no_error_and_the_rest_do():
    x, y = normal_data(12_000)
    arguments = np.column_stack([x, np.arange(12_000) < 20]), y, "quantile", 0.99
    assert np.isnan(report(*arguments)[0][:, 1]).tolist() == [False, False, False, True]
    assert remark("standard errors", *arguments).startswith("No standard error for x3: too few")


@pytest.mark.parametrize(("family", "n"), [("lad", 50), ("lad", 12_000), ("huber", 50), ("t", 50)])
@pytest.mark.parametrize("rows", [1, 2])
def test_a_rare_dummy_has_no_standard_error_and_the_others_do(family, n, rows):
    x, y = normal_data(n)
    numbers, _ = report(np.column_stack([x, np.arange(n) < rows]), y, family)
    assert np.isfinite(numbers[:3]).all()
    assert np.isnan(numbers[3]).tolist() == [False, True, False, True, True, True, True]
    assert "two rows" in remark(
        "standard errors", np.column_stack([x, np.arange(n) < rows]), y, family
    )


def test_too_few_rows_to_resample_give_no_errors():
    random = np.random.default_rng(0)
    assert np.isnan(xl.LADRegCoeffSE(random.normal(size=(45, 40)), random.normal(size=45))).all()


def test_many_rare_dummies_leave_the_other_errors_standing():
    x, y = normal_data(80)
    errors = xl.LADRegCoeffSE(np.column_stack([x, np.eye(80)[:, :15]]), y)[:, 0]
    assert np.isnan(errors[3:]).all()
    assert errors[:3] == approx(flat(xl.LADRegCoeffSE(x[15:], y[15:])), rel=0.25)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("n", "slope"), [(12, 0.7), (12, 0), (2, 0.7), (11_000, 0.7)])
def test_a_perfect_fit_keeps_its_coefficients_and_has_no_errors(family, n, slope):
    x = np.arange(n) * 0.1
    numbers, _ = report(x, 0.3 + slope * x, family)
    assert numbers[:, 0] == approx([0.3, slope], abs=1e-11)
    assert np.isnan(numbers[:, [1, 3, 4, 5, 6]]).all()
    assert not xl.IRLSResiduals(x, 0.3 + slope * x, family)[:, 3].any()


def test_constant_y_has_no_r_squared():
    assert np.isnan(report(X, [4] * 11)[1]["pseudo R squared"])
    with pytest.raises(xl.CellError, match="#DIV/0!"):
        xl.WRSquare(X, [4] * 11, [1] * 11)


@pytest.mark.parametrize("tau", [0.5, 0.8])
def test_pseudo_r_squared_is_koenker_and_machados(tau):
    x, y = normal_data(40)
    weights = np.random.default_rng(1).lognormal(size=40)
    full, alone = highs(x, y, tau, weights)[0], highs(x[:, :0], y, tau, weights)[0]
    facts = report(x, y, "quantile", tau, True, weights)[1]
    assert (facts["pseudo R squared"], facts["objective"]) == approx((1 - full / alone, full))
    full = highs(x, y, tau, weights, con=False)[0]
    assert report(x, y, "quantile", tau, False, weights)[1]["pseudo R squared"] == approx(
        1 - full / quantile_loss(x, y, [0, 0], tau, weights, con=False)
    )


def test_pseudo_r_squared_compares_with_the_familys_own_location():
    x, y = normal_data(40)
    y, weights = np.exp(y / 3), np.linspace(1, 5, 40)
    numbers, facts = report(x, y, "huber", None, True, weights)

    def loss(fitted):
        return weights @ sm.robust.norms.HuberT().rho((y - fitted) / facts["scale"])

    full = loss(with_ones(x) @ numbers[:, 0])
    assert facts["objective"] == approx(full)
    assert facts["pseudo R squared"] == approx(1 - full / optimize.minimize_scalar(loss).fun)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_useless_predictor_explains_nothing(family):
    facts = report([1] * 5 + [2] * 5, [0, 0, 0, 1, 1] * 2, family)[1]
    assert facts["pseudo R squared"] == approx(0, abs=1e-9)


def test_huber_is_one_of_many_where_a_group_has_only_far_rows():
    y = [*np.linspace(-1, 1, 20), -50, 50]
    assert report([0] * 20 + [1, 1], y, "huber")[1]["unique minimum"] == "no"
    assert report(range(22), y, "huber")[1]["unique minimum"] == "yes"
    assert report(range(22), y, "cauchy")[1]["unique minimum"] == "unknown"


@pytest.mark.parametrize("family", ["huber", "t", "ols"])
def test_a_report_by_levels_is_the_report_by_plain_columns(family):
    x, y = normal_data(700)
    levels, weights = np.arange(700) % 20, np.linspace(1, 3, 700)
    table = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "level": pd.Categorical(levels), "y": y})
    x = np.column_stack([x, np.eye(20)[levels, 1:]])
    by_levels = report(table, "y ~ .", family, None, True, weights)[0]
    assert by_levels == approx(report(x, y, family, None, True, weights)[0], rel=1e-6)
    by_levels = xl.IRLSPredict(table, "y ~ .", table[:9], family)
    assert by_levels == approx(xl.IRLSPredict(x, y, x[:9], family), abs=0.3)


def test_the_classical_formula_has_an_error_even_for_a_dummy_on_one_row():
    x, y = normal_data(20)
    x = np.column_stack([x, np.arange(20) == 0])
    ours = report(x, y, "ols", errors="classical")[0][:, 1]
    assert ours == approx(sm.OLS(y, with_ones(x)).fit().bse)


@pytest.mark.parametrize("unit", [1e-16, 0.1, 1e9])
@pytest.mark.parametrize("family", ["lad", "bisquare"])
def test_ratings_are_recognised_in_any_unit(unit, family):
    x, y, _ = Situation("ratings", 300).draw(np.random.default_rng(1))
    plain, scaled = (report(x, y * size, family)[0][:, :2] / size for size in (1, unit))
    assert scaled == approx(plain, rel=1e-6, abs=1e-9)
