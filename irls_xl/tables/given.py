"""Columns of a table as the user gave them, to show beside the results."""

import datetime as dt
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cells import DAY_ZERO
from .dates import date_columns
from .errors import error_code
from .headings import columns_named
from .models.model import Model
from .models.tokens import Token, as_typed, names_in
from .source import Source
from .table import Table

Shown = str | float | bool | dt.datetime


@dataclass(frozen=True)
class Given:
    """What a report needs to show a table, and to give the formula that fits it again."""

    source: str  # such as "the file sales.csv"
    columns: dict[str, list[Shown]]  # by their headings, with a cell for every row
    model: str
    weights: str  # their heading, if there are any


def given_of(
    source_name: str,
    source: Source,
    model: Model,
    tokens: list[Token],
    table: Table,
    weights: Sequence[int] = (),
    ids: Sequence[int] = (),
) -> Given:
    """Only the columns that the model uses, since a report is passed on to other people.

    `tokens` are those of the model, if it was typed.
    """
    headings = source.headings
    roles = [column for column in model.roles.values() if column is not None]
    columns = {model.y.column, *model.columns, *roles, *weights, *ids}
    categories = [model.columns[factor.column] for factor in table.codes if not factor.calendar]
    names = {*ids, *categories, model.roles.get("CLUSTER")}
    shown = columns_as_given(source, columns, names - {model.y.column})
    # In ". - Name", the formula needs the heading but none of the cells.
    for name in names_in(tokens):
        for column in columns_named(name, headings):
            shown.setdefault(headings[column], [""] * table.rows.count)
    text = _text_of(tokens) or _plain_model(model, headings)

    def add_stand_in(heading: str, role: str, values: NDArray[Any]) -> str:
        """Ranks give the same standard errors as the values, and do not give those away."""
        ranks = table.rows.spread(np.unique(values, return_inverse=True)[1] + 1.0)[:, 0]
        shown[heading] = ["" if math.isnan(rank) else rank for rank in ranks.tolist()]
        has_dot = any(token.text == "." for token in tokens)
        no_predictor = f" - {as_typed(heading)}" if has_dot else ""
        return f"{no_predictor} + {role}({as_typed(heading)})"

    # What was found unasked is written out, so that the formula does not have to find it again.
    time, clusters = table.time, table.clusters
    if time and not time.is_asked:
        if time.name not in [headings[column] for column in columns]:
            text += add_stand_in(f"order of {time.name}", "TIME", time.times)
        elif source.is_date(headings.index(time.name)):
            text += f" + TIME({as_typed(time.name)})"
    if clusters and not clusters.is_asked:
        text += add_stand_in(f"group by {clusters.name}", "CLUSTER", clusters.codes)
    return Given(source_name, shown, text, headings[weights[0]] if weights else "")


def _text_of(tokens: list[Token]) -> str:
    parts = []
    for kind, text, _ in tokens:
        if kind == "bracketed":
            text = as_typed(text)
        elif kind == "quoted":
            text = "'{}'".format(text.replace("'", "''"))
        elif kind == "sign" and text in ("~", "+", "-", "*"):
            text = f" {text} "
        parts.append(text)
    return "".join(parts)


def _plain_model(model: Model, headings: list[str]) -> str:
    predictors = " + ".join(as_typed(headings[column]) for column in model.columns)
    return f"{as_typed(headings[model.y.column])} ~ {predictors}"


def columns_as_given(
    source: Source, columns: Collection[int], names: Collection[int | None] = ()
) -> dict[str, list[Shown]]:
    """By their headings. In the columns of `names`, text that looks like a number stays text."""
    shown: dict[str, list[Shown]] = {}
    for column in sorted(columns):
        heading = source.headings[column] or f"column {column + 1}"
        while heading in shown:
            heading += "_"
        shown[heading] = _cells(source, column, column in names)
    return shown


def _cells(source: Source, column: int, is_name: bool) -> list[Shown]:
    grid = source.grid([column])
    values = grid.values[:, 0]
    filled = np.flatnonzero(np.isfinite(values))
    is_date = bool(len(filled)) and (
        source.is_date(column)
        or bool(date_columns(grid, [source.headings[column]], int(filled[0])))
    )
    cells: list[Shown] = []
    for row, value in enumerate(values.tolist()):
        if math.isnan(value):
            cells.append("")
        elif is_date and 0 < value < 2_958_466:  # the last date that a sheet can show
            cells.append(DAY_ZERO + dt.timedelta(days=value))
        elif math.isinf(value):
            cell = grid.cell(row, 0)
            cells.append(error_code(cell) or str(cell).strip())
        elif is_name and isinstance(cell := grid.cell(row, 0), str | bool | np.bool_):
            cells.append(cell.strip() if isinstance(cell, str) else bool(cell))
        else:
            cells.append(value)
    return cells
