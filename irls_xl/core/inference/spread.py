"""The spread: how the size of the noise changes from row to row."""

from dataclasses import dataclass

import numpy as np

from ..algebra.columns import Columns
from ..algebra.design import Design
from ..algebra.levels import groupings, middle_values
from ..algebra.weighted import inverse_gram_root
from ..basics import NORMAL_QUARTILE, Array, Mask, mean
from ..counting import Counts

CLIP = 1.5  # Huber's constant for logarithms: a residual counts as at most 4.5 times its spread
LOG_VARIANCE = 0.8  # of log|e| under normal noise, when it is clipped like that
MOST_ROUNDS = 10  # each moves a spread by at most the clip, so this is a factor of three million
TOLERANCE = 0.01  # of a spread
FALSE_LEVELS = 0.05  # the share of categories in which a level is wrongly taken to be noisier


@dataclass(frozen=True)
class LogSpread:
    """A line for log|residual|, fitted by Huber's method."""

    constant: float
    slopes: Array
    clipped: Array  # each row's clipped distance from the line; 0 for a row that does not count


def fit_log_spread(
    columns: Columns, residuals: Array, counted: Mask, counts: Counts, root: Array | None
) -> LogSpread:
    """Columns that are not orthogonal on the `counted` observations need a root to whiten them."""
    distances = np.log(np.abs(residuals), out=np.zeros(columns.n), where=counted)
    constant = float(counts.of(counted).median(distances[counted]))
    slopes, observations = np.zeros(columns.m), counts.how_many(counted)
    distances -= constant
    for _ in range(MOST_ROUNDS):
        clipped = distances.clip(-CLIP, CLIP) * counted
        shift = counts.times(clipped).sum() / observations
        pull = columns.project(counts.times(clipped - shift * counted))
        step = pull / columns.n if root is None else root @ pull @ root
        change = columns.combine(step) + shift
        constant, slopes, distances = constant + shift, slopes + step, distances - change
        if np.abs(change).max() < TOLERANCE:
            break
    return LogSpread(constant, slopes, clipped)


def spread_of(design: Design, residuals: Array, largest: float = np.inf) -> Array:
    """Each row's typical |residual|. A row on the fit, or beyond `largest`, has no say in it."""
    columns, sizes = spread_columns(design), np.abs(residuals)
    counted = (sizes > design.floor) & (sizes < largest)
    if not counted.any():
        counted = sizes > 0
    root = (
        None if design.counts.values is None else inverse_gram_root(columns, design.counts.values)
    )
    line = fit_log_spread(columns, residuals, counted, design.counts, root)
    return np.exp(line.constant + columns.combine(line.slopes))


@dataclass(frozen=True)
class Trend:
    slopes: Array
    pulls: Array  # of each row
    root: Array  # that whitens the columns

    def own_moves(self, columns: Columns) -> Array:
        """How far each row has moved its own log spread."""
        return columns.squared_norms(self.root) * self.pulls if self.pulls.any() else self.pulls


def shrunk_trend(columns: Columns, residuals: Array, counted: Mask, counts: Counts) -> Trend:
    """The slopes of the log spread, less what chance alone would give (James and Stein, 1961)."""
    counted = counted & (residuals != 0)
    if not counted.any():
        return Trend(np.zeros(columns.m), np.zeros(columns.n), np.eye(columns.m))
    root = _whitening(columns, counts.times(counted.astype(float)))
    line = fit_log_spread(columns, residuals, counted, counts, root)
    logs = columns.combine(line.slopes)[counted]
    own_counts = counts.of(counted)
    explained = counts.how_many(counted) * own_counts.variance(logs)
    chance = (len(root) + 1) * max(float(own_counts.mean(line.clipped[counted] ** 2)), LOG_VARIANCE)
    share = 1 - chance / explained if explained > chance else 0.0
    return Trend(share * line.slopes, share * line.clipped, root)


def noisier_levels(design: Design, e: Array) -> tuple[Array, Array]:
    """For each row: how much noisier its level is than the rest, and how many rows show that.

    `e` are standardised residuals. A level of three rows or more is noisier if a sign test finds
    its median |e| too large for normal noise. One wild row cannot cause that.
    """
    from scipy import special

    factors, rows = np.ones(design.n), np.full(design.n, float(design.observations))
    for levels in groupings(design):
        sizes = design.counts.by_group(levels)
        _, middle = middle_values(np.abs(e), levels, design.counts)
        # The binomial chance that at least half of a level is so large.
        chances = special.betainc((sizes + 1) // 2, sizes // 2 + 1, 2 * special.ndtr(-middle))
        is_noisier = (sizes >= 3) & (chances < FALSE_LEVELS / len(sizes))
        own_factors = np.where(is_noisier, middle / NORMAL_QUARTILE, 1.0)[levels]
        rows = np.where(own_factors > factors, sizes[levels], rows)
        factors = np.maximum(factors, own_factors)
    return factors, rows


def _whitening(columns: Columns, counts: Array) -> Array:
    """root.T @ root is the inverse Gram matrix under these counts, as far as there is one."""
    values, directions = np.linalg.eigh(columns.gram(counts))
    seen = values > 1e-12 * max(values[-1], columns.n)
    return (directions[:, seen] / np.sqrt(values[seen])).T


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
