"""What to do about a cell that should be a number. No advice may throw a real value away."""

import re
from collections.abc import Sequence

import numpy as np

from ..core.basics import Indices, Mask
from ..tables.columns import Column, StrayText
from ..tables.spelling import is_number

LIMIT = re.compile(r"\s*(<=?|>=?|[≤≥])\s*[-+]?[.,]?\d.*")
MARKED = re.compile(r"\s*[-+]?\d+(?:[.,' ]\d+)*\s*([^\d\s.,]\D{0,7}?|\(\d\)|\[\d\])\s*")
# Signs alone, or words that can only mean that there is no value.
NO_VALUE = re.compile(
    r"(?i)[\W_]+|[mx]|n\.? ?[av]\.?|k\. ?a\.?|missing|unknown|undefined|no data|not available"
)


def mark_of(text: object) -> str | None:
    """What stands after the number in a text such as "10.8 b"."""
    marked = MARKED.fullmatch(text) if isinstance(text, str) else None
    return marked[1] if marked else None


def is_numeric(column: Column) -> bool:
    """Whether at least half of what it holds is numbers."""
    numbers = np.count_nonzero(np.isfinite(column.numbers))
    return bool(numbers and numbers >= np.count_nonzero(np.isinf(column.numbers)))


def cure_for(stray: StrayText, used: Sequence[Column], x: Sequence[Column] = ()) -> str:
    """`used` are the columns that the fit needs, and `x` those of them that --x can name."""
    column, row = stray.column, stray.row
    numeric = [column, *filter(is_numeric, used)]
    words = [str(c.cells.cell(i)) for c in numeric for i in np.flatnonzero(np.isinf(c.numbers))]
    if cure := _cure_for_value(str(column.cells.cell(row)), list(dict.fromkeys(words))):
        return cure
    if not any(is_number(c.cells.cell(row)) for c in numeric):
        return cure_by_rows(np.zeros(len(column.numbers), bool), numeric)
    cure = "Correct the cell, or clear it if it has no value"
    others = [c.heading for c in x if c not in numeric or not np.isinf(c.numbers).any()]
    if column in x and others:
        cure += f". To fit without this column, give {option('--x', others)}"
    return cure


def _cure_for_value(text: str, words: list[str]) -> str | None:
    """The cure that the text itself suggests. It names all that the other `words` need too."""
    limits = [limit[1] for limit in map(LIMIT.fullmatch, words) if limit]
    marks = list(dict.fromkeys([*filter(None, map(mark_of, words)), *limits]))
    missing = list(
        dict.fromkeys(word.strip() for word in words if NO_VALUE.fullmatch(word.strip()))
    )
    by_marks, by_na = option("--marks", marks), option("--na", missing)
    for_missing = f". If other cells mark a missing value, also give {by_na}" if missing else ""
    if LIMIT.fullmatch(text):
        return (
            "It gives a limit in place of a value, and leaving such rows out would bias the fit. "
            f"Type an estimate in its place, or take the limit itself with {by_marks}{for_missing}"
        )
    if mark := mark_of(text):
        return (
            f'If "{mark}" is a footnote mark that does not change the size of the number, '
            f"drop such marks with {by_marks}{for_missing}"
        )
    if NO_VALUE.fullmatch(text.strip()):
        for_marks = (
            f". To drop the marks beside other numbers, also give {by_marks}" if marks else ""
        )
        return f"If that marks a missing value, and not a zero, give {by_na}{for_marks}"
    return None


def longest_run(is_odd: Mask, row_numbers: Indices) -> Indices:
    """The numbers of the most rows that follow one another without an odd one."""
    borders = np.flatnonzero(np.concatenate([[True], is_odd, [True]])) - 1
    longest = int(np.diff(borders).argmax())
    return row_numbers[borders[longest] + 1 : borders[longest + 1]]


def cure_by_rows(is_odd: Mask, numeric: Sequence[Column]) -> str:
    """It offers the most rows that are not odd, and have no word in any of these columns."""
    assert numeric[0].row_numbers is not None
    has_word = np.any([np.isinf(column.numbers) for column in numeric], axis=0)
    run = longest_run(is_odd | has_word, numeric[0].row_numbers)
    example = f"{run[0]}:{run[-1]}" if len(run) else "FIRST:LAST"
    return f"If that row is not data, choose the rows that are, as in --rows {example}"


def option(name: str, values: Sequence[str]) -> str:
    """An option as it must be typed. A value that starts with a dash needs an equals sign."""
    if any(value.startswith("-") for value in values):
        return " ".join(f"{name}={quoted(value)}" for value in values)
    return " ".join([name, *map(quoted, values)])


def quoted(text: str) -> str:
    """Double quotes serve in the shells of Windows, macOS and Linux alike."""
    return text if re.fullmatch(r"[\w.:-]+", text) else f'"{text}"'
