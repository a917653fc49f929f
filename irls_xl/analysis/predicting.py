"""Predictions for new rows, with their ranges. Past the end of a series they are forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.algebra.design import build_design
from ..core.basics import Array, FitError, Mask
from ..core.inference import intervals
from ..core.inference.intervals import forecast, steps_ahead
from ..tables.errors import NUM, CellError, remember
from ..tables.new_rows import NewRows
from .analysis import Analysis

PREDICTION_COLUMNS = ["predicted", "lower", "upper", "outside"]


@dataclass(frozen=True)
class Predictions:
    new: NewRows
    values: Array  # the PREDICTION_COLUMNS, for each used row
    level: float
    caption: str

    @property
    def lines(self) -> Array:
        return for_every_row(self.new, self.values)


def for_every_row(new: NewRows, values: Array) -> Array:
    """A row with a blank has NaN, and so has one that cannot be predicted, unless none can."""
    if new.problems:
        first = next(iter(new.problems.values()))
        if not len(values):
            raise first
        remember(first)
    return new.rows.spread(values)


def predictions_of(
    analysis: Analysis, new: NewRows, level: float, interval: str = "new"
) -> Predictions:
    """With the "new" range for an observation, or the "fit" range for the fitted value."""
    ahead = _steps_ahead(analysis, new)
    fitted = analysis.fitted_at(new.x, new.exposures)
    if interval == "fit":
        limits = intervals.fit_range(analysis.fit, analysis.covariance, new.x, level)
        values = np.hstack([fitted, analysis.means(limits, new.exposures)])
    else:
        values = np.hstack([fitted, analysis.new_range(new.x, fitted, level)])
    if interval == "new" and ahead.any():
        values[ahead > 0] = _forecasts(analysis, new, ahead, level)
    values = analysis.table.terms.in_y_units(values)
    if interval == "new":
        _cut_at_zero(analysis, new.x, values)

    caption = f"Predictions, with {100 * level:g}% ranges for a new observation"
    if np.isnan(values).any():
        cause = "a range needs more rows than there are coefficients"
        if interval == "fit":
            why = analysis.why_no_error or "the numbers are too extreme"
            cause = f"the range needs a standard error that is missing: {why}"
        remember(CellError(NUM, cause))
        caption = f"Predictions, without ranges: {cause}"
    elif ahead.any():
        caption += ". They start from the last rows of the series"
    elif analysis.assumes_normal_noise(level):
        caption += ". With so few rows, they assume normal noise"
    return Predictions(new, np.column_stack([values, _outside(analysis, new)]), level, caption)


def _cut_at_zero(analysis: Analysis, x: Array, values: Array) -> None:
    """The limits for a new observation stop at 0 if y is never negative.

    A trend that leads below 0 beyond the data may be real, so there the range follows it.
    """
    if (values < 0).any() and analysis.table.terms.in_y_units(analysis.table.y).min() >= 0:
        cut = (values[:, 0] >= 0) | ~intervals.outside(analysis.design, x)
        values[cut, 1:] = np.maximum(values[cut, 1:], 0.0)


def predicted(analysis: Analysis, new: NewRows) -> Array:
    """The predictions alone, in y's own units."""
    values, ahead = analysis.fitted_at(new.x, new.exposures)[:, 0], _steps_ahead(analysis, new)
    if ahead.any():
        values[ahead > 0] = _forecasts(analysis, new, ahead, 0.95)[:, 0]
    return analysis.table.terms.in_y_units(values)


def quantile_predictions(analyses: Sequence[Analysis], new: NewRows) -> Array:
    """A column for each quantile. Each row's values are sorted, so that the lines never cross.

    This is the rearrangement of Chernozhukov, Fernández-Val and Galichon (2010).
    """
    values = np.sort(np.column_stack([predicted(analysis, new) for analysis in analyses]), axis=1)
    ranks = np.argsort(np.argsort([analysis.family.param for analysis in analyses]))
    return for_every_row(new, values[:, ranks])


def _steps_ahead(analysis: Analysis, new: NewRows) -> Array:
    """0 for a row that is no forecast. An outcome of yes or no leaves no residual to carry on."""
    is_wanted = new.times is not None and analysis.settings.errors != "independent"
    is_dated = analysis.time is not None and analysis.time.is_dated
    if not is_wanted or not is_dated or analysis.is_yes_no or not analysis.is_autocorrelated:
        return np.zeros(len(new.x))
    assert analysis.series is not None and new.times is not None
    return steps_ahead(analysis.series, new.times)


def _forecasts(analysis: Analysis, new: NewRows, ahead: Array, level: float) -> Array:
    """The prediction and its two limits, for the rows that lie ahead."""
    series, rows = analysis.series, ahead > 0
    assert series is not None
    fitted = analysis.fitted_at(new.x, new.exposures)[rows]
    columns = analysis.design.columns_of(new.x[rows]) * np.sqrt(analysis.weights_at(fitted)).T
    return analysis.shifted(fitted, forecast(series, columns, ahead[rows], level))


def _outside(analysis: Analysis, new: NewRows) -> Mask:
    """A spline or a power can bulge between two rows, so its predictor is judged as given."""
    table = analysis.table
    numbers = [v for v in analysis.variables if not v.levels]
    if not any(v.is_curved or v.partners for v in numbers):
        return intervals.outside(analysis.design, new.x)
    columns = [variable.column for variable in numbers]
    try:
        straight = build_design(table.inputs[:, columns], table.y, counts=table.counts)
    except FitError:  # such as a and b, where b is 2a and the model has a and b^2
        return intervals.outside(analysis.design, new.x)
    return intervals.outside(straight, new.inputs[:, columns])
