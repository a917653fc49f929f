"""Models as text, categories and new rows, against R and against columns built by hand."""

import csv
import json
import random
import time

import formulaic
import numpy as np
import pandas as pd
import pytest
from cell_tools import HOMES, changed, columns, fails, with_ones
from pytest import approx
from reference import ids_of
from tools import DATA, FILES, PROJECT

import irls_xl as xl
from irls_xl.sheet.declare import DECLARATIONS
from irls_xl.tables.new_rows import read_new
from irls_xl.tables.reading import read_table

FROM_R = json.loads((DATA / "model_matrices.json").read_text())
FRAME = pd.read_csv(PROJECT / "docs" / "cars93.csv", keep_default_na=False, na_values=["NA"])
with (PROJECT / "docs" / "cars93.csv").open(newline="") as file:
    CARS = list(csv.reader(file))
NEW_CARS = [
    ["Type", "Origin", "DriveTrain", "AirBags", "Horsepower", "Weight", "MPG.city", "Luggage.room"],
    ["Small", "USA", "Front", "None", 40, 1500, 40, 4],
    ["Large", "non-USA", "4WD", "Driver only", 150, 3000, 20, 14],
    ["Compact", "USA", "Rear", "Driver & Passenger", 400, 5000, 12, 30],
]
AREA, PRICE = [row[1] for row in HOMES[1:]], [row[4] for row in HOMES[1:]]


@pytest.mark.parametrize("data", [CARS, FRAME], ids=["cells", "pandas"])
@pytest.mark.parametrize("model", FROM_R)
def test_design_objectives_and_predictions_agree_with_r(model, data):
    theirs = FROM_R[model]
    table = read_table(data, model, con=theirs["con"])
    x = with_ones(table.x, theirs["con"])
    assert np.sqrt(np.arange(1, theirs["rows"] + 1)) @ x == approx(theirs["checksums"], rel=1e-10)
    fits = xl.QuantRegCoeff(data, model, [0.5, 0.9], theirs["con"])
    residuals = table.y[:, None] - x @ fits
    losses = (residuals * ([0.5, 0.9] - (residuals < 0).astype(float))).sum(axis=0)
    assert losses == approx(theirs["objectives"], rel=1e-9)
    read = read_new(table.terms, NEW_CARS)
    new, rows = read.x, read.rows
    predicted = with_ones(new, theirs["con"]) @ xl.RegCoeff(data, model, theirs["con"])[:, 0]
    assert rows.spread(predicted)[:, 0] == approx([np.nan, *theirs["predicted"]], nan_ok=True)


@pytest.mark.parametrize("model", FROM_R)
def test_the_fitted_rows_encode_to_the_fitted_columns(model):
    table = read_table(CARS, model)
    new = read_new(table.terms, CARS)
    assert np.array_equal(new.x, table.x)
    assert np.array_equal(new.rows.indices, table.rows.indices)


def test_names_groups_ids_and_y():
    more = [[18, 55, 4, "East", 120, "Hart", 1], [19, 65, 6, "north", 160, "Ince", 1]]
    table = read_table([*HOMES, *more], "ln(price) ~ region*[2024] + FLOOR_AREA^2")
    assert table.names[:5] == [
        "Intercept",
        "Region: north",
        "Region: South",
        "2024",
        "Floor area^2",
    ]
    assert table.names[5:] == ["Region: north × 2024", "Region: South × 2024"]
    groups = {term.name: list(term.columns) for term in table.terms.groups}
    assert groups == {"Region": [0, 1], "2024": [2], "Floor area^2": [3], "Region:2024": [4, 5]}
    assert (table.y_name, ids_of(table)) == ("LN(Price)", list(range(11, 20)))
    assert table.y == approx(np.log([*PRICE, 120, 160]))
    assert table.x.flags.f_contiguous


