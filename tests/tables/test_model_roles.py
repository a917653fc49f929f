"""TIME, CLUSTER, COUNT and EXPOSURE, what is found without them, and a y of two words."""

import datetime as dt
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from cell_tools import cells_of, changed, fails
from pytest import approx

from irls_xl.analysis.dependence import find_time
from irls_xl.tables.new_rows import read_new
from irls_xl.tables.reading import read_table

SHOPS = [
    ["When", "Store", "People", "Years", "x", "y"],
    [7, "A", 2, 1.5, 3, 10],
    [2, "B", 1, 2, 1, 12],
    [4, "A", 3, 0.5, 4, 11],
    [9, "Total Wine", 1, 1, 1, 15],
    [9, "Total Wine", 4, 3, 5, 13],
]
ALL = "y ~ . + TIME(When) + CLUSTER(Store) + COUNT(People) + EXPOSURE(Years)"
X, Y = [3, 1, 4, 1, 5, 9], [2, 7, 1, 8, 2, 8]


def frame_of(rows):
    return pd.DataFrame(rows[1:], columns=rows[0])


def found(*arguments):
    """The table, with the time order that an analysis finds in it."""
    table = read_table(*arguments)
    return replace(table, time=find_time(table))


def new_rows(table, cells):
    return read_new(table.terms, cells, table.time)


@pytest.mark.parametrize("form", [list, frame_of])
def test_the_four_roles(form):
    table = pickle.loads(pickle.dumps(read_table(form(SHOPS), ALL)))
    assert table.names == ["Intercept", "When", "x"]
    assert (table.time.name, table.time.times.tolist()) == ("When", [7, 2, 4, 9, 9])
    assert (table.clusters.name, table.clusters.codes.tolist()) == ("Store", [0, 1, 0, 2, 2])
    assert table.time.is_asked and table.clusters.is_asked
    assert table.counts.tolist() == [2, 1, 3, 1, 4]
    assert table.exposures.tolist() == [1.5, 2, 0.5, 1, 3]
    assert "Years" in read_table(form(SHOPS), "y ~ . + Years + EXPOSURE(Years) - Store").names


@pytest.mark.parametrize(
    ("column", "cell"), [(0, None), (0, "NA"), (1, " "), (2, None), (2, 0), (3, "n/a")]
)
def test_a_blank_or_a_count_of_zero_skips_its_row(column, cell):
    data = changed(SHOPS, 2, column, cell)
    for table, row in (read_table(data, ALL + " - When"), 2), (read_table(frame_of(data), ALL), 1):
        assert (table.rows.skipped.tolist(), table.y.tolist()) == ([row], [10, 11, 15, 13])
        assert table.clusters.codes.tolist() == [0, 0, 1, 1]
        assert len(table.counts) == len(table.exposures) == len(table.time.times) == 4


@pytest.mark.parametrize(
    ("column", "cell", "code", "message"),
    [
        (0, "soon", "#VALUE!", 'row 3 of "When" .* "soon"'),
        (1, "#N/A", "#N/A", 'row 3 of "Store"'),
        (2, 1.5, "#NUM!", 'row 3 of "People" .* is 1.5; a count must be a whole number'),
        (2, -1, "#NUM!", 'row 3 of "People" .* 0 or more'),
        (2, "two", "#VALUE!", 'row 3 of "People"'),
        (3, 0, "#NUM!", 'row 3 of "Years" .* above 0'),
    ],
)
def test_a_bad_cell_is_named(column, cell, code, message):
    fails(code, message, read_table, changed(SHOPS, 2, column, cell), ALL + " - When")


def test_the_rows_own_order_keeps_its_gaps():
    time = read_table(changed(SHOPS, 2, 5, None), "y ~ Store + TIME()").time
    assert (time.name, time.times.tolist(), time.is_asked) == ("", [0, 2, 3, 4], True)


def test_headings_named_like_the_functions_keep_working():
    names = ["Time", "Count", "Month", "Cluster", "Exposure", "Lump", "Exact", "Time (s)"]
    frame = pd.DataFrame(np.random.default_rng(1).random((12, 9)), columns=[*names, "y"])
    table = read_table(frame, "y ~ " + "+".join(names[:-1]) + " + TIME(Time)")
    assert (table.names[1:], table.counts, table.time.name) == (names[:-1], None, "Time")
    fails("#VALUE!", "in brackets", read_table, frame, "y ~ Time (s)")


def test_any_number_of_clusters_of_any_kind():
    assert read_table(cells_of("classes.csv"), "Score ~ Size + CLUSTER(Class)").clusters.count == 10
    ids = np.arange(3000) % 1000
    for column in ids + 2**60, [f"c{i}" for i in ids], pd.Categorical(ids, range(-5, 1005)):
        table = read_table(pd.DataFrame({"c": column, "y": np.sin(ids)}), "y ~ CLUSTER(c)")
        assert table.clusters.codes.tolist() == ids.tolist()
    data = [["c", "y"], ["00501", 1], ["501", 2], [501.0, 4]]
    assert read_table(data, "y ~ CLUSTER(c)").clusters.codes.tolist() == [0, 1, 1]


