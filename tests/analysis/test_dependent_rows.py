"""Clusters, time order and forecasts, against R (dependent_rows.R) and by simulation."""

import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from tools import DATA, FILES, PROJECT

import irls_xl as xl
from benchmarks import dependence
from irls_xl.core.inference.resampling import _folds, _forward_folds
from irls_xl.tables.reading import read_table

R = json.loads((DATA / "dependent_rows.json").read_text())
LAKE = pd.read_csv(PROJECT / "docs" / "lake_huron.csv")
CHILDREN = pd.read_csv(PROJECT / "docs" / "children.csv")
SALES = pd.read_csv(PROJECT / "docs" / "dutch_sales.csv", parse_dates=["Date"])
FAMILIES = ["lad", "huber", "mm", "ols"]


@pytest.mark.parametrize("case", R["clustered"], ids=lambda case: case["cluster"])
def test_clustered_errors_are_those_of_r(case):
    table, model = (
        pd.read_csv(PROJECT / case["file"]),
        f"{case['model']} + CLUSTER({case['cluster']})",
    )
    summary = xl.fit(table, model, "ols").summary
    assert summary["std err"].tolist() == approx(case["errors"], rel=1e-6)
    assert summary["p-value"].tolist() == approx(case["p"], rel=1e-5)
    assert summary["df"].tolist() == approx(case["df"], abs=0.051)
    assert xl.fit(table, model, "ols", errors="cr1").summary["std err"].tolist() == approx(
        case["cr1"]
    )


@pytest.mark.parametrize("case", R["joint"], ids=lambda case: case["cluster"])
def test_a_clustered_joint_test_is_near_clubsandwichs_hotelling_test(case):
    """Its degrees of freedom are approximated in another way, so the two are not just the same."""
    model = f"{case['model']} + CLUSTER({case['cluster']})"
    test = xl.fit(pd.read_csv(PROJECT / case["file"]), model, "ols").tests.iloc[-1]
    assert test["F"] == approx(case["f"], rel=0.07)
    assert 1 <= test["p-value"] / case["p"] < 1.5


def test_too_few_clusters_give_no_errors_and_say_why():
    result = xl.fit(CHILDREN, "Distance ~ Age + CLUSTER(Sex)")
    assert result.summary["std err"].isna().all()
    assert "No standard errors: there are fewer than 4 clusters." in result.remarks


def test_a_coefficient_of_one_cluster_has_no_error_and_the_slope_does():
    errors = xl.fit(CHILDREN, "Distance ~ Age + Child + CLUSTER(Child)", "ols").summary["std err"]
    assert errors.notna().tolist() == [name == "Age" for name in errors.index]


def test_the_bootstrap_draws_whole_clusters_in_any_order_of_the_rows():
    model = "Distance ~ Age + Sex + CLUSTER(Child)"
    summary = xl.fit(CHILDREN, model, "ols", nboots=2000).summary
    assert summary["std err"].tolist() == approx(R["clustered"][0]["cr1"], rel=0.08)
    assert summary["df"].tolist() == [26] * 3


@pytest.mark.parametrize("family", FAMILIES)
def test_lake_hurons_trend_is_as_unclear_as_in_rs_gls(family):
    result = xl.fit(LAKE, "Level ~ Year", family)
    independent = xl.fit(LAKE, "Level ~ Year", family, errors="independent")
    line = result.summary.loc["Year"]
    assert result.coefficients.tolist() == independent.coefficients.tolist()
    assert independent.summary.loc["Year", "p-value"] < 0.001
    # gls takes its estimate of the correlation as known, so its interval is the narrower one.
    assert 1 < (line["upper"] - line["coeff"]) / (1.985 * R["lake"]["error"]) < 2
    assert result.facts["standard errors"].endswith("AR(1) in time")


def test_a_series_with_no_trend_gets_none():
    table = pd.read_csv(FILES / "no-trend-monthly.csv", parse_dates=["Month"])
    assert xl.fit(table, "Index ~ Month").summary.loc["Month", "p-value"] > 0.2


def allows_for_time(noise):
    table = pd.DataFrame({"t": np.arange(len(noise)), "y": noise})
    return xl.fit(table, "y ~ t + TIME(t)").facts["standard errors"].endswith("in time")


@pytest.mark.parametrize("rows", [200, 5000])
@pytest.mark.parametrize("noise", ["normal", "lognormal", "standard_cauchy"])
def test_independent_noise_is_seldom_called_alike_however_long_the_series(noise, rows):
    draw = getattr(np.random.default_rng(0), noise)
    assert np.mean([allows_for_time(draw(size=rows)) for _ in range(80)]) <= 0.15


