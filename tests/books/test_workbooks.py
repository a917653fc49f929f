"""The workbooks: as stored, and as LibreOffice recalculates them."""

import io
import re
import zipfile
from dataclasses import replace
from functools import cache

import numpy as np
import openpyxl
import pytest
import statsmodels.api as sm
from calc import XLSX, Calc
from openpyxl.worksheet.cell_range import CellRange
from pytest import approx
from reference import EXACT, LEAST_SUM, PASSES, X, Y, flat, highs, with_ones
from tools import PROJECT
from workbook_tools import (
    CLASSIC,
    assert_recalculates_to_its_stored_values,
    assert_same_in_formulon,
    assert_same_values,
    course_bytes,
    stored,
)

import irls_xl as xl
from irls_xl.books.course.editions import FILE_NAMES, LESSONS
from irls_xl.books.kit.area import Area, at
from irls_xl.books.own_data import own_data_book
from irls_xl.books.passes.formulas import FORMULAS
from irls_xl.books.reference import example_arguments, reference
from irls_xl.core.families import FAMILIES
from irls_xl.sheet.arguments import make_family
from irls_xl.sheet.declare import DECLARATIONS
from irls_xl.tables.errors import CellError
from irls_xl.tables.reading import read_table

STORED_VALUE = rb"<(?:c:)?v>[^<]*</(?:c:)?v>"
STORED_NUMBER = rb"<v>(-?\d[\d.eE+-]*)</v>"
OLD_FUNCTIONS = """ABS ADDRESS AND AVERAGE CHAR CORREL COUNT COUNTA COUNTIF ERF EXP IF IFERROR
    INDEX INT INTERCEPT ISERROR ISNUMBER LARGE LN MATCH MAX MEDIAN MIN MINVERSE MMULT NA NOT OR PI
    ROUND ROWS SIGN SLOPE SQRT STDEV SUM SUMPRODUCT TANH TRANSPOSE TRIM"""
OWN_FAMILIES = [name for name in FAMILIES if name in FORMULAS]
editions = pytest.mark.parametrize("add_in", [False, True])


def committed(add_in):
    return PROJECT / "workbooks" / FILE_NAMES[add_in]


def xml_of(path):
    archive = zipfile.ZipFile(path)
    return "".join(archive.read(name).decode() for name in archive.namelist())


@cache
def formulas_of(add_in):
    return openpyxl.load_workbook(committed(add_in))


@editions
def test_the_committed_workbook_is_what_the_generator_writes(add_in):
    """If this fails: irls-xl demo --out workbooks --force"""
    fresh = io.BytesIO(course_bytes(add_in))
    old, new = zipfile.ZipFile(committed(add_in)), zipfile.ZipFile(fresh)
    assert old.namelist() == new.namelist()
    for name in old.namelist():  # the last digits of a value differ between processors
        assert re.sub(STORED_VALUE, b"", old.read(name)) == re.sub(
            STORED_VALUE, b"", new.read(name)
        )
        found, expected = (
            [float(number) for number in re.findall(STORED_NUMBER, archive.read(name))]
            for archive in (old, new)
        )
        assert_same_values([found], [expected])


@editions
def test_a_viewer_sees_the_classic_numbers_at_the_classic_addresses(add_in):
    rows = stored(committed(add_in).read_bytes())[CLASSIC]

    def values(address):
        top, left, bottom, right = at(address).corners
        return [cell for row in rows[top : bottom + 1] for cell in row[left : right + 1]]

    assert values("A4:C14") == values("G21:I31") == flat(np.hstack([X, Y]))
    assert values("E3:AD3") == list(range(26))
    assert values("AD16:AD18") == approx(PASSES[25][0], abs=1e-9 if add_in else 2e-7)
    assert values("E22:E24") == approx(EXACT, abs=1e-9)
    assert round(values("L32")[0], 4) == 44.1111


