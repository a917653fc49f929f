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
    values = analysis.fitted_with_limits(new.x, level, interval, new.exposures)
    ahead = _steps_ahead(analysis, new)
    if interval == "new" and ahead.any():
        values[ahead > 0] = _forecasts(analysis, new, ahead, level)
    caption = f"Predictions, with {100 * level:g}% ranges for a new observation"
    if np.isnan(values).any():
        remember(CellError(NUM, analysis.why_no_range(interval)))
        caption = f"Predictions, without ranges: {analysis.why_no_range(interval)}"
    elif ahead.any():
        caption += ". They start from the last rows of the series"
    elif analysis.assumes_normal_noise(level):
        caption += ". With so few rows, they assume normal noise"
    return Predictions(new, np.column_stack([values, _outside(analysis, new)]), level, caption)


def predicted(analysis: Analysis, new: NewRows) -> Array:
    """The predictions alone, in y's own units."""
    values, ahead = analysis.predicted(new.x, new.exposures), _steps_ahead(analysis, new)
    if ahead.any():
        values[ahead > 0] = _forecasts(analysis, new, ahead, 0.95)[:, 0]
    return values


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
    x, exposures = new.x[rows], None if new.exposures is None else new.exposures[rows]
    columns = analysis.design.columns_of(x) * np.sqrt(analysis.weights_at(x, exposures))
    residuals = forecast(series, columns, ahead[rows], level)
    return analysis.cut_at_zero(x, analysis.shifted(x, exposures, residuals))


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
