"""The Excel add-in's VBA: read back by olevba, and run by pyOpenVBA against a stand-in server."""

import datetime as dt
import io
import itertools
import re
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path
from string import ascii_uppercase
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
import wine
from oletools.olevba import VBA_Parser
from pyopenvba.apps.excel import ExcelApplication
from pyopenvba.apps.excel._model import Application, Range, Workbook, Workbooks
from pyopenvba.interpreter._objects import MemberSpec, VBAObject, method
from pyopenvba.interpreter._values import EMPTY, VBAArray, VBAErrorValue, VBAInt, error
from pytest import approx
from reference import EXACT, PASSES, X, Y, close_to, flat
from workbook_tools import stored

from irls_xl.books.reference import SHEET, example_result
from irls_xl.hosts.excel import addin, served
from irls_xl.hosts.packing import MANY_CELLS, as_range
from irls_xl.sheet.declare import DECLARATIONS
from irls_xl.tables.cells import read_grid
from irls_xl.tables.errors import COM_ERROR_BASE

# The reserved identifiers of the VBA language specification (MS-VBAL 3.3.5.2).
RESERVED = """
abs addressof and any array as attribute boolean byref byte byval call case cbool cbyte
ccur cdate cdbl cdec cdecl cint circle clng clnglng clngptr close const csng cstr currency cvar
cverr date debug decimal declare defbool defbyte defcur defdate defdbl defdec defint deflng
deflnglng deflngptr defobj defsng defstr defvar dim do doevents double each else elseif empty end
endif enum eqv erase event exit false fix for friend function get global gosub goto if imp
implements in input inputb int integer is lbound len lenb let like lineinput lock long longlong
longptr loop lset me mod new next not nothing null on open option optional or paramarray preserve
print private pset public put raiseevent redim rem resume return rset scale seek select set sgn
shared single spc static stop string sub tab then to true type typeof ubound unlock until variant
wend while with withevents write xor"""


@pytest.fixture(scope="module")
def xlam():
    return addin.build()["irls_xl.xlam"]


@pytest.fixture(scope="module")
def modules(xlam):
    macros = VBA_Parser("irls_xl.xlam", data=xlam).extract_macros()
    return {name.partition(".")[0]: code for _, _, name, code in macros}


class StandIn(VBAObject):
    """Converts as COM does, and calls the real Python side."""

    def __init__(self):
        super().__init__()
        self.calls, self.broken = [], False

    @method
    def CallUDF(self, module, name, arguments):
        if self.broken:
            raise error(1000, "no Python")
        assert module == served.__name__
        self.calls.append(from_vba(arguments))
        if name == "click":
            [reply] = served.click(*self.calls[-1])
            return VBAArray([(0, len(reply) - 1)], items=reply)
        [[rows]] = getattr(served, name)(*self.calls[-1])
        cells = [cell for column in zip(*rows, strict=True) for cell in column]
        items = [VBAInt(cell) if isinstance(cell, int) else cell for cell in cells]
        return VBAArray([(0, len(rows) - 1), (0, len(rows[0]) - 1)], items=items)


def from_vba(value):
    if isinstance(value, VBAArray) and value.dimensions == 2:
        rows, columns = (range(low, high + 1) for low, high in value.bounds)
        return tuple(tuple(from_vba(value.get([i, j])) for j in columns) for i in rows)
    if isinstance(value, VBAArray):
        return tuple(map(from_vba, value.elements()))
    if isinstance(value, VBAErrorValue):
        return COM_ERROR_BASE + value.number
    return None if value is EMPTY else value


def in_vba_spelling(found):
    """A text, an array constant or a range, as a formula would pass it."""
    argument = found[0]
    if argument.startswith('"'):
        return argument
    quoted = argument.replace('"', '""')
    return f'Evaluate("{quoted}")' if argument.startswith("{") else f'Range("{quoted}")'


