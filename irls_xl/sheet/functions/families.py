"""The worksheet functions for quantiles and for any IRLS family."""

import math

import numpy as np

from ...analysis.analysis import RESIDUAL_COLUMNS, Settings
from ...analysis.findings import Findings, Lines
from ...analysis.glm import analyse
from ...core.basics import Array, median
from ...core.families import GLM_FAMILIES, Quantile
from ...core.solvers import fitting
from ...tables.cells import check_size, read_grid
from ...tables.errors import VALUE, CellError
from ...tables.reading import read_values
from ..arguments import Arguments, make_family, read_taus
from ..declare import WithTexts, heading_line, worksheet_function
from .real_statistics import XY, coefficient_column, single_or_array


@worksheet_function(
    "Rx, Ry, tau, [con, Rw]", "m x 1, or a column for each tau", f"{XY}, {{0.25,0.5,0.75}}"
)
def QuantRegCoeff(given: Arguments) -> Array:
    """Exact quantile regression coefficients, intercept first, in a column for each tau."""
    taus = read_taus(given.tau)
    design = analyse(given.table(), Settings(Quantile())).design
    return np.array([fitting.fit(design, Quantile(value)).coefficients for value in taus]).T


@worksheet_function("Rx, Ry, [family, param, con, Rw, iter]", "m x 1", f'{XY}, "huber"')
def IRLSCoeff(given: Arguments) -> Array:
    """The coefficients for any family, intercept first. Without iter it runs until it has
    converged, or gives #NUM!."""
    return coefficient_column(*given.table_and_family(), given.iter)


@worksheet_function(
    "Rx, Ry, [family, param, con, Rw, alpha, nboots, seed, errors]",
    "a labelled table, m + 10 rows by 8",
    "A3:B14, C3:C14",
)
def IRLSReport(given: Arguments) -> Lines:
    """A whole regression report from one formula: coefficients, standard errors, tests and
    intervals, how good the fit is, and in its last column anything to beware of. It names the
    method of its standard errors, which errors or nboots can choose."""
    return Findings(given.analysis(), alpha=given.alpha).report_lines


@worksheet_function("Rx, Ry, [family, param, con, Rw]", "n x 4", XY, per_row=True)
def IRLSResiduals(given: Arguments) -> WithTexts[Array] | Array:
    """For each row: the fitted value, the residual, how many standard deviations it lies from a
    fit that no outlier drags, and 1 for an outlier, else 0. For a model of LN(y), the first two
    are logarithms. Headings get a line of names."""
    analysis = given.analysis()
    names = heading_line(analysis.table.source.heading_row, RESIDUAL_COLUMNS)
    return WithTexts(analysis.table.rows.spread(analysis.residual_columns), names)


@worksheet_function(
    "Rx, Ry, [family, param, con, Rw, iter]",
    "a labelled table, n + m + 2 rows by iter + 2",
    f'{XY}, "lad", , , , 3',
    iter=25,
)
def IRLSTrace(given: Arguments) -> Lines:
    """The whole iteration from one formula, a column for each pass: the weights that it is
    fitted with, then its coefficients, then its objective."""
    table, loss = given.table_and_family()
    terms, passes = table.names, given.iter or 0
    check_size(table.rows.count + len(terms) + 2, passes + 2, "the result")
    weights, coefficients, objectives = [], [], []
    for step in fitting.trace(analyse(table, Settings(loss)).design, loss, passes):
        weights.append(step.weights if table.weights is None else step.weights * table.weights)
        coefficients.append(step.coefficients)
        objectives.append(step.objective)

    lines: Lines = [["pass", *range(passes + 1)]]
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


@worksheet_function("Ry, [family, param, sigma, start, iter]", "2 x 1", 'C4:C14, "t"', family="lad")
def IRLSLocation(given: Arguments) -> Array:
    """The location of one list of values, and below it their scale. For the family lad the
    location is the median."""
    if given.family in GLM_FAMILIES:
        raise CellError(VALUE, f"for {given.family}, the location is the plain mean. Use AVERAGE")
    design = read_values(given.Ry).design
    first = np.array([median(design.y) if given.start is None else given.start])
    family = make_family(str(given.family), given.param, given.sigma)
    result = fitting.fit(design, family, given.iter, first)
    return np.array([result.coefficients, [result.scale]])


@worksheet_function(
    "Re, [family, param]", "the shape of Re", '{-3,-1,0.5,2}, "huber"', per_row=True, family="lad"
)
def IRLSWeight(given: Arguments) -> Array | float:
    """The family's weight for each standardised residual: the building block of a hand-made
    IRLS sheet."""
    if given.family in GLM_FAMILIES:
        raise CellError(
            VALUE,
            f"the weight of {given.family} depends on the fitted mean, not on the residual: it is "
            "mean * (1 - mean) for binomial, and the mean for poisson. IRLSTrace shows it",
        )
    grid = read_grid(given.Re, "Re")
    grid.refuse(np.isinf(grid.values))
    weights = make_family(str(given.family), given.param).weight(grid.values)
    return single_or_array(np.where(np.isnan(grid.values), np.nan, weights))