def test_memory_is_found_among_spikes_and_in_a_run_of_wild_values():
    random = np.random.default_rng(0)
    spiky = [dependence.ar1(random, 30, 0.9, spikes=True) for _ in range(150)]
    runs = [random.normal(size=100) + 20 * (np.arange(100) // 20 == 2) for _ in range(30)]
    assert np.mean([*map(allows_for_time, spiky)]) >= 0.92
    assert np.mean([*map(allows_for_time, runs)]) >= 0.9


def test_a_series_may_come_in_any_order():
    shuffled = LAKE.sample(frac=1, random_state=0)
    for errors in None, "newey-west":
        first, second = (
            xl.fit(t, "Level ~ Year", "huber", errors=errors) for t in (LAKE, shuffled)
        )
        assert second.summary.to_numpy() == approx(first.summary.to_numpy(), rel=1e-6)


def test_neighbours_that_are_alike_without_a_time_order_only_get_a_remark():
    table = LAKE.assign(x=np.random.default_rng(0).normal(size=98)).drop(columns="Year")
    result = xl.fit(table, "Level ~ x")
    assert any("add TIME()" in remark for remark in result.remarks)
    assert result.facts["standard errors"] == "Powell kernel, Satterthwaite df"
    assert xl.fit(table, "Level ~ x + TIME()").facts["standard errors"].endswith("in time")


def test_a_test_of_one_coefficient_agrees_with_its_line_under_dependence():
    for table, model, term in (
        (LAKE, "Level ~ Year", "Year"),
        (CHILDREN, "Distance ~ Sex + CLUSTER(Child)", "Sex"),
    ):
        result = xl.fit(table, model, "huber")
        assert result.tests.loc[term, "p-value"] == approx(
            result.summary["p-value"].iloc[1], rel=1e-4
        )


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    "situations",
    [
        [
            "trend, AR(1) 0.9, 100 rows",
            "trend, AR(1) 0.5, 100 rows, spikes",
            "trend, 5 rows a date",
        ],
        ["10 unequal clusters, 5 treated", "20 equal clusters, 3 treated"],
    ],
    ids=["time", "clusters"],
)
def test_p_values_are_neither_too_bold_nor_too_timid(situations, family):
    """A quick part of `python -m benchmarks dependence`, pooled over its situations."""
    random = np.random.default_rng(0)
    outcomes = [dependence.size_and_power(random, name, family, 70) for name in situations]
    size, power = np.mean(outcomes, axis=0)
    assert (size <= 0.1, power >= 0.4) == (True, True), (size, power)


def test_joint_tests_on_few_clusters_are_honest():
    random, p = np.random.default_rng(0), []
    for _ in range(200):
        table = dependence.clusters(random, 12, 0).assign(
            arm=lambda t: "abcd"[0] + (t.g % 4).astype(str)
        )
        p.append(xl.fit(table, "y ~ arm + CLUSTER(g)", "ols").tests.loc["arm", "p-value"])
    assert 0.005 <= np.mean(np.array(p) < 0.05) <= 0.08


def test_counts_in_time_order_get_no_false_trend():
    random, p = np.random.default_rng(0), []
    for _ in range(150):
        claims = random.poisson(np.exp(3 + 0.2 * dependence.ar1(random, 100, 0.7)))
        table = pd.DataFrame({"Week": np.arange(100), "Claims": claims})
        p.append(xl.fit(table, "Claims ~ Week", "poisson").summary.loc["Week", "p-value"])
    assert 0.005 <= np.mean(np.array(p) < 0.05) <= 0.1


@pytest.mark.parametrize("n", [100_000, 100_003])
def test_a_long_series_has_the_error_that_theory_gives(n):
    table = dependence.trend(np.random.default_rng(0), n, 0.8)
    error = xl.fit(table, "y ~ x", "ols").summary.loc["x", "std err"]
    assert error == approx(np.sqrt(12 / n**3) / (1 - 0.8), rel=0.08)


def test_a_season_in_the_exposure_does_not_pass_for_memory():
    random, months = np.random.default_rng(0), np.arange(168)
    season = np.cos(months * np.pi / 6)
    distance = 100 * np.exp(0.2 * season)
    rates = np.exp(-0.3 * season + 0.05 * dependence.ar1(random, 168, 0.5))
    table = pd.DataFrame({"Month": months, "km": distance, "y": random.poisson(distance * rates)})
    as_counts = xl.fit(table, "y ~ Month + EXPOSURE(km)").summary
    as_logs = xl.fit(table.assign(y=table.y / distance), "LN(y) ~ Month", "ols").summary
    assert as_counts["std err"].iloc[1] == approx(as_logs["std err"].iloc[1], rel=0.5)


def test_a_forecast_starts_from_the_last_residual_and_widens():
    result = xl.fit(LAKE, "Level ~ Year")
    years = np.arange(1973, 2013)
    line = result.coefficients @ [np.ones(40), years]
    forecast = result.predict({"Year": years}, 0.95)
    carried = (forecast["predicted"] - line) / result.residuals["residual"].iloc[-1]
    assert (carried.iloc[0], carried.iloc[-1]) == approx((0.8, 0), abs=0.15)
    assert (np.diff(forecast["upper"] - forecast["lower"]) > 0).all()
    assert result.predict({"Year": years}).tolist() == forecast["predicted"].tolist()
    assert result.predict({"Year": [1900]}).tolist() == approx([result.coefficients @ [1, 1900]])


def test_a_forecast_follows_a_long_excursion_but_not_a_last_spike():
    table = dependence.trend(np.random.default_rng(0), 100, 0.9)
    risen = table.assign(y=table.y + np.maximum(table.t - 84, 0) * 1.5)
    spiked = table.assign(y=table.y + 100 * (table.t == 99))
    first, second = (
        xl.fit(t, "y ~ x + TIME(x)").predict({"x": [100]}).iloc[0] for t in (risen, spiked)
    )
    assert (first, second) == approx((risen.y.iloc[-1], table.y.iloc[-2]), abs=2)
    evenly_spaced = xl.fit(risen, "y ~ x")  # nothing says that x is time
    assert evenly_spaced.predict({"x": [100]}).iloc[0] == approx(
        evenly_spaced.coefficients @ [1, 100]
    )


@pytest.mark.parametrize("family", ["lad", "ols"])
def test_forecast_ranges_hold_what_they_say(family):
    draw = partial(dependence.trend, n=112, rho=0.8)
    shares = dependence.forecast_coverage(np.random.default_rng(0), draw, family, 120)
    assert shares.min() >= 0.88
    assert shares.mean() < 0.985


def test_a_far_forecast_has_the_uncertainty_of_the_coefficients_in_rs_gls():
    table = pd.DataFrame({"t": np.arange(1, 401), "y": R["far"]["y"]})
    forecast = xl.fit(table, "y ~ t + TIME(t)", "ols").predict({"t": R["far"]["t"]}, 0.95)
    errors = (forecast["upper"] - forecast["lower"]) / (2 * 1.966)
    assert errors.tolist() == approx(R["far"]["error"], rel=0.05)


def test_the_monthly_forecast_is_near_that_of_rs_arima():
    result = xl.fit(SALES[:96], "LN(Sales) ~ Date + MONTH(Date)")
    forecast = result.predict(SALES[96:], 0.95)
    assert forecast["predicted"].tolist() == approx(R["sales"]["predicted"], rel=0.03)
    widths = np.log(forecast["upper"] / forecast["lower"]) / (2 * 1.96)
    assert widths.mean() == approx(np.mean(R["sales"]["error"]), rel=0.3)


def test_cross_validation_keeps_a_cluster_together_and_never_trains_on_the_future():
    table = read_table(CHILDREN, "Distance ~ Age + CLUSTER(Child)")
    folds = _folds(table.design, table.clusters.codes, 10).argmax(axis=0)
    assert pd.Series(folds).groupby(CHILDREN.Child).nunique().max() == 1
    times = np.random.default_rng(0).permutation(40) // 2
    for held_out, trained in zip(*_forward_folds(times, 5), strict=True):
        assert times[trained > 0].max() < times[held_out > 0].min()

    # A line that bends half way is predicted far worse from its past than from both sides.
    bent = pd.DataFrame({"t": np.arange(60.0) ** 1.01, "y": np.abs(np.arange(60) - 30.0)})
    anyhow, forward = (xl.IRLSCompare(bent, m, "ols")[-2][1] for m in ("y ~ t", "y ~ t + TIME(t)"))
    assert forward > 1.5 * anyhow


def test_several_quantiles_give_a_column_each_and_never_cross():
    cars = pd.read_csv(PROJECT / "docs" / "cars93.csv")
    new, taus = pd.DataFrame({"Horsepower": [-300, 150]}), [0.9, 0.1, 0.5]
    ours = xl.IRLSPredict(cars, "Price ~ Horsepower", new, "quantile", taus)
    lines = [[1, -300], [1, 150]] @ xl.QuantRegCoeff(cars, "Price ~ Horsepower", taus)
    assert lines[0, 0] < lines[0, 1]
    assert ours[0] == approx(np.sort(lines[0])[[2, 0, 1]])
    assert ours[1] == approx(lines[1])


def test_a_joint_test_in_time_is_the_same_in_any_order_of_the_rows():
    random, months = np.random.default_rng(1), np.arange(96)
    noise = np.convolve(random.normal(size=105), 0.6 ** np.arange(10), "valid")
    table = pd.DataFrame({"t": months, "Quarter": list("abcd") * 24, "y": noise})
    tables = (table.sample(frac=1, random_state=seed) for seed in range(4))
    tests = [xl.fit(each, "y ~ t + Quarter + TIME(t)", "ols").tests for each in tables]
    p = [test.loc["Quarter"].iloc[-1] for test in tests]
    assert p == approx([p[0]] * 4, rel=1e-7)
