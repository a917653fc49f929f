"""MM-estimates against robustbase, and the outlier flags and remarks that rest on them.

files/hbk.csv (Hawkins, Bradu and Kass, 1984), starsCYG.csv and wood.csv (Rousseeuw and Leroy,
1987) are as in R's robustbase. The answers are those of its lmrob with 5,000 subsets.
"""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from reference import X, Y, flat, highs, with_ones
from scipy import stats
from tools import FILES

import irls_xl as xl
from benchmarks import flags
from benchmarks.situations import Situation
from irls_xl.cli.main import main
from irls_xl.core.families import FAMILIES

LMROB = {
    "hbk": ([-0.189616, 0.085274, 0.041013, -0.053713], 0.789173, [*range(1, 11)]),
    "starsCYG": ([-4.969388, 2.253161], 0.471458, [11, 20, 30, 34]),
    "wood": (
        [0.378389, 0.216512, -0.080768, -0.563887, -0.398165, 0.604639],
        0.013517,
        [4, 6, 8, 19],
    ),
    "stackloss": ([-41.524616, 0.938845, 0.579553, -0.112922], 1.912355, [21]),
    "prices": ([2.062918, 4.853728, 3.713345], 6.741933, []),
}


def data(name):
    if name == "prices":
        return np.array(X), np.ravel(Y)
    if name == "stackloss":
        table = sm.datasets.stackloss.load_pandas()
        return table.exog.to_numpy(), table.endog.to_numpy()
    values = pd.read_csv(FILES / f"{name}.csv").to_numpy(float)
    return values[:, :-1], values[:, -1]


def lines(*arguments):
    return {line[0]: line for line in xl.IRLSReport(*arguments)}


def flagged(*arguments):
    return (np.flatnonzero(xl.IRLSResiduals(*arguments)[:, 3]) + 1).tolist()


@pytest.mark.parametrize("name", LMROB)
def test_mm_agrees_with_lmrob_in_any_order_and_units(name):
    (x, y), (coefficients, scale, ignored) = data(name), LMROB[name]
    assert flat(xl.IRLSCoeff(x, y, "mm")) == approx(coefficients, abs=2e-5)
    assert lines(x, y, "mm")["scale"][1] == approx(scale, rel=1e-4)
    last_weights = [line[-1] for line in xl.IRLSTrace(x, y, "mm")[1 : len(y) + 1]]
    assert [row for row, weight in enumerate(last_weights, 1) if not weight] == ignored
    order = np.random.default_rng(0).permutation(len(y))
    moved = xl.IRLSCoeff(x[order] * 1e-4, y[order] * 1e-4, "mm")[1:]
    assert flat(moved) == approx(coefficients[1:], abs=2e-5)


def test_pass_0_is_the_s_estimate():
    x, y = data("starsCYG")
    e = (y - with_ones(x) @ xl.IRLSCoeff(x, y, "mm", iter=0)[:, 0]) / LMROB["starsCYG"][1]
    loss = sm.robust.norms.TukeyBiweight(1.54764)
    assert loss.rho(e).sum() / loss.rho(np.array([9.0]))[0] == approx((47 - 2) / 2, rel=1e-5)
    assert loss.psi(e) @ with_ones(x) == approx(0, abs=0.01)


