"""What a family of loss is. For a standardised residual e, the residual over the scale:

rho(e)        the loss
psi(e)        its derivative: how hard a row pulls
weight(e)     psi(e) / e: the row's weight in the next least-squares pass
curvature(e)  the derivative of psi

A family also says how the scale is estimated. Arrays may have a leading axis for many fits at
once. `row_weights` are those of whole rows, or None where all rows count alike.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..basics import NORMAL_QUARTILE, Array, median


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
    param: float = math.nan  # NaN takes the family's default
    sigma: float | None = None  # a scale to hold fixed

    name: ClassVar[str]
    takes: ClassVar[Param | None] = None
    convex: ClassVar[bool] = True  # otherwise the loss can have several local minima
    scale_free: ClassVar[bool] = False  # the fit needs no scale, as for any power of |e|
    withstands_x: ClassVar[bool] = False  # no outlier in x can drag the fit far
    has_link: ClassVar[bool] = False  # a generalised linear model, whose variance follows its mean
    likelihood: ClassVar[bool] = False  # the scale minimises the same objective as the fit

    def __post_init__(self) -> None:
        if self.takes and math.isnan(self.param):
            object.__setattr__(self, "param", self.takes.default)

    @property
    def power(self) -> float | None:
        """p, if the loss grows as |e| to the power p."""
        return None

    @property
    def tau(self) -> float | None:
        """The quantile that this loss fits, if the exact solver applies."""
        return None

    @property
    def fits_mean(self) -> bool:
        """Such a fit passes through no rows by choice, so even a few of them show the noise."""
        return self.has_link or self.power == 2

    @property
    def withstands_y(self) -> bool:
        """Whether no outlier in y can drag the fit far, however large it is."""
        return True

    @property
    def estimates_scale(self) -> bool:
        return self.sigma is None and not self.scale_free

    @property
    def renews_scale(self) -> bool:
        """Whether that estimate is made again in every pass."""
        return self.estimates_scale

    # The loss

    def rho(self, e: Array) -> Array:
        raise NotImplementedError

    def psi(self, e: Array) -> Array:
        return e * self.weight(e)

    def weight(self, e: Array) -> Array:
        raise NotImplementedError

    def curvature(self, e: Array) -> Array:
        raise NotImplementedError

    def objective(self, residuals: Array, row_weights: Array, scale: float) -> float:
        """What the family minimises; NaN where a scale of zero leaves that undefined."""
        return float(row_weights @ self.rho(residuals / scale)) if scale else math.nan

    # The scale rule

    def scale_of(self, residuals: Array, row_weights: Array | None) -> Array:
        """The scale from these residuals alone."""
        return median(np.abs(residuals), row_weights) / NORMAL_QUARTILE

    def next_scale(
        self, residuals: Array, row_weights: Array | None, scale: Array, w: Array
    ) -> Array:
        """The scale after a pass that used `scale` and the weights `w`."""
        return self.scale_of(residuals, row_weights)
