"""Call a worksheet function for a host, which wants rows of cells and never an exception."""

import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..sheet.declare import DECLARATIONS, Declaration
from ..sheet.errors import NUM, VALUE, CellError, remember

Rows = list[list[Any]]
ShowError = Callable[[CellError], Any]  # the cell that this host shows an error as


def evaluate(name: str, arguments: Sequence[Any], show_error: ShowError) -> Rows:
    """The result as floats, text, "" for a blank, and whatever `show_error` makes."""
    try:
        declaration = DECLARATIONS[name]
        result = declaration.call(*arguments)
    except CellError as error:
        return [[show_error(error)]]
    except Exception as cause:  # out of memory, or a fault of ours: a cell cannot show a traceback
        failure = CellError(VALUE, f"{name} failed unexpectedly: {cause!r}")
        remember(failure)
        return [[show_error(failure)]]

    no_number = show_error(CellError(NUM))
    gap = "" if declaration.per_row else no_number

    def shown(cell: Any) -> Any:
        if isinstance(cell, str):
            return cell
        if math.isfinite(cell):
            return float(cell)
        return gap if math.isnan(cell) else no_number

    if isinstance(result, np.ndarray):
        rows = result.tolist()
        for row, column in np.argwhere(~np.isfinite(result)).tolist():
            rows[row][column] = shown(rows[row][column])
        return rows
    return [list(map(shown, row)) for row in (result if isinstance(result, list) else [[result]])]


def plain_function(declaration: Declaration, answer: Callable[[tuple[Any, ...]], Any]) -> Any:
    """A function with the declared name, arguments and help, for xlwings' decorators to read.

    It has no type hints, because xlwings would take them for converters.
    """

    def function(*arguments: Any) -> Any:
        return answer(arguments)

    kind, required = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.empty
    parameters = [
        inspect.Parameter(p.name, kind, default=None if p.optional else required)
        for p in declaration.parameters
    ]
    function.__name__ = function.__qualname__ = declaration.name
    function.__doc__ = declaration.help
    function.__annotations__ = {}
    function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return function
