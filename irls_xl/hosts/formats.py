"""Add to a range's cells what only its host can see: which columns are formatted as dates."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..tables.cells import Cells, MostlyNumbers


def with_dates(cells: Cells, columns: Iterable[int]) -> Cells:
    """`columns` count from 1. VBA cannot send an empty list, so a 0 among them is no column."""
    dates = [column - 1 for column in columns if column]
    return replace(as_mostly_numbers(cells), dates=dates) if dates else cells


def as_mostly_numbers(cells: Cells) -> MostlyNumbers:
    if isinstance(cells, MostlyNumbers):
        return cells
    by_column = (cell for column in zip(*cells, strict=True) for cell in column)
    return MostlyNumbers(np.zeros((len(cells), len(cells[0]))), dict(enumerate(by_column)))