@pytest.mark.parametrize(("n", "levels"), [(60, 6), (3000, 40), (30_000, 3)])
def test_mm_withstands_bad_leverage_among_categories(n, levels):
    random = np.random.default_rng(n)
    x = np.column_stack([random.normal(size=n), np.eye(levels)[np.arange(n) % levels, 1:]])
    truth = np.array([1, 4, *random.normal(0, 9, levels - 1)])
    y = with_ones(x) @ truth + 0.1 * random.normal(size=n)
    x[: n // 5, 0] += 30
    assert flat(xl.IRLSCoeff(x, y, "mm")) == approx(truth, abs=0.2)
    assert set(range(1, n // 5 + 1)) <= set(flagged(x, y))


def test_mm_does_not_collapse_on_a_few_heavy_rows():
    x, y = data("prices")
    assert lines(x, y, "mm", None, True, 10.0 ** np.arange(11))["scale"][1] > 0.1


@pytest.mark.parametrize("family", FAMILIES)
def test_the_flags_are_the_same_whatever_the_family(family):
    assert flagged(*data("hbk"), family) == LMROB["hbk"][2]


@pytest.mark.parametrize("typo", [1100, 1e6, 999_999_999])
@pytest.mark.parametrize("family", ["lad", "huber", "t", "ols"])
def test_a_mistyped_x_is_flagged_and_said_to_drag(family, typo):
    x, y = data("leverage-typo")
    x[9] = typo
    assert flagged(x, y, family) == [10]
    said = lines(x, y, family)["rows used"][-1]
    assert ("outlier in the predictors drags this fit: row 10." in said, "mm" in said) == (
        True,
        True,
    )
    assert flat(xl.IRLSCoeff(x, y, "mm")) == approx([33.46, 1.991], rel=1e-3)
    assert lines(x, y, "mm")["rows used"][-1] == "1 outlier: row 10."


def test_pandas_and_the_terminal_say_the_same_in_their_own_row_numbers(capsys):
    path = FILES / "leverage-typo.csv"
    frame = pd.read_csv(path).rename(index=lambda row: f"house {row + 1}")
    assert "drags this fit: row house 10." in repr(xl.fit(frame.Area, frame.Price))
    assert main(["fit", str(path), "--y", "Price"]) == 0
    assert "drags this fit: row 11." in capsys.readouterr().out
    assert main(["fit", str(path), "--y", "Price", "--json"]) == 0
    [row] = json.loads(capsys.readouterr().out)["pulling_hardest"]
    assert (row["row"], row["outlier"], row["drags"]) == (11, True, "yes, even lad")
    assert row["fitted"] == approx(highs(frame[["Area"]], frame.Price)[1] @ [1, 1100])


@pytest.mark.parametrize(("family", "param"), [("lp", 1.5), ("logistic", None), ("ols", None)])
def test_families_that_follow_an_outlier_say_so(family, param):
    x, y = data("prices")
    assert lines(x, y, family, param)["family"][-1] == ""
    many = np.random.default_rng(0).normal(size=(500, 2))
    many[0, 1] = 8
    assert "follows a large enough outlier" in lines(*many.T, family, param)["family"][-1]
    y[5] = 1e5
    assert "outlier in y drags this fit: row 6." in lines(x, y, family, param)["rows used"][-1]
    assert lines(x, y)["rows used"][-1] == "1 outlier: row 6."
    assert "outlier" not in lines(x, y)["family"][-1]


def test_t_gives_way_to_three_outliers_in_ten_and_says_so():
    x, y, _ = Situation("normal", 100).draw(np.random.default_rng(0))
    y[:30] += 500
    assert "outlier in y drags this fit" in lines(x, y, "t")["rows used"][-1]
    assert lines(x, y, "bisquare")["rows used"][-1].startswith("30 outliers")
    assert xl.QuantRegReport(x, y, 0.5)[-2][-1].startswith("An outlier in y drags")


def test_a_far_row_that_lies_on_the_line_is_no_outlier():
    x, y = data("leverage-typo")
    y[9] = 33.46 + 1.991 * 1100
    assert lines(x, y)["rows used"][-1] == ""


def test_precise_rows_are_judged_by_their_own_spread():
    table = pd.read_csv(FILES / "inverse-variance.csv")
    assert flagged(table.conc, table.signal, "huber", None, True, table.w) == [5]


def test_a_count_does_not_make_a_row_an_outlier():
    x, y, _ = Situation("normal", 100).draw(np.random.default_rng(0))
    y[3] += 8
    assert flagged(x, y, "lad", None, True, np.where(np.arange(100) % 5, 1, 400)) == [4]


def test_the_standardised_residual_is_studentised():
    x, y, _ = Situation("normal", 500).draw(np.random.default_rng(0))
    x[0, 0] += 60  # a good row, which the fit follows halfway
    y[0] += 120 + 2
    fitted, residuals, standardised, _ = xl.IRLSResiduals(x, y).T
    assert fitted == approx(with_ones(x) @ highs(x, y)[1])
    assert residuals == approx(y - fitted)
    robust = sm.RLM(y, with_ones(x), sm.robust.norms.TukeyBiweight()).fit()
    plain = sm.OLS(y, with_ones(x)).fit()
    deviations = np.sqrt(plain.scale * (1 - plain.get_influence().hat_matrix_diag))
    assert standardised == approx(robust.resid / deviations, rel=0.08, abs=0.02)


def test_a_row_four_deviations_out_is_flagged_and_one_at_three_is_not():
    noise = np.random.default_rng(1).permutation(stats.norm.ppf(np.arange(1, 199) / 199))
    assert flagged(np.arange(200) % 7, [*noise, 3.3, 4.2]) == [200]


@pytest.mark.parametrize(
    "situation",
    [
        Situation("normal", 11),
        Situation("normal", 60, weights="counts"),
        Situation("normal", 60, weights="1/variance"),
        Situation("ratings", 400),
        Situation("unequal", 300),
    ],
    ids=str,
)
def test_clean_data_is_seldom_flagged(situation):
    assert flags.false_alarms(np.random.default_rng(0), situation, 100) <= 0.13


def test_a_cluster_of_bad_leverage_points_is_found():
    assert flags.cluster_found(np.random.default_rng(0), 50, 3, 40) >= 0.95
