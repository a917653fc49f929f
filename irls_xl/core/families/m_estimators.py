"""M-estimators with a robust scale: Huber's and the bisquare loss, and S- and MM-estimates."""

from dataclasses import dataclass

import numpy as np

from ..basics import NORMAL_QUARTILE, Array, mean
from .family import Family, Param

# Under normal noise, each makes its fit 95% as efficient as least squares.
HUBER_CONSTANT = 1.345
BISQUARE_CONSTANT = 4.685

S_CONSTANT = 1.54764  # makes the S-scale the standard deviation of normal noise
MM_CONSTANT = 4.685061  # the bisquare constant, to the digits of robustbase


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
