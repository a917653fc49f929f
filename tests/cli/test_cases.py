"""Small made-up files with awkward outcomes, levels and layouts, against R's answers."""

import json
import re
import shlex
from pathlib import Path

import openpyxl
import pytest
from pytest import approx

from irls_xl.cli.main import main

FOLDER = Path(__file__).parents[1] / "data" / "cases"
CASES = json.loads((FOLDER / "expected.json").read_text())


@pytest.fixture(autouse=True)
def in_folder(monkeypatch):
    monkeypatch.chdir(FOLDER)


def answer_of(capsys, command, *more):
    assert main([*shlex.split(command), *map(str, more), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("name", CASES)
def test_a_case_agrees_with_r(name, capsys):
    case = CASES[name]
    if main([*shlex.split(case["run"]), "--json"]):
        assert re.search(case["or_refusal"], capsys.readouterr().err)
        return
    answer = json.loads(capsys.readouterr().out)
    if "coefficients" in case:  # R had the counts, where a file has shares to six digits
        assert [*answer["coefficients"].values()] == approx(case["coefficients"], rel=1e-5)
    if "std_err" in case:
        pairs = zip(answer["std_err"].values(), case["std_err"], strict=True)
        assert all(ours >= theirs / 2 for ours, theirs in pairs)
    if "rows_used" in case:
        assert answer["rows_used"] == case["rows_used"]
    if "predicted" in case:
        assert [row["predicted"] for row in answer["predictions"]] == approx(case["predicted"])
    for term, slopes in case.get("group_slopes", {}).items():
        assert [group[f"{term} coeff"] for group in answer["groups"]] == approx(slopes)


def test_the_cure_for_a_third_outcome_works(capsys):
    case = CASES["third-outcome"]
    assert main(shlex.split(case["run"]))
    assert '--na "Open"' in capsys.readouterr().err
    answer = answer_of(capsys, case["run"], "--na", "Open")
    assert [*answer["coefficients"].values()] == approx(case["coefficients"])


def test_a_redundant_level_is_named_and_no_claim_rests_on_it(capsys, tmp_path):
    new = tmp_path / "new.csv"
    new.write_text("Months,Line,Support\n30,Offline,Offline\n30,Cable,Offline\n30,Offline,Yes\n")
    answer = answer_of(capsys, CASES["shared-level"]["run"], "--predict", new)
    assert [row["predicted"] for row in answer["predictions"]] == [approx(24.418217), None, None]
    assert "redundant: Support: Offline" in answer["notes"][0]
    comparisons = " ".join(text for text in answer["sentences"] if "than where" in text)
    assert "Line is Fibre" in comparisons and "Support is Yes" in comparisons
    assert "Offline" not in comparisons


def test_a_new_row_without_a_fit_has_the_reason_in_its_line(capsys, tmp_path):
    new, book = tmp_path / "new.csv", tmp_path / "groups.xlsx"
    new.write_text("Region,Channel,Price\nnorth,Shop,10\nNorth,Phone,10\nSouth,Web,10\n,Web,10\n")
    answer = answer_of(capsys, CASES["group-lacks-base"]["run"], "--predict", new, "--out", book)
    north, rows = answer["groups"][1], answer["predictions"]
    assert '"Channel: Shop" is its base' in north["remark"]
    expected = approx(north["Intercept coeff"] + 10 * north["Price coeff"])
    assert [row["predicted"] for row in rows] == [expected, None, None, None]
    assert re.match('in the group "north", .* this level', rows[1]["remark"])
    assert rows[2]["remark"] == 'in the group "South", the fitted rows never had it'
    lines = list(openpyxl.load_workbook(book)["Predictions"].values)
    assert expected in lines[-4] and rows[2]["remark"] in lines[-2]
