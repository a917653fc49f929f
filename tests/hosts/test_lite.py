"""The main.py for xlwings Lite, in real Pyodide and in CPython, with stand-in decorators."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from cases import CASES
from pytest import approx
from reference import EXACT, PASSES, X, Y, close_to, flat, quantile_loss
from released import PROMISES
from tools import PROJECT, TOOLS

from irls_xl.books.reference import example_arguments, example_result
from irls_xl.cli.main import main
from irls_xl.hosts import lite_bundle
from irls_xl.sheet.declare import DECLARATIONS

SCRIPT = PROJECT / "tests" / "support" / "lite_run.py"


@pytest.fixture(scope="module", params=["cpython", "pyodide"])
def lite(request, tmp_path_factory):
    command = [sys.executable, "-I", SCRIPT]
    if request.param == "pyodide":
        if not shutil.which("node") or not (TOOLS / "pyodide").exists():
            pytest.skip("needs Node.js and Pyodide; .ci/install sets them up")
        command = ["node", SCRIPT.with_name("lite_pyodide.cjs"), TOOLS / "pyodide", SCRIPT]
    folder = tmp_path_factory.mktemp("lite")
    assert main(["build", "lite", "--out", str(folder)]) == 0

    def run(calls):
        print(json.dumps(calls), file=python.stdin, flush=True)
        result = json.loads(python.stdout.readline())
        assert (result["platform"] == "emscripten") == (request.param == "pyodide")
        assert PROJECT not in Path(result["source"]).parents
        return result

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, **pipes) as python:
        yield run


def as_excel_sends(cells):
    """A range of the hard cases: rows, with "" for a blank and a date as its serial number."""

    def sent(cell):
        if isinstance(cell, dict) and "date" in cell:
            return 45351 + int(cell["date"].removeprefix("2024-03-"))
        return (
            cell.get("currency", cell) if isinstance(cell, dict) else "" if cell is None else cell
        )

    return cells and [list(map(sent, row if isinstance(row, list) else [row])) for row in cells]


def test_the_worked_example_a_blank_an_error_and_an_omitted_argument(lite):
    calls = [
        ("LADRegCoeff", [X, Y]),
        ("LADRegCoeff", [[*X, ["", 1]], [*Y, [999]], None, 25]),
        ("LADRegCoeff", [X, Y, ""]),
        ("LADRegCoeff", [X, [[{"error": "#N/A"}], *Y[1:]]]),
        ("LADRegCoeff", [X, [[{"error": "#SPILL!"}], *Y[1:]]]),
        ("IRLSLastError", []),
    ]
    exact, pass_25, blank_option, not_available, spill, message = lite(calls)["answers"]
    assert flat(exact) == flat(blank_option) == approx(EXACT, abs=1e-12)
    assert flat(pass_25) == approx(PASSES[25][0], abs=1e-9)
    assert (not_available, spill) == ([["#N/A"]], [["#VALUE!"]])
    assert message == [["#SPILL! row 1 of y holds the error #SPILL!"]]


def test_blanks_that_arrive_as_zeros_are_refused_with_the_cure(lite):
    x, y = [*X, [0, 0], [0, 0]], [*Y, [0], [0]]
    table = [["a", "b", "y"], *([*left, *right] for left, right in zip(x, y, strict=True))]
    across = [list(map(list, zip(*cells, strict=True))) for cells in (x, y)]
    refused = [
        ("LADRegCoeff", [x, y]),
        ("LADRegCoeff", across),
        ("LADRegCoeff", [table, "y ~ a + b"]),
        ("LEVERAGE", [x]),
        ("IRLSLocation", [y]),
        ("LADRegCoeff", [X, Y, None, 0]),
        ("LADRegCoeff", [X, Y, 0]),
    ]
    calls = [*refused, ("IRLSLastError", [0]), ("IRLSCheck", [x, y])]
    *errors, [[on_con]], [[on_rows]] = lite(calls)["answers"]
    assert errors == [[["#VALUE!"]]] * len(refused)
    assert ("con is 0" in on_con, "leave con out" in on_con) == (True, True)
    assert "End the ranges at the last filled row" in on_rows


def test_blanks_at_the_end_of_y_alone_are_refused(lite):
    x, y = [*X, [3, 4], [5, 6]], [*Y, [0], [0]]
    table = [["y", "a", "b"], *([*right, *left] for left, right in zip(x, y, strict=True))]
    calls = [("LADRegCoeff", [x, y]), ("LADRegCoeff", [table, "y ~ a + b"]), ("IRLSCheck", [x, y])]
    *errors, [[message]] = lite(calls)["answers"]
    assert (errors, "last row that has a y" in message) == ([[["#VALUE!"]]] * 2, True)

    another_zero, sorted_outcome = [[0], *y[1:]], [[1]] * 7 + [[0]] * 6
    calls = [("IRLSCheck", [x, y]) for y in (another_zero, sorted_outcome)]
    assert [text[:2] for [[text]] in lite(calls)["answers"]] == ["OK", "OK"]


def test_real_zeros_are_fitted_when_given_as_the_message_says(lite):
    x, y = [[1], [2], [3]], [[2], [4], [6]]
    calls = [
        ("LADRegCoeff", [[[0], *x], [[0], *y]]),
        ("LADRegCoeff", [[*x, [0], [""]], [*y, [0], [""]]]),
        ("LADRegCoeff", [[*x, [0]], [[3], [5], [7], [1]]]),
        ("LADRegCoeff", [x, y, False]),
        ("LADRegCoeff", [X, Y, None, "0"]),
    ]
    expected = [[0, 2], [0, 2], [1, 2], [2], PASSES[0][0]]
    assert list(map(flat, lite(calls)["answers"])) == [approx(e, abs=1e-9) for e in expected]


def test_the_hard_cases(lite):
    calls = []
    for case in CASES:
        x, y, weights = (as_excel_sends(case.get(key)) for key in ("x", "y", "weights"))
        calls.append(("IRLSCoeff", [x, y, case["family"], case.get("param"), None, weights]))
    for case, rows in zip(CASES, lite(calls)["answers"], strict=True):
        expect = case["expect"]
        if "sum_abs" in expect:
            assert 2 * quantile_loss(case["x"], case["y"], rows) == approx(expect["sum_abs"])
        else:
            assert [flat(rows)] == close_to([expect.get("coef") or [expect["error"]]], 1e-9)


def test_every_function_belongs_to_main_and_has_its_name_help_and_result(lite):
    declarations = [d for name, d in DECLARATIONS.items() if name != "IRLSLastError"]
    calls = []
    for declaration in declarations:
        calls += [(declaration.name, example_arguments(declaration)), ("IRLSLastError", [])]
    result = lite(calls)
    results, messages = result["answers"][::2], result["answers"][1::2]
    need_scipy = set()
    for declaration, rows, [[message]] in zip(declarations, results, messages, strict=True):
        lacks_scipy = declaration.name in message and "No module named 'scipy'" in message
        if lacks_scipy and result["platform"] == "emscripten":  # PyPI has no scipy for Pyodide
            need_scipy.add(declaration.name)
        else:
            assert rows == close_to(example_result(declaration), 1e-6)
    assert need_scipy & set(PROMISES) <= {"IRLSReport", "IRLSResiduals"}
    expected = {n: [d.help, *(p.help for p in d.parameters)] for n, d in DECLARATIONS.items()}
    assert result["helps"] == expected


def test_main_is_small_enough_for_the_one_setting_that_lite_keeps_it_in():
    assert len(lite_bundle.build()["main.py"]) < 300_000


def test_the_committed_files_are_current():
    """If this fails: irls-xl build lite --out lite"""
    for name, content in lite_bundle.build().items():
        is_current = (PROJECT / "lite" / name).read_text(encoding="utf-8") == content.decode()
        assert is_current, name  # a diff of such long lines would take minutes
