"""A y of two words, or of FALSE and TRUE, as 0 and 1."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.basics import Indices
from .cells import Grid
from .errors import NUM, VALUE, CellError, error_code
from .headings import tidy
from .levels import alphabetical, read_levels
from .rows import Rows
from .spelling import is_missing, is_word
from .summaries import labels_among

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
    y: Grid  # with 0 and 1 in place of the words
    outcomes: tuple[str, str]

    def refuse_others(self, rows: Rows) -> None:
        values = rows.pick(self.y.values[:, 0])
        if len(strays := rows.indices[(values != 0) & (values != 1)]):
            row, (no, yes) = int(strays[0]), self.outcomes
            raise CellError(
                VALUE,
                f'{self.y.place(row, 0)} holds "{tidy(self.y.cell(row, 0))[:30]}", but a yes/no '
                f'outcome has only two values, here "{no[:30]}" and "{yes[:30]}"',
            )


def as_yes_no(x: Grid, y: Grid) -> YesNo | None:
    """None if y is mostly numbers."""
    values = y.values[:, 0]
    numbers = np.isfinite(values)
    if np.isinf(values).any() and (found := _from_words(x, y)):
        return found
    if numbers.any() and _is_truth_value(y.cell(int(numbers.argmax()), 0)):
        is_binary = np.isin(values[numbers], (0, 1)).all()
        return YesNo(y, ("FALSE", "TRUE")) if is_binary else None
    return None


def _from_words(x: Grid, y: Grid) -> YesNo | None:
    start = _first_data_row(x, y)
    filled = np.flatnonzero(~np.isnan(y.values[:, 0]))
    # Above the data, a row with text in x holds headings, whatever y says there.
    above = filled[filled < start]
    rows = np.concatenate([above[~np.isinf(x.values[above]).any(axis=1)], filled[len(above) :]])
    is_data = rows >= start
    if not np.isinf(y.values[rows[is_data], 0]).any():
        return None
    if np.count_nonzero(~np.isin(y.values[rows, 0], (0, 1, np.inf))) > len(rows) / 2:
        return None  # spares a long column of numbers a look at each cell

    names, codes, _ = read_levels(y, rows, 0)
    sizes = np.bincount(codes[is_data], minlength=len(names))
    is_gap = np.array([is_missing(name) or bool(error_code(name)) for name in names])
    commonest = np.argsort(-sizes, kind="stable").tolist()
    words = [code for code in commonest if sizes[code] and not is_gap[code]]
    words = [code for code in words if is_word(names[code])]
    if sizes[words].sum() <= sizes[~is_gap].sum() / 2:
        return None
    if len(words) == 1:
        place = y.place(int(rows[np.argmax(codes == words[0])]), 0)
        cause = f'{place} holds "{names[words[0]][:30]}", and y has no other word'
        raise CellError(NUM, f"{cause}. A yes/no outcome needs rows of both kinds")

    no, yes = _event_last([names[code] for code in sorted(words[:2])], 0 in y.categories)
    is_label = np.isin(np.arange(len(names)), list(labels_among(names)))
    values = y.values.copy()
    values[rows[is_data & ~(is_gap | is_label)[codes]]] = STRAY
    values[rows[codes == names.index(no)]] = 0
    values[rows[codes == names.index(yes)]] = 1
    return YesNo(replace(y, values=values, coded={}), (no, yes))


def _first_data_row(x: Grid, y: Grid) -> int:
    """The first with a number in x. If x is all text, its first full row holds the headings."""
    if any(y.names) or any(x.names):
        return 0
    rows: Indices = np.flatnonzero(np.isfinite(x.values).any(axis=1))
    if len(rows):
        return int(rows[0])
    return int((~np.isnan(x.values)).all(axis=1).argmax()) + 1


def _event_last(words: list[str], has_own_order: bool) -> list[str]:
    first, second = (word.casefold() for word in words)
    if (second, first) in KNOWN_PAIRS:
        return words[::-1]
    if (first, second) in KNOWN_PAIRS or has_own_order:
        return words
    return sorted(words, key=alphabetical)


def _is_truth_value(cell: object) -> bool:
    return tidy(cell).casefold() in ("false", "true")
