"""Each named method for standard errors, against R. named_errors.R writes the expected values.

The tables in files/ are as R's packages give them: engel.csv (Koenker and Bassett, 1982) from
quantreg, phones.csv (Rousseeuw and Leroy, 1987) from MASS, and stackloss.csv (Brownlee, 1965) from
datasets. test_mm.py credits the others.
"""

import json
import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from reference import X, Y, with_ones
from scipy import stats
from tools import DATA, FILES

import irls_xl as xl
from irls_xl.analysis.analysis import shown_df
from irls_xl.cli.main import main
from irls_xl.core.algebra.design import build_design
from irls_xl.core.families import Lad, Normal, Quantile
from irls_xl.core.inference.clusters import Clusters
from irls_xl.core.inference.covariance import Covariance, DegreesOfFreedom
from irls_xl.core.inference.methods import covariance_of
from irls_xl.core.inference.named import cr1, newey_west
from irls_xl.core.inference.resampling import bootstrap
from irls_xl.core.inference.wald import all_zero, t_tests
from irls_xl.core.solvers.fitting import fit
from irls_xl.sheet.arguments import make_family

R = json.loads((DATA / "named_errors.json").read_text())
WITH_CLUSTERS = [case for case in R["cases"] if case["errors"] == "cr1"]
WITHOUT_CLUSTERS = [case for case in R["cases"] if case["errors"] != "cr1"]


def label(case):
    keys = "table", "family", "param", "errors"
    return "-".join([str(case[key]) for key in keys if case.get(key)] + ["w"] * case["weighted"])


def data(case):
    table = pd.read_csv(FILES / f"{case['table']}.csv")
    y, x = case["model"].split(" ~ ")
    weights = np.sqrt(1 + np.arange(1, len(table) + 1) % 7) if case["weighted"] else None
    return table[x.split(" + ")].to_numpy(float), table[y].to_numpy(float), weights


def tolerance(case):
    return 1e-6 if case["family"] in ("ols", "quantile") else 0.01


def engel():
    return data({"table": "engel", "model": "foodexp ~ income", "weighted": False})[:2]


@pytest.mark.parametrize("case", WITHOUT_CLUSTERS, ids=label)
def test_errors_tests_and_ranges_are_those_of_r(case):
    x, y, weights = data(case)
    options = {key: case[key] for key in ("family", "param", "errors")} | {"Rw": weights}
    rel = tolerance(case)
    lines = xl.IRLSReport(x, y, **options)
    _, errors, df, _, p, _, _ = np.array([line[1:] for line in lines[1:-9]]).T
    assert errors == approx(case["std_err"], rel=rel)
    assert set(df) == {case["df"]}
    assert p == approx(case["p"], rel=rel, abs=1e-15)
    assert lines[-4][:2] == ["standard errors", case["errors"]]
    assert xl.IRLSTest(x, y, **options)[-1][2:] == approx(
        [case["f"], case["f_p"]], rel=rel, abs=1e-15
    )
    _, lower, upper, _ = xl.IRLSPredict(x, y, x[:1], interval="fit", **options)[0]
    assert (upper - lower) / 2 == approx(case["margin"], rel=rel)


@pytest.mark.parametrize("case", WITH_CLUSTERS, ids=label)
def test_cr1_is_that_of_r(case):
    result = fit(build_design(*data(case)), make_family(case["family"]))
    covariance = cr1(result.scores(), np.arange(1, result.design.n + 1) % 8)
    tests = t_tests([""] * result.design.m, result.coefficients, covariance, 0.05)
    assert [test.std_err for test in tests] == approx(case["std_err"], rel=tolerance(case))
    assert [test.p for test in tests] == approx(case["p"], rel=tolerance(case), abs=1e-15)
    assert covariance.name == ("cr1", "8 clusters")


@pytest.mark.parametrize("case", R["equal_slopes"], ids=label)
def test_equal_slopes_are_tested_as_in_quantregs_anova(case):
    x, y, weights = data(case)
    lines = xl.QuantRegReport(x, y, [0.3, 0.5, 0.7], Rw=weights, errors=case["errors"])
    lines = lines[-x.shape[1] :]
    assert [line[6] for line in lines] == approx(case["p"], rel=1e-6)
    assert lines[0][3] == case["errors"]


def test_mm_has_no_error_where_lmrob_turns_a_negative_variance_into_zero():
    case = R["negative_variance"]
    errors = xl.fit(case["table"], "y ~ a + b", "mm", errors="classical").summary["std err"]
    theirs = [error or math.nan for error in case["std_err"]]
    assert errors.tolist() == approx(theirs, rel=0.01, nan_ok=True)
    assert errors.isna().any()


def test_too_few_clusters_give_no_answer():
    result = fit(build_design(np.array(X), np.ravel(Y)), Normal())
    one = Clusters("", np.zeros(11, int), is_asked=True)
    assert not covariance_of(result, "cr1", clusters=one).known.any()
    assert math.isnan(all_zero(result, cr1(result.scores(), np.arange(11) % 2), [1, 2]).p)


def test_newey_west_follows_the_order_that_it_is_given():
    x, y = engel()
    shuffle = np.random.default_rng(0).permutation(len(y))
    scores = fit(build_design(x[shuffle], y[shuffle]), Normal()).scores()
    theirs = sm.OLS(y, with_ones(x)).fit(cov_type="HAC", cov_kwds={"maxlags": 4}).bse
    assert newey_west(scores, shuffle.argsort()).errors == approx(theirs)


