"""binomial and poisson against R, whose answers glm.R wrote, and against exact results."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import optimize
from tools import DATA, DOCS

import irls_xl as xl
from irls_xl.analysis.analysis import Settings, analyse
from irls_xl.analysis.predicting import predictions_of
from irls_xl.analysis.remarks import on_family
from irls_xl.cli.main import main
from irls_xl.core.algebra.design import build_design
from irls_xl.core.families import Binomial, Lad, Poisson
from irls_xl.core.inference.named import cr1
from irls_xl.core.solvers.fitting import fit, trace
from irls_xl.sheet.arguments import make_family
from irls_xl.tables.reading import read_table

CASES = json.loads((DATA / "glm.json").read_text())["cases"]
PIMA, MODEL = pd.read_csv(DATA / CASES[0]["file"]), CASES[0]["model"]
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda c: f"{c['model']} {c['weights']}")


def analysis_for(case, param=None, **settings):
    rows = pd.read_csv(DATA / case["file"])
    rows["uneven"] = 1 + (rows.index + 1) % 3
    table = read_table(rows, case["model"], case["weights"] or None)
    if case["exposure"]:
        table = replace(table, exposures=rows[case["exposure"]].to_numpy(float))
    return analyse(table, Settings(make_family(case["family"], param), **settings))


def counts(seed=0, n=80):
    random = np.random.default_rng(seed)
    x = random.uniform(-1.5, 1.5, n)
    return x, random.poisson(np.exp(1.5 + 0.5 * x)).astype(float)


@each(CASES)
def test_maximum_likelihood_is_that_of_glm(case):
    analysis = analysis_for(case, errors="classical")
    deviance, null = case["deviances"]
    assert analysis.fit.coefficients == approx(case["coefficients"], rel=1e-9)
    assert analysis.fit.objective == approx(deviance, rel=1e-9)
    assert analysis.pseudo_r_squared == approx(1 - deviance / null, rel=1e-9)
    assert [line.p for line in analysis.estimates(0.05)] == approx(case["p"], rel=1e-6)
    table = analysis.table
    exposures = None if table.exposures is None else table.exposures[:1]
    first = replace(analysis.read_new(pd.read_csv(DATA / case["file"])[:1]), exposures=exposures)
    [line] = predictions_of(analysis, first, 0.95, "fit").values
    assert line[:3] == approx(case["first_row"], rel=1e-8)


@each(CASES)
def test_each_pass_is_that_of_glm(case):
    analysis = analysis_for(case)
    first, _, third = trace(analysis.design, analysis.family, 2)
    assert [*first.coefficients, first.objective] == approx(case["pass_0"], rel=1e-8)
    assert [*third.coefficients, third.objective] == approx(case["pass_2"], rel=1e-8)
    assert (third.weights * third.regression.weights.row)[:3] == approx(case["weights_2"])


@each(CASES)
def test_standard_errors_are_those_of_sandwich(case):
    for errors in "classical", "hc1", "hc3", "newey-west":
        assert analysis_for(case, errors=errors).covariance.errors == approx(case[errors], rel=1e-6)
    analysis = analysis_for(case)
    assert analysis.covariance.errors == approx(case["hc3"], rel=1e-6)
    clusters = np.arange(1, analysis.design.n + 1) % 8
    assert cr1(analysis.fit.scores(), clusters).errors == approx(case["cr1"], rel=1e-6)


@each([case for case in CASES if "resistant" in case])
def test_the_resistant_fit_is_that_of_glmrob(case):
    analysis = analysis_for(case, 1.345, errors="classical")
    assert analysis.fit.coefficients == approx(case["resistant"], rel=1e-6)
    assert analysis.covariance.errors == approx(case["resistant_errors"], rel=1e-6)


@each([CASES[0], CASES[7]])
def test_the_bootstrap_is_near_the_sandwich_of_r(case):
    assert analysis_for(case, resamples=300).covariance.errors == approx(case["hc3"], rel=0.25)


def test_the_examples_in_the_docs_show_what_r_gives():
    page = (DOCS / "yes-no-and-counts.md").read_text(encoding="utf-8")
    for case in CASES[0], CASES[7]:
        for line in zip(
            analysis_for(case).table.names, case["coefficients"], case["hc3"], strict=True
        ):
            assert "| {} | {:.4f} | {:.4f} |".format(*line) in page
    [line] = xl.IRLSPredict(PIMA, MODEL, [[150, 35, 40]], interval="fit")
    assert line[0] == approx(1 / (1 + np.exp(-np.dot(CASES[0]["coefficients"], [1, 150, 35, 40]))))
    assert "{:.2f}, with a 95% range\nfrom {:.2f} to {:.2f}".format(*line) in page


def test_the_trace_function_shows_the_weights_with_the_trials():
    case = CASES[3]
    lines = xl.IRLSTrace(pd.read_csv(DATA / case["file"]), case["model"], "binomial", Rw="Total")
    assert [line[3] for line in lines[1:4]] == approx(case["weights_2"])
    assert [line[1] for line in lines[-3:]] == approx(case["pass_0"])


def test_the_degrees_of_freedom_are_satterthwaites():
    analysis = analysis_for(CASES[5])
    x = np.column_stack([np.ones(analysis.design.n), analysis.table.x])
    mu = np.exp(x @ CASES[5]["coefficients"])
    a = np.linalg.solve(x.T * mu @ x, x.T * np.sqrt(mu))
    expected = np.sum(a**2, 1) ** 2 / np.sum(a**4, 1)
    assert analysis.covariance.df.each(np.eye(4)) == approx(expected, rel=0.01)


# Separation


def test_firth_adds_a_half_to_each_cell_of_a_table():
    group = [0] * 10 + [1] * 6
    result = xl.fit(group, [1] * 3 + [0] * 7 + [1] * 6)
    base = np.log(3.5 / 7.5)
    assert result.coefficients.tolist() == approx([base, np.log(6.5 / 0.5) - base], rel=1e-7)
    assert "6 rows with certainty" in result.remarks[0]
    assert 1.4 < result.summary["std err"].iloc[1] < 2.2  # Woolf's formula gives 1.6
    rates = xl.IRLSCoeff(group, [2] * 10 + [0] * 6, "poisson")[:, 0]
    assert np.exp(rates.cumsum()) == approx([20.5 / 10, 0.5 / 6], rel=1e-7)


def test_the_unit_of_an_amount_does_not_change_firths_estimate():
    random, group = np.random.default_rng(0), 1.0 * (np.arange(60) < 6)
    y = random.gamma(2, 1, 60) * (1 - group)
    small, large = (xl.fit(group, v, "poisson").summary.iloc[1] for v in (y, (1e11 * y).round()))
    assert small.tolist() == approx(large.tolist(), rel=1e-6)
    assert small["std err"] < 2


def test_firth_maximises_the_penalised_likelihood():
    x, y = np.column_stack([np.ones(12), np.arange(12.0)]), np.arange(12) > 4

    def loss(b):
        eta = x @ b
        information = x.T * (0.25 / np.cosh(eta / 2) ** 2) @ x
        return np.sum(np.logaddexp(0, eta) - y * eta) - np.linalg.slogdet(information)[1] / 2

    best = optimize.minimize(loss, [0, 0], method="Nelder-Mead", tol=1e-10).x
    assert xl.IRLSCoeff(x[:, 1], y * 1.0)[:, 0] == approx(best, rel=1e-6)


def is_separated(x, y, greatest):
    """By linear programming (Konis, 2007)."""
    terms = np.column_stack([np.ones(len(y)), x])
    signs = (y == greatest) * 1.0 - (y == 0)
    ends, inner = (terms * signs[:, None])[signs != 0], terms[signs == 0]
    zeros = np.zeros(len(ends)), np.zeros(len(inner))
    return optimize.linprog(-ends.sum(0), -ends, zeros[0], inner, zeros[1], (-1, 1)).fun < -1e-7


@pytest.mark.parametrize("kind", [Binomial, Poisson])
def test_separation_is_found_just_where_it_is(kind, runs=100):
    random, found = np.random.default_rng(3), 0
    for _ in range(runs):
        n = random.integers(8, 40)
        x = np.column_stack([random.normal(size=n), random.lognormal(size=n), np.arange(n) < 3])
        mu = kind().mean(random.uniform(0, 3) * x[:, 0].clip(-2, 2) - 0.5)
        y = 1.0 * (random.random(n) < mu if kind is Binomial else random.poisson(mu))
        if np.ptp(y):
            design = build_design(x, y)
            separated = fit(design, kind()).regression.separated is not None
            assert separated == is_separated(x, y, kind.greatest)
            found += separated
            assert np.isfinite(fit(design, kind(1.345)).coefficients).all()
    assert 0.1 * runs < found < 0.9 * runs


def test_a_far_x_on_the_right_side_is_no_separation():
    rows = pd.concat([PIMA, PIMA[PIMA.Diabetes == 1][:1].assign(Glucose=9_999_999)])
    assert xl.IRLSCoeff(rows, MODEL)[:, 0] == approx(CASES[0]["coefficients"], rel=1e-8)


# Outliers


def test_a_mistyped_count_is_named_and_resisted():
    x, y = counts()
    clean = xl.IRLSCoeff(x, y, "poisson")
    y[[7, 30]] = 1e6, 90
    plain, resistant = xl.fit(x, y, "poisson"), xl.fit(x, y, "poisson", 1.345)
    assert plain.outliers.index.tolist() == resistant.outliers.index.tolist() == [7, 30]
    assert "drags this fit" in plain.remarks[0] and "1.345" in plain.remarks[0]
    assert resistant.remarks[0].startswith("2 outliers")
    assert resistant.coefficients.to_numpy() == approx(clean[:, 0], abs=0.05)
    assert [line[0] for line in xl.IRLSOutliers(x, y, family="poisson")[1:]] == [8, 31]


def test_a_mistyped_x_is_named():
    assert xl.fit(PIMA, MODEL).outliers.empty
    rows = PIMA.copy()
    rows.loc[0, "Glucose"] = 860
    result = xl.fit(rows, MODEL)
    assert result.outliers.index.tolist() == [0]
    assert result.remarks[0].startswith("An outlier in the predictors drags this fit")


def test_the_order_of_the_rows_and_the_unit_of_an_amount_change_nothing():
    random = np.random.default_rng(1)
    x = random.normal(size=90)
    y = random.gamma(2, np.exp(0.4 * x))
    y[5] *= 40
    one, other = xl.fit(x, y, "poisson"), xl.fit(x[::-1], 1e6 * y[::-1], "poisson")
    assert one.summary.iloc[1].tolist() == approx(other.summary.iloc[1].tolist(), rel=1e-6)
    assert one.outliers.index.tolist() == [5] == (89 - other.outliers.index).tolist()
    ranges = [result.predict([0.5], 0.9).to_numpy()[0, :3] for result in (one, other)]
    assert 1e6 * ranges[0] == approx(ranges[1], rel=1e-6)
    assert one.residuals["fitted"].sum() == approx(y.sum())


# The functions


@pytest.mark.parametrize("family", [None, "logistic", "Binomial"])
def test_a_yes_no_y_means_binomial(family):
    assert xl.IRLSCoeff(PIMA, MODEL, family)[:, 0] == approx(CASES[0]["coefficients"])
    last = xl.IRLSReport(PIMA, MODEL, family)[-1]
    assert last[:2] == ["family", "binomial"] and "Diabetes is 1" in last[-1]
    assert xl.IRLSTest(PIMA, MODEL, family)[1][3] < 1e-4


def test_a_named_family_and_the_real_statistics_functions_stay_as_they_are():
    assert xl.IRLSCoeff(PIMA, MODEL, "lad") == approx(xl.LADRegCoeff(PIMA, MODEL))
    assert xl.fit(PIMA, "BMI ~ Age").facts["family"] == "lad"
    assert xl.fit(PIMA, "BMI ~ Age", "logistic").facts["family"] == "logistic"


def test_the_event_is_named_by_its_word():
    table = replace(read_table(PIMA, MODEL), outcomes=("No", "Yes"))
    assert 'Diabetes is "Yes"' in str(on_family(analyse(table, Settings(Binomial()))))


def test_a_new_outcome_is_0_or_1_unless_one_of_them_is_nearly_sure():
    lines = xl.IRLSPredict(PIMA, MODEL, [[50, 20, 21], [130, 35, 40], [199, 47, 63]])
    assert lines[:, 1:3].tolist() == [[0, 0], [0, 1], [1, 1]]


def test_families_are_compared_by_their_held_out_means():
    lines = xl.IRLSCompare(PIMA, MODEL)
    assert lines[0] == ["term", "binomial", "binomial 1.345", "binomial 2", "ols"]
    assert [line[2] for line in lines[1:5]] == approx(CASES[0]["resistant"], rel=1e-6)
    seen = np.abs(xl.IRLSResiduals(PIMA, MODEL)[:, 1]).mean()
    assert seen < lines[5][1] < 1.1 * seen


@pytest.mark.parametrize(
    ("y", "family", "message"),
    [
        ([1, None, 2, -3, 4], "poisson", "row 5 of Sold is -3"),
        ([0, 0.5, 1.2, 1, 0], "binomial", "row 4 of Sold is 1.2"),
        ([0] * 5, "poisson", "Sold is 0 in every usable row"),
        ([1] * 5, "binomial", "Sold is 1 in every usable row"),
    ],
)
def test_a_bad_y_is_named(y, family, message):
    for function in xl.IRLSCoeff, xl.IRLSReport, xl.IRLSTrace:
        with pytest.raises(xl.CellError, match=message):
            function(["Day", 1, 2, 3, 4, 6], ["Sold", *y], family)


def test_what_has_no_meaning_is_refused():
    table = replace(read_table(*counts()), exposures=np.ones(80))
    for family in Lad(), Binomial():
        with pytest.raises(xl.CellError, match="#VALUE! EXPOSURE needs the family poisson"):
            _ = analyse(table, Settings(family)).fit
    with pytest.raises(xl.CellError, match="AVERAGE"):
        xl.IRLSLocation([1, 2, 3], "poisson")
    with pytest.raises(xl.CellError, match="fitted mean"):
        xl.IRLSWeight(1, "binomial")


def test_the_terminal_fits_draws_and_saves(tmp_path, capsys):
    outputs = ["--plot", str(tmp_path / "a.png"), "--out", str(tmp_path / "a.xlsx")]
    main(["fit", str(DATA / CASES[0]["file"]), "--model", MODEL, "--json", *outputs])
    answer = json.loads(capsys.readouterr().out)
    assert list(answer["coefficients"].values()) == approx(CASES[0]["coefficients"])
    assert answer["family"] == "binomial"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_resistant_fit_that_gives_up_on_the_overlap_stays_finite():
    random = np.random.default_rng(1)
    for _ in range(40):
        x = random.normal(size=(15, 2))
        y = 1.0 * (random.random(15) < Binomial().mean(x[:, 0]))
        assert np.abs(xl.IRLSCoeff(x, y, "binomial", 1.345)).max() < 30


def test_a_remark_says_when_the_resistant_fit_does_not_suit_y():
    x, y = counts()
    assert "varies far more" not in " ".join(xl.fit(x, y, "poisson", 1.345).remarks)
    assert "varies far more" in " ".join(xl.fit(x, 1000 * y, "poisson", 1.345).remarks)
