"""Files as they are published: every row is either data, or left out with its reason.

The files are made up. line.xls and line.ods are line.csv as LibreOffice saves it.
"""

import datetime as dt
import json
import random
import re
import stat
import sys
import zipfile

import numpy as np
import openpyxl
import pytest
import xlsxwriter
from file_tools import assert_whole_table, workbook
from pytest import approx
from reference import ids_of
from shops import BODY, ROWS, SALES, TABLE
from tools import FILES

from irls_xl.cli.main import main
from irls_xl.files.load import load_new
from irls_xl.saving import save, zipped
from irls_xl.tables.errors import UserError

LINE = [11.1625, 2.0125]  # the LAD line of ROWS, by rational arithmetic
WITHOUT_ROW_5 = [11.146429, 2.0178571]


@pytest.mark.parametrize(
    ("command", "coefficients", "note"),
    [
        ("total-then-source.csv --y Sales", LINE, "summary: row 12"),
        ("total-then-rule.csv --y Sales", LINE, "remarks: rows 13, 14"),
        ("total-other-label.csv --y Sales", LINE, "summary: row 12"),
        ("units-thousand.csv --y Sales", LINE, "units or further headings: row 2"),
        ("date-named-two-digit-year.csv --y y", [-210.63193, 0.0087349398], "1930 to 2029"),
        ("date-month-point-year.csv --y y", [-9452.7526, 0.20986842], '"07.2023" as a month'),
        ("date-year-month.csv --y y", [-9428.9072, 0.20849673], ""),
        ("time-of-day.csv --y y --x Time", [-36.88, 153.12], ""),
        ("missing-r-na.csv --y y", WITHOUT_ROW_5, "missing value: row 5"),
        ("missing-fred-point.csv --y y", WITHOUT_ROW_5, "missing value: row 5"),
        ("missing-stars.csv --y y", WITHOUT_ROW_5, "missing value: row 5"),
        ("missing-first-rows-unreported.csv --y y --x x", [8.6, 2.1], "missing value: rows 2, 3"),
        ("r-write-table-spaces.txt --y y", LINE, "column A (no heading)"),
        ("stacked-tables.csv --y y --x x", LINE, "second table: rows 16, 17, 18"),
        ("yfinance-three-headings.csv --y Close --x Date", [-289395.4, 6.38], "rows 2, 3"),
        ("decimal-comma-three-places.csv --y y", [10.816232, 0.0019947637], '"3,100" as 3100'),
        ("decimal-comma-three-places.csv --y y --decimal comma", [10.816232, 1.9947637], ""),
        ("line.xls --y y", LINE, ""),
        ("line.ods --y y", LINE, ""),
    ],
)
def test_a_file_that_once_went_wrong(command, coefficients, note, capsys):
    name, *options = command.split()
    assert main(["fit", str(FILES / name), *options, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert list(result["coefficients"].values()) == approx(coefficients, rel=1e-7)
    assert note in " ".join(result["notes"])


def test_the_column_whose_blanks_remove_many_rows_is_named(capsys):
    assert main(["fit", str(FILES / "sparse-column.csv"), "--y", "y"]) == 1
    assert 'Blanks in "refill" remove 5 of the 10 rows' in capsys.readouterr().err


LAYOUTS = {
    "units": ("Staff,Sales\npersons,EUR\n" + BODY, "headings: row 2."),
    "a scale": ("Staff,Sales\n,$000\n" + BODY, "headings: row 2."),
    "a name on the row below": (",Sales\nStaff,EUR\n" + BODY, "headings: row 2."),
    "a name on the row above": ("Staff,Yearly\n,Sales\n" + BODY, "above the headings: row 1."),
    "a summary above": ("Staff,Sales\n16,43\n9,19\n\n" + TABLE, "headings: rows 1, 2, 3."),
    "a summary below": (TABLE + "\nStaff,Sales\n16,43\n", "second table: rows 13, 14."),
    "another table below": (TABLE + "\nPlan\nYear,Goal,Cost\n1,2,3\n", "table: rows 14, 15."),
    "headings on each page": (TABLE.replace("\n14,", "\nStaff,Sales\n14,"), "headings: row 6."),
    "remarks with commas": (TABLE + "Source: a, b, c\n1,Provisional\n", "remarks: rows 12, 13."),
    "a total without a label": (TABLE + "162,430.7\n", "summary: row 12."),
    "a label among the numbers": (TABLE + "Total,431\n", "summary: row 12."),
    "aligned with spaces": (TABLE.replace(",", "    ").replace("\n", " \n  "), ""),
    "R's tabs": ("Staff\tSales\n" + "".join(f"r{a}\t{a}\t{b}\n" for a, b in ROWS), ""),
    "R's commas": ('"Staff","Sales"\n' + "".join(f'"r{a}",{a},{b}\n' for a, b in ROWS), ""),
}


@pytest.mark.parametrize(("content", "note"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_table_is_cut_out_of_what_stands_round_it(load, content, note):
    assert_whole_table(load(content), note)


@pytest.mark.parametrize("down", [0, 1, 4])
@pytest.mark.parametrize("left", [True, False])
def test_a_summary_beside_the_data(load, down, left):
    data = [[None, None], ["Staff", "Sales"], *ROWS]
    side = [*[[None] * 3] * down, ["", "Staff", "Sales"], ["Mean", 16, 43], ["Max", 31, 74]]
    side += [[None] * 3] * (len(data) - len(side))
    rows = [[*a, None, *b] for a, b in zip(*((side, data) if left else (data, side)), strict=True)]
    text = "".join(",".join(str(cell or "") for cell in row) + "\n" for row in rows)
    for content in rows, text:
        assert_whole_table(load(content), "beside the table")


def test_a_summary_on_an_earlier_sheet(load, tmp_path):
    heading = ["Staff", "Sales"]
    sheets = {"Empty": [], "Summary": [heading, [16, 43], [31, 74]], "All": [heading, *ROWS]}
    workbook(sheets | {"More": [heading, *ROWS, *ROWS]}).save(tmp_path / "data.xlsx")
    assert_whole_table(load(None), 'the sheet "All"')


def test_an_empty_column_inside_the_table_is_no_border(load):
    assert_whole_table(load(TABLE.replace(",", ",,")))


def test_a_label_in_a_column_that_is_not_fitted(load):
    lines = [f"r{a},{a},{b}\n" for a, b in ROWS]
    for rows in [
        ["North total,8,97.5\n", *lines[:4], "South total,24,333.2\n", *lines[4:]],
        [*lines, "Average,16,43\n"],
        ["TOTAL:,16,43\n", *lines],
    ]:
        assert_whole_table(load("Area,Staff,Sales\n" + "".join(rows)), "as a total")


def test_average_may_be_a_grade(load):
    rows = [f"{['Good', 'Average'][i % 2]},{a},{b}\n" for i, (a, b) in enumerate(ROWS)]
    assert_whole_table(load("Grade,Staff,Sales\n" + "".join(rows)))


def test_a_first_row_of_round_numbers_is_data(load):
    assert len(load("Staff,Sales\n1000,1000\n" + BODY).table.y) == 11
    assert len(load('Staff,Sales\n1000,"2,300"\n' + BODY).table.y) == 11


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE + "\nStaff,Sales\n" + BODY, "a second table starts at row 13"),
        ('Note,Staff,Sales\na,1,2\n"b,2,3\nc,3,5\nd",4,7\ne,5,8\n', "opens in row 3 and closes 2"),
        ("Staff,Sales\n3,17,2\n5,21,6\n8,25,4\n", "row 2 has more cells"),
        ("Day Staff Sales\n1 3 17\n2 21\n3 8 25\n4 9 28\n", "row 3 has fewer cells"),
        (TABLE.replace("73.7", "73.7x"), 'row 11 of "Sales". holds the text "73.7x"'),
        ("Age,Sales\n20-,1\n30-,2\n40-,4\n", "negative number or a class"),
        (TABLE.replace("25.4", "?"), "give --na"),
        ("When,Sales\nJan-24,1\nJan-25,2\nJan-26,4\n", "day or a year"),
        ("When,Sales\n16:00,1\n2018/03/15,2\n2018/03/14,4\n", '"16:00" is a time.* is a date'),
    ],
)
def test_what_is_ambiguous_is_refused(fit, content, message):
    assert re.search(message, fit(content, y="Sales"))


def test_a_cell_of_two_lines_is_no_stray_quote(load):
    rows = "".join(f'"Main Street {a}, flat 2\nLeeds",{a},{b}\n' for a, b in ROWS)
    assert_whole_table(load("Address,Staff,Sales\n" + rows))


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("15-Jun-70", dt.datetime(1970, 6, 15)),
        ("15/06/29", dt.datetime(2029, 6, 15)),
        ("15.6.30", dt.datetime(1930, 6, 15)),
        ("June 15,2011", dt.datetime(2011, 6, 15)),
        ("Wed, Sept 14th, 2011 12:30 AM", dt.datetime(2011, 9, 14, 0, 30)),
        ("15JUN2011", dt.datetime(2011, 6, 15)),
        ("2011-06-15T18:00:36.5+02:00", dt.datetime(2011, 6, 15, 18, 0, 36, 500_000)),
        ("2011-06-15 18:00:36", dt.datetime(2011, 6, 15, 18, 0, 36)),
        ("Jan-24", dt.datetime(2024, 1, 1)),
        ("March 2024", dt.datetime(2024, 3, 1)),
        ("2024 Mar", dt.datetime(2024, 3, 1)),
        ("2024M03", dt.datetime(2024, 3, 1)),
        ("3/2024", dt.datetime(2024, 3, 1)),
        ("6:45 pm", dt.datetime(1899, 12, 30, 18, 45)),
    ],
)
def test_dates_months_and_times(load, text, moment):
    serial = (moment - dt.datetime(1899, 12, 30)).total_seconds() / 86400
    assert load(f'When,Sales\n"{text}",1\n').table.x[0, 0] == approx(serial, abs=1e-9)


