"""What the user wrote is what is fitted: powers, the intercept, levels and single new rows."""

import datetime as dt
import itertools

import numpy as np
import pandas as pd
import pytest
from cell_tools import HOMES, cells_of, changed, columns, fails, with_ones
from pytest import approx
from reference import flat, ids_of

import irls_xl as xl
from irls_xl.tables.new_rows import read_new
from irls_xl.tables.reading import read_table


def with_levels(levels, heading="g"):
    return [[heading, "y"], *([level, i * i % 7 + i] for i, level in enumerate(levels))]


@pytest.mark.parametrize("square", ["Speed*Speed", "Speed:Speed", "Speed**2", "Speed^2"])
def test_every_spelling_of_a_square(square):
    fit = xl.LADRegCoeff(cells_of("braking.csv"), f"Distance ~ Speed + {square}")
    assert flat(fit) == approx([2.8041152, 0.49958848, 0.19917695])  # R's rq


@pytest.mark.parametrize("terms", ["Speed - 1", "0 + Speed", "-1 + Speed", "Speed + 0"])
def test_every_spelling_of_no_intercept(terms):
    fit = xl.LADRegCoeff(cells_of("braking.csv"), f"Distance ~ {terms}")
    assert flat(fit) == approx([4.7952381])  # R's rq


@pytest.mark.parametrize(
    ("terms", "names"),
    [
        ("1", []),
        ("1 + w", ["w"]),
        ("w*w", ["w^2"]),
        ("w*w*w", ["w^3"]),
        ("w*ID*w", ["w^2", "ID", "w^2 × ID"]),
        ("ID:w*w", ["w", "ID × w", "ID × w^2"]),
        ("(w + ID)*(w + ID)", ["w", "ID", "w × ID"]),
        ("Region*Region", ["Region: north", "Region: South"]),
    ],
)
def test_products_of_a_column_with_itself(terms, names):
    assert read_table(HOMES, f"Price ~ {terms}").names == ["Intercept", *names]


def test_the_dot_keeps_a_category_that_is_also_in_an_interaction():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"g": rng.choice(list("abc"), 60), "h": rng.choice(list("st"), 60)})
    frame["u"], frame["y"] = rng.normal(size=(2, 60))
    for other in "u", "h":
        ours = xl.IRLSResiduals(frame, f"y ~ . + CAT(g,'b'):{other}", "ols")
        plain = xl.IRLSResiduals(frame, f"y ~ g + h + u + g:{other}", "ols")
        assert ours[:, 0] == approx(plain[:, 0])


def test_a_note_says_what_the_dot_left_out():
    data = [[*row, None] for row in HOMES]
    data[0][-1] = "Notes"
    left_out = "ID (an identifier), Owner (an identifier), Notes (empty)"
    assert read_table(data, "Price ~ .").notes[0] == f'The "." in the model left out {left_out}.'
    assert not read_table(columns(1, 4), "Price ~ .").notes


def test_spellings_are_merged_with_a_note_unless_they_are_exact():
    data = with_levels(["AA", "Aa", "aa", "b"] * 3)
    merged = read_table(data, "y ~ g")
    assert merged.names[1:] == ["g: b"]
    assert "AA, Aa, aa" in merged.notes[0] and "EXACT" in merged.notes[0]
    exact = read_table(data, "y ~ EXACT(g)")
    assert (exact.names[1:], exact.notes) == (["g: Aa", "g: aa", "g: b"], [])
    new = read_new(exact.terms, ["aa", "B"])
    assert (new.x.tolist(), list(new.problems)) == ([[0, 1, 0]], [1])
    assert read_table(data, "y ~ EXACT(g, 'aa')").names[1:] == ["g: AA", "g: Aa", "g: b"]


def test_a_pandas_categorical_keeps_its_own_levels():
    levels = pd.Categorical(["AA", "Aa", "aa"] * 2, ["aa", "unused", "Aa", "AA"])
    table = read_table(pd.DataFrame({"g": levels, "y": range(6)}), "y ~ g")
    assert table.names[1:] == ["g: Aa", "g: AA"]
    assert read_new(table.terms, ["AA", "aa"]).x.tolist() == [[0, 1], [0, 0]]


