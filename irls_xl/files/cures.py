"""What to do about a cell that should be a number: the advice, and the options that it names.

No advice may throw a real value away.
"""

import re
import shlex
import sys
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..core.basics import Indices, Mask
from ..tables.columns import Column, StrayText, offer_of_cat
from ..tables.errors import ERROR_NUMBERS, CellError
from ..tables.headings import name_key
from ..tables.models.model import as_typed
from ..tables.spelling import CURRENCY, is_number, is_word
from .file_table import File, FileTable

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


def without_marks(table: FileTable, file: File, labels: Collection[str]) -> FileTable:
    """Drop footnote marks, except from `labels`. Errors and marks for no value become blanks."""
    marks = sorted(filter(None, map(str.strip, file.marks)), key=len, reverse=True)
    mark = "|".join(map(re.escape, marks))
    at_either_end = re.compile(rf"^(\s*({mark}))+|(({mark})\s*)+$")
    blanks = {text.strip().lower() for text in [*file.missing, *ERROR_NUMBERS]}

    def bare(cell: object) -> object:
        rest = at_either_end.sub("", str(cell)).strip()
        is_marked = is_word(cell) and rest != str(cell).strip()
        return rest if is_marked and (is_number(rest) or rest in file.missing) else cell

    columns = []
    for heading, column in zip(table.headings, table.columns, strict=True):
        if marks and name_key(heading) not in map(name_key, labels):
            texts = [*map(bare, column.texts)]
            is_marked = [new is not old for new, old in zip(texts, column.texts, strict=True)]
            if count := np.count_nonzero(column.rows_with(is_marked)):
                which = f'{count:,} of the cells, such as "{column.texts[is_marked.index(True)]}"'
                table = table.noting(f'In "{heading}", dropped a mark from {which}.')
                column = replace(column, texts=texts)
        # Every error has a #, which is quicker to look for in a million names.
        if file.missing or "#" in "".join(map(str, column.texts)):
            column = column.keeping([str(t).strip().lower() not in blanks for t in column.texts])
        columns.append(column)
    return replace(table, columns=columns)


def refuse_marked_numbers(x: Sequence[Column]) -> None:
    """A column of 12 kg, 15 kg and so on would be called an identifier, with the wrong cure."""
    for column in x:
        if column.is_identifier and column.is_category:
            row = int(np.isinf(column.numbers).argmax())
            if marks_of(str(column.cells.cell(row))):
                raise column.complaint(row)


def marks_of(text: str) -> list[str]:
    """What stands before or after the number in a text such as "<1" or "10.8 b"."""
    marked = MARKED.fullmatch(text.strip())
    return [mark for mark in marked.groups() if mark] if marked else []


def is_numeric(column: Column) -> bool:
    """Whether at least half of what it holds is numbers."""
    numbers = np.count_nonzero(np.isfinite(column.numbers))
    return bool(numbers and numbers >= np.count_nonzero(np.isinf(column.numbers)))


def with_cures(error: CellError, used: list[Column], y: Column, x: list[Column]) -> CellError:
    """`used` are the columns that the fit needs, and `x` those of them that --x can name."""
    message = error.message
    for column in x:  # someone who gave --y has no model to write CAT in, so they get a whole one
        if (offer := offer_of_cat(column.heading)) in message:
            names = [as_typed(c.heading) for c in x]
            names[x.index(column)] = f"CAT({as_typed(column.heading)})"
            model = option("--model", [f"{as_typed(y.heading)} ~ {' + '.join(names)}"])
            whole = f"If these are categories, give {model} in place of --y and --x"
            message = message.replace(offer, whole)
    if isinstance(error, StrayText):
        message += f". {_cure_for(error, used, x)}"
    return CellError(error.code, message)


def _cure_for(stray: StrayText, used: list[Column], x: list[Column]) -> str:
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
        return cure_by_rows(numeric)
    cure = "Correct the cell, or clear it if it has no value"
    others = [c.heading for c in x if c not in numeric or not np.isinf(c.numbers).any()]
    if column in x and others:
        cure += f". To fit without this column, name only the others: {option('--x', others)}"
    return cure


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


def cure_by_rows(numeric: Sequence[Column], is_odd: list[bool] | bool = False) -> str:
    """It offers the most rows that are not odd, and have no word in any of these columns."""
    assert numeric[0].row_numbers is not None
    has_word = np.any([np.isinf(column.numbers) for column in numeric], axis=0)
    return offer_of_rows(has_word | is_odd, numeric[0].row_numbers)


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