@pytest.mark.parametrize("terms", ["SPLINE(x, 3)", "SPLINE(z, 3)", "g", "LUMP(g, 6)", "g*h"])
def test_counts_teach_what_repeated_rows_would(terms):
    rng = np.random.default_rng(4)
    for _ in range(15):
        frame = pd.DataFrame({"x": rng.normal(size=14), "y": rng.normal(size=14)})
        frame["z"] = frame["x"].where(frame.index > 7, 0).abs()
        frame["g"] = [*"abcdefg", *rng.choice(list("abc"), 7)]
        frame["h"], frame["n"] = list("st" * 7), rng.integers(1, 6, 14)
        frame.loc[0, "n"] = 0
        counted = read_table(frame, f"y ~ {terms} + COUNT(n)")
        repeated = read_table(frame.loc[frame.index.repeat(frame["n"])], f"y ~ {terms}")
        assert (counted.names, counted.notes) == (repeated.names, repeated.notes)
        assert counted.x.repeat(counted.counts.astype(int), axis=0) == approx(repeated.x)


def test_a_counted_grade_called_average_is_a_level_but_a_total_is_not():
    data = [["g", "n", "y"], ["Good", 5, 9], ["Average", 8, 6], ["Poor", 3, 2], ["Total", 16, 17]]
    assert read_table(data, "y ~ g + COUNT(n)").counts.tolist() == [5, 8, 3]


DAYS = pd.to_datetime(
    ["2024-01-05", "2024-01-01", "2024-01-02", "2024-02-01", "2024-01-09", "2024-01-10"]
)
SERIALS = [45296, 45292, 45293, 45323, 45300, 45301]


@pytest.mark.parametrize(
    ("heading", "column"),
    [
        ("When", DAYS),
        ("When", DAYS.to_period("D")),
        ("When", DAYS.date),
        ("Order date", SERIALS),
        ("week", SERIALS),
        ("Date", DAYS.strftime("%Y-%m-%d")),
    ],
)
def test_distinct_dates_anywhere_give_a_time_order(heading, column):
    frame = pd.DataFrame({heading: column, "x": X, "y": Y})
    indexed, cells = frame.set_index(heading), [list(frame), *frame.to_numpy(object).tolist()]
    for data in frame, indexed, cells:
        table = found(data, "y ~ x")
        assert (table.time.name, table.time.is_asked) == (heading, False)
        assert table.time.times.tolist() == new_rows(table, data).times.tolist() == SERIALS
        assert new_rows(table, [1, 2]).times is None
    assert found(indexed[["x"]], indexed["y"]).time.times.tolist() == SERIALS
    assert found(pd.concat([frame, frame[:1]]), "y ~ x").time is None


def test_an_index_of_dates_needs_no_name():
    table = found(pd.Series(X, DAYS), pd.Series(Y, DAYS))
    assert (table.time.name, table.time.times.tolist()) == ("the index", SERIALS)
    assert new_rows(table, pd.Series([1], DAYS[:1])).times.tolist() == SERIALS[:1]


def test_a_monthly_series_has_a_time_order():
    frame = frame_of(cells_of("no-trend-monthly.csv")).astype({"Month": "datetime64[s]"})
    assert found(frame, "Index ~ Month").time.name == "Month"


@pytest.mark.parametrize("heading", ["Years", "Hours per week", "Update", "Time", "Price"])
def test_other_headings_give_no_time_order(heading):
    assert found(pd.DataFrame({heading: SERIALS, "x": X, "y": Y}), "y ~ x").time is None


@pytest.mark.parametrize("n", [3, 11, 5000])
def test_an_evenly_spaced_predictor_gives_a_time_order_in_any_order_of_rows(n):
    rng = np.random.default_rng(n)
    x = np.column_stack([rng.normal(size=n), 2000 + 0.1 * rng.permutation(n)])
    table = found(x, rng.normal(size=n))
    assert (table.time.name, table.time.times.tolist()) == ("x2", x[:, 1].tolist())
    assert new_rows(table, [[1, 7], [None, 8], [2, 9]]).times.tolist() == [7, 9]
    for last in x[0, 1], x[-1, 1] + 0.03:
        x[-1, 1] = last
        assert found(x, rng.normal(size=n)).time is None


def test_rows_that_stand_for_several_are_no_series():
    data = [["Year", "n", "y"], [2020, 1, 5], [2021, 1, 3], [2022, 1, 9]]
    assert found(data, "y ~ Year + COUNT(n)").time.name == "Year"
    assert found(changed(data, 1, 1, 2), "y ~ Year + COUNT(n)").time is None