def runnable(source):
    """Attribute lines are settings and help, which Excel does not run either."""
    return re.sub(r"(?m)^Attribute .*\n", "", source)


def replace_member(monkeypatch, owner, name, getter, *parameters):
    """Give one of the interpreter's Excel classes a behaviour that it lacks."""
    spec = MemberSpec(name, "method" if parameters else "property", getter, parameters=parameters)
    monkeypatch.setitem(owner._vba_members, name.lower(), spec)


@pytest.fixture
def vba(modules, monkeypatch):
    replace_member(monkeypatch, Application, "ThisCell", lambda app: app.ActiveCell())
    replace_member(monkeypatch, Workbook, "Date1904", lambda book: False)
    app, server = ExcelApplication(), StandIn()
    app.add_workbook()
    for name in "irls_xl_functions", "irls_xl_ranges":
        app.add_module(runnable(modules[name]), name=name)
    launcher = "Public server As Object\nFunction XLPy() As Object\nSet XLPy = server\nEnd Function"
    launcher += "\nSub Keep(given As Object)\nSet server = given\nEnd Sub"
    app.add_module(launcher, name="launcher")
    app.run("Keep", server)
    for row, cells in enumerate(SHEET, 1):
        for letter, value in zip(ascii_uppercase, cells, strict=False):
            app.sheet(1).set_value(f"{letter}{row}", value)
    # Unlike Excel, the interpreter reads no range beyond the used one.
    app.sheet(1).set_value("AZ400", "far away")

    def run(call):
        return app.evaluate(re.sub(r'"[^"]*"|\{[^}]*\}|[A-Z]\d*:[A-Z]\d*', in_vba_spelling, call))

    def execute(statement):
        name = f"Step{next(steps)}"
        app.add_module(f"Sub Run{name}()\n{statement}\nEnd Sub", name=name)
        app.run(f"Run{name}")

    steps = itertools.count()
    return SimpleNamespace(run=run, execute=execute, server=server, app=app)


def test_an_independent_reader_finds_every_wrapper_with_its_help(xlam, modules):
    parts = zipfile.ZipFile(io.BytesIO(xlam))
    assert b"addin.macroEnabled" in parts.read("[Content_Types].xml")
    described = ElementTree.fromstring(parts.read("xl/workbook.xml")).findall(".//{*}definedName")
    helps = {node.get("name"): list(node.itertext()) for node in described}
    source = modules["irls_xl_functions"]
    assert re.findall(r"Public Function (\w+)", source) == list(DECLARATIONS)
    for name, declaration in DECLARATIONS.items():
        description = declaration.help.replace('"', '""')
        assert f'Attribute {name}.VB_Description = "{description}"\r\n' in source
        assert helps[name] == [p.help for p in declaration.parameters]
        assert all(0 < len(text) <= 255 for text in [declaration.help, *helps[name]])
    assert max(map(len, source.splitlines())) < 1024  # VBA's limit
    assert source.isascii()
    assert addin.build()["irls_xl.xlam"] == xlam


def test_no_name_is_reserved_or_clashes(modules):
    source = "\n".join(modules.values())
    procedures = set(re.findall(r"^[^'\n]*(?:Function|Sub) (\w+)[ (]", source, re.MULTILINE))
    variables = set(re.findall(r"^[^'\n]*?(\w+)(?:\(\))? As [A-Z]", source, re.MULTILINE))
    variables |= {p.name for d in DECLARATIONS.values() for p in d.parameters}
    assert {"LADRegCoeff", "iter", "spare"} <= procedures | variables
    assert not {name.lower() for name in procedures | variables} & set(RESERVED.split())
    assert not {name.lower() for name in variables - procedures} & {n.lower() for n in procedures}
    for declaration in DECLARATIONS.values():
        assert len({p.name.lower() for p in declaration.parameters}) == len(declaration.parameters)


