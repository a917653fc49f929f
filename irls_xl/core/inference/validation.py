"""Cross-validation: each row's residual from a fit that did not see it."""

from typing import NamedTuple

import numpy as np

from ..algebra.design import Design
from ..basics import Array, Indices
from ..solvers.fitting import STAND_IN, Fit
from .bootstrap import in_order_of_appearance

FOLDS = 10
FORWARD_FOLDS = 5
FEW_FOLDS = 3  # with plenty of rows, two thirds of them fit as well as all do
PLENTY = 25  # rows for each coefficient, and 1,000 in all
TOLERANCE = 0.03  # of a standard error


class HeldOut(NamedTuple):
    """A row comes once for each fold that holds out some of its observations."""

    rows: Indices
    residuals: Array
    shares: Array  # of the row's observations


def held_out_residuals(
    fit: Fit, clusters: Indices | None = None, times: Array | None = None
) -> HeldOut:
    """Each fold is refitted from the whole fit and at its scale, as a resample is.

    A cluster stays together. In time order only later rows are held out.
    """
    design = fit.design
    if not fit.scale:  # an exact fit stays the same without any few rows
        return HeldOut(np.arange(design.n), fit.residuals, np.ones(design.n))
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
    held_out = held_out[is_usable]
    cases = np.maximum(trained[is_usable], STAND_IN) * design.weights.row
    if not len(cases):
        return HeldOut(np.empty(0, np.intp), np.empty(0), np.empty(0))
    # Side by side saves calls, but on many rows a fit alone can save more work.
    batches = np.split(cases, len(cases) if count == FEW_FOLDS and design.is_large else 1)
    positions = np.vstack([fit.refit(batch, TOLERANCE) for batch in batches])
    residuals = np.array([fit.regression.residuals_at(position) for position in positions])
    folds, rows = held_out.nonzero()
    return HeldOut(rows, residuals[folds, rows], held_out[folds, rows])


def _folds(design: Design, clusters: Indices | None, count: int) -> Array:
    """A line for each fold, with the share of each row's observations that it holds."""
    order, random = design.standard_order, np.random.default_rng(0)
    if clusters is None and design.counts.values is not None:
        dealt = np.empty((design.n, count))
        dealt[order] = random.multinomial(
            design.counts.values[order].astype(np.int64), [1 / count] * count
        )
        return dealt.T / design.counts.values
    units = np.empty(design.n, np.intp)
    units[order] = (
        np.arange(design.n) if clusters is None else in_order_of_appearance(clusters[order])
    )
    folds = random.permutation(units.max() + 1) % count
    return np.asarray(folds[units] == np.arange(count)[:, None], float)


def _forward_folds(times: Array, count: int) -> tuple[Array, Array]:
    """The later half of the times, in runs; and for each run, the rows before it."""
    distinct, ranks = np.unique(times, return_inverse=True)
    starts = np.linspace(len(distinct) / 2, len(distinct), count + 1).round()[:, None]
    is_before = np.asarray(ranks < starts, float)
    return is_before[1:] - is_before[:-1], is_before[:-1]
