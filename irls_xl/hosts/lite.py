"""The adapter for xlwings Lite, which runs Python inside Excel for Mac, the web and Windows.

Some builds of Excel hand Lite a 0 for a blank cell. Where a 0 is likely to be a blank, the call is
refused, because the fit would be wrong with no sign of it.
"""

import math
from contextlib import suppress
from typing import Any

from ..sheet.arguments import ARGUMENTS
from ..sheet.declare import DECLARATIONS, Rows, evaluate
from ..tables.cells import read_grid, single_cell
from ..tables.columns import read_source
from ..tables.errors import DIV0, NUM, VALUE, CellError, remember
from ..tables.headings import find_column
from ..tables.models.parser import names_in, tokens_of
from ..tables.spelling import number

# Lite turns exactly these texts into real errors. Any other code would stay text.
REAL_ERRORS = {DIV0, NUM, VALUE, "#N/A", "#NAME?", "#NULL!", "#REF!"}
BLANK_AS_ZERO = "Excel can hand xlwings Lite a blank cell as 0"


def answer(name: str, arguments: list[Any]) -> Rows:
    """Each argument is a list of rows, or None if it was left out."""
    declaration = DECLARATIONS[name]
    given = {p.name: cells for p, cells in zip(declaration.parameters, arguments, strict=True)}
    if reason := _on_blanks(given):
        error = CellError(VALUE, reason)
        remember(error)
        return [[f"{error}." if declaration.explains else _show_error(error)]]
    return evaluate(name, arguments, _show_error)


def _on_blanks(given: dict[str, Any]) -> str:
    """Why a 0 among these arguments is likely to be a blank, if one is."""
    x, y = given.get("Rx") or [], given.get("Ry") or []
    if (last := _last_observation(x, y)) and all(map(_is_zero, last)):
        return (
            f"the data ends in a row that is 0 in every cell, and {BLANK_AS_ZERO}. End the ranges "
            "at the last filled row. If those zeros are real, move their row higher up"
        )
    if _has_zeros_only_last(_cells_of_y(x, y)):  # as in rows that wait for a forecast
        return (
            f"y is 0 in its last rows and nowhere else, and {BLANK_AS_ZERO}. End the ranges at the "
            "last row that has a y. If those zeros are real, move one of their rows higher up"
        )
    for name, cells in given.items():
        is_option = ARGUMENTS[name].read is not None
        if is_option and _is_zero(single_cell(cells)):
            return (
                f"{name} is 0, and {BLANK_AS_ZERO}. For the default, leave {name} out of the "
                'formula. Otherwise write FALSE, or "0" in quotation marks'
            )
    return ""


def _last_observation(x: Rows, y: Rows) -> list[Any]:
    """Its cells in x and in y. Either may be empty, and y may be a model."""
    if not y or isinstance(single_cell(y), str):
        return x[-1] if x else []
    if not x:
        return [y[-1][-1]]
    runs_across = len(x[0]) == len(y) * len(y[0]) and 1 in (len(x), len(y))
    last_x = [row[-1] for row in x] if runs_across else x[-1]
    return [*last_x, y[-1][-1]]


def _has_zeros_only_last(y: list[Any]) -> bool:
    """A sorted yes/no outcome does not count, since without its zeros nothing is left."""
    first_zero = next((i for i, cell in enumerate(y) if _is_zero(cell)), None)
    if first_zero is None or not all(map(_is_zero, y[first_zero:])):
        return False
    return len(set(filter(math.isfinite, map(number, y[:first_zero])))) > 1


def _cells_of_y(x: Rows, y: Rows) -> list[Any]:
    model = single_cell(y)
    if not isinstance(model, str):
        return [cell for row in y for cell in row]
    with suppress(CellError):  # the function itself will say what is wrong
        if names := names_in(tokens_of(model)):
            source = read_source(read_grid(x, "the table"), names)
            column = find_column(names[0], source.headings)
            return [row[column] for row in x[source.start :]]
    return []


def _is_zero(cell: Any) -> bool:
    return cell == 0 and cell is not False


def _show_error(error: CellError) -> str:
    return error.code if error.code in REAL_ERRORS else VALUE
