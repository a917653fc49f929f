"""The part of a sheet's table that its user can see. Nothing else may reach a report."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from ..books.kit.area import Area
from ..core.basics import Indices
from ..tables.cells import Cells, Grid, read_grid
from ..tables.source import Source, read_source

TABLE = "the table"


@dataclass(frozen=True)
class VisibleTable:
    grid: Grid
    row_numbers: Indices  # in the sheet, from 1
    column_numbers: Indices
    address: str  # of the whole table
    hidden_rows: int
    hidden_columns: int

    def source(self, names: Collection[str]) -> Source:
        """Its messages name a cell by its address. `names` are some of the headings."""
        source = read_source(self.grid, TABLE, names)

        def grid(columns: list[int]) -> Grid:
            def place(row: int, j: int) -> str:
                cell = Area(
                    int(self.row_numbers[row]) - 1, int(self.column_numbers[columns[j]]) - 1
                )
                return f'cell {cell} (under "{source.headings[columns[j]]}")'

            return replace(source.grid(columns), place=place)

        return replace(source, grid=grid)


def visible_table(
    cells: Cells,
    sheet: str,
    top: int,
    left: int,
    hidden_rows: Collection[int],
    hidden_columns: Collection[int],
    serial_offset: int,
) -> VisibleTable:
    """`top` and `left` are places in the sheet, and what is hidden has places in the table.

    All count from 1. The dates move to the usual date system, which is that of the report.
    """
    whole = read_grid(cells, TABLE)
    height, width = whole.values.shape
    rows, columns = _places_without(hidden_rows, height), _places_without(hidden_columns, width)
    dates = [j for j, column in enumerate(columns) if column in whole.dates]
    values = whole.values[np.ix_(rows, columns)]
    values[:, dates] += serial_offset

    def cell(i: int, j: int) -> object:
        if j in dates and np.isfinite(values[i, j]):
            return float(values[i, j])
        return whole.cell(rows[i], columns[j])

    return VisibleTable(
        Grid(values, cell, whole.place, dates=dates),
        row_numbers=top + np.array(rows, np.intp),
        column_numbers=left + np.array(columns, np.intp),
        address=f'{Area(top - 1, left - 1, height, width)} on the sheet "{sheet}"',
        hidden_rows=height - len(rows),
        hidden_columns=width - len(columns),
    )


def _places_without(hidden: Collection[int], count: int) -> list[int]:
    """They count from 0, while `hidden` counts from 1."""
    return sorted(set(range(count)) - {place - 1 for place in hidden})
