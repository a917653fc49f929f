"""The plain bootstrap: refit resamples of whole rows, all side by side."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ..basics import Array, Indices, qr_triangle
from ..solvers.fitting import STAND_IN, Fit
from .covariance import Covariance, DegreesOfFreedom
from .dependence import Clusters
from .white import ClusterDegreesOfFreedom

DEFAULT_RESAMPLES = 500
DEFAULT_SEED = 1
BATCH = 500_000  # numbers in one array of a batch of exact fits
IRLS_BATCH = 120_000  # the same for IRLS, whose passes should stay in the cache
TOLERANCE = 3e-3  # of a standard error, for an iterated fit

Progress = Callable[[int, int], None]  # called with the resamples done and the number wanted


@dataclass(frozen=True)
class Resampled(Covariance):
    draws: Array = field(kw_only=True)  # a line of coefficients for each resample


def bootstrap(
    fit: Fit,
    resamples: int,
    seed: int,
    progress: Progress | None = None,
    clusters: Clusters | None = None,
) -> Resampled:
    """The covariance of the coefficients over resamples of the rows (Efron, 1979), with n - m df.

    With counts, each resample has as many observations as the table, drawn from all of them.
    With clusters, those are drawn whole, and the df are one fewer than there are clusters.

    A row keeps its case weight. The scale is held at that of the whole fit, and each refit starts
    from the whole fit, so mm does not search again. A fit that was stopped after some passes is
    refitted by as many passes from least squares.

    A row that is not drawn keeps a tiny weight. So where a resample misses a level of a category,
    that level is fitted to all of its own rows, which have no say in the other coefficients.
    """
    # In the standard order, so that sorting the table changes neither the draws nor any tie.
    design = fit.design.subset(fit.design.standard_order)
    ordered = replace(fit, regression=replace(fit.regression, design=design))
    units, df = None, DegreesOfFreedom(design.df)
    if clusters:
        units = in_order_of_appearance(clusters.codes[fit.design.standard_order])
        df = ClusterDegreesOfFreedom(clusters.count - 1)
    changes = design.changes(resampled_steps(ordered, resamples, seed, progress, units))
    name = "bootstrap", f"{resamples} resamples", f"seed {seed}"
    return Resampled(name, qr_triangle(deviations(changes)), df, draws=fit.coefficients + changes)


def in_order_of_appearance(codes: Indices) -> Indices:
    """The same clusters, numbered as they first appear."""
    return np.unique(codes, return_index=True)[1].argsort().argsort()[codes]


def deviations(draws: Array) -> Array:
    """A root of the sample covariance, whose divisor is one less than the number of draws."""
    return np.asarray((draws - draws.mean(axis=0)) / np.sqrt(len(draws) - 1))


def resampled_steps(
    fit: Fit, resamples: int, seed: int, progress: Progress | None, clusters: Indices | None
) -> Array:
    """Each resample's position less the full sample's."""
    design = fit.design
    start = design.position(fit.coefficients)
    numbers = BATCH if fit.converged and fit.family.tau else IRLS_BATCH
    positions, done = [], 0
    units = design.n if clusters is None else int(clusters.max()) + 1
    batch = numbers // (design.n + 16 * design.m**2) + 1
    for drawn in draw(
        units, resamples, seed, batch, design.counts.values if clusters is None else None
    ):
        by_row = drawn if clusters is None else drawn[:, clusters]
        cases = np.maximum(by_row, STAND_IN) * design.weights.row
        positions.append(fit.refit(cases, TOLERANCE))
        done += len(drawn)
        if progress:
            progress(done, resamples)
    return np.concatenate(positions) - start


def draw(
    n: int, resamples: int, seed: int, batch: int, counts: Array | None = None
) -> Iterator[Array]:
    """How often each row is drawn in each resample, over its count. A batch comes at a time."""
    random = np.random.default_rng(seed)
    for done in range(0, resamples, batch):
        size = min(batch, resamples - done)
        if counts is not None:
            yield random.multinomial(int(counts.sum()), counts / counts.sum(), size) / counts
            continue
        rows = random.integers(0, n, (size, n), dtype=np.int32)
        rows += np.arange(0, size * n, n, dtype=np.int32)[:, None]
        yield np.bincount(rows.ravel(), minlength=size * n).reshape(size, n).astype(float)
