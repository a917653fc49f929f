"""The sheets Your data and Your fit, the same in both editions, with what people paste."""

import json

import numpy as np
import openpyxl
import pytest
import statsmodels.api as sm
from pytest import approx
from reference import EXACT, X, Y, flat, highs, with_ones
from tools import DATA
from workbook_tools import SETTLED, Reader, course_bytes, in_formulon

import irls_xl as xl
from irls_xl.books.kit.area import at

SMOOTH = ["huber", "bisquare", "cauchy", "t"]
STANDARD = json.loads((DATA / "standard_tables.json").read_text())
FAMILY, STATUS = "Your fit!B3", "Your fit!A4"
PROVED, TIED = "This is the exact LAD fit.", "others tie with it"


@pytest.fixture(scope="module")
def reader(calc, tmp_path_factory):
    return Reader(calc, tmp_path_factory.mktemp("course"), add_in=False)


@pytest.fixture
def sheet(reader):
    return reader.go_to("Your data")


def paste(sheet, rows, corner="A2"):
    """Into the cleared sheet."""
    table = np.full((201, 7), None)
    top = at(corner).top
    table[top : top + len(rows), : len(rows[0])] = rows
    sheet.paste("A1:G201", table.tolist())


def coefficients(sheet, column="A"):
    return [cell for cell in sheet.cells(f"Your fit!{column}7:{column}12") if cell != ""]


def outliers(sheet):
    return [row[0] for row in sheet.rows("Your fit!A15:F214") if row[5] == "outlier"]


def sample(rows, predictors, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, (rows, predictors))
    return x, 10 + x @ np.arange(1, predictors + 1) + random.standard_t(2, rows)


@pytest.mark.parametrize("name", STANDARD)
def test_lad_equals_the_exact_fit_of_r_on_a_standard_table(sheet, name):
    table = np.transpose(STANDARD[name]["columns"])
    x, y = table[:, :-1], table[:, -1]
    paste(sheet, table.tolist())
    found = coefficients(sheet)
    assert np.abs(y - with_ones(x) @ found).sum() == approx(STANDARD[name]["least_sum"], rel=1e-8)
    if name == "phones":  # the one table on which several fits tie
        assert TIED in sheet.cell(STATUS)
    else:
        assert found == approx(STANDARD[name]["coefficients"], rel=1e-6)
        assert sheet.cell(STATUS).startswith(PROVED)
    assert coefficients(sheet, "B") == approx(sm.OLS(y, with_ones(x)).fit().params)


def test_lad_reaches_the_least_sum_on_ratings_where_many_fits_tie(sheet):
    for seed in range(8):
        random = np.random.default_rng(seed)
        x, y = random.integers(0, 2, (24, 3)), random.integers(1, 6, 24)
        paste(sheet, np.column_stack([x, y]).tolist())
        assert np.abs(y - with_ones(x) @ coefficients(sheet)).sum() == approx(2 * highs(x, y)[0])


def test_the_known_wrong_rows_are_marked_and_clean_rows_are_not(sheet):
    paste(sheet, np.transpose(STANDARD["phones"]["columns"]).tolist())
    assert {1948 + row for row in outliers(sheet)} == set(range(1964, 1970))  # in another unit
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, (200, 2))
    paste(sheet, np.column_stack([x, x.sum(axis=1) + random.normal(size=200)]).tolist())
    assert len(outliers(sheet)) <= 2


@pytest.mark.parametrize("family", ["lad", *SMOOTH])
def test_try_it(sheet, family):
    sheet.type("C2", 650)
    sheet.type(FAMILY, family)
    found = coefficients(sheet)
    assert found == approx(flat(xl.IRLSCoeff(X, [[650], *Y[1:]], family)), abs=0.01)
    assert (round(found[1]) in (4, 5), round(found[2]) in (3, 4)) == (True, True)
    assert outliers(sheet) == [2]
    sheet.type("C2", None)
    assert "Rows used: 10. Skipped for a blank: 1." in sheet.cell(STATUS)
    assert sheet.cells("Your fit!A15:F15") == [""] * 6


