"""The worksheet functions that take their names and arguments from Real Statistics."""

import math
from dataclasses import replace

import numpy as np

from ...analysis.analysis import Analysis, Settings, analyse
from ...analysis.cache import analysis_of
from ...analysis.findings import Lines
from ...core.algebra.design import inverse_root, predict
from ...core.basics import Array, counted, length, mean
from ...core.families import Family, Lad, Normal
from ...tables.cells import Cells, Grid, check_size, read_grid
from ...tables.errors import DIV0, NUM, VALUE, CellError
from ...tables.reading import read_numbers, read_predictors
from ...tables.spelling import is_text
from ...tables.table import Table
from ..arguments import Arguments, make_family
from ..declare import worksheet_function

XY = "A4:B14, C4:C14"


@worksheet_function("Rx, Ry, [con, iter]", "m x 1", XY)
def LADRegCoeff(given: Arguments) -> Array:
    """Least absolute deviations (LAD) coefficients, intercept first. Without iter: the exact
    minimum. With iter: the result of that many IRLS passes; 25 matches the default of
    LADRegWeights and the Real Statistics recipe."""
    return coefficient_column(given.table(), Lad(), given.iter)


@worksheet_function("Rx, Ry, [con, iter]", "n x 1", f"{XY}, TRUE, 3", per_row=True, iter=25)
def LADRegWeights(given: Arguments) -> Array:
    """The weights 1/|residual| that LAD pass iter is fitted with. The default is pass 25, not
    the exact minimum that LADRegCoeff returns, because the weights at the minimum are infinite."""
    return _weights(given.table(), Lad(), given.iter)


@worksheet_function("Rx, Ry, Rw, [con, se]", "m x 2, or m x 1", f"{XY}, A4:A14")
def WRegCoeff(given: Arguments) -> Array:
    """Weighted least squares: the coefficients, intercept first, and their standard errors."""
    return _least_squares(given.table(), given.se)


@worksheet_function(
    "Rx0, Rc, [con]", "one value for each row of Rx0", "A4:B6, {10;4;3}", per_row=True, con=None
)
def RegPredC(given: Arguments) -> Array | float:
    """The prediction for each row of Rx0 from the coefficients Rc. Without con, the first is the
    intercept if there is one coefficient more than there are predictors."""
    return _predictions(given.Rx0, given.Rc, given.con)


@worksheet_function(
    "Rx0, Rc, [con]", "one value for each row of Rx0", "A4:B4, {10;4;3}", per_row=True, con=None
)
def RegPredCC(given: Arguments) -> Array | float:
    """The same as RegPredC: the prediction for each row of Rx0 from the coefficients Rc."""
    return _predictions(given.Rx0, given.Rc, given.con)


@worksheet_function("Rx, Ry, [con, iter, nboots, seed]", "m x 1", XY)
def LADRegCoeffSE(given: Arguments) -> Array:
    """Standard errors of the LAD coefficients, for independent rows unless a model says
    otherwise. With nboots: their standard deviation over that many resamples. A recalculation does
    not change them."""
    return _errors(given, Lad())


@worksheet_function("Rx, Ry, [con, p, iter]", "m x 1", f"{XY}, TRUE, 1.5")
def LpRegCoeff(given: Arguments) -> Array:
    """The coefficients that minimise the sum of |residual|^p, intercept first. With iter: the
    result of that many IRLS passes."""
    return coefficient_column(given.table(), make_family("lp", given.p), given.iter)


@worksheet_function("Rx, Ry, [con, p, iter]", "n x 1", f"{XY}, TRUE, 1.5", per_row=True, iter=25)
def LpRegWeights(given: Arguments) -> Array:
    """The weights |residual|^(p-2) that Lp pass iter is fitted with."""
    return _weights(given.table(), make_family("lp", given.p), given.iter)


@worksheet_function("Rx, Ry, [con, p, iter, nboots, seed]", "m x 1", f"{XY}, TRUE, 1.5, , 100")
def LpRegCoeffSE(given: Arguments) -> Array:
    """Standard errors of the Lp coefficients, for independent rows unless a model says
    otherwise. With nboots: their standard deviation over that many resamples. A recalculation does
    not change them."""
    return _errors(given, make_family("lp", given.p))


@worksheet_function("Rx, Ry, [con]", "m x 2", XY)
def RegCoeff(given: Arguments) -> Array:
    """Least squares: the coefficients, intercept first, and their standard errors."""
    return _least_squares(given.table(), se=True)


@worksheet_function("Rx, Ry", "m x 2", XY)
def Reg0Coeff(given: Arguments) -> Array:
    """Least squares without an intercept: the coefficients and their standard errors."""
    return _least_squares(replace(given, con=False).table(), se=True)


@worksheet_function("Rx, Ry, Rw", "one value", f"{XY}, A4:A14")
def WRSquare(given: Arguments) -> float:
    """R squared of the weighted least-squares fit with an intercept."""
    share = Analysis(given.table(), Settings(Normal())).pseudo_r_squared
    if math.isnan(share):
        raise CellError(DIV0, "y is constant, so there is no variation to explain")
    return share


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
    values, texts = np.full(shape, np.nan), {}
    for place, (grid, j) in enumerate((g, j) for g in (left, right) for j in range(g.width)):
        cells = grid.column(j, 0)
        values[: grid.height, place] = numbers = cells.numbers()
        has_text = cells.rows_with([*map(is_text, cells.texts)])  # even a text such as "007"
        for row in np.flatnonzero(has_text | np.isinf(numbers)).tolist():
            if not is_text(cells.cell(row)):
                raise grid.complaint(row, j)
            texts[row, place] = str(cells.cell(row))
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


def coefficient_column(table: Table, family: Family, iterations: int | None) -> Array:
    return analyse(table, Settings(family, iterations)).fit.coefficients[:, None]


def _weights(table: Table, family: Family, number: int | None) -> Array:
    return table.rows.spread(Analysis(table, Settings(family, number)).fit.weights)


def _least_squares(table: Table, se: bool) -> Array:
    analysis = Analysis(table, Settings(Normal(), errors="classical"))
    if not se:
        return analysis.fit.coefficients[:, None]
    return np.column_stack([analysis.fit.coefficients, analysis.covariance.errors])


def _errors(given: Arguments, family: Family) -> Array:
    settings = Settings(family, given.iter, given.nboots, given.seed, searches=False)
    return analysis_of(given.table(), settings).covariance.errors[:, None]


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
    is_lone_slope = predictors == 1 and con is False
    if height == 1 and not is_lone_slope:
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


def _inflation(given: Arguments) -> float:
    """The coefficient's variance, over what it would be without the other predictors."""
    table, j = read_predictors(given.Rx, given.Rw), given.j
    if j > table.x.shape[1]:
        raise CellError(NUM, f"j is {j}, but there are only {table.x.shape[1]} predictors")
    design = table.design
    weights, x = design.weights.row, design.x[:, j - 1]
    root = design.changes(inverse_root(design, weights))
    return float(length(root[:, j]) * length(np.sqrt(weights) * (x - mean(x, weights)))) ** 2
