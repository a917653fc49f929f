"""Turn one column of a file into numbers. The whole column decides how each cell is spelled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..core.basics import Array
from ..sheet.cells import NOT_A_NUMBER, number
from ..sheet.errors import error_code
from .dates import ORDERS, read_date
from .numbers import read_number

TRUTHS = {"true": 1.0, "false": 0.0}
SAMPLE = 2000  # distinct texts that show whether a column is numbers at all


@dataclass(frozen=True)
class Spelling:
    marks: set[str]  # the decimal marks that the file gives signs of
    decimal: str | None  # the decimal mark, if the user has said
    order: str | None  # of day and month, if the user has said


@dataclass(frozen=True)
class Column:
    values: Array  # as in a Grid
    is_numeric: bool  # at least half of what it holds is numbers
    doubt: tuple[int, str] | None = None  # a row that can be read in two ways, and what to say


def read_column(cells: "pd.Series[Any]", spelling: Spelling, thorough: bool) -> Column:
    """Unless `thorough`, a column that starts as mere text is not read to its end."""
    if cells.dtype.kind in "fiub":
        values = cells.to_numpy(float)
        return Column(values, not np.isnan(values).all())
    if not thorough and len(cells) > SAMPLE:
        start = read_column(cells.iloc[:: len(cells) // SAMPLE + 1], spelling, True)
        if np.isinf(start.values).any() and not np.isfinite(start.values).any():
            return Column(np.full(len(cells), NOT_A_NUMBER), False)

    codes, distinct = pd.factorize(cells.to_numpy(object))
    values = np.array([_plain(cell) for cell in distinct] + [np.nan])  # code -1 is a blank
    doubt = None
    for read, options, signs, advice in [
        (
            read_number,
            spelling.decimal or ".,",
            spelling.marks,
            "--decimal point or --decimal comma",
        ),
        (
            _serial,
            [spelling.order] if spelling.order else ORDERS,
            set(),
            "--dates dmy or --dates mdy",
        ),
    ]:
        left = [i for i in np.flatnonzero(np.isinf(values)) if isinstance(distinct[i], str)]
        values[left], unsure = _best_reading(list(distinct[left]), read, options, signs)
        if unsure is not None:
            row = int(np.argmax(codes == left[unsure]))
            doubt = row, f'"{distinct[left[unsure]]}" can be read in two ways. Give {advice}'

    errors = np.array([error_code(cell) is not None for cell in distinct] + [False])
    numbers = np.count_nonzero((np.isfinite(values) | errors)[codes])
    texts = np.count_nonzero((np.isinf(values) & ~errors)[codes])
    return Column(values[codes], bool(numbers and numbers >= texts), doubt)


def _plain(cell: Any) -> float:
    """A cell's value where no spelling is involved."""
    if not isinstance(cell, str):
        return number(cell)
    return TRUTHS.get(cell.strip().lower(), NOT_A_NUMBER if cell.strip() else np.nan)


def _serial(text: str, order: str) -> float | None:
    date = read_date(text, order)
    return None if date is None else number(date)


def _best_reading(
    texts: Sequence[str],
    read: Callable[[str, str], float | None],
    options: Sequence[str],
    signs: set[str],
) -> tuple[Array, int | None]:
    """Read under the option that suits most texts, or else the one that the file shows `signs` of.

    Also returns the place of a text whose value is in doubt, if there is one.
    """
    readings = {o: np.array([read(text, o) for text in texts], float) for o in options}
    counts = {option: np.isfinite(values).sum() for option, values in readings.items()}
    ranked = sorted(options, key=lambda option: (counts[option], option in signs))
    best, other = ranked[-1], ranked[0]
    two_ways = np.flatnonzero(np.abs(readings[best] - readings[other]) > 0)
    lead = counts[best] - counts[other]
    # Against the signs in the rest of the file, one mistyped cell must not turn a column round.
    sure = lead >= len(two_ways) if other in signs else lead > 0 or best in signs
    values = np.where(np.isnan(readings[best]), NOT_A_NUMBER, readings[best])
    return values, None if sure or not len(two_ways) else int(two_ways[0])
