"""The Python side of the menu item and the button."""

import datetime as dt
import math
import random
import tempfile
from pathlib import Path

import openpyxl
import pytest
from pytest import approx
from reference import EXACT, X, Y
from released import table

from irls_xl.analysis.shown_columns import columns_and_model
from irls_xl.hosts import report_button
from irls_xl.hosts.packing import with_dates

PRICES = [["Color", "Quality", "Price"], *([*x, *y] for x, y in zip(X, Y, strict=True))]


@pytest.fixture(autouse=True)
def own_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.fixture
def written(monkeypatch):
    """The analysis of each report, and where its data is from."""
    calls = []

    def record(findings, source):
        calls.append((findings.analysis, source))
        return b""

    monkeypatch.setattr(report_button, "report_book", record)
    return calls


def propose(cells, column, rows=(), columns=()):
    return report_button.answer("propose", [cells, "Data", 1, 1, rows, columns, 0], column)


def report(cells, model, top=1, left=1, sheet="Data", rows=(), columns=(), offset=0):
    """`rows` and `columns` are the hidden ones."""
    return report_button.answer("report", [cells, sheet, top, left, rows, columns, offset], model)


def as_rows(columns):
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def noise(seed, count=60):
    draw = random.Random(seed)
    return [draw.gauss(0, 1) for _ in range(count)]


def test_the_selected_column_is_y_and_the_others_explain_it():
    assert propose(PRICES, 3).result == "Price ~ Color + Quality; family huber"
    assert (
        propose([["Prices in May", None, None], *PRICES], 1).result
        == "Color ~ Quality + Price; family huber"
    )


def test_columns_that_cannot_serve_are_left_out_and_named():
    columns = {
        "Order ID": [float(i) for i in range(60)],
        "Name": [f"person {i}" for i in range(60)],
        "Pay": noise(1),
        "Spare": [""] * 60,
        "Town": [f"town {i % 30}" for i in range(60)],
        "Team": [f"team {i % 4}" for i in range(60)],
        "Notes": ["late", "ill"] * 3 + [None] * 54,
        "Country": ["UK", "uk "] * 30,
        "Age": noise(2),
    }
    model, prompt = propose(as_rows(columns), 3)
    assert model == "Pay ~ Team + Age; family lad"
    assert "left out: Order ID, Name, Spare, Town, Notes, Country." in prompt
    assert report(as_rows(columns), model).result


def test_a_word_among_few_numbers_makes_a_category_but_a_total_or_a_missing_mark_does_not():
    cars = table("cars93.csv")  # one car's number of cylinders is "rotary"
    model, prompt = propose(cars, 4)
    assert ("left out: Make." in prompt, report(cars, model).prompt) == (True, "")
    assert "LUMP(Cylinders, 5)" in model
    cells = [*PRICES, [1.0, "NA", 50.0], ["Total", 47.0, 569.0]]
    assert propose(cells, 3).result.startswith("Price ~ Color + Quality;")


def test_columns_that_share_a_heading_or_have_none_are_left_out():
    columns = noise(1), noise(2), noise(3), noise(4), noise(5)
    cells = [["y", "a", "a", None, "b"], *map(list, zip(*columns, strict=True))]
    assert propose(cells, 1).result == "y ~ b; family lad"


def test_any_heading_is_quoted_so_that_the_model_means_its_column(written):
    draw = random.Random(5)
    pieces = [*"~+-*:^(),;[]\"'#@.=% 1eé", "LN", "CAT", "1e3"]
    for _ in range(150):
        names = ["".join(draw.choices(pieces, k=draw.randint(1, 5))) for _ in range(3)]
        names = [" ".join(name.split()) for name in names]
        if len({name.replace(" ", "") for name in names} - {""}) < 3:
            continue
        cells = [[*names, "Spare"], *([*row, None] for row in PRICES[1:])]
        model = propose(cells, 3).result
        assert report(cells, model.replace("huber", "lad")).prompt == "", model
        analysis, _ = written[-1]
        assert analysis.fit.coefficients == approx(EXACT), model


def test_a_wide_table_gets_a_model_that_fits_the_box(written):
    columns = {f"Measurement number {j}": noise(j) for j in range(20)} | {"Flat": [1.0] * 60}
    model = propose(as_rows(columns), 1).result
    assert (model, len(model) <= 254) == ("Measurement number 0 ~ . - Flat; family huber", True)
    report(as_rows(columns), model)
    assert written[0][0].table.names[1:] == list(columns)[1:20]


def test_whatever_the_headings_the_model_fits_the_box_and_uses_what_the_box_says(written):
    draw = random.Random(3)
    for _ in range(30):
        columns = {"y": noise(0)}
        for j in range(1, draw.randint(3, 42)):
            heading = f"c{j}" + draw.choice("x\N{HOUSE BUILDING}") * draw.randint(1, 25)
            columns[heading] = draw.choice([noise(j), [1.0] * 60]) if j > 1 else noise(j)
        model, prompt = propose(as_rows(columns), 1)
        assert len(model.encode("utf-16-le")) <= 2 * 254
        assert report(as_rows(columns), model).prompt == ""
        unused = len(columns) - len(written[-1][0].table.names)
        assert (f"and {unused - 8} more" in prompt) == (unused > 8)
    assert "shorten the headings" in propose([["y" * 260, "a", "b"], *PRICES[1:]], 1).prompt


