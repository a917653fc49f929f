"""The two things that a fit gives to every sandwich, as in R's sandwich package (Zeileis, 2006).

A fit solves the sum over rows of score * x = 0. The *bread* B is the inverse of that sum's slope,
and the *meat* M is its variance. The covariance is B M B, and methods differ only in their M.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..algebra.design import Design
from ..basics import Array, Mask
from ..solvers.fitting import Fit
from .covariance import Covariance, DegreesOfFreedom, Missing

FLAT = 1e-13  # of the greatest curvature; a direction with less has only rounding error


@dataclass(frozen=True)
class Scores:
    design: Design
    values: Array  # signed: one observation's case weight times psi(e)
    curvatures: Array  # its case weight times psi'(e)
    unit: float  # e is the residual over this

    @cached_property
    def bread(self) -> Array:
        """In the coordinates of the design's columns, as is every meat."""
        sizes, directions, flat = self._curvature
        return (directions[:, ~flat] / sizes[~flat]) @ directions[:, ~flat].T

    @cached_property
    def _curvature(self) -> tuple[Array, Array, Mask]:
        """Its size in each of its main directions, those directions, and which of them are flat."""
        values, directions = np.linalg.eigh(self.design.gram(self.curvatures))
        sizes = np.abs(values)
        return sizes, directions, sizes <= FLAT * sizes.max()

    def sandwich(self, meat: Array, sums: Array | None = None) -> Array:
        """A root of the covariance of the coefficients. Each line U of `sums` adds U U' to meat."""
        design, bread = self.design, self.bread
        # Change to coordinates that are orthogonal over the observations. There, the squares of
        # huge sums do not drown a small group, and the root is that of the repeated rows.
        white = design.whitening
        meat, bread = white @ meat @ white.T, np.linalg.solve(white.T, bread)
        if sums is not None:
            meat = meat + (white @ sums.T) @ (sums @ white.T)
        return design.changes(self.unit * symmetric_root(meat) @ bread)

    def covariance(
        self, name: tuple[str, ...], meat: Array, sums: Array | None = None
    ) -> Covariance:
        """The sandwich, with n - m df. Along a flat direction the variance would be infinite."""
        design = self.design
        _, directions, flat = self._curvature
        unbounded = np.asarray(design.moved_by(directions.T[flat]).any(axis=0))
        covariance = Covariance(name, self.sandwich(meat, sums), DegreesOfFreedom(design.df))
        return covariance.without(unbounded, Missing.NO_ANSWER)


def scores_of(fit: Fit) -> Scores:
    """For a loss with a second derivative. That of a quantile needs an estimate of the density."""
    e, cases = fit.residuals / fit.scale, fit.design.weights.observation
    return Scores(fit.design, cases * fit.family.psi(e), cases * fit.family.curvature(e), fit.scale)


def symmetric_root(matrix: Array) -> Array:
    values, directions = np.linalg.eigh(matrix)
    return (directions * np.sqrt(np.abs(values))) @ directions.T
