"""What every method for standard errors returns. Tests and intervals read nothing else.

A *contrast* is a row of m numbers: the combination of the coefficients that is asked about.
"""

from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Self

import numpy as np

from ..basics import Array, Mask, length
from ..solvers.fitting import Scores

FLAT = 1e-13  # of the greatest curvature; a direction with less has only rounding error


class Missing(Enum):
    """Why a coefficient has no standard error."""

    TOO_FEW_ROWS = "there are too few rows for so many coefficients"
    EXACT_FIT = "the fit is exact on most rows, so they show no noise"
    TWO_ROWS = "only one or two rows decide it"
    FAR_QUANTILE = "too few rows lie beyond this quantile"
    CLUSTERS = "there are fewer than 4 clusters"
    ONE_CLUSTER = "it rests on a single cluster"
    NO_ANSWER = "this method has no answer for these rows"


@dataclass(frozen=True)
class DegreesOfFreedom:
    """The same number for every contrast. A subclass may give fewer to some."""

    most: float  # infinite where the method's own tests use the normal distribution
    is_hotelling: bool = field(default=False, kw_only=True)  # whether a joint test is Hotelling's

    def each(self, contrasts: Array) -> Array:
        return np.full(len(contrasts), float(self.most))

    def joint(self, contrasts: Array) -> float:
        """Of the denominator, in an F test of all these contrasts together."""
        return self.most


@dataclass(frozen=True)
class Covariance:
    name: tuple[str, ...]  # of the method, in up to three parts that each fit a cell
    root: Array  # root.T @ root is the matrix. Unlike variances, its numbers cannot overflow
    df: DegreesOfFreedom
    missing: tuple[Missing | None, ...] = ()  # for each coefficient; empty if none is missing
    draws: Array | None = None  # of a bootstrap: a line of coefficients for each resample

    @property
    def known(self) -> Mask:
        if not self.missing:
            return np.ones(self.root.shape[1], bool)
        return np.array([cause is None for cause in self.missing])

    @property
    def matrix(self) -> Array:
        root = np.where(self.known, self.root, np.nan)
        return root.T @ root

    @property
    def errors(self) -> Array:
        return np.where(self.known, length(self.root.T), np.nan)

    def without(self, which: Mask, cause: Missing) -> Self:
        """The same, but these coefficients have no standard error."""
        if not which.any():
            return self
        missing = list(self.missing or [None] * len(which))
        for j in np.flatnonzero(which):
            missing[j] = cause
        return replace(self, root=np.where(which, 0.0, self.root), missing=tuple(missing))


def sandwich(
    scores: Scores, name: tuple[str, ...], meat: Array | float, sums: Array | None = None
) -> Covariance:
    """bread @ meat @ bread with n - m df, as in R's sandwich package (Zeileis, 2006).

    The meat is the variance of the sum of score * x, and each line U of `sums` adds U U' to it.
    """
    design, white = scores.design, scores.design.whitening
    bread, flat = bread_of(scores)
    # Change to coordinates that are orthogonal over the observations. There, the squares of huge
    # sums do not drown a small group, and the root is that of the repeated rows.
    meat, bread = white @ np.full(white.shape, meat) @ white.T, np.linalg.solve(white.T, bread)
    if sums is not None:
        meat = meat + (white @ sums.T) @ (sums @ white.T)
    root = design.changes(scores.unit * symmetric_root(meat) @ bread)
    covariance = Covariance(name, root, DegreesOfFreedom(design.df))
    return covariance.without(design.moved_by(flat), Missing.NO_ANSWER)


def bread_of(scores: Scores) -> tuple[Array, Array]:
    """The inverse slope of the estimating equations, and the flat directions that have none."""
    values, directions = np.linalg.eigh(scores.design.gram(scores.curvatures))
    sizes = np.abs(values)
    flat = sizes <= FLAT * sizes.max()
    return (directions[:, ~flat] / sizes[~flat]) @ directions[:, ~flat].T, directions.T[flat]


def symmetric_root(matrix: Array) -> Array:
    values, directions = np.linalg.eigh(matrix)
    return (directions * np.sqrt(np.abs(values))) @ directions.T
