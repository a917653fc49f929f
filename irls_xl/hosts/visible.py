"""The part of a sheet's table that its user can see. Nothing else may reach a report."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from ..books.kit.area import Area
from ..core.basics import Indices
from ..tables.cells import CellColumn, Cells, Grid, read_grid
from ..tables.columns import Source, read_source
from ..tables.reading import TABLE


@dataclass(frozen=True)
class VisibleTable:
    grid: Grid
    row_numbers: Indices  # in the sheet, from 1
    column_numbers: Indices
    address: str  # of the whole table
    hidden_rows: int
    hidden_columns: int

    def source(self, names: Sequence[str]) -> Source:
        """Its messages name a cell by its address. `names` are some of the headings."""
        source, columns = read_source(self.grid, names), []
        for number, column in zip(self.column_numbers.tolist(), source.columns, strict=True):
            place = f'cell {xl_col_to_name(number - 1)}{{row}} (under "{column.heading}")'
            columns.append(replace(column, place=place, row_numbers=self.row_numbers))
        return replace(source, columns=columns, row_numbers=self.row_numbers)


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
    height, width = whole.height, whole.width
    rows, columns = _places_without(hidden_rows, height), _places_without(hidden_columns, width)

    def column(j: int, start: int) -> CellColumn:
        cells = whole.column(columns[j], [*rows, height][start]).of_rows(np.array(rows, np.intp))
        return replace(cells, stored=cells.stored + serial_offset) if cells.is_date else cells

    return VisibleTable(
        Grid(TABLE, len(rows), len(columns), lambda i, j: whole.cell(rows[i], columns[j]), column),
        row_numbers=top + np.array(rows, np.intp),
        column_numbers=left + np.array(columns, np.intp),
        address=f'{Area(top - 1, left - 1, height, width)} on the sheet "{sheet}"',
        hidden_rows=height - len(rows),
        hidden_columns=width - len(columns),
    )


def _places_without(hidden: Collection[int], count: int) -> list[int]:
    """They count from 0, while `hidden` counts from 1."""
    return sorted(set(range(count)) - {place - 1 for place in hidden})