def test_no_workbook_has_a_say_in_what_runs(modules):
    assert not re.search("ActiveWorkbook|ThisWorkbook|CurDir", modules["irls_xl_launcher"])
    assert f"xlwings64-{metadata.version('xlwings')}.dll" in modules["irls_xl_launcher"]
    app = ExcelApplication()
    app.add_module(modules["irls_xl_launcher"], name="irls_xl_launcher")
    command = app.run("XLPyCommand", r"C:\a b\python.exe")
    assert command == r'"C:\a b\python.exe" -E -P -m irls_xl.hosts.excel.server $(CLSID)'


@pytest.mark.parametrize("name", [name for name in DECLARATIONS if name != "IRLSLastError"])
def test_every_wrapper_runs_its_example(vba, name):
    result, expected = (
        vba.run(f"{name}({DECLARATIONS[name].example})"),
        example_result(DECLARATIONS[name]),
    )
    assert result == (expected if len(flat(expected)) > 1 else expected[0][0])


def test_an_empty_middle_argument_and_a_blank_option(vba):
    assert flat(vba.run("LADRegCoeff(A4:B14, C4:C14, , 25)")) == approx(PASSES[25][0])
    assert flat(vba.run("LADRegCoeff(A4:B14, C4:C14, Z1:Z1)")) == approx(EXACT)


def test_errors_are_real_errors(vba):
    assert vba.run("LADRegCoeff(A4:B14, C4:C13)") == VBAErrorValue(2015)
    assert "11 rows but y has 10" in vba.run("IRLSLastError()")
    assert vba.run("LADRegCoeff(A4:B14, CVErr(2042))") == VBAErrorValue(2042)
    assert vba.run("LADRegCoeff(Union(A4:A14, C4:C14), B4:B14)") == VBAErrorValue(2023)
    assert vba.run("RegCoeff(A4:A5, C4:C5)")[1] == [approx(6.75), VBAErrorValue(2036)]


def test_whole_columns_are_cut_without_shifting_x_against_y(vba):
    assert flat(vba.run("LADRegCoeff(A:B, C:C)")) == approx(EXACT)
    assert [len(cells) for cells in vba.server.calls[-1][:2]] == [14, 14]
    vba.run("LADRegCoeff(A4:B1048575, C5:C1048576)")
    x, y, *_ = vba.server.calls[-1]
    assert (flat(x), flat(y)[:10]) == (flat(X), flat(Y[1:]))
    assert vba.run("LADRegCoeff(A:B, C2:C1048576)") == VBAErrorValue(2015)


def test_whole_columns_end_at_their_own_last_filled_row(vba):
    vba.execute('Range("K5:K40").Value = 1')  # where a result that starts lower down would spill
    vba.execute('Range("A20").Value = 1: Rows("10:20").Hidden = True')
    assert len(vba.run("LADRegWeights(A:B, C:C)")) == 20
    vba.run("LADRegCoeff(X:Y, Z:Z)")
    assert vba.server.calls[-1][:2] == (((None, None),), None)


def test_a_whole_column_is_no_shorter_than_a_computed_array_beside_it(vba):
    vba.execute('Range("A15:B15").Value = 1')  # a last row with no y
    assert flat(vba.run("LADRegCoeff(MERGE(A:A, B:B), C:C)")) == approx(EXACT)


@pytest.mark.parametrize("cells", [MANY_CELLS, 1], ids=["plain", "packed"])
def test_blank_rows_at_the_foot_are_not_sent_but_still_have_their_place(vba, modules, cells):
    ranges = modules["irls_xl_ranges"].replace(f"= {MANY_CELLS}", f"= {cells}")
    vba.app.add_module(runnable(ranges), name="irls_xl_ranges")
    assert flat(vba.run("LADRegCoeff(A3:B1000000, C3:C1000000)")) == approx(EXACT)
    label, height, top = vba.server.calls[-1][0]
    assert (label, height, len(cells_read_from(top))) == ("shortened", 999_998, 13)
    assert "(Color, Quality)" in vba.run("IRLSCheck(A3:B1000000, C3:C1000000)")
    assert vba.run("LADRegCoeff(A3:B1000000, C3:C999999)") == VBAErrorValue(2015)
    short = vba.run("LADRegWeights(A3:B14, C3:C14)")
    assert vba.run("LADRegWeights(A3:B12002, C3:C12002)") == short + [[""]] * (12_000 - 12)


