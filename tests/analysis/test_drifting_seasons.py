"""Forecasts where the seasons drift, against R's arima (drifting_seasons.R) and by simulation."""

import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from tools import DATA

import irls_xl as xl
from benchmarks import dependence
from irls_xl.analysis.analysis import Settings, analyse
from irls_xl.analysis.predicting import predictions_of
from irls_xl.core.inference import forecasts
from irls_xl.tables.reading import read_table

R = json.loads((DATA / "drifting_seasons.json").read_text())
IN_LOGS, PLAIN = "LN(y) ~ t + CAT(season) + TIME(t)", "y ~ t + CAT(season) + TIME(t)"


def past_and_future(case):
    t = np.arange(len(case["y"]) + len(case["predicted"]))
    table = pd.DataFrame({"t": t, "season": t % case["period"]}).assign(y=pd.Series(case["y"]))
    return table[: len(case["y"])], table[len(case["y"]) :]


def logs_and_errors(case):
    """The forecasts, the middles of their ranges, and their standard errors."""
    past, future = past_and_future(case)
    forecast = xl.fit(past, IN_LOGS, "ols").predict(future, 0.95).to_numpy()
    predicted, lower, upper = np.log(forecast[:, :3].T)
    return predicted, (lower + upper) / 2, (upper - lower) / (2 * 1.98)


def says_that_they_drift(table, model=PLAIN):
    analysis = analyse(read_table(table[:-1], model), Settings())
    return "drift" in predictions_of(analysis, analysis.read_new(table[-1:]), 0.95).caption


@pytest.mark.parametrize("name", R["fixed"])
def test_with_known_thetas_the_forecast_is_that_of_rs_airline_model(name, monkeypatch):
    monkeypatch.setattr(forecasts, "THETAS", np.array([[0.4, 0.6]]))
    monkeypatch.setattr(forecasts.Airline, "drifts", True)
    _, middles, errors = logs_and_errors(R["fixed"][name])
    assert middles == approx(R["fixed"][name]["predicted"], abs=1e-4)
    assert errors == approx(R["fixed"][name]["error"], rel=2e-3)


@pytest.mark.parametrize("name", R["estimated"])
def test_averaged_over_the_thetas_it_is_near_rs_best_pair(name):
    case = R["estimated"][name]
    predicted, _, errors = logs_and_errors(case)
    assert np.abs((predicted - case["predicted"]) / case["error"]).max() < 0.25
    assert errors == approx(case["error"], rel=0.15)


@pytest.mark.parametrize(("drift", "least", "most"), [(0.0, 0, 6), (1.0, 36, 40)])
def test_seasons_are_said_to_drift_only_if_they_do(drift, least, most):
    random = np.random.default_rng(0)
    tables = (dependence.seasons(random, 20, drift, period=4) for _ in range(40))
    assert least <= sum(map(says_that_they_drift, tables)) <= most


def test_a_model_without_every_season_is_given_none():
    table = dependence.seasons(np.random.default_rng(0), 10, 2.0)
    assert says_that_they_drift(table)
    for terms in "t", "t + season", "t + first":
        model = f"y ~ {terms} + TIME(t)"
        assert not says_that_they_drift(table.assign(first=1.0 * (table.season == 0)), model)


def test_the_ranges_hold_what_they_say():
    draw = partial(dependence.seasons, years=20, drift=0.7, period=4)
    assert (
        0.91
        < dependence.forecast_coverage(np.random.default_rng(0), draw, "lad", 60).mean()
        < 0.985
    )


def test_a_mistyped_month_does_not_come_back_next_year():
    table = dependence.seasons(np.random.default_rng(1), 12, 1.0)
    mistyped = table.assign(y=table.y + 1000 * (table.t == 125))
    clean, spoilt = (xl.fit(t[:132], PLAIN).predict(table[132:], 0.95) for t in (table, mistyped))
    assert (abs(spoilt.predicted - clean.predicted) < (clean.upper - clean.lower) / 2).all()


def test_the_way_that_time_and_seasons_are_written_makes_no_difference():
    table = pd.concat(past_and_future(R["estimated"]["passengers"]))
    table = table.assign(Year=1949 + table.t // 12, Month=table.season + 1)
    table["Date"] = pd.to_datetime(table[["Year", "Month"]].assign(Day=1))
    past, future = table[:144].sample(frac=1, random_state=0), table[144:]
    models = IN_LOGS, "LN(y) ~ t + MONTH(Date)", "LN(y) ~ t + CAT(Month) + TIME(Year, Month)"
    first, *others = (xl.fit(past, m, "huber").predict(future, 0.95).to_numpy() for m in models)
    assert others == [approx(first, rel=1e-5)] * 2


def test_counts_and_quantiles_follow_the_drift_too():
    past, future = past_and_future(R["estimated"]["gas"])
    expected = np.exp(R["estimated"]["gas"]["predicted"][:4])
    counts = xl.fit(past, PLAIN, "poisson").predict(future[:4])
    assert counts.tolist() == approx(expected, rel=0.1)
    low, high = np.array(xl.IRLSPredict(past, IN_LOGS, future[:4], "quantile", [0.1, 0.9])).T
    assert (low < expected).all()
    assert (expected < high).all()


def test_a_time_far_past_the_end_gets_a_wider_range_at_once():
    past, _ = past_and_future(R["estimated"]["gas"])
    far = xl.fit(past, PLAIN).predict({"t": [200, 4e12], "season": [0, 0]}, 0.95)
    assert 0 < far.upper[0] - far.lower[0] < far.upper[1] - far.lower[1] < np.inf
