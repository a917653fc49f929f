"""The functions that our own VBA calls: each worksheet function, and `click` for the button.

An error goes back as an integer, which the VBA turns into a real one. xlwings flattens a result
of one row, so the rows travel inside a 1 x 1 result and always arrive as a 2-D array.
"""

import inspect
from collections.abc import Callable
from typing import Any

import xlwings as xw
from xlwings.conversion import Accessor, Pipeline

from ...sheet.declare import DECLARATIONS, Declaration, Rows, ShowError, evaluate
from ...tables.errors import ERROR_NUMBERS
from ..packing import as_range, with_dates, without_date_system

LONGEST_IN_AN_ARRAY = 255
LONGEST_ALONE = 32_767
OUTDATED = (
    "This button is older than irls_xl, so its report includes hidden and filtered rows. "
    "To leave those out, close Excel and run irls-xl install excel."
)


class Value2(Accessor):
    """Reads a range as Excel stores it.

    xlwings' own converters make errors look like blanks, and cut currency to four places.
    """

    @classmethod
    def reader(cls, options: dict[str, Any]) -> Pipeline:
        def read(context: Any) -> None:
            if context.range is not None:
                cells = context.range.api
                context.value = cells.Value2 if cells.Areas.Count == 1 else "#REF!"

        return Pipeline([read])


def make_udfs(show_error: ShowError, wrap: Callable[[Rows], Any]) -> dict[str, Any]:
    """Every function by name. `wrap` makes what xlwings is handed from the rows of a result."""

    def udf(declaration: Declaration) -> Any:
        def answer(*arguments: Any) -> Any:
            given, offset = without_date_system(arguments)
            rows = evaluate(declaration.name, list(map(as_range, given)), show_error, offset)
            return wrap(shorten_texts(rows))

        # xlwings reads the function's own signature, and would take type hints for converters.
        function: Any = answer
        function.__name__, function.__doc__ = declaration.name, declaration.help
        function.__signature__, function.__annotations__ = _signature(declaration), {}
        for parameter in declaration.parameters:
            function = xw.arg(parameter.name, Value2, doc=parameter.help)(function)
        return xw.func(category="irls_xl")(xw.ret("raw")(function))

    return {name: udf(declaration) for name, declaration in DECLARATIONS.items()}


def _signature(declaration: Declaration) -> inspect.Signature:
    kind, required = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.empty
    defaults = {p.name: None if p.optional else required for p in declaration.parameters}
    return inspect.Signature([inspect.Parameter(p, kind, default=defaults[p]) for p in defaults])


def shorten_texts(rows: Rows) -> Rows:
    """One text that is too long for Excel would fail the whole formula."""
    is_one_cell = len(rows) == 1 and len(rows[0]) == 1
    limit = LONGEST_ALONE if is_one_cell else LONGEST_IN_AN_ARRAY
    return [[_cut(cell, limit) if isinstance(cell, str) else cell for cell in row] for row in rows]


def _cut(text: str, limit: int) -> str:
    """Excel counts units of two bytes, and an emoji takes two of them."""
    encoded = text.encode("utf-16-le", errors="replace")
    if len(encoded) <= 2 * limit:
        return text
    return encoded[: 2 * (limit - 1)].decode("utf-16-le", errors="ignore") + "…"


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
