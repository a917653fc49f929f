"""Propose a model for a table, for the user to accept or edit."""

import numpy as np

from ..tables.columns import Source
from ..tables.errors import VALUE, CellError
from ..tables.headings import columns_named
from ..tables.models.tokens import as_typed
from ..tables.spelling import is_word

MOST_LEVELS = 20  # a category with more would fill the report
LONGEST_MODEL = 254  # characters, which is all that Excel's input box holds


def proposed_model(source: Source, y: int) -> tuple[str, list[int]]:
    """A model that the box can hold, and its predictors.

    It names them, or else the columns to take away from ".", or else as many as there is room for.
    """
    names = [as_typed(heading) for heading in source.headings]
    others = [j for j in range(len(names)) if j != y]
    usable = [j for j in others if _is_usable(source, j)]

    def naming(predictors: list[int]) -> str:
        return f"{names[y]} ~ {' + '.join(names[j] for j in predictors)}"

    if _fits_the_box(naming(usable)):
        return naming(usable), usable
    unwanted = [j for j in others if j not in usable and not source.columns[j].why_no_predictor]
    with_dot = " - ".join([f"{names[y]} ~ .", *(names[j] for j in unwanted)])
    if _fits_the_box(with_dot) and all(_has_own_heading(source, j) for j in unwanted):
        return with_dot, usable
    for count in range(len(usable) - 1, 0, -1):
        if _fits_the_box(naming(usable[:count])):
            return naming(usable[:count]), usable[:count]
    raise CellError(
        VALUE, f"a model must fit in {LONGEST_MODEL} characters, so shorten the headings"
    )


def _fits_the_box(model: str) -> bool:
    """Excel counts units of two bytes, and an emoji takes two of them."""
    return len(model.encode("utf-16-le", errors="replace")) <= 2 * LONGEST_MODEL


def _has_own_heading(source: Source, column: int) -> bool:
    return columns_named(source.headings[column], source.headings) == [column]


def _is_usable(source: Source, column: int) -> bool:
    """It has a heading of its own, is no identifier, and is mostly filled: with numbers that
    vary, or with a few different texts."""
    own = source.columns[column]
    if not _has_own_heading(source, column) or own.why_no_predictor:
        return False
    rows = np.flatnonzero(own.usable(own.is_category)[0])
    if len(rows) < (source.height - source.start) / 2:
        return False
    if own.is_category:
        return 1 < len(own.levels(rows).names) <= MOST_LEVELS and not np.isfinite(own.numbers).any()
    # The last row is passed over, because it may hold a label such as Total.
    has_words = own.cells.rows_with([*map(is_word, own.cells.texts)])[:-1].any()
    return not has_words and len(np.unique(own.numbers[rows])) > 1