@pytest.mark.parametrize("family", ["lad", *SMOOTH])
def test_a_full_table(sheet, family):
    x, y = sample(200, 5)
    paste(sheet, np.column_stack([x, y]).tolist())
    sheet.type(FAMILY, family)
    found = coefficients(sheet)
    if family == "lad":
        assert found == approx(highs(x, y)[1])
    else:
        assert found == approx(flat(xl.IRLSCoeff(x, y, family)), abs=1e-5)
        assert sheet.cell(STATUS).startswith(SETTLED)
    if family == "huber":
        huber = sm.RLM(y, with_ones(x)).fit()
        assert found == approx(huber.params, abs=1e-4)
        assert sheet.cells("Your fit!E15:E214") == approx(huber.weights, abs=1e-3)
    assert sheet.cells("Your fit!D15:D214") == approx(y - with_ones(x) @ found, abs=1e-5)


def test_a_full_table_in_formulon():
    x, y = sample(200, 5)
    book = in_formulon(course_bytes(False))
    names = [book.sheet_name(index) for index in range(book.sheet_count())]
    data, fit = names.index("Your data"), names.index("Your fit")
    for (i, j), value in np.ndenumerate(np.column_stack([x, y])):
        book.set_number(data, 1 + i, j, float(value))
    book.set_text(fit, 2, 1, "huber")
    book.recalc()
    found = [book.get_value(fit, row, 0).to_python() for row in range(6, 12)]
    assert found == approx(sm.RLM(y, with_ones(x)).fit().params, abs=1e-4)


def test_a_first_column_of_names_labels_the_rows_and_na_is_a_blank(sheet):
    x, y = sample(30, 5)
    rows = [[f"Town {i}", *row] for i, row in enumerate(np.column_stack([x, y]).tolist())]
    rows[3][0], rows[4][-1] = 626, 1000
    y[4] = 1000
    others = [["Gap", "NA", 1, 1, 1, 1, 1], ["Hole", 1, 1, 1, 1, 1, " n/a"]]
    paste(sheet, [["Town", *"abcde", "Sales"], *rows, *others], "A1")
    assert coefficients(sheet) == approx(highs(x, y)[1])
    assert sheet.cells("Your fit!C7:C12") == ["Intercept", *"abcde"]
    assert "y is Sales. Rows used: 30. Skipped for a blank: 2." in sheet.cell(STATUS)
    assert "Column A names the rows" in sheet.cell(STATUS)
    assert "Town 4" in outliers(sheet)
    sheet.type("C5", "high")
    assert "Cell C5 is not a number" in sheet.cell(STATUS)


def test_a_first_column_that_is_mostly_na_is_still_a_predictor(sheet):
    sheet.paste("A2:A7", [["NA"]] * 6)
    assert coefficients(sheet) == approx(highs(X[6:], Y[6:])[1])


def test_the_lad_weights_and_the_line_of_least_squares(sheet):
    x, y = sample(15, 1)
    paste(sheet, np.column_stack([x, y]).tolist())
    sizes = np.abs(y - with_ones(x) @ highs(x, y)[1])
    weights = [approx(1 / size, rel=1e-4) if size > 1e-9 else "huge" for size in sizes]
    assert sheet.cells("Your fit!E15:E29") == weights
    [chart] = openpyxl.load_workbook(sheet.path)["Your fit"]._charts
    line = chart.series[2].yVal.numRef.f.replace("'", "").replace("$", "")
    assert sheet.cells(line)[:15] == approx(sm.OLS(y, with_ones(x)).fit().predict())


def test_blanks_and_unused_columns(sheet):
    rows = [
        [None, color, None, quality, price] for (color, quality), [price] in zip(X, Y, strict=True)
    ]
    rows[3:3] = [[None] * 5, [None, 4, None, " ", 900], [None, 4, None, 4, None]]
    paste(sheet, [[None, "'=1+1", None, None, "Price"], *rows], "A1")
    assert sheet.cells("Your fit!C7:C12") == ["Intercept", "", "=1+1", "", "Column D", ""]
    assert coefficients(sheet) == approx(EXACT)
    assert "y is Price. Rows used: 11. Skipped for a blank: 2." in sheet.cell(STATUS)


@pytest.mark.parametrize(
    ("x_unit", "x_shift", "y_unit", "y_shift"),
    [(1, 46_000, 1, 0), (1e9, 0, 1e-9, 0), (1e-9, 0, 1e9, 0), (1, 0, 1, 1e9)],
)
def test_dates_and_units_do_no_harm(sheet, x_unit, x_shift, y_unit, y_shift):
    x, y = np.array(X) * x_unit + x_shift, np.array(Y) * y_unit + y_shift
    paste(sheet, np.hstack([x, y]).tolist())
    assert coefficients(sheet)[1:] == approx(np.array(EXACT[1:]) * y_unit / x_unit, rel=1e-6, abs=0)
    assert PROVED in sheet.cell(STATUS)


