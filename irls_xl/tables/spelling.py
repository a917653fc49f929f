"""What one cell stands for: a blank, a missing value, a number, a date or a word."""

import datetime as dt
import math
import re
import unicodedata
from contextvars import ContextVar
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.basics import Array
from .errors import error_code

BLANK = math.nan
NOT_A_NUMBER = math.inf  # text or an error; the cell itself says which
DAY_ZERO = dt.datetime(1899, 12, 30)
# The days from DAY_ZERO to the day that the calling workbook counts from: 1,462 in the 1904 system.
# Its serials are fitted as they are, so that the coefficients apply to its cells.
SERIAL_OFFSET = ContextVar("serial_offset", default=0)

MISSING_MARKS = ["NA", "N/A", "NaN", "null", ".", ".."]  # in any letter case; or a run of stars
MISSING = re.compile("|".join(map(re.escape, MISSING_MARKS)) + r"|\*+", re.IGNORECASE)
# Japanese and Chinese keyboards type digits and signs in a wide form.
FULL_WIDTH = {0xFEE0 + ord(letter): letter for letter in "0123456789.,+-%$()/:"}

PLAIN_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
CURRENCY = r"(?:[A-Z]{0,2}\$|[¢-¥₠-₿]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|kr\.?|zł|Kč)"
NUMBER = (
    rf"'?(?P<before>(?:[-+\u2212(\s]|{CURRENCY})*)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'\u2019\s]*[0-9])?[.,]?)(?P<exponent>[eE][-+]?[0-9]{1,3})?"
    rf"(?P<after>(?:[-%)\s]|{CURRENCY})*)"
)

TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?"
AND_TIME = rf"(?:,?[ T]+{TIME}.*)?"
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MONTH = rf"(?:{'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
DAY, YEAR, FULL_YEAR = r"\d\d?(?:st|nd|rd|th|\.)?", r"(?:\d\d|\d{4})", r"(?:1[6-9]|2[01])\d\d"
WEEKDAY = r"(?:[a-z]+,? )?"
QUARTER = r"(?P<year>\d{4})[- /]?Q(?P<quarter>[1-4])|Q(?P<first>[1-4])[- /]?(?P<last>\d{4})"
DATES = [
    rf"\d{{4}}(?P<gap>[-/.])\d\d?(?P=gap)\d\d?{AND_TIME}",
    rf"\d\d?(?P<sign>[-/.])\d\d?(?P=sign){YEAR}{AND_TIME}",
    rf"{WEEKDAY}{DAY}[- /]?{MONTH},?[- /]?{YEAR}{AND_TIME}",
    rf"{WEEKDAY}{MONTH}[- /]{DAY}[-, /]+{YEAR}{AND_TIME}",
    rf"{MONTH}[- /]{YEAR}",
    rf"{FULL_YEAR}[- /]?{MONTH}",
    rf"{FULL_YEAR}[-/M](?:0[1-9]|1[0-2])",
    rf"(?:0?[1-9]|1[0-2])[-/.]{FULL_YEAR}",
    QUARTER,
    TIME,
]
ANY_SPELLING = f"{NUMBER}|(?i:{'|'.join(DATES)})"  # slow to compile, and seldom needed
LONGEST_NUMBER = 60  # characters in a number or a date


def number(cell: Any) -> float:
    """A cell's numeric value as Excel would take it, else BLANK or NOT_A_NUMBER."""
    if type(cell) is float:
        return cell
    if is_blank(cell):
        return BLANK
    if isinstance(cell, str):
        text = narrow(cell.strip())
        return float(text) if PLAIN_NUMBER.fullmatch(text) else NOT_A_NUMBER
    if isinstance(cell, int):
        return NOT_A_NUMBER if abs(cell) > 1e308 or error_code(cell) else float(cell)
    if type(cell).__name__ == "Period":
        return number(cell.start_time)
    if isinstance(cell, dt.datetime):
        return (cell.replace(tzinfo=None) - DAY_ZERO) / dt.timedelta(days=1)
    if isinstance(cell, dt.date):
        return float((cell - DAY_ZERO.date()).days)
    if isinstance(cell, dt.time):
        return number(dt.datetime.combine(DAY_ZERO, cell))
    if isinstance(cell, dt.timedelta):
        return cell / dt.timedelta(days=1)
    if isinstance(cell, np.datetime64 | np.timedelta64):
        return float(serials(np.array(cell)))
    if isinstance(cell, complex | type) or not hasattr(cell, "__float__"):
        return NOT_A_NUMBER
    return float(cell)


def serials(times: NDArray[Any]) -> Array:
    """numpy's dates as Excel's serial numbers, or its durations as days."""
    if times.dtype.kind == "M":
        times = times.astype("datetime64[us]") - np.datetime64(DAY_ZERO)
    return times / np.timedelta64(1, "D")


def can_be_date(serial: float) -> bool:
    return -600_000 < serial < 2_950_000  # within the years 1 to 9999


def as_date(serial: float) -> dt.datetime:
    return DAY_ZERO + dt.timedelta(SERIAL_OFFSET.get(), milliseconds=round(serial * 86_400_000))


def tidy(cell: object) -> str:
    """A cell as text, without stray spaces. The number 2024 is "2024"."""
    if cell is None:
        return ""
    if isinstance(cell, float):
        return "" if cell != cell else f"{cell + 0.0:.15g}"
    text = unicodedata.normalize("NFC", str(cell)).removesuffix(" 00:00:00")
    return " ".join(text.replace("\ufeff", "").replace("\u200b", "").split())


def narrow(text: str) -> str:
    return text if text.isascii() else text.translate(FULL_WIDTH)


def is_blank(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    # pandas' blank is known by its name, so that pandas need not be loaded.
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def is_text(cell: object) -> bool:
    return isinstance(cell, str) and not error_code(cell)


def is_missing(cell: object) -> bool:
    """Whether this is one of the marks that programs write for a missing number."""
    return isinstance(cell, str) and MISSING.fullmatch(cell.strip()) is not None


def is_number(cell: object) -> bool:
    """Whether this is a number, a date or a time, in any spelling."""
    if not isinstance(cell, str):
        return math.isfinite(number(cell))
    text = narrow(cell.strip())
    if len(text) > LONGEST_NUMBER or not any(map(str.isdigit, text)):
        return False
    return re.fullmatch(ANY_SPELLING, text) is not None


def is_word(cell: object) -> bool:
    """Whether this is text that stands for no number, date, blank or missing value."""
    return is_text(cell) and not (is_blank(cell) or is_missing(cell) or is_number(cell))
