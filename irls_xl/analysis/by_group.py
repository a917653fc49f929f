"""One fit for each group, in one table."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..core.basics import Array, FitError, Indices
from ..tables.columns import on_merging
from ..tables.errors import NUM, CellError, remember
from ..tables.headings import listed
from ..tables.table import Table
from .analysis import Settings
from .glm import analyse
from .remarks import gravest_on_errors, in_one_cell
from .report import Lines

PARTS = "coeff", "std err", "p-value"


class Group(NamedTuple):
    name: str | float
    table: Table
    columns: Indices  # which of the whole table's columns of x it has
    note: str  # on its name


def groups_of(table: Table) -> Iterator[Group]:
    """By the table's ids, in order of first appearance. All have the whole table's terms.

    A row with a blank is in no group, and a group stays even if none of its rows can be used.
    """
    column, rows = table.given_ids, table.rows
    assert column is not None
    is_named = column.cells.is_filled
    named = np.setdiff1d(np.arange(rows.span.start, rows.span.stop), rows.summary).astype(np.intp)
    named = named[is_named[named]]
    names, codes, merged = column.levels(named)
    code_of_row = np.full(rows.count, -1)
    code_of_row[named] = codes
    used = rows.pick(code_of_row)
    order = used.argsort(kind="stable")
    members = np.split(order, used[order].searchsorted(range(len(names))))[1:]
    first_rows = np.unique(codes, return_index=True)[1]
    is_level = np.zeros(table.x.shape[1], bool)
    for term in table.terms.groups:
        is_level[term.columns] = any(coding.levels for coding in term.codings)
    for code in first_rows.argsort().tolist():
        # A level that the group lacks costs it that coefficient alone.
        columns = np.flatnonzero(table.x[members[code]].any(axis=0) | ~is_level)
        note = ""
        if spellings := [each for each in merged if each.casefold() == names[code].casefold()]:
            heading = column.heading or "Group"
            cure = f"To keep them apart, give the groups as EXACT({heading}), with a model."
            note = f"{on_merging(heading, spellings)} {cure}"
        part = table.of_rows(members[code]).keeping(columns)
        yield Group(table.id_of(named[first_rows[code]]), part, columns, note)


def group_lines(table: Table, settings: Settings) -> Lines:
    """A group that has no fit gets errors in its own line, and the reason as its remark."""
    headings = [f"{name} {part}" for name in table.names for part in PARTS]
    lines: Lines = [["group", "rows used", *headings, "remark"]]
    for group in groups_of(table):
        numbers = np.full((len(table.names), len(PARTS)), math.nan)
        try:
            remark = _fill(numbers, group, table, settings)
        except (CellError, FitError) as error:
            remark = error.message if isinstance(error, CellError) else str(error)
            remember(CellError(NUM, remark))
            remark = f"{remark[:1].upper()}{remark[1:]}."
        except np.linalg.LinAlgError:
            remark = "The numbers are too extreme to calculate with."
        remark = in_one_cell(f"{group.note} {remark}".strip())
        lines.append([group.name, group.table.observations, *numbers.ravel().tolist(), remark])
    return lines


def _fill(numbers: Array, group: Group, whole: Table, settings: Settings) -> str:
    """Put the group's results into `numbers`, and return its remark."""
    analysis, first = analyse(group.table, settings), int(whole.intercept)
    tests = analysis.t_tests(0.05)
    places = [*range(first), *(first + group.columns)]
    numbers[places] = np.column_stack([analysis.fit.coefficients, tests.errors, tests.p])
    if len(places) < len(numbers):
        absent = [name for j, name in enumerate(whole.names) if j not in places]
        return f"This group has no rows with {listed(absent, 4)}."
    return gravest_on_errors(analysis)
