"""A row is skipped if it is labelled as a summary or is the exact sum, and for no other reason."""

import numpy as np
import pandas as pd
import pytest
from cell_tools import fails
from pytest import approx
from reference import flat
from shops import ROWS, SALES, STAFF
from tools import FILES

import irls_xl as xl
from irls_xl.files.file_table import File
from irls_xl.files.load import Request, load
from irls_xl.tables.reading import read_table, read_values
from irls_xl.tables.summaries import LABEL_WORDS

TOTAL = [162, 430.7]
HEADINGS = ["Shop", "Staff", "Sales"]
SHOPS = [[f"Shop {i}", *row] for i, row in enumerate(ROWS)]


def rows_of(rows):
    if len(rows[0]) == 1:
        return read_values(rows).rows
    return read_table([row[:-1] for row in rows], [row[-1] for row in rows]).rows


def summary(rows):
    return list(rows_of(rows).summary)


def by_model(rows, model="Sales ~ Staff"):
    """The summary rows, counted from the first below the headings."""
    return [row - 1 for row in read_table([HEADINGS, *rows], model).rows.summary]


def with_texts(*texts):
    return [[texts[i % len(texts)], *row] for i, row in enumerate(ROWS)]


@pytest.mark.parametrize(
    "label",
    ["Grand Total:", " SUM", "Sub-total", "Std. Dev.", "Итого", "合计"],
)
def test_a_label_counts_in_any_column_though_x_is_an_average(label):
    assert by_model([*SHOPS[:4], [label, 16.2, 431], *SHOPS[4:]]) == [4]
    assert summary([*ROWS, [label, 99]]) == summary([*ROWS, [99, label]]) == [10]


@pytest.mark.parametrize("name", ["Totally", "Sumatra", "Possum", "Max", "SD", "a total b"])
def test_only_a_whole_word_at_either_end_is_a_label(name):
    assert by_model([*SHOPS, [name, 16, 43]]) == []
    fails("#VALUE!", f'the text "{name}"', summary, [*ROWS, [name, 430.7]])


def test_a_heading_is_no_label():
    assert summary([["Mean staff", "Total sales"], *ROWS]) == []


def test_words_on_nearly_every_row_describe_the_data():
    assert by_model(with_texts("Population, total")) == by_model(with_texts("Mean")) == []
    assert by_model(with_texts(*(f"Total {year}" for year in range(2010, 2020)))) == []


def test_a_pandas_index_holds_labels():
    frame = pd.DataFrame([*SHOPS, ["Mean", 16, 43]], columns=HEADINGS)
    for data in frame.set_index("Shop"), frame.set_index("Shop", append=True):
        assert read_table(data, "Sales ~ Staff").rows.summary == [10]
        assert read_table(data["Staff"], data["Sales"]).rows.summary == [10]
        assert read_values(data["Sales"]).rows.summary == [10]
    graded = frame.assign(Shop=pd.Categorical([*"ababababab", "Total"]))
    assert read_table(graded, "Sales ~ Staff + Shop").rows.summary == [10]
    assert read_table(frame.astype({"Shop": "category"}), "Sales ~ Staff").rows.summary == [10]


@pytest.mark.parametrize("model", ["Sales ~ Staff", "Sales ~ Staff + Shop"])
def test_a_grade_is_no_label_but_a_single_total_among_grades_is(model):
    assert by_model(with_texts("Average", "Above average"), model) == []
    assert by_model([*with_texts("Good", "Average"), ["Total", 16, 431]], model) == [10]


@pytest.mark.parametrize("name", ["Total", "Total knee replacement", "Lump sum", "Mean Girls"])
@pytest.mark.parametrize("model", ["Sales ~ Staff", "Sales ~ Staff + Shop"])
def test_a_name_that_several_rows_have_drops_none_of_them(name, model):
    for others in 1, 2, 4:
        assert by_model(with_texts(*["Partial"] * others, name), model) == []
        assert by_model(with_texts(name, *["Partial"] * others), model) == []


@pytest.mark.parametrize("label", ["Total East", "East total", "Median pay"])
def test_a_phrase_that_does_not_add_up_is_a_label_only_at_the_top_or_the_foot(label):
    row = [label, 15, 52]
    assert by_model([*SHOPS[:4], row, *SHOPS[4:]]) == []
    assert (by_model([row, *SHOPS]), by_model([*SHOPS, row])) == ([0], [10])


