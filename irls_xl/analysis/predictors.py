"""Which columns of a table can serve as predictors, and in what form. No p-value decides it."""

import numpy as np

from ..core.basics import Array, Indices
from ..tables.columns import LIKE_AN_ID, Column, Source
from ..tables.dates import is_time_heading
from ..tables.headings import columns_named
from ..tables.models.model import Factor
from ..tables.spelling import is_number, tidy
from ..tables.table import Table
from .dependence import FEWEST_GROUPS, PART_OF_YEAR, is_evenly_spaced

MOST_LEVELS = 20  # a category with more would fill the report
RARE_ROWS, RARE_SHARE = 5, 0.05  # a level is rare below both
MANY_VALUES = 20  # so many values do not follow y in perfect order by chance
WIDEST_GAPS = 0.2  # of the range. Classes that were cut from a column lie closer than real groups


def usable_factor(alone: Table, place: int) -> Factor | str:
    """The column as a term, or else why it is left out. `alone` has y and no predictor."""
    source, rows = alone.source, alone.rows.indices
    column = source.columns[place]
    if why := _why_unusable(source, column):
        return why
    is_mixed = column.is_category and bool(np.isfinite(column.numbers).any())
    has_strays = not column.is_category and bool(np.isinf(column.numbers[rows]).any())
    present, is_bad = column.usable(column.has_words and (column.is_category or has_strays))
    has_value = present[rows]
    if is_bad[rows].any():
        return f"{column.at(rows[is_bad[rows]][0])} holds an error"
    if np.count_nonzero(has_value) < len(rows) / 2:
        return "it is mostly blank"

    if column.is_category or has_strays:
        names, codes, _ = column.levels(rows[has_value])
        if (has_strays or is_mixed or any(map(is_number, names[:50]))) and len(names) > MOST_LEVELS:
            row = rows[np.isinf(column.numbers[rows])][0]
            text = tidy(column.cells.cell(row))[:20]
            return f'{column.at(row)} holds the text "{text}", not a number'
        needs_cat = has_strays or is_mixed or any(map(is_number, names))
        factor = Factor(
            place, column.heading, category=needs_cat and not column.cells.is_categorical
        )
    else:
        values, codes = np.unique(column.numbers[rows[has_value]], return_inverse=True)
        if (
            len(values) >= FEWEST_GROUPS
            and LIKE_AN_ID.fullmatch(column.heading)
            and not (values % 1).any()
        ):
            return "it is an identifier"
        is_season = bool(PART_OF_YEAR.fullmatch(column.heading)) and values[-1] <= 12
        factor = Factor(place, column.heading, category=is_season and len(values) > 2)
    if codes.max() == 0:
        return "it has the same value on every row"
    if _gives_away(column, codes, alone.y[has_value], rows[has_value]):
        return f"it alone gives {alone.y_heading} away"
    return factor


def _why_unusable(source: Source, column: Column) -> str:
    if column.why_no_predictor:
        return {"empty": "it is empty", "no heading": "it has no heading"}.get(
            column.why_no_predictor, "it is an identifier"
        )
    if len(columns_named(column.heading, source.headings)) > 1:
        return "another column has the same heading"
    return ""


def is_counter(column: Column, rows: Indices) -> bool:
    """Whether it only numbers the rows, as 1, 2, 3 and so on do."""
    if column.is_category or column.is_date or is_time_heading(column.heading):
        return False
    return bool(len(rows) >= MANY_VALUES and (np.diff(column.numbers[rows]) == np.diff(rows)).all())


def rare_below(sizes: Indices) -> int:
    """The second argument of LUMP for a category whose levels have these sizes, or 0 for none."""
    least = min(RARE_ROWS, int(np.ceil(RARE_SHARE * sizes.sum())))
    least = max(least, 2)
    if len(sizes) > MOST_LEVELS:
        least = max(least, int(np.sort(sizes)[-MOST_LEVELS]) + 1)
    return least if np.count_nonzero(sizes < least) > 1 else 0


def _gives_away(column: Column, codes: Indices, y: Array, rows: Indices) -> bool:
    """Whether it is a copy of y, classes cut from y, or what a y of two values was cut from."""
    count = int(codes.max()) + 1
    lowest, highest = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(lowest, codes, y)
    np.maximum.at(highest, codes, y)
    if column.is_category or lowest[0] > lowest[-1]:
        order = lowest.argsort() if column.is_category else np.arange(count)[::-1]
        lowest, highest = lowest[order], highest[order]
    gaps = lowest[1:] - highest[:-1]
    if len(y) < MANY_VALUES or gaps.min() < 0:
        return False
    if np.isin(y, [y.min(), y.max()]).all():
        return bool((lowest == highest).all()) and (not column.is_category or 5 * count <= len(y))
    if count < MANY_VALUES or column.is_category:
        return bool(gaps.min() > 0 and gaps.sum() < WIDEST_GAPS * np.ptp(y))
    # A series that only grows follows its time in perfect order, and so does a good calibration.
    is_time = column.is_date or is_time_heading(column.heading)
    return not is_time and not is_evenly_spaced(np.unique(column.numbers[rows]))
