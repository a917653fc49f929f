"""Faults that showed only where two features met."""

import datetime as dt
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import irls_xl as xl
from irls_xl.analysis.numerals import as_given, percent
from irls_xl.cli.main import main
from irls_xl.plot import picture_bytes

DOCS = Path(__file__).parents[2] / "docs"
INSURANCE = pd.read_csv(DOCS / "insurance.csv")
PIMA = pd.read_csv(DOCS / "pima.csv")
CLAIMS = "Claims ~ Engine + Age + EXPOSURE(Holders)"


@pytest.fixture
def printed(tmp_path, monkeypatch, capsys):
    """What `irls-xl fit` prints for a table, and perhaps for its new rows."""
    monkeypatch.chdir(tmp_path)

    def run(table, model, *more, new=None, code=0):
        table.to_csv("table.csv", index=False)
        if new is not None:
            new.to_csv("new.csv", index=False)
            more = [*more, "--predict", "new.csv"]
        assert main(["fit", "table.csv", "--model", model, *more]) == code
        return "".join(capsys.readouterr())

    return run


def words(text):
    return " ".join(text.split())


def test_an_exposure_chooses_poisson():
    from_glm = [-1.8411, 0.1990, -0.1749]
    assert xl.fit(INSURANCE, CLAIMS).coefficients.tolist() == approx(from_glm, abs=1e-4)
    headings, *lines = xl.IRLSCompare(INSURANCE, CLAIMS)
    assert headings[1:3] == ["poisson", "poisson 1.345"]
    assert [line[1] for line in lines[:3]] == approx(from_glm, abs=1e-4)
    with pytest.raises(xl.CellError, match="needs the family poisson"):
        xl.fit(INSURANCE, CLAIMS, "lad")


def test_an_exposure_chooses_poisson_even_if_no_count_is_above_1():
    table = INSURANCE.assign(Claims=(INSURANCE.Claims > 20).astype(int))
    assert xl.fit(table, CLAIMS).facts["family"] == "poisson"


def test_a_forecast_names_its_date_even_if_that_is_no_predictor(printed):
    sales, new = pd.read_csv(DOCS / "dutch_sales.csv"), pd.DataFrame({"Date": ["1995-01-01"]})
    assert ") for 1995-01-01." in words(printed(sales, "Sales ~ MONTH(Date)", new=new))


def test_the_rows_of_a_panel_are_not_told_as_one_forecast(printed):
    children = pd.read_csv(DOCS / "children.csv")
    new = pd.DataFrame({"Age": [16, 16], "Sex": ["Male", "Female"]})
    model = "Distance ~ Age + Sex + TIME(Age) + CLUSTER(Child)"
    assert "The forecast" in printed(children, model, new=new[:1])
    assert "The forecast" not in printed(children, model, new=new)


def test_an_evening_is_not_rounded_to_the_next_day():
    assert as_given(45292.75, is_date=True) == "2024-01-01 18:00"
    assert as_given(45292.0, is_date=True) == "2024-01-01"


def test_counts_given_as_the_weights_of_a_yes_or_no_get_a_remark():
    table = {"x": [0, 0, 1, 1, 2, 2], "y": [0, 1] * 3, "n": [90, 10, 50, 50, 20, 80]}
    assert "COUNT" in " ".join(xl.fit(table, "y ~ x", weights="n").remarks)
    shares = {"x": [0, 1, 2, 3], "y": [0.1, 0.5, 0.8, 0.9], "n": [100, 100, 50, 50]}
    assert "COUNT" not in " ".join(xl.fit(shares, "y ~ x", "binomial", weights="n").remarks)


def test_a_predictor_that_tells_every_outcome_is_not_said_to_have_no_effect():
    x = np.linspace(5, 15, 60)
    said = " ".join(xl.fit({"x": x, "y": x > 10}, "y ~ x").sentences)
    assert re.search(r"It goes from 0(\.\d+)?% to (99\.\d+|100(\.0+)?)%", said)
    assert "no clear difference" not in said


def test_a_mistyped_x_of_a_logistic_fit_is_not_called_a_curve():
    table = PIMA.copy()
    table.loc[0, "Glucose"] = 860
    said = " ".join(xl.fit(table, "Diabetes ~ Glucose + BMI + Age").sentences)
    assert "An outlier in the predictors drags this fit" in said
    assert "curve" not in said


@pytest.mark.parametrize(
    "share, text", [(-0.9985, "over 99%"), (-0.99, "99%"), (1.0, "100%"), (123.456, "12,300%")]
)
def test_extreme_percentages(share, text):
    assert percent(share) == text


def test_what_was_expected_of_a_far_outlier_keeps_its_digits():
    y = 128 + np.tile([-1.0, 0, 1], 10)
    y[1] = 1320
    assert "with 1320 where 130 was expected" in xl.fit({"y": y}, "y ~ 1").sentences[1]


def test_the_title_keeps_the_heading_and_weekdays_are_not_time():
    dates = [dt.date(2024, 1, 1) + dt.timedelta(days) for days in range(42)]
    table = {"Date": dates, "pH": np.random.default_rng(1).normal(7, 0.1, 42)}
    assert xl.fit(table, "pH ~ WEEKDAY(Date)").plot().get_suptitle() == "pH by the weekday"


@pytest.mark.filterwarnings("error")
def test_a_constant_y_and_long_headings_can_be_drawn():
    long = "The average monthly spending of the household on "
    random = np.random.default_rng(1)
    table = {
        f"{long}food": random.normal(size=40),
        f"{long}what": [f"{long}rent", f"{long}fuel"] * 20,
        "y": random.normal(size=40),
        "same": 5.0,
    }
    for model in f"y ~ {long}food * {long}what", f"same ~ {long}food":
        assert picture_bytes(xl.fit(table, model).plot(), "png").startswith(b"\x89PNG")


def test_a_model_without_predictors_says_what_it_cannot_do(printed):
    assert "no predictor to draw" in printed(PIMA, "BMI ~ 1", "--plot", "plot.png", code=1)
    with pytest.raises(xl.CellError, match="no predictor"):
        xl.IRLSPredict(PIMA, "BMI ~ 1", [[150, 35]])


def test_a_long_remark_does_not_push_its_heading_off_the_screen(printed):
    children = pd.read_csv(DOCS / "children.csv")
    assert "Age p-value  remark" in printed(
        children, "Distance ~ Age + CLUSTER(Child)", "--by", "Sex"
    )
