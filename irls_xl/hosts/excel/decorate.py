"""Turn the declarations into xlwings UDFs."""

from collections.abc import Callable
from typing import Any

import xlwings as xw
from xlwings.conversion import Accessor, Pipeline

from ...sheet.calling import Rows, ShowError, evaluate
from ...sheet.declare import DECLARATIONS, Declaration
from .packing import as_range, without_date_system
from .signature import plain_function
from .texts import shorten_texts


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
        def answer(arguments: tuple[Any, ...]) -> Any:
            given, offset = without_date_system(arguments)
            rows = evaluate(declaration.name, list(map(as_range, given)), show_error, offset)
            return wrap(shorten_texts(rows))

        function = plain_function(declaration, answer)
        for parameter in declaration.parameters:
            function = xw.arg(parameter.name, Value2, doc=parameter.help)(function)
        return xw.func(category="irls_xl")(xw.ret("raw")(function))

    return {name: udf(declaration) for name, declaration in DECLARATIONS.items()}
