"""What the releases promised to workbooks, checked against files that they themselves wrote."""

import re
import tempfile
from importlib import import_module

import openpyxl
import pytest
from pytest import approx
from released import (
    EVERY_PROMISE,
    FOLDER,
    PACKING_RELEASES,
    RELEASES,
    assert_kept,
    macros_in,
    promises_of,
    server_module,
    table,
)

from irls_xl.hosts.excel import addin
from irls_xl.sheet.declare import DECLARATIONS, evaluate


@pytest.mark.parametrize("promise", [p for p in EVERY_PROMISE if p.title == p.name], ids=str)
def test_arguments_keep_their_places_and_defaults_and_new_ones_are_optional(promise):
    today = [[p.name, p.optional, p.default] for p in DECLARATIONS[promise.name].parameters]
    for parameter, old in zip(today, promise.parameters, strict=False):
        # What an empty nboots means belongs to the method of the standard errors.
        # An empty family is still lad, unless y is yes/no, so it is no longer declared as "lad".
        is_left_open = old[0] in ("nboots", "family") and parameter == [old[0], True, None]
        assert is_left_open or parameter == old
    assert len(today) >= len(promise.parameters)
    assert all(optional for _, optional, _ in today[len(promise.parameters) :])


@pytest.mark.parametrize("promise", EVERY_PROMISE, ids=str)
def test_results_keep_their_shapes_labels_and_numbers(promise):
    assert_kept(promise, evaluate(promise.name, promise.arguments, lambda error: error.code))


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
@pytest.mark.parametrize("release", RELEASES)
def test_a_saved_workbook_calculates_every_function(calc, release, suffix):
    promises = promises_of(release)
    calc.open(str(FOLDER / f"{release}.{suffix}"))
    calc.put("C4", [[650]])  # so that no stored value can pass for a result
    calc.recalculate()
    assert calc.get(promises["RegCoeff"].cells)[0] != approx(promises["RegCoeff"].result[0])
    calc.put("C4", [[65]])
    calc.recalculate()
    for promise in promises.values():
        assert_kept(promise, calc.get(promise.cells))


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_xlsm_still_finds_its_settings_and_starts_its_server(release):
    macros = macros_in(FOLDER / f"{release}.xlsm")
    assert f'Chr(34) & " {addin.SERVER_ARGUMENTS}"' in macros
    assert f'Environ("USERPROFILE") & "\\{addin.HOME}\\"' in macros
    assert f'HomeFolder() & "{addin.SETTINGS}"' in macros


def as_com_gives(argument):
    return tuple(map(tuple, argument)) if isinstance(argument, list) else argument


def packed(argument):
    """A range as `Pack` in a released ranges.bas sends it. There, only large ranges are packed."""
    if not isinstance(argument, list):
        return argument
    cells = [cell for column in zip(*argument, strict=True) for cell in column]
    numbers = tuple(cell if isinstance(cell, float) else 0.0 for cell in cells)
    others = {place: cell for place, cell in enumerate(cells) if not isinstance(cell, float)}
    return "packed", len(argument), numbers, (0, *others), (None, *others.values())


@pytest.mark.parametrize(
    ("release", "send"),
    [(release, as_com_gives) for release in RELEASES]
    + [(release, packed) for release in PACKING_RELEASES],
)
def test_the_server_answers_the_calls_of_a_released_xlsm(release, send):
    macros, promises = macros_in(FOLDER / f"{release}.xlsm"), promises_of(release).values()
    assert set(re.findall(r'CallPython\("(\w+)"', macros)) == {p.name for p in promises}
    assert ('Array("packed", ' in macros) == (release in PACKING_RELEASES)
    server = import_module(server_module(macros))
    for promise in promises:
        [[rows]] = getattr(server, promise.name)(*map(send, promise.all_arguments(None)))
        assert_kept(promise, rows)


@pytest.mark.parametrize("release", RELEASES)
def test_an_error_reaches_a_released_xlsm_as_the_integer_that_it_expects(release):
    server = import_module(server_module(macros_in(FOLDER / f"{release}.xlsm")))
    x, y = map(as_com_gives, promises_of(release)["LADRegCoeff"].arguments)
    [[[[number]]]] = server.LADRegCoeff(x, y, None, -1.0)
    assert (number, type(number)) == (2036, int)  # #NUM!


@pytest.mark.parametrize("send", [as_com_gives, packed])
def test_the_server_answers_a_range_whose_blank_foot_0_3_0_left_off(send):
    macros = macros_in(FOLDER / "0.3.0.xlsm")
    assert 'Array("shortened", fullHeight, values)' in macros
    promise = promises_of("0.3.0")["LADRegCoeff"]
    x, y = (("shortened", 20_000, send(cells)) for cells in promise.arguments)
    [[rows]] = import_module(server_module(macros)).LADRegCoeff(x, y, None, None)
    assert_kept(promise, rows)


@pytest.fixture
def ask_python(tmp_path, monkeypatch):
    """`AskPython` of 0.3.0's button. The reply is a result, and a prompt for the user."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    macros = macros_in(FOLDER / "0.3.0.xlsm")
    assert 'AskPython("propose", Array(contents, ActiveCell.Column - region.Column + 1))' in macros
    assert (
        'AskPython("report", Array(contents, region.Worksheet.Name, region.Row, region.Column, '
        "DateColumns(region), model))"
    ) in macros
    [module] = re.findall(r'CallUDF\("([\w.]+)", "click", Array\(stage, given\)\)', macros)

    def ask(step, *given):
        [[result, prompt]] = import_module(module).click(step, given)
        return result, prompt

    return ask


@pytest.mark.parametrize("send", [as_com_gives, packed])
def test_the_server_answers_the_button_of_0_3_0(ask_python, send):
    contents = send(table("dutch_sales.csv")[:97])
    model, prompt = ask_python("propose", contents, 2)
    assert re.fullmatch(r"(LN\()?Sales\)? ~ .*Date.*", model)
    assert prompt

    promise = promises_of("0.3.0")["Sales ~ QUARTER(Date)"]
    path, _ = ask_python("report", contents, "Data", 5, 2, (1, 0), promise.arguments[1])
    book = openpyxl.load_workbook(path)
    assert book.sheetnames[0] == "Report"
    assert {row[0] for row in promise.result[:5]} <= {row[0] for row in book["Statistics"].values}
    assert [row[0] for row in book["Rows"].values if isinstance(row[0], int)] == [*range(6, 102)]


def test_the_button_of_0_3_0_gets_a_prompt_and_no_result_after_a_mistake(ask_python):
    contents = as_com_gives(table("lake_huron.csv"))
    path, prompt = ask_python("report", contents, "Data", 1, 1, (0, 0), "Level ~ Depth")
    assert (path, "Depth" in prompt) == ("", True)
    model, prompt = ask_python("propose", None, 1)
    assert (model, bool(prompt)) == ("", True)
