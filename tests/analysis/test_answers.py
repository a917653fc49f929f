"""Predictions, tests and comparisons, against statsmodels, HiGHS and simulation."""

import json
import math

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from reference import X, Y, flat, highs, with_ones
from scipy import stats
from tools import FILES, PROJECT

import irls_xl as xl
from benchmarks import coverage, power
from irls_xl.cli.main import main
from irls_xl.sheet.declare import evaluate
from irls_xl.tables.cells import MostlyNumbers

CARS_FILE = PROJECT / "docs" / "cars93.csv"
CARS = pd.read_csv(CARS_FILE).rename(columns={"Luggage.room": "Luggage"})
TABLE = [list(CARS.columns), *CARS.values.tolist()]
MODEL = "LN(Price) ~ Horsepower + Luggage + Type + Origin"
THEIR_MODEL = MODEL.replace("LN", "np.log")
NEW = pd.DataFrame(
    {
        "Origin": ["USA", "non-USA"],
        "Type": ["Small", "Large"],
        "Luggage": [12, 9],
        "Horsepower": [90, 420],
    }
)
NEW_ROWS = [list(NEW.columns), *NEW.values.tolist()]


def in_a_sheet(name, *arguments):
    return evaluate(name, arguments, lambda error: error.code)


@pytest.mark.parametrize("weights", [None, "Weight"])
def test_least_squares_bands_and_tests_agree_with_statsmodels(weights):
    cars = CARS.dropna(subset="Luggage")
    theirs = smf.wls(THEIR_MODEL, cars, weights=cars.Weight if weights else 1).fit()
    band = theirs.get_prediction(NEW).summary_frame(0.2)[["mean", "mean_ci_lower", "mean_ci_upper"]]
    options = "ols", None, True, weights
    ours = xl.IRLSPredict(TABLE, MODEL, NEW_ROWS, *options, 0.8, "Fit", "classical")
    assert np.isnan(ours[0]).all()
    assert ours[1:, :3] == approx(np.exp(band.to_numpy()))
    assert ours[1:, 3].tolist() == [0, 1]

    heading, *terms, everything = xl.IRLSTest(TABLE, MODEL, *options, "classical")
    anova = sm.stats.anova_lm(theirs, typ=2)
    assert heading == ["term", "df", "F", "p-value"]
    assert [line[0] for line in terms] == ["Horsepower", "Luggage", "Type", "Origin"]
    for name, *numbers in terms:
        assert numbers == approx(anova.loc[name, ["df", "F", "PR(>F)"]].tolist(), rel=1e-8)
    assert everything[1:] == approx([theirs.df_model, theirs.fvalue, theirs.f_pvalue], rel=1e-8)


@pytest.mark.parametrize("family", ["lad", "huber", "mm"])
def test_a_test_of_one_coefficient_is_its_line_in_the_report(family):
    *_, t, p, _, _ = xl.IRLSReport(TABLE, MODEL, family)[2]
    assert xl.IRLSTest(TABLE, MODEL, family)[1] == ["Horsepower", 1, approx(t * t), approx(p)]
    _, *limits, _ = xl.IRLSPredict(X, Y, [[0, 0]], family, interval="fit")[0]
    assert np.mean(limits) == approx(xl.IRLSCoeff(X, Y, family)[0, 0])
    assert limits[1] - limits[0] >= np.diff(xl.IRLSReport(X, Y, family)[1][-2:])[0] * 0.999


def test_the_base_level_does_not_change_a_test_or_a_prediction():
    other = MODEL.replace("Type", "CAT(Type, 'Small')")
    assert xl.IRLSTest(TABLE, other, "huber")[3][2] == approx(
        xl.IRLSTest(TABLE, MODEL, "huber")[3][2]
    )
    first, second = (
        xl.IRLSPredict(TABLE, model, NEW_ROWS, "ols")[1:, 0] for model in (MODEL, other)
    )
    assert first == approx(second)