@pytest.mark.parametrize(
    ("model", "names"),
    [
        ("Price ~ .", ["Floor area", "2024", "Region: north", "Region: South", "w"]),
        ("Price ~ . - Region - [w] - ID", ["Floor area", "2024"]),
        ("Price ~ . + CAT([2024]) - Region - w", ["Floor area", "2024: 3", "2024: 10"]),
        ("Price ~ CAT([2024]; 10)", ["2024: 1", "2024: 3"]),
        ('Price ~ CAT(Region, "NORTH")', ["Region: East", "Region: South"]),
        ("Price ~ ID + ID + w:ID + ID:w + w:w", ["ID", "w^2", "w × ID"]),
        ("\n[Price]~Floor area ", ["Floor area"]),
    ],
)
def test_which_terms_a_model_has(model, names):
    assert read_table(HOMES, model).names == ["Intercept", *names]


def test_an_interaction_of_categories_alone_fits_the_mean_of_each_combination():
    means = FRAME.groupby(["Origin", "DriveTrain"])["Price"].transform("mean")
    for con in True, False:
        fitted = xl.IRLSResiduals(FRAME, "Price ~ Origin:DriveTrain", "ols", None, con)[:, 0]
        assert fitted == approx(means.to_numpy())


def test_headings_that_need_brackets_and_a_title_above_them():
    names = ["Area (m2)", "a[1]", "Men's", "Cat", "Cost-net", "", "w"]
    data = [["Cost-net", *[None] * 6], [None] * 7, names, *HOMES[1:]]
    table = read_table(data, "[cost-net] ~ [Area (m2)] + [a'[1']] + Men's + Cat")
    assert table.names[1:5] == ["Area (m2)", "a[1]", "Men's", "Cat: north"]
    assert (table.source.heading_row, table.y.tolist(), ids_of(table)[0]) == (2, PRICE, "Ames")


def test_weights_and_ids_by_heading_or_as_ranges():
    for weights, ids in ("W", [["owner"]]), (columns(6), columns(5)):
        table = read_table(HOMES, [["Price ~ Floor area"]], weights, True, ids)
        assert table.weights.tolist() == [1, 2, 1, 3, 1, 1]
        assert ids_of(table) == ["Ames", "Bell", "Cole", "Dunn", "Eddy", "Ford"]
    assert "w" not in read_table(HOMES, "Price ~ .", "w").names
    assert ids_of(read_table(columns(1), columns(4))) is None
    fails("#VALUE!", 'weights, no column is named "v"', read_table, HOMES, "Price ~ .", "v")
    fails("#VALUE!", "2 ids but 8 rows", read_table, HOMES, "Price ~ .", None, True, [1, 2])


def test_only_the_columns_in_the_model_matter():
    data = changed(changed(HOMES, 2, 2, "#REF!"), 3, 3, None)
    assert read_table(data, "Price ~ Floor area").x[:, 0].tolist() == AREA
    fails("#REF!", 'row 3 of "2024"', read_table, data, "Price ~ [2024]")


@pytest.mark.parametrize("heading", ["ID", "EmpID", "No.", "order_id", "Invoice no", "Nr", "#"])
def test_distinct_whole_numbers_headed_like_an_id_are_no_predictor(heading):
    data = changed(columns(0, 1, 4), 0, 0, heading)
    assert read_table(data, "Price ~ .").names == ["Intercept", "Floor area"]
    for cell in 12, 11.5:
        assert heading in read_table(changed(data, 1, 0, cell), "Price ~ .").names


@pytest.mark.parametrize("heading", ["Paid", "No. of rooms", "NO", "Humid", "Year", "Casino"])
def test_other_headings_are_not_ids(heading):
    assert heading in read_table(changed(HOMES, 0, 0, heading), "Price ~ .").names


def test_text_under_a_heading_is_a_category_without_a_model():
    x = changed(columns(1, 3), 1, 1, None)
    table = read_table(x, columns(4))
    assert table.names == ["Intercept", "Floor area", "Region: north", "Region: SOUTH"]
    assert table.x[:, 1:].T.tolist() == [[1, 0, 1, 0, 0, 0], [0, 1, 0, 0, 0, 1]]
    assert (table.y_name, table.rows.skipped.tolist()) == ("Price", [1])
    fails("#VALUE!", 'holds the text "South"', read_table, columns(1, 3)[1:], PRICE)


