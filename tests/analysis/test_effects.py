"""What the report concludes: average chances against R, and each claim from both sides."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats
from tools import DOCS, PROJECT

import irls_xl as xl
from irls_xl.analysis.effects import Margins, effects_of
from irls_xl.sheet.declare import evaluate

CARS = pd.read_csv(DOCS / "cars93.csv")
PIMA = pd.read_csv(DOCS / "pima.csv")
PIMA["Stage"] = np.select([PIMA.Age < 25, PIMA.Age < 40], ["a", "b"], "c")
IN_R = json.loads((PROJECT / "tests" / "data" / "average_chances.json").read_text())


def said(table, model, family=None, **options):
    return " ".join(xl.fit(table, model, family, **options).sentences)


def effects(table, model, family=None, **options):
    return effects_of(Margins(xl.fit(table, model, family, **options)._analysis), 0.05)


@pytest.mark.parametrize("case", IN_R, ids=lambda case: f"{case['model']}, {case['errors']}")
def test_average_chances_and_their_errors_are_those_of_marginaleffects(case):
    ours = {
        (e.variable.name, *e.variable.names_of(e.ends), *e.held.values()): e
        for e in effects(PIMA, f"Diabetes ~ {case['model']}", errors=case["errors"])
    }
    for theirs in case["comparisons"]:
        effect = ours[theirs["name"], *theirs["ends"], *theirs["held"]]
        cutoff = stats.norm.ppf(0.975) if case["errors"] == "classical" else stats.t.ppf(0.975, 195)
        limits = theirs["difference"] + cutoff * theirs["error"] * np.array([0, -1, 1])
        assert effect.fitted == approx(theirs["chances"], abs=1e-7)
        assert effect.limits == approx(limits, abs=1e-5)


def test_the_sentence_has_the_chances_of_marginaleffects():
    theirs = IN_R[0]["comparisons"][0]
    (low, high), size, margin = theirs["chances"], theirs["difference"], 1.96 * theirs["error"]
    assert (
        f"The chance that Diabetes is 1 is {100 * size:.0f} points higher where Glucose is "
        f"{theirs['ends'][1]} than where it is {theirs['ends'][0]} ({100 * (size - margin):.0f} to "
        f"{100 * (size + margin):.0f} points higher). It goes from {low:.0%} to {high:.0%}."
    ) in said(PIMA, "Diabetes ~ Glucose + BMI + Stage", errors="classical")


def test_chances_are_averaged_over_observations_however_they_are_written():
    rows = PIMA.assign(Heavy=PIMA.BMI > 32)[["Diabetes", "Stage", "Heavy"]]
    counted = rows.value_counts().reset_index(name="n")
    model = "Diabetes ~ Stage + Heavy"
    both = effects(rows, model), effects(counted, f"{model} + COUNT(n)")
    for one, other in zip(*both, strict=True):
        assert [*one.fitted, *one.limits] == approx([*other.fitted, *other.limits], rel=1e-5)


def test_the_first_sentence_has_the_misses_of_held_out_rows():
    random = np.random.default_rng(0)
    x = random.normal(0, 4, 4000)
    table = {"x": x, "y": x + random.normal(0, 3, 4000)}
    for family, kind, of_sd in ("lad", "a median", 0.6745), ("ols", "an average", 0.7979):
        first = xl.fit(table, "y ~ x", family).sentences[0]
        assert f"missed y by {kind} of" in first
        assert list(map(float, re.findall(r"\d\.\d+", first))) == approx(
            [3 * of_sd, 5 * of_sd], abs=0.15
        )
        assert "no better" not in first


def test_a_model_that_only_fits_noise_is_said_to_predict_no_better():
    table = pd.DataFrame(
        np.random.default_rng(0).normal(size=(40, 16)), columns=[*"abcdefghijklmnoy"]
    )
    assert "no better" in xl.fit(table, "y ~ .", "ols").sentences[0]


def test_the_first_sentence_on_a_yes_or_no_has_the_chances_that_rows_got():
    group, yes = np.repeat(["a", "b"], 1000), np.r_[np.arange(1000) < 200, np.arange(1000) < 600]
    first = xl.fit({"g": group, "y": yes}, "y ~ g").sentences[0]
    # A yes got 20% on 200 rows and 60% on 600. A no got them on 800 and on 400.
    assert re.findall(r"\d+%", first) == ["50%", "33%", "40%"]


def test_a_category_with_no_clear_effect_has_one_line_with_its_estimate():
    table = pd.DataFrame({"g": np.repeat([*"abcdef"], 20), "y": np.tile(np.arange(20.0), 6)})
    table["y"] += np.repeat([0, 0.5, -1, 1.5, 0, 0], 20)
    [text] = [text for text in xl.fit(table, "y ~ g", "ols").sentences if "where g is" in text]
    assert "2.5 higher where g is d, the highest of 6, than where it is c, the lowest" in text


@pytest.mark.parametrize(
    ("y", "family", "subject"),
    [
        ("Price", "lad", "median"),
        ("LN(Price)", "lad", "median"),
        ("Price", "ols", "average"),
        ("Price", "poisson", "average"),
        ("LN(Price)", "ols", "geometric average"),
        ("Price", "huber", "robust average"),
    ],
)
def test_each_effect_says_what_it_is_an_effect_on(y, family, subject):
    sentences = xl.fit(CARS, f"{y} ~ Weight + Origin", family).sentences
    assert all(text.startswith(f"The {subject} of Price is") for text in sentences[1:3])


def revenue(random, has_big_spenders):
    arm, spend = np.resize(["A", "B"], 2000), random.lognormal(3, 0.5, 2000)
    is_big = (arm == "B") & (spend > np.quantile(spend, 0.85)) & has_big_spenders
    return pd.DataFrame({"Arm": arm, "Revenue": spend * np.where(is_big, 4, 1)})


@pytest.mark.parametrize("y", ["Revenue", "LN(Revenue)", "LOG10(Revenue)"])
def test_an_average_that_rises_while_the_median_does_not_is_told(y):
    table = revenue(np.random.default_rng(0), True)
    a, b = table.groupby("Arm").Revenue.mean()
    [(size, percent)] = re.findall(
        r"The average of Revenue is ([\d.]+)(%?) higher", said(table, f"{y} ~ Arm")
    )
    assert float(size) == approx(100 * (b / a - 1) if percent else b - a, abs=0.06)


def test_the_average_is_seldom_told_where_it_agrees_with_the_median():
    random, arm = np.random.default_rng(0), np.resize([0, 1], 200)
    # With this effect, one of the two is often clear while the other is not.
    tables = ({"Arm": arm, "y": 0.3 * arm + random.normal(size=200)} for _ in range(60))
    assert np.mean(["plain average" in said(table, "y ~ Arm") for table in tables]) <= 0.05


@pytest.mark.parametrize(("noise", "is_told"), [(0.02, True), (2.0, False)])
def test_predictors_are_said_to_overlap_only_where_they_do(noise, is_told):
    a, b, c, e = np.random.default_rng(0).normal(size=(4, 60))
    text = said({"a": a, "b": a + noise * b, "c": c, "y": 2 * a + e}, "y ~ a + b + c", "ols")
    assert ("effect of a and b. Taken together, these do" in text) == is_told
    assert ("overlap" in text) == is_told


def test_an_interaction_of_two_numbers_is_told_at_both_ends():
    theirs = smf.ols("Price ~ Weight * Horsepower", CARS).fit().params
    low, high = np.quantile(CARS[["Weight", "Horsepower"]], [0.1, 0.9], 0, method="inverted_cdf")
    found = effects(CARS, "Price ~ Weight * Horsepower", "ols")
    slopes = theirs["Weight"] + theirs["Weight:Horsepower"] * np.array([low[1], high[1]])
    assert [e.limits[0] for e in found if e.variable.name == "Weight"] == approx(
        slopes * (high - low)[0]
    )


def test_a_curve_that_turns_is_told_in_two_halves():
    x = np.linspace(-1, 1, 101)
    noise = np.random.default_rng(0).normal(0, 0.02, 101)
    for y, sizes in (x**2, [-0.64, 0.64]), ((x + 1) ** 2, [3.2]):
        found = effects({"x": x, "y": y + noise}, "y ~ x + x^2", "ols")
        assert [effect.limits[0] for effect in found] == approx(sizes, abs=0.02)


def test_the_summary_takes_the_method_for_its_errors():
    for errors in "classical", "hc3":
        lines = xl.IRLSSummary(CARS, "Price ~ Origin", "ols", None, None, None, errors)
        theirs = smf.ols("Price ~ Origin", CARS).fit(
            cov_type={"hc3": "HC3"}.get(errors, "nonrobust"), use_t=True
        )
        lower, upper = np.abs(theirs.conf_int().iloc[1])
        assert f"({upper:.1f} lower to {lower:.1f} higher)" in lines[1][0]


def test_a_heading_row_gets_the_names_of_the_columns_in_a_sheet():
    cells = [["x", "y"], *([float(x), x + x % 3] for x in range(12))]
    residuals = evaluate("IRLSResiduals", [cells, "y ~ x"], str)
    assert (residuals[0], len(residuals)) == (["fitted", "residual", "standardised", "outlier"], 13)
    predicted = evaluate("IRLSPredict", [cells, "y ~ x", [["x"], [3.0]]], str)
    assert (predicted[0], len(predicted)) == (["predicted", "lower", "upper", "outside"], 2)
    quantiles = evaluate(
        "IRLSPredict", [cells, "y ~ x", [["x"], [3.0]], "quantile", [[0.2, 0.8]]], str
    )
    assert quantiles[0] == ["quantile 0.2", "quantile 0.8"]
    assert np.isnan(xl.IRLSResiduals(cells, "y ~ x")[0]).all()  # Python gets numbers only
    assert isinstance(evaluate("IRLSPredict", [cells, "y ~ x", [[3.0]]], str)[0][0], float)
