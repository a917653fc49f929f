"""Forecasts past the end of a series: what its last residuals say of the next ones.

They return to the fit as AR(1) noise does, unless the series shows that its seasons drift.
"""

from functools import cached_property
from itertools import product

import numpy as np

from ..basics import Array, blocks, length, median
from .autocorrelation import FEWEST_DF, ONE_SIDED_5, Series
from .wald import t_cutoff

USUAL_GAPS = 5  # a gap of more median gaps is a break. A weekend is three
REMEMBERED = 200  # of the last residuals; the earlier ones have no weight to speak of
PERIODS = 12, 4  # months and quarters
THETAS = np.array([*product(np.linspace(0, 1, 6), repeat=2)])  # of the level, and of the seasons
FURTHEST = 10_000  # steps, beyond which the shocks to come are no longer added up


class Airline:
    """Box and Jenkins' airline model of the residuals, ARIMA(0,1,1)(0,1,1), for each of THETAS.

    A residual is a line, a value for its season, and what is left of each shock so far. The line
    and the seasons are unknown, so the best linear forecast is that of universal kriging.
    """

    def __init__(self, series: Series, steps: Array, period: int) -> None:
        """`steps` count up to 0, which is the end of the series."""
        self.series, self.period, self.step = series, period, np.ptp(series.times) / np.ptp(steps)
        self.steps = steps[steps > -REMEMBERED]
        self.levels = series.levels[-len(self.steps) :]
        self.seasons = np.unique(self.steps % period)
        self.df = len(self.steps) - len(self.seasons) - 1

    def _psi(self, thetas: Array, ages: Array) -> Array:
        """What is left of a shock after so many steps."""
        (level, season), years = thetas, np.floor(ages / self.period)
        is_same_season = ages == years * self.period
        left = (1 - level) * (1 + (1 - season) * years) + level * (1 - season) * is_same_season
        return np.where(ages > 0, left, ages == 0)

    def _parts(self, thetas: Array, steps: Array) -> tuple[Array, Array]:
        """For each step: what it holds of each past shock, and of the line and the seasons."""
        shocks = self._psi(thetas, steps[:, None] - np.arange(self.steps[0], 1))
        return shocks, np.column_stack([steps, steps[:, None] % self.period == self.seasons])

    def _kriging(self, thetas: Array) -> tuple[Array, Array]:
        """The past shocks, and the matrix of the kriging equations."""
        shocks, fixed = self._parts(thetas, self.steps)
        zeros = np.zeros((fixed.shape[1], fixed.shape[1]))
        return shocks, np.block([[shocks @ shocks.T, fixed], [fixed.T, zeros]])

    @cached_property
    def likelihoods(self) -> tuple[Array, Array]:
        """The logarithms of the restricted likelihood, and the variances of a shock."""
        levels = np.pad(self.levels, (0, len(self.seasons) + 1))
        matrices = np.array([self._kriging(thetas)[1] for thetas in THETAS])
        variances = np.maximum(np.linalg.solve(matrices, levels) @ levels / self.df, 1e-12)
        return -(np.linalg.slogdet(matrices).logabsdet + self.df * np.log(variances)) / 2, variances

    @property
    def drifts(self) -> bool:
        """Whether a likelihood ratio test at 5% rejects fixed seasons, whose theta is 1."""
        logs, _ = self.likelihoods
        return bool(2 * (logs.max() - logs[THETAS[:, 1] == 1].max()) > ONE_SIDED_5**2)

    def expected(self, x: Array, times: Array) -> tuple[Array, Array, Array]:
        """As `_ar1_expected` gives them."""
        series, (logs, scales) = self.series, self.likelihoods
        steps = np.maximum(np.round((times - series.times[-1]) / self.step), 1)
        horizons = np.minimum(steps, FURTHEST).astype(int)
        of_fit = np.tensordot(series.posterior.weights, series.posterior.variances, 1)
        means, variances = np.empty((2, len(THETAS), len(steps)))
        for i, thetas in enumerate(THETAS):
            (past, matrix), (new, fixed) = self._kriging(thetas), self._parts(thetas, steps)
            filters = np.linalg.solve(matrix, np.vstack([past @ new.T, fixed.T]))[: len(past)].T
            to_come = np.cumsum(self._psi(thetas, np.arange(horizons.max())) ** 2)[horizons - 1]
            noise = scales[i] * (to_come + length(new - filters @ past) ** 2)
            apart = (series.root @ x).T - filters @ series.x[:, -len(past) :].T
            means[i], variances[i] = filters @ self.levels, noise + np.vecdot(apart @ of_fit, apart)
        weights = np.exp(logs - np.logaddexp.reduce(logs))
        shifts = weights @ means
        variances = weights @ (variances + (means - shifts) ** 2)
        return shifts, variances, np.sqrt(variances)


def drifting_seasons(series: Series) -> Airline | None:
    """None unless the model has a term for each season, and the residuals show them to drift."""
    if series.has_repeats or series.residual_df < FEWEST_DF:
        return None
    gaps = np.diff(series.times)
    steps = np.append(0, np.maximum(np.round(gaps / median(gaps)), 1).cumsum())
    for period in PERIODS:
        # Only a term for each season can follow an arbitrary pattern over them.
        pattern = np.sqrt(steps % period * np.bincount(series.places, series.weights))
        if length(series.x @ pattern) > (1 - 1e-9) * length(pattern):
            airline = Airline(series, steps - steps[-1], period)
            return airline if airline.df >= FEWEST_DF and airline.drifts else None
    return None


def forecast(
    series: Series, airline: Airline | None, x: Array, times: Array, level: float
) -> Array:
    """For each new row, the residual that is expected and its two limits.

    `x` are those rows, in the design's columns and times the root of their weight.
    """
    expected = airline.expected(x, times) if airline else _ar1_expected(series, x, times)
    shifts, variances, unexplained_share = expected
    centres = series.centre + series.unit * shifts
    margins = t_cutoff(series.residual_df, 1 - level) * series.unit * np.sqrt(variances)
    # A fit that lies off the middle of its rows, such as a high quantile, does so in proportion to
    # the share of the noise that the last rows do not tell of.
    off_centre = series.centre * unexplained_share
    return np.column_stack([centres - off_centre, centres - margins, centres + margins])


def _ar1_expected(series: Series, x: Array, times: Array) -> tuple[Array, Array, Array]:
    """The means and variances of the new residuals, and the share of the noise that is left.

    They are from the steady Kalman filter of each point of the grid, averaged by their weights.
    """
    gaps, posterior = np.diff(series.times), series.posterior
    step = gaps[gaps <= USUAL_GAPS * median(gaps)].mean()
    steps = np.maximum(np.round((times - series.times[-1]) / step), 1)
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
    return shifts, variances + within, unexplained_share
