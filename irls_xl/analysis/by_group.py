"""One fit for each group, in one table."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..tables.columns import Column, Source, on_merging, positions
from ..tables.errors import NUM, VALUE, CellError, cell_errors, remember
from ..tables.headings import listed
from ..tables.new_rows import read_new
from ..tables.spelling import tidy
from ..tables.table import Table
from .analysis import Settings, analyse
from .findings import Lines
from .predicting import PREDICTION_COLUMNS, Predictions, predictions_of
from .remarks import gravest_on_errors, in_one_cell

PARTS = "coeff", "std err", "p-value"


class Group(NamedTuple):
    name: str | float
    table: Table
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
    for code in first_rows.argsort().tolist():
        note = ""
        if spellings := [each for each in merged if each.casefold() == names[code].casefold()]:
            heading = column.heading or "Group"
            cure = f"To keep them apart, give the groups as EXACT({heading}), with a model."
            note = f"{on_merging(heading, spellings)} {cure}"
        part = table.of_rows(members[code])
        if part.codes:  # a level that the group lacks costs it that coefficient alone
            part = part.without_redundant_levels(in_group=True)
        yield Group(table.id_of(named[first_rows[code]]), part, note)


def group_lines(table: Table, settings: Settings) -> Lines:
    """A group that has no fit gets errors in its own line, and the reason as its remark."""
    names = table.names
    headings = [f"{name} {part}" for name in names for part in PARTS]
    lines: Lines = [["group", "rows used", *headings, "remark"]]
    for group, part, note in groups_of(table):
        numbers = np.full((len(names), len(PARTS)), math.nan)
        try:
            with cell_errors():
                analysis = analyse(part, settings)
                for term in analysis.estimates(0.05):
                    numbers[names.index(term.name)] = term.coefficient, term.std_err, term.p
                remark = " ".join([*_on_levels(part, table), gravest_on_errors(analysis)])
        except CellError as error:
            remember(CellError(NUM, error.message))
            remark = error.sentence
        remark = in_one_cell(f"{note} {remark}".strip())
        lines.append([group, part.observations, *numbers.ravel().tolist(), remark])
    return lines


def group_predictions(
    table: Table, settings: Settings, source: Source, ids: Column, level: float
) -> Predictions:
    """Each row of `source` from the fit of its own group, which `ids` names."""
    assert table.given_ids is not None
    new, groups = read_new(table.terms, source, table.time), list(groups_of(table))
    rows = new.rows.indices[ids.cells.is_filled[new.rows.indices]]
    exact = table.given_ids.cells.is_categorical
    names, codes, _ = ids.levels(rows, exact)
    values = np.full((source.height, len(PREDICTION_COLUMNS)), math.nan)
    problems, captions = dict(new.problems), []
    for code, place in enumerate(positions(names, [tidy(g.name) for g in groups], exact)):
        members = rows[codes == code]
        try:
            if place < 0:
                raise CellError(VALUE, "the fitted rows never had it")
            with cell_errors():
                analysis = analyse(groups[place].table, settings)
                own = analysis.read_new(source.of_rows(members))
                predictions = predictions_of(analysis, own, level)
            values[members] = own.rows.spread(predictions.values)
            causes = {int(members[row]): error.message for row, error in own.problems.items()}
            captions.append(predictions.caption)
        except CellError as error:
            causes = dict.fromkeys(members.tolist(), error.message)
        for row, cause in causes.items():
            problems[row] = CellError(NUM, f'in the group "{names[code][:40]}", {cause}')
    is_predicted = ~np.isnan(values[new.rows.indices, 0])
    new = new.keeping(is_predicted, problems)
    caption = max(captions, key=len, default="Predictions")  # the one with a caution, if any has
    return Predictions(new, values[new.rows.indices], level, caption)


def _on_levels(part: Table, whole: Table) -> Iterator[str]:
    """Why a group lacks some coefficients, and what its others then mean."""
    lacking = set(whole.names) - set(part.names)
    if not lacking:
        return
    for coding in {c.factor: c for term in whole.terms.groups for c in term.codings}.values():
        if coding.levels:
            present = np.unique(part.codes[coding.factor])
            base, first = coding.names[0], coding.names[present[0]]
            if present[0] and base not in whole.names:
                lacking.discard(first)
                yield f'This group has no "{base}", so "{first}" is its base for comparisons.'
    rows = whole.rows.indices.searchsorted(part.rows.indices)
    names = list(zip(whole.terms.names, np.count_nonzero(whole.x[rows], axis=0), strict=True))
    if absent := [name for name, is_there in names if name in lacking and not is_there]:
        yield f"This group has no rows with {listed(absent, 4)}."
    if redundant := [name for name, is_there in names if name in lacking and is_there]:
        yield f"Left out here as redundant: {listed(redundant, 4)}."
