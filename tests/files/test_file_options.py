"""Files that need an option, advice that works when followed, and files of new rows.

The files are made up. The stored coefficients are R's: quantreg::rq, or lm for ols, on the columns
as they are meant. Dates are compared with the standard library's.
"""

import datetime as dt
import json
import random
import shlex
import tracemalloc

import numpy as np
import pytest
import xlsxwriter
from file_tools import assert_whole_table, parse
from pytest import approx
from reference import ids_of
from shops import TABLE
from tools import FILES, PROJECT

from irls_xl.cli.fit import load_file
from irls_xl.cli.main import main
from irls_xl.files.file_table import File
from irls_xl.files.load import OpenFile, load_new
from irls_xl.files.workbook import without_stray_cells
from irls_xl.tables.errors import CellError, UserError

Y = "--y", "y"


def serial(*parts):
    return (dt.datetime(*parts) - dt.datetime(1899, 12, 30)) / dt.timedelta(days=1)


def column(heading, cells, separator=";"):
    rows = [f"{cell}{separator}{i * i}\n" for i, cell in enumerate(cells)]
    return f"{heading}{separator}y\n" + "".join(rows)


@pytest.fixture
def run(capsys, monkeypatch):
    """The JSON for a command in the folder of files, or the message if it is refused."""
    monkeypatch.chdir(FILES)

    def run(command):
        code = main(["fit", *shlex.split(command), "--json"])
        printed = capsys.readouterr()
        return printed.err if code else json.loads(printed.out)

    return run


@pytest.fixture
def predict(load, tmp_path):
    """The x of the new rows."""

    def predict(fitted, new, *options):
        loaded, path = load(fitted, *options or Y), tmp_path / "new.csv"
        path.write_bytes(new.encode())
        rows = load_new(path, loaded, None, None).rows
        for problem in rows.problems.values():  # it stands in that row's line
            raise UserError(problem.message)
        return rows.x.tolist()

    return predict


SERIES = 'series-block.xlsx --y "Pay, women" --x "Pay, men"'
FLAGGED = "flagged.tsv --y 2020 --x 2019 --na :"
REGIONS = [9.1412161, 2.0018721, 4.0218721, 6.8295162, 9.7357256, 12.265023]


@pytest.mark.parametrize(
    ("command", "coefficients", "rows", "note"),
    [
        ("merged-down.xlsx --y Sales --x Year Staff", [-6347.2, 3.15, 2], 25, ""),
        ('merged-down.xlsx --model "Sales ~ Staff + Region" --family ols', REGIONS, 25, ""),
        ("year-point-month.csv --y Index", [-2912.0659, 0.066467066], 25, '"2022.01" as a month'),
        ("quarters.csv --y Output --x Quarter", [-650.86297, 0.01703125], 19, ""),
        ("quarters.csv --y Output", [-650.86297, 0.01703125], 19, ""),
        (f"{FLAGGED} --marks b p", [1.3422857, 1.1771429], 14, "dropped a mark"),
        ("aligned.txt --y flow --x rain --na=---", [3.7, 0.18333333], 15, ""),
        ("trailing-word.txt --y flow --x rain", [3.4, 0.2], 15, '"Provisional": rows 14, 15, 16'),
        (f"{SERIES} --rows 7:27", [9.3857143, 0.71558442], 21, "rows 3, 4, 5, 6"),
        ("series-block.xlsx --y C --x B --rows 7:", [9.3857143, 0.71558442], 21, ""),
        ("same-heading.csv --y B --x D", [1.8970588, 0.30294118], 15, ""),
        ('same-heading.csv --model "B ~ D"', [1.8970588, 0.30294118], 15, ""),
        ("three-headings.xlsx --y all --x Area", [96.372549, 29.392157], 15, ""),
        ("unheaded-year.csv --y Index --x A", [-2602.3273, 1.3363636], 15, ""),
        ("cp932.csv --y 価格 --encoding cp932", [9.1272727, 2.0181818], 13, ""),
        ("year-pairs.csv --y Sales --x Staff", [-109.86577, 23.181208], 16, ""),
        ("hourly.csv --y y --x x --family ols", [-43.5294118, 20.1342383], 24, ""),
        ("calibration.csv --y Signal --family ols", [0.0004, 0.01003], 5, ""),
    ],
)
def test_a_file_gives_the_fit_of_its_clean_columns(run, command, coefficients, rows, note):
    result = run(command)
    assert list(result["coefficients"].values()) == approx(coefficients, rel=1e-7)
    assert result["rows_used"] == rows
    assert note in " ".join(result["notes"])


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (FLAGGED, "--marks b p."),
        (SERIES, "--rows 7:27."),
        ("aligned.txt --y flow --x frost", "give --na=---."),
        ("same-heading.csv --y Temp --x Vapour", "by its letter, such as B."),
        ("same-heading.csv --y B --x Temp", "columns B and C are both named"),
        ("unheaded-year.csv --y Index", "--x A."),
        ("cp932.csv --y 価格 --encoding shift_jis", "cp932"),
        ("durations.csv --y y --x x", '"1:01:05" is a time with seconds, but "58:30"'),
        ("mixed-currency.csv --y y --x x", "is in ¢, but other amounts are in $"),
        ("headings-reordered.csv --y y --x x z", "row 6 has headings"),
        ("slip-under-empty-heading.csv --y y --x x", "row 4 has more cells"),
        ("line.csv --y y --rows 500:", "--rows leaves no data"),
    ],
)
def test_a_refusal_names_the_cause_or_the_cure(run, command, words):
    assert words in run(command)


