"""The weights of the rows, and statistics of rows that each stand for several observations."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .basics import Array, Indices, Mask, mean, median


@dataclass(frozen=True)
class Counts:
    """Frequency weights. Each method gives what it would if the rows were repeated so often."""

    values: Array | None = None  # None where each row occurs once, which saves work

    def of(self, rows: Indices | Mask) -> "Counts":
        return Counts(among(self.values, rows))

    def times(self, values: Array) -> Array:
        """What each row adds to a sum over the observations."""
        return values if self.values is None else values * self.values

    def sum(self, values: Array) -> float:
        return float(self.times(values).sum())

    def how_many(self, rows: Mask) -> int:
        return int(np.count_nonzero(rows) if self.values is None else self.values @ rows)

    def by_group(self, codes: Indices) -> Array:
        """The number of observations with each code."""
        return np.asarray(np.bincount(codes, self.values), float)

    def mean(self, values: Array) -> Array:
        return mean(values, self.values)

    def median(self, values: Array) -> Array:
        return median(values, self.values)

    def variance(self, values: Array) -> float:
        """The mean square round the mean."""
        return float(self.mean((values - self.mean(values)) ** 2))

    def rows_at(self, places: Array | Indices) -> Indices:
        """The row that each place, counted from 0, would hold."""
        if self.values is None:
            return np.asarray(places, np.intp)
        return np.minimum(self.values.cumsum().searchsorted(places, "right"), len(self.values) - 1)

    def sort(self, values: Array) -> tuple[Array, Array]:
        """The sorted values; and the observations before each, followed by the number of all."""
        if self.values is None:
            return np.sort(values), np.arange(len(values) + 1.0)
        order = values.argsort()
        return values[order], np.append(0, self.values[order].cumsum())

    def order_statistic(self, values: Array, rank: Array | int) -> Array:
        """The value that has so many observations before it when all are sorted."""
        ordered, before = self.sort(values)
        return ordered[before[:-1].searchsorted(rank, "right") - 1]

    def quantiles(self, values: Array, shares: list[float], weibull: bool = False) -> Array:
        """As numpy's quantile, by its usual method or by Weibull's."""
        n = self.how_many(np.ones(len(values), bool))
        places = np.array(shares) * (n + 1) - 1 if weibull else np.array(shares) * (n - 1)
        places = places.clip(0, n - 1)
        ranks = np.array([np.floor(places), np.ceil(places)])
        below, above = self.order_statistic(values, ranks)
        return np.asarray(below + places % 1 * (above - below))


@dataclass(frozen=True)
class Weights:
    """Every kind of weight, each under one name. Those that are None are 1 for every row."""

    n: int
    prior: Array | None  # as the user gave them: positive, and of one observation
    counts: Counts
    total: Array | None  # prior times count, and times how often a resample has drawn the row
    is_relative: bool = True  # only their ratios matter, except to the likelihood of a GLM

    @cached_property
    def row(self) -> Array:
        """Each row's whole weight, which is all that a fit needs. If relative, their mean is 1."""
        return np.broadcast_to(1.0, self.n) if self.total is None else self._scaled(self.total)

    @property
    def row_or_none(self) -> Array | None:
        return None if self.total is None else self.row

    @cached_property
    def observation(self) -> Array:
        """The weight of one observation in each row, which is what standard errors need."""
        if self.counts.values is None or self.total is None:
            return self.row
        return self._scaled(self.total / self.counts.values, self.counts.values)

    def _scaled(self, weights: Array, counts: Array | None = None) -> Array:
        if not self.is_relative:
            return weights
        shares = weights / weights.max()  # so that their sum cannot overflow
        return shares / mean(shares, counts)


def among(values: Array | None, rows: Indices | Mask) -> Array | None:
    return None if values is None else values[rows]
