"""The families whose loss is a power of |e|: LAD, quantiles, Lp and least squares."""

import numpy as np

from ..basics import FLOOR_FACTOR, Array, mean
from .family import Family, Param

FURTHEST_TAU = 1e-7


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
