"""Errors for rows that come in clusters: CR2, with the df of Bell and McCaffrey (2002).

The work is done in coordinates where the weighted Gram matrix of all rows is the identity. G is
that of one cluster. Its eigenvalues, from 0 to 1, say how far the fit follows that cluster.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..algebra.design import inverse_root
from ..basics import Array, Indices, counted, normalised, qr_triangle
from .covariance import Covariance, DegreesOfFreedom, Missing, sandwich
from .default import SandwichParts
from .named import FULL_HAT

FEWEST_CLUSTERS = 4
LEAST_SHARE = 0.01  # a cluster with less leverage than this changes no error by 0.5%


@dataclass(frozen=True)
class Clusters:
    name: str  # the heading
    codes: Indices  # of each used row's cluster. They count from 0, and none is skipped
    is_asked: bool  # by CLUSTER in the model, and not found by the rule

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1


class Spectra:
    """The eigenvalues and eigenvectors of G, for each cluster with enough leverage to matter."""

    def __init__(self, parts: SandwichParts, codes: Indices, root: Array) -> None:
        design = parts.scores.design
        columns, weights = design.columns, design.counts.times(parts.weights)
        is_influential = np.bincount(codes, weights * columns.squared_norms(root)) >= LEAST_SHARE
        rows = np.flatnonzero(is_influential[codes])
        rows = rows[codes[rows].argsort(kind="stable")]
        sizes = np.bincount(codes)[codes[rows]]
        values, vectors, owners = [np.empty(0)], [np.empty((0, design.m))], [np.empty(0, np.intp)]
        for size in np.unique(sizes):  # the clusters of one size are done together
            members = rows[sizes == size].reshape(-1, size)
            x = columns.rows(members) @ root.T * np.sqrt(weights[members])[..., None]
            _, singular, directions = np.linalg.svd(x, full_matrices=False)
            values.append(singular.ravel() ** 2)
            vectors.append(directions.reshape(-1, design.m))
            owners.append(codes[members[:, 0]].repeat(singular.shape[1]))
        self.values, self.vectors = np.concatenate(values), np.concatenate(vectors)
        self.owners = np.concatenate(owners)  # the cluster of each value
        self.starts = np.flatnonzero(np.diff(self.owners, prepend=-1))  # of each cluster's values
        # The eigenvalues of (I - G)^(-1/2), or 0 where the fit follows the cluster wholly.
        is_free = self.values < FULL_HAT
        self.cr2_adjustment = is_free / np.sqrt(np.maximum(1 - self.values, 1 - FULL_HAT))

    def combined(self, factors: Array) -> Array:
        """For each cluster, the sum of its vectors, each times its factor."""
        return np.add.reduceat(factors[:, None] * self.vectors, self.starts)


@dataclass(frozen=True)
class BellMcCaffrey(DegreesOfFreedom):
    """Satterthwaite's degrees of freedom for the CR2 variance, were the rows independent."""

    spectra: Spectra
    to_coefficients: Array

    def each(self, contrasts: Array) -> Array:
        directions = normalised(contrasts @ self.to_coefficients.T)
        return np.array([self._of(direction) for direction in directions])

    def joint(self, contrasts: Array) -> float:
        """Hotelling's df less q - 1. It takes the harmonic mean over q independent contrasts."""
        basis = np.linalg.qr(normalised(contrasts @ self.to_coefficients.T).T).Q
        # Their principal axes are the same whatever the base level or the order of the terms.
        along = self.spectra.vectors @ basis * self.spectra.values[:, None]
        axes = basis @ np.linalg.eigh(along.T @ along).eigenvectors
        df = 1 / np.mean([1 / self._of(axis) for axis in axes.T]) - len(contrasts) + 1
        return float(df) if df > 0 else math.nan

    def _of(self, direction: Array) -> float:
        spectra = self.spectra
        along = spectra.vectors @ direction
        shares = np.add.reduceat(spectra.values * along**2, spectra.starts)
        adjusted = spectra.combined(spectra.values * spectra.cr2_adjustment * along)
        own = np.vecdot(adjusted, adjusted)
        cross_cluster_terms = np.sum((adjusted.T @ adjusted) ** 2) - own @ own
        return float(1 / max(shares @ shares + cross_cluster_terms, 1 / self.most))


def cr2(parts: SandwichParts, clusters: Clusters) -> Covariance:
    """meat = the sum of U U', where U is (I - G)^(-1/2) times a cluster's sum of score * x."""
    scores, count = parts.scores, clusters.count
    design, name = scores.design, ("cr2", counted(count, "cluster"))
    root = inverse_root(design, parts.weights)
    sums = design.sums_by(clusters.codes, scores.values, root).T
    spectra = Spectra(parts, clusters.codes, root)
    along = np.vecdot(spectra.vectors, sums[spectra.owners])
    sums[spectra.owners[spectra.starts]] = spectra.combined(spectra.cr2_adjustment * along)

    lines = np.vstack([sums @ np.linalg.inv(root).T, np.full(design.m, parts.bias)])
    covariance = sandwich(scores, name, parts.tie_variance, lines)
    to_coefficients, is_saturated = design.changes(root), spectra.values >= FULL_HAT
    saturated = spectra.vectors[is_saturated]
    if clusters.is_asked:
        rests_on_one = design.moved_by(normalised(saturated @ root))
        covariance = covariance.without(rests_on_one, Missing.ONE_CLUSTER)
    elif len(saturated):
        # Clusters that nobody asked for must cost no coefficient its error. So what rests on a
        # single cluster keeps the variance that it has with independent rows.
        usual = np.linalg.solve(to_coefficients.T, parts.covariance.root.T).T
        own = usual @ saturated.T @ saturated @ to_coefficients
        covariance = replace(covariance, root=qr_triangle(covariance.root, own))
        spectra.values[is_saturated] = 0.0
    df = BellMcCaffrey(count - 1, spectra, to_coefficients, is_hotelling=True)
    return replace(covariance, df=df)
