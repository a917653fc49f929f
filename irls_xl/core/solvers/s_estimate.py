"""The S-estimate, which starts an MM fit: the coefficients whose residuals have the least scale.

That scale ignores up to half of the rows, wherever they lie, so it has many local minima. The
search (Salibian-Barrera and Yohai, 2006) starts from many small subsets of the rows, improves the
better ones by a few IRLS passes, and follows only the best to the bottom.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..algebra.columns import solve_gram
from ..algebra.design import Design, least_squares
from ..algebra.grouping import groupings, middle_values
from ..basics import NORMAL_QUARTILE, Array, FitError, Mask, thinned
from ..families.losses import MM, S_CONSTANT, SLoss
from .convergence import SAFE_STRIDE, KeptGram
from .exact.solver import solve
from .irls import Pass, Regression, after, pass_at, passes

MOST_SUBSETS = 800
MOST_RESIDUALS = 80_000  # of all the subsets that are improved; beyond that, the worst are not
MOST_WORK = 60_000_000  # multiplications in one pass over many fits
SAMPLE_ROWS = 250  # and ROWS_PER_TERM more for each coefficient
ROWS_PER_TERM = 12
STAGES = (1, 6), (2, 4), (4, 3)  # so many passes, after which one fit in so many goes on
FINALISTS = 10
MOST_PASSES = 300
NEAREST = 0.6  # the share of the rows that count as near the middle
SAME_MINIMUM = 0.2  # fits that are fewer scales apart are on their way to the same minimum


def s_estimate(design: Design, tolerance: float = 1e-9, known: Array | None = None) -> Pass:
    """The fit of least scale, to where a pass lowers that by less than `tolerance` of it.

    `known` coefficients that no outlier has dragged save the search: they and a LAD fit serve.
    """
    if design.n == design.m:
        position = least_squares(design)
        return pass_at(Regression(design, SLoss()), position, design.least_scale(position))
    # Any fit can pass through m rows, so the loss is shared among the others. The lightest row
    # counts as one, unless a few are so heavy that the scale could collapse on them.
    weights, before = design.counts.sort(design.weights.observation / design.observations)
    lighter = weights @ np.diff(np.minimum(before, design.df))  # all but the m heaviest
    others = float(min(1 - design.m * weights[0], 4 / 3 * lighter))
    loss = SLoss(share=others / 2, has_counts=design.counts.values is not None)
    regression = Regression(design, loss)
    if known is None:
        starts = _search(regression)
    else:
        lad = solve(_sample(design)).coefficients
        starts = np.array([design.position(known), design.position(lad)])
    best = pass_at(regression, _local_minima(regression, starts, tolerance)[0])
    scale, row_weights = best.scale, design.weights.row_or_none
    for _ in range(MOST_PASSES):
        last = scale
        scale = loss.next_scale(best.residuals, row_weights, last, best.weights)
        scale = regression.floored(scale, best.position)
        if abs(scale - last) <= tolerance / 1000 * scale:
            break
    return replace(best, scale=scale)


def mm_start(design: Design, tolerance: float = 1e-9, known: Array | None = None) -> Pass:
    """The S-estimate, with any level that it has left behind moved to its median.

    In a small level, the S-scale may be as low through one wild row as through two good ones. The
    wider loss of the MM fit can tell those apart.
    """
    start, loss = s_estimate(design, tolerance, known), MM()
    for levels in groupings(design.x, design.categories):
        e = start.residuals / start.scale
        lower, upper = middle_values(e, levels, design.counts)
        shifts = np.where(np.abs(lower) < np.abs(upper), lower, upper)
        falls = loss.rho(e) - loss.rho(e - shifts[levels])
        gains = np.bincount(levels, design.weights.row * falls)
        shifts[(np.abs(shifts) < S_CONSTANT) | (gains <= 0)] = 0.0
        if shifts.any():
            step = design.columns.project(shifts[levels] * start.scale) / design.n
            moved = pass_at(Regression(design, loss), start.position + step, start.scale)
            # Without an intercept, a level may not be free to move alone.
            if design.weights.row @ (loss.rho(moved.residuals / start.scale) - loss.rho(e)) < 0:
                start = moved
    return start


def _search(whole: Regression) -> Array:
    """The few positions that are worth following on all rows."""
    design = whole.design
    rows = _sample(design)
    part = whole if rows is design else replace(whole, design=rows)
    has_dummies = not _centres_and_spreads(rows)[1].all()
    # A small group can go astray in a sample, so with dummies these starts are from all rows.
    starts = _exact_starts(design if has_dummies else rows)
    best = _finalists(part, np.vstack([starts, _subset_fits(part, starts[-1], design.m)]))
    if has_dummies:  # each level has local minima, which moving to one of its rows can find
        best = _finalists(part, np.vstack([best, _subset_fits(part, best[0], 1)]))
    if design.n > 40 * rows.n:
        more_rows = design.sample(10 * rows.n, 10 * ROWS_PER_TERM)
        best = _local_minima(replace(whole, design=more_rows), best, 1e-4)
    best = best[: MOST_WORK // (design.n * design.m**2) + 1]
    return np.vstack([best, starts]) if has_dummies and rows is not design else best


def _sample(design: Design) -> Design:
    return design.sample(SAMPLE_ROWS + ROWS_PER_TERM * design.m, ROWS_PER_TERM)


def _centres_and_spreads(design: Design) -> tuple[Array, Array]:
    """Of each predictor, robustly. A dummy has no spread."""
    rows = thinned(design.canonical_order, 500)
    x, counts = design.x[rows].T, design.counts.of(rows)
    centres = counts.median(x)
    return centres, counts.median(np.abs(x - centres[:, None])) / NORMAL_QUARTILE


def _exact_starts(design: Design) -> Array:
    """The LAD fit, and the same from the rows whose x are nearest to the middle.

    With many coefficients hardly any subset is free of outliers, and these two must serve.
    """
    centres, spreads = _centres_and_spreads(design)
    distances = np.zeros(design.n)
    for j in spreads.nonzero()[0]:
        distances += ((design.x[:, j] - centres[j]) / spreads[j]) ** 2
    starts = [solve(design)]
    if limit := design.counts.quantiles(distances, [NEAREST])[0]:
        # The others weigh little and not nothing, so that every coefficient keeps its rows.
        light = np.maximum(1e-3 * np.sqrt(limit / np.maximum(distances, limit)), 1e-9)
        weights = design.weights.row * np.where(distances > limit, light, 1.0)
        with suppress(FitError):  # on a handful of rows those weights can be too extreme
            starts.append(solve(design.with_totals(weights)))
    return np.array([design.position(start.coefficients) for start in starts])


def _subset_fits(regression: Regression, base: Array, size: int) -> Array:
    """The better of the fits nearest to `base` that pass through random subsets of `size` rows.

    Where a subset misses a group, the fit stays at `base`, so no subset is singular.
    """
    design = regression.design
    n, m = design.n, design.m
    # Enough for some to be clean when half of the rows are wrong. More, where that costs little.
    count = min(max(30 * 2**m, 30_000 // n), MOST_SUBSETS, MOST_WORK // (n * m * m) + 1)
    random = np.random.default_rng(0)
    if size == 1:
        draws = random.permutation(n)[:count, None]
    elif design.counts.values is None and n > 4 * size**2:  # a row is then seldom drawn twice
        draws = random.integers(0, n, (count, size))
    else:  # by their counts, and none twice (Efraimidis and Spirakis)
        counts = design.counts.times(np.ones(n))[design.canonical_order]
        keys = -np.log1p(-random.random((count, n))) / counts
        draws = keys.argpartition(size - 1)[:, :size]
    subsets = design.canonical_order[draws]
    terms, residuals = design.columns.rows(subsets), design.residuals_at(base)[subsets]
    shares = solve_gram(terms @ terms.mT, residuals, ridge=1e-10)
    fits = base + np.vecdot(terms.mT, shares[:, None])
    scales = regression.family.scale_of(design.residuals_at(fits), design.weights.row_or_none)
    return np.asarray(fits[scales.argsort(kind="stable")[: MOST_RESIDUALS // n + FINALISTS]])


class LongSteps(KeptGram):
    """A longer step, which saves half of the passes."""

    scores: Array  # each fit's scale before any floor, which can rank those that rest on theirs

    def adjusted(self, regression: Regression, last: Pass, now: Pass) -> Pass:
        position = last.position + SAFE_STRIDE * (now.position - last.position)
        residuals, row_weights = regression.residuals_at(position), regression.weights.row_or_none
        scale = regression.family.next_scale(residuals, row_weights, now.scale, now.weights)
        self.scores = np.where(np.isnan(scale), np.inf, scale)
        return Pass(now.weights, position, residuals, regression.floored(scale, position))


def _finalists(regression: Regression, positions: Array) -> Array:
    """The few most promising of these positions, improved, and the best first."""
    fits = pass_at(regression, positions)
    for count, one_in in STAGES:
        rule = LongSteps()
        fits = after(count, passes(regression, fits, rule))
        kept = max(len(rule.scores) // one_in, FINALISTS)
        # Copies of the leader must not crowd out a minimum that may prove deeper on all rows.
        best = rule.scores.argsort(kind="stable")[: 2 * kept]
        best = best[_distinct(fits.position[best], SAME_MINIMUM * fits.scale[best[0]])]
        fits = fits.only(best[:kept])
    return fits.position[:FINALISTS]


def _local_minima(regression: Regression, positions: Array, tolerance: float) -> Array:
    """Follow the fits down, dropping each that can no longer win. The best comes first."""
    fits, rule = pass_at(regression, positions), LongSteps()
    before = np.full(len(positions), np.inf)
    for _ in range(MOST_PASSES):
        fits = after(1, passes(regression, fits, rule))
        order = rule.scores.argsort(kind="stable")
        fits, scores = fits.only(order), rule.scores[order]
        falls = np.abs(before[order] - scores)
        if not (falls > tolerance * fits.scale).any():
            break
        # A fit is out if even twenty more such falls would not bring it down to the leader.
        is_behind = scores - 20 * falls > scores[0] * (1 + 100 * tolerance)
        going = _distinct(fits.position, SAME_MINIMUM / 7 * fits.scale[0]) & ~is_behind
        fits, before = fits.only(going), scores[going]
    return fits.position


def _distinct(positions: Array, apart: float) -> Mask:
    """Which positions are at least this far `apart` from all before them."""
    steps = (positions - positions[0]) / apart
    lengths = np.vecdot(steps, steps)
    squared_distances = lengths[:, None] + lengths - 2 * steps @ steps.T
    return ~np.tril(squared_distances < 1, -1).any(axis=1)