def test_the_formulas_of_each_edition():
    sheet = formulas_of(True)[CLASSIC]
    assert sheet["F4"].value == "=1/MAX(ABS($C4-(E$16+$A4*E$17+$B4*E$18)),$E$20)"
    assert sheet["E16"].value.text == "=WRegCoeff($A4:$B14,$C4:$C14,E4:E14)"
    assert sheet["E22"].value.text == "=LADRegCoeff(A4:B14,C4:C14)"
    assert sheet["J21"].value == "=RegPredC(G21:H21,$E$22:$E$24)"
    assert sheet["AE4"].value.text == "=LADRegWeights(A4:B14,C4:C14)"
    assert sheet["AE22"].value.text == "=LADRegCoeff(A4:B14,C4:C14,FALSE)"
    assert "fullCalcOnLoad" not in xml_of(committed(True))
    assert "fullCalcOnLoad" in xml_of(committed(False))


@editions
def test_the_four_functions_are_named_beside_their_cells(add_in):
    named = {"E25": "LADRegCoeff", "AE3": "LADRegWeights", "AE17": "WRegCoeff", "J32": "RegPredC"}
    for cell, name in named.items():
        assert name in formulas_of(add_in)[CLASSIC][cell].value


@editions
def test_no_number_in_the_class_has_a_long_formula(add_in):
    for lesson in (lesson for lesson in LESSONS if lesson.minutes):
        values = stored(committed(add_in).read_bytes())[lesson.name]
        for cell in flat(list(formulas_of(add_in)[lesson.name].rows)):
            if cell.data_type == "f" and isinstance(
                values[cell.row - 1][cell.column - 1], int | float
            ):
                assert len(getattr(cell.value, "text", cell.value)) <= 110, (lesson.name, cell)


def test_every_formula_has_a_stored_result_even_if_that_is_empty_text():
    without_a_result = r'<c r="\w+"(?: s="\d+")?><f[^>]*>[^<]*</f><v></v>'
    text = xml_of(committed(True))
    assert "</f><v></v>" in text
    assert not re.search(without_a_result, text)


def test_a_weight_cell_holds_the_formula_that_is_taught():
    book = formulas_of(False)
    assert book["One pass by hand"]["F5"].value == "=1/E5"
    assert (
        book["Huber and bisquare"]["E5"].value == "=IF($B$18=0,1,IF(ABS(D5)<$E$3,1,$E$3/ABS(D5)))"
    )
    assert book["Logistic regression"]["F5"].value == "=E5*(1-E5)"
    textbook = "=MMULT(MINVERSE(MMULT(TRANSPOSE(X),F4:F14*X)),MMULT(TRANSPOSE(X),F4:F14*y))"
    assert book[CLASSIC]["F16"].value.text == textbook


@editions
def test_only_the_workings_are_hidden_and_each_lesson_fits_under_the_ribbon(add_in):
    """On a screen of 1366 x 768, we allow 450 pixels for the rows below Excel's ribbon."""
    book = formulas_of(add_in)
    hidden = {sheet.title for sheet in book if sheet.sheet_state == "hidden"}
    assert hidden == {"Chart numbers", "Workings", "Your data passes"}
    assert len(book.sheetnames) - len(hidden) <= 19
    # Below these rows come only further rows of a table.
    rows = {CLASSIC: 25, "Build it yourself": 26, "From likelihood to weights": 19}
    rows |= {"Huber and bisquare": 20, "Answers": 3, "Your fit": 19}
    for lesson in LESSONS:
        sheet = book[lesson.name]
        last = rows.get(lesson.name, sheet.max_row)
        last = max([last, *(chart.anchor.to.row + 1 for chart in sheet._charts)])
        points = sum(sheet.row_dimensions[row].height or 15 for row in range(1, last + 1))
        assert points * 4 / 3 <= 450, lesson.name


