"""Our items in the Data menu of a real Calc, on a screen, worked with the keyboard."""

import time
from types import SimpleNamespace

import pytest
import screen as screens
from calc import XLSX, Calc, irls_xl
from excel_saved import saved_by_excel
from pytest import approx
from reference import EXACT, PASSES, X, Y, flat
from workbook_tools import stored

from irls_xl.books.reference import SHEET
from irls_xl.hosts import RECONNECT_LABEL, REPORT_LABEL

PRICES = [["Color", "Quality", "Price"], *([*x, *y] for x, y in zip(X, Y, strict=True))]
KEYS = {REPORT_LABEL: ["End", "Up"], RECONNECT_LABEL: ["End"]}  # in the open Data menu


@pytest.fixture(scope="module")
def desk(calc_present, tmp_path_factory):
    if reason := screens.missing():
        pytest.skip(reason)
    profile, temporary = tmp_path_factory.mktemp("menu"), tmp_path_factory.mktemp("temporary")
    assert irls_xl(profile, "install", "libreoffice").returncode == 0
    with (
        screens.Screen() as screen,
        Calc(profile, DISPLAY=screen.display, TMPDIR=str(temporary)) as calc,
    ):
        calc.silence_greetings()
        yield SimpleNamespace(calc=calc, screen=screen, temporary=temporary)


def wait_for(condition):
    for _ in range(600):
        if found := condition():
            return found
        time.sleep(0.05)
    raise TimeoutError


def choose(desk, item):
    """Returns the texts of the box that opens. They lack any ~, as a screen reader's do."""
    desk.screen.focus("LibreOffice Calc")
    desk.screen.press("alt+d", *KEYS[item], "Return")
    return wait_for(desk.calc.box_texts)


def close_box(desk, item, key):
    desk.screen.focus(f"^{item}$")
    desk.screen.press(key)
    wait_for(lambda: desk.calc.box_texts() is None)


def accept(desk, *keys, typing=""):
    desk.screen.focus(f"^{REPORT_LABEL}$")
    desk.screen.press("ctrl+End", *keys)
    desk.screen.type(typing)
    desk.screen.press("Tab", "Return")


def open_prices(desk, tmp_path, changes=()):
    """The table is in C5:E16 of a saved workbook, and a price is selected."""
    desk.calc.open()
    desk.calc.put("C5:E16", PRICES)
    for address, rows in changes:
        desk.calc.put(address, rows)
    desk.calc.save(tmp_path / "prices.xlsx", XLSX)
    desk.calc.open(tmp_path / "prices.xlsx", False)
    desk.calc.select("E8")


def test_a_mistake_is_mended_and_the_report_opens_as_a_new_workbook(desk, tmp_path):
    open_prices(desk, tmp_path)
    assert "Price  Color + Quality; family huber" in choose(desk, REPORT_LABEL)
    accept(desk, typing="x")
    wait_for(lambda: 'not "huberx".' in str(desk.calc.box_texts()))
    assert "Price  Color + Quality; family huberx" in desk.calc.box_texts()
    accept(desk, *["BackSpace"] * len("huberx"), typing="lad")
    wait_for(desk.calc.other_books)
    wait_for(lambda: not list(desk.temporary.glob("*.xlsx")))

    assert (desk.calc.is_modified(), desk.calc.get("C5:E16")) == (False, PRICES)
    assert desk.calc.turn_to_other_book() == ""
    desk.calc.save(tmp_path / "report.xlsx", XLSX)
    sheets = stored((tmp_path / "report.xlsx").read_bytes())
    cells = [cell for rows in sheets.values() for cell in flat(rows)]
    assert all(approx(coefficient) in cells for coefficient in EXACT)
    assert any("C5:E16" in str(cell) for cell in cells)


def accepted_rows(desk, tmp_path):
    """The numbers of the rows in the report, and its headings of the table's columns."""
    accept(desk)
    wait_for(desk.calc.other_books)
    desk.calc.turn_to_other_book()
    desk.calc.save(tmp_path / "report.xlsx", XLSX)
    _, _, headings, *lines = stored((tmp_path / "report.xlsx").read_bytes())["Rows"]
    return [line[0] for line in lines], list(headings[1:-4])