@pytest.mark.parametrize("errors", ["hc1", "hc3", "newey-west"])
def test_a_category_of_many_levels_has_the_errors_of_its_dummies(errors):
    random = np.random.default_rng(0)
    levels, x, y = np.arange(700) % 20, random.normal(size=700), random.normal(size=700)
    table = pd.DataFrame({"x": x, "level": pd.Categorical(levels), "y": y})
    model = sm.OLS(y, with_ones(np.column_stack([x, np.eye(20)[levels, 1:]])))
    if errors == "newey-west":
        theirs = model.fit(cov_type="HAC", cov_kwds={"maxlags": 6})
    else:
        theirs = model.fit(cov_type=errors.upper())
    ours = xl.fit(table, "y ~ .", "ols", errors=errors).covariance
    assert ours.to_numpy() == approx(theirs.cov_params())


def test_hc3_has_no_error_for_a_coefficient_that_one_row_decides():
    x, y = engel()
    result = xl.fit(np.column_stack([x, np.arange(len(y)) == 0]), y, "ols", errors="HC3")
    others = sm.OLS(y[1:], with_ones(x[1:])).fit(cov_type="HC3").bse
    assert result.summary["std err"].tolist() == approx([*others, math.nan], nan_ok=True)
    assert "No standard error for x2: only one or two rows decide it." in result.remarks


def test_a_level_with_no_curvature_has_no_error_and_the_others_do():
    y = [*np.linspace(-1, 1, 20), -60, -50, 50, 60]
    errors = xl.fit([0] * 20 + [1] * 4, y, "huber", errors="hc1").summary["std err"]
    assert errors.isna().tolist() == [False, True]


@pytest.mark.parametrize("errors", ["nid", "ker", "bootstrap"])
def test_ties_give_no_error_and_never_zero(errors):
    y = np.tile([1, 2, 2, 2, 2, 2, 2, 2, 3], 40)
    assert xl.fit(np.arange(360) % 2, y, errors=errors).summary["std err"].isna().all()


def test_the_bootstrap_of_a_mean_has_its_known_error():
    y = engel()[1]
    result = xl.fit(np.ones(len(y)), y, "ols", con=False, nboots=20_000)
    assert result.summary["std err"].iloc[0] == approx(y.std() / np.sqrt(len(y)), rel=0.02)


@pytest.mark.parametrize("family", ["lad", "huber", "ols"])
def test_sorting_a_table_does_not_change_the_bootstrap(family):
    x, y = engel()
    order = y.argsort()
    first, second = (xl.fit(x[i], y[i], family, errors="bootstrap") for i in (slice(None), order))
    assert first.summary.to_numpy() == approx(second.summary.to_numpy())
    assert first.facts["standard errors"] == "bootstrap, 500 resamples, seed 1"


def test_the_bootstrap_tests_equal_slopes_on_the_same_resamples():
    x, y = engel()
    low, high = (fit(build_design(x, y), Quantile(tau)) for tau in (0.25, 0.75))
    changes = bootstrap(high, 50, 1).draws[:, 1] - bootstrap(low, 50, 1).draws[:, 1]
    t = (high.coefficients[1] - low.coefficients[1]) / changes.std(ddof=1)
    p = xl.QuantRegReport(x, y, [0.25, 0.75], nboots=50)[-1][6]
    assert p == approx(2 * stats.t.sf(abs(t), 2 * len(y) - 1))


def test_two_resamples_cannot_test_two_coefficients():
    assert math.isnan(xl.fit(X, Y, "ols", nboots=2).tests["p-value"].iloc[-1])


def test_infinite_degrees_of_freedom_give_the_normal_distribution():
    result = fit(build_design(np.array(X), np.ravel(Y)), Lad())
    covariance = Covariance(("any",), 3 * np.eye(3), DegreesOfFreedom(math.inf))
    z, tests = result.coefficients / 3, t_tests("abc", result.coefficients, covariance, 0.05)
    assert [test.p for test in tests] == approx(2 * stats.norm.sf(abs(z)))
    assert [test.upper - test.coefficient for test in tests] == approx([3 * 1.959964] * 3)
    assert all_zero(result, covariance, [1, 2]).p == approx(stats.chi2.sf(z[1:] @ z[1:], 2))
    assert [repr(shown_df(df)) for df in (math.inf, 7.26, 8.0)] == ["9999999", "7.3", "8"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"errors": "hc3"}, "family lad. Use one of nid, ker, bootstrap, independent"),
        ({"family": "t", "errors": "classical"}, "Use one of hc1, hc3"),
        ({"family": "ols", "errors": "nid"}, "Use one of classical, hc1"),
        ({"family": "ols", "errors": "cr1"}, "needs CLUSTER in a model"),
        ({"errors": "nid", "nboots": 50}, "nboots asks for the bootstrap"),
        ({"errors": "robust"}, "errors must be one of classical"),
    ],
)
def test_a_method_that_does_not_suit_is_refused(options, message):
    for function in xl.IRLSReport, xl.fit:
        with pytest.raises(xl.CellError, match=message) as caught:
            function(X, Y, **options)
        assert caught.value.code == "#VALUE!"


def test_independent_is_the_default():
    assert xl.IRLSReport(X, Y, errors=" Independent ") == xl.IRLSReport(X, Y)


def test_the_command_line_takes_a_method(capsys):
    case = next(case for case in R["cases"] if label(case) == "engel-quantile-0.5-nid")
    main(["fit", str(FILES / "engel.csv"), "--y", "foodexp", "--errors", "NID", "--json"])
    answer = json.loads(capsys.readouterr().out)
    assert answer["standard_errors"] == "nid"
    assert list(answer["std_err"].values()) == approx(case["std_err"])
