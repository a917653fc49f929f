"""The installer, xlwings' DLL and its COM server, under Wine. Excel itself is not here."""

import json
import re
import shutil
import zipfile
from contextlib import contextmanager

import numpy as np
import pytest
import wine
from pytest import approx
from reference import EXACT, PASSES, X, Y, close_to, flat
from released import (
    FOLDER,
    PACKING_RELEASES,
    RELEASES,
    assert_kept,
    macros_in,
    promises_of,
    server_module,
)
from workbook_tools import stored

from irls_xl.books.reference import example_arguments, example_result
from irls_xl.hosts.excel.addin import SERVER_MODULE
from irls_xl.sheet.declare import DECLARATIONS

STOCK = "irls_xl.udfs"
MISSING, NA, SPILL = "missing", {"error": 2042}, {"error": 2045}
TRAPS = "numpy", "xlwings", "irls_xl"


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    """A PC that had 0.1.0 and was upgraded. By then the Python on its PATH was the Store's."""
    if reason := wine.missing():
        pytest.skip(reason)
    folder = tmp_path_factory.mktemp("wine")
    wine.copy_pc_with_first_release(folder)
    with wine.Windows(folder) as machine:
        shutil.copy(machine.home / "irls_xl_course.xlsm", machine.folder / "0.1.0.xlsm")
        usual = link_python(machine.profile / "AppData/Local/Programs/Python/Python311")
        store = link_python(machine.folder / "WindowsApps" / "Python")
        code, output = machine.install(WINEPATH=wine.windows_path(store))
        assert (code, "comes from the Microsoft Store" in output) == (0, True), output
        # From here on, only the Python on the PATH is to be found.
        usual.rename(usual.with_name("moved"))
        [settings] = machine.home.glob("env-*/pyvenv.cfg")
        settings.write_bytes(settings.read_bytes().replace(b"Python311", b"moved"))
        # Excel's current folder holds modules that would stop the server, if it loaded them.
        for name in TRAPS:
            (folder / f"{name}.py").write_text("raise SystemExit('loaded from the folder')")
        yield machine
    shutil.rmtree(folder / "prefix")  # most of a gigabyte


def link_python(folder):
    folder.parent.mkdir(parents=True)
    folder.symlink_to(wine.BASE_PYTHON.parent)
    return folder


def answers(windows, module, *calls):
    return [value for value, _ in windows.com([[module, *call] for call in calls])]


def column(values):
    return [[approx(value, abs=1e-9)] for value in values]


@pytest.mark.parametrize("module", [SERVER_MODULE, STOCK])
def test_the_four_functions_with_a_heading_a_blank_and_an_empty_argument(windows, module):
    x, y = [["Color", "Quality"], *X, [None, 1.0]], [["Price"], *Y, [999.0]]
    exact, pass_25, weights, weighted, predicted = answers(
        windows,
        module,
        ("LADRegCoeff", [x, y, MISSING, MISSING]),
        ("LADRegCoeff", [x, y, MISSING, 25.0]),
        ("LADRegWeights", [x, y, None, MISSING]),
        ("WRegCoeff", [x, y, [["w"], *[[1.0]] * 12], MISSING, MISSING]),
        ("RegPredC", [x, [[value] for value in EXACT]]),
    )
    assert exact == column(EXACT)
    assert pass_25 == column(PASSES[25][0])
    assert [len(weights), *weights[:2], weights[-1]] == [13, [""], *column([0.076271189]), [""]]
    assert weighted[0] == approx([1.7514036586, 6.9602026710])
    assert [*predicted[:2], predicted[-1]] == [[""], *column([467 / 9]), [""]]


