"""Each function's declared example, worked out, and the reference workbook that shows them."""

import re
from typing import Any

import numpy as np

from ..sheet.declare import DECLARATIONS, Declaration, Rows, evaluate
from .kit.area import Area, at
from .kit.book import Book, Sheet, fit_words, table_style
from .kit.data import PRICES, Inputs, write_problem

FILE_NAME, NAME = "irls_functions.xlsx", "Function index"
NOTE = (
    "The examples are live, on the yellow data; IRLSOutliers has its own prices, with 550 for 55. "
    "Click a name to go to it. Arguments in [brackets] can be left out. In Excel 365 a result "
    "spills by itself. In older Excel and in LibreOffice, select the cells for the result first "
    "and finish with Ctrl+Shift+Enter."
)
WIDTH = 9  # columns
CONTENTS = at("E4:E14")  # and as many more columns as the names need
PAGE_ROWS = 36

TEXT = r'"(?:[^"]|"")*"'
ARGUMENT = re.compile(rf"(?:^|,)\s*({TEXT}|\{{[^}}]*\}}|[^,]*)")
IN_ARRAY = re.compile(rf"{TEXT}|[^,\s]+")
CONSTANTS = {"": None, "TRUE": True, "FALSE": False}
SHEET: Rows = [[], [], PRICES.names, *PRICES.values.tolist()]  # headings in row 3, data in A4:C14


@np.errstate(all="ignore")
def reference() -> Book:
    book = Book(add_in=True)
    sheet = Sheet(book, NAME, NAME)
    sheet.widen_all([22, *[15] * (WIDTH - 1)])
    sheet.note(Area(1, 0, 1, WIDTH), NOTE)
    Inputs(at("A4:C14"), PRICES).write(sheet)
    write_problem(sheet, [], remedy="")
    corner, page_tops = at("A16"), [0]
    for index, declaration in enumerate(DECLARATIONS.values()):
        column, row = divmod(index, CONTENTS.height)
        sheet.jump(CONTENTS.cell(row, column), declaration.name, corner.on(NAME))
        result = _write_function(sheet, corner, declaration)
        if result.top + result.height > page_tops[-1] + PAGE_ROWS:
            page_tops.append(corner.top)
        corner = result.cell(result.height + 1)
    sheet.writer.set_print_scale(80)
    sheet.writer.set_h_pagebreaks(page_tops[1:])
    return book


def _write_function(sheet: Sheet, corner: Area, declaration: Declaration) -> Area:
    """Returns the cells of the example's result."""
    formula = declaration.formula
    sheet.put(corner, declaration.usage, "section")
    sheet.note(corner.row(1).sized(1, WIDTH), declaration.help)
    sheet.put(corner.row(2), formula, "code")
    if declaration.explains:
        # What the latest error was depends on the reader, so its stored value is left empty.
        words = "" if declaration.name == "IRLSLastError" else _example_lines(declaration)
        sheet.array(corner.row(3), formula, words, "plain")
        return corner.row(3)
    lines = _example_lines(declaration)
    result = corner.row(3).sized(len(lines), len(lines[0]))
    is_labelled = isinstance(lines[0][0], str) and lines[0][0] != ""
    sheet.array(result, formula, lines, table_style(lines) if is_labelled else "number")
    fit_words(sheet, result, lines)
    return result


def example_arguments(declaration: Declaration) -> list[Any]:
    return arguments_of(declaration.example, SHEET)


def arguments_of(formula: str, sheet: Rows) -> list[Any]:
    """The values of the arguments between a formula's parentheses."""
    return [_value(text, sheet) for text in ARGUMENT.findall(formula)]


def example_result(declaration: Declaration) -> Rows:
    return evaluate(declaration.name, example_arguments(declaration), lambda error: error.code)


def _example_lines(declaration: Declaration) -> Rows:
    """The same, but with the counts of a labelled table still ints, so that they can be styled."""
    result = declaration.call(*example_arguments(declaration))
    return result if isinstance(result, list) else example_result(declaration)


def _value(text: str, sheet: Rows) -> Any:
    if text in CONSTANTS:
        return CONSTANTS[text]
    if text.startswith('"'):
        return text[1:-1].replace('""', '"')
    if text.startswith("{"):
        rows = map(IN_ARRAY.findall, text[1:-1].split(";"))
        return [[_value(cell, sheet) for cell in row] for row in rows]
    if ":" in text:
        top, left, bottom, right = at(text).corners
        return [row[left : right + 1] for row in sheet[top : bottom + 1]]
    return float(text)
