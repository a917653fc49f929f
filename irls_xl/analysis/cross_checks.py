"""What the effects alone do not tell: how well a fit predicts, and where they could mislead."""

from dataclasses import replace

import numpy as np

from ..core.basics import Array, FitError, mean, median
from ..core.families import Family, Normal, Poisson
from ..tables.table import Table
from .analysis import Analysis, Settings, analyse
from .effects import Effect, Margins, Scale, with_limits
from .variables import Variable

MOST_INFLATION = 5  # of a variance. The other predictors then explain over 80% of a predictor


def misses(analysis: Analysis) -> list[float]:
    """On held-out rows: the miss of the fit, and that of a fit without predictors.

    A fit that withstands outliers is judged by the median miss, and any other by the average.
    """
    table, found = analysis.table, []
    terms, model = replace(table.terms, inputs=[], coded=None), replace(table.model, intercept=True)
    alone = replace(table, x=table.x[:, :0], codes={}, terms=terms, model=model)
    for each in analysis, _refitted(analysis, alone, analysis.family):
        rows, predicted, cases = each.held_out
        centre = median if analysis.family.withstands_y else mean
        found.append(float(centre(np.abs(terms.in_y_units(table.y[rows]) - predicted), cases)))
    return found


def chances_given(analysis: Analysis) -> Array:
    """The average chance that held-out rows got: those with a yes, those with a no, and blindly."""
    rows, predicted, cases = analysis.held_out
    y, weights = analysis.table.y, analysis.design.weights.row
    given = mean(predicted, np.array([cases * y[rows], cases * (1 - y[rows])]))
    return np.append(given, mean(y, weights))


def overlapping(analysis: Analysis) -> list[Variable]:
    """By Fox and Monette's (1992) variance inflation. An interaction overlaps by its nature."""
    table = analysis.table
    if len(analysis.variables) < 2 or not table.intercept:
        return []
    x = table.x / np.abs(table.x).max(axis=0)
    covariance = np.cov(x.T, aweights=analysis.design.weights.row, bias=True)
    spreads = np.sqrt(covariance.diagonal())
    correlation = covariance / np.outer(spreads, spreads)
    inverse, found = np.linalg.pinv(correlation, hermitian=True), []
    for variable in analysis.variables:
        own = np.ix_(variable.x_columns, variable.x_columns)
        log_inflation = np.linalg.slogdet(correlation[own] @ inverse[own])[1]
        if log_inflation > len(variable.x_columns) * np.log(MOST_INFLATION):
            found.append(variable)
    return [variable for variable in found if not variable.partners]


def unlike_the_average(margins: Margins, effects: list[Effect]) -> list[Effect]:
    """The effects on y's average, where it leads to another conclusion than a fit of its middle.

    That is where the two differ in sign or in being clear, and a clear one lies outside the
    other's interval.
    """
    analysis, table = margins.analysis, margins.analysis.table
    is_middle = analysis.family.tau in (None, 0.5) and not analysis.family.has_link
    if not effects or not is_middle or margins.scale is Scale.AVERAGED:
        return []
    terms, y = replace(table.terms, y_steps=()), table.terms.in_y_units(table.y)
    family = Poisson() if margins.scale is Scale.RATIO else Normal()
    average = _refitted(analysis, replace(table, y=y, terms=terms), family)
    try:
        _ = average.covariance
    except FitError:
        return []
    found = []
    for effect in effects:
        gradients = effect.gradient[None] / margins.unit
        values = gradients @ average.fit.coefficients
        [limits] = with_limits(average, values, gradients, effect.alpha)
        other = replace(effect, limits=limits)
        if _contradicts(effect, other) or _contradicts(other, effect):
            found.append(other)
    return found


def _refitted(analysis: Analysis, table: Table, family: Family) -> Analysis:
    """Another model of the same rows, with the same clusters and time order."""
    errors = "independent" if analysis.settings.errors == "independent" else None
    table = replace(table, clusters=analysis.clusters, time=analysis.time)
    return analyse(table, Settings(family, errors=errors, searches=False))


def _contradicts(first: Effect, second: Effect) -> bool:
    (size, _, _), (_, lower, upper) = first.limits, second.limits
    agrees = lower > 0 if size > 0 else upper < 0
    return first.is_clear and not agrees and bool(size < lower or size > upper)