def test_a_company_called_total_has_a_country_as_the_others_do():
    rows = [[*row, "France"] for row in [*SHOPS[:4], ["Total", 15, 52], *SHOPS[4:]]]
    assert read_table([[*HEADINGS, "Country"], *rows], "Sales ~ Staff").rows.summary == []


def test_names_that_share_a_word_are_data_at_the_foot_too():
    assert by_model([*SHOPS, ["Total hip", 15, 52], ["Total knee", 19, 47]]) == []


def test_subtotals_add_up_in_any_column_at_any_depth_and_within_rounding():
    def total(label, rows):
        return [label, sum(row[1] for row in rows), None, round(sum(row[3] for row in rows))]

    shops = [[name, staff, 1 + i / 7, sales] for i, (name, staff, sales) in enumerate(SHOPS)]
    rows = [*shops[:3], total("Leeds total", shops[:3]), shops[3], total("York total", shops[3:4])]
    rows += [total("North total", shops[:4]), total("Total South", shops[4:]), *shops[4:]]
    for row in rows:
        row[2] = row[2] or 9.0
    table = [["Shop", "Staff", "Rate", "Sales"], *rows]
    for model in "Sales ~ Staff", "Rate ~ 1":
        assert read_table(table, model).rows.summary == [4, 6, 7, 8]


def test_real_rows_with_a_summary_word_are_seldom_taken_for_summaries():
    rng, lost = np.random.default_rng(5), 0
    for _ in range(300):
        count = int(rng.integers(12, 80))
        frame = pd.DataFrame({"Name": [f"film {i}" for i in range(count)]})
        frame["Year"] = np.sort(rng.integers(2000, 2004, count))
        frame["Stars"], frame["Age"] = rng.integers(1, 6, count), rng.integers(18, 90, count)
        frame["Sales"] = rng.lognormal(5, 1, count).round(1)
        frame["Grade"] = rng.choice(["Good", "Poor", "Fair", "Average"], count)
        frame.loc[[1, 4], "Grade"] = "Average"
        frame.loc[rng.choice(count - 2, 2, replace=False) + 1, "Name"] = (
            "Mean Girls",
            "Total Recall",
        )
        lost += len(read_table(frame, "Sales ~ Age").rows.summary) > 0
    assert lost <= 6


def test_a_procedure_called_total_is_fitted_and_keeps_its_group():
    frame = pd.read_csv(FILES / "procedures.csv")
    assert xl.RegCoeff(frame, "Cost ~ Age")[:, 0] == approx([8096.966451, 37.763841])  # R's lm
    assert [line[1] for line in xl.IRLSBy(frame, "Cost ~ Age", "Procedure")[1:]] == [30, 30]


def test_the_unlabelled_subtotals_of_a_pivot_table_are_refused():
    frame = pd.read_csv(FILES / "pivot.csv")
    fails("#VALUE!", "2 times the total .* subtotals", read_table, frame, "Cocoa ~ Tea")
    months = frame[~frame["Row Labels"].str.isdigit()]
    assert flat(xl.LADRegCoeff(months, "Cocoa ~ Tea")) == approx([177.93478, 0.24456522])  # R's rq


@pytest.mark.parametrize(
    ("label", "first", "second"), [("Total", 97.5, 333.2), ("Mean", 24.375, 333.2 / 6)]
)
def test_subtotals_in_a_category_are_no_level(label, first, second):
    rows, model = with_texts("Good", "Average"), "Sales ~ Staff + Shop"
    one, two, grand = [label, 7, first], [label, 22, second], [label, 16, 431]
    assert by_model([*rows[:4], one, *rows[4:], two, grand], model) == [4, 11, 12]
    assert by_model([one, *rows[:4], two, *rows[4:]], model) == [0, 5]


def test_rounded_averages_among_names_or_numbers_are_labels():
    assert by_model([*SHOPS[:4], ["Mean", 7, 24], *SHOPS[4:], ["Mean", 22, 56]]) == [4, 11]
    assert summary([*ROWS[:4], ["Mean", 24], *ROWS[4:], ["Mean", 56]]) == [4, 11]


def test_the_exact_sum_is_skipped_and_named():
    x, y = ["x", *STAFF, 162, None], ["y", *SALES, 430.7, None]
    assert xl.IRLSCheck(x, y).endswith("; 1 skipped as a total or other summary: row 12.")
    assert summary([TOTAL, *ROWS]) == [0]
    assert summary([*ROWS, TOTAL, ["Mean", 43]]) == [10, 11]
    assert summary([[None, 10], [8, "NA"], *ROWS, [170, 440.7]]) == [12]
    assert by_model([*with_texts(2023, 2024), [9999, *TOTAL]], "Sales ~ CAT(Shop) + Staff") == [10]