@pytest.mark.parametrize(
    ("command", "predicted"),
    [
        ("weights-de.csv --y Preis --predict weights-de-new.csv", [17.376061, 29.050303]),
        ("dose.csv --y Wert --predict dose-new.csv --decimal comma", [19.910271, 27.359367]),
        ("dose.csv --y Wert --predict dose-new.csv", [19.910271, 27.359367]),
        ("weekly.csv --y Level --predict weekly-new.csv", [187.47905, 200.64667]),
    ],
)
def test_new_rows_are_read_as_the_fitted_file_was(run, command, predicted):
    assert [line["predicted"] for line in run(command)["predictions"]] == approx(predicted)


def test_new_rows_follow_periods_zones_text_and_letters(predict):
    assert predict(column("Date", [202201, 202202]), "date\n202210\n") == [[serial(2022, 10, 1)]]
    assert predict(column("Date", [2022.25, 2022.5]), "Date\n2023.10\n") == [[2023.1]]
    summer = column("At", ["2026-07-01 10:00+02:00", "2026-07-02 10:00+02:00"])
    assert predict(summer, "At\n2026-12-01T10:00Z\n") == [
        [approx(serial(2026, 12, 1, 12), abs=1e-9)]
    ]
    versions = column("v", ["3.1", "3.10"] * 3)
    assert predict(versions, "v\n3.10\n", "--model", "y ~ CAT(v)") == [[1]]
    assert predict(column("", [1, 2, 4]), ";y\n7;\n", *Y, "--x", "A") == [[7]]
    arms = column("Control", ["Control", "Drug"] * 3)
    assert predict(arms, "Control\nDrug\nControl\nDrug\n", *Y, "--x", "Control") == [[1], [0], [1]]


@pytest.mark.parametrize(
    ("fitted", "new", "message"),
    [
        (column("Date", [202201, 202202]), "Date\n202213\n", "not a date like"),
        (column("x", ["$1", "$2"]), "x\n95¢\n", "other amounts are in"),
        (column("x", ["13/01/2026", "14/01/2026"]), "x\n01/02/2026\n01/20/2026\n", "01/20/2026"),
    ],
)
def test_new_rows_that_are_spelled_otherwise_are_refused(predict, fitted, new, message):
    with pytest.raises(UserError, match=message):
        predict(fitted, new)


def test_the_first_command_on_the_cars_offers_one_that_works(run):
    command = f"{shlex.quote(str(PROJECT / 'docs' / 'cars93.csv'))} --y Price"
    message = run(command)
    assert ("CAT(Cylinders)" in message, "--na" in message) == (True, False)
    advice = message[message.rindex("--x") :].removesuffix(".\n")
    names = ["Intercept", "Horsepower", "Weight", "MPG.city", "Luggage.room"]
    assert list(run(f"{command} {advice}")["coefficients"]) == names


