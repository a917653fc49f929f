"""The functions of x alone that Real Statistics' example sheets use beside its regressions."""

import numpy as np

from ...analysis.findings import Lines
from ...core.algebra.least_squares import inverse_root
from ...core.basics import Array, length, mean
from ...tables.cells import Grid, check_size, read_grid
from ...tables.errors import NUM, CellError
from ...tables.reading import read_numbers, read_predictors
from ...tables.spelling import is_text
from ..arguments import Arguments
from ..declare import worksheet_function


@worksheet_function("Rx", "Rx with one more column", "A4:B6", per_row=True)
def DESIGN(given: Arguments) -> Array:
    """The design matrix: Rx with a column of ones in front."""
    rows, values = read_numbers(read_grid(given.Rx, "x"))
    return rows.spread(np.column_stack([np.ones(len(values)), values]))


@worksheet_function("R1, R2", "the columns of R1, then those of R2", "A4:A6, C4:C6", per_row=True)
def MERGE(given: Arguments) -> Array | Lines:
    """Two ranges side by side, such as predictors that are not next to each other. Text stays
    text, and the shorter range is filled up with blanks."""
    left, right = read_grid(given.R1, "R1"), read_grid(given.R2, "R2")
    shape = max(left.height, right.height), left.width + right.width
    check_size(*shape, "the result")
    values = np.full(shape, np.nan)
    values[: left.height, : left.width] = left.values
    values[: right.height, left.width :] = right.values
    texts = _texts(left, 0) | _texts(right, left.width)
    if not texts:
        return values
    lines = values.tolist()
    for (row, column), text in texts.items():
        lines[row][column] = text
    return lines


@worksheet_function("Rx", "n x 1", "A4:B14", per_row=True)
def LEVERAGE(given: Arguments) -> Array:
    """Each row's leverage: the diagonal of the hat matrix, with an intercept."""
    table = read_predictors(given.Rx)
    return table.rows.spread(table.design.leverage)


@worksheet_function("Rx, j", "one value", "A4:B14, 1")
def VIF(given: Arguments) -> float:
    """The variance inflation factor of predictor j: 1 / (1 - R squared), where R squared is that
    of its regression on the other predictors."""
    return _inflation(given)


@worksheet_function("Rx, Rw, j", "one value", "A4:B14, C4:C14, 1")
def WVIF(given: Arguments) -> float:
    """The variance inflation factor of predictor j in a weighted regression."""
    return _inflation(given)


def _texts(grid: Grid, first_column: int) -> dict[tuple[int, int], str]:
    """Every text by its place in the result, even one that reads as a number, such as "007"."""
    texts = {}
    for column in range(grid.width):
        cells = grid.column(column, 0)
        has_text = cells.rows_with([*map(is_text, cells.texts)])
        for row in np.flatnonzero(has_text | np.isinf(grid.values[:, column])).tolist():
            if not is_text(cells.cell(row)):
                raise grid.complaint(row, column)
            texts[row, first_column + column] = str(cells.cell(row))
    return texts


def _inflation(given: Arguments) -> float:
    """The coefficient's variance, over what it would be without the other predictors."""
    table, j = read_predictors(given.Rx, given.Rw), given.j
    if j > table.x.shape[1]:
        raise CellError(NUM, f"j is {j}, but there are only {table.x.shape[1]} predictors")
    design = table.design
    weights, x = design.weights.row, design.x[:, j - 1]
    root = design.changes(inverse_root(design, weights))
    return float(length(root[:, j]) * length(np.sqrt(weights) * (x - mean(x, weights)))) ** 2