def test_a_level_on_two_rows_is_left_out_of_its_test():
    random = np.random.default_rng(0)
    rows = zip(random.normal(size=62), ["a", "b", "c"] * 20 + ["z", "z"], strict=True)
    table = [["y", "level"], *map(list, rows)]
    _, df, _, p = xl.IRLSTest(table, "y ~ level")[1]
    assert (df, 0 < p < 1) == (2, True)
    ranges = xl.IRLSPredict(table, "y ~ level", [["level"], ["b"], ["z"]], interval="fit")
    assert np.isnan(ranges[1:, 1]).tolist() == [False, True]


@pytest.mark.parametrize(
    ("noise", "family"), [("skewed", "lad"), ("5% outliers", "ols"), ("unequal", "huber")]
)
def test_ranges_cover_what_they_say(noise, family):
    """A quick version of `python -m benchmarks coverage`."""
    shares = coverage.coverage(np.random.default_rng(0), noise, 100, family, runs=120)
    assert shares.mean(axis=1) == approx([0.8, 0.95], abs=0.03)
    assert shares[0] == approx(0.8, abs=0.06)


def test_a_range_on_many_rows_is_the_noises_own_quantiles():
    random = np.random.default_rng(0)
    x = random.uniform(0, 2, 40_000)
    y = 9 * x + np.exp(x) * random.exponential(size=len(x))
    for place, (_, lower, upper, _) in zip(
        [0.4, 1.6], xl.IRLSPredict(x, y, [0.4, 1.6], level=0.8), strict=True
    ):
        assert (np.array([lower, upper]) - 9 * place) / np.exp(place) == approx(
            stats.expon.ppf([0.1, 0.9]), rel=0.05, abs=0.04
        )


def test_ranges_allow_for_a_fit_with_many_terms_and_for_few_rows():
    random, covered = np.random.default_rng(0), {(40, 12): [], (14, 1): []}
    for (n, k), shares in covered.items():
        for _ in range(150):
            x, y = random.normal(size=(n + 30, k)), random.normal(size=n + 30)
            _, lower, upper, _ = xl.IRLSPredict(x[:n], y[:n], x[n:], level=0.9).T
            shares.append(np.mean((lower <= y[n:]) & (y[n:] <= upper)))
        assert np.mean(shares) == approx(0.9, abs=0.04)


def test_six_standards_get_the_normal_theory_range_and_are_told_so():
    x, y = np.array([0, 1, 2, 5, 10, 20.0]), np.array([0.02, 0.11, 0.19, 0.52, 0.98, 2.03])
    theirs = sm.OLS(y, with_ones(x)).fit().get_prediction([[1, 7.0]]).summary_frame()
    limits = theirs[["mean", "obs_ci_lower", "obs_ci_upper"]].to_numpy()
    assert xl.IRLSPredict(x, y, [7], "ols")[:, :3] == approx(limits)
    assert np.isfinite(xl.IRLSPredict(x, y, [7])).all()
    assert "assumes normal noise" in str(xl.IRLSReport(x, y))
    assert xl.fit(x, y).predict([7], 0.95).attrs["range"] == "normal theory"
    assert xl.fit(x, y).predict([7], 0.8).attrs["range"] == "distribution-free"


def test_a_noisy_level_gets_a_range_of_its_own():
    random, inside = np.random.default_rng(0), []
    levels = np.arange(60) >= 50
    for _ in range(150):
        x = np.column_stack([random.uniform(0, 10, 60), levels])
        y, new_y = x[:, 0] + np.where(levels, 6, 1) * random.normal(size=(2, 60))
        _, lower, upper, _ = xl.IRLSPredict(x, y, x, level=0.8).T
        inside.append((lower <= new_y) & (new_y <= upper))
    shares = np.mean(inside, axis=0)
    assert (shares[levels].mean(), shares[~levels].mean()) == approx((0.8, 0.8), abs=0.06)