def test_a_sum_of_fewer_than_eight_rows_is_fitted_with_a_warning():
    seven, eight = rows_of([*ROWS[:7], [79, 231.9]]), rows_of([*ROWS[:8], [103, 291.8]])
    assert (seven.summary, seven.possible_total) == ([], 7)
    assert (eight.summary, eight.possible_total) == ([8], None)
    check = xl.IRLSCheck(["x", 1, 2, 3, 6], ["y", 5, 7, 9, 21])
    assert check.endswith("row 5 is fitted, but it is the sum of the others and may be a total.")


@pytest.mark.parametrize(
    "rows",
    [
        [*ROWS, [162, 431]],
        [*ROWS, [16.2, 430.7]],
        [*ROWS[:5], TOTAL, *ROWS[5:]],
        [[0, 0]] * 12,
        [[1], *[[0]] * 10, [1]],
        [[1], [-1]] * 5 + [[1], [1]],
        [[i, i**3] for i in (-4, -3, -2, -1, 1, 2, 3, 4, 0)],
        [[2015 + i % 2, sales] for i, sales in enumerate(SALES)],
    ],
)
def test_nothing_else_is_skipped(rows):
    assert (summary(rows), rows_of(rows).possible_total) == ([], None)


def test_kilometres_against_miles():
    kilometres = np.arange(1.0, 13)
    assert flat(xl.LADRegCoeff(kilometres, kilometres / 1.609344)) == approx([0, 1 / 1.609344])


@pytest.mark.parametrize(
    ("name", "model", "family", "used", "expected"),
    [  # by R's lm, and by quantreg's rq
        ("hourly.csv", "y ~ x", "ols", 24, [-43.5294118, 20.1342383]),
        ("calibration.csv", "Signal ~ Standard", "ols", 5, [0.0004, 0.01003]),
        ("year-pairs.csv", "Sales ~ Staff", "lad", 16, [-109.86577, 23.181208]),
    ],
)
def test_files_keep_their_real_rows(name, model, family, used, expected):
    table = load(File(FILES / name), Request(model, None)).table
    assert len(table.y) == used
    assert flat(xl.IRLSCoeff(table.x, table.y, family))[:2] == approx(expected)


def test_a_file_names_its_labelled_subtotals():
    notes = load(File(FILES / "of-which.csv"), Request(None, "Claims", ["Homes"])).notes
    assert notes == ["Skipped as a total or other summary: rows 5, 9, 13, 17, 21, 25."]


def test_random_tables_lose_only_their_summaries_in_a_sheet_in_pandas_and_in_a_file(tmp_path):
    rng, path = np.random.default_rng(3), tmp_path / "data.csv"
    for _ in range(100):
        count = int(rng.integers(3, 30))
        cents = rng.integers(1, 10**6, (count, 2))
        lines = [("row", line, False) for line in cents]
        if rng.random() < 0.5:
            lines.insert(rng.choice([0, count]), ("all", cents.sum(axis=0), count >= 8))
        for label in rng.choice(["Total", "Subtotal", "Median"], rng.integers(3), replace=False):
            lines.insert(rng.integers(len(lines) + 1), (f"{label}", cents[0] + 7, True))
        rows = [
            [name if name[0].isupper() else f"{name} {i}", *(int(c) / 100 for c in line)]
            for i, (name, line, _) in enumerate(lines)
        ]
        expected = [i for i, line in enumerate(lines) if line[2]]
        frame = pd.DataFrame(rows, columns=HEADINGS)
        frame.to_csv(path, index=False)
        assert by_model(rows) == expected
        assert list(read_table(frame, "Sales ~ Staff").rows.summary) == expected
        assert list(load(File(path), Request(None, "Sales")).table.rows.summary) == expected


def test_a_report_says_that_a_fitted_sum_may_be_a_total():
    lines = {line[0]: line for line in xl.IRLSReport([1, 2, 3, 4, 10], [5, 7, 9, 12, 33])}
    assert lines["rows used"][1] == 5
    assert "row 5, which is the sum of the others and may be a total" in lines["rows skipped"][-1]


@pytest.mark.parametrize("words", LABEL_WORDS.split("|"))
def test_every_label_is_found_among_other_cells(words):
    names = ["North", 3.0, words.title(), None, "South"]
    table = [["Name", "y"], *zip(names, [1, 5, 17, 2, 4], strict=True)]
    assert read_table(table, "y ~ 1").rows.summary == [3]
