"""What python.md and command-line.md of 0.2.0 and 0.3.0 promised to scripts."""

import inspect
import json
import shlex
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pytest import approx
from released import FOLDER, GROSS, assert_kept, promises_of, unchanged

import irls_xl
from irls_xl.cli.main import main

PROMISES = promises_of("0.2.0") | promises_of("0.3.0")  # a later release promises no less
FITS = {
    options: printed
    for path in sorted(FOLDER.glob("*-fit.json"))
    for options, printed in json.loads(path.read_text(encoding="utf-8")).items()
}
MODEL = "LN(Price) ~ Horsepower + Type + Origin"
# The keys of which only the type is kept: estimates of uncertainty, and words on the method.
MAY_IMPROVE = {"std_err", "term_df", "t_stat", "p_value", "lower", "upper", "f", "p"}
MAY_IMPROVE |= {"standardised", "drags", "standard_errors", "converged", "remark"}
MAY_IMPROVE |= {f"{term} {key}" for term in ("Intercept", "Age") for key in ("std err", "p-value")}


@pytest.mark.parametrize("name", [title for title, p in PROMISES.items() if title == p.name])
def test_every_worksheet_function_imports_and_keeps_the_names_of_its_arguments(name):
    promised = [parameter for parameter, _, _ in PROMISES[name].parameters]
    assert list(inspect.signature(getattr(irls_xl, name)).parameters)[: len(promised)] == promised


def test_flat_lists_are_columns_and_results_are_arrays_floats_or_lists_of_rows():
    x, y = [1, 2, 3, 4, 5], [3, 5, 70, 9, 11]
    assert irls_xl.LADRegCoeff(x, y).round(9).tolist() == [[1.0], [2.0]]
    assert irls_xl.LADRegCoeff(np.array(x), pd.Series(y), None) == approx(np.array([[1], [2]]))
    prediction, report = irls_xl.RegPredC(10, [1, 2]), irls_xl.IRLSReport(x, y)
    assert (prediction, type(prediction)) == (21, float)
    assert (type(report), type(report[0])) == (list, list)


@pytest.mark.parametrize(("cell", "code"), [("?", "#VALUE!"), ("#N/A", "#N/A")])
def test_a_failure_is_a_value_error_with_a_code_and_a_message(cell, code):
    with pytest.raises(irls_xl.CellError) as caught:
        irls_xl.LADRegCoeff([1, 2, 3, 4, 5], [3, 5, cell, 9, 11])
    assert isinstance(caught.value, ValueError)
    assert (caught.value.code, type(caught.value.message)) == (code, str)


def test_fit_keeps_its_arguments_and_new_ones_are_optional():
    required = inspect.Parameter.empty
    # An empty family is still lad, unless y is yes/no. test_glm.py holds both.
    promised = [("x", required), ("y", required), ("family", None), ("param", None), ("con", True)]
    promised += [
        ("weights", None),
        ("alpha", 0.05),
        ("nboots", None),
        ("seed", 1),
        ("errors", None),
    ]
    today = [(p.name, p.default) for p in inspect.signature(irls_xl.fit).parameters.values()]
    assert today[: len(promised)] == promised
    assert all(default is not required for _, default in today[len(promised) :])


@pytest.mark.parametrize("table", [pd.DataFrame, dict])
def test_a_data_frame_or_a_dict_is_fitted_and_predicts(table):
    data = table({"Area": [50, 60, 70, 80, 90], "Price": [110, 130, 900, 170, 190]})
    result = irls_xl.fit(data, "Price ~ Area")
    assert result.coefficients.round(9).to_dict() == {"Intercept": 10.0, "Area": 2.0}
    assert result.outliers.index.tolist() == [2]
    assert result.predict(pd.DataFrame({"Area": [100]})).round(9).tolist() == [210.0]


@pytest.fixture(scope="module")
def cars():
    """Labelled by their rows in a sheet."""
    table = pd.read_csv(FOLDER / "cars93.csv", keep_default_na=False)
    return irls_xl.fit(table.set_axis(table.index + 2), MODEL)


def as_cells(frame):
    frame = frame.reset_index()
    rows = [[c if isinstance(c, str) else float(c) for c in row] for row in frame.to_numpy()]
    return [list(frame.columns), *rows]


def test_a_result_holds_the_report(cars):
    promise, terms = PROMISES["the report on cars"], list(cars.coefficients.index)
    facts = promise.result[len(terms) + 1 :]
    assert_kept(promise, as_cells(cars.summary) + facts)
    assert list(cars.facts) == [label for label, *_ in facts]
    for label, value, *_ in facts:
        if isinstance(value, float):
            assert cars.facts[label] == approx(value)
    assert list(cars.covariance.index) == list(cars.covariance.columns) == terms
    assert all(isinstance(remark, str) for remark in cars.remarks)
    assert all(term in str(cars) for term in terms)


def test_a_result_holds_the_tests_the_outliers_and_the_residuals(cars):
    assert_kept(PROMISES["the tests on cars"], as_cells(cars.tests))
    assert_kept(PROMISES["the outliers among cars"], as_cells(cars.outliers))
    assert list(cars.residuals.columns) == ["fitted", "residual", "standardised", "outlier"]
    assert list(cars.residuals.index) == list(range(2, 95))


def test_a_result_predicts_with_ranges(cars):
    frame = cars.predict(pd.read_csv(FOLDER / "new_cars.csv"), level=0.8, interval="new")
    assert list(frame.columns) == ["predicted", "lower", "upper", "outside"]
    assert_kept(PROMISES["the prices of new cars"], [[""] * 4, *frame.to_numpy().tolist()])