def test_a_row_can_be_outside_although_each_of_its_values_is_inside():
    x = [[i, i + i % 2] for i in range(30)]
    ours = xl.IRLSPredict(x, np.cos(np.arange(30)), [[10, 10.5], [2, 27], [-0.1, 0.4], x[0]])
    assert ours[:, 3].tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([["Type", *NEW.columns[[0, 2, 3]]], ["Bus", "USA", 1, 1]],), "Bus"),
        ((NEW_ROWS, None, None, None, None, 95), "level must be above 0 and below 1"),
        ((NEW_ROWS, None, None, None, None, None, "both"), "one of new, fit"),
    ],
)
def test_a_bad_prediction_names_its_cause(arguments, message):
    with pytest.raises(xl.CellError, match=message):
        xl.IRLSPredict(TABLE, MODEL, *arguments)


def test_the_quantile_report_is_a_report_for_each_tau():
    heading, *lines = xl.QuantRegReport(TABLE, MODEL, [0.25, 0.75], None, None, 0.1, 50, 7)
    assert heading == ["tau", *xl.IRLSReport(X, Y)[0]]
    for tau, block in (0.25, lines[:8]), (0.75, lines[8:16]):
        report = xl.IRLSReport(TABLE, MODEL, "quantile", tau, None, None, 0.1, 50, 7)
        assert block == [[tau, *line] for line in report[1:9]]
    tests = [(line[1], line[4]) for line in lines[16:]]
    assert tests == [("Horsepower", 1), ("Luggage", 1), ("Type", 4), ("Origin", 1)]


def test_equal_slopes_on_many_rows_match_theory():
    random = np.random.default_rng(1)
    x, y, taus = random.normal(size=30_000), random.normal(size=30_000), np.array([0.2, 0.6])
    y *= 1 + 0.03 * x
    slopes = [highs(x, y, tau)[1][1] for tau in taus]
    steps = np.array([-1, 1]) / stats.norm.pdf(stats.norm.ppf(taus))
    variance = steps @ (np.minimum.outer(taus, taus) - np.outer(taus, taus)) @ steps / len(x)
    ours = stats.norm.isf(xl.QuantRegReport(x, y, taus)[-1][6] / 2)
    assert ours == approx(abs(np.diff(slopes)[0]) / variance**0.5, rel=0.1)


def test_joint_tests_seldom_reject_the_truth_and_find_an_effect():
    """A quick version of `python -m benchmarks power`."""
    random = np.random.default_rng(0)
    for draw, p_value, effect in (
        (power.category, power.category_p, 2),
        (power.fan, power.equal_slopes_p, 6),
    ):
        assert np.mean([p_value(*draw(random, "heavy", 100, 0)) < 0.05 for _ in range(80)]) <= 0.1
        assert (
            np.mean([p_value(*draw(random, "normal", 100, effect)) < 0.05 for _ in range(20)]) > 0.6
        )


def test_one_quantile_has_nothing_to_be_equal_to():
    assert xl.QuantRegReport(X, Y, [0.5, 0.5])[-1][:7] == ["equal at all taus", "x2", *[""] * 5]


def test_outliers_are_listed_worst_first_with_what_they_do():
    random = np.random.default_rng(0)
    x = np.linspace(0, 10, 40)
    y = np.exp(1 + x / 4 + 0.02 * random.normal(size=40))
    y[7] *= 9
    y[20] *= 1.2
    x[30] *= 100
    table = [
        ["Name", "x", "y"],
        *([f"={i}", a, b] for i, (a, b) in enumerate(zip(x, y, strict=True))),
    ]
    heading, far_x, far_y, mild = xl.IRLSOutliers(table, "LN(y) ~ x")
    assert heading == ["row", "id", "y", "expected", "standardised", "leverage", "drags the fit"]
    assert [line[:2] for line in (far_x, far_y, mild)] == [[32, "=30"], [9, "=7"], [22, "=20"]]
    assert far_y[2:4] == approx([y[7], np.exp(1 + x[7] / 4)], rel=0.02)
    assert (far_x[5] > 1000, mild[5] < 1) == (True, True)
    assert [far_x[6], far_y[6]] == ["yes, even lad", "least squares only"]
    assert [line[6] for line in xl.IRLSOutliers(TABLE, "Price ~ Horsepower + Type")[1:2]] == ["no"]
    assert xl.IRLSOutliers(X, Y)[1:] == [["none", *[""] * 6]]


