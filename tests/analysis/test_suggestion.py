"""IRLSSuggest: each choice appears where the evidence is, and not elsewhere."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from tools import PROJECT

import irls_xl as xl
from irls_xl.cli.main import main
from irls_xl.core.algebra.design import build_design
from irls_xl.core.diagnostics.goodness_of_fit import LeaveOneOut
from irls_xl.core.families import Normal
from irls_xl.core.solvers.fitting import fit

DOCS = PROJECT / "docs"


def suggested(table, y="y", *others):
    return [line[0] for line in xl.IRLSSuggest(table, y, *others)]


def made_up(formula, n=300, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"a": random.lognormal(size=n), "b": random.uniform(-1, 1, n)})
    return table.assign(y=formula(table.a, table.b, random.normal(size=n)))


@pytest.mark.parametrize(
    ("formula", "model", "family"),
    [
        (lambda a, b, e: a + b + e, "y ~ a + b", "lad"),
        (lambda a, b, e: 2 * np.log(a) + b + e, "y ~ LN(a) + b", "lad"),
        (lambda a, b, e: a + 5 * b**2 + e, "y ~ a + SPLINE(b, 3)", "lad"),
        (lambda a, b, e: a * np.exp(b + e / 3), "LN(y) ~ LN(a) + b", "lad"),
        (lambda a, b, e: np.where(b + e > 0, "yes", "no"), "y ~ a + b", "binomial"),
        (lambda a, b, e: np.floor(np.exp(b / 3 + e - 0.7)), "y ~ a + b", "poisson"),
        (lambda a, b, e: np.round(b / 3 + e), "y ~ a + b", "huber"),
    ],
)
def test_the_shape_and_the_family_that_made_the_table(formula, model, family):
    answers = [suggested(made_up(formula, seed=seed))[:2] for seed in range(10)]
    assert answers.count([model, family]) >= 7


def test_an_unusual_x_that_drags_the_fit_asks_for_mm():
    table = made_up(lambda a, b, e: 5 * b + e, 60).drop(columns="a")
    assert suggested(table)[:2] == ["y ~ b", "lad"]
    table.loc[0, "b"] *= 1000
    assert suggested(table)[:2] == ["y ~ b", "mm"]


def test_leave_one_out_predictions_are_those_of_refits():
    random = np.random.default_rng(0)
    x, new, y = random.normal(size=(25, 2)), random.normal(size=(2, 25)), random.normal(size=25)
    left_out = LeaveOneOut(fit(build_design(x, y), Normal()))
    for options, columns in ((), x.T), ((new,), [*x.T, *new]), ((new[:1], 1), [x[:, 1], new[0]]):
        terms = np.column_stack([np.ones(25), *columns])
        others = [np.linalg.lstsq(np.delete(terms, i, 0), np.delete(y, i))[0] for i in range(25)]
        assert left_out.predictions(*options) == approx(np.vecdot(terms, others))


def test_each_column_that_is_left_out_has_its_reason():
    table = made_up(lambda a, b, e: 50 + a + b + 3 * e)
    table = table.assign(
        Name=[f"n{i}" for i in range(300)],
        Notes=["late", "ill"] * 10 + [None] * 280,
        Flat=1.0,
        Twice=2 * table.a,
        High=np.where(table.y > 52, "high", "low"),
        Copy=np.log(table.y),
        Row=range(300),
        Noise=np.random.default_rng(1).normal(size=300),
        Town=["a", "b"] * 148 + ["c", "d", "e", "f"],
    )
    model, _, *sentences = suggested(table)
    assert model == "y ~ a + b + Noise + LUMP(Town, 5)"
    reasons = {
        "Name": "identifier",
        "Notes": "blank",
        "Flat": "same value",
        "Twice": "already tell it",
    }
    for name, reason in (reasons | {"High": "away", "Copy": "away", "Row": "identifier"}).items():
        assert any(said.startswith(f"{name} is left out") and reason in said for said in sentences)


def test_a_calibration_keeps_the_standard_that_explains_it_so_well():
    standard = np.repeat([1.0, 2, 5, 10, 20], 5)
    signal = 3 * standard + np.random.default_rng(0).normal(0, 0.01, 25)
    assert suggested(pd.DataFrame({"Standard": standard, "y": signal}))[0] == "y ~ Standard"


def test_a_repeating_number_becomes_the_clusters_and_no_slope():
    children = pd.read_csv(DOCS / "children.csv")
    children["Child"] = children["Child"].factorize()[0] + 101
    assert suggested(children, "Distance")[0] == "Distance ~ Sex + Age + CLUSTER(Child)"


def test_a_second_name_for_the_clusters_is_left_out_but_a_category_that_spans_them_stays():
    random, store = np.random.default_rng(0), np.arange(480) // 12
    table = pd.DataFrame({"Store": [f"s{i}" for i in store], "x": random.normal(size=480)})
    table["Manager"] = [f"m{max(i, 1)}" for i in store]  # the first has two stores
    table["Region"] = [f"r{i % 10}" for i in store]
    table["y"] = table.x + 3 * random.normal(size=40)[store] + random.normal(size=480)
    model, family, *reasons = suggested(table)
    assert model in [f"y ~ x + Region + CLUSTER({name})" for name in ("Store", "Manager")]
    assert sum("cannot be tested" in reason for reason in reasons) == 1
    assert xl.fit(table, model, family).summary["std err"].notna().all()
    assert suggested(table, "y ~ x + Manager")[0].startswith("y ~ x + Manager")
    assert xl.fit(table, *suggested(table[["Store", "Manager", "y"]])[:2]).summary.shape[0] == 1


def test_a_series_gets_its_seasons_and_its_date_is_never_bent():
    model = suggested(pd.read_csv(DOCS / "dutch_sales.csv"), "Sales")[0]
    assert model.endswith(" ~ Date + MONTH(Date) + TIME(Date)")
    years = pd.DataFrame({"Year": range(1950, 2020)}).eval("y = (Year - 1980) ** 2 / 50")
    assert "SPLINE" not in suggested(years.assign(y=years.y + np.sin(years.Year**2)))[0]


def test_a_model_keeps_its_terms_and_weights_are_no_predictor():
    table = made_up(lambda a, b, e: a + 5 * b**2 + e).assign(g=["p", "q", "r"] * 100)
    assert suggested(table, "y ~ b + CAT(g, 'q')")[0] == "y ~ SPLINE(b, 3) + CAT(g, 'q')"
    assert suggested(table.eval("w = 2 + b"), "y", "w")[0] == "y ~ a + SPLINE(b, 3) + g"


def test_the_order_of_many_rows_does_not_matter():
    table = made_up(lambda a, b, e: a + 1.2 * b**2 + e, 5000)
    assert suggested(table) == suggested(table.sample(frac=1, random_state=0))


def test_whatever_the_table_the_fit_takes_the_suggestion():
    random = np.random.default_rng(3)
    makers = [
        lambda n: random.normal(size=n),
        lambda n: random.integers(0, random.integers(1, 40), n),
        lambda n: np.where(random.random(n) < 0.4, np.nan, random.lognormal(size=n)),
        lambda n: random.choice([*"abcdefghijklmnopqrstuvwxyz"[: random.integers(1, 27)], None], n),
        lambda n: random.choice(["1", "2", "many", "#N/A"][: random.integers(2, 5)], n),
        lambda n: pd.date_range("2020-01-01", periods=n, freq="MS"),
    ]
    for _ in range(120):
        n = int(random.choice([6, 20, 80]))
        table = pd.DataFrame(
            {f"c{j}": random.choice(makers)(n) for j in range(random.integers(12))}
        )
        table["y"] = random.choice(
            [random.lognormal(size=n), random.permutation(n) % 2, np.arange(n) % 3]
        )
        model, family, *_ = suggested(table)
        assert np.isfinite(xl.IRLSCoeff(table, model, family)).all(), model


def test_the_terminal_fits_the_suggestion(capsys):
    assert main(["fit", str(DOCS / "cars93.csv"), "--y", "Price", "--suggest", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    cars = pd.read_csv(DOCS / "cars93.csv", keep_default_na=False)
    model, family, *_ = suggested(cars, "Price")
    assert (result["model"], result["family"].split(",")[0]) == (model, family)
    assert result["coefficients"] == approx(xl.fit(cars, model, family).coefficients.to_dict())


@pytest.mark.parametrize(("noise", "model"), [(0.03, "y ~ a + b"), (0.12, "y ~ a + b + c")])
def test_a_column_is_left_out_only_if_others_explain_99_percent_of_it(noise, model):
    table = made_up(lambda a, b, e: a + b + e)
    table["c"] = table.b + noise * np.random.default_rng(1).normal(size=len(table))
    assert suggested(table)[0] == model


def test_text_on_a_row_without_y_does_not_make_the_fit_refuse_the_suggestion():
    table = made_up(lambda a, b, e: a + b + e).astype({"b": object})
    table.loc[len(table)] = [1.0, "see note", np.nan]
    assert suggested(table)[0] == "y ~ a"


def test_the_logarithm_of_an_earlier_column_is_left_out():
    table = made_up(lambda a, b, e: a + b + e)
    assert suggested(table.assign(c=np.log(table.a)))[0] == "y ~ a + b"
