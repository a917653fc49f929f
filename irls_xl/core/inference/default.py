"""The standard errors that independent rows get when no method is named.

Each is a sandwich with Satterthwaite's degrees of freedom. docs/equations.md has the equations,
and the simulations that fail without each departure from the textbook.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..algebra.least_squares import hat_values
from ..basics import Array, Mask
from ..solvers.fitting import Fit, Scores
from .covariance import Covariance, sandwich
from .heteroscedasticity import spread_of
from .sandwiches import hall_sheather, hc3
from .satterthwaite import Satterthwaite

BANDWIDTH = 2.0  # spreads on either side of a residual, for a row of leverage 1
BANDWIDTH_POWER = 0.2  # a kernel's usual rate: k rows that are alike get a window of k^(-1/5)
GROSS = 20  # scales; a residual beyond this is a mistake, and no sign of a wider spread
WIDEST_SHARE = 0.5  # of the rows off the fit, that the kernel of a quantile may reach
POOLED_ROWS = 5  # the density of all rows counts as this many rows beside a row's neighbours
BLUR = 0.05  # of a middling |residual|; rounding may move a tied row so far from the fit


@dataclass(frozen=True)
class SandwichParts:
    """The default covariance, and the parts of it that clusters and time order need too."""

    covariance: Covariance
    scores: Scores
    weights: Array  # of the least-squares fit whose hat matrix is like that of this fit
    tie_variance: Array | float = 0.0  # a part of the meat that rows on the fit add,
    bias: Array | float = 0.0  # and a sum of scores whose square is another such part


def default_sandwich(fit: Fit) -> SandwichParts:
    """HC3 for a smooth loss. For an M-estimate, the bread takes psi's slope across a bandwidth."""
    if fit.family.tau:
        return _for_quantile(fit, fit.family.tau)
    design, family, scores, method = fit.design, fit.family, fit.scores(), "hc3"
    if not family.fits_mean:
        e = fit.residuals / fit.scale
        spread = spread_of(design, fit.residuals, GROSS * fit.scale) / fit.scale
        h = BANDWIDTH * design.observation_leverage**BANDWIDTH_POWER * spread
        slopes = (family.psi(e + h) - family.psi(e - h)) / (2 * h)
        scores, method = replace(scores, curvatures=fit.precisions * slopes), "smoothed hc3"
    covariance = hc3(scores, hat_values(design, fit.working_weights))

    # A row that the family ignores gives no degrees of freedom.
    weights = fit.precisions if family.convex else fit.working_weights
    df = Satterthwaite(design.df, design, weights, fit.working_deviations)
    covariance = replace(covariance, name=(method, "Satterthwaite df"), df=df)
    return SandwichParts(covariance, scores, weights)


def _for_quantile(fit: Fit, tau: float) -> SandwichParts:
    """Powell's (1991) sandwich, with a triangular kernel on the residuals over their spread."""
    design, counts, w = fit.design, fit.design.counts, fit.precisions
    on_fit = _on_fit(fit)
    residuals = np.where(on_fit, 0.0, fit.residuals)
    spread = spread_of(design, residuals)
    e = residuals / spread
    share = min(2 * hall_sheather(tau, design.observations), WIDEST_SHARE)
    bandwidth = float(counts.of(~on_fit).quantiles(np.abs(e[~on_fit]), [share])[0])
    kernel = np.maximum(1 - np.abs(e) / bandwidth, 0.0)

    # The fit passes through m rows whatever the noise, so only further ties show a density.
    density_weights = np.where(on_fit, 1 - design.m / max(counts.how_many(on_fit), design.m), 1.0)
    own = density_weights * kernel / bandwidth
    # On a handful of rows, those within the bandwidth may all lie at its very edge.
    pooled = max(counts.sum(own) / counts.sum(density_weights), share / (4 * bandwidth))
    shrinkage = density_weights * share / (share + POOLED_ROWS * design.observation_leverage)
    densities = (shrinkage * kernel / bandwidth + (1 - shrinkage) * pooled) / spread

    # Ties can hold the fit where the smoothed scores do not balance. That bias counts as error.
    below = np.abs((e <= 0) - kernel**2 / 2)
    imbalance = design.project(w * (tau - below))
    meat = tau * (1 - tau) * design.gram(w**2)

    signs = np.where(on_fit, tau - 0.5, tau - (e < 0))
    scores = Scores(design, w * signs, w * densities * fit.scale, fit.scale)
    covariance = sandwich(scores, ("Powell kernel", "Satterthwaite df"), meat, imbalance[None])
    df = Satterthwaite(design.df, design, w)
    tied_weights = counts.times(density_weights * w**2)[on_fit]
    tied = design.columns.take(np.flatnonzero(on_fit)).gram(tied_weights)
    bias = imbalance if density_weights[on_fit].any() else 0.0
    return SandwichParts(replace(covariance, df=df), scores, w, tau * (1 - tau) * tied, bias)


def _on_fit(fit: Fit) -> Mask:
    """The rows on the fit, with any ties that the rounding of y has moved just off it.

    Such ties are a heap within the blur, with few rows just beyond. Smooth noise has it the other
    way round: a band twice as wide holds twice as many.
    """
    design, sizes = fit.design, np.abs(fit.residuals)
    off_fit = sizes > design.floor
    # Ties on just over half of the rows still let a resample's fit leave them.
    share = min(0.5 + 1.5 / np.sqrt(design.observations), 2 / 3)
    blur = BLUR * design.counts.order_statistic(sizes, int(share * design.observations))
    heap = design.counts.how_many(off_fit & (sizes <= blur))
    beyond = design.counts.how_many((sizes > blur) & (sizes <= 3 * blur))
    return sizes <= blur if heap > 2 * beyond + 2 else ~off_fit