def test_new_rows_bring_their_times_and_exposures():
    table = read_table(SHOPS, "y ~ x + TIME(When) + EXPOSURE(Years)")
    rows = [[2, 1, 10], [0, 1, 11], [None, 1, 12], [3, 5, None], [4, 6, "soon"]]
    new = new_rows(table, [["Years", "x", "When"], *rows])
    assert (new.x.tolist(), new.exposures.tolist()) == ([[1], [5]], [2, 3])
    assert (new.times.tolist(), list(new.problems)) == (approx([10, np.nan], nan_ok=True), [2, 5])
    whole = new_rows(table, SHOPS[1:3])
    assert (whole.times.tolist(), whole.exposures.tolist()) == ([7, 2], [1.5, 2])
    assert new_rows(table, [["x", "Years"], [1, 2]]).times is None
    fails("#VALUE!", 'no column is named "Years"', new_rows, table, [["x"], [1]])
    fails("#VALUE!", "need headings", new_rows, table, [1, 2])


def test_new_rows_for_a_model_with_no_predictor():
    for role, field in ("TIME(When)", "times"), ("EXPOSURE(When)", "exposures"):
        table = read_table(SHOPS, f"y ~ {role}")
        for cells in ["When", 10, dt.date(1900, 1, 10)], [10, 11]:
            new = new_rows(table, cells)
            assert (new.x.shape, getattr(new, field).tolist()) == ((2, 0), [10, 11])


@pytest.mark.parametrize(
    ("no", "yes", "outcomes"),
    [
        ("No", "Yes", ("No", "Yes")),
        ("nein", "ja", ("nein", "ja")),
        ("Control", "Case", ("Control", "Case")),
        ("benign", "Malignant", ("benign", "Malignant")),
        ("Average", "Good", ("Average", "Good")),
        (False, True, ("FALSE", "TRUE")),
        (0, 1, None),
    ],
)
def test_a_y_of_two_words(no, yes, outcomes):
    y = [yes, no, no, yes, yes, no]
    frame = pd.DataFrame({"x": X, "Sick": y})
    for Rx, Ry, name in [
        (X, y, "y"),
        (["x", *X], ["Sick", *y], "Sick"),
        ([None, "x", *X], ["A title", "Sick", *y], "Sick"),
        (["g", *"aabbab"], ["Sick", *y], "Sick"),
        ([["x", "Sick"], *zip(X, y, strict=True)], "Sick ~ x", "Sick"),
        (frame, "Sick ~ .", "Sick"),
        (frame["x"], frame["Sick"], "Sick"),
    ]:
        table = read_table(Rx, Ry, yes_no=True)
        assert (table.y.tolist(), table.outcomes, table.y_name) == (
            [1, 0, 0, 1, 1, 0],
            outcomes,
            name,
        )


def test_case_gaps_totals_and_categoricals_in_a_y_of_two_words():
    table = read_table([None, *X], ["yes", "YES", "No", "NA", " no", "Yes", "Total"], yes_no=True)
    assert (table.y.tolist(), table.y_name) == ([1, 0, 0, 1], "y")
    y = pd.Series(pd.Categorical(["well", "ill"] * 3, ["well", "ill"]))
    assert read_table(X, y, yes_no=True).outcomes == ("well", "ill")


@pytest.mark.parametrize(
    ("y", "code", "message"),
    [
        (["Maybe", "Yes", "No", "Yes", "No", "No"], "#VALUE!", 'row 1 of y holds "Maybe", but'),
        (["Yes", "No", 1, "Yes", "No", "No"], "#VALUE!", 'row 3 of y holds "1", but'),
        (["Yes", "No", "#N/A", "Yes", "No", "No"], "#N/A", "row 3 of y"),
        (["Yes"] * 6, "#NUM!", "needs rows of both kinds"),
        ([0, 1, "Yes", 1, "No", 0], "#VALUE!", 'row 3 of y holds the text "Yes", not a number'),
        ([5, 6, "none", 7, 8, 9], "#VALUE!", 'holds the text "none", not a number'),
    ],
)
def test_a_bad_y_of_words(y, code, message):
    fails(code, message, read_table, X, y, None, True, None, True)


def test_words_are_no_outcome_unless_asked():
    fails("#VALUE!", "not a number", read_table, X, ["Yes", "No"] * 3)
    assert read_table(X, [True, False] * 3).outcomes is None


@pytest.mark.parametrize(
    ("heading", "is_date"),
    [(name, True) for name in ("Date", "Month", "Order date", "Week ending", "Date_of_birth")]
    + [(name, False) for name in ("Revenue to date", "Sales last month", "Value at due date")],
)
def test_a_heading_makes_dates_only_if_it_names_a_time_by_itself(heading, is_date):
    def is_read_as_date(values):
        return read_table([heading, *values], ["y", *Y]).terms.groups[0].codings[0].is_date

    assert is_read_as_date(SERIALS) == is_date
    assert not is_read_as_date([*SERIALS[:-1], 950])
