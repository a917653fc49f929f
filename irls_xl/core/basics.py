"""The types, errors and small helpers that the whole core shares."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

EPSILON = float(np.finfo(float).eps)
NORMAL_QUARTILE = 0.6744897501960817  # the median of |e| for normal noise
FLOOR_FACTOR = 1e-12  # of y's spread: the least residual that a weight divides by


class FitError(ValueError):
    """These numbers have no fit. The message says why."""


class DependentPredictor(FitError):
    """A predictor adds nothing to the terms before it."""

    def __init__(self, index: int) -> None:
        super().__init__(f"predictor {index + 1} depends on the terms before it")
        self.index = index


def blocks(rows: int, width: int) -> list[slice]:
    """Cut `rows` into runs that stay in the processor's cache at `width` numbers a row."""
    length = max(32768 // max(width, 1), 30 * width)
    return [slice(start, start + length) for start in range(0, rows, length)]


def thinned(values: NDArray[Any], count: int) -> NDArray[Any]:
    """At most `count` rows, evenly spaced: enough to judge a typical size."""
    return values[:: len(values) // count + 1]


def repeats_in(values: Array, count: int) -> tuple[int, int]:
    """Of a sample of at most `count` values: how many repeat another, and how many there are."""
    sample = np.sort(thinned(values, count))
    return int(np.count_nonzero(sample[1:] == sample[:-1])), len(sample)


def typical_size(values: Array) -> float:
    """About the median of the absolute values that are not zero; 0 if a sample holds no others."""
    sizes = np.abs(thinned(values, 31))
    sizes.sort()
    zeros = len(sizes) - np.count_nonzero(sizes)
    return float(sizes[(len(sizes) + zeros - 1) // 2])


def median(values: Array, weights: Array | None = None) -> Array:
    """The median along the last axis, where a whole weight counts as that many copies."""
    if weights is None:
        middle = values.shape[-1] // 2
        parted = np.partition(values, middle)
        if values.shape[-1] % 2:
            return parted.take(middle, -1)
        return (parted[..., :middle].max(-1) + parted.take(middle, -1)) / 2
    values, weights = np.broadcast_arrays(values, weights)
    order = values.argsort()
    totals = np.take_along_axis(weights, order, -1).cumsum(-1)
    half = totals[..., -1:] / 2
    below = (totals >= half * (1 - 2e-12)).argmax(-1)
    above = (totals >= half * (1 + 2e-12)).argmax(-1)
    rows = np.take_along_axis(order, np.stack([below, above], -1), -1)
    return np.take_along_axis(values, rows, -1).sum(-1) / 2


def mean(values: Array, weights: Array | None = None) -> Array:
    """The weighted mean along the last axis."""
    if weights is None:
        return values.sum(-1) / values.shape[-1]
    return np.vecdot(values, weights) / weights.sum(-1)


def fixed_random(count: int) -> Array:
    """Fixed random numbers between 0 and 1."""
    return _random_table(max(count.bit_length(), 12))[:count]


@cache
def _random_table(bits: int) -> Array:
    return np.random.default_rng(0).random(2**bits)


def counted(count: int, noun: str) -> str:
    """Such as "1 row" and "1,200 rows"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def qr_triangle(*parts: Array) -> Array:
    """The R in the QR of these rows, stacked. An earlier R can stand in for its rows."""
    return np.asarray(np.linalg.qr(np.vstack(parts), mode="r"))


def length(vectors: Array) -> Array:
    """Euclidean length along the last axis, safe where squares would overflow or underflow."""
    return np.hypot.reduce(vectors, axis=-1, initial=0.0)


def normalised(vectors: Array) -> Array:
    """Each line over its length. A line of zeros stays."""
    return vectors / np.maximum(length(vectors), 1e-300)[:, None]
