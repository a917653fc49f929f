"""The worksheet functions for quantiles and for any IRLS family."""

import math

import numpy as np

from ...analysis.analysis import RESIDUAL_COLUMNS, Settings
from ...analysis.cache import analysis_of
from ...analysis.glm import analyse
from ...analysis.report import Lines, report_lines
from ...core.basics import Array, median
from ...core.families import GLM_FAMILIES, Quantile
from ...core.inference.resampling import DEFAULT_SEED
from ...core.solvers import fitting
from ...tables.cells import Cells, check_size, read_grid
from ...tables.errors import VALUE, CellError
from ...tables.reading import read_table, read_values
from ..arguments import make_family, make_settings, read_taus, table_and_family
from ..declare import WithTexts, heading_line, worksheet_function
from .real_statistics import XY, coefficient_column, single_or_array


@worksheet_function("m x 1, or a column for each tau", f"{XY}, {{0.25,0.5,0.75}}")
def QuantRegCoeff(Rx: Cells, Ry: Cells, tau: Cells, con: bool = True, Rw: Cells = None) -> Array:
    """Exact quantile regression coefficients, intercept first, in a column for each tau."""
    taus = read_taus(tau)
    design = analyse(read_table(Rx, Ry, Rw, con), Settings(Quantile())).design
    return np.array([fitting.fit(design, Quantile(value)).coefficients for value in taus]).T


@worksheet_function("m x 1", f'{XY}, "huber"')
def IRLSCoeff(
    Rx: Cells,
    Ry: Cells,
    family: str | None = None,
    param: float | None = None,
    con: bool = True,
    Rw: Cells = None,
    iter: int | None = None,
) -> Array:
    """The coefficients for any family, intercept first. Without iter it runs until it has
    converged, or gives #NUM!."""
    table, loss = table_and_family(Rx, Ry, family, param, con, Rw)
    return coefficient_column(table, loss, iter)


@worksheet_function("a labelled table, m + 10 rows by 8", "A3:B14, C3:C14")
def IRLSReport(
    Rx: Cells,
    Ry: Cells,
    family: str | None = None,
    param: float | None = None,
    con: bool = True,
    Rw: Cells = None,
    alpha: float = 0.05,
    nboots: int | None = None,
    seed: int = DEFAULT_SEED,
    errors: str | None = None,
) -> Lines:
    """A whole regression report from one formula: coefficients, standard errors, tests and
    intervals, how good the fit is, and in its last column anything to beware of. It names the
    method of its standard errors, which errors or nboots can choose."""
    table, loss = table_and_family(Rx, Ry, family, param, con, Rw)
    settings = make_settings(loss, errors, nboots, seed)
    return report_lines(analysis_of(table, settings), alpha)


@worksheet_function("n x 4", XY, per_row=True)
def IRLSResiduals(
    Rx: Cells,
    Ry: Cells,
    family: str | None = None,
    param: float | None = None,
    con: bool = True,
    Rw: Cells = None,
) -> WithTexts[Array] | Array:
    """For each row: the fitted value, the residual, how many standard deviations it lies from a
    fit that no outlier drags, and 1 for an outlier, else 0. For a model of LN(y), the first two
    are logarithms. Headings get a line of names."""
    table, loss = table_and_family(Rx, Ry, family, param, con, Rw)
    analysis = analysis_of(table, Settings(loss))
    names = heading_line(table.source.heading_row, RESIDUAL_COLUMNS)
    return WithTexts(table.rows.spread(analysis.residual_columns), names)


@worksheet_function("a labelled table, n + m + 2 rows by iter + 2", f'{XY}, "lad", , , , 3')
def IRLSTrace(
    Rx: Cells,
    Ry: Cells,
    family: str | None = None,
    param: float | None = None,
    con: bool = True,
    Rw: Cells = None,
    iter: int = 25,
) -> Lines:
    """The whole iteration from one formula, a column for each pass: the weights that it is
    fitted with, then its coefficients, then its objective."""
    table, loss = table_and_family(Rx, Ry, family, param, con, Rw)
    terms = table.names
    check_size(table.rows.count + len(terms) + 2, iter + 2, "the result")
    weights, coefficients, objectives = [], [], []
    for step in fitting.trace(analyse(table, Settings(loss)).design, loss, iter):
        weights.append(step.weights if table.weights is None else step.weights * table.weights)
        coefficients.append(step.coefficients)
        objectives.append(step.objective)

    lines: Lines = [["pass", *range(iter + 1)]]
    # The first column comes twice, to make room for the labels.
    lines += table.rows.spread(np.transpose([weights[0], *weights])).tolist()
    for row, cells in enumerate(lines[1:], 1):
        if math.isnan(cells[0]):
            cells[:] = [""] * len(cells)
        if not loss.convex:  # its pass 0 is no weighted fit
            cells[1] = ""
        cells[0] = f"weight {row}"
    for name, line in zip(terms, np.transpose(coefficients), strict=True):
        lines.append([name, *line.tolist()])
    return [*lines, ["objective", *objectives]]


@worksheet_function("2 x 1", 'C4:C14, "t"')
def IRLSLocation(
    Ry: Cells,
    family: str = "lad",
    param: float | None = None,
    sigma: float | None = None,
    start: float | None = None,
    iter: int | None = None,
) -> Array:
    """The location of one list of values, and below it their scale. For the family lad the
    location is the median."""
    if family in GLM_FAMILIES:
        raise CellError(VALUE, f"for {family}, the location is the plain mean. Use AVERAGE")
    design = read_values(Ry).design()
    first = np.array([median(design.y) if start is None else start])
    result = fitting.fit(design, make_family(family, param, sigma), iter, first)
    return np.array([result.coefficients, [result.scale]])


@worksheet_function("the shape of Re", '{-3,-1,0.5,2}, "huber"', per_row=True)
def IRLSWeight(Re: Cells, family: str = "lad", param: float | None = None) -> Array | float:
    """The family's weight for each standardised residual: the building block of a hand-made
    IRLS sheet."""
    if family in GLM_FAMILIES:
        raise CellError(
            VALUE,
            f"the weight of {family} depends on the fitted mean, not on the residual: it is "
            "mean * (1 - mean) for binomial, and the mean for poisson. IRLSTrace shows it",
        )
    grid = read_grid(Re, "Re")
    grid.refuse(np.isinf(grid.values))
    weights = make_family(family, param).weight(grid.values)
    return single_or_array(np.where(np.isnan(grid.values), np.nan, weights))