@pytest.mark.parametrize(
    ("text", "words"),
    [("<1", "would bias the fit"), ("10.8 b", "--marks b"), ("108#", '--marks "#"'), ("T", "CAT")],
)
def test_a_real_value_is_never_called_missing(load, text, words):
    with pytest.raises(CellError) as refusal:
        load(column("x", [3, text, 5, 8]), *Y)
    assert (words in refusal.value.message, "--na" in refusal.value.message) == (True, False)


def test_marks_leave_numbers_and_spare_categories(load):
    loaded = load(column("x", [3, "<1", "108#", "1,5 b"]), *Y, "--marks", "<", "#", "b")
    assert loaded.table.x[:, 0].tolist() == [3, 1, 108, 1.5]
    with pytest.raises(CellError, match="--marks kg"):
        load(column("x", ["3 kg", "4 kg", "7 kg"]), *Y, "--x", "x")
    classes = load(column("x", ["1a", "1b"] * 3), "--model", "y ~ CAT(x)", "--marks", "a", "b")
    assert classes.table.names == ["Intercept", "x: 1b"]


def test_ids_and_categories_stay_as_they_were_typed():
    table = load_file(parse(FILES / "leading-zeros.csv", *Y, "--x", "x")).table
    assert ids_of(table) == ["00501", "02134", "10001", "00544"]
    table = load_file(parse(FILES / "versions.csv", "--model", "y ~ CAT(x)")).table
    assert table.names == ["Intercept", "x: 3.10", "x: 3.2"]


def test_a_leading_zero_far_down_is_kept(load):
    loaded = load("Zip,x,y\n" + "10001,1,2\n" * 700 + "00501,2,3\n", *Y, "--id", "Zip")
    assert ids_of(loaded.table)[-1] == "00501"


def test_short_utf8_is_not_taken_for_windows_western(run):
    table = load_file(parse(FILES / "euro-utf8.csv", *Y, "--x", "x")).table
    assert (len(table.y), table.y[0]) == (8, 109.96)


def test_the_first_accent_may_come_late_in_a_large_file(tmp_path):
    path = tmp_path / "late.csv"
    path.write_bytes(("g,y\n" + "Nord,1\n" * 200_000 + "Süd,2\n" * 2).encode("cp1252"))
    assert load_file(parse(path, *Y, "--x", "g")).table.names[1] == "g: Süd"


def test_the_order_of_day_and_month_holds_with_points():
    table = load_file(parse(FILES / "points-mdy.csv", *Y, "--dates", "mdy")).table
    assert table.x[:, 0].tolist() == [serial(2026, month, 2) for month in (1, 2, 3, 4)]


def test_row_names_are_noted(run):
    assert "taken as a row name" in run("one-cell-more.csv --y y --x x")["notes"][0]


@pytest.mark.parametrize(
    ("heading", "cells", "values"),
    [
        ("Date", [202201, 202212], [serial(2022, 1, 1), serial(2022, 12, 1)]),
        ("Date", ["2022.09", "2022.10"], [serial(2022, 9, 1), serial(2022, 10, 1)]),
        ("OrderDate", [20231120, 20240229], [serial(2023, 11, 20), serial(2024, 2, 29)]),
        ("MESS_DATUM", [2023112006], [serial(2023, 11, 20, 6)]),
        ("x", ["Q4 2019", "2020-Q1"], [serial(2019, 10, 1), serial(2020, 1, 1)]),
        ("x", ["2026-01-02 6:00 p.m."], [serial(2026, 1, 2, 18)]),
        ("x", ["2026-01-02 06:00 - 07:00"], [serial(2026, 1, 2, 6)]),
        ("x", ["18:00", "6:00 AM"], [0.75, 0.25]),
        ("Date", [202201, 202213], [202201, 202213]),
        ("Income", [202201, 202202], [202201, 202202]),
        ("Updated", [202201, 202202], [202201, 202202]),
        (
            "x",
            ["2026-10-25 02:30+02:00", "2026-10-25 02:30+01:00"],
            [serial(2026, 10, 25, 2, 30), serial(2026, 10, 25, 3, 30)],
        ),
        (
            "x",
            ["25 Oct 2026 2:30 CEST", "25 Oct 2026 2:30 CET"],
            [serial(2026, 10, 25, 2, 30), serial(2026, 10, 25, 3, 30)],
        ),
    ],
)
def test_periods_and_time_zones(load, heading, cells, values):
    assert load(column(heading, cells), *Y).table.x[:, 0] == approx(values, abs=1e-9, rel=0)