@pytest.mark.parametrize(
    ("selection", "last", "model"),
    [
        ("E6", 16, "Price  Color; family huber"),
        ("C5:E14", 14, "Color  Price; family huber"),
        ("C1:E1048576", 16, "Color  Price; family huber"),
    ],
)
def test_only_what_is_selected_and_can_be_seen_is_reported(desk, tmp_path, selection, last, model):
    open_prices(desk, tmp_path, [("E8:E9", [[900], [800]])])
    desk.calc.hide_columns("D1")
    desk.calc.filter_below("C5:E16", 2, 500)
    desk.calc.select(selection)
    texts = choose(desk, REPORT_LABEL)
    assert (model in texts, "2 hidden or filtered rows" in str(texts)) == (True, True), texts
    assert accepted_rows(desk, tmp_path) == ([6, 7, *range(10, last + 1)], ["Color", "Price"])


def test_an_error_in_the_table_is_named_and_nothing_opens(desk, tmp_path):
    open_prices(desk, tmp_path, [("E9", [["=1/0"]])])
    message = 'Cell E9 (under "Price") holds the error #DIV/0!.'
    assert message in str(choose(desk, REPORT_LABEL))
    close_box(desk, REPORT_LABEL, "Return")
    assert not desk.calc.other_books()


def test_away_from_a_table_the_user_is_told_what_to_select(desk, tmp_path):
    open_prices(desk, tmp_path)
    desk.calc.select("H1")
    assert "Select a cell in the column" in str(choose(desk, REPORT_LABEL))
    close_box(desk, REPORT_LABEL, "Return")


@pytest.mark.parametrize("addin", ["XLSTART/irls_xl.xlam", "AddIns/XRealStats.xlam"])
def test_a_workbook_saved_in_excel_calculates_once_it_is_reconnected(desk, tmp_path, addin):
    formulas = {
        "E1:E3": "=[1]!LADRegCoeff(A4:B14,C4:C14)",
        "F1": "=2*INDEX([1]!LADREGCOEFF(A4:B14,C4:C14,,25),1)",
        "G1": '=ROWS([1]!DESIGN([1]!MERGE(A4:A14,B4:B14)))&" [1]!DESIGN("',
        "H1": "=[1]!SWTEST(C4:C14)",
    }
    path, calc = tmp_path / "from excel.xlsx", desk.calc
    path.write_bytes(saved_by_excel(SHEET, formulas, f"C:/Users/a/{addin}"))
    calc.open(path, False)
    calc.recalculate()
    assert calc.get("E1:H1") == [[{"error": "#NAME?"}] * 4]

    said = str(choose(desk, RECONNECT_LABEL))
    close_box(desk, RECONNECT_LABEL, "Return")
    assert ("irls_xl: 3." in said, "these functions: SWTEST." in said) == (True, True), said
    for _ in "as it is", "saved and opened again":
        assert flat(calc.get("E1:E3")) == approx(EXACT)
        assert calc.get("F1:G1") == [[approx(2 * PASSES[25][0][0]), "11 [1]!DESIGN("]]
        calc.save(tmp_path / "again.xlsx", XLSX)
        calc.open(tmp_path / "again.xlsx")
        calc.recalculate()


def test_a_protected_sheet_is_named_and_not_reconnected(desk, tmp_path):
    formulas = {"E1": "=[1]!LADRegCoeff(A4:B14,C4:C14)"}
    (tmp_path / "a.xlsx").write_bytes(saved_by_excel(SHEET, formulas, "C:/irls_xl.xlam"))
    desk.calc.open(tmp_path / "a.xlsx", False)
    desk.calc.protect()
    assert "try again: Sheet1." in str(choose(desk, RECONNECT_LABEL))
    close_box(desk, RECONNECT_LABEL, "Return")
    assert desk.calc.formula("E1").startswith("=[1]!")
