"""Which columns of a table can serve as predictors, and in what form. No p-value decides it."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..core.basics import Array, Indices, Mask, qr_triangle, thinned
from ..tables.columns import LIKE_AN_ID, Column
from ..tables.dates import is_time_heading
from ..tables.errors import CellError
from ..tables.headings import columns_named
from ..tables.models.model import MOST_TERMS, Factor, Model
from ..tables.models.terms import adds_something, aliases_in
from ..tables.reading import read_model
from ..tables.spelling import is_number, tidy
from ..tables.table import Table
from .dependence import FEWEST_GROUPS, PART_OF_YEAR, is_evenly_spaced

MOST_LEVELS = 20  # a category with more would fill the report
RARE_ROWS, RARE_SHARE = 5, 0.05  # a level is rare below both
ROWS_PER_COEFFICIENT = 2  # with fewer, a fit has no standard errors worth giving
MANY_VALUES = 20  # so many values do not follow y in perfect order by chance
WIDEST_GAPS = 0.2  # of the range. Classes that were cut from a column lie closer than real groups
LEAST_OWN_SHARE = 0.01  # of a column's variance, that those before it must leave unexplained
MOST_COMPARED = 3000  # rows, in the search for near copies
NO_PREDICTOR = {"empty": "it is empty", "no heading": "it has no heading"}
GIVES_AWAY = "it alone gives y away"

Reasons = dict[int, str]  # why each of these columns is left out


def usable_factor(alone: Table, place: int) -> Factor | str:
    """The column as a term, or else why it is left out. `alone` has y and no predictor."""
    column, rows = alone.source.columns[place], alone.rows.indices
    if column.why_no_predictor:
        return NO_PREDICTOR.get(column.why_no_predictor, "it is an identifier")
    if len(columns_named(column.heading, alone.source.headings)) > 1:
        return "another column has the same heading"
    is_text = column.is_category or bool(np.isinf(column.numbers[rows]).any())
    has_value, is_bad = column.usable(is_text and column.has_words)
    is_bad[: rows[0]] = is_bad[list(alone.rows.summary)] = False
    if is_bad.any():  # also on a row without y, since a fit would refuse it there too
        return f"{column.at(int(is_bad.argmax()))} holds an error or stray text"
    has_value = has_value[rows]
    if has_value.mean() < 0.5:
        return "it is mostly blank"

    rows = rows[has_value]
    if is_text:
        names, codes, _ = column.levels(rows)
        needs_cat = not column.cells.is_categorical and any(map(is_number, names[:50]))
        if needs_cat and len(names) > MOST_LEVELS:
            row = rows[np.isinf(column.numbers[rows])][0]
            return f'{column.at(row)} holds "{tidy(column.cells.cell(row))[:20]}", not a number'
    else:
        values, codes = np.unique(column.numbers[rows], return_inverse=True)
        is_code = LIKE_AN_ID.fullmatch(column.heading) and not (values % 1).any()
        if is_code and len(values) >= FEWEST_GROUPS:
            return "it is an identifier"
        if len(alone.unused) > 1 and _only_counts_rows(column, rows):
            return "it only numbers the rows"
        needs_cat = bool(PART_OF_YEAR.fullmatch(column.heading)) and 2 < values[-1] <= 12
    if not codes.any():
        return "it has the same value on every row"
    if _gives_away(column, codes, alone.y[has_value], rows):
        return GIVES_AWAY
    return Factor(place, column.heading, category=needs_cat)


def _is_time(column: Column) -> bool:
    return column.is_date or is_time_heading(column.heading)


def _only_counts_rows(column: Column, rows: Indices) -> bool:
    steps = np.diff(column.numbers[rows])
    is_counter = len(rows) >= MANY_VALUES and np.array_equal(steps, np.diff(rows))
    return is_counter and not _is_time(column)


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
        has_enough_rows = not column.is_category or RARE_ROWS * count <= len(y)
        return np.array_equal(lowest, highest) and has_enough_rows
    if count < MANY_VALUES or column.is_category:
        return bool(gaps.min() > 0 and gaps.sum() < WIDEST_GAPS * np.ptp(y))
    # A series that only grows follows its time in perfect order, and so does a good calibration.
    return not _is_time(column) and not is_evenly_spaced(np.unique(column.numbers[rows]))


def without(model: Model, places: Collection[int]) -> Model:
    return replace(model, terms=[term for term in model.terms if term[0].column not in places])


def fittable(alone: Table, model: Model) -> tuple[Model, Reasons]:
    """The model with its rare levels lumped, and without the columns that would stop a fit."""
    columns, (is_complete, left_out) = alone.source.columns, _complete_rows(alone, model)
    rows, factors, widths = alone.rows.indices[is_complete], [], {}
    for [factor] in without(model, left_out).terms:
        place, widths[factor.column] = factor.column, 1
        if factor.category or columns[place].is_category:
            sizes = np.bincount(columns[place].levels(rows).codes)
            if least := _rare_below(sizes):
                factor = replace(factor, category=True, lump=least)
            widths[place] = int(np.count_nonzero(sizes >= least)) - (not least)
        factors.append(factor)
    left_out |= {j: "it has only one level that is not rare" for j in widths if not widths[j]}
    room = min(MOST_TERMS / 2, max(len(rows) / ROWS_PER_COEFFICIENT, 2)) - 1
    while sum(widths.values()) > room:
        widest = max(reversed(widths), key=widths.__getitem__)
        left_out[widest], widths[widest] = "there are too few rows for so many coefficients", 0
    model = without(replace(model, terms=[(factor,) for factor in factors]), left_out)
    left_out |= dict.fromkeys(_redundant(alone, model), "the columns before it already tell it")
    return without(model, left_out), left_out


def _complete_rows(alone: Table, model: Model) -> tuple[Mask, Reasons]:
    """The rows that have all values, once the columns that would leave under half are gone."""
    columns, left_out = alone.source.columns, Reasons()
    has_value = {j: columns[j].usable(columns[j].has_words)[0] for j in model.columns}
    needed = [columns[j].cells.is_filled for j in [model.y.column, *model.role_columns]]
    while True:
        complete = alone.rows.pick(np.all([*needed, *has_value.values()], axis=0))
        if complete.mean() >= 0.5 or not has_value:
            return complete, left_out
        blankest = min(has_value, key=lambda j: np.count_nonzero(has_value[j]))
        left_out[blankest] = "with its blanks, most rows would be skipped"
        del has_value[blankest]


def _rare_below(sizes: Indices) -> int:
    """The second argument of LUMP for levels of these sizes, or 0 if none need be merged."""
    least = int(np.clip(np.ceil(RARE_SHARE * sizes.sum()), 2, RARE_ROWS))
    if len(sizes) > MOST_LEVELS:
        least = max(least, int(np.sort(sizes)[-MOST_LEVELS]) + 1)
    return least if np.count_nonzero(sizes < least) > 1 else 0


def _redundant(alone: Table, model: Model) -> list[int]:
    if not model.terms:
        return []
    table = read_model(alone.source, model, yes_no=True)
    try:
        _ = table.design
        aliased = set()
    except CellError:
        aliased = set(aliases_in(table.x, True, list(range(table.x.shape[1]))).columns.tolist())
    terms = [term for term in table.terms.groups if aliased.isdisjoint(term.columns)]
    # Beside its near copy or its own logarithm, a number's effect is that of an impossible row.
    sample = thinned(table.x, MOST_COMPARED)
    ranks = np.array([np.unique_inverse(x)[1] for x in sample.T], float).T
    is_copy = _are_near_copies(sample) | _are_near_copies(ranks)
    terms = [term for term in terms if term.has_levels or not is_copy[term.columns.start]]
    needed = [term.codings[0].factor.column for term in terms]
    return [place for j, place in enumerate(model.columns) if j not in needed]


def _are_near_copies(x: Array) -> Mask:
    """Which columns vary, and follow from those before them nearly without error."""
    triangle = qr_triangle(x - x.mean(axis=0))
    return ~adds_something(triangle, LEAST_OWN_SHARE**0.5) & (np.ptp(x, axis=0) > 0)