@pytest.mark.parametrize("form", [list, lambda rows: pd.DataFrame(rows[1:], columns=rows[0])])
def test_text_stays_text_in_ids_and_categories(form):
    versions = read_table(form(cells_of("versions.csv")), "y ~ CAT(x)", con=False)
    assert versions.names == ["x: 3.1", "x: 3.10", "x: 3.2"]
    zips = changed(cells_of("leading-zeros.csv"), 2, 0, "501")
    table = read_table(form(zips), "y ~ .")
    assert (ids_of(table)[:2], table.names[1:], table.clusters) == (["00501", "501"], ["x"], None)


def test_a_word_among_numbers_is_offered_cat():
    data = changed(HOMES, 2, 2, "rotary")
    offer = r'"rotary", not a number. If these are categories, write CAT\(\[2024\]\)'
    fails("#VALUE!", offer, read_table, data, "Price ~ [2024]")
    assert "2024: rotary" in read_table(data + HOMES[1:], "Price ~ CAT([2024])").names
    fails("#VALUE!", "not a number$", read_table, changed(HOMES, 2, 6, "<1"), "Price ~ w")
    fails("#VALUE!", "not a number$", read_table, changed(HOMES, 2, 4, "none"), "Price ~ w")


def test_a_new_row_whose_level_equals_its_heading():
    data = [["Treatment", "Dose", "y"]]
    data += [[level, i % 4, i] for i, level in enumerate(["Control", "Treatment"] * 4)]
    one = read_table(data, "y ~ Treatment").terms
    assert read_new(one, ["Control", "Treatment"]).x.tolist() == [[0], [1]]
    assert read_new(one, "Treatment").x.tolist() == [[1]]
    assert read_new(one, data).rows.indices.tolist() == list(range(1, 9))
    two = read_table(data, "y ~ Treatment + Dose").terms
    assert read_new(two, [["Treatment", 5], ["Control", 6]]).x.tolist() == [[1, 5], [0, 6]]
    assert read_new(two, [["Dose", "Treatment"], [5, "Treatment"]]).x.tolist() == [[1, 5]]


def test_a_level_of_one_row_is_fitted_exactly_and_named():
    data = [["g", "y"], ["a", 1], ["a", 3], ["a", 8], ["b", 5], ["b", 7], ["West", 20]]
    assert xl.RegCoeff(data, "y ~ g")[:, 0] == approx([4, 2, 16])
    assert 'only one row has the level "West"' in read_table(data, "y ~ g").notes[0]


def test_lump_merges_rare_and_unknown_levels():
    data = with_levels([*"zzzaaa", "p", "q", "q", "r", "s", "t"])
    table = read_table(data, "y ~ LUMP(g, 3)")
    assert table.names[1:] == ["g: z", "g: Other"]
    assert table.x.sum(axis=0).tolist() == [3, 6]
    assert read_new(table.terms, ["q", "new", "Z"]).x.tolist() == [[0, 1], [0, 1], [1, 0]]
    assert read_table(data, "y ~ CAT(LUMP(g, 3), 'Other')").names[1:] == ["g: a", "g: z"]
    none_rare = read_table(data[:7], "y ~ LUMP(g, 3)").terms
    assert list(read_new(none_rare, ["a", "new"]).problems) == [1]


def test_a_combination_that_never_occurs_is_left_out():
    data, model = cells_of("empty-cell.csv"), "Yield ~ Crop*Plot"
    table = read_table(data, model)
    residuals = table.y - with_ones(table.x) @ xl.RegCoeff(data, model)[:, 0]
    assert (len(table.names), residuals @ residuals) == (5, approx(25.46))  # R's lm
    assert "Barley × Wet" in table.notes[0]
    new = read_new(table.terms, [["Barley", "Wet"], ["Barley", "Dry"]])
    assert "never had the combination Barley × Wet" in new.problems[0].message
    assert new.rows.indices.tolist() == [1]


@pytest.mark.parametrize("terms", ["a*b", "a:b", "a + a:b", "a*b - 1", "a*b*u", "a*b*c"])
def test_with_any_absent_combinations_each_present_one_gets_its_own_fit(terms):
    rng = np.random.default_rng(3)
    for _ in range(10):
        every = list(itertools.product("pqr", "stu", "vw" if "c" in terms else "v"))
        kept = [every[i] for i in rng.permutation(len(every))[2:]]
        frame = pd.DataFrame(kept * 3, columns=list("abc"))
        frame["u"], frame["y"] = rng.normal(size=(2, len(frame)))
        table = read_table(frame, f"y ~ {terms}")
        x = with_ones(table.x, table.intercept)
        assert x.shape[1] == np.linalg.matrix_rank(x) == len(kept) * (2 if "u" in terms else 1)