def test_rates_with_four_decimals_are_not_months(load):
    rates = [1.2023, 1.1987, 1.2011, 1.1995]
    assert load("Rate,Sales\n" + "".join(f"{r},1\n" for r in rates)).table.x[:, 0].tolist() == rates


def test_further_missing_marks_and_error_cells(load):
    content = "Shop;Staff;Sales\na;?;?\nb;-200,0;1\n?;3;4\na;#DIV/0!;2\n"
    content += "".join(f"{'ab'[a % 2]};{a};{b}\n".replace(".", ",") for a, b in ROWS)
    loaded = load(content, "--y", "Sales", "--x", "Staff", "Shop", "--na", "?", "-200")
    assert (loaded.table.y.tolist(), loaded.table.names[2]) == (SALES, "Shop: b")
    assert loaded.notes[0] == "Skipped for a missing value: rows 2, 3, 4, 5."


def test_a_number_may_mark_a_missing_date(load):
    rows = [["When", "Sales"], [dt.date(2026, 1, 2), 1], [-200, 2], [dt.date(2026, 1, 3), 4]]
    with pytest.raises(UserError, match=r'cell A3 .* "-200" is a number'):
        load(rows)
    assert load(rows, "--y", "Sales", "--na", "-200").table.x[:, 0].tolist() == [46024, 46025]