def test_errors_are_numbers_for_our_wrappers_and_messages_for_the_stock_ones(windows):
    cases = [("oops", 2015, "#VALUE!"), (NA, 2042, "#N/A"), (SPILL, 2045, "#SPILL!")]
    calls, expected = [], []
    for cell, number, code in cases:
        x = [*X[:3], [1.0, cell], *X[4:]]
        rest = {"LADRegCoeff": [Y], "LADRegWeights": [Y], "WRegCoeff": [Y, Y], "RegPredC": [X[:2]]}
        calls += [(name, [x, *others]) for name, others in rest.items()]
        expected += [(number, code)] * 4
    ours, stock = answers(windows, SERVER_MODULE, *calls), answers(windows, STOCK, *calls)
    for [[value]], text, (number, code) in zip(ours, stock, expected, strict=True):
        assert (value, type(value)) == (number, int)
        assert text.startswith(f"{code} row 4, column 2 of x holds")


def test_every_function_gives_what_it_gives_in_python(windows):
    declarations = [d for name, d in DECLARATIONS.items() if name != "IRLSLastError"]
    calls = [(d.name, example_arguments(d)) for d in declarations]
    calls += [("LADRegCoeff", [X, Y, True, -1.0]), ("IRLSLastError", [{"error": 2036}])]
    *results, _, message = answers(windows, SERVER_MODULE, *calls)
    for declaration, rows in zip(declarations, results, strict=True):
        assert rows == close_to(example_result(declaration), 1e-6)
        assert {type(cell) for row in rows for cell in row} <= {float, str}
    assert message[0][0].startswith("#NUM! iter must be")


def test_a_released_xlsm_finds_its_dlls_and_its_python_after_the_upgrade(windows):
    dlls = set(re.findall(r'Lib "(xlwings[^"]+)"', macros_in(windows.folder / "0.1.0.xlsm")))
    assert len(dlls) == 2
    assert dlls <= {path.name for path in windows.home.iterdir()}
    # The macros of every release take the second field of the first line.
    first_line = (windows.home / "irls_xl.conf").read_bytes().split(b"\r\n")[0].decode("cp1252")
    python = "\\".join(windows.python.relative_to(windows.profile).parts)
    assert re.fullmatch(rf'"INTERPRETER_WIN","C:[^"]*{re.escape(python)}"', first_line)


@pytest.mark.parametrize("release", RELEASES)
def test_the_calls_of_a_released_xlsm_are_answered_after_the_upgrade(windows, release):
    def sent(argument):
        is_large = isinstance(argument, list) and len(argument) * len(argument[0]) > 200
        return wine.packed(argument) if is_large and release in PACKING_RELEASES else argument

    promises = promises_of(release).values()
    calls = [(p.name, list(map(sent, p.all_arguments(MISSING)))) for p in promises]
    results = answers(windows, server_module(macros_in(FOLDER / f"{release}.xlsm")), *calls)
    for promise, rows in zip(promises, results, strict=True):
        assert_kept(promise, rows)


def test_a_packed_range_means_what_the_plain_one_does(windows):
    x, y = (np.array(cells, float).tolist() for cells in (X, Y))
    ranges = [(x, y), ([["Color", "Quality"], *x], [["Price"], *y])]
    ranges += [([*x, [1.0, cell]], [*y, [9.0]]) for cell in (None, True, "2", "oops", NA, SPILL)]
    calls = [(name, pair) for pair in ranges for name in ("IRLSCheck", "LADRegWeights")]
    packed_calls = [(name, list(map(wine.packed, pair))) for name, pair in calls]
    results = answers(windows, SERVER_MODULE, *calls, *packed_calls)
    for plain, packed in zip(results[: len(calls)], results[len(calls) :], strict=True):
        assert packed == close_to(plain, 1e-9)
    assert results[-1] == [[2045]]


@pytest.mark.parametrize("module", [SERVER_MODULE, STOCK])
def test_no_text_in_an_array_is_too_long_for_excel(windows, module):
    x, y = [["a" * 300, "Quality"], *X], [["Price"], *Y]
    [report] = answers(windows, module, ("IRLSReport", [x, y]))
    assert ["a" * 254 + "…"] in [row[:1] for row in report]


