"""The families of loss. Each says what a standardised residual e costs, and how to find the scale.

rho(e)        the loss
psi(e)        its derivative: how hard a row pulls
weight(e)     psi(e) / e: the row's weight in the next least-squares pass
curvature(e)  the derivative of psi
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from .basics import NORMAL_QUARTILE, Array, median
from .design import FLOOR_FACTOR


@dataclass(frozen=True)
class Param:
    """A family's one number."""

    name: str
    default: float
    low: float = 0.0
    high: float = math.inf
    ends_allowed: bool = False


@dataclass(frozen=True)
class Family:
    param: float = math.nan

    name: ClassVar[str]
    takes: ClassVar[Param | None] = None
    convex: ClassVar[bool] = True
    # Whether the scale drops out of the fit, as it does when the loss is a power of |e|.
    scale_free: ClassVar[bool] = False

    def rho(self, e: Array) -> Array:
        raise NotImplementedError

    def weight(self, e: Array) -> Array:
        raise NotImplementedError

    def curvature(self, e: Array) -> Array:
        raise NotImplementedError

    def psi(self, e: Array) -> Array:
        return e * self.weight(e)

    def first_scale(self, residuals: Array, cases: Array | None) -> float:
        return median(np.abs(residuals), cases) / NORMAL_QUARTILE

    def next_scale(self, residuals: Array, cases: Array | None, scale: float, w: Array) -> float:
        """The scale after a pass that used `scale` and the weights `w`."""
        return self.first_scale(residuals, cases)

    def objective(self, residuals: Array, cases: Array, scale: float) -> float:
        return float(cases @ self.rho(residuals / scale))


class Power(Family):
    """A loss that is a power of |e|, so that the weights need no scale."""

    scale_free = True

    @property
    def power(self) -> float:
        return 1.0

    @property
    def tau(self) -> float | None:
        """The quantile that this loss fits, if the exact solver applies."""
        return 0.5 if self.power == 1 else None

    def rho(self, e: Array) -> Array:
        return np.abs(e) ** self.power / self.power

    def weight(self, e: Array, floor: float = FLOOR_FACTOR) -> Array:
        return np.maximum(np.abs(e), floor) ** (self.power - 2)

    def curvature(self, e: Array) -> Array:
        return (self.power - 1) * self.weight(e)

    def first_scale(self, residuals: Array, cases: Array | None) -> float:
        unit = float(np.abs(residuals).max()) or 1.0
        mean = np.average(self.power * self.rho(residuals / unit), weights=cases)
        return unit * float(mean) ** (1 / self.power)

    def objective(self, residuals: Array, cases: Array, scale: float) -> float:
        return self.power * float(cases @ self.rho(residuals))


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

    @property
    def power(self) -> float:
        return 2.0


class Quantile(Power):
    name = "quantile"
    takes = Param("tau", 0.5, 0.0, 1.0)

    @property
    def tau(self) -> float:
        # Further out, not one row of a full sheet is beyond the fit, so it no longer changes,
        # but its slopes would be lost in rounding.
        return min(max(self.param, 1e-7), 1 - 1e-7)

    def rho(self, e: Array) -> Array:
        return e * (self.param - (e < 0))

    def weight(self, e: Array, floor: float = FLOOR_FACTOR) -> Array:
        return np.abs(self.param - (e < 0)) * super().weight(e, floor)


class Huber(Family):
    name = "huber"
    takes = Param("the tuning constant", 1.345)

    def rho(self, e: Array) -> Array:
        inside = np.minimum(np.abs(e), self.param)
        return inside * (np.abs(e) - inside / 2)

    def weight(self, e: Array) -> Array:
        return self.param / np.maximum(np.abs(e), self.param)

    def curvature(self, e: Array) -> Array:
        return 1.0 * (np.abs(e) <= self.param)


class Bisquare(Family):
    name = "bisquare"
    takes = Param("the tuning constant", 4.685)
    convex = False

    def _room(self, e: Array) -> Array:
        return np.maximum(1 - (e / self.param) ** 2, 0.0)

    def rho(self, e: Array) -> Array:
        return self.param**2 / 6 * (1 - self._room(e) ** 3)

    def weight(self, e: Array) -> Array:
        return self._room(e) ** 2

    def curvature(self, e: Array) -> Array:
        return self._room(e) * (5 * self._room(e) - 4)


class Likelihood(Family):
    """An error density exp(-rho(e)) times a constant, with the scale fitted alongside."""

    @property
    def log_peak(self) -> float:
        """The logarithm of the density at zero."""
        raise NotImplementedError

    def first_scale(self, residuals: Array, cases: Array | None) -> float:
        mean = float(np.average(np.abs(residuals), weights=cases))
        return super().first_scale(residuals, cases) or mean

    def next_scale(self, residuals: Array, cases: Array | None, scale: float, w: Array) -> float:
        e = residuals / scale
        return scale * math.sqrt(np.average(w * e * e, weights=cases))

    def objective(self, residuals: Array, cases: Array, scale: float) -> float:
        constant = (math.log(scale) - self.log_peak) * float(cases.sum())
        return super().objective(residuals, cases, scale) + constant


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

    def first_scale(self, residuals: Array, cases: Array | None) -> float:
        # With this share of the rows on the fit, the likelihood only grows as the scale shrinks.
        if np.average(residuals == 0, weights=cases) >= self.v / (self.v + 1):
            return 0.0
        return super().first_scale(residuals, cases)


class Cauchy(StudentT):
    name = "cauchy"
    takes = None

    @property
    def v(self) -> float:
        return 1.0


class Logistic(Likelihood):
    name = "logistic"

    @property
    def log_peak(self) -> float:
        return -math.log(4)

    def rho(self, e: Array) -> Array:
        return 2 * np.logaddexp(e / 2, -e / 2) - math.log(4)

    def weight(self, e: Array) -> Array:
        size = np.maximum(np.abs(e), 1e-100)  # the limit at zero is 1/2
        return np.tanh(size / 2) / size

    def curvature(self, e: Array) -> Array:
        return (1 - np.tanh(e / 2) ** 2) / 2


FAMILIES: dict[str, type[Family]] = {
    family.name: family
    for family in (Lad, Quantile, Lp, Huber, Bisquare, Cauchy, StudentT, Logistic, Normal)
}
OTHER_NAMES = {"laplace": "lad", "normal": "ols"}
