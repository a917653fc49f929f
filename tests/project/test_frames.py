"""irls_xl.fit, the interface for pandas users."""

import dataclasses
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from reference import COLOR, EXACT, LEAST_SUM, PRICE, QUALITY
from tools import FILES

import irls_xl

DATA = pd.DataFrame({"Color": COLOR, "Quality": QUALITY, "Price": PRICE}, list("abcdefghijk"))
X, Y = DATA[["Color", "Quality"]], DATA["Price"]


def test_named_coefficients_facts_and_residuals():
    result = irls_xl.fit(X, Y)
    assert list(result.coefficients.index) == ["Intercept", "Color", "Quality"]
    assert result.coefficients.tolist() == approx(EXACT)
    assert result.facts["objective"] == approx(LEAST_SUM)
    assert result.residuals.loc["a", "residual"] == approx(118 / 9)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.coefficients = None


def test_summary_agrees_with_statsmodels():
    theirs = sm.OLS(Y, sm.add_constant(X)).fit()
    summary = irls_xl.fit(X, Y, "ols", errors="classical").summary
    assert summary["std err"].tolist() == approx(theirs.bse.tolist())
    assert summary.loc["Color", "p-value"] == approx(theirs.pvalues["Color"])


def test_predict_matches_columns_by_name_and_keeps_the_index():
    new = pd.DataFrame({"Quality": [9, None], "Other": ["p", "q"], "Color": [3, 1]}, ["u", "v"])
    result = irls_xl.fit(X, Y)
    assert result.predict(new).to_dict() == approx({"u": 137 / 3, "v": np.nan}, nan_ok=True)
    with pytest.raises(irls_xl.CellError, match="Color"):
        result.predict(new[["Quality", "Other"]])


def test_dates_become_serial_numbers():
    days = pd.Series(pd.date_range("2024-03-01", periods=9), name="day")
    result = irls_xl.fit(days, [3, 5, 8, 8, 12, 13, 30, 17, 20])
    assert result.coefficients.to_dict() == approx({"Intercept": -96370, "day": 2.125})


def test_inputs_are_paired_by_label():
    assert irls_xl.fit(X, Y.sort_values()).coefficients.tolist() == approx(EXACT)
    prices = pd.read_csv(FILES / "different-dates.csv").set_index("date")
    with pytest.raises(irls_xl.CellError, match="different row labels"):
        irls_xl.fit(prices.market.dropna(), prices.stock.dropna())


def test_columns_named_by_years_and_a_series_that_is_one_row():
    years = pd.read_csv(FILES / "year-columns.csv")
    x = years[["2019", "2020"]]
    new = pd.DataFrame({2020: [60], 2019: [30]})
    assert irls_xl.fit(x.rename(columns=int), years.y).predict(new).tolist() == approx([241])
    assert irls_xl.fit(x, years.y).predict(x.iloc[0]).to_dict() == approx({0: 34})


def test_a_later_change_to_the_data_does_not_reach_the_result():
    x, y = X.to_numpy(float), Y.to_numpy(float).copy()
    result = irls_xl.fit(x, y)
    y[:] = 0
    assert result.facts["objective"] == approx(LEAST_SUM)


def test_a_coefficient_needs_numpy_alone():
    code = "import sys, irls_xl; irls_xl.LADRegCoeff([1, 2, 4], [1, 3, 2]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in loaded
    assert not {"scipy", "pandas", "xlwings", "matplotlib"} & set(loaded)


def test_a_dict_holds_columns_or_one_row():
    result = irls_xl.fit({"x": [1, 2, 3, 4, 5], "y": [3, 5, 70, 9, 11]}, "y ~ x")
    assert result.predict({"x": [10, 20]}).tolist() == approx([21, 41])
    assert result.predict({"note": "one row", "x": 10}).tolist() == approx([21])
