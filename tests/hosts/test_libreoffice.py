"""The extension in a real, headless LibreOffice Calc."""

import datetime as dt
import json
import os
import re
import signal
import sys
import time

import pytest
import xlsxwriter
from calc import Calc, irls_xl
from pytest import approx
from reference import EXACT, PASSES, X, Y, close_to, flat

from irls_xl.books.kit.area import Area
from irls_xl.books.reference import SHEET, example_result
from irls_xl.cli.main import main
from irls_xl.hosts.libreoffice import setup
from irls_xl.hosts.libreoffice.shim.pipe import Worker, WorkerError
from irls_xl.sheet.declare import DECLARATIONS

FIT = "=LADRegCoeff(A4:B14;C4:C14{})"
NO_INTERCEPT = 77 / 16


def start_sheet(calc):
    calc.open()
    for row, cells in enumerate(SHEET):
        if cells:
            calc.put(f"{Area(row, 0, 1, len(cells))}", [cells])
    return calc


@pytest.fixture
def sheet(calc):
    return start_sheet(calc)


def typed(sheet, formula, address="E1"):
    sheet.put(address, [[formula]])
    return sheet.get(address)[0][0]


def in_calc_spelling(formula):
    marks = {";": "|", ",": ";"}
    return re.sub(r'"[^"]*"|[;,]', lambda found: marks.get(found[0], found[0]), formula)


@pytest.mark.parametrize("name", [name for name in DECLARATIONS if name != "IRLSLastError"])
def test_every_function_agrees_with_python(sheet, name):
    expected = example_result(DECLARATIONS[name])
    formula = in_calc_spelling(DECLARATIONS[name].formula)
    address = f"{Area(0, 26, len(expected), len(expected[0]))}"
    sheet.put_array(address, formula)
    assert sheet.get(address) == close_to(expected, 1e-6)


def test_the_wizard_has_the_help(sheet):
    declared = DECLARATIONS["IRLSReport"]
    expected = [declared.help, *([p.name, p.help] for p in declared.parameters)]
    assert sheet.help_on("IRLSReport") == expected


def test_the_classic_sheet_typed_with_the_plain_formula(sheet):
    sheet.put("E4:E14", [[1]] * 11)
    for number in range(26):
        weights, fit = Area(3, 4 + number, 11), Area(15, 4 + number, 3)
        if number:
            a, b, c = (f"{fit.cell(row, -1):$row}" for row in range(3))
            formulas = [[f"=1/ABS($C{r}-({a}+$A{r}*{b}+$B{r}*{c}))"] for r in range(4, 15)]
            sheet.put(f"{weights}", formulas)
        sheet.put_array(f"{fit}", f"=WRegCoeff($A4:$B14;$C4:$C14;{weights})")
    assert flat(sheet.get("AD16:AD18")) == approx(PASSES[25][0], abs=1e-9)


def test_a_failure_is_a_real_error_that_can_be_explained(sheet):
    assert typed(sheet, FIT.format(";;-1")) == {"error": "#NUM!"}
    assert "iter must be" in typed(sheet, "=IRLSLastError(ISERROR(E1))", "F1")
    sheet.put("B6", [["eight"]])
    assert typed(sheet, FIT.format("")) == {"error": "#VALUE!"}
    assert typed(sheet, '=IFERROR(LADRegCoeff(A4:B14;C4:C14);"caught")') == "caught"
    assert 'row 3, column 2 of x holds the text "eight"' in typed(
        sheet, "=IRLSCheck(A4:B14;C4:C14)"
    )


def test_an_error_cell_is_never_data(sheet):
    sheet.put("C6", [["=1/0"]])
    assert "error" in typed(sheet, FIT.format(""))


def test_headings_blanks_and_errors_inside_a_result(sheet):
    sheet.put_array("E1:E3", "=LADRegCoeff(A1:B99;C1:C99)")
    sheet.put_array("F1:F13", "=LADRegWeights(A3:B15;C3:C15;;0)")
    sheet.put_array("G1:H2", "=RegCoeff(A4:A5;C4:C5)")
    assert flat(sheet.get("E1:E3")) == approx(EXACT)
    assert sheet.get("F1:F13") == [[""], *[[1]] * 11, [""]]
    assert sheet.get("G2:H2") == [[approx(6.75), {"error": "#NUM!"}]]


