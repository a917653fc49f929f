"""Heteroscedasticity: models for the spread, which is the size of the noise in each row."""

import numpy as np

from ..algebra.columns import Columns, whitening
from ..algebra.design import Design
from ..algebra.grouping import groupings, middle_values
from ..basics import NORMAL_QUARTILE, Array, Mask, mean
from ..counting import Counts
from ..families.glm import Glm, Trials

LOG_CLIP = 1.5  # Huber's constant for logarithms: a residual counts as at most 4.5 times its spread
LOG_VARIANCE = 0.8  # of log|e| under normal noise, when it is clipped like that
MOST_ROUNDS = 10  # each moves a spread by at most the clip, so this is a factor of three million
TOLERANCE = 0.01  # of a spread
FALSE_LEVELS = 0.05  # the share of categories in which a level is wrongly taken to be noisier

EXTRA_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)
LEAST_FACTOR = 1e-20  # an exact fit must still leave a variance to divide by

WIDENINGS = np.geomspace(1.5, 3000, 16)
RATIOS = np.concatenate([[1], WIDENINGS, 1 / WIDENINGS])  # of the spreads at the index's two ends
CLIP = 3.0  # standard deviations; a row that is further out counts as one that is so far
KEPT_VARIANCE = 0.973  # of normal noise, without its rows beyond the clip
CLEARLY_BETTER = 2.0  # in log-likelihood: about a test at 5%
BEYOND_DOUBT = 5.4  # the same at 0.1%
MOST_ROWS = 3000  # are enough to choose a line


def fit_log_spread(
    columns: Columns, residuals: Array, counted: Mask, counts: Counts, root: Array | None
) -> tuple[float, Array, Array]:
    """A line for log|residual| by Huber's method: its constant and slopes, and the rows' scores.

    Columns that are not orthogonal on the `counted` observations need a root to whiten them.
    """
    distances = np.log(np.abs(residuals), out=np.zeros(columns.n), where=counted)
    constant = float(counts.of(counted).median(distances[counted]))
    slopes, observations = np.zeros(columns.m), counts.how_many(counted)
    distances -= constant
    for _ in range(MOST_ROUNDS):
        clipped = distances.clip(-LOG_CLIP, LOG_CLIP) * counted
        shift = counts.times(clipped).sum() / observations
        gradient = columns.project(counts.times(clipped - shift * counted))
        step = gradient / columns.n if root is None else root @ gradient @ root
        change = columns.combine(step) + shift
        constant, slopes, distances = constant + shift, slopes + step, distances - change
        if np.abs(change).max() < TOLERANCE:
            break
    return constant, slopes, clipped


def spread_of(design: Design, residuals: Array, largest: float = np.inf) -> Array:
    """Each row's typical |residual|. A row on the fit, or beyond `largest`, has no say in it."""
    columns, sizes = spread_columns(design), np.abs(residuals)
    counted = (sizes > design.floor) & (sizes < largest)
    if not counted.any():
        counted = sizes > 0
    counts = design.counts.values
    root = None if counts is None else columns.inverse_root(counts)
    constant, slopes, _ = fit_log_spread(columns, residuals, counted, design.counts, root)
    return np.exp(constant + columns.combine(slopes))


class ShrunkTrend:
    """The slopes of the log spread, less what chance alone would give (James and Stein, 1961)."""

    def __init__(self, columns: Columns, residuals: Array, counted: Mask, counts: Counts) -> None:
        self.columns = columns
        self.slopes: Array = np.zeros(columns.m)
        counted = counted & (residuals != 0)
        if not counted.any():
            return
        self.root = whitening(columns.gram(counts.times(1.0 * counted)), columns.n)
        _, slopes, scores = fit_log_spread(columns, residuals, counted, counts, self.root)
        own = counts.of(counted)
        explained = counts.how_many(counted) * own.variance(columns.combine(slopes)[counted])
        chance = (len(self.root) + 1) * max(float(own.mean(scores[counted] ** 2)), LOG_VARIANCE)
        share = 1 - chance / explained if explained > chance else 0.0
        self.slopes, self.scores = share * slopes, share * scores

    def self_influence(self) -> Array | float:
        """How far each row has moved its own log spread."""
        return self.columns.squared_norms(self.root) * self.scores if self.slopes.any() else 0.0


