"""Turn a range, as a host sends it, into cells.

The VBA labels what it has done to an argument for the trip through COM. Users' .xlsm files carry
that VBA, so the labels never change.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ..tables.cells import Cells, MostlyNumbers
from ..tables.spelling import BLANK

MANY_CELLS = 200  # a smaller range gains nothing from packing
OFFSET_OF_1904 = 1462  # days


def without_date_system(arguments: tuple[Any, ...]) -> tuple[list[Any], int]:
    """The arguments, and the offset of the workbook's serial dates, which the first one carries."""
    match arguments:
        case (("from 1904", (first,)), *others):
            return [first, *others], OFFSET_OF_1904
    return list(arguments), 0


def as_range(argument: Any) -> Any:
    """The cells that the formula gave. No range or array constant has a text beside an array."""
    match argument:
        case ("packed", height, tuple() as numbers, tuple() as places, tuple() as others):
            by_column = np.fromiter(numbers, float, len(numbers)).reshape(-1, height)
            return MostlyNumbers(by_column.T, dict(zip(places[1:], others[1:], strict=True)))
        case ("shortened", height, tuple() as top):
            return _lengthened(_as_mostly_numbers(as_range(top)), height)
        case ("dated", tuple() as columns, tuple() as cells):
            return with_dates(as_range(cells), columns)
        case (first, *_) if not isinstance(first, tuple | list):
            return (argument,)  # VBA holds an array constant such as {1,2,3} as a flat list
    return argument


def with_dates(cells: Cells, columns: Iterable[int]) -> Cells:
    """`columns` are formatted as dates. They count from 1, and a 0 among them is no column."""
    dates = [column - 1 for column in columns if column]
    return replace(_as_mostly_numbers(cells), dates=dates) if dates else cells


def _as_mostly_numbers(cells: Cells) -> MostlyNumbers:
    if isinstance(cells, MostlyNumbers):
        return cells
    by_column = (cell for column in zip(*cells, strict=True) for cell in column)
    return MostlyNumbers(np.zeros((len(cells), len(cells[0]))), dict(enumerate(by_column)))


def _lengthened(top: MostlyNumbers, height: int) -> MostlyNumbers:
    """These rows, with blank ones below them."""
    top_height, width = top.numbers.shape
    numbers = np.full((height, width), BLANK)
    numbers[:top_height] = top.numbers
    others = {}
    for place, cell in top.others.items():
        column, row = divmod(place, top_height)
        others[column * height + row] = cell
    return MostlyNumbers(numbers, others)