def test_a_computed_argument_that_is_not_ready_records_no_error(vba):
    assert vba.run("LADRegCoeff(A4:B14, Empty)") == VBAErrorValue(2042)
    assert not vba.server.calls
    assert flat(vba.run("LADRegCoeff(A4:B14, C4:C14, Empty)")) == approx(EXACT)


def test_an_early_call_fits_nothing_and_records_no_error(vba, monkeypatch):
    vba.execute('Range("K4:K14").Formula = "=C4": Range("L1").Formula = "=TRUE"')
    calls = ["LADRegCoeff(A4:B15, K4:K15)", "LADRegCoeff(A:B, K:K)"]
    calls.append("LADRegCoeff(A4:B14, C4:C14, L1:L1)")
    for call in calls:
        assert flat(vba.run(call)) == approx(EXACT)  # a blank among formulas is not early

    def hide_formulas(area):
        """What Excel shows a function of the cells that it has yet to calculate."""
        values, formulas = area.Value2(), area.Formula()
        if not isinstance(values, VBAArray):
            return EMPTY if formulas.startswith("=") else values
        pairs = zip(values.items, formulas.items, strict=True)
        values.items = [EMPTY if formula.startswith("=") else value for value, formula in pairs]
        return values

    replace_member(monkeypatch, Range, "Value2", hide_formulas)
    vba.server.calls.clear()
    for call in calls:
        assert vba.run(call) == VBAErrorValue(2042)
    assert not vba.server.calls


@pytest.mark.parametrize("name", ["HasFormula", "Worksheet"])
def test_a_failure_in_what_is_optional_does_not_stop_a_formula(vba, monkeypatch, name):
    vba.execute('Range("A4").Formula = "=7"')
    failures = []

    def fail(area):
        failures.append(name)
        raise error(1004)

    replace_member(monkeypatch, Range, name, fail)
    assert flat(vba.run("LADRegCoeff(A4:B14, C4:C14)")) == approx(EXACT)
    assert failures


def cells_read_from(packed):
    grid = read_grid(as_range(packed), "x")
    height, width = grid.values.shape
    return tuple(tuple(grid.cell(i, j) for j in range(width)) for i in range(height))


def test_a_large_range_is_packed_and_every_cell_means_what_it_did(vba):
    vba.execute('Range("K1:M100").Formula = "=ROW() * COLUMN() / 7"')
    vba.execute('Range("K1:M100").Value = Range("K1:M100").Value')
    vba.run("IRLSWeight(K1:M100)")
    numbers = vba.server.calls[-1][0]
    assert cells_read_from(numbers) == tuple(map(tuple, vba.run("K1:M100.Value2")))

    odd = {"K1": '"Area"', "L2": "Empty", "M3": "True", "L50": "CVErr(2042)", "M100": '"\'1.5"'}
    for address, value in odd.items():
        vba.execute(f'Range("{address}").Value = {value}')
    vba.run("IRLSWeight(K1:M50)")
    vba.run("IRLSWeight(K51:M100)")
    vba.run("IRLSWeight(K1:M100)")
    top, bottom, packed = (call[0] for call in vba.server.calls[-3:])
    assert repr(cells_read_from(packed)) == repr(top + bottom)  # repr tells True from 1.0
    label, height, doubles, longs, others = wine.packed(top + bottom)
    sent_under_wine = doubles["doubles"], longs["longs"], others
    assert packed == (label, height["long"], *map(tuple, sent_under_wine))

    vba.run("IRLSWeight(K1:M300)")
    assert vba.server.calls[-1][0][:100] == top + bottom  # mostly blank, so not packed


