"""Predictions from a range of predictors and a range of coefficients."""

import numpy as np

from ...core.algebra.design import predict
from ...core.basics import Array, counted
from ...tables.cells import Cells, Grid, read_grid
from ...tables.errors import VALUE, CellError
from ...tables.reading import read_numbers


def predictions(Rx0: Cells, Rc: Cells, con: bool | None) -> Array | float:
    """Without `con`, the counts say whether there is an intercept."""
    x = read_grid(Rx0, "x")
    height, width = x.height, x.width
    coefficients = _read_coefficients(read_grid(Rc, "the coefficients"), width, con)
    intercepts = (0, 1) if con is None else (int(con),)
    if len(coefficients) - width not in intercepts:
        if width != 1 or len(coefficients) - height not in intercepts:
            raise _mismatch(width, len(coefficients), con)
        x = x.turned()  # one observation, written as a column
    rows, values = read_numbers(x)
    return single_or_array(rows.spread(predict(values, coefficients)))


def single_or_array(values: Array) -> Array | float:
    return float(values[0, 0]) if values.size == 1 else values


def _read_coefficients(grid: Grid, predictors: int, con: bool | None) -> Array:
    """A column for each set of coefficients."""
    height, width = grid.values.shape
    if (height, width, predictors) == (1, 2, 1) and con is None:
        raise CellError(
            VALUE,
            "one row of two numbers may be an intercept and a slope, or a slope and its standard "
            "error. Give con: TRUE for the first, FALSE for the second",
        )
    lone_slope = predictors == 1 and con is False
    if height == 1 and not lone_slope:
        grid = grid.turned()
    values = grid.values
    if values.shape[1] == 2:  # the second column holds standard errors
        values = values[:, :1]
    grid.refuse(~np.isfinite(values))
    return values


def _mismatch(predictors: int, given: int, con: bool | None) -> CellError:
    if con is None:
        needed = f"{predictors + 1} coefficients ({predictors} without an intercept)"
    else:
        needed = f"{counted(predictors + con, 'coefficient')} when con is {str(con).upper()}"
    return CellError(
        VALUE,
        f"x has {counted(predictors, 'predictor')}, which need {needed}, but there are {given}",
    )