def test_an_interaction_with_nothing_left_is_no_term():
    data = [["a", "b", "y"], *([*pair, i] for i, pair in enumerate(["ps", "pt", "qs"] * 2))]
    terms = read_table(data, "y ~ a*b").terms
    assert [term.name for term in terms.groups] == ["a", "b"]
    assert list(read_new(terms, [["p", "t"], ["q", "t"]]).problems) == [1]


DAYS = pd.date_range("1899-03-01", periods=120, freq="401D")


@pytest.mark.parametrize("dates", [DAYS, DAYS.to_period("D"), DAYS.tz_localize("UTC"), DAYS.date])
def test_seasons_agree_with_pandas(dates):
    frame = pd.DataFrame({"d": dates, "y": range(120)})
    expected = {"MONTH": DAYS.month - 1, "QUARTER": DAYS.quarter - 1, "WEEKDAY": DAYS.day_of_week}
    for function, codes in expected.items():
        assert read_table(frame, f"y ~ {function}(d) - 1").x.argmax(axis=1).tolist() == list(codes)


def test_seasons_of_serial_dates_are_in_calendar_order():
    data = with_levels([45383, 45323, 45627.9] * 2, "Date")  # 1 April, February, December 2024
    table = read_table(data, "y ~ . + MONTH(Date)")
    assert table.names[1:] == ["Date", "MONTH(Date): Apr", "MONTH(Date): Dec"]
    assert table.terms.groups[0].codings[0].is_date
    new = read_new(table.terms, [dt.date(2025, 12, 31), 4, dt.date(2025, 1, 1)])
    assert (new.x[:, 1:].tolist(), list(new.problems)) == ([[0, 1]], [1, 2])
    names = read_table(data, "y ~ CAT(WEEKDAY(Date), 'sun')").names
    assert names[1:] == ["WEEKDAY(Date): Mon", "WEEKDAY(Date): Thu"]


def test_a_year_is_not_a_serial_date():
    for heading, values, is_date in [
        ("Year", [2019, 2020, 2022], False),
        ("Price", [45383, 45390, 45400], False),
        ("When", [dt.date(2024, 1, day) for day in (1, 2, 9)], True),
    ]:
        terms = read_table([heading, *values], ["y", 1, 5, 2]).terms
        assert terms.groups[0].codings[0].is_date == is_date


def test_each_bad_new_row_has_its_own_problem():
    terms = read_table(HOMES, "Price ~ LN([Floor area]) + Region").terms
    new = [[1, "East"], [-1, "East"], [1, "West"], ["two", "East"], [None, "East"], [1, "#N/A"]]
    found = read_new(terms, [["Floor area", "Region"], *new, [np.e, "South"]])
    assert found.x == approx(np.array([[0, 0, 0], [1, 0, 1]]))
    assert (found.rows.indices.tolist(), found.times, found.exposures) == ([1, 7], None, None)
    codes = {row: error.code for row, error in found.problems.items()}
    assert codes == {2: "#NUM!", 3: "#VALUE!", 4: "#VALUE!", 6: "#N/A"}
    assert all(f"row {row + 1} " in error.message for row, error in found.problems.items())
    plain = read_new(read_table([1, 2, 4], [1, 5, 2]).terms, ["#REF!", 3, "x", 5])
    assert (plain.x.tolist(), list(plain.problems)) == ([[3], [5]], [0, 2])


def test_notes_fit_a_cell_whatever_the_names():
    long = "Long name " * 9
    a = [f"{long}{i % 6}" for i in range(60)] + [f"{long}{i}" for i in range(10, 30)]
    b = [f"{long}{i % 6}".swapcase() if i % 7 else f"{long}{i % 6}" for i in range(80)]
    frame = pd.DataFrame({f"{long}a": a, f"{long}b": b, "y": range(80)})
    frame[[f"{long}{i}" for i in range(12)]] = [[f"n{i}"] * 12 for i in range(80)]
    notes = read_table(frame, f"y ~ . + [{long}a]:[{long}b]").notes
    assert len(notes) == 5
    assert all(len(note) < 200 and note.endswith(".") for note in notes)