def test_an_array_constant_is_a_row(windows):
    [weights] = answers(windows, SERVER_MODULE, ("IRLSWeight", [[1.0, 2.0, 4.0]]))
    assert weights == [[1, 0.5, 0.25]]


def test_the_current_folder_cannot_replace_a_module(windows):
    code, output = windows.run(windows.python, "-c", "import numpy")
    assert (code, "loaded from the folder" in output) == (1, True)
    [exact] = answers(windows, SERVER_MODULE, ("LADRegCoeff", [X, Y]))
    assert np.ravel(exact) == approx(EXACT)


def test_a_range_sent_without_its_blank_foot_keeps_its_height(windows):
    x, y = (np.array(cells, float).tolist() for cells in (X, Y))
    ranges = [["shortened", {"long": 20}, top] for top in (wine.packed(x), y)]
    [weights] = answers(windows, SERVER_MODULE, ("LADRegWeights", ranges))
    assert [weights[0], *weights[11:]] == [*column([0.076271189]), *[[""]] * 9]


def test_a_formula_is_told_of_dates_and_of_the_1904_system(windows):
    days = [["When", "y"], *([44000.0 + i, float(i % 7)] for i in range(28))]
    dated = {"array": ["dated", {"longs": [1, 0]}, days]}
    first = {"array": ["from 1904", {"array": [dated]}]}
    [rows] = answers(windows, SERVER_MODULE, ("IRLSCoeff", [first, "y ~ WEEKDAY(When)"]))
    assert flat(rows)[0] == approx(5)  # 44000 is then a Wednesday, so 44005 is a Monday


@pytest.mark.parametrize("send", [list, wine.packed], ids=["plain", "packed"])
def test_the_button_gets_a_model_a_message_and_a_report(windows, send):
    cells = send([["Größe", "Δ", "Price (€)"], *np.hstack([X, Y]).astype(float).tolist()])
    place = ["Übersicht", {"long": 5}, {"long": 3}, {"longs": [0] * 12}, {"longs": [0] * 3}]
    table = {"array": [{"array": ["dated", {"longs": [0, 0, 0]}, cells]}, *place, {"long": 0}]}
    model = "[Price (€)] ~ Größe + Δ"
    proposal, mistake, report = answers(
        windows,
        SERVER_MODULE,
        ("click", ["propose", table, {"long": 5}]),
        ("click", ["report", table, "Price ~ Größe"]),
        ("click", ["report", table, model]),
    )
    assert proposal[0].startswith(f"{model}; family ")
    assert (mistake[0], 'nearest heading is "Price (€)"' in mistake[1]) == ("", True)
    assert report[1] == ""
    path = windows.folder / "prefix" / report[0].replace("C:", "drive_c").replace("\\", "/")
    written = [cell for rows in stored(path.read_bytes()).values() for cell in flat(rows)]
    assert all(approx(coefficient) in written for coefficient in EXACT)


STOCK_IMPORT = """
import io, json, types
from unittest import mock
from irls_xl.hosts.excel.server import skip_unneeded
skip_unneeded()
from xlwings import conversion, udfs
import irls_xl.udfs as ours
vba = io.StringIO()
udfs.generate_vba_wrapper("irls_xl.udfs", ours, vba, types.SimpleNamespace(Name="book.xlsm"))
meta = {name: f.__xlfunc__ for name, f in vars(ours).items() if hasattr(f, "__xlfunc__")}
api = types.SimpleNamespace(Value2=0.00013, Areas=types.SimpleNamespace(Count=1))
read = conversion.read(mock.Mock(api=api), None, meta["RegPredC"]["args"][0]["options"])
helps = {name: [m["ret"]["doc"], *(a["doc"] for a in m["args"])] for name, m in meta.items()}
print(json.dumps([vba.getvalue(), helps, read]))
"""


