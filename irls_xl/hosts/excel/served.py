"""The functions that our own VBA calls: each worksheet function, and `click` for the button.

An error goes back as an integer, which the VBA turns into a real one. xlwings flattens a result
of one row, so the rows travel inside a 1 x 1 result and always arrive as a 2-D array.
"""

from typing import Any

import xlwings as xw

from ...tables.errors import ERROR_NUMBERS
from ..formats import with_dates
from .packing import as_range
from .udfs import Value2, make_udfs

OUTDATED = (
    "This button is older than irls_xl, so its report includes hidden and filtered rows. "
    "To leave those out, close Excel and run irls-xl install excel."
)

globals().update(make_udfs(lambda error: ERROR_NUMBERS[error.code], lambda rows: [[rows]]))


@xw.func
@xw.arg("step", Value2)
@xw.arg("table", Value2)
@xw.arg("choice", Value2)
@xw.ret("raw")
def click(step: Any, table: Any, choice: Any = None) -> list[list[str]]:
    """The reply is one row, so it arrives as a flat array."""
    from ..report_button import answer  # here, so that no worksheet function waits for it to load

    cells, *others = table
    if choice is not None:
        return [list(answer(step, [as_range(cells), *others], choice))]
    # The button of 0.3.0 sends its choice last, and cannot say what is hidden.
    *place, choice = others
    sheet, top, left, dates = place or ("", 1, 1, ())
    dated = with_dates(as_range(cells), dates)
    result, prompt = answer(step, [dated, sheet, top, left, (), (), 0], choice)
    return [[result, prompt and f"{prompt}\n\n{OUTDATED}"]]
