"""What to do about a cell that should be a number. No advice may throw a real value away."""

import re
import shlex
import sys
from collections.abc import Sequence

import numpy as np

from ..core.basics import Indices, Mask
from ..tables.columns import Column, StrayText, offer_of_cat
from ..tables.models.tokens import as_typed
from ..tables.spelling import CURRENCY, is_number

LIMIT = re.compile(r"[<>≤≥]")
# The per cent sign belongs to the number, whose size it changes.
MARKED = re.compile(
    rf"([<>]=?|[≤≥~≈*†]+)?\s*[-+]?{CURRENCY}?[.,]?\d+(?:[.,' ]\d+)*(?:[eE][-+]?\d+)?\s*%?\s*"
    r"([^\d\s.,%]\D{0,7}|\(\d\)|\[\d\])?"
)
MARKED_GAP = re.compile(r"(:) ?([a-z]{1,3})")  # Eurostat's missing value, with the reason for it
# Signs alone, or words that can only mean that there is no value.
NO_VALUE = re.compile(
    r"(?i)[\W_]+|[mx]|n\.? ?[av]\.?|k\. ?a\.?|missing|unknown|undefined|no data|not available"
)


def marks_of(text: str) -> list[str]:
    """What stands before or after the number in a text such as "<1" or "10.8 b"."""
    marked = MARKED.fullmatch(text.strip())
    return [mark for mark in marked.groups() if mark] if marked else []


def is_numeric(column: Column) -> bool:
    """Whether at least half of what it holds is numbers."""
    numbers = np.count_nonzero(np.isfinite(column.numbers))
    return bool(numbers and numbers >= np.count_nonzero(np.isinf(column.numbers)))


def cure_for(stray: StrayText, used: Sequence[Column], x: Sequence[Column] = ()) -> str:
    """`used` are the columns that the fit needs, and `x` those of them that --x can name."""
    column, row = stray.column, stray.row
    numeric = [column, *filter(is_numeric, used)]
    words = [word for c in numeric for word in _words_in(c)]
    # --na applies to every column, so the M of a missing number would take the males with it.
    levels = {word.lower() for c in used if c not in numeric for word in _words_in(c)}
    letters = {level for level in levels if len(level) == 1 and level.isalpha()}
    words = [word for word in words if word.lower() not in letters]
    if cure := _cure_for_value(str(column.cells.cell(row)).strip(), words):
        return cure
    if not any(is_number(c.cells.cell(row)) for c in numeric):
        return cure_by_rows(np.zeros(len(column.numbers), bool), numeric)
    cure = "Correct the cell, or clear it if it has no value"
    others = [c.heading for c in x if c not in numeric or not np.isinf(c.numbers).any()]
    if column in x and others:
        cure += f". To fit without this column, name only the others: {option('--x', others)}"
    return cure


def with_whole_model(message: str, y: Column, x: Sequence[Column]) -> str:
    """Someone who gave --y has no model to write CAT in, so the offer gets a whole one."""
    for column in x:
        if (offer := offer_of_cat(column.heading)) in message:
            names = [as_typed(c.heading) for c in x]
            names[x.index(column)] = f"CAT({as_typed(column.heading)})"
            model = option("--model", [f"{as_typed(y.heading)} ~ {' + '.join(names)}"])
            whole = f"If these are categories, give {model} in place of --y and --x"
            return message.replace(offer, whole)
    return message


def _words_in(column: Column) -> list[str]:
    cells, _ = column.cells.distinct(np.flatnonzero(np.isinf(column.numbers)))
    return [str(cell).strip() for cell in cells]


def _cure_for_value(text: str, words: list[str]) -> str | None:
    """The cure that the text itself suggests. It names all that the other `words` need too."""
    marks = [mark for word in words for mark in marks_of(word)]
    missing = [word for word in words if NO_VALUE.fullmatch(word)]
    for gap in filter(None, map(MARKED_GAP.fullmatch, words)):
        missing.append(gap[1])
        marks.append(gap[2])
    by_marks, by_na = option("--marks", marks), option("--na", missing)
    for_missing = f". If other cells mark a missing value, also give {by_na}" if missing else ""
    if marks_of(text) and LIMIT.match(text):
        return (
            "It gives a limit in place of a value, and leaving such rows out would bias the fit. "
            f"Type an estimate in its place, or take the limit itself with {by_marks}{for_missing}"
        )
    if marks_of(text):
        return (
            f'If "{marks_of(text)[0]}" is a footnote mark that does not change the size of the '
            f"number, drop such marks with {by_marks}{for_missing}"
        )
    if text in missing or MARKED_GAP.fullmatch(text):
        for_marks = f". To drop the marks beside other cells, also give {by_marks}" if marks else ""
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
    return offer_of_rows(is_odd | has_word, numeric[0].row_numbers)


def offer_of_rows(is_odd: Mask, row_numbers: Indices) -> str:
    run = longest_run(is_odd, row_numbers)
    if not len(run):
        return "Correct the rows that are like it too"
    return f"If that row is not data, choose the rows that are, as in --rows {run[0]}:{run[-1]}"


def option(name: str, values: Sequence[str]) -> str:
    """An option as it must be typed. A value that starts with a dash needs an equals sign."""
    values = list(dict.fromkeys(values))
    if any(value.startswith("-") for value in values):
        return " ".join(f"{name}={quoted(value)}" for value in values)
    return " ".join([name, *map(quoted, values)])


def quoted(text: str) -> str:
    """Double quotes serve in every shell, but on macOS and Linux some signs act inside them."""
    if re.fullmatch(r"[\w.:-]*[\w:-]", text):  # a last point would pass for a full stop
        return text
    if sys.platform != "win32" and re.search(r'[$!`"\\]', text):
        return shlex.quote(text)
    return '"' + text.replace('"', '""') + '"'