def test_the_charts_read_the_first_sheet_and_so_does_a_cell_in_view():
    """Otherwise Calc freezes a chart once a sheet is inserted."""
    book = formulas_of(False)
    assert (book.sheetnames[0], book.active.title) == ("Chart numbers", "Start here")
    charts = [(sheet, chart) for sheet in book for chart in sheet._charts]
    assert len(charts) == 11
    for sheet, chart in charts:
        corner = chart.anchor._from
        formula = sheet.cell(corner.row + 1, corner.col + 1).value
        watched = CellRange(re.search(r"COUNT\((.*?)\)", formula)[1])
        assert watched.title == "Chart numbers"
        for series in chart.series:
            assert CellRange(series.xVal.numRef.f).issubset(watched)
            assert CellRange(series.yVal.numRef.f).issubset(watched)


def test_a_missing_add_in_is_named_and_the_data_is_not_blamed(calc_folder, tmp_path):
    own = own_workbook(tmp_path, np.hstack([X, Y]), "lad", add_in=True)
    with Calc(tmp_path) as bare:
        bare.open(str(committed(True)))
        assert bare.get(f"{CLASSIC}!L32") == [[approx(LEAST_SUM)]]  # as stored
        for sheet, cell in (CLASSIC, "C4"), ("Watch the line", "B5"), ("Stack loss", "D8"):
            bare.put(f"{sheet}!{cell}", [[0]])
            assert FILE_NAMES[False] in bare.get(f"{sheet}!G1")[0][0]
        assert bare.get(f"{CLASSIC}!M22") == [[""]]
        bare.open(str(own))
        bare.put("Pass by pass!A13", [[0]])
        assert "add-in is missing" in bare.get("Pass by pass!G1")[0][0]


def test_the_reference_has_a_live_example_of_every_function(calc, tmp_path):
    path = tmp_path / "reference.xlsx"
    path.write_bytes(reference().to_bytes())
    formulas = " ".join(re.findall(r"<f[ >][^<]*", xml_of(path)))
    assert {name for name in DECLARATIONS if f"{name}(" in formulas} == set(DECLARATIONS)
    assert_recalculates_to_its_stored_values(calc, path)


@editions
def test_every_sheet_recalculates_to_its_stored_values(calc, add_in):
    assert_recalculates_to_its_stored_values(calc, committed(add_in))


@editions
def test_the_passes_follow_the_prices_and_never_divide_by_zero(calc, add_in):
    calc.open(str(committed(add_in)))
    for price in 20, 650:
        calc.put(f"{CLASSIC}!C4", [[price]])
        y = [[price], *Y[1:]]
        ours = np.hstack([xl.LADRegCoeff(X, y, True, number) for number in range(26)])
        assert np.array(calc.get(f"{CLASSIC}!E16:AD18")) == approx(
            ours, abs=1e-8 if add_in else 1e-4
        )
        least, coefficients = highs(X, y)
        assert flat(calc.get(f"{CLASSIC}!E22:E24")) == approx(coefficients)
        assert calc.get(f"{CLASSIC}!L32") == [[approx(2 * least)]]
    for perfect in [[a + b] for a, b in X], [[5]] * 11, [[0]] * 11:
        calc.put(f"{CLASSIC}!C4:C14", perfect)
        sums = calc.get(f"{CLASSIC}!AD19") + calc.get(f"{CLASSIC}!L32")
        assert flat(sums) == approx([0, 0], abs=1e-9)


@pytest.mark.parametrize(("name", "kind"), [("again.xlsx", XLSX), ("again.ods", "calc8")])
def test_it_still_works_after_saving_and_opening_again(calc, tmp_path, name, kind):
    calc.open(str(own_workbook(tmp_path, np.hstack([X, Y]), "lad", add_in=True)))
    calc.recalculate()
    calc.save(str(tmp_path / name), kind)
    calc.open(str(tmp_path / name))
    calc.recalculate()
    assert flat(calc.get("Pass by pass!AD4:AD6")) == approx(PASSES[25][0], abs=1e-9)
    assert flat(calc.get("Residuals!B3:B5")) == approx(EXACT)
    if kind == XLSX:
        saved = openpyxl.load_workbook(tmp_path / name)["Pass by pass"]["E4"].value.text
        assert saved.upper().startswith("=WREGCOEFF(")


