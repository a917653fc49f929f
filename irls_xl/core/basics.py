"""The types, errors and small helpers that the whole core shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

EPSILON = float(np.finfo(float).eps)
NORMAL_QUARTILE = 0.6744897501960817


class FitError(ValueError):
    """These numbers have no fit. The message says why."""


class DependentPredictor(FitError):
    """A predictor adds nothing to the terms before it."""

    def __init__(self, index: int) -> None:
        super().__init__(f"predictor {index + 1} depends on the terms before it")
        self.index = index


def blocks(rows: int, width: int) -> list[slice]:
    """Cut `rows` into runs that stay in the processor's cache at `width` numbers a row."""
    length = max(32768 // width, 4 * width)
    return [slice(start, start + length) for start in range(0, rows, length)]


def thinned(values: NDArray[Any], count: int) -> NDArray[Any]:
    """At most `count` rows, evenly spaced: enough to judge a typical size."""
    return values[:: len(values) // count + 1]


def typical_size(values: Array) -> float:
    """About the median of the absolute values that are not zero; 0 if a sample holds no others."""
    sizes = np.abs(thinned(values, 31))
    sizes.sort()
    zeros = len(sizes) - np.count_nonzero(sizes)
    return float(sizes[(len(sizes) + zeros - 1) // 2])


def median(values: Array, weights: Array | None = None) -> float:
    """The median, where a whole weight counts as that many copies of its value."""
    if weights is None:
        middle = len(values) // 2
        parted = np.partition(values, middle)
        below = parted[middle] if len(values) % 2 else parted[:middle].max()
        return float(below + parted[middle]) / 2
    order = values.argsort()
    share = weights[order].cumsum() / weights.sum()
    below, above = order[share.searchsorted([0.5 - 1e-12, 0.5 + 1e-12])]
    return float(values[below] + values[above]) / 2


def qr_triangle(*parts: Array) -> Array:
    """The R in the QR of these rows, stacked. An earlier R can stand in for its rows."""
    return np.asarray(np.linalg.qr(np.vstack(parts), mode="r"))


def length(vectors: Array) -> Array:
    """Euclidean length along the last axis, safe where squares would overflow or underflow."""
    return np.hypot.reduce(vectors, axis=-1, initial=0.0)
