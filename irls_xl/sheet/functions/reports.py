"""The worksheet functions that answer a question about the data."""

import math
from dataclasses import replace
from typing import Any

from ...analysis.analysis import Analysis, Settings
from ...analysis.by_group import group_lines
from ...analysis.cache import analysis_of
from ...analysis.findings import ESTIMATE_COLUMNS, Findings, Lines, family_words
from ...analysis.predicting import PREDICTION_COLUMNS, predictions_of, quantile_predictions
from ...analysis.remarks import gravest_on_quantiles, in_one_cell
from ...analysis.suggestion import suggest
from ...core.basics import Array, FitError, mean, median
from ...core.families import Binomial, Poisson, Quantile
from ...core.families.family import Family
from ...core.inference.wald import equal_at_all_quantiles
from ...tables.cells import read_grid, single_cell
from ...tables.errors import NUM, VALUE, CellError, remember
from ...tables.models.model import as_typed
from ...tables.reading import read_model, read_whole_table
from ...tables.spelling import is_text
from ..arguments import Arguments, family_for, option, read_families, read_taus
from ..declare import WithTexts, heading_line, worksheet_function

MODEL = 'A3:C14, "Price ~ Color + Quality"'
USUAL_FAMILIES = "ols, lad, huber, mm"
USUAL_INSTEAD = {  # as many, to keep the shape
    Binomial.name: "binomial, binomial 1.345, binomial 2, ols",
    Poisson.name: "poisson, poisson 1.345, poisson 2, poisson 3",
}
MOST_EQUALITY_NUMBERS = 4000  # quantiles times coefficients, in one report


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

    method, remark = _quantile_method(analyses), in_one_cell(gravest_on_quantiles(analyses))
    fits, covariances = [a.fit for a in analyses], [a.covariance for a in analyses]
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


def _quantile_method(analyses: list[Analysis]) -> str:
    """The method's name, which stands below the standard errors."""
    with_errors = [analysis for analysis in analyses if analysis.covariance.known.any()]
    return (with_errors or analyses)[0].covariance.name[0]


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
