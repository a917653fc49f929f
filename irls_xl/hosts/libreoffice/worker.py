"""Answer LibreOffice's calls from standard input. That pipe closes when LibreOffice ends."""

import os
import pickle
import struct
from typing import Any

from ...sheet.declare import evaluate
from ...tables.errors import VALUE, CellError, remember
from ..packing import with_dates
from .shim.pipe import CLICK, ERROR_NUMBERS, PROTOCOL


def error_cell(error: CellError) -> Any:
    """Calc shows a NaN as the error whose number is in its lowest bits."""
    bits = 0x7FF8000000000000 | ERROR_NUMBERS.get(error.code, ERROR_NUMBERS[VALUE])
    return struct.unpack("<d", struct.pack("<Q", bits))[0]


def _answer(name: str, arguments: list[Any], serial_offset: int) -> tuple[Any, ...]:
    if name == CLICK:
        from ..report_button import answer  # here, so that no formula waits for it to load

        step, (cells, date_columns, *others), choice = arguments
        table = [with_dates(cells, date_columns), *others, serial_offset]
        return tuple(answer(step, table, choice))
    rows = evaluate(name, arguments, error_cell, serial_offset)
    return tuple(map(tuple, rows))


def serve() -> None:
    # The answers get a copy of standard output, so that no stray print can garble them.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    requests = os.fdopen(0, "rb")
    while requests.peek(1):
        name, arguments, serial_offset, earlier_failure = pickle.load(requests)
        if earlier_failure:
            remember(CellError(VALUE, earlier_failure))
        pickle.dump(_answer(name, arguments, serial_offset), answers, PROTOCOL)
        answers.flush()


if __name__ == "__main__":
    serve()