def test_the_stock_import_finds_every_function_with_its_help(windows):
    code, output = windows.run(windows.python, "-P", "-", stdin=STOCK_IMPORT)
    assert code == 0, output
    vba, helps, read = json.loads(output.splitlines()[-1])
    assert "Function LADRegCoeff(Rx, Ry, Optional con, Optional iter)" in vba
    assert "CommandBars" not in vba  # the test for the wizard, also true while a workbook opens
    assert helps == {n: [d.help, *(p.help for p in d.parameters)] for n, d in DECLARATIONS.items()}
    assert read == 0.00013


def test_doctor_passes_and_the_course_carries_its_own_wrappers(windows):
    code, output = windows.irls_xl("doctor")
    assert (code, "server starts and answers" in output) == (0, True), output
    course = zipfile.ZipFile(windows.home / "irls_xl_course.xlsm")
    addin = zipfile.ZipFile(windows.xlstart / "irls_xl.xlam")
    assert course.read("xl/vbaProject.bin") == addin.read("xl/vbaProject.bin")
    assert b"macroEnabled" in course.read("[Content_Types].xml")


@pytest.mark.parametrize(
    ("pattern", "old", "new", "fault"),
    [
        ("xlwings64-*.dll", None, None, "The DLL"),
        ("irls_xl.conf", b"python.exe", b"gone.exe", "Python is missing"),
        ("env-*/Lib/*/xlwings/__init__.py", b'__version__ = "', b'__version__ = "9.', "changed"),
    ],
)
def test_doctor_names_the_fault_and_the_cure(windows, pattern, old, new, fault):
    [path] = windows.home.glob(pattern)
    content = path.read_bytes()
    if old:
        path.write_bytes(content.replace(old, new))
    else:
        path.unlink()
    code, output = windows.irls_xl("doctor")
    path.write_bytes(content)
    assert (code, fault in output, "run the installer again" in output) == (1, True, True), output


OFFICE = r"HKCU\Software\Microsoft\Office\16.0"
POLICY = r"HKCU\Software\Policies\Microsoft\Office\16.0"
DEFENDER = r"HKLM\Software\Policies\Microsoft\Windows Defender"
CHILD_PROCESSES = "D4F940AB-401B-4EFC-AADC-AD5F3C50688A"
REAL_STATISTICS = rf"{OFFICE}\Excel\Options", "OPEN1", r"C:\Addins\XRealStats.xlam"
SIGNED_ONLY = rf"{POLICY}\common\security", "requirealwaysonmacrosig", 1
NO_LOCATIONS = rf"{POLICY}\excel\security\trusted locations", "alllocationsdisabled", 1


@contextmanager
def in_the_registry(windows, *values):
    """Each value is a key, a name and a text, a number or bytes."""
    for key, name, value in values:
        kind = {str: "REG_SZ", int: "REG_DWORD", bytes: "REG_BINARY"}[type(value)]
        data = value.hex() if isinstance(value, bytes) else value
        assert windows.run("reg", "add", key, "/v", name, "/t", kind, "/d", data, "/f")[0] == 0
    try:
        yield
    finally:
        for key, name, _ in values:
            windows.run("reg", "delete", key, "/v", name, "/f")


def obstacles(windows, *values):
    with in_the_registry(windows, *values):
        return " ".join(windows.ask_client("obstacles"))


def disabled_item(path):
    """A few numbers, and then the path."""
    content = bytes([1, *[0] * 11]) + f"{path}\0".encode("utf-16-le")
    return rf"{OFFICE}\Excel\Resiliency\DisabledItems", "1A2B3C", content


def test_doctor_fails_for_an_obstacle_though_the_server_answers(windows):
    with in_the_registry(windows, SIGNED_ONLY, REAL_STATISTICS):
        code, output = windows.irls_xl("doctor")
    assert (code, output.count("FAULT"), "starts and answers" in output) == (1, 2, True), output


