"""Undo what the VBA does to an argument for the trip through COM."""

from typing import Any

import numpy as np

from ...tables.cells import MostlyNumbers
from ...tables.spelling import BLANK
from ..formats import as_mostly_numbers, with_dates

MANY_CELLS = 200  # a smaller range gains nothing from packing
PACKED = "packed"
SHORTENED = "shortened"
DATED = "dated"
FROM_1904 = "from 1904"
OFFSET_OF_1904 = 1462  # days


def without_date_system(arguments: tuple[Any, ...]) -> tuple[list[Any], int]:
    """The arguments, and the offset of the workbook's serial dates, which the first one carries."""
    match arguments:
        case ((label, (first,)), *others) if label == FROM_1904:
            return [first, *others], OFFSET_OF_1904
    return list(arguments), 0


def as_range(argument: Any) -> Any:
    """The cells that the formula gave. No range or array constant has a text beside an array."""
    match argument:
        case (label, _, tuple(), tuple(), tuple()) if label == PACKED:
            return _unpacked(argument)
        case (label, height, tuple() as top) if label == SHORTENED:
            return _lengthened(as_mostly_numbers(as_range(top)), height)
        case (label, tuple() as columns, tuple() as cells) if label == DATED:
            return with_dates(as_range(cells), columns)
        case (first, *_) if not isinstance(first, tuple | list):
            return (argument,)  # VBA holds an array constant such as {1,2,3} as a flat list
    return argument


def _unpacked(packed: tuple[Any, ...]) -> MostlyNumbers:
    _, height, numbers, places, others = packed
    by_column = np.fromiter(numbers, float, len(numbers)).reshape(-1, height)
    return MostlyNumbers(by_column.T, dict(zip(places[1:], others[1:], strict=True)))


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
