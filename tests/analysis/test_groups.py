"""Groups are found from evidence, shown as model text, and never from a heading."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from tools import FILES, PROJECT

import irls_xl as xl

CHILDREN = pd.read_csv(PROJECT / "docs" / "children.csv")


def clusters_in(table, model, **options):
    said = " ".join(xl.fit(table, model, "ols", **options).remarks)
    return said.partition("CLUSTER(")[2].partition(")")[0].strip() or None


def test_found_groups_give_what_their_shown_model_gives_and_can_be_switched_off():
    found = xl.fit(CHILDREN, "Distance ~ Age + Sex")
    [shown] = [said.partition("fitted as ")[2] for said in found.remarks if "fitted as" in said]
    assert shown == "Distance ~ Age + Sex + CLUSTER(Child)."
    assert found.summary.to_numpy() == approx(xl.fit(CHILDREN, shown[:-1]).summary.to_numpy())
    alone = xl.fit(CHILDREN.drop(columns="Child"), "Distance ~ Age + Sex").summary
    independent = xl.fit(CHILDREN, "Distance ~ Age + Sex", errors="independent").summary
    assert independent.to_numpy() == approx(alone.to_numpy())
    assert xl.LADRegCoeffSE(CHILDREN, "Distance ~ Age + Sex")[:, 0] == approx(alone["std err"])


@pytest.mark.parametrize(
    ("name", "model", "cluster", "errors"),
    [  # by R's sandwich::vcovHC, and by clubSandwich's CR2
        ("staff.csv", "Pay ~ Service", None, 0.089048783),
        ("visits.csv", "Pressure ~ Age", "PatientID", 0.1711),
        ("stores.csv", "Sales ~ Jobless", "Store", 7.084),
    ],
)
def test_the_column_that_groups_the_rows_wins_whatever_its_heading(name, model, cluster, errors):
    table = pd.read_csv(FILES / name)
    assert clusters_in(table, model) == cluster
    assert xl.fit(table, model, "ols").summary["std err"].iloc[1] == approx(errors, rel=1e-3)
    shuffled = table.sample(frac=1, random_state=0).iloc[:, ::-1]
    assert clusters_in(shuffled, model) == cluster


def test_times_that_repeat_under_time_make_a_panel():
    assert clusters_in(pd.read_csv(FILES / "stores.csv"), "Sales ~ Jobless + TIME(Date)") == "Store"


def test_a_unit_that_is_a_predictor_costs_no_coefficient_its_error():
    table, model = pd.read_csv(FILES / "stores.csv"), "Sales ~ Jobless + CAT(Store)"
    found, typed = (xl.fit(table, m, "ols").summary for m in (model, f"{model} + CLUSTER(Store)"))
    assert found.loc["Jobless"].tolist() == approx(typed.loc["Jobless"].tolist())
    assert (found["std err"].notna().all(), typed["std err"].isna().any()) == (True, True)


def test_measurements_few_levels_and_groups_that_differ_by_chance_make_no_clusters():
    random, found = np.random.default_rng(0), 0
    for _ in range(100):
        table = pd.DataFrame({"x": random.normal(size=200), "Size": random.integers(1, 30, 200)})
        table["PatientID"], table["Arm"] = np.arange(200) // 4, random.choice(list("abc"), 200)
        table["y"] = np.sin(table.Size) + (table.Arm == "a") + random.normal(size=200)
        found += clusters_in(table, "y ~ x") is not None
    assert found <= 4


def test_a_treatment_given_to_whole_groups_is_not_found_too_often():
    random, p_values = np.random.default_rng(1), []
    for _ in range(100):
        school = np.arange(240) // 12
        y = random.normal(size=20)[school] + 2 * random.normal(size=240)
        table = pd.DataFrame({"School": [f"s{s}" for s in school], "Arm": school % 2, "y": y})
        p_values.append(xl.fit(table, "y ~ Arm", "ols").summary["p-value"].iloc[1])
    assert 0.01 <= np.mean(np.array(p_values) < 0.05) <= 0.12


def test_a_table_sorted_by_y_has_no_alike_neighbours_but_one_in_time_order_has():
    random = np.random.default_rng(2)
    table = pd.DataFrame({"x": random.normal(size=200), "y": random.normal(size=200)})
    assert "Neighbouring" not in " ".join(xl.fit(table.sort_values("y"), "y ~ x").remarks)
    walk = table.assign(y=table.y.cumsum() + 9 * table.x**2)
    said = " ".join(xl.fit(walk, "y ~ x").remarks)
    assert "Neighbouring" in said and "SPLINE(x, 3)" in said


def test_a_step_in_a_series_with_memory_is_said_to_be_like_drift():
    lake = pd.read_csv(PROJECT / "docs" / "lake_huron.csv").eval("After = Year > 1930")
    assert "hard to tell from drift" in " ".join(xl.fit(lake, "Level ~ After").remarks)
    no_memory = lake.assign(Level=np.random.default_rng(0).normal(size=len(lake)))
    assert "drift" not in " ".join(xl.fit(no_memory, "Level ~ After").remarks)