@pytest.mark.parametrize("name", [name for name in DECLARATIONS if name != "IRLSLastError"])
def test_every_function_reads_packed_ranges_as_it_does_plain_ones(vba, modules, name):
    packing_all = modules["irls_xl_ranges"].replace(f"= {MANY_CELLS}", "= 1")
    vba.app.add_module(runnable(packing_all), name="irls_xl_ranges")
    result = vba.run(f"{name}({DECLARATIONS[name].example})")
    expected = example_result(DECLARATIONS[name])
    assert (result if isinstance(result, list) else [[result]]) == close_to(expected, 1e-6)
    if re.search(r"[A-Z]\d+:", DECLARATIONS[name].example):
        assert any(cells[0] == "packed" for cells in vba.server.calls[-1] if type(cells) is tuple)


def test_a_long_text_is_cut_in_an_array_but_not_alone(vba):
    vba.app.sheet(1).set_value("A3", "\N{HOUSE BUILDING}" * 200)
    texts = [cell for cell in flat(vba.run("IRLSReport(A3:B14, C3:C14)")) if isinstance(cell, str)]
    assert "\N{HOUSE BUILDING}" * 127 + "…" in texts
    assert max(len(text.encode("utf-16-le")) for text in texts) == 2 * 255
    vba.app.sheet(1).set_value("A3", "a" * 300)
    assert "a" * 300 in vba.run("IRLSCheck(A3:B14, C3:C14)")


def test_no_module_asks_whether_the_wizard_is_open(modules):
    """That test is also true while a workbook opens."""
    assert "CommandBars" not in "".join(modules.values())


def test_a_server_that_cannot_start_is_an_error_that_irlscheck_explains(vba):
    vba.server.broken = True
    assert vba.run("LADRegCoeff(A4:B14, C4:C14)") == VBAErrorValue(2015)
    assert "no Python. Run irls-xl doctor" in vba.run("IRLSCheck(A4:B14, C4:C14)")


def test_the_ribbon_has_a_button_whose_macro_exists(xlam, modules):
    parts = zipfile.ZipFile(io.BytesIO(xlam))
    relationships = ElementTree.fromstring(parts.read("_rels/.rels"))
    [part] = [r.get("Target") for r in relationships if r.get("Type").endswith("ui/extensibility")]
    assert b'Extension="xml"' in parts.read("[Content_Types].xml")
    [button] = ElementTree.fromstring(parts.read(part)).findall(".//{*}button")
    assert f"Public Sub {button.get('onAction')}(clicked As Object)" in modules["irls_xl_button"]


@pytest.fixture
def button(vba, modules, monkeypatch, tmp_path):
    """Clicks with a cell selected, and gives these answers. Returns each box's text and default.

    The interpreter touches no files, so the test stands in for opening and deleting one.
    """
    state = SimpleNamespace(opened=[])

    def open_as_template(books, path):
        state.opened.append((path, stored(Path(path).read_bytes())))

    def click(cell, *answers):
        boxes, answers = [], list(answers)

        def box(prompt, _, default):
            boxes.append((prompt, default))
            answer = answers.pop(0)
            return default if answer is ACCEPT else answer

        monkeypatch.setattr(vba.app.interpreter, "ask_for_input", box)
        vba.execute(f'Range("{cell}").Select: IrlsXlReport Nothing')
        return boxes + [(prompt, None) for _, prompt, *_ in vba.app.interpreter.dialogs]

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    replace_member(monkeypatch, Workbooks, "Add", open_as_template, "Template")
    source = runnable(modules["irls_xl_button"]).replace("Kill reply(0)", "deleted = reply(0)")
    source = source.replace("Private Const", "Public deleted As String\nPrivate Const")
    vba.app.add_module(source, name="irls_xl_button")
    state.click = click
    return state


ACCEPT = object()