def test_the_edition_without_the_add_in_gives_the_same_in_formulon():
    assert_same_in_formulon(committed(False))


def test_that_edition_needs_no_function_newer_than_excel_2007_and_no_linest():
    formulas = re.findall(r"<f(?: [^>]*)?>([^<]*)", xml_of(committed(False)))
    assert set(re.findall(r"([A-Za-z_.]+)\(", " ".join(formulas))) <= set(OLD_FUNCTIONS.split())
    assert max(map(len, formulas)) < 8192  # Excel's limits
    assert max(map(len, re.findall(r'"([^"]*)"', " ".join(formulas)))) <= 255


def test_an_example_may_hold_colons_commas_and_quotes_in_its_text():
    example = """A4:B4, "y ~ A:B + CAT(x, ""a"")", , FALSE, {"lad","a,b"}, {1;-2.5}"""
    arguments = example_arguments(replace(DECLARATIONS["IRLSCoeff"], example=example))
    model = 'y ~ A:B + CAT(x, "a")'
    assert arguments == [[[7, 5]], model, None, False, [["lad", "a,b"]], [[1], [-2.5]]]


def own_workbook(folder, values, family, add_in):
    names = ["=1+1", "2024", *"abcdefg"][: values.shape[1]]
    loss = make_family(family, {"quantile": 0.3, "lp": 1.5}.get(family))
    path = folder / "own.xlsx"
    table = read_table([names, *values.tolist()], f"[{names[-1]}] ~ .")
    with np.errstate(all="ignore"):
        path.write_bytes(own_data_book(table, loss, add_in).to_bytes())
    return path


@pytest.mark.parametrize(
    ("family", "k", "add_in"),
    [
        *((name, 2, True) for name in OWN_FAMILIES),
        *((name, 2, False) for name in OWN_FAMILIES if name != "mm"),
        ("t", 7, True),
        ("lad", 1, False),
        ("lad", 7, False),
        ("bisquare", 7, False),
    ],
)
def test_a_workbook_of_ones_own_data_recalculates(calc, tmp_path, family, k, add_in):
    """The stored values are the core's, so this also checks each family's scale and objective."""
    values = np.random.default_rng(k).standard_t(3, (31, k + 1)).round(3)
    path = own_workbook(tmp_path, values, family, add_in)
    assert_recalculates_to_its_stored_values(calc, path)
    assert calc.get(f"Pass by pass!A{k + 10}") == calc.get("Report!A19") == [["=1+1"]]
    [objectives] = calc.get(f"Pass by pass!{'ABCDEFGHIJ'[k + 2]}{k + 5}:AB{k + 5}")
    if family not in ("huber", "bisquare"):  # whose scale changes the loss between passes
        assert (np.diff(objectives) <= 1e-9).all()
    first_weight = calc.get(f"Pass by pass!{'ABCDEFGHIJ'[k + 2]}{k + 11}")
    assert first_weight == [[1 if FAMILIES[family].convex else ""]]
    if not add_in:
        assert_same_in_formulon(path)


@pytest.mark.parametrize(
    ("family", "k"),
    [("lad", 1), ("huber", 1), ("bisquare", 2), ("t", 5), ("binomial", 2), ("poisson", 1)],
)
def test_a_long_table_survives_a_hard_recalculation(calc, tmp_path, family, k):
    """Calc gives 100 or more like formulas to threads, which can report a false Err:522."""
    random = np.random.default_rng(k)
    x = random.normal(size=(200, k))
    if family in OWN_FAMILIES:
        y = x.sum(axis=1) + random.normal(size=200)
        path = own_workbook(tmp_path, np.column_stack([x, y]), family, add_in=False)
    else:
        path, table = tmp_path / "glm.xlsx", read_table(x, random.integers(0, 2, 200) * 1.0)
        path.write_bytes(own_data_book(table, make_family(family, None), add_in=False).to_bytes())
    calc.open(str(path))
    last_pass = f"Pass by pass!{Area(3, k + 27, k + 2)}"
    as_stored = calc.get(last_pass)
    calc.recalculate()
    assert_same_values(calc.get(last_pass), as_stored)


