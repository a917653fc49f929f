"""A y of two words, or of FALSE and TRUE, as 0 and 1."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.basics import Indices
from .columns import Column, alphabetical, levels_of
from .errors import NUM, VALUE, CellError, error_code
from .rows import Rows
from .spelling import is_missing, is_word, tidy

# The word for 0, and then the word for 1.
KNOWN_PAIRS = [
    ("no", "yes"),
    ("n", "y"),
    ("false", "true"),
    ("f", "t"),
    ("absent", "present"),
    ("negative", "positive"),
    ("failure", "success"),
    ("fail", "pass"),
    ("control", "case"),
    ("nein", "ja"),
    ("nee", "ja"),
    ("nej", "ja"),
    ("nei", "ja"),
    ("non", "oui"),
    ("no", "sí"),
    ("нет", "да"),
]
STRAY = 0.5  # stands for any third value, until it is known whether its row is used


class YesNo(NamedTuple):
    given: Column
    y: Column  # with 0 and 1 in place of the words
    outcomes: tuple[str, str]

    def is_outcome(self, text: str) -> bool:
        return text.casefold() in map(str.casefold, self.outcomes)

    def refuse_others(self, rows: Rows) -> None:
        if len(strays := rows.indices[rows.pick(self.y.numbers) == STRAY]):
            row, (no, yes) = int(strays[0]), self.outcomes
            raise CellError(
                VALUE,
                f'{self.y.at(row)} holds "{tidy(self.given.cells.cell(row))[:30]}", but a yes/no '
                f'outcome has only two values, here "{no[:30]}" and "{yes[:30]}"',
            )


def as_yes_no(y: Column, rows_with_x: Indices) -> YesNo | None:
    """None if y is mostly numbers. Words above the first number of x are units or headings."""
    if y.has_words and (found := _from_words(y, int(next(iter(rows_with_x), 0)))):
        return found
    is_number = np.isfinite(y.numbers)
    if is_number.any() and _is_truth_value(y.cells.cell(int(is_number.argmax()))):
        is_binary = np.isin(y.numbers[is_number], (0, 1)).all()
        return YesNo(y, y, ("FALSE", "TRUE")) if is_binary else None
    return None


def _from_words(y: Column, start: int) -> YesNo | None:
    cells = y.cells
    assert cells.codes is not None
    names, level_of_text, _ = levels_of(cells.texts, np.arange(len(cells.texts)))
    codes = cells.codes[start:]
    sizes = np.bincount(level_of_text[codes[codes >= 0]], minlength=len(names))
    is_gap = np.array([is_missing(name) or bool(error_code(name)) for name in names])
    commonest = np.argsort(-sizes, kind="stable").tolist()
    words = [level for level in commonest if sizes[level] and is_word(names[level])]
    if sizes[words].sum() <= (sizes[~is_gap].sum() + np.isfinite(cells.stored).sum()) / 2:
        return None
    if len(words) == 1:
        place = y.at(int(cells.rows_with(level_of_text == words[0]).argmax()))
        cause = f'{place} holds "{names[words[0]][:30]}", and y has no other word'
        raise CellError(NUM, f"{cause}. A yes/no outcome needs rows of both kinds")

    no, yes = _event_last([names[level] for level in sorted(words[:2])], cells.is_categorical)
    values = np.where(is_gap | (sizes == 0), np.inf, STRAY)
    values[[names.index(no), names.index(yes)]] = 0, 1
    stored = np.where(np.isfinite(cells.stored), STRAY, cells.stored)
    coded = replace(cells, stored=stored, spelled=values[level_of_text])
    return YesNo(y, replace(y, cells=coded), (no, yes))


def _event_last(words: list[str], has_own_order: bool) -> list[str]:
    first, second = (word.casefold() for word in words)
    if (second, first) in KNOWN_PAIRS:
        return words[::-1]
    if (first, second) in KNOWN_PAIRS or has_own_order:
        return words
    return sorted(words, key=alphabetical)


def _is_truth_value(cell: object) -> bool:
    return tidy(cell).casefold() in ("false", "true")
