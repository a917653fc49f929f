"""Call a worksheet function for a host, which wants rows of cells and never an exception."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..tables.errors import NUM, VALUE, CellError, remember
from ..tables.spelling import SERIAL_OFFSET
from .declare import DECLARATIONS, WithTexts

Rows = list[list[Any]]
ShowError = Callable[[CellError], Any]  # the cell that this host shows an error as


def evaluate(
    name: str, arguments: Sequence[Any], show_error: ShowError, serial_offset: int = 0
) -> Rows:
    """The result as floats, text, "" for a blank, and whatever `show_error` makes."""
    before = SERIAL_OFFSET.set(serial_offset)
    try:
        declaration = DECLARATIONS[name]
        result = declaration.call(*arguments)
    except CellError as error:
        return [[show_error(error)]]
    except Exception as cause:  # out of memory, or a fault of ours: a cell cannot show a traceback
        failure = CellError(VALUE, f"{name} failed unexpectedly: {cause!r}")
        remember(failure)
        return [[show_error(failure)]]
    finally:
        SERIAL_OFFSET.reset(before)

    no_number = show_error(CellError(NUM))
    gap = "" if declaration.per_row else no_number

    def shown(cell: Any) -> Any:
        if isinstance(cell, str):
            return cell
        if math.isfinite(cell):
            return float(cell)
        return gap if math.isnan(cell) else no_number

    result, texts = (result.values, result.texts) if isinstance(result, WithTexts) else (result, {})
    if isinstance(result, np.ndarray):
        rows = result.tolist()
        for row, column in np.argwhere(~np.isfinite(result)).tolist():
            rows[row][column] = shown(rows[row][column])
        for row, line in texts.items():
            rows[row] = list(line)
        return rows
    # Finite floats, which are nearly all cells, skip the call.
    return [
        [cell if cell.__class__ is float and math.isfinite(cell) else shown(cell) for cell in row]
        for row in (result if isinstance(result, list) else [[result]])
    ]
