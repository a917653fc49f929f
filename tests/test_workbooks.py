"""The workbooks: as stored, and as LibreOffice recalculates them."""

import io
import re
import zipfile

import numpy as np
import openpyxl
import pytest
from calc import XLSX
from pytest import approx
from reference import EXACT, LEAST_SUM, PASSES, X, Y, flat, highs
from tools import PROJECT

import irls_xl as xl
from irls_xl.books.course import FILE_NAMES, course
from irls_xl.books.data import Data
from irls_xl.books.own_data import own_data_book
from irls_xl.core.families import FAMILIES
from irls_xl.sheet.arguments import make_family
from irls_xl.sheet.declare import DECLARATIONS

FIRST = "LAD pass by pass"
STORED_VALUE = rb"<(?:c:)?v>[^<]*</(?:c:)?v>"
editions = pytest.mark.parametrize("add_in", [False, True])


def committed(add_in):
    return PROJECT / "workbooks" / FILE_NAMES[add_in]


def stored(source):
    book = openpyxl.load_workbook(source, data_only=True)
    return {sheet.title: [list(row) for row in sheet.values] for sheet in book}


def assert_same_values(found, expected):
    """A huge weight is 1 over a residual near rounding error, so that residual is compared."""
    for i, (row, expected_row) in enumerate(zip(found, expected, strict=True)):
        for j, (cell, wanted) in enumerate(zip(row, expected_row, strict=True)):
            if isinstance(wanted, int | float):
                assert isinstance(cell, int | float), (i, j, cell)
                huge = wanted > 1000 and abs(1 / cell - 1 / wanted) < 1e-6
                assert huge or cell == approx(wanted, rel=1e-5, abs=1e-6), (i, j)
            elif wanted:
                assert cell == wanted, (i, j)
            else:
                assert not isinstance(cell, dict), (i, j, cell)


def assert_recalculates_to_its_stored_values(calc, path):
    calc.open(str(path))
    calc.recalculate()
    for title, rows in stored(path).items():
        corner = f"{openpyxl.utils.get_column_letter(len(rows[0]))}{len(rows)}"
        assert_same_values(calc.get(f"{title}!A1:{corner}"), rows)


@editions
def test_the_committed_workbook_is_what_the_generator_writes(add_in):
    """If this fails: irls-xl demo --out workbooks --force"""
    fresh = io.BytesIO(course(add_in).to_bytes())
    old, new = zipfile.ZipFile(committed(add_in)), zipfile.ZipFile(fresh)
    assert old.namelist() == new.namelist()
    for name in old.namelist():  # the last digits of a value differ between processors
        assert re.sub(STORED_VALUE, b"", old.read(name)) == re.sub(
            STORED_VALUE, b"", new.read(name)
        )
    for found, expected in zip(
        stored(committed(add_in)).values(), stored(fresh).values(), strict=True
    ):
        assert_same_values(found, expected)


@editions
def test_a_viewer_sees_the_classic_numbers_at_the_classic_addresses(add_in):
    sheet = openpyxl.load_workbook(committed(add_in), data_only=True).worksheets[0]

    def values(address):
        return [cell.value for row in sheet[address] for cell in row]

    assert values("A4:C14") == values("G21:I31") == flat(np.hstack([X, Y]))
    assert values("E3:AD3") == list(range(26))
    assert values("AD16:AD18") == approx(PASSES[25][0], abs=1e-9)
    assert values("E22:E24") == approx(EXACT if add_in else PASSES[25][0], abs=1e-9)
    assert sheet["E21"].value == ("Exact fit" if add_in else "Pass 25")
    assert round(sheet["L32"].value, 4) == 44.1111


def test_the_formulas_of_each_edition():
    sheet = openpyxl.load_workbook(committed(True)).worksheets[0]
    assert sheet["F4"].value == "=1/MAX(ABS($C4-(E$16+$A4*E$17+$B4*E$18)),$A$17)"
    assert sheet["E16"].value.text == "=WRegCoeff($A4:$B14,$C4:$C14,E4:E14)"
    assert sheet["E22"].value.text == "=LADRegCoeff(A4:B14,C4:C14)"
    assert sheet["J21"].value == "=RegPredC(G21:H21,$E$22:$E$24)"
    for add_in, expected in (True, set(DECLARATIONS)), (False, set()):
        archive = zipfile.ZipFile(committed(add_in))
        text = "".join(archive.read(name).decode() for name in archive.namelist())
        formulas = " ".join(re.findall(r"<f[ >][^<]*", text))
        assert {name for name in DECLARATIONS if f"{name}(" in formulas} == expected
        assert ("fullCalcOnLoad" in text) != add_in