def test_one_enormous_y_does_not_loosen_the_proof(sheet):
    sheet.type("C2", 1e9)
    assert coefficients(sheet) == approx(EXACT, abs=1e-5)


@pytest.mark.parametrize("family", SMOOTH)
def test_a_fit_that_is_shown_is_right(sheet, family):
    sheet.type(FAMILY, family)
    for seed in range(3):
        x, y = sample(25, 2, seed)
        paste(sheet, np.column_stack([x, y]).tolist())
        assert coefficients(sheet) == approx(flat(xl.IRLSCoeff(x, y, family)), abs=0.01)


def test_a_collapsed_scale_is_named_and_gives_no_number(sheet):
    sheet.type(FAMILY, "bisquare")
    paste(sheet, np.column_stack(sample(7, 3)).tolist())
    assert "Too few rows for this family" in sheet.cell(STATUS)
    paste(sheet, [[x, 2 * x] for x in range(7)] + [[7, 3], [2, 9]])
    assert "shrunk to zero" in sheet.cell(STATUS)
    assert coefficients(sheet) == []
    sheet.type(FAMILY, "lad")
    assert coefficients(sheet) == approx([0, 2], abs=1e-9)


def test_passes_that_have_not_settled_give_no_number(sheet):
    sheet.type(FAMILY, "cauchy")
    paste(sheet, np.column_stack(sample(6, 2)).tolist())  # half of the rows can fit exactly
    assert "did not settle. Pick lad." in sheet.cell(STATUS)
    assert coefficients(sheet) == []


def test_a_perfect_fit(sheet):
    paste(sheet, [[x, 1 + 2 * x] for x in range(8)])
    assert coefficients(sheet) == approx([1, 2])
    assert PROVED in sheet.cell(STATUS)
    assert outliers(sheet) == []


@pytest.mark.parametrize(
    ("cells", "rows", "words"),
    [
        ("B5", [["high"]], "Cell B5 is not a number"),
        ("C3", [["=1/0"]], "Cell C3 is not a number"),
        ("A202:C202", [[1, 2, 3]], "Too many rows"),
        ("G2", [[1]], "Too many columns"),
        ("A1:C1", [[1, 2, 3]], "for headings"),
        ("A2:B12", [[None] * 2] * 11, "at least two columns"),
        ("A1:C12", [[None] * 3] * 12, "at least two columns"),
        ("C4:C12", [[None]] * 9, "Too few full rows: 2 for 3 coefficients"),
        ("C2:C12", [[None]] * 11, "Price has a heading but no numbers"),
        ("C2:C12", [[0], [1], *[[0]] * 9], "logistic regression"),
        (FAMILY, [["hubert"]], "one of lad"),
        ("B2:B12", [[3]] * 11, "constant or follows from the others"),
        ("B2:B12", [[0]] * 11, "constant or follows from the others"),
        ("B2:B12", [[0.1 * color + 7] for color, _ in X], "constant or follows from the others"),
    ],
)
def test_what_is_wrong_is_said_and_no_number_is_shown(sheet, cells, rows, words):
    sheet.paste(cells, rows)
    assert words in sheet.cell(STATUS)
    assert set(sheet.cells("Your fit!A7:B12") + sheet.cells("Your fit!A15:F30")) == {""}


def test_sorting_deleting_inserting_and_moving_rows(sheet):
    sheet.do("delete_row", 2)
    assert coefficients(sheet) == approx(highs(X[1:], Y[1:])[1])
    sheet.do("insert_row", 4)
    sheet.paste("A4:C4", [[*X[0], *Y[0]]])
    assert coefficients(sheet) == approx(EXACT)
    assert sheet.cells("Your fit!A17:C17") == approx([4, 65, with_ones(X)[0] @ EXACT])
    assert sheet.do("sort_from", "A3") == "A1:C12"
    sheet.do("cut_and_paste", "A2:C3", "A30")
    assert coefficients(sheet) == approx(EXACT)
    sheet.do("delete_row", 1)
    sheet.do("insert_row", 1)
    assert coefficients(sheet) == approx(EXACT)