def test_a_first_row_without_numbers_is_not_taken_for_the_headings():
    table = read_table(columns(3), changed(columns(4), 1, 0, "NA"))
    assert (table.names[1], table.rows.skipped.tolist()) == ("Region: north", [1])


@pytest.mark.parametrize(
    "levels",
    [
        ["NA", "None", "null"],
        ["18-24", "25-34", "65+"],
        ["apple", "Émile", "Zoo"],
        ["=1+1", "a", "b"],
    ],
)
def test_levels_that_are_real_and_their_order(levels):
    x = ["g", *levels[::-1], *levels]
    names = read_table(x, ["y", 1, 5, 2, 7, 3, 4], con=False).names
    assert names == [f"g: {level}" for level in levels]


@pytest.mark.parametrize("mark", ["NA", "n/a", " NaN ", "NULL", ".", "..", "*", "*****"])
def test_a_missing_mark_in_a_numeric_column_is_a_blank(mark):
    data = changed(changed(changed(HOMES, 1, 1, mark), 1, 4, mark), 7, 2, mark)
    table = read_table(data, "Price ~ Floor area + [2024]")
    assert (table.rows.skipped.tolist(), table.y.tolist()) == ([1, 7], PRICE[1:-1])
    assert read_table(changed(HOMES, 7, 2, mark), "Price ~ CAT([2024])").x.shape == (6, 2)
    assert xl.WRegCoeff([1, 2, 3], [2, 9, 6], [1, mark, 1], False)[0, 0] == approx(2)


def test_pandas_categoricals_are_categories_even_of_numbers():
    frame = pd.DataFrame({"g": pd.Categorical([10, 2, 10, 2, None, 2]), "y": [1, 5, 2, 7, 3, 4]})
    for table in read_table(frame, "y ~ g"), read_table(frame[["g"]], frame["y"]):
        assert (table.names[1:], table.x[:, 0].tolist()) == (["g: 10"], [1, 0, 1, 0, 0])
        assert read_new(table.terms, pd.DataFrame({"g": [2.0, 10.0]})).x.tolist() == [[0], [1]]


