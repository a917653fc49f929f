"""The families that are maximum likelihood for a distribution of the errors."""

import math
from typing import ClassVar

import numpy as np

from ..basics import Array, mean
from .family import Family, Param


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