def test_years_and_their_squares_need_no_add_in(calc, tmp_path):
    years = np.arange(1990.0, 2021)
    y = (years - 2000) ** 2 / 10 + np.random.default_rng(0).standard_t(3, 31)
    path = own_workbook(tmp_path, np.column_stack([years, years**2, y]), "lad", add_in=False)
    calc.open(str(path))
    calc.recalculate()
    expected = xl.LADRegCoeff(np.column_stack([years, years**2]), y, True, 25)
    assert np.array(calc.get("Pass by pass!AD4:AD6")) == approx(expected, rel=1e-6)


@editions
def test_a_stalled_pass_stands_beside_the_exact_fit_which_the_other_sheets_use(
    calc, tmp_path, add_in
):
    x, y = np.arange(1.0, 8), np.array([5, 6, 6, 7, 6, 12, 7])
    calc.open(str(own_workbook(tmp_path, np.column_stack([x, y]), "lad", add_in)))
    calc.recalculate()
    last, exact = np.transpose(calc.get("Pass by pass!AC4:AD5"))
    least = np.abs(y - with_ones(x) @ exact).sum()
    assert least == approx(2 * highs(x, y)[0])
    apart = np.abs(with_ones(x) @ (last - exact)).max() / (least / 7)
    assert f"differ by up to {apart:.1%}" in calc.get("Pass by pass!F7")[0][0]
    assert flat(calc.get("Residuals!B3:B4")) == flat(calc.get("Report!B18:B19")) == approx(exact)

    y[0] = 1
    calc.put("Pass by pass!B12", [[1]])
    last, exact = zip(*calc.get("Pass by pass!AC4:AD5"), strict=True)
    assert exact == (approx(highs(x, y)[1]) if add_in else ("", ""))  # never a stale fit
    assert flat(calc.get("Residuals!B3:B4")) == approx(exact if add_in else last)


def test_a_remark_names_an_outlier_by_the_column_row(tmp_path):
    x = np.arange(30.0)
    y = np.where(x == 11, 900, x + np.sin(x))
    sheets = stored(own_workbook(tmp_path, np.column_stack([x, y]), "lad", False).read_bytes())
    [row] = [line[3] for line in sheets["Residuals"] if line[5] == 900]
    assert any(re.search(rf"outlier.*row {row}\b", str(cell)) for cell in flat(sheets["Report"]))


@pytest.mark.parametrize("family", ["huber", "cauchy"])
def test_the_scale_does_not_collapse_on_ratings(calc, tmp_path, family):
    random = np.random.default_rng(0)
    values = np.column_stack([random.random((40, 2)), 3 + (random.random(40) < 0.2)])
    assert_recalculates_to_its_stored_values(calc, own_workbook(tmp_path, values, family, False))
    assert calc.get("Pass by pass!AD8") == [[approx(0.5)]]  # half of the step between ratings


def test_a_table_with_no_predictor_is_refused(tmp_path):
    with pytest.raises(CellError, match="at least one predictor"):
        own_workbook(tmp_path, np.array(Y), "lad", add_in=True)


def test_mm_is_refused_without_the_add_in(tmp_path):
    with pytest.raises(CellError, match="needs the add-in"):
        own_workbook(tmp_path, np.hstack([X, Y]), "mm", add_in=False)


def glm_table(family, k, extras):
    random = np.random.default_rng(k)
    x, size = random.normal(size=(40, k)).round(2), random.integers(1, 9, 40).astype(float)
    eta = x.sum(axis=1) / 2
    if family == "poisson":
        y = random.poisson(np.exp(eta) * (size if extras else 1))
        table = read_table(x, y.astype(float), size[::-1].copy() if extras else None)
        return replace(table, exposures=size if extras else None)
    trials = size if extras else np.ones(40)
    y = random.binomial(trials.astype(int), 1 / (1 + np.exp(-eta))) / trials
    return read_table(x, y, trials if extras else None)


