"""A coarse y: ratings, rounded values, or one value on many rows.

Many rows then lie exactly on some fit, which looks like no noise at all. The scale must not be
fooled by that, while a real exact fit must keep its scale of zero.
"""

from functools import cached_property

import numpy as np

from ..algebra.design import Design
from ..basics import Array, median, repeats_in
from .exact.solver import solve

SAME_VALUE = 1e-13  # of their size, so that 0.3 and 0.1 + 0.2 count as one value
MOST_DISTINCT = 0.75  # of the rows, in a y that counts as rounded
TIED = 0.4  # with this share of the rows on one fit, a median or a Cauchy scale nears zero
FEW_OFF = 0.02  # this share of the rows, or two rows, off a fit are outliers and not noise
NEXT_STEP = 1.5  # steps: a residual below this is that of a neighbouring value of y


class CoarseY:
    step = 0.0  # that y is rounded to, or 0 if few of its values repeat
    has_ties = False  # y is rounded, or has a mode with a tenth of the rows and thrice any other's
    mode: float | None = None  # where y is mostly that one value

    def __init__(self, design: Design) -> None:
        self.design, n = design, design.observations
        # Unless one value in twenty of a sample repeats an earlier one, there is no more to see.
        rows = design.counts.rows_at(np.arange(0, n, n // 500 + 1))
        repeats, size = repeats_in(design.y[rows], 501)
        if repeats < max(2, size // 20):
            return
        ordered, before = design.counts.sort(design.y)
        starts = np.flatnonzero(np.append(True, np.diff(ordered) > SAME_VALUE * abs(ordered[1:])))
        values, counts = ordered[starts], np.diff(before[starts], append=n)
        if counts.max() >= TIED * n:
            self.mode = float(values[counts.argmax()])
        if len(values) > 1:
            self.step = _step(values, counts) if len(values) <= MOST_DISTINCT * n else 0.0
            second, most = np.sort(counts)[-2:]
            self.has_ties = bool(self.step or most >= max(3 * second, n / 10))

    def floored(self, scale: Array) -> Array:
        """The scale, but at least half of what the ties hide."""
        if self.mode is None and scale.min() >= self.step / 2:
            return scale  # spares the exact fit that `hidden_noise` needs
        return np.maximum(scale, self.hidden_noise / 2)

    @property
    def least_noise(self) -> float:
        """The noise that the ties may hide, whether or not many of them lie on one fit."""
        return self.step if self.mode is None else max(self.step, self.hidden_noise)

    @cached_property
    def hidden_noise(self) -> float:
        """Where ties put many rows on one fit, the typical residual of the others. Otherwise 0."""
        design = self.design
        if self.mode is None and not self.step:
            return 0.0
        distances = np.abs(design.residuals(solve(design).coefficients))
        off_fit = distances > design.floor
        if self.mode is not None:  # at just half of the rows, the fit may only graze them
            off_fit &= ~np.isclose(design.y, self.mode, rtol=SAME_VALUE, atol=0)
        count = design.counts.how_many(off_fit)
        if count <= max(2, FEW_OFF * design.observations):
            return 0.0
        typical = float(design.counts.of(off_fit).median(distances[off_fit]))
        if self.mode is not None:
            return max(typical, self.step)
        many_on_fit = design.df - count >= TIED * design.df
        return self.step if many_on_fit and typical <= NEXT_STEP * self.step else 0.0


def _step(values: Array, counts: Array) -> float:
    """A gap counts by the rows on its emptier side, so that stray values do not set the step."""
    rows = np.minimum(counts[1:], counts[:-1])
    if rows.max() == 1:  # one value, and nothing but strays
        return float(np.array_equal(values, values.round()))
    return float(median(np.diff(values), rows**2))
