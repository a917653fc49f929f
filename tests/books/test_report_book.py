"""The report as a workbook and as a plot."""

import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pytest import approx
from report_tools import page_of, report, table_of
from tools import DOCS, PROJECT

import irls_xl as xl
from irls_xl.hosts import report_button
from irls_xl.hosts.packing import with_dates

JOBS = {
    "cars": [DOCS / "cars93.csv", "--model", "LN(Price) ~ Horsepower + CAT(Type, 'Van') + Origin"],
    "weights": [DOCS / "cars93.csv", "--y", "Price", "--x", "Weight", "--weights", "Horsepower"],
    "levels": [
        DOCS / "cars93.csv",
        "--model",
        "Price ~ Type",
        "--family",
        "quantile",
        "--param",
        "0.7",
    ],
    "lake": [DOCS / "lake_huron.csv", "--y", "Level", "--family", "huber", "--alpha", "0.1"],
    "sales": [DOCS / "dutch_sales.csv", "--model", "Sales ~ Date + MONTH(Date)"],
    "children": [
        DOCS / "children.csv",
        "--model",
        "Distance ~ . + CLUSTER(Child)",
        "--nboots",
        "50",
    ],
    "yes and no": [DOCS / "cars93.csv", "--model", "Origin ~ Weight + Price"],
}


@pytest.mark.parametrize("job", JOBS)
def test_the_formula_in_the_report_gives_the_same_numbers_in_calc(job, tmp_path, calc):
    book = report(tmp_path, *JOBS[job])
    statistics = table_of(book["Statistics"], "term").iloc[:, :7]
    formula = table_of(book["Formula"], "what").loc["The statistics", "text"]
    calc.open(tmp_path / "out.xlsx")
    cells = f"Formula!A20:H{20 + len(statistics)}"
    calc.put_array(cells, formula.replace(",", ";").replace("!", "."))
    live = np.array([row[1:] for row in calc.get(cells)[1:]], float)
    assert live == approx(statistics.to_numpy(float), rel=1e-6)


def test_the_report_is_one_page_of_sentences_and_charts_with_no_formula(tmp_path):
    book = report(tmp_path, *JOBS["cars"], "--id", "Make")
    assert book.sheetnames == ["Report", "Statistics", "Outliers", "Rows", "Formula", "Chart data"]
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    page, cars = book["Report"], pd.read_csv(DOCS / "cars93.csv")
    assert (len(page._charts), page.sheet_properties.pageSetUpPr.fitToPage) == (3, True)
    text = page_of(book)
    assert "Mercedes-Benz 300E (row 60), with 61.9" in text
    assert not re.search("objective|seed|unique minimum|LN", text)

    rows = table_of(book["Rows"], "row")
    assert rows.loc[60, ["Make", "Price", "remark"]].tolist() == [
        "Mercedes-Benz 300E",
        61.9,
        "outlier",
    ]
    assert rows.fitted.tolist() == approx(xl.fit(cars, JOBS["cars"][2]).predict(cars).tolist())


@pytest.mark.parametrize("rare", [1, 30])
def test_the_page_explains_a_missing_interval_without_naming_coefficients(tmp_path, rare):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=60), "Kind": ["a"] * (60 - rare) + ["b"] * rare})
    table.assign(y=table.x + random.normal(size=60)).to_csv(tmp_path / "in.csv", index=False)
    book = report(tmp_path, tmp_path / "in.csv", "--model", "y ~ x + Kind")
    assert ("An interval is missing" in page_of(book)) == (rare == 1)
    assert "standard error" not in page_of(book)
    assert ("No standard error for Kind: b" in str([*book["Statistics"].values])) == (rare == 1)