def test_a_result_has_sentences_and_a_plot_that_can_show_new_rows(cars):
    assert_kept(PROMISES["the sentences on cars"], [[sentence] for sentence in cars.sentences])
    for figure in cars.plot(), cars.plot(pd.read_csv(FOLDER / "new_cars.csv")):
        assert isinstance(figure, Figure)


def test_a_result_names_the_errors_that_were_asked_for():
    lake = irls_xl.fit(pd.read_csv(FOLDER / "lake_huron.csv"), "Level ~ Year", "ols", errors="hc3")
    assert lake.facts["standard errors"] == "hc3"
    promised = [row[2] for row in PROMISES["the errors hc3"].result[1:3]]
    assert lake.summary["std err"].tolist() == approx(promised)


def test_a_prediction_from_few_rows_says_that_its_range_is_of_normal_theory():
    data = {"Area": [50, 60, 70, 80, 90], "Price": [110, 135, 900, 160, 190]}
    frame = irls_xl.fit(data, "Price ~ Area").predict({"Area": [100]}, level=0.9)
    assert frame.attrs["range"] == "normal theory"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command beside the tables, and returns what it printed."""
    for path in FOLDER.glob("*.csv"):
        shutil.copy(path, tmp_path)
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        try:
            assert main(shlex.split(command)) == status
        except SystemExit as stop:
            assert stop.code == status
        return capsys.readouterr().out

    return run


def assert_json_kept(value, old, path=()):
    """An object may gain keys. The terms keep their order."""
    if isinstance(old, dict):
        assert [key for key in value if key in old] == list(old), path
        for key in old:
            assert_json_kept(value[key], old[key], (*path, key))
    elif path[-1] in ("sentences", "remarks", "notes"):
        assert isinstance(value, list), path
        assert all(isinstance(sentence, str) for sentence in value), path
    elif path[-1] == "pulling_hardest":  # a borderline row may join the list or leave it
        listed = {outlier["row"]: outlier for outlier in value}
        for outlier in old:
            if outlier["row"] in listed or abs(outlier["standardised"]) > GROSS:
                assert_json_kept(listed[outlier["row"]], outlier, (*path, outlier["row"]))
    elif isinstance(old, list):
        for place, pair in enumerate(zip(value, old, strict=True)):
            assert_json_kept(*pair, (*path, place))
    elif MAY_IMPROVE.intersection(path):
        assert isinstance(value, str if isinstance(old, str) else int | float), path
    else:
        assert value == unchanged(old), path


@pytest.mark.parametrize("options", FITS)
def test_the_json_of_a_fit_keeps_its_keys_and_numbers(run, options):
    assert_json_kept(json.loads(run(f"fit {options} --json")), FITS[options])


def test_a_fit_prints_its_terms_and_writes_a_workbook_and_a_plot(run, tmp_path):
    command = f'fit cars93.csv --model "{MODEL}" --predict new_cars.csv --level 0.8'
    printed = run(f"{command} --out cars.xlsx --plot cars.png")
    assert all(term in printed for term in ("Intercept", "Horsepower", "Type: Van", "Origin: USA"))
    assert (tmp_path / "cars.png").read_bytes().startswith(b"\x89PNG")
    book = openpyxl.load_workbook(tmp_path / "cars.xlsx")
    cells = [cell for sheet in book for row in sheet.values for cell in row]
    assert approx(PROMISES["the prices of new cars"].result[1][0]) in cells
    sheets = {"Report", "Statistics", "Outliers", "Rows", "Predictions", "Formula", "Chart data"}
    assert sheets <= set(book.sheetnames)
    run(f"{command} -o cars.xlsx", status=1)
    run(f"{command} -o cars.xlsx --force")


def test_the_fits_of_groups_are_written_to_a_workbook(run):
    run(
        'fit children.csv --model "Distance ~ Age + CLUSTER(Child)" --by Sex --family ols -o s.xlsx'
    )
    assert_kept(
        PROMISES["the children by sex"],
        [
            [float(cell) if isinstance(cell, int) else cell or "" for cell in row]
            for row in list(openpyxl.load_workbook("s.xlsx").active.values)[-3:]
        ],
    )


def test_a_sheet_of_a_workbook_is_fitted(run, tmp_path):
    pd.read_csv("houses.csv").to_excel("houses.xlsx", sheet_name="Sales", index=False)
    answer = json.loads(run("fit houses.xlsx --sheet Sales --y Price --json"))
    assert answer["coefficients"] == approx(FITS["houses.csv --y Price"]["coefficients"])


def test_a_pass_by_pass_workbook_is_written_beside_its_file_or_where_asked(run, tmp_path):
    run("workbook houses.csv --y Price --family t")
    run("workbook houses.csv --y Price --family t", status=1)
    run("workbook houses.csv --y Price --no-addin --force -o plain.xlsx")
    run("workbook houses.csv --y Price --addin --force -o plain.xlsx")
    assert {path.name for path in tmp_path.glob("*.xlsx")} == {"houses_irls.xlsx", "plain.xlsx"}


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("demo", "--out --force"),
        ("build", "--out excel libreoffice lite bundle"),
        ("install", "excel libreoffice"),
        ("uninstall", "excel libreoffice"),
        ("doctor", ""),
    ],
)
def test_the_other_commands_keep_their_options(run, command, words):
    text = run(f"{command} --help")
    assert all(word in text for word in words.split())


def test_a_failure_exits_with_1_and_a_mistyped_command_with_2(run):
    run("fit houses.csv --y Nothing", status=1)
    run("fit houses.csv --no-such-option", status=2)
