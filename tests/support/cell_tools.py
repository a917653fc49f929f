"""What the tests of tables in cells share."""

import csv

import numpy as np
import pytest
from tools import FILES

import irls_xl as xl

HOMES = [
    ["ID", "Floor area", 2024.0, "Region", "Price", "Owner", "w"],
    [11, 50, 3, "South", 110, "Ames", 1],
    [12, 60, 1, " north", 150, "Bell", 2],
    [13, 70, 3, "SOUTH ", 140, "Cole", 1],
    [14, 80, 1, "North", 210, "Dunn", 3],
    [15, 90, 10, "East", 170, "Eddy", 1],
    [16, 95, 10, "East", 200, "Ford", 1],
    [17, 99, 1, "South", 230, "Gray", 0],
]


def fails(code, message, function, *arguments):
    with pytest.raises(xl.CellError, match=message) as raised:
        function(*arguments)
    assert raised.value.code == code
    assert isinstance(raised.value, ValueError)


def changed(rows, row, column, cell):
    rows = [list(line) for line in rows]
    rows[row][column] = cell
    return rows


def cells_of(name):
    with (FILES / name).open(newline="") as file:
        return list(csv.reader(file))


def with_ones(x, con=True):
    return np.column_stack([np.ones(len(x)), x]) if con else x


def columns(*indexes, rows=HOMES):
    return [[row[index] for index in indexes] for row in rows]
