"""Predictions from a range of predictors and a range of coefficients."""

import numpy as np

from ..core.basics import Array
from ..core.design import predict
from .cells import Cells, Grid, read_grid
from .errors import VALUE, CellError
from .table import find_rows


def predictions(Rx0: Cells, Rc: Cells) -> Array | float:
    x, coefficients = read_grid(Rx0, "x"), _read_coefficients(Rc)
    height, width = x.values.shape
    if len(coefficients) - width not in (0, 1):
        if width != 1 or len(coefficients) - height not in (0, 1):
            raise CellError(
                VALUE,
                f"x has {width} predictors, which need {width + 1} coefficients "
                f"({width} without an intercept), but there are {len(coefficients)}",
            )
        x = x.transposed()
    return single_or_array(predict_rows(x, coefficients))


def predict_rows(x: Grid, coefficients: Array) -> Array:
    rows = find_rows([x])
    return rows.spread(predict(rows.pick(x.values), coefficients))


def single_or_array(values: Array) -> Array | float:
    return float(values[0, 0]) if values.size == 1 else values


def _read_coefficients(Rc: Cells) -> Array:
    grid = read_grid(Rc, "the coefficients")
    if len(grid.values) == 1:
        grid = grid.transposed()
    if grid.values.shape[1] > 2:
        raise CellError(VALUE, "the coefficients must be a row, a column, or two columns")
    grid.refuse(~np.isfinite(grid.values[:, :1]))  # a second column holds standard errors
    return grid.values[:, 0]