@pytest.mark.parametrize("reference", ["Z1", "$Sheet1.$Z$1", "switch"])
def test_a_blank_option_keeps_the_intercept_and_false_drops_it(sheet, reference):
    sheet.name("switch", "$Sheet1.$Z$1")
    assert typed(sheet, FIT.format(f";{reference}")) == approx(EXACT[0])
    options = ["FALSE()", f"{reference};Z2", "0;Z2", f"{reference};0"]
    for column, option in zip("FGHI", options, strict=True):
        sheet.put_array(f"{column}1:{column}2", FIT.format(f";{option}"))
    for _ in range(2):
        expected = [EXACT[0], NO_INTERCEPT, EXACT[0], NO_INTERCEPT, PASSES[0][0][0]]
        assert flat(sheet.get("E1:I1")) == approx(expected)
        sheet.recalculate()
    sheet.put("Z1", [["=FALSE()"]])
    assert flat(sheet.get("E1:H1")) == approx([NO_INTERCEPT] * 4)


def test_a_blank_that_cannot_be_told_from_false_is_an_error(sheet):
    sheet.put("F1", [[FIT.format(";FALSE()")]])
    assert typed(sheet, FIT.format(";Z1;ROUND(F1)")) == {"error": "#VALUE!"}
    assert "cannot tell from FALSE" in typed(sheet, "=IRLSLastError()", "G1")


def test_an_edit_straight_after_a_calculation_is_seen(sheet):
    sheet.put("H1:H400", [[FIT.format(";0")]] * 400)
    assert sheet.recalculate_then_put("E1", [[FIT.format(";Z1")]]) == [[approx(EXACT[0])]]
    assert sheet.recalculate_then_put("E1", [[FIT.format(";Z1+0")]]) == [[approx(NO_INTERCEPT)]]


