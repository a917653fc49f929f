"""The default standard errors: honest, no wider than need be, and the same for the same data."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from statsmodels.formula.api import ols
from tools import FILES

import irls_xl as xl
from benchmarks import errors as simulation
from benchmarks import flags
from benchmarks.situations import Situation

FAMILIES = ["lad", "huber", "bisquare", "mm", "cauchy", "t", "logistic", "ols"]


def read(name):
    return pd.read_csv(FILES / f"{name}.csv")


@pytest.mark.parametrize("name", simulation.FAMILIES)
def test_p_values_are_neither_too_bold_nor_too_timid(name):
    """A quick part of `python -m benchmarks errors`. Its few runs are pooled over situations."""
    situations = [
        Situation("normal", 25),
        Situation("unequal", 100),
        Situation("skewed", 100),
        Situation("normal", 100, x="lognormal"),
        Situation("unequal", 100, group=30),
    ]
    family = {name: simulation.FAMILIES[name]}
    outcomes = [simulation.simulate(each, family, 80, seed=3)[name] for each in situations]
    assert np.mean([outcome.size for outcome in outcomes]) <= 0.08
    assert 0.85 < np.mean([outcome.width for outcome in outcomes]) < 1.5
    assert not any(outcome.withheld for outcome in outcomes)


@pytest.mark.parametrize(
    "situation",
    [
        Situation("5% outliers", 60, group=3),
        Situation("ratings", 60, group=5),
        Situation("price list", 100),
        Situation("zeros", 400, group=200, others=0),
    ],
    ids=str,
)
def test_awkward_noise_is_seldom_significant(situation):
    families = {name: simulation.FAMILIES[name] for name in ("lad", "τ 0.75", "huber", "bisquare")}
    for name, outcome in simulation.simulate(situation, families, 120, seed=3).items():
        assert outcome.size <= 0.12, name


def test_false_flags_are_as_rare_as_promised_and_no_rarer():
    share = flags.false_alarms(np.random.default_rng(0), Situation("normal", 200), 600)
    assert 0.025 < share < 0.075


@pytest.mark.parametrize(("tau", "theirs"), [(0.1, 0.0469), (0.5, 0.0346), (0.9, 0.0262)])
def test_engels_intervals_are_near_those_of_quantregs_bootstrap(tau, theirs):
    line = xl.fit(read("engel"), "foodexp ~ income", "quantile", tau).summary.loc["income"]
    assert 0.5 < (line["upper"] - line["lower"]) / (2 * 1.97 * theirs) < 2


@pytest.mark.parametrize(("family", "theirs"), [("bisquare", 0.0445), ("mm", 0.0431)])
def test_the_phone_calls_have_errors_near_those_of_rlm_and_lmrob(family, theirs):
    error = xl.fit(read("phones"), "calls ~ year", family).summary.loc["year", "std err"]
    assert 0.5 < error / theirs < 2


def test_a_price_list_does_not_get_tiny_errors():
    summary = xl.fit(read("price-list"), "LN(Sales) ~ LN(Units) + Channel + Band").summary
    assert summary["std err"].iloc[-1] > 0.0058 / 2  # of quantreg's bootstrap


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("at_list_price", "least"), [(0.15, 0.5), (0.52, 0.25)])
def test_rounding_to_cents_does_not_hide_the_ties_of_a_price_list(seed, at_list_price, least):
    random = np.random.default_rng(seed)
    units = random.integers(5, 200, 400)
    below = round(400 * (0.51 - at_list_price)) if at_list_price < 0.5 else 0
    steps = random.integers(1, 4, 400) * np.where(np.arange(400) < below, 1, -1)
    steps[400 - round(400 * at_list_price) :] = 0
    bills = (3.0137 * units * (1 + 0.05 * steps)).round(2)
    table = pd.DataFrame({"Units": units, "Bill": bills})
    default, resampled = (
        xl.fit(table, "LN(Bill) ~ LN(Units)", nboots=nboots).summary["std err"]
        for nboots in (None, 300)
    )
    assert (default / resampled).between(least, 4).all()


def test_blurred_ties_have_at_least_half_of_the_errors_of_quantregs_bootstrap():
    errors = xl.fit(read("tariffs"), "LN(Bill) ~ LN(kWh) + Meter + Contract").summary["std err"]
    assert (errors > np.array([0.017188669, 0.0022285867, 0.0052006473, 0.0056378701]) / 2).all()


@pytest.mark.parametrize("base", [0, 50])
@pytest.mark.parametrize("place", [0, 0.5, 1])
def test_a_lost_digit_is_flagged_wherever_it_lies_in_a_fan(base, place):
    assert flags.lost_digit_found(np.random.default_rng(0), 300, base, place, 20) >= 0.9


def test_a_price_is_judged_as_a_ratio_where_the_noise_is_lognormal():
    random = np.random.default_rng(0)
    area = np.sort(1500 * random.lognormal(0, 0.35, 2000))
    price = 120 * area * random.lognormal(0, 0.25, 2000)
    price[-1] = 120 * area[-1] / 4  # as a difference, only 3 standard deviations too low
    result = xl.IRLSResiduals(area, price)
    assert result[-1, 2] == approx(np.log(1 / 4) / 0.25, rel=0.1)
    assert np.flatnonzero(result[:, 3]).tolist() == [1999]


def test_a_clean_fan_is_seldom_flagged():
    random = np.random.default_rng(0)
    assert flags.fan_alarms(random, 300, 0, 50) <= 0.12
    assert flags.false_alarms(random, Situation("unequal", 500, x="lognormal"), 30) <= 0.2


def test_a_lost_digit_is_flagged_at_the_narrow_end_of_a_long_table():
    assert flags.lost_digit_found(np.random.default_rng(0), 5000, 50, 0, 10) >= 0.9


def test_ratios_give_the_same_verdicts_in_any_order_and_scale():
    x, y = flags.proportional(np.random.default_rng(0), 4000, 50)
    theirs = xl.IRLSResiduals(x[::-1], 3 * y[::-1])[::-1, 2]
    assert xl.IRLSResiduals(x, y)[:, 2] == approx(theirs, abs=0.05)


def test_a_fan_around_zero_gives_the_same_verdicts_in_any_order_and_units():
    x, y = flags.proportional(np.random.default_rng(0), 4000, 50)
    y -= 200
    theirs = xl.IRLSResiduals(x[::-1], 1000 - 3 * y[::-1])[::-1, 2]
    assert xl.IRLSResiduals(x, y)[:, 2] == approx(-theirs, abs=0.05)


@pytest.mark.parametrize("model", ["y ~ x", "SQRT(y) ~ x", "y ~ x + TIME(x)"])
def test_a_range_stops_at_zero_if_y_does(model):
    random, x = np.random.default_rng(0), np.arange(100)
    table = pd.DataFrame({"x": x, "y": np.abs(5 * np.sin(x / 5) + random.normal(size=100))})
    table.loc[95:, "y"] = 0.2
    assert xl.fit(table, model).predict({"x": [50, 100]}, 0.99)["lower"].min() == 0


def test_the_range_for_a_fitted_value_stops_at_zero_unless_the_line_itself_is_below_it():
    table = pd.DataFrame({"x": range(8), "y": [0.2, 0.1, 0.4, 0.9, 2.2, 3.1, 5.9, 8.3]})
    new = pd.DataFrame({"x": [0, 1.5, 6]})
    ours = xl.fit(table, "y ~ x", "ols", errors="classical").predict(new, 0.95, "fit")
    theirs = ols("y ~ x", table).fit().get_prediction(new).conf_int()
    assert ours["predicted"][0] < 0 < ours["predicted"][1] and theirs[1, 0] < 0
    theirs[1, 0] = 0
    assert ours[["lower", "upper"]].to_numpy() == approx(theirs)


def test_a_range_goes_below_zero_if_y_does_or_a_trend_leads_there():
    x = np.arange(40) ** 1.1
    y = 70 - x + np.random.default_rng(0).normal(size=40)
    far = xl.fit({"x": x, "y": y}, "y ~ x").predict({"x": [100]}, 0.9).iloc[0]
    assert far["lower"] < far["predicted"] < far["upper"] < 0
    near = xl.fit({"x": x, "y": y - 20}, "y ~ x").predict({"x": [49.5]}, 0.9).iloc[0]
    assert near["lower"] < 0 < near["predicted"]


def test_a_level_that_is_merely_noisier_has_no_outliers():
    assert xl.fit(read("noisy-level"), "Got ~ Target + Tool").outliers.empty


def test_mm_does_not_follow_a_typo_in_a_level_of_three_rows():
    result = xl.fit(read("small-level-typo"), "Price ~ Area + Wall", "mm")
    lmrob = [20.382556, 1.9836347, 2.2458011, 1.7485464]
    assert result.coefficients.tolist() == approx(lmrob, rel=1e-3)
    assert result.outliers.index.tolist() == [20]


def conclusions(table, model, family, unit=1.0):
    """What must not depend on how the table is written down."""
    result = xl.fit(table, model, family)
    ranges = result.predict(table.sort_index()[:8], 0.8)
    widths = (ranges["upper"] - ranges["lower"]) / abs(unit)
    return [*result.tests["F"].sort_index(), *widths]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("whole", [False, True])
def test_the_same_data_gives_the_same_answer(family, whole):
    random = np.random.default_rng(2)
    table = pd.DataFrame({"a": random.lognormal(size=151), "b": random.normal(size=151)})
    table["g"] = random.choice(["p", "q", "r"], 151)
    table["y"] = 0.5 * table.a + table.b + (table.g == "q") + random.standard_t(4, 151)
    if whole:
        table["y"] = table.y.round()
    same = approx(conclusions(table, "y ~ a + b + g", family), rel=0.01)
    assert conclusions(table.sample(frac=1, random_state=0), "y ~ a + b + g", family) == same
    assert conclusions(table, "y ~ g + b + a", family) == same
    rebased = table.replace({"g": {"p": "z"}})
    assert conclusions(rebased, "y ~ a + b + g", family) == same
    rescaled = table.assign(y=-1e3 * table.y, a=table.a / 7 + 3)
    assert conclusions(rescaled, "y ~ a + b + g", family, 1e3) == same


def test_the_order_of_terms_does_not_matter_for_ratings():
    first, second = (xl.fit(read("term-order"), m).summary for m in ("y ~ a + b", "y ~ b + a"))
    assert first["std err"].to_dict() == approx(second["std err"].to_dict(), rel=0.01)


def huber_log_line(x, residuals, counted):
    """The spread, by the rounds that docs/technical/equations.md gives."""
    logs = np.log(np.abs(residuals[counted]))
    line = np.full(len(x), np.median(logs))
    for _ in range(10):
        clipped = np.zeros(len(x))
        clipped[counted] = np.clip(logs - line[counted], -1.5, 1.5)
        shift = clipped[counted].mean()
        change = shift + x @ np.linalg.lstsq(x, clipped - shift * counted)[0]
        line += change
        if np.abs(change).max() < 0.01:
            break
    return np.exp(line)


def leverages(x, weights):
    return weights * np.sum(x @ np.linalg.inv(x.T * weights @ x) * x, axis=1)


def test_the_equations_in_the_docs_give_the_default_errors():
    engel = read("engel")
    x, y, n = np.column_stack([np.ones(235), engel.income]), engel.foodexp.to_numpy(), 235
    h = leverages(x, np.ones(n))
    influences = np.linalg.solve(x.T @ x, x.T)
    df = np.sum(influences**2, axis=1) ** 2 / np.sum(influences**4, axis=1)

    result = xl.fit(engel, "foodexp ~ income", "huber")
    r, s = y - x @ result.coefficients, result.facts["scale"]
    reach = 2 * h**0.2 * huber_log_line(x, r, np.abs(r) < 20 * s) / s
    psi, above, below = (np.clip(r / s + step, -1.345, 1.345) for step in (0, reach, -reach))
    bread = s * np.linalg.inv(x.T * ((above - below) / (2 * reach)) @ x)
    meat = x.T * (psi / (1 - leverages(x, psi / (r / s)))) ** 2 @ x
    assert result.covariance.to_numpy() == approx(bread @ meat @ bread)
    assert result.summary["df"].tolist() == approx(df, rel=0.03)

    tau = 0.8
    result = xl.fit(engel, "foodexp ~ income", "quantile", tau)
    r = y - x @ result.coefficients
    off_fit = np.abs(r) > 1e-8
    spread = huber_log_line(x, r, off_fit)
    e, z = np.where(off_fit, r / spread, 0), stats.norm.ppf(tau)
    hall_sheather = (1.959964**2 * 1.5 * stats.norm.pdf(z) ** 2 / (2 * z**2 + 1) / n) ** (1 / 3)
    share = min(2 * hall_sheather, 0.5)
    reach = np.quantile(np.abs(e[off_fit]), share)
    kernel = np.maximum(1 - np.abs(e) / reach, 0)
    trust = off_fit * share / (share + 5 * h)
    density = (trust * kernel + (1 - trust) * kernel[off_fit].mean()) / (reach * spread)
    imbalance = x.T @ (tau - np.where(e > 0, kernel**2 / 2, 1 - kernel**2 / 2))
    bread = np.linalg.inv(x.T * density @ x)
    meat = tau * (1 - tau) * x.T @ x + np.outer(imbalance, imbalance)
    assert result.covariance.to_numpy() == approx(bread @ meat @ bread, rel=1e-5)


@pytest.mark.parametrize("rows", [2, 4])
def test_a_fit_that_passes_through_no_row_has_a_report(rows):
    y = np.random.default_rng(0).normal(size=30 * rows)
    table = pd.DataFrame({"g": [f"level {i % 30}" for i in range(30 * rows)], "y": y})
    summary = xl.fit(table, "y ~ g").summary
    assert summary["std err"].notna().tolist() == [rows > 2] * 30


def test_a_handful_of_rows_gives_no_absurd_error():
    x, y = [1, 2, 3, 4], [11, 17, 13, 19]
    errors = [xl.fit(x, y, family).summary["std err"].iloc[1] for family in ("lad", "ols")]
    assert errors[0] < 10 * errors[1]