@editions
def test_every_sheet_recalculates_to_its_stored_values(calc, add_in):
    assert_recalculates_to_its_stored_values(calc, committed(add_in))


@editions
@pytest.mark.parametrize("price", [65, 20, 650])
def test_the_passes_follow_a_price(calc, add_in, price):
    calc.open(str(committed(add_in)))
    calc.recalculate()
    calc.put(f"{FIRST}!C4", [[price]])
    y = [[price], *Y[1:]]
    ours = np.hstack([xl.LADRegCoeff(X, y, True, number) for number in range(26)])
    assert np.array(calc.get(f"{FIRST}!E16:AD18")) == approx(ours, abs=1e-8)
    if add_in:
        least, coefficients = highs(X, y)
        assert flat(calc.get(f"{FIRST}!E22:E24")) == approx(coefficients)
        assert calc.get(f"{FIRST}!L32") == [[approx(2 * least)]]


@editions
@pytest.mark.parametrize("prices", [[[a + b] for a, b in X], [[5]] * 11, [[0]] * 11])
def test_a_perfect_fit_does_not_divide_by_zero(calc, add_in, prices):
    calc.open(str(committed(add_in)))
    calc.put(f"{FIRST}!C4:C14", prices)
    calc.recalculate()
    assert calc.get(f"{FIRST}!AD19") == calc.get(f"{FIRST}!L32") == [[approx(0, abs=1e-9)]]


@pytest.mark.parametrize(("name", "kind"), [("again.xlsx", XLSX), ("again.ods", "calc8")])
def test_it_still_works_after_saving_and_opening_again(calc, tmp_path, name, kind):
    calc.open(str(committed(True)))
    calc.recalculate()
    calc.save(str(tmp_path / name), kind)
    calc.open(str(tmp_path / name))
    calc.recalculate()
    assert flat(calc.get(f"{FIRST}!AD16:AD18")) == approx(PASSES[25][0], abs=1e-9)
    assert calc.get(f"{FIRST}!L32") == [[approx(LEAST_SUM)]]
    if kind == XLSX:
        saved = openpyxl.load_workbook(tmp_path / name)[FIRST]["E22"].value.text
        assert saved.upper() == "=LADREGCOEFF(A4:B14,C4:C14)"


@editions
def test_the_other_lessons_follow_their_inputs(calc, add_in):
    calc.open(str(committed(add_in)))
    calc.recalculate()
    before = flat(calc.get("One outlier!D16:D17"))
    calc.put("One outlier!B12", [[1000]])
    assert flat(calc.get("One outlier!D16:D17")) == approx(before)
    calc.put("One outlier!B12", [[0]])
    x, y = np.array(calc.get("One outlier!A4:B13")).T
    assert np.abs(y - flat(calc.get("One outlier!D4:D13"))).sum() == approx(2 * highs(x, y)[0])
    values = calc.get("Location!A18:A27")
    for family in "t", "logistic":
        calc.put("Location!C15", [[family]])
        expected = xl.IRLSLocation(values, family, None, None, None, 12)
        assert np.array(calc.get("Location!O28:O29")) == approx(expected)


@pytest.mark.parametrize(
    ("family", "k", "add_in"),
    [*((name, 2, True) for name in FAMILIES), ("t", 7, True), ("lad", 1, False), ("lad", 7, False)],
)
def test_a_workbook_of_ones_own_data_recalculates(calc, tmp_path, family, k, add_in):
    values = np.random.default_rng(k).standard_t(3, (31, k + 1)).round(3)
    names = ["=1+1", "2024", *"abcdefg"][: k + 1]
    loss = make_family(family, {"quantile": 0.3, "lp": 1.5}.get(family))
    path = tmp_path / "own.xlsx"
    with np.errstate(all="ignore"):
        path.write_bytes(own_data_book(Data(names, values), loss, add_in).to_bytes())
    assert_recalculates_to_its_stored_values(calc, path)
    assert calc.get("Pass by pass!A3") == calc.get("Report!A5") == [["=1+1"]]
