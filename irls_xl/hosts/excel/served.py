"""The functions that our own VBA calls: each worksheet function, and `click` for the button.

An error goes back as an integer, which the VBA turns into a real one. xlwings flattens a result
of one row, so the rows travel inside a 1 x 1 result and always arrive as a 2-D array.
"""

from typing import Any

import xlwings as xw

from ...tables.errors import ERROR_NUMBERS
from .decorate import Value2, make_udfs
from .packing import as_range

OUTDATED = "This button is older than irls_xl. Close Excel, and run irls-xl install excel."

globals().update(make_udfs(lambda error: ERROR_NUMBERS[error.code], lambda rows: [[rows]]))


@xw.func
@xw.arg("step", Value2)
@xw.arg("table", Value2)
@xw.arg("choice", Value2)
@xw.ret("raw")
def click(step: Any, table: Any, choice: Any = None) -> list[list[str]]:
    """The reply is one row, so it arrives as a flat array."""
    from ..click import answer  # here, so that no worksheet function waits for it to load

    if choice is None:  # an add-in that does not say which rows are hidden
        return [["", OUTDATED]]
    cells, *others = table
    return [list(answer(step, [as_range(cells), *others], choice))]
