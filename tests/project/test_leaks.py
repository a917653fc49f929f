"""A file that is passed on holds no cell of a column that its model does not name."""

import re
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pytest import approx

import irls_xl as xl
from irls_xl.cli.main import main
from irls_xl.hosts import report_button
from irls_xl.hosts.packing import with_dates

UNUSED = "SSN - Name - Diagnosis - Bonus - Patient ID - Birth date"
MODELS = ["Pay ~ Years", "LN(Pay) ~ Years + Team", f"Pay ~ . - {UNUSED}"]


def staff(count=60):
    """Its first row is an outlier, and its last three, born last, have no pay yet."""
    random, i = np.random.default_rng(0), np.arange(count)
    years = random.uniform(1, 30, count).round(1)
    pay = (300 + 10 * years + np.repeat(random.normal(0, 20, count // 3), 3)).round(1)
    pay[0], pay[-3:] = 2000, np.nan
    columns = {
        "SSN": [f"987-65-{4300 + j}" for j in i],
        "Name": [f"Secretname{j}*" for j in i],
        "Diagnosis": np.resize(["Secretflu", "Secretgout"], count),
        "Bonus": 7_654_000 + random.permutation(count),
        "Patient ID": 8_123_000 + i // 3,
        "Birth date": pd.Timestamp("1971-02-03") + pd.to_timedelta(i**2, "D"),
        "Team": random.choice(["North", "South"], count),
    }
    return pd.DataFrame(columns | {"Years": years, "Pay": pay})


def serials(dates):
    return (dates - pd.Timestamp("1899-12-30")).dt.days


def secrets_in(path):
    """Those in any part of the file, be it a sheet, a chart or the document's properties."""
    if path.suffix == ".svg":
        text = path.read_text(encoding="utf-8")
    else:
        with zipfile.ZipFile(path) as archive:
            text = " ".join(archive.read(name).decode() for name in archive.namelist())
    table, found = staff(), set(re.findall(r"(?i)secret\w*|987-65-\d+", text))
    numbers = [*table["Bonus"], *table["Patient ID"], *serials(table["Birth date"])]
    spellings = [*map(str, numbers), *map("{:,}".format, numbers), *table["Birth date"].astype(str)]
    return found | set(spellings) & set(re.findall(r"\d[\d.,-]*\d", text))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With the table in staff.csv, and its rows that have no pay in new.csv."""
    folder = tmp_path / "secretfolder"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    staff().to_csv(folder / "staff.csv", index=False)
    staff().tail(3).to_csv(folder / "new.csv", index=False)
    return folder


def run(command, folder, *options):
    arguments = [command, folder / "staff.csv", *options, "-o", folder / "out.xlsx"]
    assert main(list(map(str, arguments))) == 0
    return folder / "out.xlsx"


def press_button(model, hidden_rows=(), hidden_columns=(), table=None):
    table = staff() if table is None else table
    table["Birth date"] = serials(table["Birth date"])
    cells = with_dates([list(table), *table.to_numpy().tolist()], [6])
    reply = report_button.answer(
        "report", [cells, "Staff", 1, 1, hidden_rows, hidden_columns, 0], model
    )
    assert reply.prompt == ""
    return Path(reply.result)


def test_the_search_finds_each_column_that_a_model_does_name(folder):
    model = "Pay ~ Bonus + Diagnosis + TIME(Birth date) + CLUSTER(Patient ID)"
    found = secrets_in(run("fit", folder, "--model", model, "--id", "SSN"))
    assert {"987-65-4300", "Secretflu", "7654000", "8123000", "25967"} <= found
    assert not any("Secretname" in secret for secret in found)


@pytest.mark.parametrize("model", MODELS)
def test_a_report_and_a_plot_from_a_file(folder, model):
    options = "--predict", folder / "new.csv", "--plot", folder / "out.svg", "--marks", "*"
    path = run("fit", folder, "--model", model, *options)
    assert {"Outliers", "Predictions"} <= set(openpyxl.load_workbook(path).sheetnames)
    assert secrets_in(path) | secrets_in(folder / "out.svg") == set()


@pytest.mark.parametrize(
    "arguments",
    [
        ["fit", "--y", "Pay", "--x", "Years"],
        ["fit", "--model", "Pay ~ Years", "--by", "Team"],
        ["workbook", "--model", "Pay ~ Years"],
        ["workbook", "--model", "Pay ~ Years", "--addin", "--family", "poisson"],
    ],
)
def test_the_other_workbooks_from_a_file(folder, arguments):
    assert secrets_in(run(arguments[0], folder, *arguments[1:])) == set()


@pytest.mark.parametrize("model", MODELS)
def test_a_report_from_the_button(folder, model):
    assert secrets_in(press_button(model)) == set()


def test_a_dot_reaches_no_hidden_column_and_no_hidden_row(folder):
    table = staff()
    table.loc[[5, 58], ["Team", "Years"]] = "Secretteam", 7_654_000
    path = press_button("Pay ~ .", hidden_rows=[7, 60], hidden_columns=[3, 4, 5, 6], table=table)
    assert secrets_in(path) == set()


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("without", [[], ["Patient ID"]], ids=["clusters", "series"])
def test_the_reports_formula_gives_its_numbers_without_the_other_columns(folder, model, without):
    table = staff()[:-3].drop(columns=without)
    table.loc[57, ["Name", "Team", "Years", "Pay"]] = "Total", "North", 15.0, 21_000.0
    table.to_csv(folder / "staff.csv", index=False)
    model = model.replace(" - Patient ID", "") if without else model
    book = openpyxl.load_workbook(run("fit", folder, "--model", model))
    rows = [row[1:-4] for row in book["Rows"].values][2:]
    reported = [row[1:3] for row in book["Statistics"].values if row[0] == "Years"]
    again = [
        row[1:3] for row in xl.IRLSReport(rows, book["Formula"]["B6"].value) if row[0] == "Years"
    ]
    assert again[0] == approx(reported[0])  # the slope and its standard error