@pytest.mark.parametrize(
    ("model", "code", "message"),
    [
        ("Price ~ w + Regoin", "#VALUE!", 'character 13 .* nearest heading is "Region"'),
        ("Price ~ zzz", "#VALUE!", "seem to be: ID, Floor area, 2024"),
        ("Price = w", "#VALUE!", "needs a ~"),
        ("Price ~ w +", "#VALUE!", "character 12 .* expected a heading, but found the end"),
        ("Price ~ [w] [ID]", "#VALUE!", r"expected a \+"),
        ("Price ~ [w", "#VALUE!", r"character 9 .* \[ has no partner"),
        ("Price ~ LN(w", "#VALUE!", r"expected \)"),
        ("Price ~ LOG(w)", "#VALUE!", "The functions are LN, LOG10, SQRT"),
        ("Price ~ w - ID", "#VALUE!", 'character 13 .* "ID" cannot be taken away'),
        ("Price ~ w*ID - w:Region", "#VALUE!", '"w:Region" cannot be taken away'),
        ("Price ~ - w", "#VALUE!", "cannot be taken away"),
        ("Price ~ w*CLUSTER(Region)", "#VALUE!", "CLUSTER is a term of its own"),
        ("Price ~ w - TIME()", "#VALUE!", "TIME cannot be taken away"),
        ("Price ~ TIME() + TIME(ID)", "#VALUE!", "only one TIME"),
        ("Price ~ w + COUNT()", "#VALUE!", "expected a heading"),
        ("Price ~ LUMP(Region)", "#VALUE!", "the number of rows"),
        ("Price ~ LUMP(Region, 0)", "#VALUE!", "whole number of rows"),
        ("Price ~ MONTH(ID)", "#NUM!", "row 2 .* MONTH needs a date, not the number 11"),
        ("Price ~ MONTH(Region)", "#VALUE!", 'row 2 of "Region" .* not a number'),
        ("Price ~ 2024", "#VALUE!", r"Write \[2024\]"),
        ("Price ~ (w + ID)^2", "#VALUE!", r'found "\^"'),
        ("Price^2 ~ w", "#VALUE!", "no power"),
        ("Price ~ LN(Price)", "#VALUE!", "is y"),
        ("Region ~ w", "#VALUE!", 'row 2 of "Region" in the table holds the text "South"'),
        ("Price ~ LN(Region)", "#VALUE!", 'row 2 of "Region" .* not a number'),
        ("Price ~ LN(w)", "#NUM!", 'row 8 of "w" .* LN needs a number above 0, not 0'),
        ("LOG10(w) ~ Price", "#NUM!", 'row 8 of "w"'),
        ("Price ~ w^-1", "#NUM!", "row 8 .* 0 to the power -1"),
        ("Price ~ ID^200:[Floor area]^100", "#NUM!", "too large"),
        ("Price ~ Owner", "#VALUE!", '"Owner" has a different value on most rows'),
        ("Price ~ CAT(Region, 'West')", "#VALUE!", "no level .* East, north, South"),
        ("Price ~ SPLINE(w, 4)", "#NUM!", "too few different values"),
        ("Price ~ SPLINE(w, 1.5)", "#VALUE!", "whole number"),
        ("Price ~ SPLINE(ID, 200) + SPLINE([Floor area], 57)", "#NUM!", "limit of 256"),
        ("Price ~ " + "*".join(f"w^{i}" for i in range(1, 99)), "#NUM!", "limit of 256"),
        ("Price ~ " + "w + " * 500 + "w", "#NUM!", "the limit is 2,000"),
        ("Price ~ " + "(" * 900 + "w" + ")" * 900, "#VALUE!", "deep"),
        ("Price ~ __import__('os').abort()", "#VALUE!", "cannot stand here"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_in_a_model_names_its_cause(model, code, message):
    fails(code, message, xl.LADRegCoeff, HOMES, model)


@pytest.mark.parametrize(
    ("cell", "code", "message"),
    [
        (7.0, "#VALUE!", "row 4.* the number 7 in a column of text"),
        ("$1,200", "#VALUE!", r'row 4.* the text "\$1,200", not a number'),
        ("3 Apr 2026", "#VALUE!", "row 4.* not a number"),
        ("#N/A", "#N/A", "row 4"),
        (np.inf, "#NUM!", "row 4.* infinite"),
    ],
)
def test_a_bad_cell_in_a_category(cell, code, message):
    data = changed(HOMES + HOMES[1:], 3, 3, cell)
    fails(code, message, xl.LADRegCoeff, data, "Price ~ Region")
    fails(code, message, xl.LADRegCoeff, columns(3, rows=data), columns(4, rows=data))


def test_numbers_in_another_spelling_are_neither_category_nor_identifier():
    data = [["x", "y"], *([f"{i},5", i] for i in range(9))]
    fails("#VALUE!", 'row 2 of "x" .* "0,5", not a number', read_table, data, "y ~ .")


def test_one_level_too_many_levels_and_no_headings():
    fails("#NUM!", 'is "a" in every', read_table, ["g", "a", "A", "a"], ["y", 1, 2, 4])
    levels = ["g", *(f"level {i % 300}" for i in range(900))]
    fails("#NUM!", "300 levels", read_table, levels, ["y", *range(900)])
    fails("#VALUE!", "Include the row of headings", read_table, [[1, 2], [3, 4]], "y ~ x")


def test_random_text_gives_a_fit_or_a_message():
    pieces = ["Region", "w", "[2024]", "Floor area", "Owner", ".", "LN(w)", "CAT(Region)"] * 3
    pieces += ["SPLINE(ID,2)", "LN(", "SQRT(", "CAT(", "SPLINE(", "Price", "2", "1e999", "0", "é"]
    signs = [*"++++-*:" * 4, *"~^(),;[]'\" \n\0", "^2", ""]
    rng, fitted = random.Random(1), 0
    for _ in range(3000):
        words = [
            rng.choice(choices) for _ in range(rng.randint(1, 4)) for choices in (signs, pieces)
        ]
        model = rng.choice(["Price ~"] * 8 + ["SQRT(Price)~", ""]) + "".join(words[1:])
        try:
            fitted += np.isfinite(xl.RegCoeff(HOMES, model)[:, 0]).all()
        except xl.CellError as error:
            assert error.code in ("#VALUE!", "#NUM!") and error.message, model
    assert 300 < fitted < 2700


def test_random_models_span_the_same_columns_as_formulaic():
    rng = np.random.default_rng(2)
    frame = pd.DataFrame({name: rng.normal(size=200) for name in "yuv"})
    frame["a"], frame["b"] = rng.choice(list("pqr"), 200), rng.choice(list("st"), 200)
    for _ in range(150):
        # Unlike formulaic, a number times itself is its square, so only categories repeat here.
        names, signs = rng.choice(list("uvaabb"), 4, replace=False), rng.choice(list("++*:-"), 3)
        model = "y ~ " + names[0] + "".join(s + n for s, n in zip(signs, names[1:], strict=True))
        if "-" in model:  # so that what is taken away is there
            model = model.replace("~", "~ a*b*u*v +")
            model = model if model.count("-") == 1 else model.replace("-", "+")
        theirs = formulaic.model_matrix(model, frame).rhs.to_numpy(float)
        ours = with_ones(read_table(frame, model).x)
        assert ours.shape == theirs.shape, model
        assert np.linalg.matrix_rank(ours) == ours.shape[1], model
        assert np.linalg.matrix_rank(np.hstack([ours, theirs])) == ours.shape[1], model


def test_a_model_that_would_explode_is_refused_at_once():
    frame = pd.DataFrame(np.eye(60), columns=[f"c{i}" for i in range(60)])
    start = time.process_time()
    fails("#NUM!", "limit of 256", read_table, frame, "c0 ~ " + ".*" * 900 + ".")
    assert time.process_time() - start < 2


@pytest.mark.parametrize(
    ("new", "used"),
    [
        ([["region", "Other", "FLOOR AREA"], ["NORTH", "?", 7], [None, 1, 8]], [1]),
        ([[7, "North"], ["NA", "East"]], [0]),
        ([[None, "East"], [7, "North"]], [1]),
        ([7, "North"], [0]),
        ([[0, 7, 0, "North", None, "", 0]], [0]),
        (pd.DataFrame({"Region": ["North"], "Floor area": [7]}), [0]),
        (pd.Series({"Region": "North", "Price": 1, "Floor area": 7}), [0]),
    ],
)
def test_new_rows_by_name_or_by_position(new, used):
    read = read_new(read_table(HOMES, "Price ~ Floor area + Region").terms, new)
    x, rows = read.x, read.rows
    assert (x.tolist(), rows.indices.tolist()) == ([[7, 1, 0]], used)
    assert 0 not in rows.skipped or new[0][0] is None


@pytest.mark.parametrize(
    ("model", "new", "code", "message"),
    [
        ("Price ~ Region", ["Region", "East", "West"], "#VALUE!", 'row 3.* "West", a level'),
        ("Price ~ Region", "West", "#VALUE!", "They have: East, north, South"),
        ("Price ~ Region", ["East", "#N/A"], "#N/A", "row 2"),
        ("Price ~ LN(ID)", [1, 0], "#NUM!", "row 2 of the new rows: LN"),
        ("Price ~ ID + w", [["ID", "v"], [1, 2]], "#VALUE!", 'no column is named "w"'),
        ("Price ~ ID + w", [["a", "b"], [1, 2]], "#VALUE!", 'no column is named "ID"'),
        ("Price ~ ID + w", [[1, 2, 3]], "#VALUE!", "3 columns, but the fit has 2: ID, w"),
        ("Price ~ ID + w", [[1, "two"]], "#VALUE!", 'holds the text "two"'),
        ("Price ~ w + ID", [[1, 2]], "#VALUE!", "need headings"),
    ],
)
def test_bad_new_rows(model, new, code, message):
    def read(cells):
        for problem in read_new(read_table(HOMES, model).terms, cells).problems.values():
            raise problem

    fails(code, message, read, new)


def test_new_rows_for_plain_ranges():
    terms = read_table(columns(1, 6)[1:], PRICE).terms
    assert [(term.name, term.columns) for term in terms.groups] == [
        ("x1", range(1)),
        ("x2", range(1, 2)),
    ]
    assert read_new(terms, [["a", "b"], [1, 2]]).x.tolist() == [[1, 2]]
    with_total = [[1.5, 2], [2.25, 3], [3.5, 7], [4, 1], [5, 2], [16.25, 15]]
    assert read_new(terms, with_total).x.tolist() == with_total
    across = read_table([AREA, AREA[::-1]], [PRICE]).terms
    assert read_new(across, [[1, 2], [3, 4]]).x.tolist() == [[1, 3], [2, 4]]


def test_pandas_labels_that_are_not_text():
    frame = pd.read_csv(FILES / "year-columns.csv")
    x = frame[["2019", "2020"]].rename(columns=int)
    terms = read_table(x, frame["y"]).terms
    for new in pd.DataFrame({2020: [60], 2019: [30]}), pd.Series({2020: 60, 2019: 30}):
        assert read_new(terms, new).x.tolist() == [[30, 60]]
    one = read_table(x[2019], frame["y"]).terms
    assert read_new(one, pd.Series([4, 5], name="other")).x.tolist() == [[4], [5]]


def test_y_comes_back_in_its_own_units_and_in_order():
    limits = np.array([-np.inf, -2, 0, 2, 1e3])
    for y, expected in [
        ("Price", limits),
        ("LN(Price)", [0, np.e**-2, 1, np.e**2, np.inf]),
        ("LOG10(Price)", [0, 0.01, 1, 100, np.inf]),
        ("SQRT(Price)", [0, 0, 0, 4, 1e6]),
        ("SQRT(LN(Price))", [1, 1, 1, np.e**4, np.inf]),
    ]:
        assert read_table(HOMES, f"{y} ~ w").terms.in_y_units(limits) == approx(expected)


def test_pandas_inputs_are_paired_by_label():
    x, y = FRAME.set_index("Make")[["Weight"]], FRAME.set_index("Make")["Price"]
    table = read_table(x, y.sort_values(), y.sort_index(), True, x["Weight"][::-1])
    assert table.y.tolist() == table.weights.tolist() == y.tolist()
    assert table.source.labels.equals(x.index)
    assert ids_of(table) == x["Weight"].tolist()
    table = read_table(FRAME, "Price ~ Weight", FRAME["Price"].sort_values())
    assert (table.weights.tolist(), ids_of(table)[0]) == (y.tolist(), "Acura Integra")
    assert table.source.labels.equals(FRAME.index)
    fails("#VALUE!", "only one has .Acura Integra", read_table, x[:-1], y[1:])
    fails("#VALUE!", "an input has no labels", read_table, x, y[::-1], y.to_numpy())
    by_type = FRAME.set_index("Type")
    fails("#VALUE!", "a label repeats", read_table, by_type["Weight"], by_type["Price"][::-1])


def test_a_table_does_not_follow_later_changes_to_a_frame():
    frame = FRAME.copy()
    table = read_table(frame, "Price ~ Weight")
    frame.loc[0, ["Make", "Weight", "Price"]] = ["Other", 1, 1]
    assert (ids_of(table)[0], table.x[0, 0], table.y[0]) == ("Acura Integra", 2705, 15.9)


def test_leading_rows_of_question_marks_are_counted_and_name_nothing():
    table = read_table(["x", "?", 1, 2, 4], ["y", "-", 3, 5, 6])
    assert (table.names[1], table.rows.skipped.tolist()) == ("x", [1])


def test_the_limits_are_met_exactly():
    assert read_table(HOMES, "Price ~ w".ljust(2000)).names == ["Intercept", "w"]
    assert read_table(HOMES, "Price ~ " + "+".join(["SQRT(w)"] * 99)).names[1:] == ["SQRT(w)"]
    frame = pd.DataFrame({"x": np.arange(200_000.0), "y": 1.0})
    fails("#NUM!", "the limit is 50,000,000", read_table, frame, "y ~ SPLINE(x, 256)")


def test_base_levels_with_quotes_and_signs_and_numbers_mixed_with_text():
    data = [["g", "y"], *zip([5, -1, "men's", 5, -1] * 2, range(10), strict=True)]
    assert read_table(data, "y ~ CAT(g, 'men''s')").names[1:] == ["g: -1", "g: 5"]
    assert read_table(data, "y ~ CAT(g, 5)").names[1:] == ["g: -1", "g: men's"]
    assert read_table(data, "y ~ CAT(g, -1)").names[1:] == ["g: 5", "g: men's"]


def test_the_dot_leaves_out_empty_columns_and_those_in_a_spline():
    data = [["x", "empty", "y"], *([i, None, i % 3] for i in range(9))]
    assert read_table(data, "y ~ . + SPLINE(x, 1)").names[1:] == ["SPLINE(x, 1): 1"]


def test_headings_that_repeat_or_differ_only_in_case():
    data = [["x", "X", "z", "z", "y"], [1, 2, 3, 4, 5]]
    assert read_table(data, "y ~ X").x.tolist() == [[2]]
    fails("#VALUE!", 'columns 3 and 4 are both named "z"', read_table, data, "y ~ z")
    table = read_table([["Intercept", "z", "z"], [1, 2, 3]], ["y", 1])
    assert table.names == ["Intercept", "Intercept (1)", "z", "z (3)"]
    assert read_new(table.terms, [["Intercept", "z", "z"], [4, 5, 6]]).x.tolist() == [[4, 5, 6]]


def test_the_last_full_row_of_text_holds_the_headings():
    table = read_table(["Survey", "Region", "a", "b", "a", "b"], ["Spring", "y", 1, 2, 3, 5])
    assert table.names[1:] == ["Region: b"]


def test_a_new_row_is_not_taken_for_a_heading_that_is_a_number():
    terms = read_table(HOMES, "Price ~ [2024]").terms
    assert read_new(terms, [1, 2024, 3]).x.tolist() == [[1], [2024], [3]]


def test_rows_with_only_a_level_are_counted_as_skipped():
    data = [["g", "y"], ["a", None], *zip("abab", [1, 2, 3, 5], strict=True), ["b", None]]
    assert read_table(data, "y ~ g").rows.skipped.tolist() == [1, 6]
    empty = [["g", "y"], ["a", None], [None, 1]]
    fails("#NUM!", "0 usable rows", read_table, empty, "y ~ g")


def test_blanks_are_blamed_only_where_they_remove_many_rows():
    x, y = ["x", None, *[1] * 9], ["y", *range(10)]
    assert xl.IRLSCheck(x, y, True, [None, 1, 0, 0, 0, *[1] * 6]).endswith("Leave it out.")
    assert xl.IRLSCheck(["x", *[None] * 5, *[1] * 5], y).endswith('"x" remove 5 of the 10 rows.')


def test_ids_are_text_or_numbers():
    ids = [" a ", 7.0, None, pd.Timestamp("2024-03-01"), xl.CellError("#N/A")]
    table = read_table(range(5), [1, 3, 2, 5, 4], None, True, ids)
    assert ids_of(table) == ["a", 7, "", "2024-03-01", "#N/A"]
    assert ids_of(read_table(HOMES, "Price ~ ID"))[0] == "Ames"


def test_a_frame_whose_observations_run_across_has_no_labels_for_them():
    assert read_table(pd.DataFrame([AREA]), [PRICE]).source.labels is None


def test_only_functions_that_take_a_model_offer_one_in_their_help():
    offers = {
        name: any("model" in parameter.help for parameter in declaration.parameters[:2])
        for name, declaration in DECLARATIONS.items()
    }
    assert offers["LADRegCoeff"] and offers["IRLSReport"]
    assert not any(offers[name] for name in ("DESIGN", "LEVERAGE", "VIF", "IRLSLocation"))
