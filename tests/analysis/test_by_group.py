"""One fit for each group, and a bad row that spoils only its own prediction."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pytest import approx
from reference import highs
from tools import PROJECT

import irls_xl as xl
from benchmarks.dependence import ar1
from irls_xl.cli.main import main
from irls_xl.sheet.declare import evaluate

CARS_FILE = PROJECT / "docs" / "cars93.csv"
CARS = pd.read_csv(CARS_FILE)


def by(table, model, group, *options):
    headings, *lines = xl.IRLSBy(table, model, group, *options)
    return pd.DataFrame(lines, columns=headings).set_index("group")


@pytest.mark.parametrize("family", ["lad", "huber", "ols", "poisson"])
def test_each_line_is_the_report_on_its_group(family):
    lines = by(CARS, "Price ~ Horsepower", "Type", family)
    assert lines.index.tolist() == CARS.Type.unique().tolist()
    for name, rows in CARS.groupby("Type"):
        alone = xl.fit(rows, "Price ~ Horsepower", family).summary[["coeff", "std err", "p-value"]]
        assert lines.loc[name].tolist()[:-1] == approx([len(rows), *alone.to_numpy().ravel()])


def test_the_coefficients_are_the_exact_minimum():
    rows = CARS[CARS.Origin == "USA"]
    line = xl.IRLSBy(CARS[["Weight"]], CARS.Price, CARS.Origin)[2]
    assert line[:2] == ["USA", 48]
    assert line[2:6:3] == approx(highs(rows[["Weight"]].to_numpy(), rows.Price.to_numpy())[1])


def test_a_group_without_a_fit_spoils_only_its_own_line():
    table = [
        ["x", "y", "Store"],
        *([i * i % 7, i, "A"] for i in range(9)),
        [1, 2, "B"],
        [3, 4, None],
    ]
    _, first, second = evaluate("IRLSBy", [table, "y ~ .", "Store"], lambda error: error.code)
    assert all(isinstance(cell, float) for cell in first[1:-1])
    assert second == ["B", 1, *["#NUM!"] * 6, "Too few rows: 1 usable row, 2 coefficients."]


def test_a_level_that_a_group_lacks_costs_only_its_own_coefficient():
    line = by(CARS, "Price ~ Horsepower + Type", "Origin").loc["non-USA"]
    assert np.isnan(line["Type: Large coeff"])
    assert line["remark"] == "This group has no rows with Type: Large."
    alone = xl.fit(CARS[CARS.Origin == "non-USA"], "Price ~ Horsepower + Type")
    assert line["Type: Van coeff"] == approx(alone.coefficients["Type: Van"])


def test_each_stores_series_has_its_own_time_order():
    random = np.random.default_rng(0)
    months = pd.date_range("2020-01-01", periods=60, freq="MS")
    parts = [
        pd.DataFrame({"StoreID": s, "Date": months, "Sales": ar1(random, 60, 0.8)}) for s in (1, 2)
    ]
    lines = by(pd.concat(parts, ignore_index=True), "Sales ~ Date", "StoreID")
    alone = xl.fit(parts[1][["Date", "Sales"]], "Sales ~ Date").summary
    assert lines.loc[2, "Date p-value"] == approx(alone.loc["Date", "p-value"])
    assert "in the order of Date are alike" in lines.loc[2, "remark"]


def test_groups_of_the_wrong_length_are_refused_by_that_name():
    with pytest.raises(xl.CellError, match="there are 2 groups but 3 rows"):
        xl.IRLSBy([1, 2, 4], [1, 2, 5], ["a", "b"])


def test_the_command_line_fits_each_group(tmp_path, capsys):
    command = ["fit", str(CARS_FILE), "--y", "Price", "--x", "Horsepower", "--by", "Type"]
    assert main([*command, "--json", "--out", str(tmp_path / "by.xlsx")]) == 0
    groups = json.loads(capsys.readouterr().out)["groups"]
    slopes = by(CARS, "Price ~ Horsepower", "Type")["Horsepower coeff"].tolist()
    assert [group["Horsepower coeff"] for group in groups] == approx(slopes)
    sheet = openpyxl.load_workbook(tmp_path / "by.xlsx").active
    assert ([cell.value for cell in sheet["F"][3:]], sheet.auto_filter.ref) == (
        approx(slopes),
        "A3:I9",
    )


def test_an_unknown_level_spoils_only_its_own_prediction():
    table = [list(CARS.columns), *CARS.values.tolist()]
    new = [["Type"], ["Van"], ["Bus"], [None]]
    for options, width in ([], 4), (["quantile", [0.2, 0.8]], 2):
        arguments = [table, "Price ~ Type", new, *options]
        _, van, bus, blank = evaluate("IRLSPredict", arguments, lambda error: error.code)
        assert (van[0] > 0, bus, blank) == (True, ["#NUM!"] * width, [""] * width)
        assert 'holds "Bus", a level that the fitted rows never had' in xl.IRLSLastError()


def test_a_level_of_one_row_is_fitted_without_an_error_and_named():
    table = CARS.assign(Zip=["lone", *np.resize(["a", "b"], 92)])
    for family in "lad", "ols":
        result = xl.fit(table, "Price ~ Horsepower + Zip", family)
        assert result.summary["std err"].isna().tolist() == [False, False, False, True]
        assert result.residuals["residual"].iloc[0] == approx(0, abs=1e-9)
        assert any("lone" in remark for remark in result.remarks)