def open_glm(calc, folder, table, family, add_in):
    path = folder / "glm.xlsx"
    path.write_bytes(own_data_book(table, make_family(family, None), add_in).to_bytes())
    assert_recalculates_to_its_stored_values(calc, path)
    return path


@pytest.mark.parametrize("family", ["binomial", "poisson"])
@pytest.mark.parametrize(
    ("k", "extras", "add_in"), [(1, False, False), (5, True, False), (2, True, True)]
)
def test_the_passes_of_a_glm_are_those_of_statsmodels(calc, tmp_path, family, k, extras, add_in):
    table = glm_table(family, k, extras)
    path = open_glm(calc, tmp_path, table, family, add_in)
    left = k + 2 + (table.weights is not None) + (table.exposures is not None)
    *found, deviances = calc.get(f"Pass by pass!{Area(3, left, k + 2, 26)}")
    y, w = table.y, np.ones(40) if table.weights is None else table.weights
    kind = sm.families.Binomial() if family == "binomial" else sm.families.Poisson()
    kind.starting_mu = lambda y: (w * y + 0.5) / (w + 1) if family == "binomial" else y + 0.1
    model = sm.GLM(y, with_ones(table.x), kind, exposure=table.exposures, var_weights=w)
    for number in 0, 1, 2, 25:
        fit = model.fit(maxiter=number + 1, tol=0)
        assert np.array(found)[:, number] == approx(fit.params, abs=1e-9)
        assert deviances[number] == approx(fit.deviance)
    weights = calc.get(f"Pass by pass!{Area(k + 10, left + 25, 40)}")
    assert flat(weights) == approx(w * kind.variance(fit.mu))
    assert calc.get(f"Pass by pass!{Area(k + 5, left)}") == [["The passes have settled."]]
    assert flat(calc.get(f"Report!{Area(17, 1, k + 1)}")) == approx(fit.params)
    assert flat(calc.get(f"Residuals!{Area(2, k + 5, 40)}")) == approx(fit.mu)
    if not add_in:
        assert_same_in_formulon(path)


@editions
def test_counted_rows_give_the_glm_of_repeated_rows(calc, tmp_path, add_in):
    table, counts = glm_table("binomial", 1, False), 1 + np.arange(40) % 3
    open_glm(calc, tmp_path, replace(table, counts=counts * 1.0), "binomial", add_in)
    x, y = np.repeat(table.x, counts, axis=0), np.repeat(table.y, counts)
    fit = sm.GLM(y, with_ones(x), sm.families.Binomial()).fit()
    assert flat(calc.get("Pass by pass!AD4:AD6")) == approx([*fit.params, fit.deviance])
    assert flat(calc.get("Report!B18:B19")) == approx(fit.params)


@pytest.mark.parametrize(
    ("family", "x", "y"),
    [
        ("binomial", [1, 2, 3, 4, 5, 60], [0, 0, 0, 1, 1, 1]),
        ("poisson", [0, 0, 0, 1, 1, 1], [0, 0, 0, 2, 5, 1]),
    ],
)
def test_separated_outcomes_are_not_called_settled(calc, tmp_path, family, x, y):
    path = tmp_path / "glm.xlsx"
    table = read_table(np.array(x, float), np.array(y, float))
    path.write_bytes(own_data_book(table, make_family(family, None), add_in=False).to_bytes())
    calc.open(str(path))
    assert "may separate" in calc.get("Pass by pass!D7")[0][0]
    calc.recalculate()
    assert "may separate" in calc.get("Pass by pass!D7")[0][0]
    calc.put("Pass by pass!B12", [[-1]])
    assert "Every y must be 0" in calc.get("Pass by pass!G1")[0][0]


def test_a_resistant_glm_is_refused():
    with pytest.raises(CellError, match="only the plain poisson fit"):
        own_data_book(glm_table("poisson", 1, False), make_family("poisson", 1.345), add_in=True)