def test_the_box_lets_the_user_change_the_family_and_is_fitted_as_it_stands(written):
    for text, name in ("", "lad"), ("; family ols", "ols"), (";Family: quantile 0.75", "quantile"):
        assert report(PRICES, f"Price ~ Color + Quality{text}").prompt == ""
        assert written[-1][0].family.name == name
    assert "must be one of" in report(PRICES, "Price ~ Color; family hubert").prompt
    children = table("children.csv")
    assert "+ CLUSTER(Child)" in propose(children, children[0].index("Distance") + 1).result
    report(children, "Distance ~ Age + Sex; family lad")
    assert written[-1][0].clusters is None


def test_what_is_hidden_is_left_out_and_the_rest_keeps_its_place(written):
    cells = [
        [row[0], wage, *row[1:]] for row, wage in zip(PRICES, ["Wage", *noise(1, 11)], strict=True)
    ]
    cells[3:3] = [[1.0, 2.0, "#N/A", 900.0], [2.0, 3.0, 4.0, 800.0]]
    hidden = {"rows": [0, 4, 5], "columns": [2]}
    model, prompt = propose(cells, 4, **hidden)
    assert model == "Price ~ Color + Quality; family huber"
    assert ("2 hidden or filtered rows" in prompt, "Hidden columns" in prompt) == (True, True)
    report(cells, "Price ~ .", **hidden)
    [(analysis, source)] = written
    assert analysis.fit.coefficients == approx(EXACT)
    assert source == 'A1:D14 on the sheet "Data", without 2 hidden or filtered rows'
    assert analysis.table.source.row_numbers.tolist() == [1, 2, 3, *range(6, 15)]
    cells[6][2] = "#NUM!"
    assert 'Cell C7 (under "Quality")' in report(cells, model, **hidden).prompt
    assert propose(cells, 4, rows=range(1, 15)).prompt.startswith("Select a cell")


def test_the_dates_of_a_1904_workbook_are_the_same_days_in_the_report(written):
    cells = with_dates([["When", "y"], *([44000.0 + i, y] for i, y in enumerate(noise(1)))], [1])
    report(cells, "y ~ When", offset=1462)
    columns, _ = columns_and_model(written[0][0], None)
    assert columns["When"][1] == dt.datetime(1904, 1, 1) + dt.timedelta(44000)


@pytest.mark.parametrize(
    "cells", [None, "", 3.0, "Title", [["a", "b"]], PRICES[1:], [["y"], [1.0]]]
)
def test_away_from_a_table_the_user_is_told_what_to_select(cells):
    model, prompt = propose(cells, 1)
    assert (model, prompt.startswith("Select a cell in the column")) == ("", True)


def test_the_analysis_knows_the_rows_of_the_sheet(written):
    report(PRICES, "Price ~ .", top=10, left=3, sheet="May")
    [(analysis, source)] = written
    assert source == 'C10:E21 on the sheet "May"'
    assert analysis.fit.coefficients == approx(EXACT)
    assert [analysis.table.row_number(row) for row in analysis.table.rows.indices] == [
        *range(11, 22)
    ]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("Price ~ Colour", 'The nearest heading is "Color".'),
        ("Price", "A model needs a ~"),
        ("Price ~ ", "expected a heading"),
        ("Price ~ Quality", 'Cell D13 (under "Quality") holds the error #N/A.'),
        ("Price ~ Color + Color^1", "is a combination"),
    ],
)
def test_a_mistake_gives_its_message_and_no_file(tmp_path, model, message):
    cells = [*PRICES[:3], [1.0, "#N/A", 50.0], *PRICES[3:]]
    path, prompt = report(cells, model, top=10, left=3)
    assert (path, message in prompt, list(tmp_path.iterdir())) == ("", True, []), prompt


def test_a_folder_that_cannot_be_written_is_a_message(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    assert report(PRICES, "Price ~ .").prompt.startswith("The report could not be written")


def test_each_report_is_a_new_private_workbook():
    cars = table("cars93.csv")
    first, second = (Path(report(cars, "LN(Price) ~ Weight + Type").result) for _ in range(2))
    assert first != second
    assert first.stat().st_mode & 0o077 == 0
    assert "Type: Small" in str([list(sheet.values) for sheet in openpyxl.load_workbook(first)])


def test_the_users_text_stays_text():
    cells = [["=1+1", "@SUM(A1)", "=HYPERLINK(A1)"], *PRICES[1:]]
    path = report(cells, propose(cells, 3).result, sheet="=2+2").result
    book = openpyxl.load_workbook(path)
    found = [cell for sheet in book for row in sheet.rows for cell in row if cell.value == "=1+1"]
    assert {cell.data_type for cell in found} == {"s"}


def test_the_box_takes_successes_out_of_trials(written):
    rows = [["Dose", "Dead", "Tried"], [0.0, 2.0, 10.0], [0.0, 3.0, 10.0], [1.0, 15.0, 20.0]]
    assert report(rows, "Dead ~ Dose + EXPOSURE(Tried); family binomial").result
    assert written[-1][0].fit.coefficients == pytest.approx([-math.log(3), math.log(9)])
