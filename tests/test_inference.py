"""Standard errors, the report and the outlier flags."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from reference import LEAST_SUM, PRICE, X, Y, flat, highs, with_ones

import irls_xl as xl
from irls_xl.core.bootstrap import draw
from irls_xl.core.design import build_design
from irls_xl.core.families import FAMILIES


def report(*arguments, **options):
    lines = xl.IRLSReport(*arguments, **options)
    assert {len(line) for line in lines} == {8}
    return np.array([line[1:] for line in lines[1:-9]]), {a[0]: a[1] for a in lines[-9:]}


def normal_data(n, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, 2))
    return x, 1 + x @ [2, 3] + random.normal(size=n)


@pytest.mark.parametrize("con", [True, False])
def test_the_least_squares_report_agrees_with_statsmodels(con):
    weights = np.arange(1.0, 12)
    theirs = sm.WLS(PRICE, with_ones(X, con), weights).fit()
    numbers, facts = report(X, Y, "ols", None, con, weights, 0.1)
    df = np.full(len(numbers), theirs.df_resid)
    expected = theirs.params, theirs.bse, df, theirs.tvalues, theirs.pvalues, theirs.conf_int(0.1)
    assert numbers == approx(np.column_stack(expected), rel=1e-9)
    assert (facts["pseudo R squared"], facts["objective"]) == approx((theirs.rsquared, theirs.ssr))
    if con:
        assert xl.WRSquare(X, Y, weights) == approx(theirs.rsquared)


def test_the_lad_report():
    lines = xl.IRLSReport([["Color", "Quality"], *X, [1, None]], [["Price"], *Y, [3]])
    assert lines[0] == ["term", "coeff", "std err", "df", "t stat", "p-value", "lower", "upper"]
    assert [line[0] for line in lines[1:4]] == ["Intercept", "Color", "Quality"]
    assert [line[2] for line in lines[1:4]] == flat(xl.LADRegCoeffSE(X, Y))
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


def test_the_bootstrap_is_the_deviation_of_refitted_resamples():
    x, y = normal_data(41)
    weights = np.linspace(1, 2, 41)
    counts = next(draw(build_design(x, y), 30, seed=5)).counts
    assert (counts.sum(axis=1) == 41).all()
    theirs = np.std([highs(x, y, 0.7, weights * row)[1] for row in counts], axis=0, ddof=1)
    assert report(x, y, "quantile", 0.7, True, weights, None, 30, 5)[0][:, 1] == approx(theirs)
    theirs = np.std([sm.WLS(y, with_ones(x), row).fit().params for row in counts], axis=0, ddof=1)
    assert flat(xl.LpRegCoeffSE(x, y, True, 2, None, 30, 5)) == approx(theirs)
    assert flat(xl.LADRegCoeffSE(x, y, True, 0, 30, 5)) == approx(theirs)


def test_a_recalculation_repeats_the_bootstrap_and_a_seed_changes_it():
    first = flat(xl.LADRegCoeffSE(X, Y))
    assert flat(xl.LADRegCoeffSE(X, Y)) == first
    assert flat(xl.LADRegCoeffSE(X, Y, True, None, None, 2)) != first


def test_the_sandwich_is_hc3_where_no_row_is_downweighted():
    x, y = normal_data(30)
    theirs = sm.OLS(y, with_ones(x)).fit(cov_type="HC3").bse
    assert report(x, y, "huber", 1000)[0][:, 1] == approx(theirs)


@pytest.mark.parametrize(
    ("family", "param", "ratio"),  # the asymptotic ratio to least squares under normal noise
    [("lad", None, 1.2533), ("quantile", 0.9, 1.7094), ("lp", 1.5, 1.0396), ("huber", None, 1.026)],
)
def test_sandwiches_on_many_rows_match_theory(family, param, ratio):
    numbers, facts = report(*normal_data(40_000), family, param)
    assert facts["standard errors"] == "sandwich"
    assert numbers[:, 1] * 200 == approx(ratio, rel=0.1)


@pytest.mark.parametrize(("family", "n"), [("lad", 50), ("lad", 12_000), ("huber", 50), ("t", 50)])
@pytest.mark.parametrize("rows", [1, 2])
def test_a_rare_dummy_has_no_standard_error_and_the_others_do(family, n, rows):
    x, y = normal_data(n)
    numbers, _ = report(np.column_stack([x, np.arange(n) < rows]), y, family)
    assert np.isfinite(numbers[:3]).all()
    assert np.isnan(numbers[3]).tolist() == [False, True, False, True, True, True, True]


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


def test_residuals_flag_the_planted_outlier():
    x, y = normal_data(50)
    y[9] += 15
    fitted, residuals, standardised, flags = xl.IRLSResiduals(x, y).T
    assert fitted == approx(with_ones(x) @ highs(x, y)[1])
    assert residuals == approx(y - fitted)
    assert standardised == approx(residuals * 0.67449 / np.median(sorted(abs(residuals))[3:]))
    assert np.flatnonzero(flags).tolist() == [9]


@pytest.mark.parametrize("n", [11, 50])
def test_clean_data_is_seldom_flagged(n):
    flagged = [xl.IRLSResiduals(*normal_data(n, seed))[:, 3].any() for seed in range(300)]
    assert np.mean(flagged) <= 0.12
