"""How many rows stand behind each coefficient. A dummy on 5 of 10,000 rows has about 5.

A row's *influence* a on a contrast is how far that moves when the row's y moves by 1.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..algebra.columns import Columns
from ..algebra.design import Design
from ..algebra.least_squares import hat_values, inverse_root
from ..basics import Array, Indices, Mask, blocks, length
from ..counting import Counts
from .covariance import DegreesOfFreedom

LEAST_SHARE = 1 / 500  # rows with less of every contrast's variance cannot bring df below 500


@dataclass(frozen=True)
class Satterthwaite(DegreesOfFreedom):
    """df = (sum a^2)^2 / sum a^4 (Satterthwaite, 1946), and at most n - m."""

    design: Design
    weights: Array  # of the least-squares fit whose influences are meant
    noise: Array | float = 1.0  # each row's standard deviation, where that is known to differ

    def each(self, contrasts: Array) -> Array:
        directions = self._directions(contrasts)
        directions /= np.maximum(length(directions), 1e-300)[:, None]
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
        directions = self._directions(contrasts)
        independent = np.linalg.qr((directions / length(directions)[:, None]).T).Q.T
        rows, weights, counts = self._influential_rows
        squares = weights**2 * rows.squared_norms(independent @ self._root) if rows.n else weights
        fourths = float(counts.times(squares) @ squares)
        return 1 / max(2 * fourths / (q * (q + 1)), 1 / self.most)

    def group_sizes(self) -> Array:
        """(sum |a|)^2 / sum a^2 / 4 for each coefficient. A small group of k rows gives k."""
        design = self.design
        directions = self._directions(np.eye(design.m))
        steps = directions / length(directions)[:, None] @ self._root
        sums, weights = np.zeros(design.m), design.counts.times(self.weights)
        for run in blocks(design.n, design.m):
            sums += np.abs(design.columns.take(run).combine(steps)) @ weights[run]
        return sums**2 / 4

    def _directions(self, contrasts: Array) -> Array:
        """In coordinates where the squared length of a direction is its sum of a^2."""
        return contrasts @ self._contrast_root.T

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