def test_a_letter_counts_the_row_names(load):
    content = "Staff\tSales\n" + "".join(f"r{a}\t{a}\t{b}\n" for a, b in ROWS)
    assert_whole_table(load(content, "--y", "C", "--x", "B"))


SHOPS = "ID,Name,Region,Staff,Sales\n" + "".join(
    f"{100 + i},shop {i},{['North', 'NA'][i % 2]},{a},{b}\n" for i, (a, b) in enumerate(ROWS)
)


def test_identifiers_and_categories_on_the_command_line(load):
    loaded = load(SHOPS)
    assert_whole_table(loaded, "ID (an identifier), Name (an identifier), Region (not numbers)")
    assert ("--x or --model" in loaded.notes[1], ids_of(loaded.table)[:2]) == (True, [100, 101])
    assert ids_of(load(SHOPS, "--y", "Sales", "--id", "name").table)[0] == "shop 0"
    for options in ["--y", "sales", "--x", "Region", "Staff"], ["--model", "Sales ~ ."]:
        assert load(SHOPS, *options).table.names == ["Intercept", "Region: North", "Staff"]
    loaded = load("Title\n" + SHOPS, "--model", "LN(Sales) ~ .", "--weights", "Staff")
    assert (loaded.table.y_name, loaded.table.names[1:]) == ("LN(Sales)", ["Region: North"])
    assert loaded.table.y == approx(np.log(SALES))
    with pytest.raises(UserError, match="leave out --x"):
        load(SHOPS, "--model", "Sales ~ .", "--x", "Staff")


