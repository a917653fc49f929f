"""Generalised linear models (GLMs): yes/no outcomes and shares, and counts and amounts.

eta   the linear predictor: x times the coefficients, plus any offset
mu    the mean of y, which the link turns into eta
V     the variance of y. Both links are canonical, so V is also the slope of mu in eta
"""

import math
from typing import ClassVar

import numpy as np

from ..basics import Array
from .family import Family, Param
from .losses import Huber

LEAST_VARIANCE = 1e-150  # a mean can round to 0 or 1, and a pass divides by its variance
GREATEST_ETA = 300.0  # a step may overshoot, and the square of its mean must not overflow

Trials = Array | float


class Glm(Family):
    """Without a param the fit is maximum likelihood. With one, it resists outliers."""

    takes: ClassVar[Param | None] = Param("Huber's constant", math.nan)
    scale_free = has_link = True
    greatest: ClassVar[float]  # that y can be. The least is 0

    @property
    def is_resistant(self) -> bool:
        return not math.isnan(self.param)

    @property
    def withstands_y(self) -> bool:
        return self.is_resistant

    def weight(self, e: Array) -> Array:
        """What is left of a row's weight, given its Pearson residual."""
        return Huber(self.param).weight(e) if self.is_resistant else np.ones_like(e)

    def link(self, mu: Array) -> Array:
        raise NotImplementedError

    def mean(self, eta: Array) -> Array:
        raise NotImplementedError

    def variance(self, mu: Array) -> Array:
        raise NotImplementedError

    def variance_slope(self, mu: Array) -> Array:
        return 1 - 2 * mu / self.greatest  # 1 for a count, which has no upper limit

    def extra_variance(self, mu: Array) -> Array:
        """The shape of the variance that is added where rows differ in ways that x misses."""
        raise NotImplementedError

    def start(self, y: Array, weights: Trials) -> Array:
        """The means that pass 0 starts from, as in R's glm."""
        raise NotImplementedError

    def deviances(self, y: Array, eta: Array) -> Array:
        """Twice the log-likelihood that each row loses by not being fitted exactly."""
        raise NotImplementedError

    def tail(self, y: Array, mu: Array, variance: Array) -> Array:
        """The chance of a value as far out as y on its side of mu, at this variance."""
        raise NotImplementedError

    def cdf(self, k: Array, mu: Array, trials: Trials) -> Array:
        """The chance of a count of at most k."""
        raise NotImplementedError

    def huber_moments(self, mu: Array, trials: Trials) -> tuple[Array, Array, Array]:
        """The means of psi, psi r and psi^2 for Huber's psi of a Pearson residual r, if y follows
        the family (Cantoni and Ronchetti, 2001, appendix A). The second is the first's slope."""
        c, centre, sd = self.param, trials * mu, np.sqrt(trials * self.variance(mu))
        below, first_below, second_below = self._sums_to(np.floor(centre - c * sd), mu, trials)
        up_to, first_up_to, second_up_to = self._sums_to(np.floor(centre + c * sd), mu, trials)
        above, inside = 1 - up_to, second_up_to - second_below
        psi = c * (above - below) + first_up_to - first_below
        return psi, inside - c * (first_below + first_up_to), inside + c**2 * (above + below)

    def _sums_to(self, k: Array, mu: Array, trials: Trials) -> tuple[Array, Array, Array]:
        """The sums of 1, r and r^2, each times its chance, over the counts up to k."""
        centre, variance = trials * mu, trials * self.variance(mu)
        chance = self.cdf(k, mu, trials)
        share = mu / self.greatest  # 0 for a count, which has no upper limit
        edge = (centre - k * share) * (chance - self.cdf(k - 1, mu, trials))
        second = chance - edge * (k + 1 - centre - share) / variance
        return chance, -edge / np.sqrt(variance), second


class Binomial(Glm):
    name = "binomial"
    greatest = 1.0

    def link(self, mu: Array) -> Array:
        return np.log(mu / (1 - mu))

    def mean(self, eta: Array) -> Array:
        return 1 / (1 + np.exp(-eta))

    def variance(self, mu: Array) -> Array:
        return mu * (1 - mu) + LEAST_VARIANCE

    def extra_variance(self, mu: Array) -> Array:
        return self.variance(mu)  # as in the beta-binomial distribution

    def start(self, y: Array, weights: Trials) -> Array:
        return (weights * y + 0.5) / (weights + 1)

    def deviances(self, y: Array, eta: Array) -> Array:
        loss = y * np.logaddexp(0, -eta) + (1 - y) * np.logaddexp(0, eta)
        return 2 * (loss + _y_log_y(y) + _y_log_y(1 - y))

    def tail(self, y: Array, mu: Array, variance: Array) -> Array:
        """Binomial, with as many trials as give this variance."""
        trials = self.variance(mu) / variance
        share, chance = np.where(y > mu, 1 - y, y), np.where(y > mu, 1 - mu, mu)
        return self.cdf(share * trials, chance, trials)

    def cdf(self, k: Array, mu: Array, trials: Trials) -> Array:
        from scipy import special

        inside = special.betainc(trials - k, k + 1, 1 - mu)
        return np.where(k < 0, 0.0, np.where(k >= trials, 1.0, inside))


class Poisson(Glm):
    name = "poisson"
    greatest = math.inf

    def link(self, mu: Array) -> Array:
        return np.log(mu)

    def mean(self, eta: Array) -> Array:
        return np.exp(np.minimum(eta, GREATEST_ETA))

    def variance(self, mu: Array) -> Array:
        return mu + LEAST_VARIANCE

    def extra_variance(self, mu: Array) -> Array:
        return mu**2 + LEAST_VARIANCE  # as in the negative binomial and gamma distributions

    def start(self, y: Array, weights: Trials) -> Array:
        return y + 0.1

    def deviances(self, y: Array, eta: Array) -> Array:
        return 2 * (_y_log_y(y) - y * eta - y + self.mean(eta))

    def tail(self, y: Array, mu: Array, variance: Array) -> Array:
        """Gamma above the mean and a scaled Poisson below it: on each side, the longer tail."""
        from scipy import special

        unit = variance / self.variance(mu)
        above = special.gammaincc(self.variance(mu) / unit, y / unit)
        return np.where(y > mu, above, self.cdf(y / unit, mu / unit, 1.0))

    def cdf(self, k: Array, mu: Array, trials: Trials) -> Array:
        from scipy import special

        return np.where(k < 0, 0.0, special.gammaincc(k + 1, trials * mu))


def _y_log_y(y: Array) -> Array:
    return y * np.log(np.where(y > 0, y, 1.0))
