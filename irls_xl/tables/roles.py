"""The columns that a model names with TIME, CLUSTER, COUNT and EXPOSURE."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.basics import Array, Indices, Mask
from .columns import Column
from .dates import first_of_month, months_in
from .errors import NUM, CellError, Report, raise_error
from .models.terms import Input
from .rows import Rows

MOST_COUNT = 1e15  # above this, whole numbers cannot all be told apart


@dataclass(frozen=True)
class Times:
    """A time order, and where new rows have theirs."""

    name: str  # the heading; empty for the rows' own order
    times: Array  # of each used row, in any unit. A date is its serial number
    is_asked: bool  # by TIME in the model, and not found by the rule
    inputs: Sequence[Input] = ()  # one column, or a year and its month; none for the rows' order
    is_dated: bool = True  # otherwise it passes for time only because it is evenly spaced


def rows_with_roles(rows: Rows, roles: Mapping[str, Sequence[Column]]) -> Rows:
    """Skip the rows with a blank in these columns or a count of 0, and refuse bad cells."""
    for role, columns in roles.items():
        if role == "TIME" and columns:
            rows = rows.keeping(has_time(columns, rows.indices))
        elif role == "CLUSTER":
            rows = rows.keeping(has_value(columns[0], rows.indices, columns[0].has_words))
        elif role == "COUNT":
            rows = rows.keeping(_has_count(columns[0], rows.indices))
        elif role == "EXPOSURE":
            rows = rows.keeping(has_exposure(columns[0], rows.indices))
    return rows


def times_in(columns: Sequence[Column], rows: Indices) -> Array:
    """A column's numbers, or the dates that a year makes with its month or quarter."""
    first = columns[0].numbers[rows]
    if len(columns) == 1:
        return first
    months = months_in(columns[1].heading, *columns[1].cells.distinct(rows))
    is_time = np.isfinite(months) & (first >= 1) & (first <= 9999) & (first == np.floor(first))
    times = np.full(len(rows), np.nan)
    times[is_time] = first_of_month(first[is_time].astype(int), months[is_time].astype(int))
    return times


def has_value(
    column: Column, rows: Indices, as_names: bool = False, report: Report = raise_error
) -> Mask:
    present, is_bad = column.usable(as_names)
    for row in rows[is_bad[rows]].tolist():
        report(row, column.complaint(row))
    return present[rows]


def has_time(columns: Sequence[Column], rows: Indices, report: Report = raise_error) -> Mask:
    present = has_value(columns[0], rows, report=report)
    if len(columns) == 1:
        return present
    is_time = np.isfinite(times_in(columns, rows))
    for row in rows[present & ~is_time & ~np.isnan(columns[1].numbers[rows])].tolist():
        cause = "is no month or quarter of a year, which a TIME of two columns needs"
        report(row, CellError(NUM, f"{columns[1].at(row)} {cause}"))
    return is_time


def has_exposure(column: Column, rows: Indices, report: Report = raise_error) -> Mask:
    present, values = has_value(column, rows, report=report), column.numbers[rows]
    for row in rows[present & (values <= 0)].tolist():
        report(row, column.bad_number(row, "an exposure must be above 0"))
    return present & (values > 0)


def _has_count(column: Column, rows: Indices) -> Mask:
    present, values = has_value(column, rows), column.numbers[rows]
    if len(wrong := rows[present & ((values < 0) | (values != np.floor(values)))]):
        raise column.bad_number(wrong[0], "a count must be a whole number of 0 or more")
    if len(wrong := rows[present & (values > MOST_COUNT)]):
        raise column.bad_number(wrong[0], f"a count can be at most {MOST_COUNT:g}")
    return present & (values > 0)
