"""The worksheet functions that are this project's own: fits of any family, reports and checks."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ...analysis.analysis import RESIDUAL_COLUMNS, Analysis, Settings, analyse
from ...analysis.by_group import group_lines
from ...analysis.cache import analysis_of
from ...analysis.dependence import find_clusters, find_time
from ...analysis.findings import ESTIMATE_COLUMNS, Findings, Lines, family_words
from ...analysis.predicting import PREDICTION_COLUMNS, predictions_of, quantile_predictions
from ...analysis.remarks import gravest_on_quantiles, in_one_cell
from ...analysis.suggestion import suggest
from ...core.basics import Array, FitError, counted, mean, median
from ...core.families import GLM_FAMILIES, Binomial, Family, Poisson, Quantile
from ...core.inference.wald import equal_at_all_quantiles
from ...core.solvers import fitting
from ...tables.cells import check_size, read_grid, single_cell
from ...tables.errors import NUM, VALUE, CellError, cell_errors, error_code, last_messages, remember
from ...tables.headings import list_rows
from ...tables.models.model import as_typed
from ...tables.reading import read_model, read_table, read_values, read_whole_table
from ...tables.spelling import is_text
from ..arguments import Arguments, family_for, make_family, option, read_families, read_taus
from ..declare import SENTENCE, WithTexts, heading_line, worksheet_function
from .real_statistics import XY, coefficient_column, single_or_array

MODEL = 'A3:C14, "Price ~ Color + Quality"'
USUAL_FAMILIES = "ols, lad, huber, mm"
USUAL_INSTEAD = {  # as many, to keep the shape
    Binomial.name: "binomial, binomial 1.345, binomial 2, ols",
    Poisson.name: "poisson, poisson 1.345, poisson 2, poisson 3",
}
MOST_EQUALITY_NUMBERS = 4000  # quantiles times coefficients, in one report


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


@worksheet_function(
    "Rx, Ry, Rx0, [family, param, con, Rw, level, interval, errors]",
    "4 columns for each row of Rx0, or a column for each of several quantiles",
    f"{MODEL}, A3:B6, , , , , 0.8",
    ranges="param",
)
def IRLSPredict(given: Arguments) -> WithTexts[Array] | Array:
    """For each row of Rx0: the prediction, the two ends of its range, and 1 if the row lies
    outside the data. Headings match columns by name, and get a line of names. With the family
    quantile and several values of param, it gives a column for each."""
    are_taus = given.family == Quantile.name and read_grid(given.param, "param").values.size > 1
    params = read_taus(given.param) if are_taus else [option("param", given.param)]
    analysis = replace(given, param=params[0]).analysis()
    new = analysis.read_new(given.Rx0)
    if are_taus:
        values = quantile_predictions([analysis.with_family(Quantile(tau)) for tau in params], new)
    else:
        values = predictions_of(analysis, new, given.level, given.interval).lines
    skipped = set(range(len(values))).difference(new.rows.indices.tolist(), new.problems)
    blanks = dict.fromkeys(skipped, ("",) * values.shape[1])
    names = [f"quantile {tau:g}" for tau in params] if are_taus else PREDICTION_COLUMNS
    return WithTexts(values, blanks | heading_line(new.heading_row, names))


@worksheet_function("Rx, Ry, [family, param, con, Rw, errors]", "one column of sentences", MODEL)
def IRLSSummary(given: Arguments) -> Lines:
    """The fit in plain sentences: how well it predicts, each predictor's effect with its interval
    from the largest down, the outliers by name, and what to beware of."""
    return [[sentence] for sentence in Findings(given.analysis()).sentences]


@worksheet_function(
    "Rx, Ry, [Rw]", "one column: the model, the family, and then sentences", 'A3:C14, "Price"'
)
def IRLSSuggest(given: Arguments) -> Lines:
    """Suggests a model and a family from the evidence in a whole table, and says why. Ry is the
    heading of the column to explain, or a model whose terms are to stay."""
    text = single_cell(given.Ry)
    if not is_text(text):
        raise CellError(VALUE, 'Ry must be a heading or a model, such as "Price"')
    has_terms = "~" in text
    text = text if has_terms else f"{as_typed(text.strip())} ~ 1"
    source, model, weights, _ = read_whole_table(given.Rx, text, given.Rw)
    suggestion = suggest(read_model(source, model, weights, yes_no=True), has_terms, weights)
    lines = [suggestion.model, suggestion.family, *map(in_one_cell, suggestion.sentences)]
    return [[line] for line in lines]


@worksheet_function(
    "Rx, Ry, Rgroup, [family, param, con, Rw, errors]",
    "a labelled table, a line for each group, by 3 m + 3",
    'A4:A14, C4:C14, {"a";"a";"a";"a";"a";"b";"b";"b";"b";"b";"b"}',
)
def IRLSBy(given: Arguments) -> Lines:
    """One fit for each group, such as each store: its rows used, the coefficient, standard error
    and p-value of each term, and a remark. A group that has no fit spoils only its own line."""
    table, loss = given.table_and_family()
    return group_lines(table, given.settings(loss))


@worksheet_function(
    "Rx, Ry, [family, param, con, Rw, errors]",
    "a labelled table, a line for each term and one more, by 4",
    MODEL,
)
def IRLSTest(given: Arguments) -> Lines:
    """Does each term matter, given the others? A category or a spline is tested as a whole, and
    the last line tests all terms together."""
    return Findings(given.analysis()).test_lines


@worksheet_function(
    "Rx, Ry, tau, [con, Rw, alpha, nboots, seed, errors]",
    "a labelled table, m lines for each tau and then one for each term, by 9",
    f"{MODEL}, {{0.3,0.7}}",
)
def QuantRegReport(given: Arguments) -> Lines:
    """Coefficients, standard errors, tests and intervals at each quantile. Below them, for each
    term, the p-value for its being equal at all those quantiles."""
    taus, table = read_taus(given.tau), given.table()
    if (size := len(taus) * len(table.names)) > MOST_EQUALITY_NUMBERS:
        limit = f"{MOST_EQUALITY_NUMBERS:,}"
        raise CellError(NUM, f"the report would have {size:,} coefficients; the limit is {limit}")
    first = analysis_of(table, given.settings(Quantile(taus[0])))
    analyses = [first.with_family(Quantile(value)) for value in taus]
    lines: Lines = [["tau", *ESTIMATE_COLUMNS]]
    for value, analysis in zip(taus, analyses, strict=True):
        lines += [[value, *estimate] for estimate in analysis.estimates(given.alpha)]

    fits, covariances = [a.fit for a in analyses], [a.covariance for a in analyses]
    with_errors = [covariance for covariance in covariances if covariance.known.any()]
    method = (with_errors or covariances)[0].name[0]  # it stands below the standard errors
    remark = in_one_cell(gravest_on_quantiles(analyses))
    for name, places in first.term_places:
        test = equal_at_all_quantiles(fits, covariances, places)
        df, p = (test.df, test.p) if test.df else ("", "")
        lines.append(["equal at all taus", name, "", method, df, "", p, "", remark])
        method = remark = ""
    return lines


@worksheet_function(
    "Rx, Ry, [Rid, con, Rw, family]",
    "a labelled table, a line for each outlier, by 7",
    "A4:A14, {65;38;51;38;550;43;25;33;71;51;49}",
)
def IRLSOutliers(given: Arguments) -> Lines:
    """The rows that are outliers, worst first: what was expected, how many standard deviations
    off that is, how unusual x is (1 is average), and whether the row drags the fit. Only the
    families binomial and poisson change the list."""
    headings, *lines = Findings(given.analysis()).outlier_lines
    return [headings, *(lines or [["none", *[""] * (len(headings) - 1)]])]


@worksheet_function(
    "Rx, Ry, [families, con, Rw]", "a labelled table, m + 3 rows by a column for each family", MODEL
)
def IRLSCompare(given: Arguments) -> Lines:
    """Families side by side: their coefficients, and how far their predictions miss rows that
    they have not seen (cross-validation). The smaller the error, the better."""
    named = [] if given.families is None else read_families(given.families)
    names = [name for name, _ in named]
    leading = "binomial" if "binomial" in names else next(iter(names), None)  # decides what y is
    table, first = replace(given, family=leading).table_and_family()
    if not named:
        named = read_families(USUAL_INSTEAD.get(first.name, USUAL_FAMILIES))
    chosen = [family_for(table, name, param) for name, param in named]
    labels = ["term", *table.names, "mean absolute error", "median absolute error"]
    analyses = [analysis_of(table, Settings(chosen[0]))]
    analyses += [analysis_of(table, Settings(family), analyses[0]) for family in chosen[1:]]
    columns = [[_heading(analysis.family), *_compared(analysis)] for analysis in analyses]
    return [list(line) for line in zip(labels, *columns, strict=True)]


@worksheet_function("Rx, Ry, [con, Rw]", SENTENCE, "A3:B14, C3:C14")
def IRLSCheck(given: Arguments) -> str:
    """Says what is wrong with these ranges and where, or else how many rows are used and which
    are skipped."""
    try:
        with cell_errors():
            table = read_table(given.Rx, given.Ry, given.Rw, given.con, yes_no=True)
            _ = table.design
    except CellError as error:
        return f"{error}."
    parts = [f"OK: {counted(len(table.y), 'row')} used"]
    if table.source.heading_row is not None:
        names = ", ".join(term.name for term in table.terms.groups[:10])
        parts.append(f"row {table.source.heading_row + 1} holds the headings ({names})")
    for reason, rows in table.why_skipped().items():
        parts.append(f"{len(rows):,} skipped {reason}: {list_rows(rows + 1)}")
    if table.rows.possible_total is not None:
        row = table.rows.possible_total + 1
        parts.append(f"row {row} is fitted, but it is the sum of the others and may be a total")
    if time := find_time(table):
        parts.append(f"the time order is that of {time.name or 'the rows'}")
    if clusters := find_clusters(table):
        parts.append(f"{clusters.name} makes {counted(clusters.count, 'cluster')}")
    return " ".join(["; ".join(parts) + ".", *table.notes])


@worksheet_function("[cell]", SENTENCE, "")
def IRLSLastError(given: Arguments) -> str:
    """The message behind the latest error from one of these functions. Use it where the cause
    lies in an option; IRLSCheck explains the ranges."""
    code = error_code(single_cell(given.cell))
    return last_messages.get(code, "No irls_xl function has failed in that way so far.")


def _heading(family: Family) -> str:
    is_usual = family.takes is None or family.param == family.takes.default
    return family.name if is_usual else " ".join(family_words(family))


def _compared(analysis: Analysis) -> list[Any]:
    """One family that fails must not take the others with it."""
    design = analysis.design
    numbers: list[float] = []
    try:
        numbers += analysis.fit.coefficients.tolist()
        if not design.has_enough_df:
            raise FitError("there are too few rows to hold any out")
        rows, predicted, cases = analysis.held_out
        errors = abs(analysis.table.terms.in_y_units(design.y[rows]) - predicted)
        if not len(errors):
            raise FitError("there are too few clusters or times to hold any out")
        return [*numbers, float(mean(errors, cases)), float(median(errors, cases))]
    except FitError as error:
        remember(CellError(NUM, str(error)))
        return numbers + [math.nan] * (design.m + 2 - len(numbers))