def test_the_page_names_what_was_left_out_and_keeps_advice_for_another_sheet(tmp_path):
    x = np.random.default_rng(0).uniform(-1, 1, 200)
    table = pd.DataFrame({"x": x, "Note": "a", "y": x**2 + np.resize([0, 0.05, -0.05], 200)})
    table.to_csv(tmp_path / "in.csv", index=False)
    book = report(tmp_path, tmp_path / "in.csv", "--model", "y ~ x")
    assert "The rows follow a curve in x" in page_of(book)
    assert "not in the model: Note." in page_of(book)
    assert "SPLINE" not in page_of(book)
    assert "SPLINE(x, 3)" in str([*book["Statistics"].values])
    assert "SPLINE(x, 3)" in str(xl.IRLSSummary(table, "y ~ x"))


def test_predictions_keep_their_ids_and_a_bad_row_says_why(tmp_path):
    (tmp_path / "new.csv").write_text(
        "Make,Horsepower,Type,Origin\n007,100,Van,USA\n008,90,Bus,USA\n"
    )
    book = report(tmp_path, *JOBS["cars"], "--predict", tmp_path / "new.csv", "--id", "Make")
    lines = table_of(book["Predictions"], "row")
    assert lines.Make.tolist() == ["007", "008"]
    assert (lines.predicted[2] > 0, lines.predicted[3]) == (True, "n/a")
    assert '"Bus"' in lines.remark[3]


def test_users_text_stays_text_in_cells_charts_and_plots(tmp_path):
    random, names = np.random.default_rng(0), ["=Sheet1!A1", "$a$ \\frac"]
    table = pd.DataFrame({"Name": [f"=Rows!A{i}" for i in range(40)], "=1+1": np.resize(names, 40)})
    table["Rows!B2"], table["=y"] = random.normal(size=40), [99, *random.normal(size=39)]
    table.to_csv(tmp_path / "in.csv", index=False)
    for x in ["=1+1"], ["=1+1", "Rows!B2"]:
        options = "--y", "=y", "--id", "Name", "--x", *x, "--plot", tmp_path / "out.png", "--force"
        book = report(tmp_path, tmp_path / "in.csv", *options)
        assert not [
            cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"
        ]
        with zipfile.ZipFile(tmp_path / "out.xlsx") as archive:
            charts = [
                archive.read(name).decode() for name in archive.namelist() if "charts/chart" in name
            ]
        references = re.findall("<c:f>(.*?)</c:f>", "".join(charts))
        assert references
        assert all(reference.startswith("'Chart data'!") for reference in references)


def test_a_large_table_is_thinned_but_keeps_its_outliers():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 30_000)
    y = x + random.uniform(-1, 1, 30_000) + 50 * (np.arange(30_000) % 1000 == 1)
    axes = xl.fit(pd.DataFrame({"Age": x, "Size": y}), "Size ~ Age").plot().axes[0]
    usual, outliers = (len(points.get_offsets()) for points in axes.collections)
    assert (usual <= 2000, outliers) == (True, 30)
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Age", "Size")
    assert 1 <= len(axes.texts) <= 4


def test_the_click_forecasts_the_rows_that_have_no_y():
    sales = pd.read_csv(DOCS / "dutch_sales.csv", parse_dates=["Date"])
    serials = (sales.Date - pd.Timestamp("1899-12-30")).dt.days.astype(float).tolist()
    cells = [
        ["When", "Sales"],
        *map(list, zip(serials, [*sales.Sales[:96], *[None] * 12], strict=True)),
    ]
    model = "Sales ~ When + MONTH(When) + TIME(When)"
    path = report_button.answer(
        "report", [with_dates(cells, [1]), "Data", 5, 2, [], [], 0], model
    ).result
    try:
        book = openpyxl.load_workbook(path)
    finally:
        PROJECT.joinpath(path).unlink()
    lines = table_of(book["Predictions"], "row")
    table = sales.rename(columns={"Date": "When"})
    assert lines.index.tolist() == list(range(102, 114))
    assert lines.When.tolist() == table.When[96:].tolist()
    assert lines.predicted.tolist() == approx(
        xl.fit(table[:96], model).predict(table[96:]).tolist()
    )
    assert "The forecast of Sales" in page_of(book)
    assert "skipped" not in page_of(book)
    assert table_of(book["Rows"], "row").remark.loc[102:].tolist() == ["predicted"] * 12