def test_doctor_notices_real_statistics(windows):
    assert "Real Statistics is loaded" in obstacles(windows, REAL_STATISTICS)


@pytest.mark.parametrize(
    ("key", "name", "value", "blocked"),
    [
        (r"Windows Defender Exploit Guard\ASR\Rules", CHILD_PROCESSES, "1", True),
        (r"Windows Defender Exploit Guard\ASR\Rules", CHILD_PROCESSES, "2", False),  # only audits
        ("Policy Manager", "ASRRules", f"another=2|{CHILD_PROCESSES}=1", True),
    ],
)
def test_doctor_notices_that_office_may_start_no_program(windows, key, name, value, blocked):
    found = obstacles(windows, (rf"{DEFENDER}\{key}", name, value))
    assert (bool(found), "child processes" in found, "xlwings Lite" in found) == (blocked,) * 3


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([SIGNED_ONLY], "macros that are always loaded"),
        ([(POLICY.replace("HKCU", "HKLM") + r"\Common", "VbaOff", 1)], "Disable VBA"),
        ([(rf"{OFFICE}\Excel\Security", "RequireAddinSig", 1)], "Add-ins to be signed"),
        ([(rf"{POLICY}\Excel\Security", "DisableAllAddins", 1)], "Disable all Application"),
        ([(SIGNED_ONLY[0].replace("Office", r"Cloud\Office"), *SIGNED_ONLY[1:])], "always loaded"),
        ([NO_LOCATIONS, (rf"{POLICY}\Excel\Security", "VBAWarnings", 3)], "Trusted Locations"),
        ([disabled_item(r"c:\users\a\xlstart\IRLS_XL.xlam")], "Disabled Items"),
    ],
)
def test_doctor_notices_that_office_will_not_load_the_addin(windows, values, words):
    assert words in obstacles(windows, *values)


def test_doctor_passes_over_settings_that_do_not_block_the_addin(windows):
    overruled = [
        (rf"{place}\Excel\Security", "RequireAddinSig", n)
        for place, n in ((OFFICE, 1), (POLICY, 0))
    ]
    macros_off = rf"{POLICY}\Excel\Security", "VBAWarnings", 4  # but XLSTART is trusted
    another = disabled_item(r"c:\my_irls_xl.xlam")
    assert obstacles(windows, *overruled, macros_off, another) == ""


def test_the_private_python_is_as_readable_as_the_folder_round_it(windows):
    """Wine runs as administrator, and shows the access list that mkdtemp would set as a mode."""
    [environment] = windows.home.glob("env-*")
    assert environment.stat().st_mode == windows.home.stat().st_mode


@pytest.mark.parametrize(
    ("disguise", "objection"),
    [
        ("sys.version = sys.version.replace('AMD64', 'ARM64')", "is for ARM"),
        ("sys.version = sys.version.replace('64 bit (AMD64)', '32 bit (Intel)')", "is 32-bit"),
        ("sys.base_prefix = r'C:\\Program Files\\WindowsApps\\Python'", "Microsoft Store"),
    ],
)
def test_a_python_that_cannot_work_is_refused_with_the_cure(windows, disguise, objection):
    """Only a 64-bit Python runs here, so it is made to describe itself as the others do."""
    before = sorted(windows.home.iterdir())
    [packages] = windows.home.glob("env-*/Lib/site-packages")
    (packages / "sitecustomize.py").write_text(f"import sys\n{disguise}")
    try:
        outcomes = [windows.install(WINEPATH=wine.windows_path(windows.python.parent))]
        outcomes += [windows.irls_xl("install", "excel"), windows.irls_xl("doctor")]
    finally:
        (packages / "sitecustomize.py").unlink()
    for code, output in outcomes:
        assert (code, objection in output, "installer (64-bit)" in output) == (1, True, True), (
            output
        )
    assert sorted(windows.home.iterdir()) == before


