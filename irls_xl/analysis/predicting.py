"""Predictions for new rows, with their ranges. Past the end of a series they are forecasts."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..core.algebra.design import build_design
from ..core.basics import Array, FitError, Mask
from ..core.inference import intervals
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
    fitted, ahead = analysis.fitted_at(new.x, new.exposures), _are_forecasts(analysis, new)
    if interval == "fit":
        limits = intervals.fit_range(analysis.fit, analysis.covariance, new.x, level)
        values = np.hstack([fitted, analysis.means(limits, new.exposures)])
    else:
        values = np.hstack([fitted, analysis.new_range(new.x, fitted, level)])
        if new.times is not None and ahead.any():
            values[ahead] = analysis.forecast(new.x[ahead], fitted[ahead], new.times[ahead], level)
    values = analysis.table.terms.in_y_units(values)
    _cut_at_zero(analysis, new.x, values, interval)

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
        caption += ", whose trend and seasons drift" if analysis.airline else ""
    elif analysis.assumes_normal_noise(level):
        caption += ". With so few rows, they assume normal noise"
    return Predictions(new, np.column_stack([values, _outside(analysis, new)]), level, caption)


def _cut_at_zero(analysis: Analysis, x: Array, values: Array, interval: str) -> None:
    """The limits stop at 0 if y is never negative.

    A trend that leads below 0 beyond the data may be real, so there the range follows it. The range
    for a fitted value is about the line, so it is cut only within the data, and above 0.
    """
    if (values < 0).any() and analysis.table.terms.in_y_units(analysis.table.y).min() >= 0:
        is_above, is_within = values[:, 0] >= 0, ~intervals.outside(analysis.design, x)
        cut = is_above | is_within
        if interval == "fit":
            cut = is_above & is_within
        values[cut, 1:] = np.maximum(values[cut, 1:], 0.0)


def predicted(analysis: Analysis, new: NewRows) -> Array:
    """The predictions alone, in y's own units."""
    values, ahead = analysis.fitted_at(new.x, new.exposures), _are_forecasts(analysis, new)
    if new.times is not None and ahead.any():
        forecasts = analysis.forecast(new.x[ahead], values[ahead], new.times[ahead], 0.95)
        values[ahead] = forecasts[:, :1]
    return analysis.table.terms.in_y_units(values[:, 0])


def quantile_predictions(analyses: Sequence[Analysis], new: NewRows) -> Array:
    """A column for each quantile. Each row's values are sorted, so that the lines never cross.

    This is the rearrangement of Chernozhukov, Fernández-Val and Galichon (2010).
    """
    values = np.sort(np.column_stack([predicted(analysis, new) for analysis in analyses]), axis=1)
    ranks = np.argsort(np.argsort([analysis.family.param for analysis in analyses]))
    return for_every_row(new, values[:, ranks])


def _are_forecasts(analysis: Analysis, new: NewRows) -> Mask:
    """An outcome of yes or no leaves no residual to carry on."""
    time, is_wanted = analysis.time, analysis.settings.errors != "independent"
    if new.times is None or not (time and time.is_dated and is_wanted) or analysis.is_yes_no:
        return np.zeros(len(new.x), bool)
    is_ahead: Mask = new.times > time.times.max()
    return is_ahead & bool(is_ahead.any() and (analysis.is_autocorrelated or analysis.airline))


def _outside(analysis: Analysis, new: NewRows) -> Mask:
    """A spline or a power can bulge between two rows, so its predictor is judged as given."""
    table = analysis.table
    numbers = [v for v in analysis.variables if not v.levels]
    if any(v.is_curved or v.partners for v in numbers):
        columns = [variable.column for variable in numbers]
        with suppress(FitError):  # such as a and b, where b is 2a and the model has a and b^2
            straight = build_design(table.inputs[:, columns], table.y, counts=table.counts)
            return intervals.outside(straight, new.inputs[:, columns])
    return intervals.outside(analysis.design, new.x)