def test_on_ten_rows_cross_validation_leaves_one_out():
    x, y, weights = np.array(X[:10]), np.ravel(Y[:10]), np.linspace(1, 2, 10)
    heading, *coefficients, mean, median = xl.IRLSCompare(x, y, "OLS; quantile 0.3", True, weights)
    assert heading == ["term", "ols", "quantile 0.3"]
    ols = sm.WLS(y, with_ones(x), weights).fit()
    assert [line[1] for line in coefficients] == approx(ols.params)
    misses = np.zeros((2, 10))
    for row in range(10):
        rest = np.arange(10) != row
        fits = (
            sm.WLS(y[rest], with_ones(x[rest]), weights[rest]).fit().params,
            highs(x[rest], y[rest], 0.3, weights[rest])[1],
        )
        misses[:, row] = np.abs(y[row] - np.dot(fits, with_ones(x)[row]))
    assert mean[1:] == approx(np.average(misses, axis=1, weights=weights), rel=1e-5)
    assert median[1:] == approx(
        np.quantile(misses, 0.5, axis=1, weights=weights, method="inverted_cdf"), rel=1e-5
    )


def test_a_comparison_prefers_the_robust_and_survives_a_family_that_fails():
    x, y = pd.read_csv(FILES / "leverage-typo.csv").to_numpy().T
    heading, *_, (_, ols, lad, _, mm) = xl.IRLSCompare(x, y)
    assert (heading[1:], mm < min(ols, lad) / 5) == (["ols", "lad", "huber", "mm"], True)
    random = np.random.default_rng(7)
    lines = xl.IRLSCompare(
        random.normal(size=(7, 3)), random.normal(size=7), [["cauchy", None, "ols"]]
    )
    assert [math.isnan(cell) for cell in lines[1][1:]] == [True, False]
    with pytest.raises(xl.CellError, match="hubert"):
        xl.IRLSCompare(X, Y, "lad, hubert")


def test_a_result_from_python_says_what_the_formulas_say():
    result = xl.fit(CARS.set_index("Make"), MODEL, "huber")
    formula = xl.IRLSPredict(TABLE, MODEL, NEW_ROWS, "huber", level=0.9)[1:]
    assert result.predict(NEW, level=0.9).to_numpy() == approx(formula)
    assert result.predict(NEW).tolist() == approx(formula[:, 0])
    assert result.tests.loc["Type"].tolist() == approx(xl.IRLSTest(TABLE, MODEL, "huber")[3][1:])
    assert np.diag(result.covariance) == approx(result.summary["std err"].to_numpy() ** 2)
    prices = xl.fit(CARS.set_index("Make"), "Price ~ Horsepower")
    assert "Mercedes-Benz 300E" in prices.outliers.index


