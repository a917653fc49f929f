"""The bootstrap and cross-validation: both refit the same rows under other weights."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ..algebra.design import Design
from ..basics import Array, Indices, qr_triangle
from ..solvers.fitting import Fit
from .clusters import Clusters
from .covariance import Covariance, DegreesOfFreedom
from .named import ClusterDegreesOfFreedom

DEFAULT_RESAMPLES = 500
DEFAULT_SEED = 1
BATCH = 500_000  # numbers in one array of a batch of exact fits
IRLS_BATCH = 120_000  # the same for IRLS, whose passes should stay in the cache
TOLERANCE = 3e-3  # of a standard error, for an iterated fit

Progress = Callable[[int, int], None]  # called with the resamples done and the number wanted

FOLDS = 10
FORWARD_FOLDS = 5
FEW_FOLDS = 3  # with plenty of rows, two thirds of them fit as well as all do
PLENTY = 25  # rows for each coefficient, and 1,000 in all
FOLD_TOLERANCE = 0.03  # of a standard error


def bootstrap(
    fit: Fit,
    resamples: int,
    seed: int,
    progress: Progress | None = None,
    clusters: Clusters | None = None,
) -> Covariance:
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
    design = fit.design.subset(fit.design.canonical_order)
    ordered = replace(fit, regression=replace(fit.regression, design=design))
    units, counts, df = np.arange(design.n), design.counts.values, DegreesOfFreedom(design.df)
    if clusters:
        units, counts = in_order_of_appearance(clusters.codes[fit.design.canonical_order]), None
        df = ClusterDegreesOfFreedom(clusters.count - 1)
    numbers = BATCH if fit.converged and fit.family.tau else IRLS_BATCH
    batch = numbers // (design.n + 16 * design.m**2) + 1
    positions: list[Array] = []
    for drawn in draw(int(units.max()) + 1, resamples, seed, batch, counts):
        positions.extend(ordered.refit(drawn[:, units] if clusters else drawn, TOLERANCE))
        if progress:
            progress(len(positions), resamples)
    changes = design.changes(np.array(positions) - design.position(fit.coefficients))
    name = "bootstrap", f"{resamples} resamples", f"seed {seed}"
    return Covariance(name, qr_triangle(deviations(changes)), df, draws=fit.coefficients + changes)


def in_order_of_appearance(codes: Indices) -> Indices:
    """The same clusters, numbered as they first appear."""
    return np.unique(codes, return_index=True)[1].argsort().argsort()[codes]


def deviations(draws: Array) -> Array:
    """A root of the sample covariance, whose divisor is one less than the number of draws."""
    return np.asarray((draws - draws.mean(axis=0)) / np.sqrt(len(draws) - 1))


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


def held_out_residuals(
    fit: Fit, clusters: Indices | None = None, times: Array | None = None
) -> tuple[Indices, Array, Array]:
    """The rows that each fold holds out, their residuals, and the share of their observations.

    Each fold is refitted from the whole fit and at its scale, as a resample is.
    A cluster stays together. In time order only later rows are held out.
    """
    design = fit.design
    if not fit.scale:  # an exact fit stays the same without any few rows
        return np.arange(design.n), fit.residuals, np.ones(design.n)
    count = FEW_FOLDS if design.observations >= max(PLENTY * design.m, 1000) else FOLDS
    if times is None:
        held_out = _folds(design, clusters, count)
        trained = 1 - held_out
    else:
        held_out, trained = _forward_folds(times, min(count, FORWARD_FOLDS))
    if times is not None and clusters is not None:
        halves = _folds(design, clusters, 2)
        held_out = np.vstack([held_out * half for half in halves])
        trained = np.vstack([trained * (1 - half) for half in halves])
    is_usable = held_out.any(axis=1) & trained.any(axis=1)
    held_out, trained = held_out[is_usable], trained[is_usable]
    if not len(trained):
        return np.empty(0, np.intp), np.empty(0), np.empty(0)
    # Side by side saves calls, but on many rows a fit alone can save more work.
    one_by_one = count == FEW_FOLDS and design.is_large
    batches = np.split(trained, len(trained) if one_by_one else 1)
    positions = np.vstack([fit.refit(batch, FOLD_TOLERANCE) for batch in batches])
    residuals = np.array([fit.regression.residuals_at(position) for position in positions])
    folds, rows = held_out.nonzero()
    return rows, residuals[folds, rows], held_out[folds, rows]


def _folds(design: Design, clusters: Indices | None, count: int) -> Array:
    """A line for each fold, with the share of each row's observations that it holds."""
    order, random = design.canonical_order, np.random.default_rng(0)
    if clusters is None and design.counts.values is not None:
        counts, dealt = design.counts.values, np.empty((design.n, count))
        dealt[order] = random.multinomial(counts[order].astype(np.int64), [1 / count] * count)
        return dealt.T / counts
    units = np.empty(design.n, np.intp)
    units[order] = np.arange(design.n)
    if clusters is not None:
        units[order] = in_order_of_appearance(clusters[order])
    folds = random.permutation(units.max() + 1) % count
    return np.asarray(folds[units] == np.arange(count)[:, None], float)


def _forward_folds(times: Array, count: int) -> tuple[Array, Array]:
    """The later half of the times, in runs; and for each run, the rows before it."""
    distinct, ranks = np.unique(times, return_inverse=True)
    starts = np.linspace(len(distinct) / 2, len(distinct), count + 1).round()[:, None]
    is_before = np.asarray(ranks < starts, float)
    return is_before[1:] - is_before[:-1], is_before[:-1]
