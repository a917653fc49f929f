"""The sentences and the advice. The numbers in them are checked against statsmodels."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy.stats import t
from tools import PROJECT

import irls_xl as xl
from benchmarks import advice

CARS = pd.read_csv(PROJECT / "docs" / "cars93.csv")


def said(table, model, family=None, **options):
    return " ".join(xl.fit(table, model, family, **options).sentences)


def test_a_log_model_speaks_in_percent_and_names_the_base_level():
    theirs = smf.ols("np.log(Price) ~ Horsepower + Type", CARS).fit()
    size, (far, near) = theirs.params["Type[T.Small]"], theirs.conf_int().loc["Type[T.Small]"]
    size, near, far = (f"{100 * (1 - np.exp(value)):.0f}%" for value in (size, near, far))
    text = said(CARS, "LN(Price) ~ Horsepower + Type", "ols", errors="classical")
    assert (
        f"{size} lower where Type is Small than where it is Compact ({near} to {far} lower)."
        in text
    )
    step = 100 * np.expm1(10 * theirs.params.Horsepower)
    assert f"That is {step:.1f}% higher for each rise of 10 (" in text
    van = f"{100 * np.expm1(theirs.params['Type[T.Van]']):.0f}% higher where Type is Van"
    assert re.search(rf"{van}[^.]*\. This is no clear difference", text)
    assert "do not show what causes what" in text


def test_a_date_has_its_slope_for_a_year():
    days = np.arange(0, 1000, 7)
    noise = np.random.default_rng(0).normal(size=len(days))
    table = pd.DataFrame(
        {"Date": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"), "Sales": 2 * days + noise}
    )
    slope = 365.25 * smf.ols("Sales ~ days", table).fit().params["days"]
    assert f"That is {slope:.1f} higher for each year" in said(table, "Sales ~ Date", "ols")


def test_an_interaction_is_told_for_each_level():
    theirs = smf.ols("Price ~ Horsepower * Origin", CARS).fit()
    slope = 10 * (theirs.params.Horsepower + theirs.params["Horsepower:Origin[T.non-USA]"])
    sentences = xl.fit(CARS, "Price ~ Horsepower * Origin", "ols").sentences
    [text] = [text for text in sentences if text.startswith("Where Origin is non-USA, the average")]
    assert f"That is {slope:.2f} higher for each rise of 10" in text


def test_the_highest_of_many_levels_is_seldom_clear_by_chance():
    random, levels = np.random.default_rng(0), np.resize(list("abcdefghijkl"), 120)
    tables = (pd.DataFrame({"g": levels, "y": random.normal(size=120)}) for _ in range(60))
    assert (
        np.mean(["no clear difference" not in said(table, "y ~ g", "ols") for table in tables])
        < 0.1
    )


@pytest.mark.parametrize(
    "model",
    ["Price ~ 1", "SQRT(Price) ~ SPLINE(Weight, 4) * Origin", "Price ~ 0 + Type + LN(Weight)"],
)
@pytest.mark.parametrize("family", ["lad", "mm", "poisson"])
def test_every_sentence_fits_a_cell_whatever_the_names(model, family):
    long = {name: name + "x" * 300 for name in ("Price", "Weight", "Origin", "Type")}
    for name, longer in long.items():
        model = model.replace(name, longer)
    lines = xl.IRLSSummary(CARS.rename(columns=long), model, family)
    assert all(len(line) == 1 and 0 < len(line[0]) <= 255 for line in lines)
    assert not any(word in text for [text] in lines for word in ("nan", " inf"))
    table = CARS.rename(columns=long)
    results = [xl.IRLSReport(table, model, family), xl.IRLSBy(table, model, "DriveTrain", family)]
    assert all(
        len(line[-1]) <= 255 for lines in results for line in lines if isinstance(line[-1], str)
    )


@pytest.mark.parametrize("case", advice.CASES)
def test_each_remark_appears_where_it_should(case):
    """A quick part of `python -m benchmarks advice`."""
    share = advice.share_with_remark(np.random.default_rng(0), case, 100, 40)
    assert share <= 0.2 if case.startswith("clean") else share >= 0.8


@pytest.mark.parametrize("case", ["dose and response", "lognormal y"])
@pytest.mark.parametrize("family", ["lad", "mm", "ols"])
def test_a_wrong_shape_is_not_blamed_on_outliers(case, family):
    random = np.random.default_rng(1)
    x = random.uniform(0, 10, 200)
    remarks = xl.fit(
        pd.DataFrame({"x": x, "y": advice.CASES[case][0](random, x)}), "y ~ x", family
    ).remarks
    assert advice.CASES[case][1] in remarks[0]
    assert not any("family mm" in remark for remark in remarks)


def test_a_long_tail_is_told_even_where_the_logarithm_predicts_hardly_better():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.uniform(0, 10, 2000), "Spend": random.lognormal(3, 1, 2000)})
    result = xl.fit(table, "Spend ~ x")
    assert "LN(Spend)" in result.remarks[0]
    assert not any("long tail" in remark for remark in xl.fit(table, "LN(Spend) ~ x").remarks)


@pytest.mark.parametrize("model", ["y ~ x + x^2", "y ~ SPLINE(x, 3)", "y ~ x + x^2 + x^3"])
def test_no_point_between_the_standards_is_outside(model):
    x = np.array([0, 1, 2, 5, 10, 100.0])
    result = xl.fit(pd.DataFrame({"x": x, "y": np.sqrt(x)}), model, "ols")
    assert result.predict({"x": [3, 40, 70, 101]}, 0.9)["outside"].tolist() == [0, 0, 0, 1]


COMPARISON = re.compile(
    r"The [\w -]+ of Price is (?P<size>[\d.]+)(?P<percent>%?) (?P<way>higher|lower) "
    r"where (?P<name>\w+) is (?P<end>\S+) than where it is (?P<start>\S+)"
)
STEP = re.compile(r"(?P<size>[\d.]+)(?P<percent>%?) (?P<way>\w+) for each rise of (?P<step>[\d,]+)")


@pytest.mark.parametrize("family", ["lad", "ols", "huber", "mm", "t", "poisson"])
@pytest.mark.parametrize(
    "y", ["Price", "LN(Price)", "LOG10(Price)", "SQRT(Price)", "SQRT(LN(Price))", "LN(SQRT(Price))"]
)
def test_every_sentence_is_what_the_fit_predicts_for_the_rows_that_it_speaks_of(y, family):
    fit = xl.fit(CARS, f"{y} ~ Weight + Origin", family)

    def check(found, name, ends):
        first, second = (fit.predict(CARS.assign(**{name: end})) for end in ends)
        changes = 100 * (second / first - 1) if found["percent"] else second - first
        if "It goes from" in found.string:  # otherwise it is a claim about every row
            changes = [changes.mean()]
        decimals = len(found["size"].partition(".")[2])
        assert {f"{abs(change):.{decimals}f}" for change in changes} == {found["size"]}, found[0]
        assert found["way"] == ("higher" if changes[0] > 0 else "lower")

    told = list(filter(None, map(COMPARISON.match, fit.sentences)))
    assert {found["name"] for found in told} == {"Weight", "Origin"}
    for found in told:
        kind = float if found["name"] == "Weight" else str
        check(found, found["name"], [kind(found["start"]), kind(found["end"])])
        if step := STEP.search(found.string):
            for start in 1800, 4000:
                check(step, "Weight", [start, start + int(step["step"].replace(",", ""))])


@pytest.mark.parametrize("roots", [(10, 2), (2, 10)])
def test_a_difference_of_squares_has_the_interval_of_the_delta_method(roots):
    noise = np.random.default_rng(0).normal(0, 0.3, 60)
    table = pd.DataFrame({"g": np.resize(["a", "b"], 60), "y": (np.resize(roots, 60) + noise) ** 2})
    theirs = smf.ols("np.sqrt(y) ~ 0 + g", table).fit()
    (a, b), errors = theirs.params, theirs.bse
    margin = t.ppf(0.975, 58) * np.hypot(*(2 * theirs.params * errors))
    near, far = abs(b**2 - a**2) + np.array([-margin, margin])
    assert f"({near:.1f} to {far:.1f} " in said(table, "SQRT(y) ~ g", "ols", errors="classical")


@pytest.mark.parametrize(
    ("model", "family", "cause"),
    [
        ("SQRT(Share) ~ Weight", "binomial", "binomial needs Share itself"),
        ("SQRT(Price) ~ Weight + EXPOSURE(Horsepower)", None, "EXPOSURE needs Price itself"),
    ],
)
def test_a_function_of_y_is_refused_where_it_leaves_no_odds_or_rate(model, family, cause):
    with pytest.raises(xl.CellError, match=cause):
        xl.IRLSSummary(CARS.assign(Share=CARS.Price / 100), model, family)


@pytest.mark.parametrize("tau", [0.1, 0.8])
def test_a_quantile_is_told_by_the_share_of_rows_that_lie_below_it(tau):
    fit = xl.fit(CARS, "Price ~ Weight", "quantile", tau)
    [share] = re.findall(r"(\d+)% of such rows stay below", " ".join(fit.sentences))
    assert fit.sentences[1].startswith(f"The {share}% quantile of Price is")
    assert int(share) / 100 == tau == approx((CARS.Price < fit.predict(CARS)).mean(), abs=0.03)


@pytest.mark.parametrize("curved", ["Age", "Dose", "Size"])
def test_a_spline_is_advised_first_for_the_predictor_that_is_most_curved(curved):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(-1, 1, (500, 3)), columns=["Age", "Dose", "Size"])
    table["y"] = (table**2).sum(axis=1) + table[curved] ** 2 + random.normal(0, 0.05, 500)
    assert re.findall(r"SPLINE\((\w+)", said(table, "y ~ Age + Dose + Size", "ols"))[0] == curved
    table["y"] = table[curved] ** 2 + random.normal(0, 0.05, 500)
    assert re.findall(r"SPLINE\((\w+)", said(table, "y ~ Age + Dose + Size", "ols")) == [curved]


def test_advice_names_a_long_heading_so_that_it_can_be_typed():
    start = "How many hours did you spend in the last four weeks at home or elsewhere on "
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(-1, 1, (200, 2)), columns=[f"{start}work", f"{start}play"])
    table["y"] = table[f"{start}play"] ** 2 + random.normal(0, 0.05, 200)
    assert f"SPLINE({start}play, 3)" in " ".join(xl.fit(table, "y ~ .").remarks)


def test_values_that_share_their_first_digits_are_told_apart():
    table = CARS.assign(Latitude=np.where(CARS.Origin == "USA", 42.0312, 42.0348))
    text = said(table, "Weight ~ Latitude", "ols")
    assert "42.0312" in text
    assert "42.0348" in text


def test_no_level_is_compared_with_itself_where_all_are_equal():
    table = pd.DataFrame({"g": np.repeat(list("ABCDEFGH"), 5), "y": np.tile([1, 2, 3, 4, 5], 8)})
    [(top, bottom)] = re.findall(
        r"([A-H]), the highest.* ([A-H]), the lowest", said(table, "y ~ g")
    )
    assert top != bottom


def test_a_summary_without_a_usable_row_names_the_blank_column():
    table = [["y", "a", "b"], *([i * i, i, None] for i in range(9))]
    with pytest.raises(xl.CellError, match='Blanks in "b" remove 9 of the 9 rows'):
        xl.IRLSSummary(table, "y ~ a + b", "ols")
