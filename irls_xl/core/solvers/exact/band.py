"""Get near the minimum, and work on the few rows near the fit (Portnoy and Koenker, 1997).

A row far from the fit will not change side, so its loss is linear and joins the linear term.
Nothing here can make an answer wrong: a bad guess fails the proof and costs time.
"""

import math
from dataclasses import dataclass

import numpy as np

from ...algebra.columns import Columns
from ...basics import Array, Indices, fixed_random, thinned
from . import settings

NEAR_BOUND, RUNAWAY = 0.8, 10.0  # times a row's weight
SIDES = np.array([[-1.0], [1.0]])


@dataclass
class Band:
    """Minimise sum(weights * |residuals - step @ columns|) + linear @ step over all steps."""

    columns: Columns
    residuals: Array
    weights: Array
    leverage: Array
    linear: Array
    rows: Indices | None = None  # where these rows are in the design; None if they are all of it

    def gradient(self, dual: Array) -> Array:
        return self.linear - self.columns.project(dual)

    def nearest(self, count: int) -> tuple[Indices, float]:
        """About `count` rows with the least |residual| / leverage, and a window's width.

        The window is about as wide as those rows lie, but stays inside a cluster of ties.
        """
        distances = np.abs(self.residuals)
        distances /= self.leverage
        # A sample with some 100 rows inside the band finds its width well enough.
        stride = count // 200 * 2 + 1
        sample = distances[::stride].copy()
        rank = min(count // stride, len(sample) - 1)
        sample.partition(rank)
        sample[: rank + 1].sort()
        inside = distances <= sample[rank]
        inside |= self.leverage > settings.HIGH_LEVERAGE
        return inside.nonzero()[0], float(min(sample[rank], 6 * sample[rank // 4]))

    def keep(self, kept: Indices, dual: Array, gradient: Array) -> "Band":
        """Only the `kept` rows, with all others frozen into the linear term."""
        columns = self.columns.take(kept)
        linear, weights = gradient + columns.project(dual[..., kept]), self.weights[..., kept]
        return Band(columns, self.residuals[kept], weights, self.leverage[kept], linear, kept)


def approach(
    band: Band, undecided: int, first_dual: float, size: float, finest: float = 0.0
) -> Array:
    """The step after which only `undecided` rows are not clearly above or below the fit.

    Each interior-point step is a weighted least squares, as in IRLS, but its weights also use an
    estimate of each dual value. A dozen do the work of hundreds of passes, even among ties.

    Dual values of `first_dual` times the weights should about cancel the linear term. `size` is
    that of a typical residual. Rows within `finest` of the fit may stay undecided.
    """
    columns, weights = band.columns, band.weights
    # Row 0 is the part of each residual above the fit, and the slack of its dual value below its
    # upper bound. Row 1 is the same downwards. At the minimum every product of the two is zero.
    parts = np.minimum(np.maximum(-SIDES * band.residuals, 0.0), settings.FAR * size) + size
    leanings = (1 + SIDES * first_dual) / np.sqrt(parts)  # a far row starts nearer to its bound
    slacks = leanings * (2 * weights / (leanings[0] + leanings[1]))
    gradient = band.gradient(weights - slacks[0])
    total = np.zeros(columns.m)
    centring = 0.1  # the share of the duality gap that a step aims to keep
    for _ in range(settings.MOST_INTERIOR_STEPS):
        gap = np.vdot(parts, slacks) / slacks.sum()  # per unit of weight
        if gap < finest:
            break
        ratios = parts / slacks
        row_weights = 1 / (ratios[0] + ratios[1])
        aims = centring * gap * weights / slacks - parts
        target = aims[1] - aims[0]
        try:
            step = columns.solve(row_weights, columns.project(row_weights * target) - gradient)
        except np.linalg.LinAlgError:  # these rows leave a direction open; the descent will tell
            break
        target -= columns.combine(step)
        slack_change = SIDES * (row_weights * target)
        parts_change = aims - ratios * slack_change

        primal_length = _safe_length(parts, parts_change)
        dual_length = _safe_length(slacks, slack_change)
        parts += primal_length * parts_change
        slacks += dual_length * slack_change
        total += primal_length * step
        gradient = gradient * (1 - dual_length)
        shorter = min(primal_length, dual_length)
        centring = 0.02 if shorter > 0.95 else 0.3 - 0.2 * shorter  # aim lower after a long step
        doubts = (slacks[0] / weights) * (slacks[1] / weights)
        left = np.count_nonzero(doubts > 0.2 * (1 - first_dual**2))
        if left <= undecided or dual_length < 1e-4:
            break
    return total if np.isfinite(total).all() else np.zeros(columns.m)


def _safe_length(values: Array, change: Array) -> float:
    """How much of `change`, at most all, keeps the values positive."""
    shares = (change / values).ravel()
    return settings.MOST_OF_THE_WAY / max(-shares[shares.argmin()], settings.MOST_OF_THE_WAY)


def close_in(band: Band, least_rows: int, dual: Array) -> Band:
    """Take Newton steps for as long as that helps, and then keep only the rows near the fit.

    The dual values of the others go into `dual`.
    """
    step: Array = np.zeros(len(band.linear))
    n, fall, misplaced_before = band.columns.n, 0.0, math.inf
    for steps_left in reversed(range(settings.MOST_NEWTON_STEPS)):
        gradient = band.gradient(np.copysign(band.weights, band.residuals, out=dual))
        rise = float(gradient @ step)
        if steps_left and rise > 0.8 * fall:  # the last step went too far
            share = fall / (rise + fall)  # where the slope along it would be zero
            band.residuals += band.columns.combine(step * (1 - share))
            step, fall = step * share, fall * share
            continue

        # In these coordinates the length of the gradient counts the rows on the wrong side.
        misplaced = math.sqrt(gradient @ gradient)
        count = int(settings.ROWS_PER_MISPLACED * misplaced) + least_rows
        if not (steps_left and least_rows / 2 < misplaced < 0.9 * misplaced_before):
            break
        step = _newton_step(band, min(count, n // 3), gradient)
        fall, misplaced_before = -float(gradient @ step), misplaced
        band.residuals -= band.columns.combine(step)
    return band if 1.5 * count > n else band.keep(band.nearest(count)[0], dual, gradient)


def _newton_step(band: Band, count: int, gradient: Array) -> Array:
    """The objective's curvature is the density of rows at the fit, which the nearest ones show."""
    rows, width = band.nearest(count)
    rows = rows[np.abs(band.residuals[rows]) <= width * band.leverage[rows]]
    if not len(rows):
        return np.zeros_like(gradient)
    densities = band.weights[rows] / band.leverage[rows]
    return band.columns.take(rows).solve(densities, gradient, settings.RIDGE) * -width


def perturb(residuals: Array, size: float) -> Array:
    """The residuals plus a little fixed noise, so that ties cannot cause a cycle."""
    return (fixed_random(len(residuals)) - 0.5) * size + residuals


def has_crowd(residuals: Array, width: float, m: int) -> bool:
    """A quick look for a crowd of rows within `width` of the fit, as whole numbers give."""
    glance = np.abs(thinned(residuals, 200))
    least_share = max(settings.LEAST_CROWD, 2 * settings.CROWD_PER_TERM * m / len(residuals))
    return bool(np.count_nonzero(glance < width) >= least_share * len(glance))


def thin_out(band: Band, width: float, dual: Array) -> Band | None:
    """The rows left in play, or None if the crowd cannot hold the fit where it is.

    The descent would have to put a crowd in order by its perturbation. But a row on the fit may
    have any dual value within its bounds, so the crowd can balance the gradient together. Most of
    it is then frozen at those values, which go into `dual`. The proof checks each frozen row.
    """
    n = band.columns.n
    crowd = (np.abs(band.residuals) < width).nonzero()[0]
    columns, weights = band.columns.take(crowd), band.weights[crowd]
    np.copysign(band.weights, band.residuals, out=dual)
    dual[crowd] = 0.0
    gradient = band.gradient(dual)
    balance = _balance(columns, weights, gradient)
    if balance is None:
        return None
    pulls = band.columns.combine(balance)
    dual[crowd] = crowd_dual = weights * np.clip(pulls[crowd], -1.0, 1.0)

    # A small group has only its own part of the crowd to hold it, and may have to move.
    is_kept = np.abs(pulls, out=pulls) > RUNAWAY
    is_kept |= (pulls > NEAR_BOUND) & (band.leverage > 2 * columns.m / n)
    is_kept |= band.leverage > settings.HIGH_LEVERAGE
    chances = settings.CROWD_PER_TERM * n / len(crowd) * band.leverage[crowd]
    is_kept[crowd[fixed_random(len(crowd)) < chances]] = True
    if np.count_nonzero(is_kept) <= columns.m:
        return None
    return band.keep(is_kept.nonzero()[0], dual, gradient - columns.project(crowd_dual))


def _balance(columns: Columns, weights: Array, gradient: Array) -> Array | None:
    """A vector b such that dual values of weight * (x . b), cut to their bounds, cancel `gradient`.

    Each step spreads what was cut off over the rows that are still within their bounds.
    """
    # The noise makes b run away in any direction that the crowd does not see at all.
    rest = gradient = gradient + fixed_random(columns.m) / 100
    balance, is_free = np.zeros(columns.m), np.ones(columns.n, bool)
    for _ in range(settings.MOST_BALANCING_STEPS):
        balance += columns.solve(weights * is_free, rest, ridge=1e-10)
        pulls = columns.combine(balance)
        sizes = np.abs(pulls)
        is_held = sizes < RUNAWAY
        if np.count_nonzero(is_held) < 0.8 * columns.n:
            return None
        is_cut = is_free & is_held & (sizes > 1)
        if (sizes[is_cut] - 1).sum() < columns.m / 2:  # the rows that stay can make up for that
            return balance
        is_free = sizes <= 1
        rest = gradient - columns.project(weights * np.clip(pulls, -1.0, 1.0))
    return None
