"""The promises of each release, and what it takes to keep one.

For each release there are files that the release itself wrote, and that must never be rewritten:

- .json has its calls with their results, and under each function's name its parameters.
- .xlsx and .ods make those calls, and were saved by LibreOffice.
- .xlsm has the macros that the Windows installer put into the course.
- -fit.json, from 0.2.0 on, is what its `irls-xl fit --json` printed.

From 0.2.0 on, the calls are the examples and the model words in the release's docs. The .csv files
are their tables; the pages in docs/ that link to files of the same names give the credit.
"""

import csv
import datetime as dt
import json
import re
from dataclasses import dataclass
from pathlib import Path

from oletools.olevba import VBA_Parser
from pytest import approx

FOLDER = Path(__file__).parent
RELEASES = ["0.1.0", "0.2.0", "0.3.0"]
PACKING_RELEASES = ["0.2.0", "0.3.0"]  # whose macros pack a large range
GROSS = 5  # standard deviations: an outlier by any method


@dataclass(frozen=True)
class Promise:
    release: str
    title: str
    name: str  # of the function
    parameters: list  # the name of each, whether it is optional, and its default
    arguments: list
    cells: str  # where the release's workbooks have the result
    result: list
    as_in_r: list  # the columns of uncertainty that a named method fixes, so that they must stay

    def __str__(self):
        return f"{self.release} {self.title}"

    def all_arguments(self, omitted):
        """As a macro passes them: one for each parameter that its release had."""
        return self.arguments + [omitted] * (len(self.parameters) - len(self.arguments))


def table(file_name):
    """A file's cells, as a sheet holds them."""

    def cell(text):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return float((dt.date.fromisoformat(text) - dt.date(1899, 12, 30)).days)
        return float(text) if re.fullmatch(r"-?[\d.]+", text) else text or None

    with open(FOLDER / file_name, encoding="utf-8", newline="") as file:
        return [list(map(cell, row)) for row in csv.reader(file)]


def promises_of(release):
    """By title. Each function has one under its own name."""
    calls = json.loads((FOLDER / f"{release}.json").read_text(encoding="utf-8"))
    promises = {}
    for title, call in calls.items():
        name = call.get("function", title)
        arguments = [
            table(a["table"])[: a.get("rows")] if isinstance(a, dict) else a
            for a in call["arguments"]
        ]
        promises[title] = Promise(
            release,
            title,
            name,
            calls[name]["parameters"],
            arguments,
            call["cells"],
            call["result"],
            call.get("as_in_r", []),
        )
    return promises


PROMISES = promises_of("0.1.0")  # of the functions that have been there from the start
EVERY_PROMISE = [promise for release in RELEASES for promise in promises_of(release).values()]


def macros_in(path):
    return "".join(code for *_, code in VBA_Parser(str(path)).extract_macros())


def server_module(macros):
    [module] = set(re.findall(r'CallUDF\("([\w.]+)"', macros))
    return module


def may_improve(name, row, column):
    """Whether a cell is an estimate of uncertainty or a message, of which only the type is kept."""
    match name:
        case "LADRegCoeffSE" | "LpRegCoeffSE" | "IRLSCheck" | "IRLSLastError":
            return True
        case "IRLSReport" if row[0] == "standard errors":
            return column >= 1
        case "IRLSReport" if row[0] == "family":
            return column >= 3
        case "IRLSReport" | "IRLSResiduals" | "IRLSTest":
            return column >= 2 and row[0] != "term"
        case "IRLSBy":
            return column >= 2 and (column % 3 != 2 or column == len(row) - 1) and row[0] != "group"
        case "IRLSCompare" if row[0].endswith("absolute error"):
            return column >= 1
        case "QuantRegReport":
            return column >= 3 and row[0] != "tau"
        case "IRLSPredict":
            return column in (1, 2)
        case "IRLSOutliers":
            return column in (4, 6) and row[0] != "row"
    return False


def unchanged(old):
    return approx(old, rel=1e-6, abs=1e-9) if isinstance(old, float) else old


def assert_kept(promise, rows):
    """Every label and number stands where it stood. A cell that was empty may gain a remark."""
    promised = promise.result
    if promise.name == "IRLSSummary":  # any number of sentences, in any words
        assert len(rows) > 1, f"{promise}: {rows}"
        assert all(isinstance(sentence, str) for [sentence] in rows), str(promise)
        return
    if promise.name == "IRLSOutliers":
        rows, promised = _outliers_to_compare(rows, promised)
    assert [len(row) for row in rows] == [len(row) for row in promised], str(promise)
    for number, (row, old_row) in enumerate(zip(rows, promised, strict=True)):
        for column, (cell, old) in enumerate(zip(row, old_row, strict=True)):
            place = f"{promise}: row {number + 1}, column {column + 1}"
            if column in promise.as_in_r and isinstance(old, float):
                assert cell == unchanged(old), place
            elif old == "" or may_improve(promise.name, old_row, column):
                assert isinstance(cell, type(old)), place
            else:
                assert cell == unchanged(old), place


def _outliers_to_compare(rows, promised):
    """A borderline row may join the list or leave it. A gross outlier must stay."""
    listed = {row[0]: row for row in rows[1:]}
    staying = [row for row in promised[1:] if row[0] in listed or abs(row[4]) > GROSS]
    return [rows[0], *(listed.get(row[0], []) for row in staying)], [promised[0], *staying]
