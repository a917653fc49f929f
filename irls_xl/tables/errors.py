"""Spreadsheet errors, and the memory of the latest ones."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from ..core.basics import FitError

VALUE = "#VALUE!"
NUM = "#NUM!"
DIV0 = "#DIV/0!"

# Excel's own number for each error (CVErr). Over COM an error is COM_ERROR_BASE plus that number.
ERROR_NUMBERS = {
    "#NULL!": 2000,
    DIV0: 2007,
    VALUE: 2015,
    "#REF!": 2023,
    "#NAME?": 2029,
    NUM: 2036,
    "#N/A": 2042,
    "#GETTING_DATA": 2043,
    "#SPILL!": 2045,
    "#CONNECT!": 2046,
    "#BLOCKED!": 2047,
    "#UNKNOWN!": 2048,
    "#FIELD!": 2049,
    "#CALC!": 2050,
    "#BUSY!": 2051,
}
COM_ERROR_BASE = 0x800A0000 - 2**32
_CODES: dict[object, str] = {code: code for code in ERROR_NUMBERS} | {
    COM_ERROR_BASE + number: code for code, number in ERROR_NUMBERS.items()
}


class CellError(ValueError):
    """A failure that a sheet shows as an error. `code` is that error's text, such as "#NUM!"."""

    def __init__(self, code: str, message: str = "") -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code} {self.message}".strip()

    @property
    def sentence(self) -> str:
        return f"{self.message[:1].upper()}{self.message[1:]}."


class UserError(CellError):
    """A file, an option or an install is wrong. No cell shows this, so it has no code."""

    def __init__(self, message: str) -> None:
        super().__init__("", message)


# Takes the error of one row. A fit stops at the first, while predictions go on with the other rows.
Report = Callable[[int, CellError], object]


def raise_error(row: int, error: CellError) -> None:
    raise error


def error_code(cell: object) -> str | None:
    """The error that this cell holds, if any. Hosts send numbers as floats, never as integers."""
    if isinstance(cell, CellError):
        return cell.code
    if isinstance(cell, str):
        return _CODES.get(cell.strip())
    if isinstance(cell, int) and 2000 <= cell - COM_ERROR_BASE < 2100:
        return _CODES.get(cell, "#UNKNOWN!")
    return None


# The latest message for each code, and under None the latest of all.
last_messages: dict[str | None, str] = {}


def remember(error: CellError) -> None:
    last_messages[error.code] = last_messages[None] = str(error)


@contextmanager
def cell_errors() -> Iterator[None]:
    """Run numeric code so that every failure is a CellError, which IRLSLastError can recall."""
    try:
        try:
            with np.errstate(all="ignore"):  # the core divides by zero on purpose, and checks
                yield
        except FitError as error:
            raise CellError(NUM, str(error)) from None
        except (np.linalg.LinAlgError, OverflowError):
            raise CellError(NUM, "the numbers are too extreme to calculate with") from None
    except CellError as error:
        remember(error)
        raise
