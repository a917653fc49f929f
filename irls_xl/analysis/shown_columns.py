"""Columns of a table as the user gave them, to show beside the results."""

import datetime as dt
import math
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..tables.columns import Column, Source
from ..tables.errors import error_code
from ..tables.models.model import as_typed
from ..tables.spelling import as_date, can_be_date
from .analysis import Analysis

Shown = str | float | bool | dt.datetime
Columns = dict[str, list[Shown]]  # by their headings, with a cell for every row


def columns_and_model(analysis: Analysis, weights: Column | None) -> tuple[Columns, str]:
    """What a report needs to show a table, and to give the formula that fits it again.

    Only the columns that the model uses, since a report is passed on to other people.
    """
    table = analysis.table
    source, model, text = table.source, table.model, table.model.text
    id_place = table.given_ids.place if table.given_ids else None
    ids = [j for j, column in enumerate(source.columns) if column.place == id_place]
    columns = {model.y.column, *model.columns, *model.role_columns, *ids}
    columns |= {j for j, column in enumerate(source.columns) if column is weights}
    categories = [model.columns[factor.column] for factor in table.codes if not factor.calendar]
    names = {*ids, *categories, *model.roles.get("CLUSTER", ())} - {model.y.column}
    shown = columns_as_given(source, columns, names)
    for column in model.named:  # in ". - Name", the formula needs the heading but no cells
        shown.setdefault(source.headings[column], [""] * source.height)

    def stand_in(heading: str, role: str, values: NDArray[Any]) -> str:
        """Ranks give the same standard errors as the values, and do not give those away."""
        ranks = table.rows.spread(np.unique(values, return_inverse=True)[1] + 1.0)[:, 0]
        shown[heading] = ["" if math.isnan(rank) else rank for rank in ranks.tolist()]
        no_predictor = f" - {as_typed(heading)}" if model.has_dot else ""
        return f"{no_predictor} + {role}({as_typed(heading)})"

    # What was found unasked is written out, so that the formula does not have to find it again.
    time, clusters = analysis.time, analysis.clusters
    if time and not time.is_asked:
        if not columns.issuperset(each.place for each in time.inputs):
            text += stand_in(f"order of {time.name}", "TIME", time.times)
        elif time.inputs[0].is_date:
            text += f" + TIME({as_typed(time.name)})"
    if clusters and not clusters.is_asked:
        text += stand_in(f"group by {clusters.name}", "CLUSTER", clusters.codes)
    return shown, text


def columns_as_given(
    source: Source, columns: Collection[int], names: Collection[int] = ()
) -> Columns:
    """In the columns of `names`, text that looks like a number stays text."""
    shown: Columns = {}
    for place in sorted(columns):
        column = source.columns[place]
        heading = column.heading or f"column {place + 1}"
        while heading in shown:
            heading += "_"
        shown[heading] = _cells(column, place in names)
    return shown


def _cells(column: Column, is_name: bool) -> list[Shown]:
    cells: list[Shown] = column.numbers.tolist()
    is_plain = np.isfinite(column.numbers) & (not is_name and not column.is_date)
    for row in np.flatnonzero(~is_plain).tolist():
        value, cell = column.numbers.item(row), column.cells.cell(row)
        is_level = is_name and isinstance(cell, str)
        if column.is_date and value > 0 and can_be_date(value) and not is_level:
            cells[row] = as_date(value)
        elif isinstance(cell, str | bool) and (is_name or not math.isfinite(value)):
            cells[row] = cell.strip() if isinstance(cell, str) else cell
        elif not math.isfinite(value):
            cells[row] = "" if math.isnan(value) else error_code(cell) or str(cell)
    return cells