def noisier_levels(design: Design, e: Array) -> tuple[Array, Array]:
    """For each row: how much noisier its level is than the rest, and how many rows show that.

    `e` are standardised residuals. A level of three rows or more is noisier if a sign test finds
    its median |e| too large for normal noise. One wild row cannot cause that.
    """
    from scipy import special

    factors, rows = np.ones(design.n), np.full(design.n, float(design.observations))
    for levels in groupings(design.x, design.categories):
        sizes = design.counts.by_group(levels)
        _, middle = middle_values(np.abs(e), levels, design.counts)
        # The binomial chance that at least half of a level is so large.
        chances = special.betainc((sizes + 1) // 2, sizes // 2 + 1, 2 * special.ndtr(-middle))
        is_noisier = (sizes >= 3) & (chances < FALSE_LEVELS / len(sizes))
        own_factors = np.where(is_noisier, middle / NORMAL_QUARTILE, 1.0)[levels]
        rows = np.where(own_factors > factors, sizes[levels], rows)
        factors = np.maximum(factors, own_factors)
    return factors, rows


def spread_columns(design: Design) -> Columns:
    """The design's columns, and one more for what the logarithms of the weights add to them."""
    columns = design.columns
    if design.weights.prior is None:
        return columns
    rest = log_weights(design)
    rest -= columns.combine(columns.project(rest) / design.n)
    size = np.sqrt(mean(rest**2))
    return columns.with_column(rest / size) if size > 1e-6 else columns


def log_weights(design: Design) -> Array:
    """Less their mean."""
    logs = np.log(np.maximum(design.weights.observation, 1e-300))
    return logs - design.counts.mean(logs)


class Dispersion:
    """The real variance of a GLM's y: a V / w + b E, where E is the family's extra variance.

    a and b have the greatest normal pseudo-likelihood (Carroll and Ruppert, 1988).
    """

    def __init__(
        self, family: Glm, mu: Array, residuals: Array, counts: Counts, weights: Trials = 1.0
    ) -> None:
        own, extra = family.variance(mu) / weights, family.extra_variance(mu)
        ratio = float(counts.mean(own) / counts.mean(extra))
        candidates = []
        for share in EXTRA_SHARES:
            shape = (1 - share) * own + share * ratio * extra
            factor = max(float(counts.mean(residuals**2 / shape)), LEAST_FACTOR)
            misfit = float(counts.mean(np.log(factor * shape)))
            candidates.append((misfit, factor * (1 - share), factor * share * ratio))
        self.family, (_, self.a, self.b) = family, min(candidates)

    def variances(self, mu: Array, weights: Trials = 1.0) -> Array:
        return self.a * self.family.variance(mu) / weights + self.b * self.family.extra_variance(mu)


def fan(design: Design, fitted: Array, e: Array, counted: Mask) -> Array | None:
    """Each row's standard deviation in the units of `e`, or None if equal noise explains them.

    It is a straight line in an index: a line for its logarithm would overshoot along a skewed x.
    `e` are residuals over a common scale, and only the `counted` ones have a say. The index is the
    fitted value, unless the combination of predictors that log|e| follows gains twice as much.
    """
    rows = np.flatnonzero(counted)
    if len(rows) > MOST_ROWS:
        in_order = design.canonical_order[counted[design.canonical_order]]
        rows = in_order[:: len(rows) // MOST_ROWS + 1]
    columns = spread_columns(design)
    trend = columns.combine(ShrunkTrend(columns, e, counted, design.counts).slopes)
    best, best_gain = np.ones(design.n), 0.0
    for index in fitted, trend:
        if np.ptp(index) > 1e-9 * np.abs(index).max():
            places = (index - index.min()) / np.ptp(index)
            ends, gain = _line(places[rows], np.abs(e[rows]), design.counts.of(rows))
            if gain > 2 * best_gain:
                best, best_gain = np.interp(places, [0, 1], ends), gain
    # A fan that may be chance excuses no row beyond those that show it.
    if best_gain < BEYOND_DOUBT:
        best = np.minimum(best, best[counted].max())
    return best if best_gain >= CLEARLY_BETTER else None


def _line(places: Array, sizes: Array, counts: Counts) -> tuple[Array, float]:
    """The spreads at the places 0 and 1, and the gain in normal log-likelihood over equal noise.

    Each end gets the widest spread among the lines that the best does not clearly beat.
    """
    shapes = 1 + np.outer(RATIOS - 1, places)
    z = sizes / shapes
    ordinary = z <= CLIP * counts.median(z)[:, None] / NORMAL_QUARTILE
    variances = mean(z**2, counts.times(ordinary.astype(float))) / KEPT_VARIANCE
    scales = np.sqrt(variances)[:, None]
    if not scales.all():  # most rows lie on the fit
        return np.ones(2), 0.0
    losses = np.log(scales * shapes) + np.minimum(z / scales, CLIP) ** 2 / 2
    totals = counts.times(losses).sum(axis=1)
    ends = scales * np.column_stack([np.ones(len(RATIOS)), RATIOS])
    best = totals.min()
    return ends[totals <= best + CLEARLY_BETTER].max(axis=0), float(totals[0] - best)