def test_the_button_keeps_a_mistaken_model_and_then_opens_the_report(vba, button):
    boxes = button.click("C6", "Price ~ Colour", "Price ~ Color + Quality")
    assert [default for _, default in boxes] == [
        "Price ~ Color + Quality; family huber",
        "Price ~ Colour",
    ]
    assert 'The nearest heading is "Color"' in boxes[1][0]
    [(path, sheets)] = button.opened
    cells = [cell for rows in sheets.values() for cell in flat(rows)]
    assert all(approx(coefficient) in cells for coefficient in EXACT)
    assert vba.run("deleted") == path


def test_the_button_sends_where_the_table_is_and_which_columns_are_dates(vba, button):
    vba.execute('Range("K20:M20").Value = Array("Day", "Cost", "Sales")')
    vba.execute('Range("K21:M120").Formula = "=45000 + ROW() + MOD(ROW() ^ 2, COLUMN())"')
    vba.execute('Range("K21:K120").NumberFormat = "yyyy-mm-dd": Range("K120").ClearContents')
    assert [default for _, default in button.click("M30", ACCEPT)] == [
        "Sales ~ Day + Cost; family lad"
    ]
    _, ((label, dates, cells), *others), _ = vba.server.calls[-1]
    assert (label, dates, cells[0], others[:3]) == (
        "dated",
        (1, 0, 0),
        "packed",
        ["Sheet1", 20, 11],
    )
    assert len(button.opened) == 1


def fitted_rows(button):
    """The numbers of those in the report, and its headings of the table's columns."""
    _, _, headings, *lines = button.opened[-1][1]["Rows"]
    return [line[0] for line in lines], list(headings[1:-4])


def test_the_button_leaves_out_hidden_rows_and_columns(vba, button):
    vba.execute('Rows("5:6").Hidden = True: Columns("B").Hidden = True')
    [(prompt, model)] = button.click("C8", ACCEPT)
    assert (model, "2 hidden or filtered rows" in prompt) == ("Price ~ Color; family huber", True)
    assert fitted_rows(button) == ([4, *range(7, 15)], ["Color", "Price"])


def test_the_button_takes_a_selection_of_several_rows_as_the_table(button):
    assert button.click("B3:C10", ACCEPT)[0][1] == "Quality ~ Price; family huber"
    assert fitted_rows(button) == ([*range(4, 11)], ["Quality", "Price"])
    assert "one block" in button.click("A3:A9,C3:C9")[0][0]