def test_a_damaged_size_field_makes_no_traceback(fit):
    whole = (FILES / "line.xls").read_bytes()
    date_system = b"\x22\x00\x02\x00"  # a record's number, and its length
    assert date_system in whole
    damaged = whole.replace(date_system, b"\x22\x00\x00\x00")
    assert "damaged" in fit(damaged, y="y", name="damaged.xls")


def test_new_rows_from_another_file(load, tmp_path):
    loaded, path = load(SHOPS, "--model", "Sales ~ Region + Staff^2"), tmp_path / "new.csv"
    path.write_text("Plan\nstaff;Sales;region\n1,5;;NA\nNA;;North\n3;;north\n\nDraft\n")
    new = load_new(path, loaded, None, None)
    assert (new.rows.x.tolist(), new.rows.rows.pick(new.row_numbers).tolist()) == (
        [[0, 2.25], [1, 9]],
        [3, 5],
    )
    path.write_text("Staff,Region\n1,West\n")
    with pytest.raises(UserError, match=r'new.csv: cell B2 .* "West", a level'):
        load_new(path, loaded, None, None)


def rewritten(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    return zipped({name: part.replace(old, new) for name, part in parts.items()})


def test_strict_open_xml_an_empty_fill_and_a_styled_empty_row(load, tmp_path):
    path, book = tmp_path / "plain.xlsx", workbook({"Data": [["Staff", "Sales"], *ROWS]})
    for column in range(1, 16_385):
        book["Data"].cell(1, column).font = openpyxl.styles.Font(bold=True)
    book.save(path)
    assert_whole_table(load(path.read_bytes()))
    assert_whole_table(load(rewritten(path, b"<fill><patternFill /></fill>", b"<fill/>")))
    usual, strict = b"schemas.openxmlformats.org/", b"purl.oclc.org/ooxml/"
    for part in b"spreadsheetml/%smain", b"officeDocument/%srelationships":
        path.write_bytes(rewritten(path, usual + part % b"2006/", strict + part % b""))
    assert_whole_table(load(path.read_bytes()))


def test_formulas_without_stored_values(load, tmp_path):
    rows = [["Staff", "Twice", "Sales"], *([a, f"=2*{a}", b] for a, b in ROWS)]
    for options in ["--y", "Sales"], ["--y", "Twice"], ["--model", "Sales ~ ."]:
        with pytest.raises(UserError, match="formulas without stored values"):
            load(rows, *options)
    assert_whole_table(load(rows, "--y", "Sales", "--x", "Staff"))
    with xlsxwriter.Workbook(tmp_path / "data.xlsx") as book:  # stores 0 for each formula
        sheet = book.add_worksheet()
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)
    with pytest.raises(UserError, match="formulas without stored values"):
        load(None, "--y", "Twice")


@pytest.mark.parametrize("name", ["line.xls", "line.ods", "total-then-rule.csv", "line.xlsx"])
def test_a_damaged_file_gives_a_fit_or_a_message(fit, name, tmp_path):
    workbook({"Data": [["x", "y"], *ROWS]}).save(tmp_path / "line.xlsx")
    whole = ((tmp_path if name == "line.xlsx" else FILES) / name).read_bytes()
    rng, y = random.Random(4), "Sales" if name.endswith("csv") else "y"
    for _ in range(40):
        damaged = bytearray(whole)
        for _ in range(rng.randint(1, 6)):
            damaged[rng.randrange(len(whole))] = rng.choice(b'\0\xff\n;,"9 e')
        result = fit(bytes(damaged), "--family", "ols", y=y, name=f"damaged-{name}")
        assert "coefficients" in result or "irls-xl: " in result


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permissions")
def test_a_replaced_file_keeps_its_permissions(tmp_path):
    path = save(tmp_path / "private.xlsx", b"old")
    for mode in 0o600, 0o664, 0o444:
        path.chmod(mode)
        assert save(path, oct(mode).encode()).read_text() == oct(mode)
        assert stat.S_IMODE(path.stat().st_mode) == mode