@pytest.mark.parametrize(
    "form", ["%Y/%m/%d", "%d.%m.%Y", "%m/%d/%y", "%d %B %Y", "%a, %b %d, %Y", "%d%b%Y"]
)
@pytest.mark.parametrize("clock", [" %H:%M:%S", " %I:%M:%S %p"])
def test_any_moment_comes_back_from_its_spelling(load, form, clock):
    rng = random.Random(1)
    moments = [
        dt.datetime(1930, 1, 1) + dt.timedelta(0, rng.randrange(3 * 10**9)) for _ in range(60)
    ]
    table = load(column("x", [moment.strftime(form + clock) for moment in moments]), *Y).table
    expected = [serial(*moment.timetuple()[:6]) for moment in moments]
    assert table.x[:, 0] == approx(expected, abs=1e-9, rel=0)


def test_which_columns_are_dates(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("Date,a,b,c,d,y\n202201,2026-01-01,2019 Q1,14:30,North,45000\n")
    columns = OpenFile(File(path), ["y"]).source.columns
    assert [column.is_date for column in columns] == [True, True, True, False, False, False]


def test_rows_choose_among_tables_and_need_no_headings(load):
    others = "Sales,Staff\n" + "1,2\n3,5\n" * 300
    with pytest.raises(UserError, match="--rows 2:601 or --rows 604:"):
        load(others + "\n" + TABLE + TABLE.split("\n", 1)[1] * 30)
    assert_whole_table(load(others + "\n" + TABLE, "--y", "Sales", "--rows", "604:"))
    assert_whole_table(load(TABLE + others, "--y", "Sales", "--rows", ":11"), "outside --rows")
    bare = TABLE.split("\n", 1)[1]
    with pytest.raises(UserError, match="--rows 1:"):
        load(bare, "--y", "B", "--x", "A")
    assert_whole_table(load(bare, "--y", "B", "--x", "A", "--rows", "1:"))


def test_a_heading_comes_before_a_letter_and_a_level_is_no_heading(load):
    assert load("B,A\n1,5\n2,7\n", "--y", "A", "--x", "B").table.y.tolist() == [5, 7]
    grades = "Staff,Sales,Grade\n1,5,B\n2,7,A\n3,8,B\n4,9,A\n"
    loaded = load(grades, "--model", "B ~ A + CAT(C, B)")
    assert (loaded.table.y_name, loaded.table.names) == (
        "Sales",
        ["Intercept", "Staff", "Grade: A"],
    )


def test_a_name_in_another_row_of_headings_gets_its_letter(load):
    with pytest.raises(UserError, match="by the letter A"):
        load("Area,People\nkm2,all\n1,2\n3,5\n", "--y", "all", "--x", "Area")


def test_parts_below_a_gap_are_noted(load):
    assert "give --rows 2:11." in load(TABLE + ",\n4,2\n5,1\n").notes[-1]


def test_a_quote_that_is_open_only_with_another_separator(load):
    assert_whole_table(load('Factor,"17\t"\n' + TABLE + "\n" * 140_000))


@pytest.mark.parametrize("text", ["7", "0:5", "9:3", "a:b"])
def test_rows_must_be_a_range(text, capsys):
    with pytest.raises(SystemExit):
        parse("data.csv", *Y, "--rows", text)
    assert "argument --rows" in capsys.readouterr().err


@pytest.mark.parametrize("address", ["AE1048576", "XFD1048576", "XFD20"])
def test_a_stray_cell_costs_nothing(tmp_path, address):
    path = tmp_path / "stray.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", *range(9)])
        sheet.write_column(0, 1, ["y", *range(9)])
        sheet.write(address, "stray")
    assert without_stray_cells(path)[1] == [address]
    tracemalloc.start()
    loaded = load_file(parse(path, *Y))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(loaded.table.y, range(9))
    assert (address in loaded.notes[0], peak < 10_000_000) == (True, True)


def test_the_terminal_names_its_own_options(run):
    assert "--nboots asks for the bootstrap, but --errors" in run(
        "line.csv --y y --errors ker --nboots 9"
    )
    assert "--errors cr1 needs CLUSTER in --model" in run(
        "line.csv --y y --errors cr1 --family ols"
    )
    assert 'no column is named "nboots"' in run("line.csv --y nboots")