def test_a_formula_knows_dates_by_their_format_and_the_workbooks_date_system(vba, monkeypatch):
    vba.execute('Range("K1:L1").Value = Array("When", "Sales")')
    for i in range(36):
        serial = (dt.date(2020 + i // 12, i % 12 + 1, 1) - dt.date(1904, 1, 1)).days
        sales = 100 + 50 * (i % 12 == 11) + i % 5
        vba.execute(f'Range("K{i + 2}:L{i + 2}").Value = Array({serial}, {sales})')
    assert "over time" not in str(vba.run('IRLSSummary(K1:L37, "Sales ~ When")'))
    vba.execute('Range("K2:K37").NumberFormat = "yyyy-mm-dd"')
    assert "2016-11-30" in str(vba.run('IRLSSummary(K1:L37, "Sales ~ When")'))

    replace_member(monkeypatch, Workbook, "Date1904", lambda book: True)
    assert "2020-12-01" in str(vba.run('IRLSSummary(K1:L37, "Sales ~ When")'))
    by_month = flat(vba.run('IRLSCoeff(K1:L37, "Sales ~ MONTH(When)")'))
    assert [month for month, effect in enumerate(by_month[1:], 2) if effect > 25] == [12]


def test_a_number_that_no_date_can_have_is_not_asked_for_as_one(vba, button, monkeypatch):
    def value(area):
        if max(flat([[area.Value2()]])) > 2_958_465:
            raise error(6)  # overflow
        return area.Value()

    vba.execute('Range("A14").Value = 20240131: Range("A4:A14").NumberFormat = "yyyy-mm-dd"')
    replace_member(monkeypatch, Range, "Value", value)
    button.click("C6", ACCEPT)
    assert (len(button.opened), vba.server.calls[-1][1][0][:2]) == (1, ("dated", (1, 0, 0)))


def test_cancel_opens_nothing(button):
    assert (len(button.click("C6", "")), button.opened) == (1, [])


def test_the_button_says_what_to_select(button):
    [(message, _)] = button.click("H40")
    assert message.startswith("Select a cell in the column")


def test_the_button_says_when_python_does_not_start(vba, button):
    vba.server.broken = True
    [(message, _)] = button.click("C6")
    assert ("no Python" in message, "irls-xl doctor" in message) == (True, True)


HERE = r"C:\Users\here\XLSTART\irls_xl.xlam"
ELSEWHERE = [r"C:\Users\there\XLSTART\IRLS_XL.xlam", "https://example.com/a/irls_xl.xlam"]
NOT_TO_TOUCH = [HERE.upper(), r"C:\a\my_irls_xl.xlam", r"C:\irls_xl.xlam\sales.xlsx"]


@pytest.fixture
def excel(modules, monkeypatch):
    """The add-in's workbook module, in an Excel whose one workbook has `links`.

    The interpreter raises no application events and has no links, so the test stands in for both.
    """
    app = ExcelApplication()
    app.add_workbook()
    state = SimpleNamespace(app=app, links=[], changes=[], is_addin=True, protected=False)

    def link_sources(book, kind):
        return VBAArray([(1, len(state.links))], items=state.links) if state.links else EMPTY

    def change_link(book, old, new, kind):
        if state.protected:
            raise error(1004)
        state.changes.append((old, new))
        book.saved = False

    replace_member(monkeypatch, Workbook, "FullName", lambda book: HERE)
    replace_member(monkeypatch, Workbook, "IsAddin", lambda book: state.is_addin)
    replace_member(monkeypatch, Workbook, "LinkSources", link_sources, "Type")
    replace_member(monkeypatch, Workbook, "ChangeLink", change_link, "Name", "NewName", "Type")
    events = "Sub Start()\nWorkbook_Open\nEnd Sub\n"
    events += "Sub OpenBook()\nexcelApp_WorkbookOpen ActiveWorkbook\nEnd Sub\n"
    events += "Sub ActivateBook()\nexcelApp_WorkbookActivate ActiveWorkbook\nEnd Sub\n"
    events += "Sub MarkSaved(state As Boolean)\nActiveWorkbook.Saved = state\nEnd Sub"
    source = runnable(modules["ThisWorkbook"]).replace("WithEvents ", "")
    app.add_module(source + events, name="relink")
    return state


@pytest.mark.parametrize("event", ["Start", "OpenBook", "ActivateBook"])
def test_only_links_to_another_copy_of_the_addin_are_changed(excel, event):
    excel.app.run(event)
    assert not excel.changes
    excel.links = [*NOT_TO_TOUCH, *ELSEWHERE]
    excel.app.run(event)
    assert excel.changes == [(link, HERE) for link in ELSEWHERE]


@pytest.mark.parametrize("saved", [True, False])
def test_a_relink_neither_asks_to_save_nor_hides_an_edit(excel, saved):
    excel.links = ELSEWHERE
    excel.app.run("MarkSaved", saved)
    excel.app.run("ActivateBook")
    assert (len(excel.changes), excel.app.evaluate("ActiveWorkbook.Saved")) == (2, saved)


def test_a_refused_change_is_quiet_and_the_course_relinks_nothing(excel):
    excel.links, excel.protected = ELSEWHERE, True
    excel.app.run("OpenBook")
    excel.protected, excel.is_addin = False, False
    excel.app.run("Start")
    assert not excel.changes