def test_a_failed_install_keeps_the_old_one(windows, tmp_path):
    before = windows.python
    assert windows.install(PIP_FIND_LINKS=wine.windows_path(tmp_path))[0] != 0
    assert (windows.python, windows.irls_xl("doctor")[0]) == (before, 0)


def test_a_second_install_keeps_an_edited_course(windows):
    course = windows.home / "irls_xl_course.xlsm"
    original = course.read_bytes()
    course.write_bytes(b"my own work")
    assert windows.irls_xl("install", "excel")[0] == 0
    assert course.read_bytes() == b"my own work"
    course.write_bytes(original)


def outside_the_profile(machine):
    drive = machine.profile.parents[1]
    return {path for path in drive.rglob("*") if not path.is_relative_to(machine.profile)}


@contextmanager
def without_python(machine, spare_folder):
    """The same PC for a while, with no add-in, no Python that can be found and no packages."""
    machine.close_excel()
    usual, aside = machine.environment, {machine.home: "home", machine.xlstart: "xlstart"}
    machine.environment = usual | {"WINEPATH": "C:\\nothing", "PIP_FIND_LINKS": ""}
    for path, name in aside.items():
        path.rename(spare_folder / name)
    try:
        yield machine
    finally:
        machine.environment = usual
        for path, name in aside.items():
            shutil.rmtree(path, ignore_errors=True)
            (spare_folder / name).rename(path)


def test_a_bundle_installs_upgrades_and_uninstalls_on_a_pc_with_no_python(windows, tmp_path):
    code, output = windows.irls_xl("build", "bundle", "--out", wine.windows_path(tmp_path))
    assert code == 0, output
    [bundle] = tmp_path.glob("*.zip")
    extracted = tmp_path / "class files (1)"
    shutil.unpack_archive(bundle, extracted)
    carried = zipfile.ZipFile(extracted / "files" / "packages.zip").namelist()
    assert not [name for name in carried if "xlwings/pro/" in name or name.startswith("Scripts")]

    with without_python(windows, tmp_path) as pc:
        code, output = pc.install()
        assert (code, "no Python here" in output, pc.home.exists()) == (1, True, False), output
        untouched = outside_the_profile(pc)
        strangers = pc.profile / "AppData/Roaming/Python/Python311/site-packages"
        strangers.mkdir(parents=True)
        (strangers / "xlwings.py").write_text("raise SystemExit('loaded from the user')")
        pythons = set()
        for _ in "install", "upgrade":
            code, output = pc.run_script(extracted / "install_excel.bat")
            assert code == 0, output
            pythons.add(pc.python)
        assert len(pythons) == 2
        shutil.rmtree(extracted)

        [report] = answers(pc, SERVER_MODULE, ("IRLSReport", [X, Y]))
        assert [row[1] for row in report[1:4]] == approx(EXACT)
        for command in "doctor", "demo":
            code, output = pc.run_script(pc.home / "irls-xl.bat", command)
            assert code == 0, output
        # A text file, because the reader of workbooks needs a DLL of Windows that Wine 8 lacks.
        (pc.folder / "line.csv").write_text("x,y\n1,3\n2,5\n3,70\n4,9\n5,11\n")
        code, output = pc.run_script(
            pc.home / "irls-xl.bat", "fit", "line.csv", "--y", "y", "--json"
        )
        assert code == 0, output
        assert json.loads(output)["coefficients"] == approx({"Intercept": 1, "x": 2})
        code, output = pc.run(pc.python, "-I", "-c", "import pandas, matplotlib.figure")
        assert code == 0, output
        assert outside_the_profile(pc) == untouched
        assert_uninstalls(pc)


def assert_uninstalls(machine):
    assert "Removed the Excel add-in" in machine.uninstall()
    assert not machine.home.exists()
    assert not list(machine.xlstart.iterdir())


def test_uninstall_removes_all_that_was_added(windows):
    """Last, because it takes the install away."""
    assert_uninstalls(windows)
