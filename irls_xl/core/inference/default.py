"""The standard errors that independent rows get when no method is named.

Each is a sandwich with Satterthwaite's degrees of freedom. docs/technical/equations.md has the
equations, and the simulations that fail without each departure from the textbook.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..algebra.columns import Columns
from ..algebra.design import Design, hat_values, inverse_root
from ..basics import Array, Indices, Mask, blocks, normalised
from ..counting import Counts
from ..solvers.fitting import Fit, Scores
from .covariance import Covariance, DegreesOfFreedom, sandwich
from .heteroscedasticity import spread_of
from .named import hall_sheather, hc3

LEAST_SHARE = 1 / 500  # rows with less of every contrast's variance cannot bring df below 500

BANDWIDTH = 2.0  # spreads on either side of a residual, for a row of leverage 1
BANDWIDTH_POWER = 0.2  # a kernel's usual rate: k rows that are alike get a window of k^(-1/5)
GROSS = 20  # scales; a residual beyond this is a mistake, and no sign of a wider spread
WIDEST_SHARE = 0.5  # of the rows off the fit, that the kernel of a quantile may reach
POOLED_ROWS = 5  # the density of all rows counts as this many rows beside a row's neighbours
BLUR = 0.05  # of a middling |residual|; rounding may move a tied row so far from the fit


@dataclass(frozen=True)
class Satterthwaite(DegreesOfFreedom):
    """df = (sum a^2)^2 / sum a^4 (Satterthwaite, 1946), and at most n - m.

    A row's *influence* a on a contrast is how far that moves when the row's y moves by 1. So the
    df say how many rows stand behind a coefficient: a dummy on 5 of 10,000 rows has about 5.
    """

    design: Design
    weights: Array  # of the least-squares fit whose influences are meant
    noise: Array | float = 1.0  # each row's standard deviation, where that is known to differ

    def each(self, contrasts: Array) -> Array:
        directions = self._directions(contrasts)
        rows, weights, counts = self._influential_rows
        fourths = np.zeros(len(contrasts))
        for run in blocks(len(contrasts), 1 + rows.n // 100):
            squares = (rows.combine(directions[run] @ self._root) * weights) ** 2
            fourths[run] = np.vecdot(counts.times(squares), squares)
        return 1 / np.maximum(fourths, 1 / self.most)

    def joint(self, contrasts: Array) -> float:
        """q (q + 1) / (2 sum |a|^4), for q contrasts that are made independent with variance 1.

        This matches the variance of a Wishart matrix (Tipton and Pustejovsky, 2015).
        """
        q = len(contrasts)
        independent = np.linalg.qr(self._directions(contrasts).T).Q.T
        rows, weights, counts = self._influential_rows
        squares = weights**2 * rows.squared_norms(independent @ self._root) if rows.n else weights
        fourths = float(counts.times(squares) @ squares)
        return 1 / max(2 * fourths / (q * (q + 1)), 1 / self.most)

    def group_sizes(self) -> Array:
        """(sum |a|)^2 / sum a^2 / 4 for each coefficient. A small group of k rows gives k."""
        design = self.design
        steps = self._directions(np.eye(design.m)) @ self._root
        sums, weights = np.zeros(design.m), design.counts.times(self.weights)
        for run in blocks(design.n, design.m):
            sums += np.abs(design.columns.take(run).combine(steps)) @ weights[run]
        return sums**2 / 4

    def _directions(self, contrasts: Array) -> Array:
        """Of length 1, in coordinates where a squared length is the sum of a^2."""
        return normalised(contrasts @ self._contrast_root.T)

    @cached_property
    def _root(self) -> Array:
        return inverse_root(self.design, (self.weights * self.noise) ** 2)

    @cached_property
    def _contrast_root(self) -> Array:
        root = inverse_root(self.design, self.weights)
        return self.design.changes(np.linalg.solve(self._root.T, root.T @ root))

    @cached_property
    def _influential_rows(self) -> tuple[Columns, Array, Counts]:
        """Their columns, their weights times their noise, and their counts."""
        design, weights = self.design, self.weights * self.noise
        rows = np.flatnonzero(hat_values(design, weights**2) >= LEAST_SHARE)
        return design.columns.take(rows), weights[rows], design.counts.of(rows)


def rests_on_two_rows(design: Design) -> Mask:
    """The coefficients that could not be estimated at all without one or two observations."""
    # Any count above 3 gives the same answer, with fewer digits.
    if design.counts.values is not None:
        few = Counts(np.minimum(design.counts.values, 3))
        design = replace(design, weights=replace(design.weights, counts=few))
    columns, n = design.columns, design.n
    free = 1 - design.observation_leverage

    def steps_for(rows: Indices) -> Array:
        """How the position moves when the y of one observation in each row moves by 1."""
        return columns.rows(rows) @ design.whitening.T @ design.whitening

    fragile = np.zeros(design.m, bool)
    for row in np.flatnonzero(free <= 0.5 + 1e-9):
        directions = steps_for(np.array([row]))
        if free[row] > 1e-9:
            # Without this observation, which other one's leverage rises to 1?
            hat = columns.combine(directions[0])
            is_left = design.counts.times(np.ones(n)) > (np.arange(n) == row)
            alone = np.flatnonzero((free - hat**2 / free[row] < 1e-9) & is_left)
            directions = steps_for(alone) + directions * hat[alone, None] / free[row]
        fragile |= design.moved_by(directions * np.sqrt(n))
    return fragile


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
    covariance = hc3(scores, fit.hat_values)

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