@pytest.mark.parametrize("options", [["FALSE()"], ["$Z$1"], ["FALSE()", "$Z$1"]])
def test_false_and_blank_options_cost_a_recalculation_little(sheet, options):
    """If each call read every formula, the time would grow with the square of their number."""
    sheet.put("E1:E200", [[FIT.format("")]] * 200)
    plain = min(sheet.recalculate() for _ in range(3))
    column = options * (200 // len(options))
    sheet.put("E1:E200", [[FIT.format(f";{option}")] for option in column])
    assert min(sheet.recalculate() for _ in range(3)) < 5 * plain
    expected = [NO_INTERCEPT if option == "FALSE()" else EXACT[0] for option in column]
    assert flat(sheet.get("E1:E200")) == approx(expected)


def test_the_last_error_is_that_of_the_cell_named(sheet):
    sheet.put("Y4:Y14", [["=1/0"], *Y[1:]])
    failures = {
        FIT.format(";;-1"): "#NUM! iter must be",
        "=LADRegCoeff(A4:B14;Y4:Y14)": "Err:504 Calc did not call",
        "=LADRegKoeff(A4:B14;C4:C14)": "#NAME? Calc does not know",
        '=IRLSCoeff(A4:B14;C4:C14;"none")': "#VALUE! family must be",
        "=SQRT(1;2)": "Err:508 comes from Calc",
        "=NA()": "No irls_xl function has failed in that way",
    }
    for row, (formula, message) in enumerate(failures.items(), 1):
        sheet.put(f"E{row}", [[formula]])
        assert typed(sheet, f"=IRLSLastError(ISERROR(E{row}))", f"F{row}").startswith(message)
    sheet.put("E7:E8", [[FIT.format(";Z1")], [FIT.format(";0")]])
    sheet.put("F7:F8", [["=IRLSLastError(ISERROR(E7))"], ["=IRLSLastError(ISERROR(E8))"]])
    sheet.put("D1", [["=F1"]])  # so that a message is calculated before the fits
    sheet.recalculate()
    for shown, message in zip(flat(sheet.get("F1:F6")), failures.values(), strict=True):
        assert shown.startswith(message)
    assert flat(sheet.get("E7:E8")) == approx([EXACT[0], NO_INTERCEPT])


def test_a_column_is_dates_if_its_last_number_is_formatted_as_one(calc, tmp_path):
    formats = ["0.00", "yyyy-mm-dd", "hh:mm", "d mmm yy hh:mm", "$#,##0", "mmm yyyy"]
    with xlsxwriter.Workbook(tmp_path / "dates.xlsx") as book:
        sheet = book.add_worksheet()
        for column, code in enumerate(formats):
            sheet.write(0, column, "Heading")
            sheet.write_column(1, column, [45000, "=A2+1"], book.add_format({"num_format": code}))
        sheet.write("B4", "Total")
    calc.open(tmp_path / "dates.xlsx")
    assert calc.date_columns("A1:G4") == [2, 4, 6]


@pytest.mark.parametrize("date_1904", [False, True])
def test_a_month_is_the_same_in_either_date_system(calc, tmp_path, date_1904):
    with xlsxwriter.Workbook(tmp_path / "dates.xlsx", {"date_1904": date_1904}) as book:
        sheet, date = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.write_row(0, 0, ["Date", "Sales"])
        for i in range(24):
            sheet.write_datetime(i + 1, 0, dt.date(2020 + i // 12, i % 12 + 1, 1), date)
            sheet.write(i + 1, 1, 150 if i % 12 == 11 else 100)
    calc.open(tmp_path / "dates.xlsx")
    calc.put_array("D1:D12", '=IRLSCoeff(A1:B25;"Sales ~ MONTH(Date)";"lad")')
    assert flat(calc.get("D1:D12")) == approx([100, *[0] * 10, 50], abs=1e-9)


def test_the_worker_starts_late_survives_a_crash_and_a_hang_and_ends(calc_folder, tmp_path):
    assert irls_xl(tmp_path, "install", "libreoffice").returncode == 0
    with Calc(tmp_path, IRLS_XL_TIMEOUT="5") as sheet:
        start_sheet(sheet)
        assert not sheet.workers()
        assert typed(sheet, FIT.format("")) == approx(EXACT[0])
        os.kill(*sheet.workers(), signal.SIGKILL)
        assert typed(sheet, FIT.format(";0")) == approx(NO_INTERCEPT)
        os.kill(*sheet.workers(), signal.SIGSTOP)
        assert typed(sheet, FIT.format("")) == {"error": "#VALUE!"}
        assert "gave up after 5 seconds" in typed(sheet, "=IRLSLastError()")
        assert len(sheet.workers()) == 1
    for _ in range(100):
        if sheet.workers():
            time.sleep(0.1)
    assert not sheet.workers()

    assert "worker starts and answers" in irls_xl(tmp_path, "doctor").stdout
    assert irls_xl(tmp_path, "install", "libreoffice").returncode == 0
    assert "Removed" in irls_xl(tmp_path, "uninstall", "libreoffice").stdout
    assert "is not installed" in irls_xl(tmp_path, "doctor").stdout


def test_a_missing_python_is_named(tmp_path):
    python = str(tmp_path / "gone")
    with pytest.raises(WorkerError, match=re.escape(f"could not start {python}")):
        Worker(python).call("LADRegCoeff", [X, Y])


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
def test_doctor_says_what_to_do_about_an_old_libreoffice(tmp_path, monkeypatch):
    (tmp_path / "soffice").write_text("#!/bin/sh\necho LibreOffice 7.4.7.2 40\n")
    (tmp_path / "soffice").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    finding = next(setup.examine())
    assert ("7.4" in finding.text, "Upgrade to 25.2" in finding.cure) == (True, True)


def test_a_flatpak_libreoffice_is_named_as_the_cause(tmp_path, monkeypatch, capsys):
    (tmp_path / "flatpak/app/org.libreoffice.LibreOffice").mkdir(parents=True)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(setup, "USUAL_FOLDERS", [])
    for command in ["install", "libreoffice"], ["doctor"]:
        assert main(command) == 1
        assert re.search("(?s)from Flatpak cannot.*libreoffice.org", "".join(capsys.readouterr()))


def test_inside_flatpak_a_cell_says_why_python_does_not_start(calc_folder, tmp_path):
    """Calc is only told that it is in the sandbox, and its worker is made to fail."""
    assert irls_xl(tmp_path, "install", "libreoffice").returncode == 0
    [settings] = tmp_path.rglob("settings.json")
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"python": "/outside"}))
    with Calc(tmp_path, FLATPAK_ID="org.libreoffice.LibreOffice") as sheet:
        assert "from Flatpak cannot" in typed(start_sheet(sheet), "=IRLSCheck(A4:B14;C4:C14)")
