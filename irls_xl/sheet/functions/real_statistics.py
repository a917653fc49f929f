"""The worksheet functions that take their names and arguments from Real Statistics."""

import math
from dataclasses import replace

import numpy as np

from ...analysis.analysis import Analysis, Settings
from ...analysis.cache import analysis_of
from ...analysis.glm import analyse
from ...core.algebra.design import predict
from ...core.basics import Array, counted
from ...core.families import Lad, Normal
from ...core.families.family import Family
from ...core.inference.resampling import DEFAULT_SEED
from ...tables.cells import Cells, Grid, read_grid
from ...tables.errors import DIV0, VALUE, CellError
from ...tables.reading import read_numbers, read_table
from ...tables.table import Table
from ..arguments import make_family
from ..declare import worksheet_function

XY = "A4:B14, C4:C14"


@worksheet_function("m x 1", XY)
def LADRegCoeff(Rx: Cells, Ry: Cells, con: bool = True, iter: int | None = None) -> Array:
    """Least absolute deviations (LAD) coefficients, intercept first. Without iter: the exact
    minimum. With iter: the result of that many IRLS passes; 25 matches the default of
    LADRegWeights and the Real Statistics recipe."""
    return coefficient_column(read_table(Rx, Ry, con=con), Lad(), iter)


@worksheet_function("n x 1", f"{XY}, TRUE, 3", per_row=True)
def LADRegWeights(Rx: Cells, Ry: Cells, con: bool = True, iter: int = 25) -> Array:
    """The weights 1/|residual| that LAD pass iter is fitted with. The default is pass 25, not
    the exact minimum that LADRegCoeff returns, because the weights at the minimum are infinite."""
    return _weights(read_table(Rx, Ry, con=con), Lad(), iter)


@worksheet_function("m x 2, or m x 1", f"{XY}, A4:A14")
def WRegCoeff(Rx: Cells, Ry: Cells, Rw: Cells, con: bool = True, se: bool = True) -> Array:
    """Weighted least squares: the coefficients, intercept first, and their standard errors."""
    return _least_squares(read_table(Rx, Ry, Rw, con), se)


@worksheet_function("one value for each row of Rx0", "A4:B6, {10;4;3}", per_row=True)
def RegPredC(Rx0: Cells, Rc: Cells, con: bool | None = None) -> Array | float:
    """The prediction for each row of Rx0 from the coefficients Rc. Without con, the first is the
    intercept if there is one coefficient more than there are predictors."""
    return _predictions(Rx0, Rc, con)


@worksheet_function("one value for each row of Rx0", "A4:B4, {10;4;3}", per_row=True)
def RegPredCC(Rx0: Cells, Rc: Cells, con: bool | None = None) -> Array | float:
    """The same as RegPredC: the prediction for each row of Rx0 from the coefficients Rc."""
    return _predictions(Rx0, Rc, con)


@worksheet_function("m x 1", XY)
def LADRegCoeffSE(
    Rx: Cells,
    Ry: Cells,
    con: bool = True,
    iter: int | None = None,
    nboots: int | None = None,
    seed: int = DEFAULT_SEED,
) -> Array:
    """Standard errors of the LAD coefficients, for independent rows unless a model says
    otherwise. With nboots: their standard deviation over that many resamples. A recalculation does
    not change them."""
    return _errors(read_table(Rx, Ry, con=con), Settings(Lad(), iter, nboots, seed))


@worksheet_function("m x 1", f"{XY}, TRUE, 1.5")
def LpRegCoeff(
    Rx: Cells, Ry: Cells, con: bool = True, p: float = 1, iter: int | None = None
) -> Array:
    """The coefficients that minimise the sum of |residual|^p, intercept first. With iter: the
    result of that many IRLS passes."""
    return coefficient_column(read_table(Rx, Ry, con=con), make_family("lp", p), iter)


@worksheet_function("n x 1", f"{XY}, TRUE, 1.5", per_row=True)
def LpRegWeights(Rx: Cells, Ry: Cells, con: bool = True, p: float = 1, iter: int = 25) -> Array:
    """The weights |residual|^(p-2) that Lp pass iter is fitted with."""
    return _weights(read_table(Rx, Ry, con=con), make_family("lp", p), iter)


@worksheet_function("m x 1", f"{XY}, TRUE, 1.5, , 100")
def LpRegCoeffSE(
    Rx: Cells,
    Ry: Cells,
    con: bool = True,
    p: float = 1,
    iter: int | None = None,
    nboots: int | None = None,
    seed: int = DEFAULT_SEED,
) -> Array:
    """Standard errors of the Lp coefficients, for independent rows unless a model says
    otherwise. With nboots: their standard deviation over that many resamples. A recalculation does
    not change them."""
    settings = Settings(make_family("lp", p), iter, nboots, seed)
    return _errors(read_table(Rx, Ry, con=con), settings)


@worksheet_function("m x 2", XY)
def RegCoeff(Rx: Cells, Ry: Cells, con: bool = True) -> Array:
    """Least squares: the coefficients, intercept first, and their standard errors."""
    return _least_squares(read_table(Rx, Ry, con=con), se=True)


@worksheet_function("m x 2", XY)
def Reg0Coeff(Rx: Cells, Ry: Cells) -> Array:
    """Least squares without an intercept: the coefficients and their standard errors."""
    return _least_squares(read_table(Rx, Ry, con=False), se=True)


@worksheet_function("one value", f"{XY}, A4:A14")
def WRSquare(Rx: Cells, Ry: Cells, Rw: Cells) -> float:
    """R squared of the weighted least-squares fit with an intercept."""
    share = Analysis(read_table(Rx, Ry, Rw), Settings(Normal())).pseudo_r_squared
    if math.isnan(share):
        raise CellError(DIV0, "y is constant, so there is no variation to explain")
    return share


def coefficient_column(table: Table, family: Family, iterations: int | None) -> Array:
    return analyse(table, Settings(family, iterations)).fit.coefficients[:, None]


def _weights(table: Table, family: Family, number: int) -> Array:
    return table.rows.spread(Analysis(table, Settings(family, number)).fit.weights)


def _least_squares(table: Table, se: bool) -> Array:
    analysis = Analysis(table, Settings(Normal(), errors="classical"))
    if not se:
        return analysis.fit.coefficients[:, None]
    return np.column_stack([analysis.fit.coefficients, analysis.covariance.errors])


def _errors(table: Table, settings: Settings) -> Array:
    return analysis_of(table, replace(settings, searches=False)).covariance.errors[:, None]


def _predictions(Rx0: Cells, Rc: Cells, con: bool | None) -> Array | float:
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
