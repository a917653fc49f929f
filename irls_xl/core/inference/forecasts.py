"""Forecasts past the end of a series. They start from its last residuals, and widen with time."""

import numpy as np

from ..basics import Array, blocks, median
from .autocorrelation import Series
from .wald import t_cutoff

USUAL_GAPS = 5  # a gap of more median gaps is a break. A weekend is three
REMEMBERED = 200  # of the last residuals; the earlier ones have no weight to speak of


def steps_ahead(series: Series, times: Array) -> Array:
    """How many of the series' steps each time lies past its end. 0 for one that does not."""
    gaps = np.diff(series.times)
    step = gaps[gaps <= USUAL_GAPS * median(gaps)].mean()
    beyond = times - series.times[-1]
    return np.where(beyond > 0, np.maximum(np.round(beyond / step), 1), 0.0)


def forecast(series: Series, x: Array, steps: Array, level: float) -> Array:
    """The steady Kalman filter of each point of the grid, averaged by their weights.

    `x` are the new rows, in the design's columns and times the root of their weight. Each gets
    the residual that is expected, and its two limits.
    """
    posterior = series.posterior
    rho, shock, white = posterior.rho[:, None], posterior.shock[:, None], posterior.white[:, None]
    # Jeffreys' prior gives more weight to a random walk, in which a forecast can miss by most.
    weights = posterior.weights / np.sqrt(1 - posterior.rho**2)
    weights /= weights.sum()
    # The variance of the state one step ahead solves a quadratic equation (Riccati's).
    half = (shock - white * (1 - rho**2)) / 2
    ahead = half + np.sqrt(half**2 + shock * white)
    gain = ahead / (ahead + white)
    ages = np.arange(min(REMEMBERED, len(series.times)))[::-1]
    filters = gain * (rho * (1 - gain)) ** ages
    # The series holds sums over the root of their number, and a new row is a single one.
    rows = float(series.row_counts[-len(ages) :].mean())
    state = filters @ series.levels[-len(ages) :] / np.sqrt(rows)
    state_x = filters @ series.x[:, -len(ages) :].T / np.sqrt(rows)
    within = max(series.row_variance - series.values.var() / rows, 0.0)

    shifts, variances, unexplained_share = np.empty((3, len(steps)))
    for run in blocks(len(steps), len(rho)):
        kept = rho ** steps[run]
        noise = kept**2 * (1 - gain) * ahead + shock * (1 - kept**2) / (1 - rho**2) + white
        # An error in the coefficients is partly in the last residuals too, and so cancels.
        apart = (series.root @ x[:, run]).T - kept[..., None] * state_x[:, None]
        of_fit = np.vecdot(apart @ posterior.variances, apart)
        unexplained_share[run] = np.sqrt(weights @ (noise / (shock / (1 - rho**2) + white)))
        means = kept * state[:, None]
        shifts[run] = weights @ means
        variances[run] = weights @ (noise / rows + of_fit + (means - shifts[run]) ** 2)
    centres = series.centre + series.unit * shifts
    margins = t_cutoff(series.residual_df, 1 - level) * series.unit * np.sqrt(variances + within)
    # A fit that lies off the middle of its rows, such as a high quantile, does so in proportion to
    # the share of the noise that the last rows do not tell of.
    off_centre = series.centre * unexplained_share
    return np.column_stack([centres - off_centre, centres - margins, centres + margins])