def test_the_command_predicts_and_writes_a_workbook_of_values(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    CARS.replace({"Small": "=Small", "Acura Integra": "=1+1"}).to_csv("cars.csv", index=False)
    NEW.replace({"Small": "=small"}).to_csv("new.csv", index=False)
    command = ["fit", "cars.csv", "--model", MODEL, "--family", "ols", "--predict", "new.csv"]
    command += ["--errors", "classical"]
    assert main([*command, "--level", "0.8", "--json", "--id", "Make", "--out", "out.xlsx"]) == 0
    answer = json.loads(capsys.readouterr().out)
    theirs = smf.ols(THEIR_MODEL, CARS.dropna(subset="Luggage")).fit()
    assert [row["predicted"] for row in answer["predictions"]] == approx(
        np.exp(theirs.predict(NEW)).tolist()
    )
    assert answer["tests"]["all terms"]["f"] == approx(theirs.fvalue)

    book = openpyxl.load_workbook("out.xlsx")
    assert {"Report", "Statistics", "Rows", "Predictions"} <= set(book.sheetnames)
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    rows = list(book["Rows"].values)[3:]
    assert (len(rows), rows[0][1]) == (93, "=1+1")
    fitted = [row[-4] for row in rows if row[-1] != "skipped for a blank"]
    assert fitted == approx(np.exp(theirs.fittedvalues).tolist())
    assert book["Predictions"]["G4"].value == approx(answer["predictions"][0]["lower"])

    assert main([*command, "--out", "out.xlsx"]) == 1
    assert "--force" in capsys.readouterr().err
    assert main(command) == 0
    printed = capsys.readouterr().out
    assert ("Does each term matter?" in printed, "95% ranges" in printed) == (True, True)


def test_the_matrix_functions_agree_with_statsmodels():
    x = CARS[["Horsepower", "Weight", "MPG.city"]].to_numpy(float)
    weights, y = CARS.Price.to_numpy(), np.log(CARS.Price.to_numpy())
    assert xl.DESIGN(x) == approx(with_ones(x))
    assert flat(xl.LEVERAGE(x)) == approx(
        sm.OLS(y, with_ones(x)).fit().get_influence().hat_matrix_diag
    )
    theirs = sm.OLS(y, x).fit()
    assert xl.Reg0Coeff(x, y) == approx(np.column_stack([theirs.params, theirs.bse]))
    for j in 1, 2, 3:
        one, others = x[:, j - 1], with_ones(np.delete(x, j - 1, axis=1))
        assert xl.VIF(x, j) == approx(1 / (1 - sm.OLS(one, others).fit().rsquared))
        assert xl.WVIF(x, weights, j) == approx(
            1 / (1 - sm.WLS(one, others, weights).fit().rsquared)
        )
    with pytest.raises(xl.CellError, match="only 3 predictors"):
        xl.VIF(x, 4)


def test_merge_keeps_text_and_blanks_and_passes_errors_on():
    left, right = [["a", "b"], [1, None], [2, "007"]], [["=c"], [5]]
    assert in_a_sheet("MERGE", left, right) == [["a", "b", "=c"], [1, "", 5], [2, "007", ""]]
    assert in_a_sheet("MERGE", left, [["#N/A"], [5]]) == [["#N/A"]]
    assert in_a_sheet("DESIGN", left) == [[""] * 3, [""] * 3, [1, 2, 7]]
    merged = xl.MERGE([["Color"], *([a] for a, _ in X)], [["Quality"], *([b] for _, b in X)])
    assert flat(xl.LADRegCoeff(merged, [["y"], *Y])) == approx([23 / 3, 13 / 3, 25 / 9])


CODES = [[1.0, "007"], [2.0, "1E3"], [3.0, 7.0]]


@pytest.mark.parametrize(
    "codes",
    [
        CODES,
        np.array(CODES, object),
        pd.DataFrame(CODES),
        MostlyNumbers(np.array([[1.0, 0], [2, 0], [3, 7]]), {3: "007", 4: "1E3"}),
    ],
    ids=["rows", "array", "pandas", "packed"],
)
def test_merge_keeps_text_that_looks_like_a_number(codes):
    merged = xl.MERGE(np.array([4.0, 6.0, 5.0]), codes)
    assert merged == [[4, 1, "007"], [6, 2, "1E3"], [5, 3, 7]]
    assert xl.DESIGN(merged).tolist() == [[1, 4, 1, 7], [1, 6, 2, 1000], [1, 5, 3, 7]]


def test_one_row_of_two_coefficients_needs_con():
    line = pd.read_csv(FILES / "line.csv")
    block = xl.RegCoeff(line.x, line.y, False)
    with pytest.raises(xl.CellError, match=r"#VALUE!.*Give con"):
        xl.RegPredC(10, block)
    assert xl.RegPredC(10, block, False) == approx(10 * (line.x @ line.y) / (line.x @ line.x))
    assert xl.RegPredCC(10, [[1, 2]], True) == 21
    with pytest.raises(xl.CellError, match="2 coefficients when con is FALSE, but there are 3"):
        xl.RegPredC([[1, 2]], [1, 2, 3], False)


def test_a_block_of_coefficients_gives_a_column_for_each():
    assert xl.RegPredC([10, 100, 7], [[1, 2, 3], [4, 5, 6]])[:2].tolist() == [
        [41, 52, 63],
        [401, 502, 603],
    ]
    assert xl.RegPredC([10, 100], [[4, 5, 6]], False).tolist() == [[40, 50, 60], [400, 500, 600]]
