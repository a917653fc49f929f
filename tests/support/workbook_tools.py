"""What the tests of the workbooks share."""

import io
import json
import math
import subprocess
from functools import cache
from pathlib import Path

import openpyxl
import pytest
from calc import UNO_PYTHON

from irls_xl.books.course.editions import course

CLASSIC = "LAD pass by pass"
SETTLED = "The passes have settled."
NOT_AVAILABLE = 6  # formulon's code for #N/A


@cache
def stored(content):
    book = openpyxl.load_workbook(io.BytesIO(content), data_only=True, read_only=True)
    return {sheet.title: [list(row) for row in sheet.values] for sheet in book}


def assert_same_values(found, expected):
    """A huge weight is 1 over a residual near rounding error, so that residual is compared."""
    for i, (row, expected_row) in enumerate(zip(found, expected, strict=True)):
        for j, (cell, wanted) in enumerate(zip(row, expected_row, strict=True)):
            if isinstance(wanted, int | float):
                assert isinstance(cell, int | float), (i, j, cell)
                huge = wanted > 1000 and abs(1 / cell - 1 / wanted) < 1e-6
                assert huge or math.isclose(cell, wanted, rel_tol=1e-5, abs_tol=1e-6), (i, j, cell)
            elif wanted == "#N/A":  # a point that a chart leaves out
                assert cell in (wanted, {"error": wanted}), (i, j)
            elif wanted:
                assert cell == wanted, (i, j)
            else:
                assert not isinstance(cell, dict), (i, j, cell)


def assert_recalculates_to_its_stored_values(calc, path):
    calc.open(str(path))
    calc.recalculate()
    for title, rows in stored(path.read_bytes()).items():
        corner = f"{openpyxl.utils.get_column_letter(len(rows[0]))}{len(rows)}"
        assert_same_values(calc.get(f"{title}!A1:{corner}"), rows)


def in_formulon(content):
    """The workbook in a second calculation engine, whose makers check it against Excel."""
    formulon = pytest.importorskip("formulon", reason="needs the calculation engine formulon")
    return formulon.Workbook.load(content)


def assert_same_in_formulon(path):
    book = in_formulon(path.read_bytes())
    book.recalc()

    def value_at(*place):
        value = book.get_value(*place)
        if value.error_code is None:
            return value.to_python()
        return {"error": "#N/A" if value.error_code == NOT_AVAILABLE else value.error_code}

    for sheet, rows in enumerate(stored(path.read_bytes()).values()):
        found = [
            [None if cell is None else value_at(sheet, i, j) for j, cell in enumerate(row)]
            for i, row in enumerate(rows)
        ]
        assert_same_values(found, rows)


def answer_to(reader, sheet):
    """What the sheet Answers gives as the answer to that sheet's "Try it"."""
    return dict(map(tuple, reader.rows("Answers!A3:B15")))[sheet]


@cache
def course_bytes(add_in):
    return course(add_in).to_bytes()


class Reader:
    """Someone at one sheet of the course in Calc, who never asks for a recalculation."""

    def __init__(self, calc, folder, add_in):
        self.calc, self.add_in, self.path = calc, add_in, folder / "course.xlsx"
        self.path.write_bytes(course_bytes(add_in))
        self.sheet, self.typed_over, self.needs_opening = "", [], True

    def go_to(self, sheet):
        """Also puts back whatever the last test changed, which is quicker than opening again."""
        if self.needs_opening:
            self.calc.open(str(self.path))
        else:
            for address, rows in reversed(self.typed_over):
                self.calc.put(address, rows)
        self.sheet, self.typed_over, self.needs_opening = sheet, [], False
        return self

    def type(self, address, value):
        self.paste(address, [[value]])

    def paste(self, address, rows):
        self.typed_over.append((self._full(address), self.rows(address)))
        self.calc.put(self._full(address), rows)

    def _full(self, address):
        return address if "!" in address else f"{self.sheet}!{address}"

    def rows(self, address):
        return self.calc.get(self._full(address))

    def cells(self, address):
        return [cell for row in self.rows(address) for cell in row]

    def cell(self, address):
        [[value]] = self.rows(address)
        return value

    def do(self, action, *arguments):
        """One of the actions of calc_menus.py."""
        self.needs_opening = True
        [accept] = [word for word in self.calc.office.args if word.startswith("--accept=")]
        script = Path(__file__).with_name("calc_menus.py")
        request = json.dumps([accept.removeprefix("--accept="), self.sheet, action, *arguments])
        return json.loads(subprocess.check_output([UNO_PYTHON, script, request]))
