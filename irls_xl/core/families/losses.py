"""The losses of a residual: powers of |e|, M-estimators with a robust scale, and likelihoods."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..basics import FLOOR_FACTOR, NORMAL_QUARTILE, Array, mean
from .family import Family, Param

FURTHEST_TAU = 1e-7

# Under normal noise, each makes its fit 95% as efficient as least squares.
HUBER_CONSTANT = 1.345
BISQUARE_CONSTANT = 4.685

S_CONSTANT = 1.54764  # makes the S-scale the standard deviation of normal noise
MM_CONSTANT = 4.685061  # the bisquare constant, to the digits of robustbase


class Power(Family):
    """A loss that is a power of |e|, so that the weights need no scale."""

    scale_free = True

    @property
    def power(self) -> float:
        return 1.0

    @property
    def tau(self) -> float | None:
        return 0.5 if self.power == 1 else None

    @property
    def withstands_y(self) -> bool:
        return self.power == 1

    def rho(self, e: Array) -> Array:
        return np.abs(e) ** self.power / self.power

    def weight(self, e: Array, floor: float = FLOOR_FACTOR) -> Array:
        sizes = np.abs(e)
        np.maximum(sizes, floor, out=sizes)
        return 1 / sizes if self.power == 1 else sizes ** (self.power - 2)

    def curvature(self, e: Array) -> Array:
        return (self.power - 1) * self.weight(e)

    def scale_of(self, residuals: Array, row_weights: Array | None) -> Array:
        unit = np.abs(residuals).max() or 1.0  # keeps the powers from overflowing
        return unit * mean(self.power * self.rho(residuals / unit), row_weights) ** (1 / self.power)

    def objective(self, residuals: Array, row_weights: Array, scale: float) -> float:
        return self.power * float(row_weights @ self.rho(residuals))


class Lad(Power):
    name = "lad"


class Lp(Power):
    name = "lp"
    takes = Param("p", 1.0, 1.0, 2.0, ends_allowed=True)

    @property
    def power(self) -> float:
        return self.param


class Normal(Power):
    name = "ols"
    power = 2.0


class Quantile(Power):
    name = "quantile"
    takes = Param("tau", 0.5, 0.0, 1.0)

    @property
    def tau(self) -> float:
        # Further out, not one row of a full sheet is beyond the fit, so it no longer changes,
        # but its slopes would be lost in rounding.
        return min(max(self.param, FURTHEST_TAU), 1 - FURTHEST_TAU)

    def rho(self, e: Array) -> Array:
        return e * (self.param - (e < 0))

    def weight(self, e: Array, floor: float = FLOOR_FACTOR) -> Array:
        return np.abs(self.param - (e < 0)) * super().weight(e, floor)


class Huber(Family):
    name = "huber"
    takes = Param("the tuning constant", HUBER_CONSTANT)

    def rho(self, e: Array) -> Array:
        inside = np.minimum(np.abs(e), self.param)
        return inside * (np.abs(e) - inside / 2)

    def weight(self, e: Array) -> Array:
        return self.param / np.maximum(np.abs(e), self.param)

    def curvature(self, e: Array) -> Array:
        return np.where(np.abs(e) <= self.param, 1.0, 0.0)


class Bisquare(Family):
    name = "bisquare"
    takes = Param("the tuning constant", BISQUARE_CONSTANT)
    convex = False

    def _nearness(self, e: Array) -> Array:
        """1 on the fit, falling to 0 at the tuning constant."""
        nearness = e * (1 / self.param)
        nearness *= nearness
        np.subtract(1.0, nearness, out=nearness)
        return np.maximum(nearness, 0.0, out=nearness)

    def rho(self, e: Array) -> Array:
        return self.param**2 / 6 * (1 - self._nearness(e) ** 3)

    def weight(self, e: Array) -> Array:
        return self._nearness(e) ** 2

    def curvature(self, e: Array) -> Array:
        return self._nearness(e) * (5 * self._nearness(e) - 4)


@dataclass(frozen=True)
class SLoss(Bisquare):
    """The loss of an S-estimate. At its scale, the mean loss is `share` of the greatest."""

    param: float = S_CONSTANT
    share: float = 0.5
    has_counts: bool = False  # the rows alone may then be nothing like the observations

    def scale_of(self, residuals: Array, row_weights: Array | None) -> Array:
        """A first guess: the residual that `share` of the rows exceed. With counts, the median."""
        if self.has_counts:
            return super().scale_of(residuals, row_weights)
        n = residuals.shape[-1]
        rank = min(int(n * (1 - self.share) + 1e-9), n - 1)
        return np.partition(np.abs(residuals), rank).take(rank, -1) / NORMAL_QUARTILE

    def next_scale(
        self, residuals: Array, row_weights: Array | None, scale: Array, w: Array
    ) -> Array:
        """A Newton step for the logarithm of the scale."""
        nearness = self._nearness(residuals / scale[..., None])
        squares = nearness * nearness
        mean_cube = mean(squares * nearness, row_weights)
        slope = 6 * (mean(squares, row_weights) - mean_cube)
        excess = 1 - mean_cube - self.share
        # No slope exceeds 8/9, so dividing by over half of that can never overshoot for ever.
        # Next to the answer the slope itself is safe, and quicker.
        step = excess / np.maximum(slope, (100 * np.abs(excess)).clip(0.05, 0.45))
        # Where every row is either on the fit or far off, such steps would creep.
        return scale * np.exp(np.where(slope < 1e-4, np.sign(excess), step))


class MM(Bisquare):
    """Bisquare passes from an S-estimate, at its scale (Yohai, 1987)."""

    name = "mm"
    takes = Param("the tuning constant", MM_CONSTANT)
    withstands_x = True
    renews_scale = False


class Likelihood(Family):
    """An error density exp(-rho(e)) times a constant, with the scale fitted alongside."""

    likelihood = True

    @property
    def log_peak(self) -> float:
        """The logarithm of the density at zero."""
        raise NotImplementedError

    def scale_of(self, residuals: Array, row_weights: Array | None) -> Array:
        return super().scale_of(residuals, row_weights) or mean(np.abs(residuals), row_weights)

    def next_scale(
        self, residuals: Array, row_weights: Array | None, scale: Array, w: Array
    ) -> Array:
        e = residuals / scale[..., None]
        return scale * np.sqrt(mean(w * e * e, row_weights))

    def objective(self, residuals: Array, row_weights: Array, scale: float) -> float:
        if not scale:
            return math.nan
        constant = (math.log(scale) - self.log_peak) * float(row_weights.sum())
        return super().objective(residuals, row_weights, scale) + constant


class StudentT(Likelihood):
    name = "t"
    takes: ClassVar[Param | None] = Param("the degrees of freedom", 4.0)
    convex = False

    @property
    def v(self) -> float:
        return self.param

    @property
    def log_peak(self) -> float:
        v = self.v
        return math.lgamma((v + 1) / 2) - math.lgamma(v / 2) - math.log(v * math.pi) / 2

    def rho(self, e: Array) -> Array:
        return (self.v + 1) / 2 * np.log1p(e**2 / self.v)

    def weight(self, e: Array) -> Array:
        return (self.v + 1) / (self.v + e**2)

    def curvature(self, e: Array) -> Array:
        return self.weight(e) * (2 * self.v / (self.v + e**2) - 1)

    def scale_of(self, residuals: Array, row_weights: Array | None) -> Array:
        # With this share of the rows on the fit, the likelihood only grows as the scale shrinks.
        if np.average(residuals == 0, weights=row_weights) >= self.v / (self.v + 1):
            return np.zeros(())
        return super().scale_of(residuals, row_weights)


class Cauchy(StudentT):
    name = "cauchy"
    takes = None
    v = 1.0


class Logistic(Likelihood):
    name = "logistic"
    withstands_y = False  # its pull is bounded in scales, but an outlier inflates the scale
    log_peak = -math.log(4)

    def rho(self, e: Array) -> Array:
        return 2 * np.logaddexp(e / 2, -e / 2) - math.log(4)

    def weight(self, e: Array) -> Array:
        size = np.maximum(np.abs(e), 1e-100)  # the limit at zero is 1/2
        return np.tanh(size / 2) / size

    def curvature(self, e: Array) -> Array:
        return (1 - np.tanh(e / 2) ** 2) / 2
