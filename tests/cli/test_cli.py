"""The command line, in this environment and installed as a user would install it."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import matplotlib.image
import openpyxl
import pytest
from pytest import approx
from reference import EXACT, PASSES, X, Y
from tools import copy_project

from irls_xl.cli.main import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"{a:g},{b:g},{c:g}\n" for (a, b), (c,) in zip(X, Y, strict=True)]
    Path("prices.csv").write_text("=1+1,$Quality$,Price\n" + "".join(rows))


def run(capsys, command, code=0):
    assert main(command.split()) == code
    printed = capsys.readouterr()
    return printed.err if code else printed.out


def test_the_demo_keeps_an_edited_workbook(capsys):
    assert "exact   7.666667  4.333333  2.777778" in run(capsys, "demo")
    Path("irls_course.xlsx").write_bytes(b"mine")
    assert "Kept irls_course.xlsx" in run(capsys, "demo")
    assert Path("irls_course.xlsx").read_bytes() == b"mine"


def test_fit_prints_the_report_beside_least_squares(capsys):
    lines = run(capsys, "fit prices.csv --y price").splitlines()
    assert lines[0].startswith("On rows it had not seen, the model missed Price by a median")
    headings, intercept = lines[lines.index("Price, fitted by lad") + 1 :][:2]
    assert headings.split()[-3:] == ["upper", "least", "squares"]
    assert (intercept.split()[1], intercept.split()[-1]) == ("7.66667", "1.7514")
    assert "objective         44.1111" in lines
    assert "No row is an outlier." in lines


def test_without_a_command_the_commands_are_listed(capsys):
    with pytest.raises(SystemExit):
        main([])
    assert "print the worked example" in capsys.readouterr().out


def test_millions_are_printed_in_full_and_o_names_the_workbook(capsys):
    rows = "".join(f"{x},{1_234_567 + 2 * x}\n" for x in range(5))
    Path("dear.csv").write_text(f"x,y\n{rows}")
    printed = run(capsys, "fit dear.csv --y y -o dear.xlsx")
    assert ["Intercept", "1234567"] in [line.split()[:2] for line in printed.splitlines()]
    assert openpyxl.load_workbook("dear.xlsx").sheetnames[0] == "Report"


def test_json_is_strict_and_a_plot_is_drawn(capsys):
    result = json.loads(run(capsys, "fit prices.csv --y Price --json --plot p.png"))
    assert list(result["coefficients"].values()) == approx(EXACT)
    assert list(result["least_squares"].values()) == approx(PASSES[0][0])
    assert matplotlib.image.imread("p.png").shape[:2] == (620, 1045)
    Path("two.csv").write_text("x,y\n1,2\n3,8\n")
    assert json.loads(run(capsys, "fit two.csv --y y --json"))["std_err"]["x"] is None


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_long_bootstrap_shows_progress_in_a_terminal_only():
    import termios

    Path("long.csv").write_text("x,y\n" + "".join(f"{i},{i**0.5 % 1}\n" for i in range(1000)))
    command = [sys.executable, "-m", "irls_xl", "fit", "long.csv", "--y", "y"]
    command += ["--family", "lp", "--param", "1.5", "--nboots", "100000"]
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs) as process:
        os.close(theirs)
        shown = b"".join(os.read(ours, 4096) for _ in range(5))  # a slow PC shows earlier stages
        process.kill()
    assert b"bootstrap" in shown
    os.close(ours)
    command[-1] = "5000"
    assert not subprocess.run(command, capture_output=True, check=True).stderr


def test_workbook_keeps_headings_as_text_and_never_overwrites_unasked(capsys):
    run(capsys, "workbook prices.csv --y Price -o out.xlsx")
    cell = openpyxl.load_workbook("out.xlsx").worksheets[0]["A12"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    before = Path("out.xlsx").read_bytes()
    assert "--force" in run(capsys, "workbook prices.csv --y Price --family t -o out.xlsx", 1)
    command = "workbook prices.csv --y Price --family mm --no-addin -o out.xlsx --force"
    assert "needs the add-in" in run(capsys, command, 1)
    assert "is a data file" in run(capsys, "workbook out.xlsx --y Price -o out.xlsx --force", 1)
    assert Path("out.xlsx").read_bytes() == before


def test_the_file_to_predict_for_gets_its_notes_too(capsys):
    Path("line.csv").write_text("x,y\n1,3\n2,5\n3,7\n4,9\n")
    Path("new.csv").write_text('Shop,x\nNorth,"1,200"\nSouth,\n')
    printed = run(capsys, "fit line.csv --y y --predict new.csv")
    assert "new.csv: Left out remarks: row 3." in printed
    assert 'new.csv: In "x", read "1,200" as 1200' in printed


def test_a_failed_write_leaves_nothing_behind(capsys):
    Path("taken.xlsx").mkdir()
    assert "taken.xlsx" in run(capsys, "workbook prices.csv --y Price -o taken.xlsx --force", 1)
    assert sorted(os.listdir()) == ["prices.csv", "taken.xlsx"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("workbook big.csv --y y", "at most 5,000 rows"),
        ("fit absent.csv --y y", "absent.csv: No such file"),
        ("fit prices.csv --y Price --family hubert", "one of lad"),
        ("fit prices.csv --y Price --family quantile --param 75", "below 1"),
        ("fit prices.csv --y Price --x Price", "named twice"),
        ("fit prices.csv --y Price --plot prices.csv", "must end in .png"),
        ("fit prices.csv --y Price --encoding nonsense", 'no encoding is named "nonsense"'),
        ("fit words.csv --y y --encoding ascii", "not text in the encoding ascii"),
        ("fit words.csv --y y --encoding utf-8-sig", 'holds the text "fünf"'),
        ("fit big.csv --y y --x x,y", "spaces between names"),
        ("fit big.csv --y y --x x, y", "spaces between names"),
        ("build lite", "main.py exists"),
    ],
)
def test_refusals(capsys, command, message):
    Path("big.csv").write_text("x,y\n" + "".join(f"{i},{i % 7}\n" for i in range(5001)))
    Path("words.csv").write_text("x,y\n1,3\n2,5\nfünf,11\n4,9\n", "utf-8-sig")
    Path("main.py").write_text("print('mine')")
    assert message in run(capsys, command, 1)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_when_installed_outside_the_checkout(tmp_path, source):
    project, pip = copy_project(tmp_path / "project"), [sys.executable, "-m", "pip", "-q"]
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", project], check=True)
        [target] = Path().glob("*.whl")
    else:
        if not shutil.which("git"):
            pytest.skip("needs git")
        git = ["git", "-C", project, "-c", "user.name=test", "-c", "user.email=test@example.com"]
        for step in ["init", "-q"], ["add", "."], ["commit", "-qm", "test"]:
            subprocess.run([*git, *step], check=True)
        target = f"git+{project.as_uri()}"
    subprocess.run([*pip, "install", "--no-deps", "--target", "site", target], check=True)

    # -S leaves out the editable install, so only this copy and the dependencies can be found.
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    options = {"env": os.environ | {"PYTHONPATH": path}, "text": True}
    command = [sys.executable, "-S", next(Path("site").glob("*/irls-xl*"))]
    printed = subprocess.check_output([*command, "demo"], **options)
    assert ("25      7.666665" in printed, "44.1111" in printed) == (True, True)
    assert openpyxl.load_workbook("irls_course.xlsx").active.title == "Start here"
    for host in "excel", "libreoffice", "lite":
        assert "Wrote" in subprocess.check_output([*command, "build", host], **options)


@pytest.mark.parametrize("family", ["lad", "poisson", "mm"])
def test_a_workbook_needs_no_add_in_unless_it_must(capsys, family):
    run(capsys, f"workbook prices.csv --y Price --family {family} -o out.xlsx")
    cells = (cell for sheet in openpyxl.load_workbook("out.xlsx") for row in sheet for cell in row)
    formulas = " ".join(str(getattr(c.value, "text", c.value)) for c in cells if c.data_type == "f")
    assert ("WRegCoeff(" in formulas) == (family == "mm")


def test_a_workbook_never_leaves_out_the_counts(capsys):
    assert main(["workbook", "prices.csv", "--model", "Price ~ . + COUNT($Quality$)"]) == 1
    assert "takes no COUNT" in capsys.readouterr().err


def test_a_workbook_never_leaves_the_clusters_out_of_its_report(capsys):
    assert main(["workbook", "prices.csv", "--model", "Price ~ . + CLUSTER($Quality$)"]) == 1
    assert "cannot allow for CLUSTER" in capsys.readouterr().err
